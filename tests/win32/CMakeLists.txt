# Win32's calls in the process, then a whole program, headless and on a display.

# Dear ImGui's back end for Win32, compiled as it is shipped.
find_package(PkgConfig REQUIRED)
pkg_check_modules(ImGui REQUIRED IMPORTED_TARGET imgui)
pkg_get_variable(imgui_headers imgui includedir)
add_library(imgui_win32 STATIC ${WEFT_IMGUI_BACKENDS}/imgui_impl_win32.cpp)
target_include_directories(imgui_win32 SYSTEM PUBLIC ${imgui_headers}/backends)
target_compile_options(imgui_win32 PRIVATE -w -O0)
target_link_libraries(imgui_win32 PUBLIC weft::win32 PkgConfig::ImGui)

weft_test(win32_test SOURCES kernel_test.cpp window_test.cpp LINK imgui_win32)

add_executable(message_logger message_logger.cpp)
target_link_libraries(message_logger PRIVATE weft::win32)
weft_python_test(program_test WEFT_LOGGER=$<TARGET_FILE:message_logger>
  LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp:print_suppressions=0)
