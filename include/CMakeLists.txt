# The public headers: ours, mingw-w64's and Microsoft's, staged into one folder as the target weft_headers.

set(WEFT_INCLUDE_DIR ${PROJECT_BINARY_DIR}/include/weft)
include(Stage.cmake)

add_library(weft_headers INTERFACE)
target_include_directories(weft_headers SYSTEM INTERFACE
  $<BUILD_INTERFACE:${WEFT_INCLUDE_DIR}> $<INSTALL_INTERFACE:include/weft>)
install(DIRECTORY ${WEFT_INCLUDE_DIR} DESTINATION include)

if(WEFT_BUILD_TESTS)
  add_library(headers_c11 OBJECT test/c11.c)
  add_library(headers_cxx17 OBJECT test/cxx17.cpp)
  set_target_properties(headers_c11 PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF)
  set_target_properties(headers_cxx17 PROPERTIES CXX_STANDARD 17)
  # With a plain -I, so that a warning from the headers fails the build.
  target_include_directories(headers_c11 PRIVATE ${WEFT_INCLUDE_DIR})
  target_include_directories(headers_cxx17 PRIVATE ${WEFT_INCLUDE_DIR})
  weft_test(headers_test SOURCES test/headers_test.cpp LINK weft_headers headers_c11 headers_cxx17)
endif()
