# weft-tex: DirectXTex's calls over src/image. Its headers have a folder of their own, which only it adds.

set(headers ${PROJECT_SOURCE_DIR}/include/tex)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)

add_library(weft-tex SHARED ${sources} ../com/guard.cpp)
add_library(weft::weft-tex ALIAS weft-tex)
add_library(weft::tex ALIAS weft-tex)
target_include_directories(weft-tex PUBLIC $<BUILD_INTERFACE:${headers}> $<INSTALL_INTERFACE:include/weft-tex>)
# It calls Direct3D only through the objects that it is given.
target_link_libraries(weft-tex PRIVATE weft_debug weft_headers weft_image_files weft_image_process INTERFACE weft)
target_link_options(weft-tex PRIVATE
  ${WEFT_NO_UNDEFINED} LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(weft-tex PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
install(DIRECTORY ${headers}/ DESTINATION include/weft-tex)
