// Direct3D textures straight from picture files, under the names of Microsoft's WICTextureLoader.
//
// In Direct3D 11, either of `texture` and `view` may be null. Given a context and a view, a file with one
// level gets a full chain if the device can generate it. A picture with an edge over `maxsize` is scaled
// down. A `maxsize` of 0 stands for the device's limit. A call that fails says why on standard error.
#pragma once

#include <d3d11_1.h>
#include <d3d12.h>

#include <cstddef>
#include <cstdint>
#include <memory>

#pragma GCC visibility push(default)
namespace DirectX {

#ifndef WIC_LOADER_FLAGS_DEFINED
#define WIC_LOADER_FLAGS_DEFINED
enum WIC_LOADER_FLAGS : uint32_t {
  WIC_LOADER_DEFAULT = 0,
  WIC_LOADER_FORCE_SRGB = 0x1,
  WIC_LOADER_IGNORE_SRGB = 0x2,
  WIC_LOADER_SRGB_DEFAULT = 0x4,
  WIC_LOADER_MIP_AUTOGEN = 0x8,   ///< As the next: the caller generates the levels.
  WIC_LOADER_MIP_RESERVE = 0x10,  ///< A Direct3D 12 texture gets room for a full chain.
  WIC_LOADER_FIT_POW2 = 0x20,
  WIC_LOADER_MAKE_SQUARE = 0x40,
  WIC_LOADER_FORCE_RGBA32 = 0x80,
};
DEFINE_ENUM_FLAG_OPERATORS(WIC_LOADER_FLAGS)
#endif

HRESULT CreateWICTextureFromMemoryEx(ID3D11Device* device, ID3D11DeviceContext* context, const void* data,
                                     size_t size, size_t maxsize, D3D11_USAGE usage, unsigned bindFlags,
                                     unsigned cpuAccessFlags, unsigned miscFlags, WIC_LOADER_FLAGS flags,
                                     ID3D11Resource** texture, ID3D11ShaderResourceView** view) noexcept;
HRESULT CreateWICTextureFromFileEx(ID3D11Device* device, ID3D11DeviceContext* context, const wchar_t* path,
                                   size_t maxsize, D3D11_USAGE usage, unsigned bindFlags,
                                   unsigned cpuAccessFlags, unsigned miscFlags, WIC_LOADER_FLAGS flags,
                                   ID3D11Resource** texture, ID3D11ShaderResourceView** view) noexcept;

// Shorter forms

inline HRESULT CreateWICTextureFromMemoryEx(ID3D11Device* device, const void* data, size_t size,
                                            size_t maxsize, D3D11_USAGE usage, unsigned bindFlags,
                                            unsigned cpuAccessFlags, unsigned miscFlags,
                                            WIC_LOADER_FLAGS flags, ID3D11Resource** texture,
                                            ID3D11ShaderResourceView** view) noexcept {
  return CreateWICTextureFromMemoryEx(device, nullptr, data, size, maxsize, usage, bindFlags, cpuAccessFlags,
                                      miscFlags, flags, texture, view);
}

inline HRESULT CreateWICTextureFromMemory(ID3D11Device* device, ID3D11DeviceContext* context,
                                          const void* data, size_t size, ID3D11Resource** texture,
                                          ID3D11ShaderResourceView** view, size_t maxsize = 0) noexcept {
  return CreateWICTextureFromMemoryEx(device, context, data, size, maxsize, D3D11_USAGE_DEFAULT,
                                      D3D11_BIND_SHADER_RESOURCE, 0, 0, WIC_LOADER_DEFAULT, texture, view);
}

inline HRESULT CreateWICTextureFromMemory(ID3D11Device* device, const void* data, size_t size,
                                          ID3D11Resource** texture, ID3D11ShaderResourceView** view,
                                          size_t maxsize = 0) noexcept {
  return CreateWICTextureFromMemoryEx(device, nullptr, data, size, maxsize, D3D11_USAGE_DEFAULT,
                                      D3D11_BIND_SHADER_RESOURCE, 0, 0, WIC_LOADER_DEFAULT, texture, view);
}

inline HRESULT CreateWICTextureFromFileEx(ID3D11Device* device, const wchar_t* path, size_t maxsize,
                                          D3D11_USAGE usage, unsigned bindFlags, unsigned cpuAccessFlags,
                                          unsigned miscFlags, WIC_LOADER_FLAGS flags,
                                          ID3D11Resource** texture,
                                          ID3D11ShaderResourceView** view) noexcept {
  return CreateWICTextureFromFileEx(device, nullptr, path, maxsize, usage, bindFlags, cpuAccessFlags,
                                    miscFlags, flags, texture, view);
}

inline HRESULT CreateWICTextureFromFile(ID3D11Device* device, ID3D11DeviceContext* context,
                                        const wchar_t* path, ID3D11Resource** texture,
                                        ID3D11ShaderResourceView** view, size_t maxsize = 0) noexcept {
  return CreateWICTextureFromFileEx(device, context, path, maxsize, D3D11_USAGE_DEFAULT,
                                    D3D11_BIND_SHADER_RESOURCE, 0, 0, WIC_LOADER_DEFAULT, texture, view);
}

inline HRESULT CreateWICTextureFromFile(ID3D11Device* device, const wchar_t* path, ID3D11Resource** texture,
                                        ID3D11ShaderResourceView** view, size_t maxsize = 0) noexcept {
  return CreateWICTextureFromFileEx(device, nullptr, path, maxsize, D3D11_USAGE_DEFAULT,
                                    D3D11_BIND_SHADER_RESOURCE, 0, 0, WIC_LOADER_DEFAULT, texture, view);
}

// Direct3D 12. These make an empty texture in the COMMON state, and give what UpdateSubresources needs to
// fill its top level. `subresource` points into `decoded`.

HRESULT LoadWICTextureFromFileEx(ID3D12Device* device, const wchar_t* path, size_t maxsize,
                                 D3D12_RESOURCE_FLAGS resourceFlags, WIC_LOADER_FLAGS flags,
                                 ID3D12Resource** texture, std::unique_ptr<uint8_t[]>& decoded,
                                 D3D12_SUBRESOURCE_DATA& subresource) noexcept;
HRESULT LoadWICTextureFromMemoryEx(ID3D12Device* device, const void* data, size_t size, size_t maxsize,
                                   D3D12_RESOURCE_FLAGS resourceFlags, WIC_LOADER_FLAGS flags,
                                   ID3D12Resource** texture, std::unique_ptr<uint8_t[]>& decoded,
                                   D3D12_SUBRESOURCE_DATA& subresource) noexcept;

inline HRESULT LoadWICTextureFromFile(ID3D12Device* device, const wchar_t* path, ID3D12Resource** texture,
                                      std::unique_ptr<uint8_t[]>& decoded,
                                      D3D12_SUBRESOURCE_DATA& subresource, size_t maxsize = 0) noexcept {
  return LoadWICTextureFromFileEx(device, path, maxsize, D3D12_RESOURCE_FLAG_NONE, WIC_LOADER_DEFAULT,
                                  texture, decoded, subresource);
}

inline HRESULT LoadWICTextureFromMemory(ID3D12Device* device, const void* data, size_t size,
                                        ID3D12Resource** texture, std::unique_ptr<uint8_t[]>& decoded,
                                        D3D12_SUBRESOURCE_DATA& subresource, size_t maxsize = 0) noexcept {
  return LoadWICTextureFromMemoryEx(device, data, size, maxsize, D3D12_RESOURCE_FLAG_NONE, WIC_LOADER_DEFAULT,
                                    texture, decoded, subresource);
}

}  // namespace DirectX
#pragma GCC visibility pop
