find_path(SIMDE_INCLUDE_DIR simde/x86/avx512.h REQUIRED)

set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
include_directories(. include)
include_directories(SYSTEM ${SIMDE_INCLUDE_DIR})

# The same bits everywhere: the compiler may neither fuse nor reorder arithmetic, whatever flags come before.
add_compile_options(-fno-fast-math -ffp-contract=off -fno-math-errno)

# A project that includes bale may have no build type, and unoptimised kernels are thirty times slower.
add_compile_options($<$<CONFIG:>:-O3>)

add_library(bale STATIC
  base/cells.c base/columns.c base/exact.c base/host.c base/json.c base/ledger.c base/memory.c base/paths.c
  base/points.c base/sheet.c base/source.c base/status.c base/tasks.c base/text.c base/values.c
  simd/backend.c
  model/check_expression.c model/check_grammar.c model/check_statistic.c model/check_swarm.c model/clean_text.c
  model/find_directive.c model/grammar.c model/hints.c model/lexer.c model/macro_expand.c model/macro_if.c
  model/macro_table.c model/meanings.c model/parse_expression.c model/parse_hull.c model/parse_statistic.c
  model/parse_swarm.c model/parse_wall.c model/parser.c model/preprocess.c model/read_cpfg.c model/read_directive.c
  model/read_fractint.c model/read_rule.c model/read_tropism.c model/scan_block.c model/scan_expression.c
  model/scan_function.c model/scan_modules.c model/scan_names.c model/scanner.c model/syntax.c model/traced.c
  model/words.c model/collection.c model/ifs.c model/read_ifs.c
  reference/derivation.c reference/draws.c reference/expression.c reference/flight.c reference/geometry.c
  reference/lsystem.c reference/matching.c reference/queries.c reference/statement.c reference/surfaces.c
  geom/call.c geom/chain.c geom/faces.c geom/frames.c geom/hull.c geom/operations.c geom/planes.c geom/rotations.c
  geom/seals.c geom/shape.c geom/support.c geom/vectors.c geom/walls.c
  vm/allocate.c vm/builder.c vm/effects.c vm/fuse.c vm/hoist.c vm/interpreter.c vm/ir.c vm/lower_arithmetic.c
  vm/lower_expression.c vm/lower_moves.c vm/lower_swarm.c vm/lower_turns.c vm/machine.c vm/program.c vm/prune.c
  vm/rule_machine.c vm/rule_program.c
  swarm/accounts.c swarm/binding.c swarm/compact.c swarm/field.c swarm/field_write.c swarm/model.c swarm/shapes.c
  swarm/starts.c swarm/storage.c swarm/swarm.c swarm/sweep.c swarm/tile.c
  fractal/batch.c fractal/batch_walk.c fractal/block.c fractal/context.c fractal/crew.c fractal/deed.c fractal/deriver.c
  fractal/divide.c fractal/draw.c fractal/envelope.c fractal/evaluate.c fractal/expand.c fractal/extent.c
  fractal/fine.c fractal/forecast.c fractal/fractal.c fractal/graph.c fractal/growth.c fractal/method.c
  fractal/module_string.c fractal/nodes.c fractal/pen.c fractal/place.c fractal/polygons.c fractal/rehearsal.c fractal/rewrite.c
  fractal/rules.c fractal/scribe.c fractal/stretches.c fractal/study.c fractal/support.c fractal/system.c
  fractal/trace.c fractal/trunk.c fractal/turtle.c fractal/unfold.c fractal/walk.c
  ifs/chaos.c ifs/chaos_reference.c
  render/canvas.c render/figure.c render/image.c render/normalize.c render/shading.c render/voxels.c)
add_library(bale::bale ALIAS bale)
target_compile_definitions(bale PRIVATE BALE_VERSION="${PROJECT_VERSION}")
target_include_directories(bale PUBLIC include)
target_link_libraries(bale PRIVATE OpenMP::OpenMP_C)

