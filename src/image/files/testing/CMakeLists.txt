weft_folder(expected_textures LINK weft_image)
target_compile_definitions(weft_expected_textures PRIVATE WEFT_DEFAULT_SHARED="${PROJECT_SOURCE_DIR}/../shared")
