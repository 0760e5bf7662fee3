// A graphics pipeline as the CPU adapter runs it.
#pragma once

#include "core/pipeline.h"
#include "cpu/geometry/staged_draw.h"
#include "cpu/raster/pixel_stages.h"

namespace weft::cpu {

class Pipeline final : public core::GraphicsPipeline {
 public:
  struct CompiledStage {
    std::shared_ptr<LazyRoutine> routine;
    std::vector<SampleSiteDesc> sites;
  };

  Pipeline(core::GraphicsPipelineDesc description, RoutineCache& cache, uint32_t width);

  const GeometryState& geometry() const { return geometry_; }
  /// Null if one routine takes vertices from the buffers to the clipper.
  const StagedState* staged() const { return staged_ ? &*staged_ : nullptr; }
  /// Of a stage before the rasterizer that the pipeline has.
  const CompiledStage& stage(shader::Stage which) const { return stages_[static_cast<size_t>(which)]; }
  /// Null unless the pipeline is staged and rasterizes.
  const LazyRoutine* projection() const { return projection_.get(); }
  /// All that the geometry stages run.
  std::span<LazyRoutine* const> geometryRoutines() const { return routines_; }
  /// Whether a draw writes anything but its targets.
  bool writesMemory() const { return hasUnorderedAccess() || !desc().streamOutput.elements.empty(); }
  const PixelStages& pixelStages() const { return *pixelStages_; }

 private:
  void addStage(shader::Stage which, std::shared_ptr<LazyRoutine> routine);
  void addStagedRoutines(RoutineCache& cache, uint32_t width);

  GeometryState geometry_;
  std::optional<StagedState> staged_;
  std::array<CompiledStage, shader::kStageCount> stages_;
  std::shared_ptr<LazyRoutine> projection_;
  std::vector<LazyRoutine*> routines_;
  std::optional<PixelStages> pixelStages_;
};

}  // namespace weft::cpu
