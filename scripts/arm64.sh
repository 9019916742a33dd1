# shellcheck shell=bash
# The cross build for 64-bit ARM. Source it after common.sh.

# shellcheck disable=SC2034 # used by the scripts
cross_packages=(make cmake gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user)
# shellcheck disable=SC2034,SC2154 # likewise; and common.sh sets the root
arm64_toolchain=-DCMAKE_TOOLCHAIN_FILE=$root/scripts/arm64.cmake

# Installing arm64's HDF5 would remove the host's. So the packages are only unpacked, which needs no root either.
unpack_arm64_packages() {
    local folder=$root/build/arm64-packages package
    [[ -d $folder ]] && return
    local work=$folder.partial
    local apt=(apt-get -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::State::Lists=$work/lists"
        -o "Dir::Cache=$work/cache" -o Dir::State::status=/dev/null -o "APT::Sandbox::User=$(id -un)")
    echo "Unpacking Debian's arm64 libraries into build/arm64-packages" >&2
    rm -rf "$work" && mkdir -p "$work/lists/partial" "$work/cache" || return
    if ! quietly "${apt[@]}" update; then
        echo "apt's sources have no arm64 packages. Debian's do; on Ubuntu, add its ports archive for arm64." >&2
        # shellcheck disable=SC2154 # common.sh sets it
        return "$tool_missing"
    fi
    (cd "$work" && quietly "${apt[@]}" download libhdf5-dev libaec-dev zlib1g-dev libqhull-dev libdeflate-dev \
        libpng-dev libxxhash-dev libsimde-dev libcmocka-dev libcmocka0 librandom123-dev) || return
    for package in "$work"/*.deb; do
        dpkg-deb --extract "$package" "$work/root" || return
    done
    mv "$work/root" "$folder" && rm -r "$work"
}
