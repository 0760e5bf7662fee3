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
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/weft)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/weft RENAME copyright)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples DESTINATION share/doc/weft)
install(FILES completion/weft.bash DESTINATION share/bash-completion/completions RENAME weft)
install(FILES completion/weft.zsh DESTINATION share/zsh/vendor-completions RENAME _weft)
install(FILES completion/weft.fish DESTINATION share/fish/vendor_completions.d)

if(PROJECT_IS_TOP_LEVEL)
  include(Debian.cmake)
endif()

if(NOT WEFT_BUILD_TESTS)
  return()
endif()

# A program that is not built under a sanitizer cannot load a library that is.
if(NOT WEFT_SANITIZE)
  weft_python_test(install_test WEFT_BUILD_DIR=${PROJECT_BINARY_DIR})
endif()
weft_python_test(completion_test WEFT_COMMAND=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/weft)

# The install test builds these programs. The targets are here so that the lint knows how they are compiled.
add_library(consumer_clear OBJECT EXCLUDE_FROM_ALL consumer/clear.c)
target_link_libraries(consumer_clear PRIVATE weft::weft)
add_library(consumer_texture OBJECT EXCLUDE_FROM_ALL consumer/texture.cpp)
target_link_libraries(consumer_texture PRIVATE weft::tex)
add_library(consumer_window OBJECT EXCLUDE_FROM_ALL consumer/window.cpp)
target_link_libraries(consumer_window PRIVATE weft::win32)
