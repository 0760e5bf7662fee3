weft_folder(cpu_shader LINK weft_shader weft_jit weft_cpu_texture)
