weft_folder(shader LINK weft_base)

if(TARGET shader_test)
  target_compile_definitions(shader_test PRIVATE WEFT_FXC_SAMPLES="${PROJECT_BINARY_DIR}/fxc_samples")
endif()

weft_fuzzer(root_signature SOURCES fuzz/root_signature.cpp LINK weft_shader)
