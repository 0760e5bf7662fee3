# The fuzz target that spans the compiler and all adapters. Its program has D3DReflect and the baseline CPU adapter in it,
# so that it can ask for a routine without drawing.
set(api ${PROJECT_SOURCE_DIR}/src/api)
weft_fuzzer(dxbc
  SOURCES dxbc.cpp dxbc_seeds.cpp fenced_resources.cpp test_stand.cpp
          ${api}/com/guard.cpp ${api}/d3dcompiler/blob.cpp ${api}/d3dcompiler/reflect.cpp
          $<TARGET_OBJECTS:weft_cpu> $<TARGET_OBJECTS:weft_adapter_cpu>
  LINK weft_headers weft_debug weft_hlsl weft_cpu_shader weft_reference weft_vulkan ${WEFT_SPIRV_TOOLS})

add_library(dxbc_mutator OBJECT dxbc_mutator.cpp)
target_link_libraries(dxbc_mutator PUBLIC weft_shader)
if(TARGET dxbc_fuzzer)
  target_link_libraries(dxbc_fuzzer PRIVATE dxbc_mutator)
endif()
