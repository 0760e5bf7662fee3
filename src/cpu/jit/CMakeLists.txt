# Only LLVM's C interface is used: its headers are light, and its binary interface is stable.
find_program(WEFT_LLVM_CONFIG NAMES llvm-config-19 REQUIRED)
execute_process(COMMAND ${WEFT_LLVM_CONFIG} --includedir --libfiles --link-shared
  OUTPUT_VARIABLE llvm OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\n" ";" llvm "${llvm}")
list(POP_FRONT llvm llvm_include)

weft_folder(jit LINK weft_base)
target_include_directories(weft_jit SYSTEM PRIVATE ${llvm_include})
target_link_libraries(weft_jit PRIVATE ${llvm})
