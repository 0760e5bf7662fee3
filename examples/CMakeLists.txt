if(NOT (WEFT_BUILD_EXAMPLES OR WEFT_BUILD_BENCH OR WEFT_BUILD_TESTS))
  return()
endif()

# What the examples share with the benchmark and the tests of real clients.
set(WEFT_ASSET_DIR /usr/share/assimp/models CACHE PATH "Assimp's collection of test models")
set(WEFT_FONT /usr/share/fonts/truetype/dejavu/DejaVuSans-Bold.ttf CACHE FILEPATH "The font of captions")
find_package(PkgConfig REQUIRED)
pkg_check_modules(ExampleLibraries REQUIRED IMPORTED_TARGET assimp glm libpng stb)
add_library(weft_sample STATIC common/caption.cpp common/direct3d.cpp common/image.cpp common/model.cpp)
target_include_directories(weft_sample PUBLIC .)
target_compile_definitions(weft_sample PRIVATE WEFT_ASSET_DIR="${WEFT_ASSET_DIR}" WEFT_FONT="${WEFT_FONT}")
target_link_libraries(weft_sample PUBLIC weft::weft PkgConfig::ExampleLibraries)
add_library(weft_lesson STATIC common/canvas11.cpp common/canvas12.cpp common/lesson.cpp)
target_link_libraries(weft_lesson PUBLIC weft_sample weft::tex)

if(NOT WEFT_BUILD_EXAMPLES)
  return()
endif()

add_executable(triangle triangle/triangle.cpp)
target_link_libraries(triangle PRIVATE weft::weft)

add_executable(filtering filtering/filtering.cpp)
target_compile_definitions(filtering PRIVATE SHADER_FILE="${CMAKE_CURRENT_SOURCE_DIR}/filtering/filtering.hlsl")
target_link_libraries(filtering PRIVATE weft_sample)

weft_test(filtering_test SOURCES filtering/filtering_test.cpp LINK weft_sample weft_test_adapters)
if(WEFT_BUILD_TESTS)
  add_dependencies(filtering_test filtering)
  target_compile_definitions(filtering_test PRIVATE DEMO="$<TARGET_FILE:filtering>"
                             PUBLISHED_PICTURE="${PROJECT_SOURCE_DIR}/docs/images/filtering.png")
endif()

# The short examples. Each is NAME/NAME.cpp with its shaders in NAME/NAME.hlsl.
set(lessons topologies address_modes min_mag png_upload dds_static_samplers render_to_texture cube_map normal_map shadows
            billboards tessellation compute_blur)
foreach(name IN LISTS lessons)
  add_executable(${name} ${name}/${name}.cpp)
  target_compile_definitions(${name} PRIVATE SHADER_FILE="${CMAKE_CURRENT_SOURCE_DIR}/${name}/${name}.hlsl"
                             ASSETS="${CMAKE_CURRENT_SOURCE_DIR}/assets")
  target_link_libraries(${name} PRIVATE weft_lesson)
endforeach()

weft_test(lessons_test SOURCES lessons_test.cpp LINK weft_sample weft_test_adapters)
if(WEFT_BUILD_TESTS)
  add_dependencies(lessons_test ${lessons})
  # It works out every pixel of some sixty panels, which takes long unless optimised.
  target_compile_options(lessons_test PRIVATE -O1)
  target_compile_definitions(lessons_test PRIVATE PROGRAMS="$<TARGET_FILE_DIR:shadows>")
endif()
