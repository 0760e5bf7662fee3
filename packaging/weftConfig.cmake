# What find_package(weft) reads.

include(${CMAKE_CURRENT_LIST_DIR}/weftTargets.cmake)
if(NOT TARGET weft::tex)
  add_library(weft::tex ALIAS weft::weft-tex)
endif()
if(NOT TARGET weft::win32)
  add_library(weft::win32 ALIAS weft::weft-win32)
endif()
