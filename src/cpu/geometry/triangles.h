// A vector of triangles, one in each lane: what binning and tile set-up both work out. For kernels only.
#pragma once

#include <algorithm>

#include "cpu/geometry/chunk.h"
#include "cpu/simd.h"

namespace weft::cpu {

/// The magnitude up to which a float estimate vouches that a wrapped 32-bit result did not overflow.
constexpr float kExactLimit = 1 << 30;

/// a * b + c * d for differences of snapped positions, which needs 46 bits. The sign, and zero, are exact.
inline simd::Floats wideDot(simd::Ints a, simd::Ints b, simd::Ints c, simd::Ints d) {
  using simd::toFloats;
  const simd::Floats estimate = toFloats(a) * toFloats(b) + toFloats(c) * toFloats(d);
  return simd::abs(estimate) < kExactLimit ? toFloats(simd::wrappingDot(a, b, c, d)) : estimate;
}

/// The pixels that may have a sample in a triangle's bounding box; none if a `last` is below its `first`.
struct PixelBoxes {
  simd::Ints firstX, firstY, lastX, lastY;
};

struct Triangles {
  std::array<simd::Ints, 3> x, y;
  std::array<simd::Floats, 3> z, inverseW;

  /// Lanes from `count` on repeat the last triangle.
  [[gnu::always_inline]] Triangles(const Vertices& vertices, const Primitive* primitives, int32_t count) {
#pragma GCC unroll 3
    for (int corner = 0; corner < 3; ++corner) {
      const simd::Columns columns = simd::loadColumns(
          [&](int32_t lane) { return vertices[primitives[std::min(lane, count - 1)].vertices[corner]]; });
      x[corner] = columns[0];
      y[corner] = columns[1];
      z[corner] = simd::asFloats(columns[2]);
      inverseW[corner] = simd::asFloats(columns[3]);
    }
  }

  /// Twice the area, positive for a triangle that is clockwise on the screen.
  simd::Floats area() const { return wideDot(x[1] - x[0], y[2] - y[0], x[0] - x[2], y[1] - y[0]); }

  /// A sample on the box's right or bottom side is left out, as the top-left rule never covers it.
  PixelBoxes boxes(const core::Rect& bounds, uint32_t sampleCount) const {
    using simd::max, simd::min, simd::splat;
    constexpr int32_t kHalf = pipeline::kSubPixels / 2;
    const int32_t farthestSample = (sampleCount > core::kMaxSamples ? 8 : 7) * pipeline::kSubPixels / 16;
    const int32_t reach = sampleCount > 1 ? farthestSample : 0;
    const auto first = [reach](const std::array<simd::Ints, 3>& at, int32_t limit) {
      return max((min(min(at[0], at[1]), at[2]) + (kHalf - 1 - reach)) >> pipeline::kSubPixelBits,
                 splat(limit));
    };
    const auto last = [reach](const std::array<simd::Ints, 3>& at, int32_t limit) {
      return min((max(max(at[0], at[1]), at[2]) - (kHalf + 1 - reach)) >> pipeline::kSubPixelBits,
                 splat(limit - 1));
    };
    return {first(x, bounds.left), first(y, bounds.top), last(x, bounds.right), last(y, bounds.bottom)};
  }
};

}  // namespace weft::cpu
