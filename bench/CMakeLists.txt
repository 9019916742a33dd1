enable_language(CXX)
find_package(benchmark REQUIRED)

add_executable(bale_bench harness.cpp main.c output.c plain.c swarms.c)
target_compile_definitions(bale_bench PRIVATE MODEL_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/models")
target_link_libraries(bale_bench PRIVATE bale benchmark::benchmark m)

# The baseline gets all that a compiler can do for this very processor. The library never does.
set_source_files_properties(plain.c PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-ffp-contract=fast")
