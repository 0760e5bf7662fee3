cmake_minimum_required(VERSION 3.25)

if(CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
  set(CMAKE_CXX_FLAGS_RELEASE "-O2" CACHE STRING "Flags of the Release build type")
endif()
project(weft VERSION 0.1.0 DESCRIPTION "Direct3D for Linux" LANGUAGES C CXX)

option(WEFT_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(WEFT_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(WEFT_BUILD_BENCH "Build the benchmark" ${PROJECT_IS_TOP_LEVEL})
option(WEFT_WARNINGS_AS_ERRORS "Stop at a warning" ${PROJECT_IS_TOP_LEVEL})

include(cmake/Targets.cmake)

foreach(folder include src/base src/platform src/format src/image src/shader src/hlsl src/core src/debug src/pipeline src/reference src/cpu
               src/inspect src/vulkan src/api tools examples bench tests packaging scripts)
  add_subdirectory(${folder})
endforeach()

weft_fuzzed(weft_format weft_image weft_image_files weft_shader weft_hlsl weft_core weft_cpu_shader weft_cpu_texture
  weft_reference weft_vulkan)
