// The module that holds LLVM.
#include <llvm/Support/ErrorHandling.h>

#include <new>
#include <stdexcept>

#include "cpu/jit/llvm.h"

namespace {

/// Left to itself, LLVM ends the process. It has no clean-up for an exception, but lets one through.
[[gnu::constructor]] void throwOnErrors() {
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { throw std::bad_alloc(); });
  llvm::install_fatal_error_handler(
      [](void*, const char* reason, bool) { throw std::runtime_error(reason); });
}

}  // namespace

extern "C" {

[[gnu::visibility("default")]] extern const weft::cpu::jit::LlvmFunctions weftLlvmFunctions = {};

/// The linker sends the registration of this module's static destructors here. They never run, because a
/// thread may still be compiling while the process exits.
int __wrap___cxa_atexit(void (*)(void*), void*, void*) { return 0; }
}
