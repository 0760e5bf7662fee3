// Draws and dispatches, and bringing the command list up to date for them.
#include <cmath>

#include "api/d3d11/context.h"
#include "api/d3d11/debug_layer.h"
#include "api/d3d11/device.h"

namespace weft::d3d11 {
namespace {

core::Descriptor describe(const ConstantBufferBinding& binding) {
  constexpr uint32_t kVectorBytes = 4 * sizeof(float);
  if (!binding.buffer) return {};
  core::BufferRange range =
      binding.buffer->range(std::min<uint64_t>(uint64_t{binding.first} * kVectorBytes, UINT32_MAX));
  range.size = std::min(range.size, binding.count * kVectorBytes);
  return core::Descriptor(range);
}

core::Descriptor describe(const Held<ShaderResourceView>& view) {
  return view ? core::Descriptor(&view->current()) : core::Descriptor();
}

core::Descriptor describe(const Held<SamplerState>& sampler) {
  return sampler ? core::Descriptor(sampler->core().get()) : core::Descriptor();
}

core::Descriptor describe(const Held<UnorderedAccessView>& view) {
  return view ? core::Descriptor(&view->core()) : core::Descriptor();
}

core::IndirectArguments indirectArguments(const Device& device, ID3D11Buffer* arguments, UINT offset,
                                          uint32_t recordBytes) {
  const Buffer& buffer = required(unwrap<Buffer>(device, arguments), "buffer of arguments");
  if (!(buffer.flags().misc & D3D11_RESOURCE_MISC_DRAWINDIRECT_ARGS))
    failInvalid("The buffer was made without D3D11_RESOURCE_MISC_DRAWINDIRECT_ARGS.");
  if (offset % sizeof(UINT) != 0)
    failInvalid("The arguments' offset is {}; it must be a multiple of 4.", offset);
  buffer.checkRange("The list of arguments", offset, recordBytes);
  return {.records = buffer.range(offset), .stride = recordBytes};
}

}  // namespace

inline void Context::followBatch() {
  if (appliedSerial_ == stream_.serial()) return;
  appliedSerial_ = stream_.serial();
  dirty_ = kEverything;
}

template <shader::Stage kStage>
void Context::applyTables(core::CommandList& list) {
  const StageBindings& bound = state_.stage(kStage);
  if (!bound.shader) return;
  constexpr bool kCompute = kStage == Stage::Compute;
  const auto apply = [&](SlotKind kind, const auto& slots) {
    if (!(dirty_ & tableBit(kStage, kind))) return;
    const std::span<const uint8_t> used = bound.shader->slots(kind);
    if (used.empty()) return;
    const uint32_t index = tableIndex(kStage, kind);
    const std::span<core::Descriptor> table =
        kCompute ? list.allocateComputeTable(index, used.size()) : list.allocateTable(index, used.size());
    for (size_t i = 0; i < used.size(); ++i) table[i] = describe(slots[used[i]]);
  };
  apply(SlotKind::ConstantBuffer, bound.constantBuffers);
  apply(SlotKind::ShaderResource, bound.resources);
  apply(SlotKind::Sampler, bound.samplers);
  apply(SlotKind::UnorderedView, (kCompute ? state_.computeUnordered : state_.output.unordered).views);
}

inline void Context::prepareDraw(core::CommandList& list, bool indexed) {
  followBatch();
  // A bad index buffer must not stop the draws that ignore it.
  const uint64_t later = dirty_ & (indexed ? kComputeState : kComputeState | kIndexBuffer);
  if (const uint64_t fixed = dirty_ & kFixedState & ~later) applyFixedState(list, fixed);
  if (dirty_ & tableBits(Stage::Vertex)) applyTables<Stage::Vertex>(list);
  if (dirty_ & tableBits(Stage::Pixel)) applyTables<Stage::Pixel>(list);
  if (dirty_ & (tableBits(Stage::Hull) | tableBits(Stage::Domain) | tableBits(Stage::Geometry))) {
    applyTables<Stage::Hull>(list);
    applyTables<Stage::Domain>(list);
    applyTables<Stage::Geometry>(list);
  }
  dirty_ = later;
}

void Context::prepareDispatch(core::CommandList& list) {
  followBatch();
  if (dirty_ & kComputePipeline)
    list.setComputePipeline(&pipelines_.findCompute(state_.stage(Stage::Compute).shader.get()));
  applyTables<Stage::Compute>(list);
  dirty_ &= ~kComputeState;
}

template <typename Body>
void Context::recordWork(const char* call, bool readsIndices, Body&& body) {
  if (!debugLayer_) [[likely]]
    return record<com::kNoFloats>(call, body);
  recordChecked(call, readsIndices, body);
}

void Context::recordChecked(const char* call, bool readsIndices,
                            const std::function<void(core::CommandList&)>& body) {
  run(call, [&] {
    Buffer* indices = state_.input.indexBuffer.get();
    if (readsIndices && indices && std::exchange(indices->mayAwaitCopy, false))
      stream_.wait(stream_.serial());
    core::CommandList& list = stream_.list();
    const size_t before = list.commands().size();
    body(list);
    if (list.commands().size() > before)
      debugLayer_->checkCommand(call, list.commands().back(), state_, device().indexReader());
    stream_.endCall();
  });
}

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
  if (recording_) return defer(call, &Context::draw, call, arguments);
  recordWork(call, arguments.indexed, [&](core::CommandList& list) {
    prepareDraw(list, arguments.indexed);
    list.draw(arguments);
  });
}

