weft_folder(debug LINK weft_core)
