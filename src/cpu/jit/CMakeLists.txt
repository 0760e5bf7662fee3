# Only LLVM's C interface is used: its headers are light.
find_program(WEFT_LLVM_CONFIG NAMES llvm-config-19 REQUIRED)
execute_process(COMMAND ${WEFT_LLVM_CONFIG} --version --includedir --link-static --libfiles x86codegen passes
  OUTPUT_VARIABLE llvm OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE "[\n ]" ";" llvm "${llvm}")
list(POP_FRONT llvm llvm_version llvm_include)

weft_folder(jit LINK weft_base ${CMAKE_DL_LIBS})
target_include_directories(weft_jit SYSTEM PRIVATE ${llvm_include})
set_source_files_properties(cached.cpp PROPERTIES COMPILE_DEFINITIONS WEFT_LLVM_VERSION="${llvm_version}")

# lib/weft/llvm.so holds just the parts of LLVM that generate x86 code, with every symbol hidden. It loads several
# times faster than the shared LLVM, and cannot meet another LLVM in the process.
weft_adapter(llvm SOURCES module/functions.cpp LINK ${llvm} z zstd)
target_include_directories(weft_adapter_llvm SYSTEM PRIVATE ${llvm_include})
target_include_directories(weft_adapter_llvm PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_options(weft_adapter_llvm PRIVATE
  LINKER:--gc-sections LINKER:--as-needed LINKER:-z,pack-relative-relocs LINKER:--wrap=__cxa_atexit)
install(FILES /usr/share/doc/llvm-19-dev/copyright DESTINATION share/doc/weft RENAME LLVM-copyright OPTIONAL)
if(TARGET jit_test)
  # Every test that generates code links weft_jit. Waiting for the module only when linking lets the rest compile.
  set_property(TARGET weft_jit APPEND PROPERTY INTERFACE_LINK_DEPENDS $<TARGET_FILE:weft_adapter_llvm>)
endif()
