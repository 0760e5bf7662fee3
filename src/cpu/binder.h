// Turns a draw's state into the plain pointers and numbers that workers and compiled routines read.
#pragma once

#include <functional>

#include "base/arena.h"
#include "core/commands.h"
#include "cpu/pipeline.h"

namespace weft::cpu {

/// It keeps what the previous draw needed, and redoes only the parts whose state has changed.
class Binder {
 public:
  /// `willRead` hears of each resource before a draw that reads it is queued.
  Binder(Arena& arena, uint32_t width, std::function<void(core::Resource&)> willRead);

  /// Null if the draw can change nothing. The result lives in the arena.
  const GeometryDraw* bind(const core::Draw& draw);
  /// To be called when the arena is reset.
  void forget() { previous_ = {}; }

 private:
  const AttributeStream* bindStreams(const core::DrawState& state);
  void bindStage(const core::DrawState& state, shader::Stage stage, const core::Shader* shader,
                 StageBindings& bindings);
  ConstantBufferBinding bindConstants(const core::BufferRange& range, uint32_t declaredVectors);
  bool changed(const core::DrawState& state, std::span<const core::BindingLocation> locations) const;

  Arena& arena_;
  texture::SamplingRoutines sampling_;
  std::function<void(core::Resource&)> willRead_;
  core::DrawState previous_;
  GeometryDraw geometry_;
  RasterDraw raster_;
};

}  // namespace weft::cpu
