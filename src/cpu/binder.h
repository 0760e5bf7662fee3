// Turns a draw's state into the plain pointers and numbers that workers and compiled routines read.
#pragma once

#include "cpu/pipeline.h"
#include "cpu/stage_binder.h"

namespace weft::cpu {

/// It keeps what the previous draw needed, and redoes only the parts whose state has changed.
class Binder {
 public:
  Binder(Arena& arena, StageBinder& stages) : arena_(arena), stages_(stages) {}

  /// Null if the draw can change and count nothing. The result lives in the arena.
  const GeometryDraw* bind(const core::Draw& draw, bool counting);
  /// To be called when the arena is reset.
  void forget() { previous_ = {}; }

 private:
  /// What one viewport changes in a RasterDraw.
  struct Area {
    core::Rect bounds;
    float minDepth = 0;
    float maxDepth = 0;
  };

  void bindViewports(const core::DrawState& state, uint32_t count);
  const AttributeStream* bindStreams(const core::DrawState& state);
  const StagedDraw* bindStaged(const core::DrawState& state, const Pipeline& compiled);
  void bindInput(const core::Draw& draw, bool wholePrimitives);
  const RasterDraw* rasterDraw(const Area& area);
  const ViewportDraw* viewportDraws();

  Arena& arena_;
  StageBinder& stages_;
  core::DrawState previous_;
  GeometryDraw geometry_;
  StagedDraw staged_;
  RasterDraw raster_;
  std::array<Area, core::kMaxViewports> areas_;
  core::Rect bounds_;  ///< Round all the areas.
};

}  // namespace weft::cpu
