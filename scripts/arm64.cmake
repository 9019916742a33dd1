# Cross-builds for 64-bit ARM, with the Debian packages that scripts/arm64.sh has unpacked.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L /usr/aarch64-linux-gnu)

get_filename_component(packages ${CMAKE_CURRENT_LIST_DIR}/../build/arm64-packages ABSOLUTE)
set(libraries ${packages}/usr/lib/aarch64-linux-gnu)
set(CMAKE_FIND_ROOT_PATH ${packages})
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)

# Static libraries, so that the command runs under qemu with no further options, and on any ARM machine.
set(BALE_STATIC ON CACHE BOOL "")
set(HDF5_INCLUDE_DIRS ${packages}/usr/include/hdf5/serial)
set(HDF5_C_LIBRARIES ${libraries}/libhdf5_serial.a ${libraries}/libsz.a ${libraries}/libaec.a ${libraries}/libz.a)
set(QHULL_LIBRARY ${libraries}/libqhullstatic_r.a CACHE FILEPATH "")
set(DEFLATE_LIBRARY ${libraries}/libdeflate.a CACHE FILEPATH "")
set(PNG_LIBRARY ${libraries}/libpng16.a CACHE FILEPATH "")
set(ZLIB_LIBRARY ${libraries}/libz.a CACHE FILEPATH "")
set(OpenMP_C_FLAGS -fopenmp CACHE STRING "")
set(OpenMP_C_LIB_NAMES gomp CACHE STRING "")
set(OpenMP_gomp_LIBRARY -fopenmp CACHE STRING "")
