// Turns a draw's state into the plain pointers and numbers that workers and compiled routines read.
#pragma once

#include <functional>

#include "base/arena.h"
#include "core/commands.h"
#include "cpu/pipeline.h"
#include "cpu/shader/indexed_bindings.h"

namespace weft::cpu {

/// It keeps what the previous draw needed, and redoes only the parts whose state has changed.
class Binder {
 public:
  /// `willRead` hears of each resource before a draw that reads it is queued.
  Binder(Arena& arena, uint32_t width, std::function<void(core::Resource&)> willRead);

  /// Null if the draw can change nothing. The result lives in the arena.
  const GeometryDraw* bind(const core::Draw& draw);
  /// Whether a draw of this pass chooses descriptors as it runs. `willRead` does not hear of what it reads.
  bool mayReadAnything() const { return mayReadAnything_; }
  /// To be called when the pass has run and the arena is reset. Throws if a chosen descriptor could not be
  /// bound.
  void forget();

 private:
  const AttributeStream* bindStreams(const core::DrawState& state);
  void bindStage(const core::DrawState& state, shader::Stage stage, const core::Shader* shader,
                 StageBindings& bindings);
  const IndexedBindings* bindArrays(const core::DrawState& state, const shader::Program& program);
  ConstantBufferBinding bindConstants(const core::BufferRange& range, uint32_t declaredVectors);
  bool changed(const core::DrawState& state, std::span<const core::BindingLocation> locations) const;

  Arena& arena_;
  texture::SamplingRoutines sampling_;
  SiteResolver resolver_{sampling_};
  bool mayReadAnything_ = false;
  std::function<void(core::Resource&)> willRead_;
  core::DrawState previous_;
  GeometryDraw geometry_;
  RasterDraw raster_;
};

}  // namespace weft::cpu
