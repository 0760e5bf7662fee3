weft_folder(core LINK weft_format weft_shader)
