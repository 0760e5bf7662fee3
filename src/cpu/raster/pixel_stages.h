// A pipeline's stages after the geometry ones.
#pragma once

#include <atomic>
#include <mutex>

#include "cpu/raster/raster_draw.h"
#include "cpu/routine_cache.h"

namespace weft::cpu {

class PixelStages {
 public:
  struct Variant {
    RasterState state;
    std::shared_ptr<LazyRoutine> routine;  ///< Null if nothing is ever shaded.
  };

  /// `desc` and `cache` outlive this.
  PixelStages(const core::GraphicsPipelineDesc& desc, std::vector<Varying> varyings, RoutineCache& cache,
              uint32_t width);

  /// For what the depth-stencil view lets a draw write, and for whether a query is open. Each is made when
  /// it is first asked for, on any thread.
  const Variant& variant(const core::TargetView& depthStencil, bool counting) const {
    const uint32_t index = 4 * counting + 2 * depthStencil.readOnlyStencil + depthStencil.readOnlyDepth;
    if ((made_.load(std::memory_order_acquire) >> index & 1) == 0) [[unlikely]]
      makeVariant(index, depthStencil, counting);
    return *variants_[index];
  }
  std::span<const SampleSiteDesc> sites() const { return sites_; }

 private:
  void makeVariant(uint32_t index, const core::TargetView& depthStencil, bool counting) const;

  const core::GraphicsPipelineDesc& desc_;
  std::vector<Varying> varyings_;
  RoutineCache& cache_;
  uint32_t width_;
  std::vector<SampleSiteDesc> sites_;

  mutable std::mutex mutex_;
  mutable std::atomic<uint32_t> made_ = 0;  ///< A bit for each variant.
  mutable std::array<std::unique_ptr<const Variant>, 8> variants_;
};

}  // namespace weft::cpu
