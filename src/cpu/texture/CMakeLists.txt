weft_folder(cpu_texture LINK weft_jit weft_pipeline)
