#include "cpu/jit/llvm.h"

#include <dlfcn.h>
#include <pthread.h>

#include <cstring>
#include <filesystem>
#include <mutex>
#include <string>

#include "base/error.h"

namespace weft::cpu::jit {
namespace {

std::mutex loading;
bool loaded = false;

/// The module lies beside the adapters. A test, which has this code in its program, lies in bin/.
std::string modulePath() {
  Dl_info self{};
  const std::string path = dladdr(&loaded, &self) != 0 && self.dli_fname != nullptr ? self.dli_fname : "";
  if (path.ends_with(".so")) return path.substr(0, path.rfind('/')) + "/llvm.so";
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../lib/weft/llvm.so";
}

/// A child must not inherit a half-loaded LLVM from a thread that it does not have.
[[gnu::constructor]] void guardAgainstFork() {
  const auto unlock = [] { loading.unlock(); };
  pthread_atfork([] { loading.lock(); }, unlock, unlock);
}

}  // namespace

void loadLlvm() {
  const std::lock_guard lock(loading);
  if (loaded) return;
  const std::string path = modulePath();
  void* module = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
  const auto* functions = static_cast<const LlvmFunctions*>(module ? dlsym(module, kLlvmSymbol) : nullptr);
  if (functions == nullptr) fail(ErrorCode::NotFound, "LLVM could not be loaded: {}.", dlerror());
  if (std::strcmp(functions->names, kLlvmNames) != 0)
    fail(ErrorCode::NotFound, "{} belongs to another version of Weft.", path);

#define WEFT_LLVM_SET(name) name = functions->address##name;
  WEFT_LLVM_FUNCTIONS(WEFT_LLVM_SET)
#undef WEFT_LLVM_SET
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  loaded = true;
}

}  // namespace weft::cpu::jit
