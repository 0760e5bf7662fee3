// Finding the slots that use a resource, so that nothing is read or written twice while it is written.
#include "api/d3d11/bindings.h"

namespace weft::d3d11 {
namespace {

bool uses(const View* view, const Resource& resource, const Footprint& part) {
  return view && &view->resource() == &resource && view->footprint().overlaps(part);
}

bool uses(const Buffer* buffer, const Resource& resource, const Footprint&) { return buffer == &resource; }

/// Calls `visit` with each output slot that can hold a resource with these flags, and the slot's Dirty bits.
template <typename AnyBindings, typename Visit>
void forEachOutput(AnyBindings& bindings, UINT bind, Visit visit) {
  auto& output = bindings.output;
  if (bind & D3D11_BIND_RENDER_TARGET) {
    for (auto& slot : output.targets) visit(slot, kTargets | kPipeline);
  }
  if (bind & D3D11_BIND_DEPTH_STENCIL) visit(output.depthStencil, kTargets | kPipeline);
  if (bind & D3D11_BIND_UNORDERED_ACCESS) {
    for (auto* unordered : {&output.unordered, &bindings.computeUnordered}) {
      for (auto& slot : std::span(unordered->views).first(unordered->end))
        visit(slot, tableBits(SlotKind::UnorderedView));
    }
  }
  if (bind & D3D11_BIND_STREAM_OUTPUT) {
    for (auto& slot : bindings.streamOutputs) visit(slot, kStreamOutputs);
  }
}

}  // namespace

void failSlots(UINT first, UINT count, size_t limit) {
  failInvalid("The call names {} slots from slot {} on, but there are only {}.", count, first, limit);
}

bool Bindings::anyOutputWrites(const Resource& resource, const Footprint& part) const {
  bool found = false;
  forEachOutput(*this, resource.flags().bind,
                [&](const auto& slot, uint64_t) { found |= uses(slot.get(), resource, part); });
  return found;
}

uint64_t Bindings::unbindOutputs(const Resource& resource, const Footprint& part, const void* except) {
  uint64_t dirty = 0;
  forEachOutput(*this, resource.flags().bind, [&](auto& slot, uint64_t bits) {
    if (&slot != except && uses(slot.get(), resource, part) && slot.reset()) dirty |= bits;
  });
  return dirty;
}

uint64_t Bindings::unbindInputs(const Resource& resource, const Footprint& part) {
  uint64_t dirty = 0;
  const auto unbind = [&](auto& slot, uint64_t bits) {
    if (uses(slot.get(), resource, part) && slot.reset()) dirty |= bits;
  };
  const UINT bind = resource.flags().bind;
  if (bind & D3D11_BIND_VERTEX_BUFFER) {
    for (VertexBufferBinding& binding : input.vertexBuffers) unbind(binding.buffer, kVertexBuffers);
  }
  if (bind & D3D11_BIND_INDEX_BUFFER) unbind(input.indexBuffer, kIndexBuffer);
  for (size_t i = 0; i < stages.size(); ++i) {
    const auto each = static_cast<shader::Stage>(i);
    if (bind & D3D11_BIND_SHADER_RESOURCE) {
      for (auto& slot : std::span(stages[i].resources).first(stages[i].resourceEnd))
        unbind(slot, tableBit(each, SlotKind::ShaderResource));
    }
    if (bind & D3D11_BIND_CONSTANT_BUFFER) {
      for (ConstantBufferBinding& binding : stages[i].constantBuffers)
        unbind(binding.buffer, tableBit(each, SlotKind::ConstantBuffer));
    }
  }
  return dirty;
}

}  // namespace weft::d3d11
