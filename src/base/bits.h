// Integer helpers.
#pragma once

#include <cstdint>

namespace weft {

template <typename T, typename U>
constexpr T divideRoundingUp(T value, U divisor) {
  return (value + static_cast<T>(divisor) - 1) / static_cast<T>(divisor);
}

template <typename T, typename U>
constexpr T alignUp(T value, U alignment) {
  return divideRoundingUp(value, alignment) * static_cast<T>(alignment);
}

/// A word with its lowest `count` (0 to 32) bits set.
constexpr uint32_t lowBits(uint32_t count) { return count >= 32 ? ~0U : (1U << count) - 1; }

}  // namespace weft
