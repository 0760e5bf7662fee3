#include "cpu/jit/llvm.h"

#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <cstring>
#include <filesystem>
#include <mutex>
#include <string>

#include "base/error.h"
#include "base/memory.h"
#include "base/module.h"

namespace weft::cpu::jit {
namespace {

std::mutex loading;
bool loaded = false;
std::atomic<bool> spoilt = false;
std::atomic<size_t> compilations = 0;

/// More than LLVM needs for any usual routine.
constexpr size_t kBytesPerCompilation = size_t{16} << 20;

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
  if (spoilt) {
    fail(ErrorCode::OutOfMemory,
         "LLVM ran out of memory earlier, and can compile nothing more in this process.");
  }
  if (loaded) return;
  const std::string path = modulePath();
  const auto* functions = static_cast<const LlvmFunctions*>(loadSymbol(path, kLlvmSymbol, "LLVM"));
  if (std::strcmp(functions->names, kLlvmNames) != 0)
    fail(ErrorCode::NotFound, "{} belongs to another version of Weft.", path);

#define WEFT_LLVM_SET(name) name = functions->address##name;
  WEFT_LLVM_FUNCTIONS(WEFT_LLVM_SET)
#undef WEFT_LLVM_SET
  const LlvmRoom room;
  callLlvm([] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
  });
  loaded = true;
}

LlvmRoom::LlvmRoom() {
  if (hasRoomFor(++compilations * kBytesPerCompilation)) return;
  --compilations;
  fail(ErrorCode::OutOfMemory, "There is not enough memory to compile a routine.");
}

LlvmRoom::~LlvmRoom() { --compilations; }

void callLlvm(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::bad_alloc&) {
    spoilt = true;
    throw;
  } catch (const Error&) {
    throw;
  } catch (const std::exception& error) {
    fail(ErrorCode::Internal, "LLVM failed: {}", error.what());
  }
}

}  // namespace weft::cpu::jit
