weft_folder(platform LINK weft_base ${CMAKE_DL_LIBS})
