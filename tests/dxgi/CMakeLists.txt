# DXGI through its interfaces, and the commands that save and compare what it presents.

weft_test(dxgi_test SOURCES swap_chain_test.cpp LINK weft_test_support weft::win32)

add_executable(presenting_program presenting_program.cpp)
target_link_libraries(presenting_program PRIVATE weft::win32 weft::weft)
target_compile_options(presenting_program PRIVATE -O0)
add_dependencies(presenting_program weft_command)

weft_python_test(frames_test
  WEFT_COMMAND=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/weft WEFT_PROGRAM=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/presenting_program)
