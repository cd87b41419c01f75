# What `cmake --install` gives. No installed file names the prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/guardkit)
install(TARGETS ${guardkit_targets} EXPORT guardkit)
install(DIRECTORY include/guardkit TYPE INCLUDE)
install(EXPORT guardkit NAMESPACE guardkit:: FILE guardkitConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(guardkitConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/guardkitConfigVersion.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH pc_to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(TRANSFORM GUARDKIT_LIBRARIES PREPEND -l REGEX "^[^/-]" OUTPUT_VARIABLE pc_private_libraries)
list(JOIN pc_private_libraries " " pc_private_libraries)
configure_file(cmake/guardkit.pc.in guardkit.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/guardkit.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
