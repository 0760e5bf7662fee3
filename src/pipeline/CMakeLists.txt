weft_folder(pipeline LINK weft_core)
