# Endless shaders, a lack of memory or disk, leaks, and the host's floating-point mode.

add_library(weft_fault_programs STATIC program.cpp program11.cpp program12.cpp)
target_link_libraries(weft_fault_programs PUBLIC weft_test_support weft::win32)
target_include_directories(weft_fault_programs PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_compile_options(weft_fault_programs PRIVATE -O0)

weft_test(faults_test SOURCES disk_test.cpp float_mode_test.cpp hang_test.cpp LINK weft_fault_programs weft::tex)
weft_gpu_test(faults_test FILTER *Gpu:*Lavapipe*)

# A program of its own, since it replaces operator new.
weft_test(faults_memory_test SOURCES allocations.cpp leak_test.cpp memory_test.cpp LINK weft_fault_programs)
weft_gpu_test(faults_memory_test FILTER On/Devices.*)
if(WEFT_SANITIZE STREQUAL address)
  target_link_options(faults_memory_test PRIVATE -fno-sanitize-link-c++-runtime)
endif()
