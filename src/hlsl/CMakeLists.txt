weft_folder(hlsl LINK weft_shader TEST_LINK weft_reference)