void Context::DrawInstancedIndirect(ID3D11Buffer* arguments, UINT offset) {
  drawIndirect(__func__, false, arguments, offset);
}

void Context::DrawIndexedInstancedIndirect(ID3D11Buffer* arguments, UINT offset) {
  drawIndirect(__func__, true, arguments, offset);
}

void Context::drawIndirect(const char* call, bool indexed, ID3D11Buffer* arguments, UINT offset) {
  if (recording_) return defer(call, &Context::drawIndirect, call, indexed, arguments, offset);
  recordWork(call, false, [&](core::CommandList& list) {
    const core::IndirectArguments records =
        indirectArguments(device(), arguments, offset, (indexed ? 5 : 4) * sizeof(UINT));
    prepareDraw(list, indexed);
    list.drawIndirect(indexed, records);
  });
}

void Context::DrawAuto() {
  if (recording_) return defer(__func__, &Context::DrawAuto);
  recordWork(__func__, false, [&](core::CommandList& list) {
    const VertexBufferBinding& binding = state_.input.vertexBuffers[0];
    if (!binding.buffer || !(binding.buffer->flags().bind & D3D11_BIND_STREAM_OUTPUT)) {
      failInvalid(
          "Vertex buffer slot 0 must hold a buffer that was made with D3D11_BIND_STREAM_OUTPUT, and is no "
          "longer a stream output target.");
    }
    if (binding.offset >= binding.buffer->size()) return;
    prepareDraw(list, false);
    list.drawAuto(binding.buffer->filledSize());
  });
}

void Context::Dispatch(UINT x, UINT y, UINT z) {
  if (recording_) return defer(__func__, &Context::Dispatch, x, y, z);
  recordWork(__func__, false, [&](core::CommandList& list) {
    prepareDispatch(list);
    list.dispatch({x, y, z});
  });
}

void Context::DispatchIndirect(ID3D11Buffer* arguments, UINT offset) {
  if (recording_) return defer(__func__, &Context::DispatchIndirect, arguments, offset);
  recordWork(__func__, false, [&](core::CommandList& list) {
    const core::IndirectArguments records = indirectArguments(device(), arguments, offset, 3 * sizeof(UINT));
    prepareDispatch(list);
    list.dispatchIndirect(records);
  });
}

void Context::applyFixedState(core::CommandList& list, uint64_t dirty) {
  const InputBindings& input = state_.input;
  if (dirty & kPipeline) applyPipeline(list);
  if (dirty & kTargets) applyTargets(list);
  if (dirty & kViewports) applyViewports(list);
  if (dirty & kScissors)
    list.setScissors({state_.rasterizer.scissors.data(), state_.rasterizer.scissorCount});
  if (dirty & kTopology) {
    if (input.topology == D3D11_PRIMITIVE_TOPOLOGY_UNDEFINED)
      debug::refuse(debug::kNoTopology,
                    "No primitive topology is set, but drawing needs one. Call IASetPrimitiveTopology.");
    debug::refusingAs(debug::kNoTopology, [&] { list.setTopology(toCore<core::Topology>(input.topology)); });
  }
  if (dirty & kVertexBuffers) applyVertexBuffers(list);
  if (dirty & kIndexBuffer) {
    const Buffer* buffer = input.indexBuffer.get();
    list.setIndexBuffer(
        buffer ? core::IndexBufferView{buffer->range(input.indexOffset), toFormat(input.indexFormat)}
               : core::IndexBufferView{});
  }
  if (dirty & kBlendFactor) {
    const FloatGuard floats;
    list.setBlendConstant(state_.output.blendFactor);
  }
  if (dirty & kStencilReference)
    list.setStencilReference(static_cast<uint8_t>(state_.output.stencilReference));
  if (dirty & kStreamOutputs) applyStreamOutputs(list);
}

