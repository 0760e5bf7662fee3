find_package(nlohmann_json REQUIRED)
weft_test(records_test SOURCES records_test.cpp LINK weft_test_support weft::win32 nlohmann_json::nlohmann_json)
