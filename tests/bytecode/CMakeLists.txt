weft_test(bytecode_test SOURCES fxc_test.cpp LINK weft_test_support)
target_compile_definitions(bytecode_test PRIVATE WEFT_FXC_SAMPLES="${PROJECT_BINARY_DIR}/fxc_samples")
