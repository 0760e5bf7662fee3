weft_folder(reference LINK weft_pipeline)
weft_adapter(reference SOURCES module/entry.cpp LINK weft_reference)
