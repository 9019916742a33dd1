enable_language(CXX)
find_package(benchmark REQUIRED)
find_path(CGLM_INCLUDE_DIR cglm/cglm.h REQUIRED)
find_library(CCD_LIBRARY ccd REQUIRED)
find_package(embree 3 REQUIRED)

add_executable(bale_bench
  chaos.c plain_chaos.c columns_baseline.c engines.c fractals.c functions.c harness.cpp kernels.c limits.c main.c output.c plain.c
  plain_lsystem.c plain_plants.c plants.c samples.c structs_baseline.c support.c swarms.c variations.c worlds.c
  convex.c fused.c embree_diffusion.c large_fractals.c ../tests/support/batch_functions.c ../tests/support/sample_data.c)
target_include_directories(bale_bench PRIVATE ../kernel ../tests/support)
target_include_directories(bale_bench SYSTEM PRIVATE ${CGLM_INCLUDE_DIR})
target_compile_definitions(bale_bench PRIVATE MODEL_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/models"
                           COMPILER="${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")
target_link_libraries(bale_bench PRIVATE bale benchmark::benchmark embree ${CCD_LIBRARY} OpenMP::OpenMP_C m)

# The baselines get all that a compiler can do for this very processor. The library never does.
set_source_files_properties(columns_baseline.c structs_baseline.c limits.c plain.c plain_chaos.c plain_lsystem.c
  plain_plants.c embree_diffusion.c PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-ffp-contract=fast")
# Without this a loop with a square root is not vectorised.
set_property(SOURCE columns_baseline.c APPEND PROPERTY COMPILE_OPTIONS -fno-math-errno)

set_property(SOURCE convex.c PROPERTY COMPILE_OPTIONS -O3 -march=native -ffast-math)

foreach(bits 32 64)
  foreach(width 256 512)
    set(build vector_swarm_${bits}_${width})
    add_library(${build} OBJECT vector_push.c vector_swarms.c vector_tracers.c)
    target_link_libraries(${build} PRIVATE bale)
    target_compile_definitions(${build} PRIVATE BITS=${bits} VECTOR_SWARM=${build}
                               VECTOR_TRACERS=vector_tracers_${bits}_${width} VECTOR_PUSH=vector_push_${bits}_${width})
    target_compile_options(${build} PRIVATE -O3 -march=native -ffast-math -ffp-contract=fast -fopenmp-simd)
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
      target_compile_options(${build} PRIVATE -mprefer-vector-width=${width} $<$<C_COMPILER_ID:Clang>:-fveclib=libmvec>)
    endif()
    target_sources(bale_bench PRIVATE $<TARGET_OBJECTS:${build}>)
  endforeach()
endforeach()
