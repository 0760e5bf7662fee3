// Making and reading textures of any dimension, with all their subresources packed one after another.
#pragma once

#include <algorithm>

#include "support/renderer.h"

namespace weft::test {

struct AnyTexture {
  UINT axes = 2;
  DXGI_FORMAT format = DXGI_FORMAT_R32_UINT;
  std::array<UINT, 3> size = {1, 1, 1};
  UINT slices = 1;
  UINT mips = 1;
  UINT blockEdge = 1;
  UINT miscFlags = 0;

  UINT subresources() const { return slices * mips; }
  /// In texels, or blocks.
  UINT edge(UINT axis, UINT subresource) const {
    const UINT texels = std::max(size[axis] >> subresource % mips, 1U);
    return axis < 2 ? (texels + blockEdge - 1) / blockEdge : texels;
  }
  UINT rowBytes(UINT subresource) const { return edge(0, subresource) * texelBytes(format); }
  /// The bytes before a subresource.
  size_t start(UINT subresource) const {
    size_t bytes = 0;
    for (UINT i = 0; i < subresource; ++i) bytes += size_t{rowBytes(i)} * edge(1, i) * edge(2, i);
    return bytes;
  }

  /// With no bind flags, it is for staging.
  ComPtr<ID3D11Resource> make(Renderer& renderer, UINT bindFlags, const void* contents) const {
    std::vector<D3D11_SUBRESOURCE_DATA> data(subresources());
    for (UINT i = 0; i < data.size(); ++i)
      data[i] = {static_cast<const uint8_t*>(contents) + start(i), rowBytes(i), rowBytes(i) * edge(1, i)};
    const D3D11_USAGE usage = bindFlags != 0 ? D3D11_USAGE_DEFAULT : D3D11_USAGE_STAGING;
    const UINT access = bindFlags != 0 ? 0 : D3D11_CPU_ACCESS_READ;
    const auto create =
        [&]<typename Desc, typename Texture>(
            HRESULT (ID3D11Device::*method)(const Desc*, const D3D11_SUBRESOURCE_DATA*, Texture**),
            const std::type_identity_t<Desc>& desc) -> ComPtr<ID3D11Resource> {
      ComPtr<Texture> texture;
      check((renderer.device.Get()->*method)(&desc, data.data(), &texture));
      return texture;
    };
    const auto [width, height, depth] = size;
    if (axes == 1)
      return create(&ID3D11Device::CreateTexture1D, {width, mips, slices, format, usage, bindFlags, access});
    if (axes == 3)
      return create(&ID3D11Device::CreateTexture3D,
                    {width, height, depth, mips, format, usage, bindFlags, access});
    return create(&ID3D11Device::CreateTexture2D,
                  {width, height, mips, slices, format, {1, 0}, usage, bindFlags, access, miscFlags});
  }

  void read(Renderer& renderer, ID3D11Resource* texture, void* contents) const {
    const ComPtr<ID3D11Resource> staging = make(renderer, 0, contents);
    renderer.context->CopyResource(staging.Get(), texture);
    auto* out = static_cast<uint8_t*>(contents);
    for (UINT i = 0; i < subresources(); ++i) {
      D3D11_MAPPED_SUBRESOURCE mapped;
      check(renderer.context->Map(staging.Get(), i, D3D11_MAP_READ, 0, &mapped));
      for (size_t z = 0; z < edge(2, i); ++z) {
        for (size_t y = 0; y < edge(1, i); ++y) {
          const auto* row =
              static_cast<const uint8_t*>(mapped.pData) + z * mapped.DepthPitch + y * mapped.RowPitch;
          out = std::copy_n(row, rowBytes(i), out);
        }
      }
      renderer.context->Unmap(staging.Get(), i);
    }
  }
};

}  // namespace weft::test
