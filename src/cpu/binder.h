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
  const AttributeStream* bindStreams(const core::DrawState& state);

  Arena& arena_;
  StageBinder& stages_;
  core::DrawState previous_;
  GeometryDraw geometry_;
  RasterDraw raster_;
};

}  // namespace weft::cpu
