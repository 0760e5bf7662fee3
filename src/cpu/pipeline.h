// A graphics pipeline as the CPU adapter runs it.
#pragma once

#include "core/pipeline.h"
#include "cpu/raster/raster_draw.h"
#include "cpu/routine_cache.h"

namespace weft::cpu {

class Pipeline final : public core::GraphicsPipeline {
 public:
  /// The stages after the geometry ones, for one choice of what the depth-stencil view lets a draw write.
  struct PixelStages {
    RasterState state;
    std::shared_ptr<LazyRoutine> routine;  ///< Null if nothing is ever shaded.
  };

  Pipeline(core::GraphicsPipelineDesc description, RoutineCache& cache, uint32_t width);

  const GeometryState& geometry() const { return geometry_; }
  LazyRoutine& vertexRoutine() const { return *vertexRoutine_; }
  const PixelStages& pixelStages(const core::TargetView& depthStencil) const {
    return pixelStages_[2 * depthStencil.readOnlyStencil + depthStencil.readOnlyDepth];
  }
  const std::vector<SampleSiteDesc>& sites(shader::Stage stage) const {
    return sites_[static_cast<size_t>(stage)];
  }

 private:
  GeometryState geometry_;
  std::shared_ptr<LazyRoutine> vertexRoutine_;
  std::vector<PixelStages> pixelStages_;
  std::array<std::vector<SampleSiteDesc>, shader::kStageCount> sites_;
};

}  // namespace weft::cpu
