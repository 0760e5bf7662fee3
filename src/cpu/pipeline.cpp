#include "cpu/pipeline.h"

#include <algorithm>

#include "cpu/raster/pixel_routine.h"
#include "cpu/shader/early_samples.h"

namespace weft::cpu {
namespace {

using shader::Stage;

HashBuilder startKey(Stage stage, const core::Shader* shader, std::span<const Varying> varyings) {
  HashBuilder key;
  key.add(stage, shader != nullptr ? shader->hash() : Hash(), varyings.size());
  for (const Varying& varying : varyings) key.add(varying);
  return key;
}

Hash vertexKey(const core::GraphicsPipelineDesc& desc, std::span<const Varying> varyings) {
  HashBuilder key = startKey(Stage::Vertex, desc.vertexShader.get(), varyings);
  for (const auto& [reg, source] : desc.attributes)
    key.add(reg, source.format, source.perInstance, source.stepRate);
  return key.finish();
}

Hash pixelKey(const core::GraphicsPipelineDesc& desc, const RasterState& state,
              std::span<const Varying> varyings) {
  HashBuilder key = startKey(Stage::Pixel, desc.pixelShader.get(), varyings);
  key.add(desc.blend.alphaToCoverage, state.testsLate(), state.writeMasks, desc.targetFormats,
          state.sampleCount, state.sampleMask);
  for (const core::TargetBlend& blend : desc.blend.targets) {
    key.add(blend.enable);
    if (blend.enable) key.add(blend.color, blend.alpha);
  }
  return key.finish();
}

bool readsPrimitiveId(const shader::Program& program) {
  return std::any_of(program.inputs.begin(), program.inputs.end(), [](const shader::IoDeclaration& input) {
    return input.systemValue == shader::SystemValue::PrimitiveId;
  });
}

}  // namespace

Pipeline::Pipeline(core::GraphicsPipelineDesc description, RoutineCache& cache, uint32_t width)
    : GraphicsPipeline(std::move(description)) {
  const core::GraphicsPipelineDesc& own = desc();
  const shader::Program* pixelProgram = own.pixelShader ? &own.pixelShader->program() : nullptr;
  const std::vector<Varying> varyings = linkVaryings(own.vertexShader->program(), pixelProgram);
  geometry_ = {varyings,
               vertexWords(varyings.size()),
               own.rasterizer,
               own.depthFormat,
               pixelProgram != nullptr && readsPrimitiveId(*pixelProgram),
               own.sampleCount};
  sites_[static_cast<size_t>(Stage::Vertex)] = sampleSites(own.vertexShader->program());
  if (pixelProgram != nullptr)
    sites_[static_cast<size_t>(Stage::Pixel)] = sampleSites(*pixelProgram, findEarlySamples(*pixelProgram));

  // The generators hold copies, as another pipeline may be the one to run them.
  vertexRoutine_ = cache.get(vertexKey(own, varyings), [own, varyings, width] {
    return compileVertexRoutine(own.vertexShader->program(), own.attributes, varyings, width);
  });
  const bool clipsPixels =
      std::any_of(varyings.begin(), varyings.end(), [](Varying each) { return each.clipDistance; });
  for (const bool readOnlyStencil : {false, true}) {
    for (const bool readOnlyDepth : {false, true}) {
      const RasterState state(own, clipsPixels, readOnlyDepth, readOnlyStencil);
      pixelStages_.push_back({state, nullptr});
      if (state.shading == Shading::Never) continue;
      pixelStages_.back().routine = cache.get(pixelKey(own, state, varyings), [own, state, varyings, width] {
        return compilePixelRoutine(own, state, varyings, width);
      });
    }
  }
}

}  // namespace weft::cpu
