# Builds under the sanitizers, and the fuzz targets.

set(WEFT_SANITIZE "" CACHE STRING "address (with the undefined-behaviour checks and libFuzzer), thread, or nothing")

if(WEFT_SANITIZE STREQUAL address)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    message(FATAL_ERROR "WEFT_SANITIZE=address needs clang, for libFuzzer. The preset asan chooses it.")
  endif()
  # Generated code has no type signature for the function check, and hidden modules share no type information for vptr.
  set(sanitize -fsanitize=address,undefined,float-cast-overflow -fno-sanitize=function,vptr -fno-sanitize-recover=all)
  add_compile_options(${sanitize} -gline-tables-only -fno-omit-frame-pointer)
  add_link_options(${sanitize} -fuse-ld=lld)
elseif(WEFT_SANITIZE STREQUAL thread)
  # In these flags, so that the precompiled headers get them too.
  string(APPEND CMAKE_CXX_FLAGS " -fsanitize=thread -g1")
elseif(WEFT_SANITIZE)
  message(FATAL_ERROR "WEFT_SANITIZE is \"${WEFT_SANITIZE}\", but must be address, thread or empty.")
endif()

if(WEFT_SANITIZE)
  # A sanitizer's functions are in the program, so a library cannot resolve them.
  set(WEFT_NO_UNDEFINED "")
  set(WEFT_TEST_SECONDS 3600)
else()
  set(WEFT_TEST_SECONDS 900)
  set(WEFT_NO_UNDEFINED LINKER:--no-undefined)
endif()

# What the preset tsan builds and runs.
set(WEFT_THREADED_TESTS base_test core_test jit_test image_process_test d3d11_test d3d12_test d3d12_debug_test
  dxgi_test faults_test faults_memory_test rendering_test win32_test)
add_custom_target(weft_threaded_tests)

# weft_fuzzed(TARGET...): lets libFuzzer see which branches these libraries take.
function(weft_fuzzed)
  if(WEFT_SANITIZE STREQUAL address)
    foreach(target ${ARGN})
      target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
    endforeach()
  endif()
endfunction()

# weft_fuzzer(NAME SOURCES file... LINK target...): a fuzz target, as base/testing/fuzz.h describes it. The test
# NAME_fuzz_test runs it briefly, and under the address sanitizer NAME_fuzzer is its libFuzzer program.
function(weft_fuzzer name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
  if(NOT WEFT_BUILD_TESTS)
    return()
  endif()
  add_library(${name}_fuzz_target STATIC ${ARG_SOURCES})
  target_link_libraries(${name}_fuzz_target PUBLIC weft_base ${ARG_LINK})
  weft_test(${name}_fuzz_test SOURCES $<TARGET_OBJECTS:weft_fuzz_briefly> LINK ${name}_fuzz_target)
  if(WEFT_SANITIZE STREQUAL address)
    add_executable(${name}_fuzzer $<TARGET_OBJECTS:weft_fuzz_entry>)
    target_link_libraries(${name}_fuzzer PRIVATE ${name}_fuzz_target)
    target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
    add_dependencies(weft_fuzzers ${name}_fuzzer)
  endif()
endfunction()
add_custom_target(weft_fuzzers)
