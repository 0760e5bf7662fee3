# CPack's settings for the .deb. dpkg-shlibdeps derives its dependencies from the programs and libraries in it.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Weft developers")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Direct3D 11 and 12 for Linux")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"Headers, libraries and tools with which a Direct3D program builds and draws
without Windows, Wine or a display: on the processor, or on a Vulkan GPU.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
# These are loaded on demand: without them there is no GPU adapter, and windows are headless.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libvulkan1, libsdl2-2.0-0")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "g++ | c++-compiler, pkg-config, cmake")
include(CPack)
