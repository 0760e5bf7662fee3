// The module that holds LLVM.
#include "cpu/jit/llvm.h"

extern "C" {

[[gnu::visibility("default")]] extern const weft::cpu::jit::LlvmFunctions weftLlvmFunctions = {};

/// The linker sends the registration of this module's static destructors here. They never run, because a
/// thread may still be compiling while the process exits.
int __wrap___cxa_atexit(void (*)(void*), void*, void*) { return 0; }
}
