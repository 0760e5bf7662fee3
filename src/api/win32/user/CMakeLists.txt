# weft-win32: windows, messages and WinMain, over the desktop that libweft keeps.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)

add_library(weft-win32 SHARED ${sources} ../../com/guard.cpp)
add_library(weft::weft-win32 ALIAS weft-win32)
add_library(weft::win32 ALIAS weft-win32)
target_link_libraries(weft-win32 PUBLIC weft PRIVATE weft_debug weft_base)
target_link_options(weft-win32 PRIVATE
  ${WEFT_NO_UNDEFINED} LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(weft-win32 PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} INSTALL_RPATH $ORIGIN
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
