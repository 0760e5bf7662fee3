weft_folder(cpu_texture LINK weft_jit weft_pipeline TEST_LINK weft_reference)
