# Tests that use Weft as a program does, through the public headers and the shared library.

if(NOT WEFT_BUILD_TESTS OR NOT TARGET weft)
  return()
endif()

add_library(weft_test_adapters STATIC support/adapters.cpp)
target_include_directories(weft_test_adapters PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(weft_test_adapters PUBLIC weft)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
list(FILTER support EXCLUDE REGEX "/adapters\\.cpp$")
add_library(weft_test_support STATIC ${support})
target_link_libraries(weft_test_support PUBLIC weft_test_adapters GTest::gmock)
target_compile_options(weft_test_support PRIVATE -O1)

# A folder with a CMakeLists.txt builds itself. In any other, the *_test.cpp files are one program, FOLDER_test.
file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(folder ${folders})
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  elseif(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
    weft_test(${folder}_test SOURCES ${sources} LINK weft_test_support)
  endif()
endforeach()
