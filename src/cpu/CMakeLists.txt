add_subdirectory(jit)
add_subdirectory(texture)
add_subdirectory(shader)

# The kernels are compiled into a module for each instruction set, and the library loads the one that suits the processor. Keeping
# them apart means that no inline function compiled for AVX2 can be linked into the baseline.
set(kernels
  geometry/assembler.cpp geometry/binner.cpp
  raster/attachment.cpp raster/setup.cpp raster/shading_queue.cpp raster/tile_renderer.cpp)
set_source_files_properties(${kernels} PROPERTIES COMPILE_OPTIONS -ftree-vectorize)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp compute/*.cpp geometry/*.cpp raster/*.cpp)
list(REMOVE_ITEM sources ${kernels})
add_library(weft_cpu OBJECT ${sources})
target_link_libraries(weft_cpu PUBLIC weft_cpu_shader weft_cpu_texture weft_pipeline)

weft_adapter(cpu SOURCES ${kernels} LINK weft_cpu)
weft_adapter(cpu-avx2 SOURCES ${kernels} LINK weft_cpu)
target_compile_options(weft_adapter_cpu-avx2 PRIVATE -march=x86-64-v3)
weft_adapter(cpu-avx512 SOURCES ${kernels} LINK weft_cpu)
target_compile_options(weft_adapter_cpu-avx512 PRIVATE -march=x86-64-v4)
