// A tile as a worker holds it while drawing, shared by the kernels and the compiled pixel routines.
#pragma once

#include <array>
#include <cstdint>

#include "core/limits.h"
#include "cpu/geometry/chunk.h"

namespace weft::cpu {

constexpr int32_t kTilePixels = kTileSize * kTileSize;

/// The render targets, then the depth buffer.
constexpr uint32_t kDepthAttachment = core::kMaxRenderTargets;
constexpr uint32_t kAttachmentCount = kDepthAttachment + 1;

/// An attachment has a plane for each 32-bit word of its texels, which keep the bits they have in the
/// resource.
constexpr uint32_t kMaxTexelWords = 4;
constexpr uint32_t planeOffset(uint32_t attachment, uint32_t word) {
  return (attachment * kMaxTexelWords + word) * kTilePixels;
}

/// Each sample has planes of its own. The gap keeps a pixel's samples out of each other's cache sets.
constexpr uint32_t kSampleStride = planeOffset(kAttachmentCount, 0) + 80;

/// A plane holds rows of 4x4 squares. A square holds four 2x2 quads, and each quad its pixels, both in the
/// order of reading. This is where the quad at even x and y starts.
constexpr int32_t quadOffset(int32_t x, int32_t y) {
  return (y & ~3) * kTileSize + 4 * ((x & ~3) + (y & 2)) + 2 * (x & 2);
}

/// Four functions of the position in a tile, each `atOrigin + perX * x + perY * y` at the centre of pixel (x,
/// y), and what else the pixels of one primitive share.
struct alignas(16) Interpolants {
  /// The first two, divided by the third, are the perspective-correct shares of vertices 1 and 2.
  enum Function { kShare1, kShare2, kInverseW, kDepth };

  std::array<float, 4> perX;
  std::array<float, 4> perY;
  std::array<float, 4> atOrigin;
  std::array<const float*, 3> vertices;
  uint32_t primitiveId;
  uint32_t frontFacing;  ///< All ones or zero.
};

/// A quad waiting to be shaded, in one word: a bit for each covered pixel, its byte offset in a plane, and
/// the byte offset of its Interpolants.
namespace quad {
constexpr uint32_t kCoverage = 0xF;
constexpr uint32_t kPlaneBytes = 0x3FF0;
constexpr uint32_t kNext = 0x10;  ///< From a quad to the next in its plane.
constexpr uint32_t kPrimitiveShift = 14;

constexpr uint32_t position(int32_t x, int32_t y) { return quadOffset(x, y) * 4; }
constexpr uint32_t primitive(uint32_t index) { return index * sizeof(Interpolants) << kPrimitiveShift; }
constexpr uint32_t primitiveIndex(uint32_t word) { return (word >> kPrimitiveShift) / sizeof(Interpolants); }

/// For a word or for generated code.
template <typename Word>
Word x(Word word) {
  return (word >> 4 & (kTileSize - 4)) | (word >> 3 & 2);
}
template <typename Word>
Word y(Word word) {
  return (word >> 8 & (kTileSize - 4)) | (word >> 4 & 2);
}
}  // namespace quad

/// What a multisampled quad, or one of an antialiased line, has besides its word. Bit 4 * s + p of a mask
/// stands for sample s of pixel p.
struct QuadSamples {
  std::array<uint32_t, 2> covered;  ///< By the primitive, within the sample mask.
  /// Those that passed the early test; only of one sample, if the shader runs for each. Unused with a forced
  /// sample count.
  uint32_t live;
  float lineCoverage;
};

constexpr uint32_t kMaxInterpolants = 3072;
static_assert(kMaxInterpolants * sizeof(Interpolants) <= 1U << (32 - quad::kPrimitiveShift));

struct alignas(64) Tile {
  std::array<uint32_t, core::kMaxSamples * kSampleStride> planes;
  std::array<Interpolants, kMaxInterpolants> interpolants;
  int32_t left;  ///< In the target's pixels.
  int32_t top;
};

}  // namespace weft::cpu
