find_package(PkgConfig REQUIRED)
pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET GLOBAL libpng libjpeg libtiff-4>=4.5 libjxr)
find_library(WEFT_GIF_LIBRARY gif REQUIRED)

if(WEFT_BUILD_TESTS)
  add_subdirectory(testing)
endif()
weft_folder(image_files LINK weft_image_process TEST_LINK weft_expected_textures)
# Private, because jxrlib has a guiddef.h of its own.
target_link_libraries(weft_image_files PRIVATE PkgConfig::CODECS ${WEFT_GIF_LIBRARY})

if(WEFT_BUILD_TESTS)
  add_subdirectory(fuzz)
endif()
