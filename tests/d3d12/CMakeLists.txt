# Direct3D 12 as a program sees it, on both adapters.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
weft_test(d3d12_test SOURCES ${sources} LINK weft)
