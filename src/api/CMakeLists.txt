# The shared library: the sources of every subfolder but tex, with only the API's functions exported.

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
file(GLOB tests CONFIGURE_DEPENDS */*_test.cpp)
list(FILTER sources EXCLUDE REGEX "_test\\.cpp$|/api/tex/[^/]*$")

add_library(weft SHARED ${sources})
add_library(weft::weft ALIAS weft)
target_link_libraries(weft PUBLIC weft_headers PRIVATE weft_hlsl weft_core weft_debug weft_platform ${CMAKE_DL_LIBS})
target_link_options(weft PRIVATE ${WEFT_NO_UNDEFINED} LINKER:--build-id
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(weft PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_dependencies(weft weft_adapters)

weft_test(api_test SOURCES ${tests} LINK weft weft_shader weft_test_support)

add_subdirectory(tex)
add_subdirectory(win32/user)
