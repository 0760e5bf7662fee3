# weft explain, on a small program in both APIs.

add_executable(explained_program explained_program.cpp)
target_link_libraries(explained_program PRIVATE weft::win32 weft::weft)
target_compile_options(explained_program PRIVATE -O0)
add_dependencies(explained_program weft_command)

# The program releases nothing, like many that people want explained.
weft_python_test(explain_test LSAN_OPTIONS=detect_leaks=0
  WEFT_COMMAND=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/weft WEFT_PROGRAM=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/explained_program)
