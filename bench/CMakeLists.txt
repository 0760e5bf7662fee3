if(NOT (WEFT_BUILD_BENCH OR WEFT_BUILD_TESTS))
  return()
endif()

# The tests of real clients compare with llvmpipe too.
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
add_library(weft_llvmpipe STATIC opengl.cpp)
target_include_directories(weft_llvmpipe PUBLIC .)
target_link_libraries(weft_llvmpipe PUBLIC weft_sample OpenGL::OpenGL PRIVATE OpenGL::EGL fmt::fmt)

if(NOT WEFT_BUILD_BENCH)
  return()
endif()

find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
add_library(weft_bench STATIC d3d11_renderer.cpp d3d12_renderer.cpp gl_renderer.cpp measure.cpp options.cpp
                              report.cpp scenes.cpp textures.cpp)
target_compile_definitions(weft_bench PRIVATE WEFT_SHADER_DIR="${CMAKE_CURRENT_SOURCE_DIR}/shaders")
target_link_libraries(weft_bench PUBLIC weft_llvmpipe fmt::fmt
                      PRIVATE weft_lesson CLI11::CLI11 nlohmann_json::nlohmann_json)
target_link_libraries(weft_bench PRIVATE PkgConfig::XXHASH)
# These only give orders and print, and their libraries take long to optimise.
set(organisers anisotropy.cpp child.cpp footprint.cpp gpu_report.cpp gpu_speed.cpp scaling.cpp setup.cpp speed.cpp
               startup.cpp studies.cpp table.cpp)
target_sources(weft_bench PRIVATE ${organisers} supersampler.cpp)
set_source_files_properties(${organisers} main.cpp options.cpp report.cpp PROPERTIES COMPILE_OPTIONS -O0)

# Each links its own side and nothing else, because loading libraries is part of what they measure.
add_executable(first-pixel-weft first_pixel/weft.cpp)
target_link_libraries(first-pixel-weft PRIVATE weft::weft)
add_executable(first-pixel-llvmpipe first_pixel/opengl.cpp opengl.cpp)
target_include_directories(first-pixel-llvmpipe PRIVATE . ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(first-pixel-llvmpipe PRIVATE OpenGL::OpenGL OpenGL::EGL fmt::fmt)

add_executable(weft-bench main.cpp)
target_link_libraries(weft-bench PRIVATE weft_bench)
add_dependencies(weft-bench first-pixel-weft first-pixel-llvmpipe)

weft_test(bench_test SOURCES bench_test.cpp scene_test.cpp LINK weft_bench nlohmann_json::nlohmann_json)
weft_python_test(chart_test)

# The pictures, not the times: one frame of every scene on each side.
if(WEFT_BUILD_TESTS)
  add_test(NAME bench_pictures_test COMMAND weft-bench --warm-up 0 --rounds 1 --frames 1)
  # That the other measurements run, and that the first pixels agree. The long ones are left out.
  add_test(NAME bench_studies_test
           COMMAND weft-bench model --measure startup,memory,growth,threads,idle --warm-up 0 --rounds 1 --frames 1)
  set_tests_properties(bench_pictures_test bench_studies_test PROPERTIES
                       TIMEOUT 900 ENVIRONMENT XDG_CACHE_HOME=${WEFT_TEST_CACHE})
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(ImGui REQUIRED IMPORTED_TARGET imgui)
target_sources(weft_bench PRIVATE scene.cpp scene_frames.cpp scene_imgui.cpp scene_parts.cpp)
target_link_libraries(weft_bench PRIVATE PkgConfig::ImGui)
