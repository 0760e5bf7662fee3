# The demo as a project of its own. packaging/check_install.py copies it out of the checkout, with the example's sources.
cmake_minimum_required(VERSION 3.25)
project(demo LANGUAGES CXX)

if(WEFT_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(weft GIT_REPOSITORY ${WEFT_GIT_URL} GIT_TAG ${WEFT_GIT_TAG})
  FetchContent_MakeAvailable(weft)
else()
  find_package(weft REQUIRED)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(Libraries REQUIRED IMPORTED_TARGET assimp glm libpng stb)

add_executable(demo filtering/filtering.cpp common/caption.cpp common/direct3d.cpp common/image.cpp common/model.cpp)
target_compile_features(demo PRIVATE cxx_std_20)
target_include_directories(demo PRIVATE .)
target_compile_definitions(demo PRIVATE SHADER_FILE="${PROJECT_SOURCE_DIR}/filtering/filtering.hlsl"
  WEFT_ASSET_DIR="/usr/share/assimp/models" WEFT_FONT="/usr/share/fonts/truetype/dejavu/DejaVuSans-Bold.ttf")
target_link_libraries(demo PRIVATE weft::weft PkgConfig::Libraries)
