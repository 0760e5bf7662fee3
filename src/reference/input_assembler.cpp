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

void assemblePrimitives(const core::Draw& draw, const std::function<void(const AssembledPrimitive&)>& visit) {
  const core::DrawArguments& arguments = draw.arguments;
  const pipeline::TopologyShape& shape = pipeline::topologyShape(draw.state->topology);
  const pipeline::IndexStream indices = pipeline::indexStream(draw);
  const auto vertexId = [&](uint32_t position) { return arguments.indexed ? indices[position] : position; };

  for (uint32_t instance = 0; instance < arguments.instanceCount; ++instance) {
    AssembledPrimitive primitive = {.instanceId = instance, .corners = shape.corners};
    uint32_t runStart = 0;
    uint32_t finishedInRun = 0;
    for (uint32_t position = 0; position < arguments.count; ++position) {
      if (arguments.indexed && indices[position] == indices.cut) {
        runStart = position + 1;
        finishedInRun = 0;
      } else if (shape.primitiveCount(position + 1 - runStart) > finishedInRun) {
        for (uint32_t corner = 0; corner < shape.corners; ++corner) {
          primitive.vertexIds[corner] = vertexId(runStart + shape.vertex(finishedInRun, corner));
        }
        visit(primitive);
        ++finishedInRun;
        ++primitive.primitiveId;
      }
    }
  }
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
