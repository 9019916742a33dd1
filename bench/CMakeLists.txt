enable_language(CXX)
find_package(benchmark REQUIRED)
find_path(CGLM_INCLUDE_DIR cglm/cglm.h REQUIRED)

add_executable(bale_bench harness.cpp kernel_baselines.c kernels.c main.c output.c plain.c support.c swarms.c)
target_include_directories(bale_bench SYSTEM PRIVATE ${CGLM_INCLUDE_DIR})
target_compile_definitions(bale_bench PRIVATE MODEL_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/models")
target_link_libraries(bale_bench PRIVATE bale benchmark::benchmark m)

# The baselines get all that a compiler can do for this very processor. The library never does.
set_source_files_properties(kernel_baselines.c plain.c PROPERTIES
  COMPILE_OPTIONS "-O3;-march=native;-ffp-contract=fast;-fno-math-errno")