# One source for the kernels, built for each back end and precision. simd/backend.h lists the same builds.
function(add_kernel_builds backend vector_bits)
  string(TOUPPER ${backend} BACKEND)
  foreach(real_bits 32 64)
    set(build bale_${backend}_f${real_bits})
    add_library(${build} OBJECT geom/chain_kernels.c geom/operation_kernels.c geom/support_kernels.c
                vm/chance_kernels.c vm/flight_kernels.c vm/record_kernels.c vm/tile_kernels.c swarm/row_kernels.c
                fractal/batch_kernels.c fractal/block_kernels.c fractal/trace_kernels.c ifs/chaos_kernels.c
                render/cloud_kernels.c)
    target_compile_definitions(${build} PRIVATE BALE_BUILD=${backend} BALE_BUILD_${BACKEND}
                               BALE_VECTOR_BITS=${vector_bits} BALE_REAL_BITS=${real_bits})
    target_compile_options(${build} PRIVATE ${ARGN})
    # clang-tidy reads a file once for each listed build, and the other three cover each back end and precision.
    if(build MATCHES "portable_f32|avx2_f32|avx512_f64")
      set_target_properties(${build} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    endif()
    target_sources(bale PRIVATE $<TARGET_OBJECTS:${build}>)
  endforeach()
endfunction()

add_kernel_builds(portable 128)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_kernel_builds(avx2 256 -mavx2 -mfma)
  if(BALE_EMULATE_AVX512)
    add_kernel_builds(avx512 512 -mavx2 -mfma -Wno-psabi -O1)
    set_source_files_properties(simd/backend.c PROPERTIES COMPILE_DEFINITIONS BALE_EMULATE_AVX512)
  else()
    add_kernel_builds(avx512 512 -mavx512f -mavx512dq -mfma -mprefer-vector-width=512)
  endif()
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  add_kernel_builds(neon 128)
endif()

if(NOT HDF5_C_LIBRARIES) # a toolchain file may have named them
  find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
endif()
find_package(Threads REQUIRED)
find_package(PNG REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(QHULL_INCLUDE_DIR libqhull_r/libqhull_r.h REQUIRED)
find_path(DEFLATE_INCLUDE_DIR libdeflate.h REQUIRED)
find_library(DEFLATE_LIBRARY deflate REQUIRED)
find_library(QHULL_LIBRARY qhull_r REQUIRED)
target_sources(bale PRIVATE
  io/archive.c io/checksums.c io/copy.c io/draft.c io/driver.c io/fractal_digest.c io/fractal_file.c io/fractal_layout.c
  io/fractal_view.c io/frames.c io/h5.c io/h5_read.c io/h5_write.c io/init.c io/init_columns.c io/init_frame.c
  io/layout.c io/merge.c io/merge_fractal.c io/merge_swarm.c io/output.c io/packer.c io/partial.c io/provenance.c
  io/ramp.c io/seal.c io/series.c io/settings.c io/shards.c io/statistics.c io/statistics_csv.c io/statistics_read.c
  io/stored_fractal.c io/stored_swarm.c io/swarm_file.c io/swarm_view.c io/verify.c io/view.c
  io/classes.c io/dataset_file.c io/dataset_layout.c io/inputs.c io/mask_deflate.c io/merge_dataset.c io/png.c io/stored_dataset.c
  sample/arrays.c sample/classes.c sample/figures.c sample/inputs.c sample/recipe.c sample/recipe_values.c
  sample/rejections.c sample/sample.c sample/sampler.c
  export/grid.c export/one_sample.c export/samples.c export/sheet.c export/tables.c export/fractal_scene.c export/framing.c export/picture.c export/ply.c export/rows.c export/scene.c export/swarm_scene.c export/trails.c job/run_to_png.c
  job/dataset_run.c job/dataset_shard.c job/ifs_run.c
  job/conductor.c job/describe.c job/fractal_plan.c job/fractal_run.c job/fractal_warnings.c job/pauses.c job/plan.c
  job/run.c job/shard_folder.c job/swarm_checkpoint.c job/swarm_description.c job/swarm_shard.c job/warnings.c)
target_include_directories(bale SYSTEM PRIVATE ${HDF5_INCLUDE_DIRS} ${XXHASH_INCLUDE_DIR} ${QHULL_INCLUDE_DIR}
                           ${DEFLATE_INCLUDE_DIR})
target_link_libraries(bale PRIVATE ${HDF5_C_LIBRARIES} ${QHULL_LIBRARY} ${DEFLATE_LIBRARY} PNG::PNG Threads::Threads m)

if(BALE_MPI)
  find_package(MPI REQUIRED COMPONENTS C)
  target_sources(bale PRIVATE job/mpi.c)
  target_link_libraries(bale PUBLIC MPI::MPI_C)
endif()

# The same objects again, for ctypes and the like.
if(NOT BALE_STATIC)
  file(GENERATE OUTPUT nothing.c CONTENT "typedef int nothing;\n")
  add_library(bale_shared SHARED ${CMAKE_CURRENT_BINARY_DIR}/nothing.c)
  target_link_libraries(bale_shared PRIVATE -Wl,--whole-archive bale -Wl,--no-whole-archive)
  set_target_properties(bale_shared PROPERTIES OUTPUT_NAME bale LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

add_executable(bale_command
  cli/angles.c cli/arguments.c cli/file_commands.c cli/fractal_commands.c cli/launcher.c cli/main.c cli/means.c
  cli/model_commands.c cli/progress.c cli/ranks_$<IF:$<BOOL:${BALE_MPI}>,mpi,none>.c cli/report.c cli/signals.c
  cli/swarm_commands.c cli/values.c cli/dataset_command.c cli/export_command.c cli/ifs_commands.c cli/options.c cli/png_option.c)
set_target_properties(bale_command PROPERTIES OUTPUT_NAME bale)
target_link_libraries(bale_command PRIVATE bale m)
if(BALE_STATIC)
  target_link_options(bale_command PRIVATE -static)
endif()
