file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "block_decoder_test")
weft_test(rendering_test SOURCES ${sources} LINK weft_test_support)

# The CPU adapter's tests again, with code for older processors and for the widest vectors.
foreach(run "baseline;WEFT_CPU=baseline" "avx2;WEFT_CPU=avx2" "wide;WEFT_SIMD_WIDTH=16")
  list(POP_FRONT run name)
  add_test(NAME rendering_test_${name} COMMAND rendering_test --gtest_brief=1 --gtest_filter=*Cpu*)
  set_tests_properties(rendering_test_${name} PROPERTIES ENVIRONMENT ${run} TIMEOUT 900)
endforeach()

weft_test(block_decoder_test SOURCES block_decoder_test.cpp LINK weft_test_support weft_llvmpipe)
