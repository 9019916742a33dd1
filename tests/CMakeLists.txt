include_directories(${PROJECT_SOURCE_DIR}/kernel support)
add_compile_options(-ffp-contract=off)

add_library(random_model STATIC support/random_grammar.c support/random_model.c support/random_plant.c
                                support/sample_data.c)
target_link_libraries(random_model PRIVATE bale m)

add_executable(engine_digest support/engine_digest.c)
target_link_libraries(engine_digest PRIVATE random_model bale m)

add_executable(random_stream support/random_stream.c)
target_link_libraries(random_stream PRIVATE bale)

add_library(parsers OBJECT fuzz/parsers.c)
target_link_libraries(parsers PRIVATE bale)
target_include_directories(parsers SYSTEM PUBLIC ${HDF5_INCLUDE_DIRS})
if(HDF5_IS_PARALLEL)
  find_package(MPI REQUIRED COMPONENTS C)
  target_link_libraries(parsers PRIVATE MPI::MPI_C)
endif()
if(BALE_SANITIZE MATCHES fuzzer)
  add_executable(fuzz ../kernel/cli/arguments.c ../kernel/cli/help.c)
  target_link_libraries(fuzz PRIVATE parsers bale m -fsanitize=fuzzer)
endif()

if(BALE_MPI)
  add_executable(split_world cluster/split_world.c)
  target_link_libraries(split_world PRIVATE bale)
endif()

find_library(CMOCKA_LIBRARY cmocka REQUIRED)
find_path(CMOCKA_INCLUDE_DIR cmocka.h REQUIRED)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
add_library(test_support STATIC support/batch_functions.c support/picture.c support/selections.c support/support.c)
target_include_directories(test_support SYSTEM PUBLIC ${CMOCKA_INCLUDE_DIR} ${RANDOM123_INCLUDE_DIR})
target_link_libraries(test_support PUBLIC random_model bale OpenMP::OpenMP_C ${CMOCKA_LIBRARY} m)

# In a static program, the linker would send the other libraries' allocations there too.
if(NOT BALE_STATIC)
  add_executable(test_starvation run/test_starvation.c)
  target_link_libraries(test_starvation PRIVATE test_support)
  foreach(name malloc calloc realloc reallocarray posix_memalign strdup strndup vasprintf)
    target_link_options(test_starvation PRIVATE LINKER:--wrap=${name})
  endforeach()
  add_test(NAME starvation COMMAND test_starvation)
endif()

# They lie in folders that match the kernel's.
file(GLOB sources CONFIGURE_DEPENDS */test_*.c)
list(FILTER sources EXCLUDE REGEX "test_starvation.c$")
foreach(source ${sources})
  string(REGEX REPLACE ".*/test_(.*)\\.c$" "\\1" name ${source})
  add_executable(test_${name} ${source})
  target_link_libraries(test_${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND test_${name})
endforeach()

# The longest go first, so that no core is left with one at the end.
set_tests_properties(methods agreement soak sets PROPERTIES COST 100 LABELS slow)

# The manual's C examples are built from the manual itself.
function(add_manual_example page number output)
  set(manual ${PROJECT_SOURCE_DIR}/docs/${page}.md)
  set(name example_${page}_${number})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
  file(READ ${manual} text)
  foreach(unused RANGE ${number})
    string(REGEX MATCH "```c\n([^`]*)```(.*)" unused "${text}")
    set(text "${CMAKE_MATCH_2}")
  endforeach()
  file(GENERATE OUTPUT ${name}.c CONTENT "${CMAKE_MATCH_1}")
  add_executable(${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
  target_link_libraries(${name} PRIVATE bale)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "^${output}\n$")
endfunction()

add_manual_example(c-api 0 "turtle 2 is at \\(6, 6, 0\\)")
add_manual_example(c-api 1 "turtle 0 is at x = 10 after 4 steps")
add_manual_example(c-api 2 "the kite is at \\(6, 3\\)")
add_manual_example(c-api 3 "1025 points, ending at y = 32")
add_manual_example(geometry 0 "particle 2 leads, at z = 5, and is 90 degrees off the x axis")
add_manual_example(geometry 1 "the boxes are 1 and 0 apart")
add_manual_example(kernels 0 "particle 0 is at \\(0.5, -0.25, 0\\)")
