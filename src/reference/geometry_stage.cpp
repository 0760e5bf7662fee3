// Instances, streams and strips.
#include "reference/geometry_stage.h"

#include "pipeline/topology.h"

namespace weft::reference {

GeometryStage::GeometryStage(const core::DrawState& state, core::PipelineStatistics& statistics,
                             Observer* observer)
    : shader_(state.bound(), shader::Stage::Geometry, observer), statistics_(statistics) {
  for (const auto& [index, topology] : shader_.program.geometry.streams)
    streams_[index] = {static_cast<core::Topology>(topology),
                       declaredComponents(shader_.program.outputs, index)};
}

void GeometryStage::run(const Primitive& input, const PrimitiveSink& next) {
  const shader::GeometryLayout& layout = shader_.program.geometry;
  Invocation invocation = {.inputVertices = input.vertices, .primitiveId = input.id, .streams = this};
  for (; invocation.instanceId < std::max(layout.instanceCount, 1U); ++invocation.instanceId) {
    ++statistics_.geometryInvocations;
    for (Stream& stream : streams_) stream.strips.assign(1, {});
    shader_.run({&invocation, 1});
    for (const shader::GeometryLayout::Stream& stream : layout.streams)
      assemble(stream.index, input.id, next);
  }
}

/// A vertex takes only the outputs that its stream declares (§13.5.2).
void GeometryStage::emit(uint32_t stream, const IoRegisters& vertex) {
  IoRegisters& emitted = streams_[stream].strips.back().emplace_back();
  for (const IoComponent& output : streams_[stream].outputs)
    output.in(emitted) = vertex[output.reg][output.component];
}

void GeometryStage::cut(uint32_t stream) {
  std::vector<std::vector<IoRegisters>>& strips = streams_[stream].strips;
  if (!strips.back().empty()) strips.emplace_back();
}

void GeometryStage::assemble(uint32_t stream, uint32_t id, const PrimitiveSink& next) {
  const pipeline::TopologyShape& shape = pipeline::topologyShape(streams_[stream].topology);
  std::array<IoRegisters, 3> corners;
  for (const std::vector<IoRegisters>& strip : streams_[stream].strips) {
    for (uint32_t primitive = 0; primitive < shape.primitiveCount(strip.size()); ++primitive) {
      for (uint32_t i = 0; i < shape.corners; ++i) corners[i] = strip[shape.vertex(primitive, i)];
      ++statistics_.geometryPrimitives;
      next({std::span(corners).first(shape.corners), id, stream});
    }
  }
}

}  // namespace weft::reference
