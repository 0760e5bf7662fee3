find_library(WEFT_SQUISH squish REQUIRED)
weft_folder(image_process LINK weft_image weft_base ${WEFT_SQUISH})
