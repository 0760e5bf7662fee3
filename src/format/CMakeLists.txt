weft_folder(format LINK weft_base)
weft_fuzzer(bc SOURCES fuzz/bc.cpp LINK weft_format)
