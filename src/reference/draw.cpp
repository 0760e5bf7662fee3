// The order of the pipeline's stages.
#include "reference/draw.h"

#include <algorithm>
#include <optional>

#include "reference/geometry_stage.h"
#include "reference/input_assembler.h"
#include "reference/observer.h"
#include "reference/pixel_stages.h"
#include "reference/stream_output.h"
#include "reference/tessellation_stages.h"

namespace weft::reference {
namespace {

/// The vertex shader. It keeps one primitive's vertices, so a strip shades each of its own once (§20.4.7).
class VertexStage {
 public:
  VertexStage(const core::Draw& command, core::PipelineStatistics& statistics, Observer* observer)
      : command_(command),
        shader_(command.state->bound(), shader::Stage::Vertex, observer),
        statistics_(statistics) {
    if (observer != nullptr && command.arguments.indexed)
      recent_.resize(std::min(command.arguments.count, kMaxRecent));
  }

  Primitive run(const AssembledPrimitive& assembled) {
    std::swap(vertices_, previousVertices_);
    vertices_.clear();
    const std::span known(previous_.vertexIds.data(),
                          previous_.instanceId == assembled.instanceId ? previous_.vertexCount : 0);
    for (const uint32_t id : std::span(assembled.vertexIds).first(assembled.vertexCount)) {
      const auto found = std::ranges::find(known, id);
      vertices_.push_back(found != known.end() ? previousVertices_[found - known.begin()]
                                               : shade(assembled.instanceId, id));
    }
    previous_ = assembled;
    return {vertices_, assembled.primitiveId};
  }

 private:
  static constexpr uint32_t kMaxRecent = 4096;

  struct Shaded {
    std::optional<std::pair<uint32_t, uint32_t>> ids;
    IoRegisters outputs;
  };

  /// An observed draw spends nearly all its time here and counts nothing, so it remembers more vertices.
  const IoRegisters& shade(uint32_t instanceId, uint32_t vertexId) {
    if (recent_.empty()) return invoke(instanceId, vertexId);
    Shaded& entry = recent_[vertexId % recent_.size()];
    const std::pair ids = {instanceId, vertexId};
    if (entry.ids != ids) entry = {ids, invoke(instanceId, vertexId)};
    return entry.outputs;
  }

  const IoRegisters& invoke(uint32_t instanceId, uint32_t vertexId) {
    ++statistics_.vertexInvocations;
    invocation_.inputs = fetchVertex(command_, instanceId, vertexId);
    shader_.run({&invocation_, 1});
    return invocation_.outputs;
  }

  const core::Draw& command_;
  BoundShader shader_;
  core::PipelineStatistics& statistics_;
  Invocation invocation_;
  AssembledPrimitive previous_;
  std::vector<IoRegisters> previousVertices_;
  std::vector<IoRegisters> vertices_;
  std::vector<Shaded> recent_;
};

}  // namespace

void draw(const core::Draw& command, pipeline::Counters& counters, Observer* observer) {
  const core::DrawState& state = *command.state;
  const core::GraphicsPipelineDesc& desc = state.pipeline->desc();
  core::PipelineStatistics& statistics = counters.statistics;

  VertexStage vertexStage(command, statistics, observer);
  std::optional<TessellationStages> tessellationStages;
  if (desc.hullShader) tessellationStages.emplace(state, statistics, observer);
  std::optional<GeometryStage> geometryStage;
  if (desc.geometryShader) geometryStage.emplace(state, statistics, observer);
  PixelStages pixelStages(state, counters, observer);

  // Patches can be streamed out, but not rasterized (§11.8.1).
  const bool endsInPatches =
      core::controlPointCount(state.topology) != 0 && !desc.hullShader && !desc.geometryShader;
  const PrimitiveSink afterGeometry = [&](const Primitive& primitive) {
    if (observer == nullptr) streamOut(state, primitive, counters.streams[primitive.stream]);
    if (primitive.stream == desc.streamOutput.rasterizedStream && !endsInPatches) pixelStages.run(primitive);
  };
  const PrimitiveSink afterTessellation = [&](const Primitive& primitive) {
    geometryStage ? geometryStage->run(primitive, afterGeometry) : afterGeometry(primitive);
  };
  statistics.inputVertices += assemblePrimitives(command, [&](const AssembledPrimitive& assembled) {
    ++statistics.inputPrimitives;
    if (observer != nullptr) observer->assembled(assembled);
    const Primitive primitive = vertexStage.run(assembled);
    tessellationStages ? tessellationStages->run(primitive, afterTessellation) : afterTessellation(primitive);
  });
}

}  // namespace weft::reference
