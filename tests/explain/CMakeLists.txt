# weft explain, on a small program in both APIs.

add_executable(explained_program explained_program.cpp)
target_link_libraries(explained_program PRIVATE weft::win32 weft::weft)
target_compile_options(explained_program PRIVATE -O0)
add_dependencies(explained_program weft_command)

weft_python_test(explain_test
  WEFT_COMMAND=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/weft WEFT_PROGRAM=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/explained_program)
