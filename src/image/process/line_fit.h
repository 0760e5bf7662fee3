// Fitting of texels with lines through colour space, which is most of BC6H and BC7 encoding.
#pragma once

#include "format/bptc.h"
#include "image/process/block.h"

namespace weft::image {

using Vectors = std::array<Vec, kBlockTexels>;
using Indices = std::array<uint8_t, kBlockTexels>;

/// The texels of one subset, with their places in the block.
struct Points {
  Points(const Vectors& block, uint32_t subsets, uint32_t partition, uint32_t subset);

  Vectors at{};
  Indices texel{};
  uint32_t count = 0;
  uint32_t anchor;  ///< A place in the block.
};

/// Two endpoints.
using Line = std::array<Vec, 2>;

inline float dot(Vec a, Vec b) {
  const Vec product = a * b;
  return (product[0] + product[1]) + (product[2] + product[3]);
}

/// The span of the points along the axis on which they vary most.
Line principalLine(const Points& points);

/// Gives each point the index of its nearest step on the line, and returns the squared error. With
/// `lowAnchor`, the anchor's index stays in the lower half.
float assignIndices(const Points& points, const Line& line, uint32_t indexBits, Indices& indices,
                    bool lowAnchor = false);

/// The least-squares endpoints for these indices. If the indices are all alike, both are the mean.
Line refitLine(const Points& points, const Indices& indices, uint32_t indexBits);

/// The first `partitions` partitions, best first, by how near their subsets lie to lines of 2^`indexBits`
/// steps.
std::array<uint8_t, format::kBptcPartitions> rankPartitions(const Vectors& block, uint32_t subsets,
                                                            uint32_t partitions, uint32_t indexBits);

/// Writes a block's indices, each anchor's without its highest bit.
void putIndices(BitWriter& writer, const Indices& indices, uint32_t indexBits, uint32_t subsets,
                uint32_t partition);

}  // namespace weft::image
