# Direct3D 12 as a program sees it, on each adapter.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
weft_test(d3d12_test SOURCES ${sources} LINK weft_test_adapters)

# A program of its own, since the debug layer cannot be switched off again.
weft_test(d3d12_debug_test SOURCES debug/debug_layer_test.cpp fixture.cpp LINK weft_test_adapters weft::win32)

# Random calls race with the queues on purpose, which the thread sanitizer would report.
if(NOT WEFT_SANITIZE STREQUAL thread)
  file(GLOB sources CONFIGURE_DEPENDS random/*.cpp)
  weft_test(d3d12_random_test SOURCES ${sources} fixture.cpp LINK weft_test_adapters)
endif()
