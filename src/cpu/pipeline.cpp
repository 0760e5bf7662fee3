#include "cpu/pipeline.h"

#include <algorithm>

namespace weft::cpu {
namespace {

using shader::Stage;

Hash vertexKey(const core::GraphicsPipelineDesc& desc, std::span<const Varying> varyings) {
  HashBuilder key;
  key.add(Stage::Vertex, desc.vertexShader->hash(), varyings.size());
  for (const Varying& varying : varyings) key.add(varying);
  for (const auto& [reg, source] : desc.attributes)
    key.add(reg, source.format, source.perInstance, source.stepRate);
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
               own.rasterSampleCount(),
               !own.vertexShader->program().unorderedViews.empty()};
  vertexSites_ = sampleSites(own.vertexShader->program());

  // The generators hold copies, as another pipeline may be the one to run them.
  vertexRoutine_ = cache.get(vertexKey(own, varyings), [own, varyings, width] {
    return compileVertexRoutine(own.vertexShader->program(), own.attributes, varyings, width);
  });
  pixelStages_.emplace(own, varyings, cache, width);
}

}  // namespace weft::cpu
