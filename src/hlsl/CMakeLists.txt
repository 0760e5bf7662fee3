weft_folder(hlsl LINK weft_shader TEST_LINK weft_reference)
if(WEFT_BUILD_TESTS)
  target_include_directories(hlsl_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
endif()
