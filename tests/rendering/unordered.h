// A fixture with short ways to make unordered access views and to run compute shaders on them.
#pragma once

#include "support/fixture.h"

namespace weft::test {

using Words = std::vector<uint32_t>;

struct Unordered {
  ComPtr<ID3D11Resource> resource;
  ComPtr<ID3D11UnorderedAccessView> view;
};

/// `value(0)` to `value(count - 1)`.
template <typename Function>
auto tabulate(uint32_t count, const Function& value) {
  std::vector<decltype(value(0U))> values(count);
  for (uint32_t i = 0; i < count; ++i) values[i] = value(i);
  return values;
}

class UnorderedTest : public AdapterTest {
 protected:
  Unordered makeUnordered(ID3D11Resource* resource, const D3D11_UNORDERED_ACCESS_VIEW_DESC* desc = nullptr) {
    Unordered made = {resource};
    check(device->CreateUnorderedAccessView(resource, desc, &made.view));
    return made;
  }

  /// A view of the whole of a new buffer: structured if it has no format, and raw if `flags` say so.
  Unordered makeElements(Bytes contents, UINT elementBytes, DXGI_FORMAT format = DXGI_FORMAT_UNKNOWN,
                         UINT flags = 0) {
    CD3D11_BUFFER_DESC desc(contents.size, D3D11_BIND_UNORDERED_ACCESS | D3D11_BIND_SHADER_RESOURCE);
    if (format == DXGI_FORMAT_UNKNOWN) {
      desc.MiscFlags = D3D11_RESOURCE_MISC_BUFFER_STRUCTURED;
      desc.StructureByteStride = elementBytes;
    }
    if (flags == D3D11_BUFFER_UAV_FLAG_RAW) desc.MiscFlags = D3D11_RESOURCE_MISC_BUFFER_ALLOW_RAW_VIEWS;
    const D3D11_SUBRESOURCE_DATA data = {contents.data};
    ComPtr<ID3D11Buffer> buffer;
    check(device->CreateBuffer(&desc, &data, &buffer));
    D3D11_UNORDERED_ACCESS_VIEW_DESC view = {format, D3D11_UAV_DIMENSION_BUFFER};
    view.Buffer = {0, contents.size / elementBytes, flags};
    return makeUnordered(buffer.Get(), &view);
  }
  Unordered makeWords(const Words& words, UINT flags = 0) {
    return makeElements(words, 4, DXGI_FORMAT_UNKNOWN, flags);
  }
  Unordered makeRaw(const Words& words) {
    return makeElements(words, 4, DXGI_FORMAT_R32_TYPELESS, D3D11_BUFFER_UAV_FLAG_RAW);
  }
  Unordered makeImage(UINT width, UINT height, DXGI_FORMAT format, const std::vector<Bytes>& texels = {}) {
    constexpr UINT kBindings =
        D3D11_BIND_UNORDERED_ACCESS | D3D11_BIND_SHADER_RESOURCE | D3D11_BIND_RENDER_TARGET;
    return makeUnordered(
        makeTexture(CD3D11_TEXTURE2D_DESC(format, width, height, 1, 1, kBindings), texels).Get());
  }

  /// Binds the views from u0 on, with counters of `count`, and runs `main`.
  void dispatch(const std::string& source, const std::vector<Unordered>& views,
                std::array<UINT, 3> groups = {1, 1, 1}, UINT count = 0) {
    const ComPtr<ID3DBlob> bytecode = compile(source, "main", "cs_5_0");
    ComPtr<ID3D11ComputeShader> shader;
    check(device->CreateComputeShader(bytecode->GetBufferPointer(), bytecode->GetBufferSize(), nullptr,
                                      &shader));
    context->CSSetShader(shader.Get(), nullptr, 0);
    for (UINT slot = 0; slot < views.size(); ++slot)
      context->CSSetUnorderedAccessViews(slot, 1, views[slot].view.GetAddressOf(), &count);
    context->Dispatch(groups[0], groups[1], groups[2]);
    const std::vector<ID3D11UnorderedAccessView*> none(views.size());
    context->CSSetUnorderedAccessViews(0, none.size(), none.data(), nullptr);
  }

  template <typename T = uint32_t>
  std::vector<T> contents(const Unordered& unordered, UINT subresource = 0) {
    return read(unordered.resource.Get(), subresource).all<T>();
  }
};

}  // namespace weft::test
