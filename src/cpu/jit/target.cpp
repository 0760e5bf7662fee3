#include "cpu/jit/target.h"

#include <cpuid.h>

#include <string>

#include "base/environment.h"
#include "base/error.h"

namespace weft::cpu::jit {
namespace {

struct Leaf {
  uint32_t a = 0, b = 0, c = 0, d = 0;
};

uint32_t enabledRegisters() {
  uint32_t low = 0, high = 0;
  asm("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}

/// Each question to the processor is a trip to the hypervisor in a virtual machine, so none is asked twice.
Target detectProcessor() {
  const auto ask = [](uint32_t number, uint32_t subleaf) {
    Leaf leaf;
    __cpuid_count(number, subleaf, leaf.a, leaf.b, leaf.c, leaf.d);
    return leaf;
  };
  constexpr uint32_t kStructuredLeaf = 7, kAvx10Leaf = 0x24, kExtendedLeaf = 0x80000001;
  const Leaf vendor = ask(0, 0), basic = ask(1, 0), extended = ask(kExtendedLeaf, 0);
  const Leaf structured = vendor.a >= kStructuredLeaf ? ask(kStructuredLeaf, 0) : Leaf();
  const Leaf further = structured.a >= 1 ? ask(kStructuredLeaf, 1) : Leaf();
  const Leaf avx10 = vendor.a >= kAvx10Leaf ? ask(kAvx10Leaf, 0) : Leaf();
  const uint32_t registers = (basic.c & bit_OSXSAVE) != 0 ? enabledRegisters() : 0;

  const auto has = [](uint32_t bits, uint32_t wanted) { return (bits & wanted) == wanted; };
  constexpr uint32_t kYmmRegisters = 0x06, kZmmRegisters = 0xE6;
  const bool avx = has(basic.c, bit_AVX) && has(registers, kYmmRegisters);
  Target result = {.identity = {vendor.b, vendor.c, vendor.d, basic.a, basic.c, basic.d, structured.b,
                                structured.c, structured.d, further.a, further.b, further.d, avx10.b,
                                extended.c, extended.d, registers}};
  result.ssse3 = has(basic.c, bit_SSSE3);
  result.sse41 = has(basic.c, bit_SSE4_1);
  result.avx2 = avx && has(structured.b, bit_AVX2);
  result.fma = avx && has(basic.c, bit_FMA);
  result.f16c = avx && has(basic.c, bit_F16C);
  result.avx512 = has(registers, kZmmRegisters) &&
                  has(structured.b, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL);
  result.vbmi = result.avx512 && has(structured.c, bit_AVX512VBMI);
  return result;
}

Target detect() {
  const std::string_view limit = environment("WEFT_CPU");
  Target result = limit == "baseline" ? Target{.level = 1} : detectProcessor();
  if (limit == "avx2" && result.avx512)
    result = {.level = 3, .ssse3 = true, .sse41 = true, .avx2 = true, .fma = true, .f16c = true};
  result.width = result.avx2 ? 8 : 4;
  if (result.avx512) result.width = 16;

  if (const std::string_view width = environment("WEFT_SIMD_WIDTH"); !width.empty()) {
    if (width != "4" && width != "8" && width != "16") {
      failInvalid("WEFT_SIMD_WIDTH is \"{}\", but must be 4, 8 or 16.", width);
    }
    result.width = std::stoi(std::string(width));
  }
  return result;
}

}  // namespace

const Target& target() {
  static const Target kInstance = detect();
  return kInstance;
}

}  // namespace weft::cpu::jit
