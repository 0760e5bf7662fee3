#include "cpu/jit/compiler.h"

#include <llvm-c/Error.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "base/error.h"
#include "cpu/jit/builder.h"
#include "cpu/jit/target.h"

namespace weft::cpu::jit {
namespace {

constexpr const char* kTriple = "x86_64-unknown-linux-gnu";

// Generators emit what they mean, so a few cheap passes are enough; most of the time goes to code generation.
constexpr const char* kPasses = "function(sroa,early-cse,instsimplify,simplifycfg,early-cse,adce)";

void check(LLVMErrorRef error, std::string_view step) {
  if (error == nullptr) return;
  char* message = LLVMGetErrorMessage(error);
  const std::string text = message;
  LLVMDisposeErrorMessage(message);
  fail(ErrorCode::Internal, "LLVM failed to {}: {}", step, text);
}

/// Links objects into this process. It is never destroyed, as routines may outlive static objects.
class Linker {
 public:
  static Linker& instance() {
    static Linker& linker = *new Linker;
    return linker;
  }

  Routine link(LLVMMemoryBufferRef object, const std::string& symbol) {
    const std::lock_guard lock(mutex_);
    LLVMOrcResourceTrackerRef tracker =
        LLVMOrcJITDylibCreateResourceTracker(LLVMOrcLLJITGetMainJITDylib(jit_));
    check(LLVMOrcLLJITAddObjectFileWithRT(jit_, tracker, object), "load a routine");
    LLVMOrcExecutorAddress address = 0;
    check(LLVMOrcLLJITLookup(jit_, &address, symbol.c_str()), "link a routine");
    return Routine({reinterpret_cast<void*>(address), [this, tracker](void*) { unlink(tracker); }});
  }

 private:
  Linker() {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    check(LLVMOrcCreateLLJIT(&jit_, nullptr), "start");
  }

  void unlink(LLVMOrcResourceTrackerRef tracker) {
    const std::lock_guard lock(mutex_);
    if (LLVMErrorRef error = LLVMOrcResourceTrackerRemove(tracker)) LLVMConsumeError(error);
    LLVMOrcReleaseResourceTracker(tracker);
  }

  std::mutex mutex_;
  LLVMOrcLLJITRef jit_ = nullptr;
};

/// Optimises a module and turns it into an object. One serves one thread at a time.
class Machine {
 public:
  Machine() {
    LLVMTargetRef llvmTarget = nullptr;
    char* message = nullptr;
    if (LLVMGetTargetFromTriple(kTriple, &llvmTarget, &message) != 0) {
      fail(ErrorCode::Internal, "LLVM cannot generate code for {}: {}", kTriple, takeMessage(message));
    }
    machine_ = LLVMCreateTargetMachine(llvmTarget, kTriple, target().cpu.c_str(), target().features.c_str(),
                                       LLVMCodeGenLevelLess, LLVMRelocPIC, LLVMCodeModelSmall);
    layout_ = LLVMCreateTargetDataLayout(machine_);
    options_ = LLVMCreatePassBuilderOptions();
  }
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine() {
    LLVMDisposePassBuilderOptions(options_);
    LLVMDisposeTargetData(layout_);
    LLVMDisposeTargetMachine(machine_);
  }

  void optimise(LLVMModuleRef module) const {
    LLVMSetTarget(module, kTriple);
    LLVMSetModuleDataLayout(module, layout_);
    check(LLVMRunPasses(module, kPasses, machine_, options_), "optimise a routine");
  }

  LLVMMemoryBufferRef emit(LLVMModuleRef module) const {
    LLVMMemoryBufferRef object = nullptr;
    char* message = nullptr;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine_, module, LLVMObjectFile, &message, &object) != 0) {
      fail(ErrorCode::Internal, "LLVM failed to compile a routine: {}", takeMessage(message));
    }
    return object;
  }

  /// Writes `path`.ll and `path`.s.
  void dump(LLVMModuleRef module, const std::string& path) const {
    char* message = nullptr;
    LLVMModuleRef copy = LLVMCloneModule(module);
    if (LLVMPrintModuleToFile(copy, (path + ".ll").c_str(), &message) != 0 ||
        LLVMTargetMachineEmitToFile(machine_, copy, (path + ".s").c_str(), LLVMAssemblyFile, &message) != 0) {
      report("WEFT_JIT_DUMP", fmt::format("Cannot write {}: {}", path, takeMessage(message)));
    }
    LLVMDisposeModule(copy);
  }

 private:
  LLVMTargetMachineRef machine_;
  LLVMTargetDataRef layout_;
  LLVMPassBuilderOptionsRef options_;
};

/// Adds a line to the map that Linux's `perf` reads. The object's size stands in for that of its code.
void announceToPerf(const Routine& routine, size_t size, const std::string& symbol) {
  if (std::FILE* map = std::fopen(fmt::format("/tmp/perf-{}.map", getpid()).c_str(), "a")) {
    fmt::print(map, "{:x} {:x} {}\n", reinterpret_cast<uintptr_t>(routine.address()), size, symbol);
    std::fclose(map);
  }
}

}  // namespace

Routine compile(std::string_view name, const Signature& signature,
                const std::function<void(std::span<const Handle>)>& body) {
  static std::atomic<uint64_t> serial = 0;
  const std::string symbol = fmt::format("{}_{}", name, serial++);
  Linker& linker = Linker::instance();

  const Builder builder(symbol.c_str(), signature);
  std::vector<Handle> parameters(signature.parameters.size());
  LLVMGetParams(builder.function, parameters.data());
  body(parameters);
  builder.finish();

  thread_local const Machine machine;
  machine.optimise(builder.module);
  const char* dumpFolder = std::getenv("WEFT_JIT_DUMP");
  if (dumpFolder != nullptr) machine.dump(builder.module, fmt::format("{}/{}", dumpFolder, symbol));
  LLVMMemoryBufferRef object = machine.emit(builder.module);
  const size_t size = LLVMGetBufferSize(object);
  Routine routine = linker.link(object, symbol);
  if (dumpFolder != nullptr) announceToPerf(routine, size, symbol);
  return routine;
}

}  // namespace weft::cpu::jit
