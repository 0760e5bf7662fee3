// A graphics pipeline as the CPU adapter runs it.
#pragma once

#include "core/pipeline.h"
#include "cpu/raster/pixel_stages.h"

namespace weft::cpu {

class Pipeline final : public core::GraphicsPipeline {
 public:
  Pipeline(core::GraphicsPipelineDesc description, RoutineCache& cache, uint32_t width);

  const GeometryState& geometry() const { return geometry_; }
  LazyRoutine& vertexRoutine() const { return *vertexRoutine_; }
  std::span<const SampleSiteDesc> vertexSites() const { return vertexSites_; }
  /// Whether a draw writes anything but its targets.
  bool writesMemory() const { return hasUnorderedAccess() || !desc().streamOutput.elements.empty(); }
  const PixelStages& pixelStages() const { return *pixelStages_; }

 private:
  GeometryState geometry_;
  std::shared_ptr<LazyRoutine> vertexRoutine_;
  std::vector<SampleSiteDesc> vertexSites_;
  std::optional<PixelStages> pixelStages_;
};

}  // namespace weft::cpu
