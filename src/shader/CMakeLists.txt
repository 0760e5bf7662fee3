weft_folder(shader LINK weft_base)
