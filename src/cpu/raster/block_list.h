// Finds the blocks that a vector of triangles may cover. For kernels only.
//
// Testing blocks a vector at a time, and listing those that pass, takes no branch that depends on a
// triangle's shape. One flat loop then visits the list, however small the triangles are.
#pragma once

#include <utility>

#include "cpu/raster/block.h"
#include "cpu/raster/setup.h"

namespace weft::cpu {

/// The three edge functions at the centres of a block's pixels.
using EdgeValues = std::array<simd::Ints, 3>;

class BlockList {
 public:
  /// `hasSamples` widens each block by the half pixel that samples may lie from a centre.
  void start(const TriangleCoverage& coverage, bool hasSamples) {
    firstX_ = coverage.boxes.firstX & -block::kWidth;
    firstY_ = coverage.boxes.firstY & -block::kHeight;
#pragma GCC unroll 3
    for (int i = 0; i < 3; ++i) {
      const auto& [perX, perY, atOrigin] = coverage.edges[i];
      rise_[i] = simd::max(perX, simd::Ints{}) * (block::kWidth - 1) +
                 simd::max(perY, simd::Ints{}) * (block::kHeight - 1);
      if (hasSamples) rise_[i] += ((simd::max(perX, -perX) + simd::max(perY, -perY)) >> 1) + 2;
      atFirst_[i] = atOrigin + perX * firstX_ + perY * firstY_ + rise_[i];
    }
  }

  /// A bit for each triangle that may cover a pixel's centre. It is exact for boxes of up to 2x2 pixels.
  static uint32_t mayCover(const TriangleCoverage& coverage) {
    const auto& [firstX, firstY, lastX, lastY] = coverage.boxes;
    std::array<simd::Ints, 4> outside = {};
#pragma GCC unroll 3
    for (const auto& [perX, perY, atOrigin] : coverage.edges) {
      const simd::Ints at = atOrigin + perX * firstX + perY * firstY;
      outside = {outside[0] | at, outside[1] | (at + perX), outside[2] | (at + perY),
                 outside[3] | (at + perX + perY)};
    }
    return simd::clearSignBits(outside[0] & outside[1] & outside[2] & outside[3] & (lastX - firstX - 2) &
                               (lastY - firstY - 2));
  }

  /// There must be room: visit() makes it.
  [[gnu::always_inline]] void add(const TriangleCoverage& coverage, uint32_t lane) {
    using simd::Ints;
    // The blocks that are tested together lie as a block's pixels do.
    constexpr int32_t kStepX = block::kWidth * block::kWidth;
    constexpr int32_t kStepY = block::kHeight * block::kHeight;
    EdgeValues row, perX, perY;
#pragma GCC unroll 3
    for (int i = 0; i < 3; ++i) {
      perX[i] = simd::splat(coverage.edges[i].perX[lane]);
      perY[i] = simd::splat(coverage.edges[i].perY[lane]);
      const Ints alongX = perX[i] * block::kX;
      const Ints alongY = perY[i] * block::kY;
      inBlock_[lane][i] = alongX + alongY - rise_[i][lane];
      row[i] = alongX * block::kWidth + alongY * block::kHeight + atFirst_[i][lane];
    }
    const int32_t lastX = coverage.boxes.lastX[lane];
    const int32_t lastY = coverage.boxes.lastY[lane];
    uint32_t count = count_;
    int32_t y = firstY_[lane];
    do {
      const Ints ys = y + block::kY * block::kHeight;
      EdgeValues at = row;
      int32_t x = firstX_[lane];
      do {
        const Ints xs = x + block::kX * block::kWidth;
        const uint32_t touched = simd::clearSignBits(at[0] | at[1] | at[2] | (lastX - xs) | (lastY - ys));
#pragma GCC unroll 3
        for (int i = 0; i < 3; ++i) {
          simd::storeCompressed(&edges_[i][count], at[i], touched);
          at[i] += perX[i] * kStepX;
        }
        count =
            simd::storeCompressed(&places_[count], xs | ys << 8 | static_cast<int32_t>(lane << 16), touched) -
            places_.data();
      } while ((x += kStepX) <= lastX);
      row = {row[0] + perY[0] * kStepY, row[1] + perY[1] * kStepY, row[2] + perY[2] * kStepY};
    } while ((y += kStepY) <= lastY);
    count_ = count;
  }

  bool hasRoom() const { return count_ <= kSpare; }

  /// Calls `each(lane, x, y, edges)` for every block, in the triangles' order, and empties the list.
  template <typename Each>
  [[gnu::always_inline]] void visit(Each each) {
    for (uint32_t i = 0, count = std::exchange(count_, 0); i < count; ++i) {
      const uint32_t place = places_[i];
      const EdgeValues& offsets = inBlock_[place >> 16];
      const auto edge = [&](int k) { return offsets[k] + static_cast<int32_t>(edges_[k][i]); };
      each(place >> 16, place & 0xFF, place >> 8 & 0xFF, EdgeValues{edge(0), edge(1), edge(2)});
    }
  }

 private:
  static constexpr uint32_t kSpare = 128;
  static constexpr uint32_t kCapacity = kSpare + kTilePixels / simd::kLanes + simd::kLanes;

  // A lane for each triangle.
  simd::Ints firstX_, firstY_;
  EdgeValues rise_;     ///< From a block's first pixel to the most that the function reaches in it.
  EdgeValues atFirst_;  ///< That most, in the first block.

  std::array<EdgeValues, simd::kLanes> inBlock_;  ///< For each triangle, from that most to each pixel.
  uint32_t count_ = 0;
  std::array<uint32_t, kCapacity> places_;
  std::array<std::array<uint32_t, kCapacity>, 3> edges_;
};

}  // namespace weft::cpu
