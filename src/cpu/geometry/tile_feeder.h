// From the last shader stage to the tiles: project, clip, bin.
#pragma once

#include "cpu/geometry/binner.h"
#include "cpu/geometry/clip_stage.h"
#include "cpu/geometry/staged_draw.h"

namespace weft::cpu {

class TileFeeder {
 public:
  TileFeeder() = default;
  TileFeeder(const TileFeeder&) = delete;
  TileFeeder& operator=(const TileFeeder&) = delete;

  /// Room for what a VertexFunction makes of `count` vertices. The caller says what they are.
  VertexJob& prepare(const GeometryState& state, uint32_t count, Arena& arena);
  /// `job` has been run, with the result `status`. `whole` holds the primitives over its vertices, and is
  /// changed.
  void feed(const GeometryDraw& draw, const VertexJob& job, uint32_t status, Segment& whole,
            const Route* routes, GeometryOutput& output);

  /// For a staged draw. The list may have any length.
  void feed(const GeometryDraw& draw, const PrimitiveList& list, GeometryOutput& output);

 private:
  static constexpr size_t kScratchVertices = kMaxChunkVertices + kMaxWidth;

  void feedChunk(const GeometryDraw& draw, const PrimitiveList& list, GeometryOutput& output);
  uint16_t place(uint32_t record, uint32_t viewport);

  ClipStage clipStage_;
  Binner binner_;
  std::array<uint32_t, kScratchVertices> flags_;
  std::array<std::array<float, kScratchVertices>, 4> clipPositions_;
  VertexJob job_ = {.flags = flags_.data(),
                    .clipPositions = {clipPositions_[0].data(), clipPositions_[1].data(),
                                      clipPositions_[2].data(), clipPositions_[3].data()}};

  // Of a staged draw. A record is projected once for each viewport that it is used with.
  uint32_t vertexCount_ = 0;
  std::array<uint32_t, kScratchVertices> records_;
  std::array<uint32_t, kScratchVertices> viewports_;
  /// By the low bits of a record's index, the place where it was last put. Stale entries fail their check.
  std::array<uint16_t, 4096> recent_ = {};
  std::array<Primitive, kMaxChunkPrimitives> primitives_;
  std::array<Route, kMaxChunkPrimitives> routes_;
};

}  // namespace weft::cpu
