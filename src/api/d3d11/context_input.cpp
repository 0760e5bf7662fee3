// The input assembler's bindings.
#include "api/d3d11/context.h"

namespace weft::d3d11 {

void Context::IASetInputLayout(ID3D11InputLayout* layout) {
  com::guard(__func__, [&] {
    if (input_.layout.reset(unwrap<InputLayout>(device(), layout))) dirty_ |= kPipeline;
  });
}

void Context::IASetVertexBuffers(UINT first, UINT count, ID3D11Buffer* const* buffers, const UINT* strides,
                                 const UINT* offsets) {
  const char* call = __func__;
  com::guard(call, [&] {
    checkSlots(first, count, input_.vertexBuffers.size());
    input_.vertexBufferEnd = std::max(input_.vertexBufferEnd, first + count);
    for (UINT i = 0; i < count; ++i) {
      Buffer* buffer =
          bindableBuffer(call, buffers ? buffers[i] : nullptr, D3D11_BIND_VERTEX_BUFFER, "VERTEX_BUFFER");
      if (buffer && (!strides || !offsets)) failNull("array of strides or of offsets");
      const UINT stride = strides ? strides[i] : 0;
      const UINT offset = offsets ? offsets[i] : 0;
      VertexBufferBinding& binding = input_.vertexBuffers[first + i];
      if (binding.buffer.reset(buffer) || binding.stride != stride || binding.offset != offset)
        dirty_ |= kVertexBuffers;
      binding.stride = stride;
      binding.offset = offset;
    }
  });
}

void Context::IASetIndexBuffer(ID3D11Buffer* buffer, DXGI_FORMAT format, UINT offset) {
  const char* call = __func__;
  com::guard(call, [&] {
    const bool replaced =
        input_.indexBuffer.reset(bindableBuffer(call, buffer, D3D11_BIND_INDEX_BUFFER, "INDEX_BUFFER"));
    if (replaced || input_.indexFormat != format || input_.indexOffset != offset) dirty_ |= kIndexBuffer;
    input_.indexFormat = format;
    input_.indexOffset = offset;
  });
}

void Context::IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY topology) {
  if (std::exchange(input_.topology, topology) != topology) dirty_ |= kTopology;
}

void Context::IAGetInputLayout(ID3D11InputLayout** layout) { input_.layout.shareTo(layout); }

void Context::IAGetVertexBuffers(UINT first, UINT count, ID3D11Buffer** buffers, UINT* strides,
                                 UINT* offsets) {
  const VertexBufferBinding empty;
  for (size_t i = 0; i < count; ++i) {
    const VertexBufferBinding& binding =
        first + i < input_.vertexBuffers.size() ? input_.vertexBuffers[first + i] : empty;
    if (buffers) binding.buffer.shareTo(&buffers[i]);
    if (strides) strides[i] = binding.stride;
    if (offsets) offsets[i] = binding.offset;
  }
}

void Context::IAGetIndexBuffer(ID3D11Buffer** buffer, DXGI_FORMAT* format, UINT* offset) {
  input_.indexBuffer.shareTo(buffer);
  if (format) *format = input_.indexFormat;
  if (offset) *offset = input_.indexOffset;
}

void Context::IAGetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY* topology) {
  if (topology) *topology = input_.topology;
}

}  // namespace weft::d3d11
