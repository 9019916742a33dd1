# shellcheck shell=bash
# What the scripts share. They source it.

root=$(cd -P "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# shellcheck disable=SC2034 # used by the scripts
build_packages=(gcc libc6-dev make cmake libsimde-dev libhdf5-dev libxxhash-dev libqhull-dev libdeflate-dev libpng-dev
    libnetcdf-dev)
# shellcheck disable=SC2034 # likewise
test_packages=("${build_packages[@]}" g++ libbenchmark-dev libcglm-dev libembree-dev libcmocka-dev librandom123-dev locales
    libccd-dev python3-dev python3-h5py python3-matplotlib python3-netcdf4 python3-pytest python3-pytest-xdist python3-scipy)
# shellcheck disable=SC2034 # likewise
paraview_packages=(paraview python3-paraview xvfb xauth libgl1-mesa-dri)

tool_missing=77

# Installs the Debian packages that are missing. Without root, it says which they are and fails.
# On other systems it does nothing, and CMake names whatever it cannot find.
need_packages() {
    command -v dpkg-query >/dev/null || return 0
    local package missing=()
    for package; do
        [[ $(dpkg-query --show --showformat='${Status}' "$package" 2>/dev/null) == *"ok installed"* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    if ((EUID != 0)); then
        echo "Some packages are missing. Install them, then try again:" >&2
        echo "    sudo apt-get update && sudo apt-get install ${missing[*]}" >&2
        return 1
    fi
    echo "Installing ${missing[*]}" >&2
    quietly apt-get update &&
        DEBIAN_FRONTEND=noninteractive quietly apt-get install --yes --no-install-recommends "${missing[@]}"
}

# Runs a command, and shows its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) && return 0
    echo "$output" >&2
    return 1
}

# build_in FOLDER [CMAKE OPTION...]
build_in() {
    local folder=$root/$1
    [[ -f $folder/CMakeCache.txt ]] || echo "Building in $1, which takes a minute or two" >&2
    quietly cmake -S "$root" -B "$folder" "${@:2}" && quietly cmake --build "$folder" --parallel "$(nproc)"
}

# build_targets FOLDER 'TARGET...' [CMAKE OPTION...]
build_targets() {
    local folder=$root/$1 targets
    read -ra targets <<<"$2"
    quietly cmake -S "$root" -B "$folder" "${@:3}" &&
        quietly cmake --build "$folder" --parallel "$(nproc)" --target "${targets[@]}"
}

# conda_tools NAME PACKAGE...: makes build/tools/NAME from conda-forge, for what Debian lacks.
conda_tools() {
    [[ -d $root/build/tools/$1/bin ]] && return
    if ! command -v micromamba >/dev/null; then
        echo "This installs ${*:2} with micromamba, which is not on the PATH." >&2
        return $tool_missing
    fi
    quietly micromamba create --yes --prefix "$root/build/tools/$1" --override-channels -c conda-forge "${@:2}"
}

# pypi_tools NAME PACKAGE...: a virtual environment in build/tools.
pypi_tools() {
    local folder=$root/build/tools/$1
    [[ -f $folder/packages && $(<"$folder/packages") == "${*:2}" ]] && return
    need_packages python3-venv || return $tool_missing
    quietly /usr/bin/python3 -m venv --clear "$folder" && quietly "$folder/bin/pip" install "${@:2}" &&
        echo "${*:2}" >"$folder/packages"
}
