// A pipeline's stages after the geometry ones.
#pragma once

#include "cpu/raster/raster_draw.h"
#include "cpu/routine_cache.h"

namespace weft::cpu {

class PixelStages {
 public:
  struct Variant {
    RasterState state;
    std::shared_ptr<LazyRoutine> routine;  ///< Null if nothing is ever shaded.
  };

  PixelStages(const core::GraphicsPipelineDesc& desc, const std::vector<Varying>& varyings,
              RoutineCache& cache, uint32_t width);

  /// For what the depth-stencil view lets a draw write, and for whether a query is open.
  const Variant& variant(const core::TargetView& depthStencil, bool counting) const {
    return variants_[4 * counting + 2 * depthStencil.readOnlyStencil + depthStencil.readOnlyDepth];
  }
  std::span<const SampleSiteDesc> sites() const { return sites_; }

 private:
  std::vector<Variant> variants_;
  std::vector<SampleSiteDesc> sites_;
};

}  // namespace weft::cpu
