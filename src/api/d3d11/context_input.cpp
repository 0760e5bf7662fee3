// The input assembler's bindings.
#include "api/d3d11/context.h"

namespace weft::d3d11 {

void Context::IASetInputLayout(ID3D11InputLayout* layout) {
  run<com::kNoFloats>(__func__, [&] {
    auto* object = unwrap<InputLayout>(device(), layout);
    remember(&Context::IASetInputLayout, object);
    if (state_.input.layout.reset(object)) dirty_ |= kPipeline;
  });
}

void Context::IASetVertexBuffers(UINT first, UINT count, ID3D11Buffer* const* buffers, const UINT* strides,
                                 const UINT* offsets) {
  const char* call = __func__;
  run<com::kNoFloats>(call, [&] {
    checkSlots(first, count, state_.input.vertexBuffers.size());
    for (UINT i = 0; buffers && i < count; ++i) {
      if (unwrap<Buffer>(device(), buffers[i]) && (!strides || !offsets))
        failInvalid("The array of strides or of offsets is null.");
    }
    remember(&Context::IASetVertexBuffers, first, count, Array(buffers, count), Array(strides, count),
             Array(offsets, count));
    state_.input.vertexBufferEnd = std::max(state_.input.vertexBufferEnd, first + count);
    for (UINT i = 0; i < count; ++i) {
      Buffer* buffer =
          inputBuffer(call, buffers ? buffers[i] : nullptr, D3D11_BIND_VERTEX_BUFFER, "VERTEX_BUFFER");
      const UINT stride = strides ? strides[i] : 0;
      const UINT offset = offsets ? offsets[i] : 0;
      VertexBufferBinding& binding = state_.input.vertexBuffers[first + i];
      if (binding.buffer.reset(buffer) || binding.stride != stride || binding.offset != offset)
        dirty_ |= kVertexBuffers;
      binding.stride = stride;
      binding.offset = offset;
    }
  });
}

void Context::IASetIndexBuffer(ID3D11Buffer* buffer, DXGI_FORMAT format, UINT offset) {
  const char* call = __func__;
  run<com::kNoFloats>(call, [&] {
    remember(&Context::IASetIndexBuffer, unwrap<Buffer>(device(), buffer), format, offset);
    const bool replaced =
        state_.input.indexBuffer.reset(inputBuffer(call, buffer, D3D11_BIND_INDEX_BUFFER, "INDEX_BUFFER"));
    if (replaced || state_.input.indexFormat != format || state_.input.indexOffset != offset)
      dirty_ |= kIndexBuffer;
    state_.input.indexFormat = format;
    state_.input.indexOffset = offset;
  });
}

void Context::IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY topology) {
  setTopology(__func__, number(topology));
}

void Context::setTopology(const char* call, uint32_t topology) {
  run<com::kNoFloats>(call, [&] {
    remember(&Context::setTopology, call, topology);
    if (std::exchange(state_.input.topology, topology) != topology) dirty_ |= kTopology;
  });
}

void Context::IAGetInputLayout(ID3D11InputLayout** layout) {
  const auto lock = lock_.protect();
  state_.input.layout.shareTo(layout);
}

void Context::IAGetVertexBuffers(UINT first, UINT count, ID3D11Buffer** buffers, UINT* strides,
                                 UINT* offsets) {
  const auto lock = lock_.protect();
  const VertexBufferBinding empty;
  for (size_t i = 0; i < count; ++i) {
    const VertexBufferBinding& binding =
        first + i < state_.input.vertexBuffers.size() ? state_.input.vertexBuffers[first + i] : empty;
    if (buffers) binding.buffer.shareTo(&buffers[i]);
    if (strides) strides[i] = binding.stride;
    if (offsets) offsets[i] = binding.offset;
  }
}

void Context::IAGetIndexBuffer(ID3D11Buffer** buffer, DXGI_FORMAT* format, UINT* offset) {
  const auto lock = lock_.protect();
  state_.input.indexBuffer.shareTo(buffer);
  if (format) *format = state_.input.indexFormat;
  if (offset) *offset = state_.input.indexOffset;
}

void Context::IAGetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY* topology) {
  const auto lock = lock_.protect();
  if (topology) *topology = static_cast<D3D11_PRIMITIVE_TOPOLOGY>(state_.input.topology);
}

}  // namespace weft::d3d11
