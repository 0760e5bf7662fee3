weft_folder(image LINK weft_format)
add_subdirectory(files)
add_subdirectory(process)
