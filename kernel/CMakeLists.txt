find_path(SIMDE_INCLUDE_DIR simde/x86/avx512.h REQUIRED)
find_package(Threads REQUIRED)
find_package(PNG REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(QHULL_INCLUDE_DIR libqhull_r/libqhull_r.h REQUIRED)
find_path(DEFLATE_INCLUDE_DIR libdeflate.h REQUIRED)
find_library(DEFLATE_LIBRARY deflate REQUIRED)
find_library(QHULL_LIBRARY qhull_r REQUIRED)
set(dependencies OpenMP::OpenMP_C ${HDF5_C_LIBRARIES} ${QHULL_LIBRARY} ${DEFLATE_LIBRARY} PNG::PNG Threads::Threads
                 ${CMAKE_DL_LIBS} m)

if(BALE_NETCDF)
  find_path(NETCDF_INCLUDE_DIR netcdf.h REQUIRED)
  find_library(NETCDF_LIBRARY netcdf REQUIRED)
  list(APPEND dependencies ${NETCDF_LIBRARY})
  include_directories(SYSTEM ${NETCDF_INCLUDE_DIR})
  add_compile_definitions(BALE_NETCDF)
endif()

# A parallel HDF5 includes mpi.h, although bale uses none of that part of it.
if(HDF5_IS_PARALLEL)
  find_package(MPI REQUIRED COMPONENTS C)
  include_directories(SYSTEM ${MPI_C_INCLUDE_DIRS})
  list(APPEND dependencies ${MPI_C_LIBRARIES})
endif()

set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
include_directories(. include)
include_directories(SYSTEM ${SIMDE_INCLUDE_DIR} ${HDF5_INCLUDE_DIRS})

# The same bits everywhere: the compiler may neither fuse nor reorder arithmetic, whatever flags come before.
add_compile_options(-fno-fast-math -ffp-contract=off -fno-math-errno)

# A project that includes bale may have no build type, and unoptimised kernels are thirty times slower.
add_compile_options($<$<CONFIG:>:-O3>)

# A file's name says how it is built: *_kernels.c for each back end, *mpi.c only with MPI, and the rest once.
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS *_kernels.c)
file(GLOB command_sources CONFIGURE_DEPENDS cli/*.c)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources ${kernels} ${command_sources} ${CMAKE_CURRENT_SOURCE_DIR}/install/man_page.c)
list(FILTER sources EXCLUDE REGEX "mpi.c$|/python/[^/]*$")
if(NOT BALE_NETCDF)
  list(FILTER sources EXCLUDE REGEX "netcdf.c$")
endif()
list(FILTER command_sources EXCLUDE REGEX "ranks_(mpi|none).c$")

file(GLOB prelude_headers CONFIGURE_DEPENDS base/*.h geom/*.h include/bale/*.h ir/*.h simd/*.h)
add_custom_command(OUTPUT prelude.c DEPENDS ir/prelude.cmake ${prelude_headers} VERBATIM
                   COMMAND ${CMAKE_COMMAND} -DKERNEL=${CMAKE_CURRENT_SOURCE_DIR} -DSIMDE=${SIMDE_INCLUDE_DIR}
                           -P ${CMAKE_CURRENT_SOURCE_DIR}/ir/prelude.cmake)
add_library(bale_objects OBJECT ${sources} prelude.c)
set_property(SOURCE ir/compiler.c PROPERTY COMPILE_DEFINITIONS BALE_PROCESSOR="${CMAKE_SYSTEM_PROCESSOR}"
             $<$<BOOL:${BALE_STATIC}>:BALE_STATIC>)
# A jump with many targets takes several times as long as the few comparisons that replace it.
set_property(SOURCE swarm/interpreter/interpreter.c swarm/interpreter/effects.c PROPERTY COMPILE_OPTIONS -fno-jump-tables)
target_compile_definitions(bale_objects PRIVATE BALE_VERSION="${PROJECT_VERSION}")
target_include_directories(bale_objects SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR} ${QHULL_INCLUDE_DIR} ${DEFLATE_INCLUDE_DIR})
target_link_libraries(bale_objects PRIVATE ${dependencies})
set(objects $<TARGET_OBJECTS:bale_objects>)

if(BALE_MPI)
  find_package(MPI REQUIRED COMPONENTS C)
  set(public_dependencies MPI::MPI_C)
  list(APPEND objects run/mpi.c kinds/mpi.c)
endif()

# simd/backend.h lists the same builds.
macro(add_kernel_builds backend vector_bits)
  string(TOUPPER ${backend} BACKEND)
  foreach(real_bits 32 64)
    set(build bale_${backend}_f${real_bits})
    add_library(${build} OBJECT ${kernels})
    target_compile_definitions(${build} PRIVATE BALE_BUILD=${backend} BALE_BUILD_${BACKEND}
                               BALE_VECTOR_BITS=${vector_bits} BALE_REAL_BITS=${real_bits})
    target_compile_options(${build} PRIVATE ${ARGN})
    list(APPEND objects $<TARGET_OBJECTS:${build}>)
  endforeach()
endmacro()

add_kernel_builds(portable 128)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  add_kernel_builds(neon 128)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND BALE_WIDEST GREATER_EQUAL 256)
  add_kernel_builds(avx2 256 -mavx2 -mfma)
  if(BALE_EMULATE_AVX512)
    add_kernel_builds(avx512 512 -mavx2 -mfma -Wno-psabi -O1)
    set_property(SOURCE simd/backend.c ir/compiler.c APPEND PROPERTY COMPILE_DEFINITIONS BALE_EMULATE_AVX512)
  elseif(BALE_WIDEST GREATER_EQUAL 512)
    add_kernel_builds(avx512 512 -mavx512f -mavx512dq -mfma -mprefer-vector-width=512)
  endif()
endif()

function(add_bale_library target type)
  add_library(${target} ${type} ${objects})
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_link_libraries(${target} PRIVATE ${dependencies} PUBLIC ${public_dependencies})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME bale LINKER_LANGUAGE C)
endfunction()

add_bale_library(bale STATIC)
add_library(bale::bale ALIAS bale)
add_library(bale::static ALIAS bale)

# A minor version may add members to the structs of options, so programs are built again for it.
if(NOT BALE_STATIC)
  add_bale_library(bale_shared SHARED)
  set_target_properties(bale_shared PROPERTIES VERSION ${PROJECT_VERSION}
                        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  target_link_options(bale_shared PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/kernel/install/exports.map)
endif()

add_executable(bale_command ${command_sources} cli/ranks_$<IF:$<BOOL:${BALE_MPI}>,mpi,none>.c)
set_target_properties(bale_command PROPERTIES OUTPUT_NAME bale)
target_link_libraries(bale_command PRIVATE bale m)
if(BALE_STATIC)
  target_link_options(bale_command PRIVATE -static)
endif()

if(BALE_PYTHON)
  include(python/python.cmake)
endif()
if(BALE_INSTALL)
  include(install/install.cmake)
endif()
