find_package(nlohmann_json REQUIRED)

weft_folder(inspect LINK weft_reference nlohmann_json::nlohmann_json)
# These run once for each record, and their library takes long to optimise.
set_source_files_properties(draw_record.cpp sample_record.cpp session.cpp catalog.cpp PROPERTIES COMPILE_OPTIONS -O0)
weft_adapter(inspect SOURCES module/entry.cpp LINK weft_inspect)
