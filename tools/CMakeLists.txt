# The weft command. Each subcommand is a source that registers itself, so all are linked directly.

find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(WEFT_STB_DIR stb_easy_font.h PATH_SUFFIXES stb REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER sources EXCLUDE REGEX "/info/info\\.cpp$")

# The one subcommand that is a Direct3D program, and so the only one that sees Windows's headers.
add_library(weft_info OBJECT info/info.cpp)
target_include_directories(weft_info PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(weft_info PRIVATE weft fmt::fmt)

add_executable(weft_command ${sources})
set_target_properties(weft_command PROPERTIES OUTPUT_NAME weft INSTALL_RPATH $ORIGIN/../lib)
target_include_directories(weft_command PRIVATE .)
target_include_directories(weft_command SYSTEM PRIVATE ${WEFT_STB_DIR})
target_link_libraries(weft_command PRIVATE weft_info weft_hlsl weft_image_files weft_image_process CLI11::CLI11
  nlohmann_json::nlohmann_json)
# The library's precompiled header suits only sources that are compiled as a library's are.
set_target_properties(weft_command PROPERTIES POSITION_INDEPENDENT_CODE OFF)
target_compile_options(weft_command PRIVATE -fPIC)
target_link_options(weft_command PRIVATE -pie)
set_source_files_properties(cli/main.cpp PROPERTIES COMPILE_DEFINITIONS WEFT_VERSION="${PROJECT_VERSION}")
# These run once, and their libraries take long to optimise.
set_source_files_properties(cli/parse.cpp cli/json.cpp explain/value.cpp PROPERTIES COMPILE_OPTIONS -O0)
install(TARGETS weft_command RUNTIME DESTINATION bin)

weft_python_test(command_test WEFT_COMMAND=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/weft)
weft_python_test(compile_test WEFT_COMMAND=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/weft)

add_subdirectory(lab)
