# Installs the libraries with their pkg-config files and CMake package. No file names the prefix, so it can be moved.

include(CMakePackageConfigHelpers)

# CMake gives a program this search path in its build tree anyway, but takes it away on installation.
target_link_options(weft INTERFACE "$<INSTALL_INTERFACE:LINKER:-rpath,$<INSTALL_PREFIX>/lib>")
set_target_properties(weft_headers PROPERTIES EXPORT_NAME headers)
install(TARGETS weft weft-tex weft-win32 weft_headers EXPORT weft LIBRARY DESTINATION lib)
install(EXPORT weft NAMESPACE weft:: DESTINATION lib/cmake/weft FILE weftTargets.cmake)
write_basic_package_version_file(weftConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES weftConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/weftConfigVersion.cmake DESTINATION lib/cmake/weft)

foreach(package weft weft-tex weft-win32)
  configure_file(${package}.pc.in ${package}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${package}.pc DESTINATION lib/pkgconfig)
endforeach()
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/weft)

weft_python_test(install_test WEFT_BUILD_DIR=${PROJECT_BINARY_DIR})

# The install test builds these programs. The targets are here so that the lint knows how they are compiled.
add_library(consumer_texture OBJECT EXCLUDE_FROM_ALL consumer/texture.cpp)
target_link_libraries(consumer_texture PRIVATE weft::tex)
add_library(consumer_window OBJECT EXCLUDE_FROM_ALL consumer/window.cpp)
target_link_libraries(consumer_window PRIVATE weft::win32)
