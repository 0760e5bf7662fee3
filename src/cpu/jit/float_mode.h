// The floating-point mode that generated code assumes.
#pragma once

#include <xmmintrin.h>

namespace weft::cpu::jit {

/// For its lifetime this thread rounds to nearest even, traps nothing and flushes denormals to zero (§3.1.3),
/// whatever the host program has chosen.
class FloatMode {
 public:
  // Values of MXCSR. Generated code changes to the first for arithmetic on doubles, and back.
  static constexpr unsigned kKeepingDenormals = _MM_MASK_MASK;
  static constexpr unsigned kDenormalsAreZero = 0x40;
  static constexpr unsigned kFlushing = kKeepingDenormals | _MM_FLUSH_ZERO_ON | kDenormalsAreZero;

  FloatMode() : saved_(_mm_getcsr()) { _mm_setcsr(kFlushing); }
  FloatMode(const FloatMode&) = delete;
  FloatMode& operator=(const FloatMode&) = delete;
  ~FloatMode() { _mm_setcsr(saved_); }

 private:
  unsigned saved_;
};

}  // namespace weft::cpu::jit
