weft_folder(format LINK weft_base)
