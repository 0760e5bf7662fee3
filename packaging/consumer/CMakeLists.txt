# A project of its own that uses an installed Weft.
cmake_minimum_required(VERSION 3.25)
project(triangle LANGUAGES CXX)

find_package(weft 0.1 REQUIRED)
add_executable(triangle ../../examples/triangle/triangle.cpp)
target_link_libraries(triangle PRIVATE weft::weft)
add_executable(texture texture.cpp)
target_link_libraries(texture PRIVATE weft::weft-tex weft::tex)
add_executable(window window.cpp)
target_link_libraries(window PRIVATE weft::weft-win32 weft::win32)
install(TARGETS triangle texture window)
