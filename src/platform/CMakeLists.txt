weft_folder(platform LINK weft_base ${CMAKE_DL_LIBS})

# Only SDL2's headers: the library is loaded when there is a display to show a window on.
find_package(PkgConfig REQUIRED)
pkg_check_modules(SDL2 REQUIRED sdl2)
target_include_directories(weft_platform SYSTEM PRIVATE ${SDL2_INCLUDE_DIRS})