void Context::applyPipeline(core::CommandList& list) {
  const OutputBindings& output = state_.output;
  PipelineParts parts = {
      .inputLayout = state_.input.layout.get(),
      .rasterizer = state_.rasterizer.state.get(),
      .depthStencil = output.depthStencilState.get(),
      .blend = output.blendState.get(),
      .sampleMask = output.sampleMask,
  };
#pragma GCC unroll 5
  for (size_t i = 0; i < parts.shaders.size(); ++i) parts.shaders[i] = state_.stages[i].shader.get();
#pragma GCC unroll 8
  for (size_t i = 0; i < output.targets.size(); ++i) {
    if (!output.targets[i]) continue;
    const core::TargetView& target = output.targets[i]->target();
    parts.targetFormats[i] = target.format;
    parts.sampleCount = target.resource->desc().sampleCount;
  }
  if (output.depthStencil) {
    const core::TargetView& target = output.depthStencil->target();
    parts.depthFormat = target.format;
    parts.sampleCount = target.resource->desc().sampleCount;
    parts.readOnlyDepth = target.readOnlyDepth;
    parts.readOnlyStencil = target.readOnlyStencil;
  }
  list.setPipeline(&pipelines_.find(parts));
}

void Context::applyTargets(core::CommandList& list) {
  const OutputBindings& output = state_.output;
  core::RenderTargets targets;
  for (size_t i = 0; i < output.targets.size(); ++i) {
    if (output.targets[i]) targets.colors[i] = output.targets[i]->target();
  }
  if (output.depthStencil) targets.depthStencil = output.depthStencil->target();
  list.setRenderTargets(targets);
}

void Context::applyViewports(core::CommandList& list) {
  const FloatGuard floats;
  const RasterizerBindings& rasterizer = state_.rasterizer;
  if (device().GetFeatureLevel() >= D3D_FEATURE_LEVEL_11_0)
    return list.setViewports({rasterizer.viewports.data(), rasterizer.viewportCount});
  // Earlier levels have viewports of whole pixels.
  auto viewports = rasterizer.viewports;
  for (core::Viewport& each : viewports) {
    for (float* value : {&each.left, &each.top, &each.width, &each.height}) *value = std::trunc(*value);
  }
  list.setViewports({viewports.data(), rasterizer.viewportCount});
}

void Context::applyVertexBuffers(core::CommandList& list) {
  const InputBindings& input = state_.input;
  // Slots that ClearState has emptied may still be set in the list.
  appliedVertexBufferEnd_ = std::max(appliedVertexBufferEnd_, input.vertexBufferEnd);
  for (uint32_t slot = 0; slot < appliedVertexBufferEnd_; ++slot) {
    const VertexBufferBinding& binding = input.vertexBuffers[slot];
    core::VertexBufferView view;
    if (binding.buffer) view = {binding.buffer->range(binding.offset), binding.stride};
    list.setVertexBuffers(slot, {&view, 1});
  }
  appliedVertexBufferEnd_ = input.vertexBufferEnd;
}

void Context::applyStreamOutputs(core::CommandList& list) {
  std::array<core::StreamOutputView, core::kMaxStreams> views;
  size_t count = 0;
  for (size_t slot = 0; slot < views.size(); ++slot) {
    const Buffer* buffer = state_.streamOutputs[slot].get();
    if (!buffer) continue;
    views[slot] = {buffer->range(), buffer->filledSize()};
    count = slot + 1;
  }
  list.setStreamOutputs({views.data(), count});
}

}  // namespace weft::d3d11
