// Makes Direct3D 11 textures and their views from images.
#pragma once

#include "api/tex/bridge.h"

namespace weft::tex {

/// What a caller asks of a new texture.
struct Creation {
  ID3D11Device* device = nullptr;
  ID3D11DeviceContext* context = nullptr;  ///< If set, a lone level that gets a view also gets a chain.
  D3D11_USAGE usage = D3D11_USAGE_DEFAULT;
  UINT bindFlags = D3D11_BIND_SHADER_RESOURCE;
  UINT cpuAccessFlags = 0;
  UINT miscFlags = 0;
  ID3D11Resource** texture = nullptr;
  ID3D11ShaderResourceView** view = nullptr;
  DirectX::CREATETEX_FLAGS srgb = DirectX::CREATETEX_DEFAULT;

  /// Nulls the outputs, and throws if the request is incomplete.
  void begin() const;
  /// Sets the outputs only if everything succeeds.
  void create(const Source& source) const;
};

/// The longest edge that the device's feature level allows.
size_t largestEdge(ID3D11Device* device, const DirectX::TexMetadata& metadata);

bool supports(ID3D11Device* device, DXGI_FORMAT format, UINT wanted);

}  // namespace weft::tex
