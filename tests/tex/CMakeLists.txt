file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
weft_test(tex_test SOURCES ${sources} LINK weft::tex weft_test_support weft_expected_textures)
