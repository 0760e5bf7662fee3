// Makes Direct3D 12 textures, and fills them from images.
#pragma once

#include <wrl/client.h>

#include "api/tex/bridge.h"

namespace weft::tex {

using Resource12 = Microsoft::WRL::ComPtr<ID3D12Resource>;

/// The longest edge that every Direct3D 12 device allows.
size_t largestEdge12(const DirectX::TexMetadata& metadata);

bool supports(ID3D12Device* device, DXGI_FORMAT format, D3D12_FORMAT_SUPPORT1 wanted);

/// An empty texture in the default heap, in the COMMON state.
Resource12 createTexture(ID3D12Device* device, const DirectX::TexMetadata& metadata,
                         D3D12_RESOURCE_FLAGS resourceFlags, DirectX::CREATETEX_FLAGS flags);

/// Throws if the images do not fit the metadata, or their format has planes.
std::vector<D3D12_SUBRESOURCE_DATA> prepareUpload(const Source& source);

/// Records the copy of all of a new texture, which ends up in the state `after`. Returns the upload buffer.
Resource12 recordUpload(ID3D12Device* device, ID3D12GraphicsCommandList* list, ID3D12Resource* texture,
                        const std::vector<D3D12_SUBRESOURCE_DATA>& subresources, D3D12_RESOURCE_STATES after);

}  // namespace weft::tex
