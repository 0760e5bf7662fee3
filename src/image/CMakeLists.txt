weft_folder(image LINK weft_format)
