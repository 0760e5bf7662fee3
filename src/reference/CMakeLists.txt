weft_folder(reference LINK weft_pipeline)
