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

PixelStages::PixelStages(const core::GraphicsPipelineDesc& desc, const std::vector<Varying>& varyings,
                         RoutineCache& cache, uint32_t width) {
  if (desc.pixelShader)
    sites_ = sampleSites(desc.pixelShader->program(), findEarlySamples(desc.pixelShader->program()));
  const bool clipsPixels = std::ranges::any_of(varyings, [](Varying each) { return each.clipDistance; });
  for (uint32_t index = 0; index < 8; ++index) {
    const RasterState state(desc, {clipsPixels, (index & 1) != 0, (index & 2) != 0, (index & 4) != 0});
    variants_.push_back({state, nullptr});
    if (state.shading == Shading::Never) continue;
    // The generator holds copies, as another pipeline may be the one to run it.
    variants_.back().routine = cache.get(pixelKey(desc, state, varyings), [desc, state, varyings, width] {
      return compilePixelRoutine(desc, state, varyings, width);
    });
  }
}

}  // namespace weft::cpu
