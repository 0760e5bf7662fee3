// The processor that code is generated for.
#pragma once

#include <cstdint>
#include <string>

namespace weft::cpu::jit {

struct Target {
  std::string cpu;       ///< In LLVM's terms.
  std::string features;  ///< Likewise.
  bool ssse3 = false;
  bool sse41 = false;
  bool avx2 = false;
  bool fma = false;
  bool f16c = false;
  bool avx512 = false;  ///< F, BW, DQ and VL.
  uint32_t width = 4;   ///< The lanes to shade at once: 4, 8 or 16. Any of them is correct on any processor.
};

/// This processor; or the first x86-64, if WEFT_CPU is "baseline". WEFT_SIMD_WIDTH overrides the width.
/// Both are read once. Throws Error if the width is not 4, 8 or 16.
const Target& target();

}  // namespace weft::cpu::jit
