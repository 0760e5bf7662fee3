// The encoders of one 4x4 block (§19.5), and the small tools that they share.
#pragma once

#include <algorithm>
#include <cmath>

#include "image/process/process.h"

namespace weft::image {

constexpr uint32_t kBlockEdge = 4;
constexpr uint32_t kBlockTexels = kBlockEdge * kBlockEdge;
constexpr float kByteMax = 255;

/// A colour in one SIMD register.
using Vec = float __attribute__((vector_size(sizeof(Color))));

/// Stored values, row after row. They may be out of range or NaN.
using Block = std::array<Color, kBlockTexels>;

void encodeBc1To5(const format::FormatInfo& row, const Block& block, const ConvertOptions& options,
                  std::byte* out);
void encodeBc6h(const Block& block, bool isSigned, Effort effort, std::byte* out);
void encodeBc7(const Block& block, Effort effort, std::byte* out);

/// NaN gives 0.
inline float clampNumber(float value, float low, float high) {
  return std::isnan(value) ? 0 : std::clamp(value, low, high);
}

/// For values that are not negative; unlike std::lround, it is not a call.
inline int nearest(float value) {
  return static_cast<int>(value + 0.5F);  // NOLINT(bugprone-incorrect-roundings)
}

inline uint8_t toByte(float value) { return nearest(clampNumber(value, 0, 1) * kByteMax); }

/// Direct3D narrows floats toward zero (§3.2.2), which would darken a picture. After this, that gives the
/// nearest float with a 5-bit exponent and `mantissaBits`.
inline float addHalfStep(float value, uint32_t mantissaBits) {
  constexpr int kLowestExponent = -14;
  if (!std::isfinite(value) || value == 0) return value;
  const int exponent = std::max(std::ilogb(value), kLowestExponent) - static_cast<int>(mantissaBits) - 1;
  const float moved = value + std::copysign(std::ldexp(1.0F, exponent), value);
  return std::isfinite(moved) ? moved : value;
}

/// Fills a 128-bit block from its lowest bit up.
class BitWriter {
 public:
  void put(uint32_t value, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i, ++position_)
      bytes_[position_ / 8] |= static_cast<std::byte>((value >> i & 1) << position_ % 8);
  }
  void copyTo(std::byte* out) const { std::ranges::copy(bytes_, out); }

 private:
  std::array<std::byte, 16> bytes_{};
  uint32_t position_ = 0;
};

}  // namespace weft::image
