// The calls of a command list that set state, draw and dispatch.
#include <algorithm>
#include <bit>

#include "api/d3d12/command_list.h"
#include "api/d3d12/descriptor_heap.h"
#include "core/checks.h"

namespace weft::d3d12 {
namespace {

using shader::RootParameterType;

/// Viewports or scissor rectangles, as the core's structure of the same layout.
template <typename Core, typename Given>
std::array<Core, core::kMaxViewports> perViewport(const Given* given, UINT count, const char* name) {
  if (count > core::kMaxViewports)
    failInvalid("The {} has {} elements; the limit is {}.", name, count, core::kMaxViewports);
  std::array<Core, core::kMaxViewports> values;
  std::ranges::transform(arrayOf(given, count, name), values.begin(),
                         [](const Given& value) { return std::bit_cast<Core>(value); });
  return values;
}

struct GivenHeaps {
  const DescriptorHeap* views = nullptr;
  const DescriptorHeap* samplers = nullptr;
};

GivenHeaps checkedHeaps(const Device& device, std::span<ID3D12DescriptorHeap* const> given) {
  GivenHeaps heaps;
  for (ID3D12DescriptorHeap* pointer : given) {
    const DescriptorHeap& heap = required(DescriptorHeap::from(pointer), "descriptor heap");
    checkOwner(device, heap, "descriptor heap");
    if (!heap.shaderVisible())
      debug::refuse(kBadHeaps,
                    "The {} was made without D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE, so it cannot be set.",
                    label("heap", heap.watched().get()));
    const DescriptorHeap*& slot =
        heap.type() == D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER ? heaps.samplers : heaps.views;
    if (slot) {
      debug::refuse(
          kBadHeaps,
          "Two heaps have the same type, but only one of each can be set. Put the descriptors of the {} "
          "into the {}.",
          label("second heap", heap.watched().get()), label("first heap", slot->watched().get()));
    }
    slot = &heap;
  }
  return heaps;
}

const std::shared_ptr<DescriptorStore>& storeOf(const DescriptorHeap* heap) {
  static const std::shared_ptr<DescriptorStore> kNone;
  return heap ? heap->store() : kNone;
}

}  // namespace

void CommandList::setPipeline(ID3D12PipelineState* state) {
  const std::shared_ptr<const Pipeline>& pipeline = PipelineState::pipelineOf(device(), state);
  if (!isBundle()) return encoder_->setPipeline(pipeline);  // Spares the reference count.
  encode([pipeline](Encoder& encoder) { encoder.setPipeline(pipeline); });
}

void CommandList::SetPipelineState(ID3D12PipelineState* state) {
  record<com::kNoFloats>(__func__, kShading, [&] { setPipeline(state); });
}

void CommandList::SetDescriptorHeaps(UINT count, ID3D12DescriptorHeap* const* heaps) {
  record(__func__, kShading, [&] {
    const GivenHeaps given = checkedHeaps(device(), arrayOf(heaps, count, "array of heaps"));
    if (!isBundle()) {
      recording_->keep(storeOf(given.views));
      recording_->keep(storeOf(given.samplers));
      encoder_->heaps() = {storeOf(given.views).get(), storeOf(given.samplers).get()};
      if (log_) log_->setHeaps(given.views, given.samplers);
      return;
    }
    encode([views = storeOf(given.views), samplers = storeOf(given.samplers)](Encoder& encoder) {
      const BoundHeaps& bound = encoder.heaps();
      if ((views && views.get() != bound.views) || (samplers && samplers.get() != bound.samplers))
        debug::refuse(kBundleHeaps,
                      "The bundle sets other descriptor heaps than this list has; set the same ones first.");
    });
  });
}

void CommandList::setRootSignature(const char* call, BindPoint point, ID3D12RootSignature* signature) {
  record<com::kNoFloats>(call, typesOf(point), [&] {
    encode([point, layout = RootSignature::layoutOf(device(), signature)](Encoder& encoder) {
      encoder.recording().keep(layout);
      encoder.arguments(point).setLayout(layout.get());
    });
  });
}

void CommandList::setRootTable(const char* call, BindPoint point, UINT index,
                               D3D12_GPU_DESCRIPTOR_HANDLE handle) {
  record<com::kNoFloats>(call, typesOf(point), [&] {
    encode([=](Encoder& encoder) {
      encoder.arguments(point).setTable(encoder.device(), encoder.heaps(), index, handle);
    });
  });
}

void CommandList::setRootConstants(const char* call, BindPoint point, UINT index, UINT count,
                                   const void* values, UINT offset) {
  record<com::kNoFloats>(call, typesOf(point), [&] {
    core::checkRange("The number of constants", count, 0, shader::kMaxRootWords);
    const std::span<const std::byte> words = lasting(
        arrayOf(static_cast<const std::byte*>(values), count * sizeof(uint32_t), "array of constants"));
    encode([=](Encoder& encoder) { encoder.arguments(point).setConstants(index, offset, words); });
  });
}

void CommandList::setRootAddress(const char* call, BindPoint point, RootParameterType type, UINT index,
                                 D3D12_GPU_VIRTUAL_ADDRESS address) {
  record<com::kNoFloats>(call, typesOf(point), [&] {
    encode([=](Encoder& encoder) {
      encoder.arguments(point).setAddress(encoder.recording(), type, index, address);
    });
  });
}

void CommandList::IASetPrimitiveTopology(D3D12_PRIMITIVE_TOPOLOGY topology) {
  record<com::kNoFloats>(__func__, kGraphics, [&] {
    encode([value = toCore<core::Topology>(topology)](Encoder& encoder) { encoder.setTopology(value); });
  });
}

void CommandList::IASetIndexBuffer(const D3D12_INDEX_BUFFER_VIEW* view) {
  record<com::kNoFloats>(__func__, kGraphics, [&] {
    encode([given = view ? *view : D3D12_INDEX_BUFFER_VIEW()](Encoder& encoder) {
      encoder.commands().setIndexBuffer(encoder.recording().keepView(given));
    });
  });
}

void CommandList::IASetVertexBuffers(UINT firstSlot, UINT count, const D3D12_VERTEX_BUFFER_VIEW* views) {
  record<com::kNoFloats>(__func__, kGraphics, [&] {
    core::checkRange("The end of the vertex buffer slots", uint64_t{firstSlot} + count, 0,
                     core::kMaxVertexBuffers);
    for (UINT i = 0; i < count; ++i) {
      encode([slot = firstSlot + i, given = views ? views[i] : D3D12_VERTEX_BUFFER_VIEW()](Encoder& encoder) {
        const core::VertexBufferView view = encoder.recording().keepView(given);
        encoder.commands().setVertexBuffers(slot, {&view, 1});
      });
    }
  });
}

void CommandList::SOSetTargets(UINT firstSlot, UINT count, const D3D12_STREAM_OUTPUT_BUFFER_VIEW* views) {
  record(__func__, kDirect, [&] {
    core::checkRange("The end of the stream output slots", uint64_t{firstSlot} + count, 0, core::kMaxStreams);
    for (UINT i = 0; i < count; ++i) {
      core::StreamOutputView view;
      if (views && views[i].SizeInBytes != 0 && views[i].BufferLocation != 0) {
        const auto size = static_cast<uint32_t>(std::min<uint64_t>(views[i].SizeInBytes, UINT32_MAX));
        view = {recording_->keepBufferAt(views[i].BufferLocation, size).range,
                recording_->keepWordAt(views[i].BufferFilledSizeLocation, "The count of streamed bytes")};
      }
      encoder_->setStreamOutput(firstSlot + i, view);
    }
  });
}

void CommandList::RSSetViewports(UINT count, const D3D12_VIEWPORT* viewports) {
  record(__func__, kDirect, [&] {
    const auto values = perViewport<core::Viewport>(viewports, count, "array of viewports");
    encoder_->commands().setViewports({values.data(), count});
  });
}

void CommandList::RSSetScissorRects(UINT count, const D3D12_RECT* rects) {
  record<com::kNoFloats>(__func__, kDirect, [&] {
    const auto values = perViewport<core::Rect>(rects, count, "array of rectangles");
    encoder_->commands().setScissors({values.data(), count});
  });
}

void CommandList::OMSetBlendFactor(const FLOAT factor[4]) {
  record(__func__, kGraphics, [&] {
    std::array<float, 4> constant = core::DrawState().blendConstant;
    if (factor) std::copy_n(factor, constant.size(), constant.begin());
    encode([constant](Encoder& encoder) { encoder.commands().setBlendConstant(constant); });
  });
}

void CommandList::OMSetStencilRef(UINT reference) {
  record<com::kNoFloats>(__func__, kGraphics, [&] {
    encode(
        [=](Encoder& encoder) { encoder.commands().setStencilReference(static_cast<uint8_t>(reference)); });
  });
}

void CommandList::OMSetRenderTargets(UINT count, const D3D12_CPU_DESCRIPTOR_HANDLE* handles, BOOL contiguous,
                                     const D3D12_CPU_DESCRIPTOR_HANDLE* depthStencil) {
  record(__func__, kDirect, [&] {
    core::checkRange("The number of render targets", count, 0, core::kMaxRenderTargets);
    if (count > 0) required(handles, "array of handles");
    core::RenderTargets targets;
    for (UINT slot = 0; slot < count; ++slot) {
      const SIZE_T handle = contiguous ? handles->ptr + slot * DescriptorHeap::kIncrement : handles[slot].ptr;
      targets.colors[slot] = encoder_->recording().keepTarget({handle}, D3D12_DESCRIPTOR_HEAP_TYPE_RTV);
    }
    if (depthStencil)
      targets.depthStencil = encoder_->recording().keepTarget(*depthStencil, D3D12_DESCRIPTOR_HEAP_TYPE_DSV);
    encoder_->setTargets(targets);
  });
}

void CommandList::DrawInstanced(UINT count, UINT instanceCount, UINT first, UINT firstInstance) {
  record<com::kNoFloats>(__func__, kGraphics, [&] {
    encode([=](Encoder& encoder) { encoder.draw({false, count, first, 0, instanceCount, firstInstance}); });
  });
}

void CommandList::DrawIndexedInstanced(UINT count, UINT instanceCount, UINT first, INT baseVertex,
                                       UINT firstInstance) {
  record<com::kNoFloats>(__func__, kGraphics, [&] {
    encode([=](Encoder& encoder) {
      encoder.draw({true, count, first, baseVertex, instanceCount, firstInstance});
    });
  });
}

void CommandList::Dispatch(UINT x, UINT y, UINT z) {
  record<com::kNoFloats>(__func__, kShading,
                         [&] { encode([=](Encoder& encoder) { encoder.dispatch({x, y, z}); }); });
}

}  // namespace weft::d3d12
