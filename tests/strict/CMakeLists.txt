# "weft run --debug" and "--strict", on a program that asks for no debug layer.

add_executable(mistaken_program mistaken_program.cpp)
target_link_libraries(mistaken_program PRIVATE weft::weft)
target_compile_options(mistaken_program PRIVATE -O0)
add_dependencies(mistaken_program weft_command)

weft_python_test(strict_test
  WEFT_COMMAND=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/weft WEFT_PROGRAM=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/mistaken_program)
