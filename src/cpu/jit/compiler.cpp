#include "cpu/jit/compiler.h"

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <memory>
#include <tuple>

#include "base/environment.h"
#include "base/error.h"
#include "cpu/jit/builder.h"
#include "cpu/jit/object.h"
#include "cpu/jit/rehearsal.h"
#include "cpu/jit/target.h"

namespace weft::cpu::jit {
namespace {

constexpr const char* kTriple = "x86_64-unknown-linux-gnu";

// Generators emit what they mean, so a few cheap passes are enough; most of the time goes to code generation.
constexpr const char* kPasses = "function(sroa,early-cse,instsimplify,simplifycfg,early-cse,adce)";

thread_local ObjectRecorder* currentRecorder = nullptr;

void check(LLVMErrorRef error, std::string_view step) {
  if (error == nullptr) return;
  char* message = LLVMGetErrorMessage(error);
  const std::string text = message;
  LLVMDisposeErrorMessage(message);
  fail(ErrorCode::Internal, "LLVM failed to {}: {}", step, text);
}

/// Optimises a module and turns it into an object. One serves one thread at a time.
class Machine {
 public:
  Machine() {
    LLVMTargetRef llvmTarget = nullptr;
    char* message = nullptr;
    if (LLVMGetTargetFromTriple(kTriple, &llvmTarget, &message) != 0) {
      fail(ErrorCode::Internal, "LLVM cannot generate code for {}: {}", kTriple, takeMessage(message));
    }
    // Asking the processor is slow in a virtual machine, so it is done once. Threads may outlive static
    // objects.
    static const char* const kCpu = target().level == 0   ? LLVMGetHostCPUName()
                                    : target().level == 1 ? "x86-64"
                                                          : "x86-64-v3";
    static const char* const kFeatures = target().level == 0 ? LLVMGetHostCPUFeatures() : "";
    machine_ = LLVMCreateTargetMachine(llvmTarget, kTriple, kCpu, kFeatures, LLVMCodeGenLevelLess,
                                       LLVMRelocPIC, LLVMCodeModelSmall);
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

  std::vector<std::byte> emit(LLVMModuleRef module) const {
    LLVMMemoryBufferRef object = nullptr;
    char* message = nullptr;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine_, module, LLVMObjectFile, &message, &object) != 0) {
      fail(ErrorCode::Internal, "LLVM failed to compile a routine: {}", takeMessage(message));
    }
    const std::unique_ptr<LLVMOpaqueMemoryBuffer, decltype(LLVMDisposeMemoryBuffer)> owner(
        object, LLVMDisposeMemoryBuffer);
    const auto* bytes = reinterpret_cast<const std::byte*>(LLVMGetBufferStart(object));
    return {bytes, bytes + LLVMGetBufferSize(object)};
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

std::vector<std::byte> generateCode(Builder& builder, const std::string& dumpPath) {
  thread_local std::unique_ptr<const Machine> machine;
  std::vector<std::byte> object;
  try {
    callLlvm([&] {
      if (!machine) machine = std::make_unique<Machine>();
      machine->optimise(builder.module);
      if (!dumpPath.empty()) machine->dump(builder.module, dumpPath);
      object = machine->emit(builder.module);
    });
  } catch (...) {
    builder.abandon();
    std::ignore = machine.release();
    throw;
  }
  return object;
}

/// Adds a line to the map that Linux's `perf` reads. The object's size stands in for that of its code.
void announceToPerf(const Routine& routine, size_t size, const std::string& symbol) {
  if (std::FILE* map = std::fopen(fmt::format("/tmp/perf-{}.map", getpid()).c_str(), "a")) {
    fmt::print(map, "{:x} {:x} {}\n", reinterpret_cast<uintptr_t>(routine.address()), size, symbol);
    std::fclose(map);
  }
}

}  // namespace

ObjectRecorder::ObjectRecorder() : outer_(std::exchange(currentRecorder, this)) {}

ObjectRecorder::~ObjectRecorder() { currentRecorder = outer_; }

Routine compile(std::string_view name, const Signature& signature,
                const std::function<void(std::span<const Handle>)>& body) {
  static std::atomic<uint64_t> serial = 0;
  const std::string_view dumpFolder = environment("WEFT_JIT_DUMP");
  const std::string symbol = dumpFolder.empty() ? std::string(name) : fmt::format("{}_{}", name, serial++);
  loadLlvm();
  const LlvmRoom room;

  Builder builder(symbol.c_str(), signature);
  try {
    std::vector<Handle> parameters(signature.parameters.size());
    LLVMGetParams(builder.function, parameters.data());
    body(parameters);
    builder.finish();
  } catch (const std::bad_alloc&) {
    builder.abandon();
    throw;
  }
  if (Rehearsal::isOn()) return {};

  std::vector<std::byte> object =
      generateCode(builder, dumpFolder.empty() ? "" : fmt::format("{}/{}", dumpFolder, symbol));
  Routine routine = loadObject(object);
  if (!dumpFolder.empty()) announceToPerf(routine, object.size(), symbol);
  if (currentRecorder != nullptr) currentRecorder->objects.push_back(std::move(object));
  return routine;
}

}  // namespace weft::cpu::jit
