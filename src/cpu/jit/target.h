// The processor that code is generated for.
#pragma once

#include <array>
#include <cstdint>

namespace weft::cpu::jit {

struct Target {
  /// 1 or 3 for that level of x86-64, whatever more this processor has; 0 for all that it has.
  uint32_t level = 0;
  /// The processor's model and every feature that it and the system offer. Zeros with a level.
  std::array<uint32_t, 16> identity = {};
  bool ssse3 = false;
  bool sse41 = false;
  bool avx2 = false;
  bool fma = false;
  bool f16c = false;
  bool avx512 = false;  ///< F, BW, DQ and VL.
  bool vbmi = false;    ///< AVX-512's permutes of bytes.
  uint32_t width = 4;   ///< The lanes to shade at once: 4, 8 or 16. Any of them is correct on any processor.
};

/// This processor; or at most what WEFT_CPU names, "baseline" or "avx2". WEFT_SIMD_WIDTH overrides the width.
/// Both are read once. Throws Error if the width is not 4, 8 or 16.
const Target& target();

}  // namespace weft::cpu::jit
