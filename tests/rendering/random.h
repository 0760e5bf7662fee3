// Random choices that depend only on a seed.
#pragma once

#include <cstddef>
#include <cstdint>

#include "support/renderer.h"

namespace weft::test {

/// A linear congruential generator, of which only the upper half is used.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed * 0x9E3779B97F4A7C15) {}

  uint32_t bits() {
    state_ = state_ * 6364136223846793005 + 1442695040888963407;
    return state_ >> 32;
  }
  uint32_t below(uint32_t limit) { return (uint64_t{bits()} * limit) >> 32; }
  bool oneIn(uint32_t count) { return below(count) == 0; }
  float between(float low, float high) { return low + (high - low) * (bits() >> 8) * 0x1p-24F; }
  Float4 color() { return {between(0, 1), between(0, 1), between(0, 1), between(0, 1)}; }

  template <typename T, size_t N>
  T pick(const T (&choices)[N]) {
    return choices[below(N)];
  }
  template <typename Enum>
  Enum fromTo(Enum first, Enum last) {
    return static_cast<Enum>(first + below(last - first + 1));
  }

 private:
  uint64_t state_;
};

}  // namespace weft::test
