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
  /// Whether the last draw differed from the one before in more than its descriptors and arguments.
  bool fixedStateChanged() const { return fixedStateChanged_; }
  /// To be called when the arena is reset.
  void forget() { previous_ = {}; }

 private:
  /// What one viewport changes in a RasterDraw.
  struct Area {
    core::Rect bounds;
    float minDepth = 0;
    float maxDepth = 0;
  };

  bool bindFixedState(const core::DrawState& state, bool counting);
  void bindViewports(const core::DrawState& state, uint32_t count);
  const AttributeStream* bindStreams(const core::DrawState& state);
  const StagedDraw* bindStaged(const core::DrawState& state, const Pipeline& compiled);
  void bindArguments(const core::Draw& draw);
  const RasterDraw* rasterDraw(const Area& area);
  const ViewportDraw* viewportDraws();

  Arena& arena_;
  StageBinder& stages_;
  core::DrawState previous_;
  uint32_t first_ = 0;  ///< Of the previous draw's indices, as is the count.
  uint32_t count_ = 0;
  bool fixedStateChanged_ = true;
  bool rasterizes_ = false;
  GeometryDraw geometry_;
  StagedDraw staged_;
  RasterDraw raster_;
  std::array<Area, core::kMaxViewports> areas_;
  core::Rect bounds_;  ///< Round all the areas.
};

}  // namespace weft::cpu
