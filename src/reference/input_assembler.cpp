// Strip cuts, element addresses and out-of-bounds reads.
#include "reference/input_assembler.h"

#include "core/pipeline.h"
#include "pipeline/host_resource.h"
#include "pipeline/topology.h"
#include "reference/texture.h"

namespace weft::reference {
namespace {

/// §8.4.1 and §8.6.1. The arithmetic here and in readElement() wraps at 32 bits (§8.19.1).
uint32_t elementIndex(const core::DrawArguments& arguments, const core::VertexSource& source,
                      uint32_t instanceId, uint32_t vertexId) {
  if (source.perInstance)
    return arguments.firstInstance + (source.stepRate != 0 ? instanceId / source.stepRate : 0);
  return vertexId + (arguments.indexed ? static_cast<uint32_t>(arguments.baseVertex) : arguments.first);
}

/// §8.19.2 and §8.20.
Register readElement(const core::VertexBufferView& view, const core::VertexSource& source, uint32_t index) {
  if (view.range.buffer == nullptr) return {};
  const uint32_t offset = source.offset + view.stride * index;
  if (uint64_t{offset} + format::info(source.format).blockBytes > view.range.size)
    return outOfBoundsTexel(source.format);
  return format::unpackTexel(source.format, pipeline::hostAddress(view.range) + offset);
}

}  // namespace

uint64_t assemblePrimitives(const core::Draw& draw,
                            const std::function<void(const AssembledPrimitive&)>& visit) {
  const core::DrawArguments& arguments = draw.arguments;
  const core::Topology topology = draw.state->topology;
  const pipeline::TopologyShape& shape = pipeline::topologyShape(topology);
  const pipeline::IndexStream indices = pipeline::indexStream(draw);
  const bool whole = draw.state->pipeline->desc().geometryShader || core::controlPointCount(topology) != 0;

  uint64_t vertices = 0;
  for (uint32_t instance = 0; instance < arguments.instanceCount; ++instance) {
    AssembledPrimitive primitive = {.instanceId = instance,
                                    .vertexCount = whole ? shape.span : shape.corners};
    // A run is the vertices from one cut to the next.
    for (uint64_t start = 0, end = 0; start < arguments.count; start = ++end) {
      while (end < arguments.count && !(arguments.indexed && indices[end] == indices.cut)) ++end;
      vertices += end - start;
      const uint32_t count = shape.primitiveCount(end - start);
      for (uint32_t inRun = 0; inRun < count; ++inRun, ++primitive.primitiveId) {
        for (uint32_t i = 0; i < primitive.vertexCount; ++i) {
          const uint32_t position =
              start + (whole ? pipeline::inputVertex(topology, inRun, i, count) : shape.vertex(inRun, i));
          primitive.vertexIds[i] = arguments.indexed ? indices[position] : position;
        }
        visit(primitive);
      }
    }
  }
  return vertices;
}

IoRegisters fetchVertex(const core::Draw& draw, uint32_t instanceId, uint32_t vertexId) {
  const core::GraphicsPipelineDesc& desc = draw.state->pipeline->desc();
  IoRegisters inputs{};
  for (const auto& [inputRegister, source] : desc.attributes) {
    inputs[inputRegister] = readElement(draw.state->vertexBuffers[source.slot], source,
                                        elementIndex(draw.arguments, source, instanceId, vertexId));
  }
  for (const IoComponent& input : declaredComponents(desc.vertexShader->program().inputs)) {
    if (input.systemValue == shader::SystemValue::VertexId) input.in(inputs) = vertexId;
    if (input.systemValue == shader::SystemValue::InstanceId) input.in(inputs) = instanceId;
  }
  return inputs;
}

}  // namespace weft::reference
