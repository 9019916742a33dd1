# What cmake --install and CPack give. Nothing here has the prefix in it, so an installation can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/bale)

# Libraries from conda or a module are found where they were when bale was built.
set_target_properties(bale_command PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS bale_command)

set_target_properties(bale PROPERTIES EXPORT_NAME static)
install(TARGETS bale EXPORT bale-static INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT bale-static NAMESPACE bale:: DESTINATION ${package_folder})
if(TARGET bale_shared)
  set_target_properties(bale_shared PROPERTIES EXPORT_NAME bale INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS bale_shared EXPORT bale-shared INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT bale-shared NAMESPACE bale:: DESTINATION ${package_folder})
endif()

file(GLOB headers CONFIGURE_DEPENDS include/bale/*.h)
if(NOT BALE_MPI)
  list(FILTER headers EXCLUDE REGEX "mpi.h$")
endif()
install(FILES ${headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/bale)

configure_file(install/bale-config.cmake.in bale-config.cmake @ONLY)
write_basic_package_version_file(bale-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/bale-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/bale-config-version.cmake
        DESTINATION ${package_folder})

file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN HDF5_C_LIBRARIES " " hdf5_libraries)
list(JOIN MPI_C_LIBRARIES " " mpi_libraries)
if(BALE_NETCDF)
  set(netcdf_library ${NETCDF_LIBRARY})
endif()
configure_file(install/bale.pc.in bale.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/bale.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(NOT CMAKE_CROSSCOMPILING)
  add_executable(bale_man_page install/man_page.c cli/help.c)
  target_link_libraries(bale_man_page PRIVATE bale)
  target_compile_definitions(bale_man_page PRIVATE BALE_VERSION="${PROJECT_VERSION}")
  add_custom_command(TARGET bale_man_page POST_BUILD COMMAND bale_man_page > bale.1 BYPRODUCTS bale.1)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/bale.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  add_custom_command(TARGET bale_man_page POST_BUILD COMMAND bale_command --completion > bale.bash BYPRODUCTS bale.bash)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/bale.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
          RENAME bale)
endif()

install(DIRECTORY ${PROJECT_SOURCE_DIR}/data/ DESTINATION ${CMAKE_INSTALL_DATADIR}/bale/examples)
install(FILES ${PROJECT_SOURCE_DIR}/scripts/show.py DESTINATION ${CMAKE_INSTALL_DATADIR}/bale)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/scripts/slurm DESTINATION ${CMAKE_INSTALL_DATADIR}/bale USE_SOURCE_PERMISSIONS)
install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The bale project")
set(CPACK_PACKAGE_DESCRIPTION "A command and a C library for L-systems, swarms of particles and fractal datasets.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON) # which also has dpkg run ldconfig
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc, libc6-dev") # for native code
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "paraview, python3-h5py")
include(CPack)
