# This folder's sources belong to the weft command. program/ is weft-lab, which "weft lab" starts.

set(WEFT_IMGUI_BACKENDS /usr/share/doc/libimgui-dev/examples/backends CACHE PATH "Sources of Dear ImGui's back ends")
find_package(PkgConfig REQUIRED)
pkg_check_modules(LabLibraries QUIET IMPORTED_TARGET imgui assimp glm)
if(NOT LabLibraries_FOUND OR NOT EXISTS ${WEFT_IMGUI_BACKENDS}/imgui_impl_dx11.cpp)
  message(STATUS "Leaving out the lab, which needs Assimp, GLM, and Dear ImGui with the sources of its back ends.")
  return()
endif()

pkg_get_variable(imgui_headers imgui includedir)
add_library(lab_imgui STATIC ${WEFT_IMGUI_BACKENDS}/imgui_impl_dx11.cpp ${WEFT_IMGUI_BACKENDS}/imgui_impl_win32.cpp)
target_include_directories(lab_imgui SYSTEM PUBLIC ${imgui_headers}/backends)
target_compile_options(lab_imgui PRIVATE -w -O0)
target_link_libraries(lab_imgui PUBLIC weft::win32 PkgConfig::LabLibraries)

file(READ program/lab.hlsl shader)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS program/lab.hlsl)
file(CONFIGURE OUTPUT lab_hlsl.inc CONTENT "R\"hlsl(@shader@)hlsl\"\n" @ONLY)

add_executable(weft-lab settings.cpp ../cli/command.cpp ../cli/output.cpp ../texture/common.cpp
  program/explanation.cpp program/main.cpp program/measure.cpp program/mesh.cpp program/renderer.cpp
  program/textures.cpp program/widgets.cpp program/window.cpp)
target_include_directories(weft-lab PRIVATE .. ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(weft-lab PRIVATE lab_imgui weft::tex weft_image_files weft_image_process)
# Compiled as the command is, for the same precompiled header.
set_target_properties(weft-lab PROPERTIES POSITION_INDEPENDENT_CODE OFF
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/weft INSTALL_RPATH $ORIGIN/..)
target_compile_options(weft-lab PRIVATE -fPIC)
target_link_options(weft-lab PRIVATE -pie)
add_dependencies(weft-lab weft_command)
install(TARGETS weft-lab RUNTIME DESTINATION lib/weft)
install(FILES /usr/share/doc/libimgui-dev/copyright DESTINATION share/doc/weft RENAME imgui-copyright OPTIONAL)

weft_python_test(lab_test WEFT_COMMAND=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/weft)
