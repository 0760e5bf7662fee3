#include "cpu/jit/target.h"

#include <llvm-c/TargetMachine.h>

#include <cstdlib>

#include "base/error.h"
#include "cpu/jit/builder.h"

namespace weft::cpu::jit {
namespace {

std::string_view setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

Target detect() {
  Target result = {.cpu = "x86-64"};
  if (setting("WEFT_CPU") != "baseline") {
    result.cpu = takeMessage(LLVMGetHostCPUName());
    result.features = takeMessage(LLVMGetHostCPUFeatures());
  }
  const auto has = [list = result.features + ","](const std::string& feature) {
    return list.find("+" + feature + ",") != std::string::npos;
  };
  result.ssse3 = has("ssse3");
  result.sse41 = has("sse4.1");
  result.avx2 = has("avx2");
  result.fma = has("fma");
  result.f16c = has("f16c");
  result.avx512 = has("avx512f") && has("avx512bw") && has("avx512dq") && has("avx512vl");
  result.width = result.avx2 ? 8 : 4;
  if (result.avx512) result.width = 16;

  if (const std::string_view width = setting("WEFT_SIMD_WIDTH"); !width.empty()) {
    if (width != "4" && width != "8" && width != "16") {
      failInvalid("WEFT_SIMD_WIDTH is \"{}\", but must be 4, 8 or 16.", width);
    }
    result.width = std::stoi(std::string(width));
  }
  return result;
}

}  // namespace

const Target& target() {
  // Never destroyed: a queue's thread may still be compiling while the process exits.
  static const Target& instance = *new Target(detect());
  return instance;
}

}  // namespace weft::cpu::jit
