// Saves the top level of a 2D texture's first item, under the names of Microsoft's ScreenGrab.
#pragma once

#include <d3d11_1.h>
#include <d3d12.h>
#include <wincodec.h>

#include <functional>

#pragma GCC visibility push(default)
namespace DirectX {

HRESULT SaveDDSTextureToFile(ID3D11DeviceContext* context, ID3D11Resource* source,
                             const wchar_t* path) noexcept;

/// Alpha is left out unless `pixelFormat` has it. `setProperties` must be empty.
HRESULT SaveWICTextureToFile(ID3D11DeviceContext* context, ID3D11Resource* source, REFGUID container,
                             const wchar_t* path, const GUID* pixelFormat = nullptr,
                             const std::function<void(IPropertyBag2*)>& setProperties = nullptr,
                             bool forceSRGB = false) noexcept;

// Direct3D 12. The texture is in the state `before`, and is left in the state `after`.

HRESULT SaveDDSTextureToFile(ID3D12CommandQueue* queue, ID3D12Resource* source, const wchar_t* path,
                             D3D12_RESOURCE_STATES before = D3D12_RESOURCE_STATE_RENDER_TARGET,
                             D3D12_RESOURCE_STATES after = D3D12_RESOURCE_STATE_RENDER_TARGET) noexcept;

HRESULT SaveWICTextureToFile(ID3D12CommandQueue* queue, ID3D12Resource* source, REFGUID container,
                             const wchar_t* path,
                             D3D12_RESOURCE_STATES before = D3D12_RESOURCE_STATE_RENDER_TARGET,
                             D3D12_RESOURCE_STATES after = D3D12_RESOURCE_STATE_RENDER_TARGET,
                             const GUID* pixelFormat = nullptr,
                             const std::function<void(IPropertyBag2*)>& setProperties = nullptr,
                             bool forceSRGB = false) noexcept;

}  // namespace DirectX
#pragma GCC visibility pop
