// The pixels that a kernel handles at once: a row of quads, as many as fill a vector. For kernels only.
#pragma once

#include "cpu/raster/tile.h"
#include "cpu/simd.h"
#include "pipeline/samples.h"

namespace weft::cpu::block {

constexpr int32_t kQuads = simd::kLanes / 4;
constexpr int32_t kWidth = 2 * kQuads;
constexpr int32_t kHeight = 2;

/// Each lane's place in the block.
#ifdef __AVX2__
constexpr simd::Ints kX = {0, 1, 0, 1, 2, 3, 2, 3};
constexpr simd::Ints kY = {0, 0, 1, 1, 0, 0, 1, 1};
#else
constexpr simd::Ints kX = {0, 1, 0, 1};
constexpr simd::Ints kY = {0, 0, 1, 1};
#endif

/// One expression for every path, so that a primitive drawn twice has the same depth twice.
inline simd::Floats depth(const Interpolants& primitive, int32_t x, int32_t y) {
  constexpr auto kDepth = Interpolants::kDepth;
  return primitive.perX[kDepth] * simd::toFloats(x + kX) +
         (primitive.perY[kDepth] * simd::toFloats(y + kY) + primitive.atOrigin[kDepth]);
}

inline simd::Floats depth(const Interpolants& primitive, int32_t x, int32_t y,
                          pipeline::SampleOffset sample) {
  constexpr auto kDepth = Interpolants::kDepth;
  return depth(primitive, x, y) +
         (primitive.perX[kDepth] * sample.x + primitive.perY[kDepth] * sample.y) / pipeline::kSubPixels;
}

}  // namespace weft::cpu::block
