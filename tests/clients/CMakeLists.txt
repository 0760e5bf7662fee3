# Other people's Direct3D code, compiled as it is shipped.

if(NOT EXISTS ${WEFT_IMGUI_BACKENDS}/imgui_impl_dx11.cpp)
  message(FATAL_ERROR "${WEFT_IMGUI_BACKENDS}/imgui_impl_dx11.cpp is missing. Debian's libimgui-dev provides it, "
                      "unless /etc/dpkg/dpkg.cfg.d excludes /usr/share/doc. ./dev test mends both.")
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(ImGui REQUIRED IMPORTED_TARGET imgui)
pkg_get_variable(imgui_headers imgui includedir)
add_library(imgui_backends STATIC ${WEFT_IMGUI_BACKENDS}/imgui_impl_dx11.cpp
                                  ${WEFT_IMGUI_BACKENDS}/imgui_impl_dx12.cpp
                                  ${WEFT_IMGUI_BACKENDS}/imgui_impl_opengl3.cpp)
target_include_directories(imgui_backends SYSTEM PUBLIC ${imgui_headers}/backends)
target_link_libraries(imgui_backends PUBLIC weft::weft PkgConfig::ImGui ${CMAKE_DL_LIBS})
# Its OpenGL loader indexes one member of a union past its end, into the other.
if(WEFT_SANITIZE STREQUAL address)
  target_compile_options(imgui_backends PRIVATE -fno-sanitize=array-bounds)
endif()

weft_test(imgui_test SOURCES imgui_test.cpp LINK weft_test_adapters imgui_backends weft_lesson weft_llvmpipe)
