// Draws, and bringing the command list up to date for them.
#include "api/d3d11/context.h"
#include "api/d3d11/convert.h"

namespace weft::d3d11 {
namespace {

core::Descriptor describe(const Buffer& buffer) {
  constexpr uint32_t kMaxConstantBytes = core::kMaxConstantBufferVectors * 4 * sizeof(float);
  core::BufferRange range = buffer.range();
  range.size = std::min(range.size, kMaxConstantBytes);
  return core::Descriptor(range);
}

core::Descriptor describe(ShaderResourceView& view) { return core::Descriptor(&view.current()); }
core::Descriptor describe(const SamplerState& sampler) { return core::Descriptor(sampler.core().get()); }

template <typename Slots>
void fillTable(core::CommandList& list, uint32_t index, std::span<const uint8_t> used, const Slots& slots) {
  if (used.empty()) return;
  const std::span<core::Descriptor> table = list.allocateTable(index, used.size());
  for (size_t i = 0; i < used.size(); ++i) {
    if (const auto& object = slots[used[i]]) table[i] = describe(*object);
  }
}

}  // namespace

void Context::Draw(UINT count, UINT first) { draw(__func__, {.count = count, .first = first}); }

void Context::DrawIndexed(UINT count, UINT first, INT baseVertex) {
  draw(__func__, {true, count, first, baseVertex});
}

void Context::DrawInstanced(UINT count, UINT instanceCount, UINT first, UINT firstInstance) {
  draw(__func__, {false, count, first, 0, instanceCount, firstInstance});
}

void Context::DrawIndexedInstanced(UINT count, UINT instanceCount, UINT first, INT baseVertex,
                                   UINT firstInstance) {
  draw(__func__, {true, count, first, baseVertex, instanceCount, firstInstance});
}

void Context::draw(const char* call, const core::DrawArguments& arguments) {
  record(call, [&](core::CommandList& list) {
    if (appliedSerial_ != stream_.serial()) {
      appliedSerial_ = stream_.serial();
      dirty_ = kEverything;
    }
    // A bad index buffer must not stop the draws that ignore it.
    const uint32_t deferred = arguments.indexed ? 0 : dirty_ & kIndexBuffer;
    if (const uint32_t fixed = dirty_ & kFixedState & ~deferred) applyFixedState(list, fixed);
    applyTables(list, Stage::Vertex);
    applyTables(list, Stage::Pixel);
    dirty_ = deferred;
    list.draw(arguments);
  });
}

void Context::applyFixedState(core::CommandList& list, uint32_t dirty) {
  if (dirty & kPipeline) applyPipeline(list);
  if (dirty & kTargets) applyTargets(list);
  if (dirty & kViewports) list.setViewports({rasterizer_.viewports.data(), rasterizer_.viewportCount});
  if (dirty & kScissors) list.setScissors({rasterizer_.scissors.data(), rasterizer_.scissorCount});
  if (dirty & kTopology) list.setTopology(toCore<core::Topology>(input_.topology));
  if (dirty & kVertexBuffers) applyVertexBuffers(list);
  if (dirty & kIndexBuffer) {
    const Buffer* buffer = input_.indexBuffer.get();
    list.setIndexBuffer(
        buffer ? core::IndexBufferView{buffer->range(input_.indexOffset), toFormat(input_.indexFormat)}
               : core::IndexBufferView{});
  }
  if (dirty & kBlendFactor) list.setBlendConstant(output_.blendFactor);
  if (dirty & kStencilReference) list.setStencilReference(static_cast<uint8_t>(output_.stencilReference));
}

void Context::applyPipeline(core::CommandList& list) {
  PipelineParts parts = {
      .vertexShader = bindings(Stage::Vertex).shader.get(),
      .pixelShader = bindings(Stage::Pixel).shader.get(),
      .inputLayout = input_.layout.get(),
      .rasterizer = rasterizer_.state.get(),
      .depthStencil = output_.depthStencilState.get(),
      .blend = output_.blendState.get(),
      .sampleMask = output_.sampleMask,
  };
  for (size_t i = 0; i < output_.targets.size(); ++i) {
    if (!output_.targets[i]) continue;
    const core::TargetView& target = output_.targets[i]->target();
    parts.targetFormats[i] = target.format;
    parts.sampleCount = target.resource->desc().sampleCount;
  }
  if (output_.depthStencil) {
    const core::TargetView& target = output_.depthStencil->target();
    parts.depthFormat = target.format;
    parts.sampleCount = target.resource->desc().sampleCount;
    parts.readOnlyDepth = target.readOnlyDepth;
    parts.readOnlyStencil = target.readOnlyStencil;
  }
  list.setPipeline(&pipelines_.find(parts));
}

void Context::applyTargets(core::CommandList& list) {
  core::RenderTargets targets;
  for (size_t i = 0; i < output_.targets.size(); ++i) {
    if (output_.targets[i]) targets.colors[i] = output_.targets[i]->target();
  }
  if (output_.depthStencil) targets.depthStencil = output_.depthStencil->target();
  list.setRenderTargets(targets);
}

void Context::applyVertexBuffers(core::CommandList& list) {
  // Slots that ClearState has emptied may still be set in the list.
  appliedVertexBufferEnd_ = std::max(appliedVertexBufferEnd_, input_.vertexBufferEnd);
  for (uint32_t slot = 0; slot < appliedVertexBufferEnd_; ++slot) {
    const VertexBufferBinding& binding = input_.vertexBuffers[slot];
    core::VertexBufferView view;
    if (binding.buffer) view = {binding.buffer->range(binding.offset), binding.stride};
    list.setVertexBuffers(slot, {&view, 1});
  }
  appliedVertexBufferEnd_ = input_.vertexBufferEnd;
}

void Context::applyTables(core::CommandList& list, Stage stage) {
  const StageBindings& bound = bindings(stage);
  if (!bound.shader) return;
  const auto apply = [&](SlotKind kind, const auto& slots) {
    if (dirty_ & tableBit(stage, kind))
      fillTable(list, tableIndex(stage, kind), bound.shader->slots(kind), slots);
  };
  apply(SlotKind::ConstantBuffer, bound.constantBuffers);
  apply(SlotKind::ShaderResource, bound.resources);
  apply(SlotKind::Sampler, bound.samplers);
}

}  // namespace weft::d3d11
