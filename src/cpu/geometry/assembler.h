// Input assembly: from a chunk's indices to the vertices worth shading, and the primitives that share them.
#pragma once

#include <vector>

#include "cpu/geometry/chunk.h"

namespace weft::cpu {

/// Appends the positions from `begin` to `end` at which the stream holds its cut value. They count from the
/// first that is available.
void findCuts(const pipeline::IndexStream& indices, uint32_t begin, uint32_t end,
              std::vector<uint32_t>& cuts);

class Assembler {
 public:
  void assemble(const Chunk& chunk);

  /// One of these two is made, as the draw's `listsCorners` says.
  const uint32_t* indices() const { return indices_.data(); }
  std::span<const Primitive> primitives() const { return {primitives_.data(), primitiveCount_}; }
  uint32_t vertexCount() const { return vertexCount_; }
  /// Both repeat their last entry up to a multiple of kMaxWidth.
  const uint32_t* vertexIds() const { return vertexIds_.data(); }
  const uint32_t* instanceIds() const { return instanceIds_.data(); }

 private:
  void readCorners(const GeometryDraw& draw, const Piece& piece);
  bool takeRanges(uint32_t cornerCount, uint32_t worthwhile);
  void takeDistinct(uint32_t cornerCount, uint32_t firstOfInstance);

  /// The vertex ID of each corner of a piece, which then becomes its place among the chunk's vertices.
  std::array<uint32_t, kMaxChunkVertices + kMaxWidth> corners_;
  /// By the low bits of a vertex ID, the place where it was last put. Stale entries fail their check.
  std::array<uint16_t, 4096> recent_ = {};
  std::array<uint32_t, kMaxChunkVertices + kMaxWidth> vertexIds_ = {};
  std::array<uint32_t, kMaxChunkVertices + kMaxWidth> instanceIds_;
  std::array<Primitive, kMaxChunkPrimitives> primitives_;
  std::array<uint32_t, kMaxChunkVertices> indices_;
  uint32_t vertexCount_ = 0;
  uint32_t primitiveCount_ = 0;
};

}  // namespace weft::cpu
