# Choosing, describing and losing GPUs, and the other folders' tests again on the GPU adapter.

add_library(mock_driver MODULE mock_driver.cpp)
target_link_libraries(mock_driver PRIVATE ${CMAKE_DL_LIBS})
add_executable(asking_program asking_program.cpp)
target_link_libraries(asking_program PRIVATE weft::weft)
add_executable(mocked_gpu_test mocked_gpu_test.cpp)
target_link_libraries(mocked_gpu_test PRIVATE weft_test_prefix weft_test_environment GTest::gtest_main weft_fault_programs)
foreach(target mock_driver asking_program mocked_gpu_test)
  target_compile_options(${target} PRIVATE -O0)
endforeach()
add_dependencies(asking_program mock_driver mocked_gpu_test weft_command)

weft_gpu_test(choice_test COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/choice_test.py
  ENVIRONMENT WEFT_PROGRAMS=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} WEFT_MOCK_DRIVER=$<TARGET_FILE:mock_driver>)

add_executable(exiting_program exiting_program.cpp)
target_link_libraries(exiting_program PRIVATE weft::weft)
weft_gpu_test(exit_test COMMAND $<TARGET_FILE:exiting_program>)

weft_test(validation_test SOURCES validation_test.cpp LINK ${CMAKE_DL_LIBS})
target_include_directories(validation_test PRIVATE ..)

foreach(name validation vulkan api d3d12 d3d12_debug dxgi bytecode imgui)
  weft_gpu_test(${name}_test)
endforeach()
# Random calls misalign vertex elements on purpose, which both Direct3D and Vulkan forbid.
set(misaligned Draw DrawIndexed DrawIndirect DrawIndexedIndirect DrawIndirectCount DrawIndexedIndirectCount)
list(TRANSFORM misaligned REPLACE ".+" "VUID-vkCmd\\0-None-02721")
list(JOIN misaligned ":" misaligned)
# They also write outputs that have no target, which Vulkan allows but Debian's layer warns of.
set(unbound UNASSIGNED-CoreValidation-Shader-InterfaceTypeMismatch)
weft_gpu_test(d3d11_test ENVIRONMENT VK_LAYER_MESSAGE_ID_FILTER=${misaligned}:${unbound})
if(TARGET d3d12_random_test)
  weft_gpu_test(d3d12_random_test ENVIRONMENT VK_LAYER_MESSAGE_ID_FILTER=${misaligned})
endif()
weft_gpu_test(rendering_test FILTER -*Cpu*)
weft_gpu_test(tex_test FILTER OnDevice*:PublicFiles.*)
weft_gpu_test(frames_test COMMAND python3 -B ${PROJECT_SOURCE_DIR}/tests/dxgi/frames_test.py RunTest
  ENVIRONMENT WEFT_COMMAND=$<TARGET_FILE:weft_command> WEFT_PROGRAM=$<TARGET_FILE:presenting_program>)
if(WEFT_BUILD_EXAMPLES)
  weft_gpu_test(lessons_test)
  weft_gpu_test(filtering_test FILTER -*Reference*)
endif()
