# The Python package. A build has it in python/, for PYTHONPATH, and a wheel also has the command.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
file(GLOB python_sources CONFIGURE_DEPENDS python/*.c)
Python_add_library(bale_python MODULE WITH_SOABI ${python_sources} cli/arguments.c cli/commands.c cli/file_commands.c
                   cli/help.c cli/model_commands.c)
target_link_libraries(bale_python PRIVATE bale OpenMP::OpenMP_C)
target_link_options(bale_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(bale_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python/bale)

file(GLOB package CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} python/bale/*.py* python/bale/py.typed)
foreach(file ${package})
  configure_file(${file} ${PROJECT_BINARY_DIR}/${file} COPYONLY)
endforeach()

if(SKBUILD)
  set_target_properties(bale_python bale_command PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS bale_python DESTINATION bale)
  install(TARGETS bale_command DESTINATION ${SKBUILD_SCRIPTS_DIR})
endif()
