find_path(WEFT_VOLK_FOLDER volk.c REQUIRED)
find_program(WEFT_GLSLANG glslangValidator REQUIRED)

# The shader FOLDER/copy_depth.frag becomes the header "vulkan/FOLDER/copy_depth.frag.h", which defines the array of
# words kCopyDepthFrag. A shader may include .glsl files.
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(GLOB_RECURSE shaders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.comp *.vert *.geom *.frag)
file(GLOB_RECURSE shader_includes CONFIGURE_DEPENDS *.glsl)
set(shader_headers)
foreach(shader ${shaders})
  cmake_path(GET shader FILENAME file)
  cmake_path(GET shader PARENT_PATH folder)
  string(REGEX MATCHALL "[a-z0-9]+" words ${file})
  set(array k)
  foreach(word ${words})
    string(SUBSTRING ${word} 0 1 initial)
    string(SUBSTRING ${word} 1 -1 rest)
    string(TOUPPER ${initial} initial)
    string(APPEND array ${initial}${rest})
  endforeach()
  set(header ${generated}/vulkan/${shader}.h)
  file(MAKE_DIRECTORY ${generated}/vulkan/${folder})
  add_custom_command(OUTPUT ${header}
    COMMAND ${WEFT_GLSLANG} --quiet --target-env vulkan1.2 --vn ${array} -o ${header} ${CMAKE_CURRENT_SOURCE_DIR}/${shader}
    DEPENDS ${shader} ${shader_includes} VERBATIM)
  list(APPEND shader_headers ${header})
endforeach()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
file(GLOB_RECURSE tests CONFIGURE_DEPENDS *_test.cpp)
list(FILTER sources EXCLUDE REGEX "_test\\.cpp$|^module/")

add_library(weft_volk OBJECT ${WEFT_VOLK_FOLDER}/volk.c)

add_library(weft_vulkan STATIC ${sources} ${shader_headers} $<TARGET_OBJECTS:weft_volk>)
target_include_directories(weft_vulkan SYSTEM PRIVATE ${generated})
target_link_libraries(weft_vulkan PUBLIC weft_core ${CMAKE_DL_LIBS})

if(WEFT_BUILD_TESTS)
  find_library(WEFT_SPIRV_TOOLS SPIRV-Tools REQUIRED)
endif()
weft_test(vulkan_test SOURCES ${tests} LINK weft_vulkan weft_reference ${WEFT_SPIRV_TOOLS})
weft_adapter(gpu SOURCES module/entry.cpp LINK weft_vulkan)
