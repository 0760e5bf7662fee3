#include "cpu/raster/pixel_stages.h"

#include <algorithm>

#include "cpu/raster/pixel_routine.h"
#include "cpu/shader/early_samples.h"
#include "pipeline/samples.h"

namespace weft::cpu {
namespace {

Hash pixelKey(const core::GraphicsPipelineDesc& desc, const RasterState& state,
              std::span<const Varying> varyings) {
  HashBuilder key;
  key.add(shader::Stage::Pixel, desc.pixelShader ? desc.pixelShader->hash() : Hash(), varyings.size());
  for (const Varying& varying : varyings) key.add(varying);
  key.add(desc.blend.alphaToCoverage, state.testsLate(), state.writeMasks, desc.targetFormats,
          state.sampleCount, state.sampleMask, state.targetSampleCount, state.targetSampleMask,
          state.forcesSamples(), state.counts, pipeline::antialiasesLines(desc.rasterizer));
  for (const core::TargetBlend& blend : desc.blend.targets) {
    key.add(blend.enable, blend.logicOp);
    if (blend.enable) key.add(blend.color, blend.alpha);
  }
  return key.finish();
}

}  // namespace

PixelStages::PixelStages(const core::GraphicsPipelineDesc& desc, std::vector<Varying> varyings,
                         RoutineCache& cache, uint32_t width)
    : desc_(desc), varyings_(std::move(varyings)), cache_(cache), width_(width) {
  if (desc.pixelShader)
    sites_ = sampleSites(desc.pixelShader->program(), findEarlySamples(desc.pixelShader->program()));
}

void PixelStages::makeVariant(uint32_t index, const core::TargetView& depthStencil, bool counting) const {
  const std::lock_guard lock(mutex_);
  if (variants_[index]) return;
  const RasterState state(desc_, {.clipsPixels = std::ranges::any_of(varyings_, &Varying::clipDistance),
                                  .readOnlyDepth = depthStencil.readOnlyDepth,
                                  .readOnlyStencil = depthStencil.readOnlyStencil,
                                  .counts = counting});
  std::shared_ptr<LazyRoutine> routine;
  if (state.shading != Shading::Never) {
    // The generator holds copies, as another pipeline may be the one to run it.
    routine = cache_.get(pixelKey(desc_, state, varyings_),
                         [desc = desc_, state, varyings = varyings_, width = width_] {
                           return compilePixelRoutine(desc, state, varyings, width);
                         });
  }
  variants_[index] = std::make_unique<const Variant>(Variant{state, std::move(routine)});
  made_.fetch_or(1U << index, std::memory_order_release);
}

}  // namespace weft::cpu
