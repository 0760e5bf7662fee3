// The pixels that a kernel handles at once: as many quads as fill a vector, adjacent in a plane.
// For kernels only.
#pragma once

#include "cpu/raster/tile.h"
#include "cpu/simd.h"
#include "pipeline/samples.h"

namespace weft::cpu::block {

constexpr int32_t kQuads = simd::kLanes / 4;
constexpr int32_t kWidth = kQuads > 1 ? 4 : 2;
constexpr int32_t kHeight = simd::kLanes / kWidth;

/// Each lane's place in the block.
constexpr simd::Ints kX = (simd::kLaneIndex & 1) + (simd::kLaneIndex >> 1 & 2);
constexpr simd::Ints kY = (simd::kLaneIndex >> 1 & 1) + (simd::kLaneIndex >> 2 & 2);

/// quadOffset() of a block's corner.
inline int32_t offset(int32_t x, int32_t y) {
  if constexpr (kHeight == 4) return y * kTileSize + 4 * x;
  return quadOffset(x, y);
}

/// Writes the word of each quad that has a bit in `covered`, and a little past them. `first` is the first
/// quad's.
[[gnu::always_inline]] inline uint32_t* listQuads(uint32_t* out, uint32_t first, uint32_t covered) {
#if defined(__AVX512F__)
  const __m128i bits =
      _mm_srlv_epi32(_mm_set1_epi32(covered), _mm_setr_epi32(0, 4, 8, 12)) & _mm_set1_epi32(quad::kCoverage);
  const __m128i words =
      _mm_set1_epi32(first) | _mm_setr_epi32(0, quad::kNext, 2 * quad::kNext, 3 * quad::kNext) | bits;
  const __mmask8 listed = _mm_test_epi32_mask(bits, bits);
  simd::store(out, _mm_mask_compress_epi32(words, listed, words));
  return out + std::popcount(listed);
#else
#pragma GCC unroll 2
  for (int32_t i = 0; i < kQuads; ++i) {
    const uint32_t bits = covered >> 4 * i & quad::kCoverage;
    *out = first + i * quad::kNext + bits;
    out += bits != 0;
  }
  return out;
#endif
}

// One expression for every path, so that a primitive drawn twice has the same depth twice. A Number is a
// float or Floats.
template <typename Number>
simd::Floats plane(Number perX, Number perY, Number atOrigin, simd::Ints x, simd::Ints y) {
  return perX * simd::toFloats(x) + (perY * simd::toFloats(y) + atOrigin);
}

template <typename Number>
Number toSample(Number perX, Number perY, pipeline::SampleOffset sample) {
  return (perX * static_cast<float>(sample.x) + perY * static_cast<float>(sample.y)) *
         (1.0F / pipeline::kSubPixels);
}

inline simd::Floats depth(const Interpolants& primitive, int32_t x, int32_t y) {
  constexpr auto kDepth = Interpolants::kDepth;
  return plane(primitive.perX[kDepth], primitive.perY[kDepth], primitive.atOrigin[kDepth], x + kX, y + kY);
}

inline float depthToSample(const Interpolants& primitive, pipeline::SampleOffset sample) {
  return toSample(primitive.perX[Interpolants::kDepth], primitive.perY[Interpolants::kDepth], sample);
}

}  // namespace weft::cpu::block
