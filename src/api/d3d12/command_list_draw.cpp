// The calls of a command list that set state, draw and dispatch.
#include <algorithm>
#include <bit>

#include "api/d3d12/arguments.h"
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

BoundHeaps checkedHeaps(std::span<ID3D12DescriptorHeap* const> given) {
  BoundHeaps heaps;
  for (ID3D12DescriptorHeap* pointer : given) {
    const DescriptorHeap& heap = required(DescriptorHeap::from(pointer), "descriptor heap");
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

}  // namespace

void CommandList::setPipeline(ID3D12PipelineState* state) {
  const std::shared_ptr<const Pipeline>& pipeline = PipelineState::pipelineOf(device(), state);
  if (!isBundle()) return encoder_->setPipeline(pipeline);  // Spares the reference count.
  encode([pipeline](Encoder& encoder) { encoder.setPipeline(pipeline); });
}

void CommandList::SetPipelineState(ID3D12PipelineState* state) {
  record(__func__, kShading, [&] { setPipeline(state); });
}

void CommandList::SetDescriptorHeaps(UINT count, ID3D12DescriptorHeap* const* heaps) {
  record(__func__, kShading, [&] {
    const BoundHeaps given = checkedHeaps(arrayOf(heaps, count, "array of heaps"));
    if (!isBundle()) {
      encoder_->heaps() = given;
      if (log_) log_->setHeaps(given.views, given.samplers);
      for (const DescriptorHeap* heap : {given.views, given.samplers}) {
        if (heap) encoder_->recording().keep(heap->descriptors());
      }
      return;
    }
    encode([given](Encoder& encoder) {
      const BoundHeaps& bound = encoder.heaps();
      if ((given.views && given.views != bound.views) || (given.samplers && given.samplers != bound.samplers))
        debug::refuse(kBundleHeaps,
                      "The bundle sets other descriptor heaps than this list has; set the same ones first.");
    });
  });
}

void CommandList::setRootSignature(const char* call, BindPoint point, ID3D12RootSignature* signature) {
  record(call, typesOf(point), [&] {
    encode([point, layout = RootSignature::layoutOf(device(), signature)](Encoder& encoder) {
      encoder.recording().keep(layout);
      encoder.arguments(point).setLayout(layout.get());
    });
  });
}

void CommandList::setRootTable(const char* call, BindPoint point, UINT index,
                               D3D12_GPU_DESCRIPTOR_HANDLE handle) {
  record(call, typesOf(point), [&] {
    encode([=](Encoder& encoder) {
      encoder.arguments(point).setTable(encoder.device(), encoder.heaps(), index, handle);
    });
  });
}

void CommandList::setRootConstants(const char* call, BindPoint point, UINT index, UINT count,
                                   const void* values, UINT offset) {
  record(call, typesOf(point), [&] {
    core::checkRange("The number of constants", count, 0, shader::kMaxRootWords);
    const std::span<const std::byte> words = lasting(
        arrayOf(static_cast<const std::byte*>(values), count * sizeof(uint32_t), "array of constants"));
    encode([=](Encoder& encoder) { encoder.arguments(point).setConstants(index, offset, words); });
  });
}

void CommandList::setRootAddress(const char* call, BindPoint point, RootParameterType type, UINT index,
                                 D3D12_GPU_VIRTUAL_ADDRESS address) {
  record(call, typesOf(point), [&] {
    encode([=](Encoder& encoder) {
      encoder.arguments(point).setAddress(encoder.recording(), type, index, address);
    });
  });
}

void CommandList::SetGraphicsRootSignature(ID3D12RootSignature* signature) {
  setRootSignature(__func__, BindPoint::Graphics, signature);
}

void CommandList::SetGraphicsRootDescriptorTable(UINT index, D3D12_GPU_DESCRIPTOR_HANDLE handle) {
  setRootTable(__func__, BindPoint::Graphics, index, handle);
}

void CommandList::SetGraphicsRoot32BitConstant(UINT index, UINT value, UINT offset) {
  setRootConstants(__func__, BindPoint::Graphics, index, 1, &value, offset);
}

void CommandList::SetGraphicsRoot32BitConstants(UINT index, UINT count, const void* values, UINT offset) {
  setRootConstants(__func__, BindPoint::Graphics, index, count, values, offset);
}

void CommandList::SetGraphicsRootConstantBufferView(UINT index, D3D12_GPU_VIRTUAL_ADDRESS address) {
  setRootAddress(__func__, BindPoint::Graphics, RootParameterType::Cbv, index, address);
}

void CommandList::SetGraphicsRootShaderResourceView(UINT index, D3D12_GPU_VIRTUAL_ADDRESS address) {
  setRootAddress(__func__, BindPoint::Graphics, RootParameterType::Srv, index, address);
}

void CommandList::SetGraphicsRootUnorderedAccessView(UINT index, D3D12_GPU_VIRTUAL_ADDRESS address) {
  setRootAddress(__func__, BindPoint::Graphics, RootParameterType::Uav, index, address);
}

void CommandList::SetComputeRootSignature(ID3D12RootSignature* signature) {
  setRootSignature(__func__, BindPoint::Compute, signature);
}

void CommandList::SetComputeRootDescriptorTable(UINT index, D3D12_GPU_DESCRIPTOR_HANDLE handle) {
  setRootTable(__func__, BindPoint::Compute, index, handle);
}

void CommandList::SetComputeRoot32BitConstant(UINT index, UINT value, UINT offset) {
  setRootConstants(__func__, BindPoint::Compute, index, 1, &value, offset);
}

void CommandList::SetComputeRoot32BitConstants(UINT index, UINT count, const void* values, UINT offset) {
  setRootConstants(__func__, BindPoint::Compute, index, count, values, offset);
}

void CommandList::SetComputeRootConstantBufferView(UINT index, D3D12_GPU_VIRTUAL_ADDRESS address) {
  setRootAddress(__func__, BindPoint::Compute, RootParameterType::Cbv, index, address);
}

void CommandList::SetComputeRootShaderResourceView(UINT index, D3D12_GPU_VIRTUAL_ADDRESS address) {
  setRootAddress(__func__, BindPoint::Compute, RootParameterType::Srv, index, address);
}

void CommandList::SetComputeRootUnorderedAccessView(UINT index, D3D12_GPU_VIRTUAL_ADDRESS address) {
  setRootAddress(__func__, BindPoint::Compute, RootParameterType::Uav, index, address);
}

void CommandList::IASetPrimitiveTopology(D3D12_PRIMITIVE_TOPOLOGY topology) {
  record(__func__, kGraphics, [&] {
    encode([value = toCore<core::Topology>(topology)](Encoder& encoder) { encoder.setTopology(value); });
  });
}

void CommandList::IASetIndexBuffer(const D3D12_INDEX_BUFFER_VIEW* view) {
  record(__func__, kGraphics, [&] {
    encode([given = view ? *view : D3D12_INDEX_BUFFER_VIEW()](Encoder& encoder) {
      encoder.commands().setIndexBuffer(encoder.recording().keepView(given));
    });
  });
}

void CommandList::IASetVertexBuffers(UINT firstSlot, UINT count, const D3D12_VERTEX_BUFFER_VIEW* views) {
  record(__func__, kGraphics, [&] {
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
      if (views && views[i].SizeInBytes != 0) {
        const auto size = static_cast<uint32_t>(std::min<uint64_t>(views[i].SizeInBytes, UINT32_MAX));
        view = {recording_->keepBufferAt(views[i].BufferLocation, size),
                recording_->keepBufferAt(views[i].BufferFilledSizeLocation, sizeof(uint32_t))};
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
  record(__func__, kDirect, [&] {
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
  record(__func__, kGraphics, [&] {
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
  record(__func__, kGraphics, [&] {
    encode([=](Encoder& encoder) { encoder.draw({false, count, first, 0, instanceCount, firstInstance}); });
  });
}

void CommandList::DrawIndexedInstanced(UINT count, UINT instanceCount, UINT first, INT baseVertex,
                                       UINT firstInstance) {
  record(__func__, kGraphics, [&] {
    encode([=](Encoder& encoder) {
      encoder.draw({true, count, first, baseVertex, instanceCount, firstInstance});
    });
  });
}

void CommandList::Dispatch(UINT x, UINT y, UINT z) {
  record(__func__, kShading, [&] { encode([=](Encoder& encoder) { encoder.dispatch({x, y, z}); }); });
}

}  // namespace weft::d3d12
