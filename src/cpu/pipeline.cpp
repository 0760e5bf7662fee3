// The generators here hold copies of what they need, as another pipeline may be the one to run them.
#include "cpu/pipeline.h"

#include <algorithm>

#include "cpu/geometry/domain_shader.h"
#include "cpu/geometry/geometry_shader.h"
#include "cpu/geometry/projection.h"

namespace weft::cpu {
namespace {

using shader::Stage;

/// Keeps the keys of different generators apart. A pixel routine's begins with Stage::Pixel.
enum class Generator : uint8_t {
  Vertex = shader::kStageCount,
  VertexRecords,
  Hull,
  Domain,
  Geometry,
  Projection
};

HashBuilder vertexKey(Generator generator, const core::GraphicsPipelineDesc& desc) {
  HashBuilder key;
  key.add(generator, desc.vertexShader->hash(), desc.attributes.size());
  for (const auto& [reg, source] : desc.attributes)
    key.add(reg, source.format, source.perInstance, source.stepRate);
  return key;
}

Hash withVaryings(HashBuilder key, const RasterLinkage& linkage) {
  for (const Varying& varying : linkage.varyings) key.add(varying);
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
  const RasterLinkage linkage = linkRasterizer(own.lastGeometryStage().program(),
                                               own.streamOutput.rasterizedStream.value_or(0), pixelProgram);
  geometry_ = {linkage,
               vertexWords(linkage.varyings.size()),
               own.rasterizer,
               own.depthFormat,
               pixelProgram != nullptr && readsPrimitiveId(*pixelProgram),
               own.rasterSampleCount(),
               !own.vertexShader->program().unorderedViews.empty()};

  if (own.hullShader || own.geometryShader || !own.streamOutput.elements.empty() ||
      own.streamOutput.rasterizedStream != 0U || linkage.viewportWord || linkage.layerWord) {
    addStagedRoutines(cache, width);
  } else {
    addStage(Stage::Vertex,
             cache.get(withVaryings(vertexKey(Generator::Vertex, own), linkage), [own, linkage, width] {
               return compileVertexRoutine(own.vertexShader->program(), own.attributes, linkage, width);
             }));
  }
  pixelStages_.emplace(own, linkage.varyings, cache, width);
}

void Pipeline::addStage(Stage which, std::shared_ptr<LazyRoutine> routine) {
  routines_.push_back(routine.get());
  stages_[static_cast<size_t>(which)] = {std::move(routine), sampleSites(shader(which)->program())};
}

void Pipeline::addStagedRoutines(RoutineCache& cache, uint32_t width) {
  const core::GraphicsPipelineDesc& own = desc();
  const auto keyOf = [](const auto&... values) { return HashBuilder().add(values...).finish(); };
  StagedState& state = staged_.emplace();
  uint32_t words = state.vertexRecordWords = 4 * recordRegisters(own.vertexShader->program());
  addStage(Stage::Vertex, cache.get(vertexKey(Generator::VertexRecords, own).finish(), [own, width] {
    return compileVertexRecordRoutine(own.vertexShader->program(), own.attributes, width);
  }));

  if (const auto& hull = own.hullShader) {
    const auto& domain = own.domainShader;
    state.tessellation = tessellationState(hull->program(), domain->program(), words / 4, width);
    const PatchLayout layout = state.tessellation->patches;
    addStage(Stage::Hull, cache.get(keyOf(Generator::Hull, hull->hash(), words), [hull, words, layout] {
      return compileHullRoutine(hull->program(), words / 4, layout);
    }));
    addStage(Stage::Domain, cache.get(keyOf(Generator::Domain, domain->hash(), layout), [domain, layout] {
      return compileDomainRoutine(domain->program(), layout);
    }));
    words = state.tessellation->recordWords;
  }
  if (const auto& geometry = own.geometryShader) {
    state.geometryShader = geometryShaderState(geometry->program());
    addStage(Stage::Geometry,
             cache.get(keyOf(Generator::Geometry, geometry->hash(), words), [geometry, words, width] {
               return compileGeometryRoutine(geometry->program(), words / 4, width);
             }));
    words = state.geometryShader->recordWords;
  }

  const core::Shader& last = own.lastGeometryStage();
  state.streamOutput = StreamOutputPlan(own.streamOutput, recordRegisters(last.program()));
  state.rasterizedStream = own.streamOutput.rasterizedStream;
  if (!state.rasterizedStream) return;
  const RasterLinkage& linkage = geometry_.linkage;
  projection_ = cache.get(
      withVaryings(HashBuilder().add(Generator::Projection, last.hash(), *state.rasterizedStream), linkage),
      [linkage, words, width] { return compileProjectionRoutine(linkage, words, width); });
  routines_.push_back(projection_.get());
}

}  // namespace weft::cpu
