# Compiler settings, and the functions that make a folder into a target.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree has the shape of an installation, so the library finds its adapters the same way in both.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Inside another project Weft stays fast and exact, whatever that project's build type and flags.
if(NOT PROJECT_IS_TOP_LEVEL OR NOT CMAKE_BUILD_TYPE)
  string(APPEND CMAKE_CXX_FLAGS " -O2 -fno-fast-math")
endif()

find_program(WEFT_CCACHE ccache)
if(WEFT_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${WEFT_CCACHE})
endif()

# Results must not depend on the processor, so the compiler may not fuse a multiply and an add unasked.
add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${WEFT_WARNINGS_AS_ERRORS}>:-Werror> -Wno-missing-field-initializers -ffp-contract=off)
# Clang blames us for a deprecated call inside libstdc++ 12's stable_sort. g++ reports real ones.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_compile_options(-Wno-deprecated-declarations)
endif()

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)

include(${CMAKE_CURRENT_LIST_DIR}/Sanitizers.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Precompiled.cmake)
weft_precompile(library_prefix -fPIC -DFMT_SHARED)

if(WEFT_BUILD_TESTS)
  set(WEFT_TEST_CACHE ${PROJECT_BINARY_DIR}/cache)
  enable_testing()
  find_package(GTest REQUIRED)
  weft_precompile(test_prefix -fPIE -O0 -DGTEST_HAS_PTHREAD=1)

  # What holds for every test program, however it is started.
  add_library(weft_test_environment OBJECT ${PROJECT_SOURCE_DIR}/tests/environment.cpp
                                           ${PROJECT_SOURCE_DIR}/tests/validation_log.cpp)
  target_compile_definitions(weft_test_environment PRIVATE WEFT_TEST_CACHE="${WEFT_TEST_CACHE}")
  target_link_libraries(weft_test_environment PRIVATE GTest::gtest)
endif()

# weft_test(NAME SOURCES file... [LINK target...]): a GoogleTest program, run by CTest as one test.
function(weft_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
  if(NOT WEFT_BUILD_TESTS OR NOT ARG_SOURCES)
    return()
  endif()
  add_executable(${name} ${ARG_SOURCES})
  # Optimising test bodies takes longer than running them.
  target_compile_options(${name} PRIVATE -O0)
  # GoogleTest's main comes first, because weft-win32 has one too.
  target_link_libraries(${name} PRIVATE weft_test_prefix weft_test_environment GTest::gtest_main ${ARG_LINK} GTest::gmock)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT ${WEFT_TEST_SECONDS})
  if(name IN_LIST WEFT_THREADED_TESTS)
    set_tests_properties(${name} PROPERTIES LABELS threaded)
    add_dependencies(weft_threaded_tests ${name})
  endif()
endfunction()

# weft_folder(NAME [LINK target...] [TEST_LINK target...]): the current folder's sources as the static library
# weft_NAME, and its *_test.cpp files as the test program NAME_test.
function(weft_folder name)
  cmake_parse_arguments(ARG "" "" "LINK;TEST_LINK" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
  list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")
  add_library(weft_${name} STATIC ${sources})
  target_include_directories(weft_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(weft_${name} PUBLIC ${ARG_LINK})
  weft_test(${name}_test SOURCES ${tests} LINK weft_${name} ${ARG_TEST_LINK})
endfunction()

# weft_adapter(NAME SOURCES file... LINK target...): lib/weft/NAME.so, which the library loads on demand.
function(weft_adapter name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
  add_library(weft_adapter_${name} MODULE ${ARG_SOURCES})
  target_link_libraries(weft_adapter_${name} PRIVATE ${ARG_LINK})
  target_link_options(weft_adapter_${name} PRIVATE ${WEFT_NO_UNDEFINED} LINKER:--build-id
    LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/module.map)
  set_target_properties(weft_adapter_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/weft)
  add_dependencies(weft_adapters weft_adapter_${name})
  install(TARGETS weft_adapter_${name} LIBRARY DESTINATION lib/weft)
endfunction()
add_custom_target(weft_adapters)

# weft_python_test(NAME [VARIABLE=value...]): the current folder's unittest program NAME.py, with that environment.
function(weft_python_test name)
  if(WEFT_BUILD_TESTS)
    find_program(WEFT_PYTHON python3 REQUIRED)
    add_test(NAME ${name} COMMAND ${WEFT_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}.py)
    set_tests_properties(${name} PROPERTIES TIMEOUT ${WEFT_TEST_SECONDS} ENVIRONMENT "XDG_CACHE_HOME=${WEFT_TEST_CACHE};WEFT_ADAPTER=cpu;${ARGN}")
  endif()
endfunction()

# weft_gpu_test(NAME [FILTER pattern] [COMMAND word...] [ENVIRONMENT VARIABLE=value...]): the test NAME_gpu, which runs
# the GoogleTest program NAME, or the command, on the GPU adapter under the validation layer.
function(weft_gpu_test name)
  cmake_parse_arguments(ARG "" "FILTER" "COMMAND;ENVIRONMENT" ${ARGN})
  if(NOT WEFT_BUILD_TESTS)
    return()
  endif()
  if(NOT ARG_COMMAND)
    set(ARG_COMMAND $<TARGET_FILE:${name}> --gtest_brief=1)
  endif()
  if(ARG_FILTER)
    list(APPEND ARG_COMMAND --gtest_filter=${ARG_FILTER})
  endif()
  # Lavapipe, its LLVM and the validation layer leak when they are unloaded.
  list(APPEND ARG_ENVIRONMENT LSAN_OPTIONS=detect_leaks=0)
  find_program(WEFT_PYTHON python3 REQUIRED)
  add_test(NAME ${name}_gpu COMMAND ${WEFT_PYTHON} -B ${PROJECT_SOURCE_DIR}/scripts/on_gpu.py ${ARG_COMMAND})
  set_tests_properties(${name}_gpu PROPERTIES TIMEOUT ${WEFT_TEST_SECONDS} ENVIRONMENT "XDG_CACHE_HOME=${WEFT_TEST_CACHE};${ARG_ENVIRONMENT}")
endfunction()
