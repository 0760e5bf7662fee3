// Direct3D textures straight from DDS files, under the names of Microsoft's DDSTextureLoader.
//
// In Direct3D 11, either of `texture` and `view` may be null. Given a context and a view, a file with one
// level gets a full chain if the device can generate it. Levels with an edge over `maxsize` are left out. A
// `maxsize` of 0 stands for the device's limit. A call that fails says why on standard error.
#pragma once

#include <d3d11_1.h>
#include <d3d12.h>
#include <wrl/client.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#pragma GCC visibility push(default)
namespace DirectX {

#ifndef DDS_ALPHA_MODE_DEFINED
#define DDS_ALPHA_MODE_DEFINED
enum DDS_ALPHA_MODE : uint32_t {
  DDS_ALPHA_MODE_UNKNOWN = 0,
  DDS_ALPHA_MODE_STRAIGHT = 1,
  DDS_ALPHA_MODE_PREMULTIPLIED = 2,
  DDS_ALPHA_MODE_OPAQUE = 3,
  DDS_ALPHA_MODE_CUSTOM = 4,
};
#endif

#ifndef DDS_LOADER_FLAGS_DEFINED
#define DDS_LOADER_FLAGS_DEFINED
enum DDS_LOADER_FLAGS : uint32_t {
  DDS_LOADER_DEFAULT = 0,
  DDS_LOADER_FORCE_SRGB = 0x1,
  DDS_LOADER_IGNORE_SRGB = 0x2,
  DDS_LOADER_MIP_AUTOGEN = 0x8,   ///< As the next: the caller generates the levels.
  DDS_LOADER_MIP_RESERVE = 0x10,  ///< A Direct3D 12 texture gets room for a full chain.
  DDS_LOADER_IGNORE_MIPS = 0x20,
};
DEFINE_ENUM_FLAG_OPERATORS(DDS_LOADER_FLAGS)
#endif

HRESULT CreateDDSTextureFromMemoryEx(ID3D11Device* device, ID3D11DeviceContext* context, const void* data,
                                     size_t size, size_t maxsize, D3D11_USAGE usage, unsigned bindFlags,
                                     unsigned cpuAccessFlags, unsigned miscFlags, DDS_LOADER_FLAGS flags,
                                     ID3D11Resource** texture, ID3D11ShaderResourceView** view,
                                     DDS_ALPHA_MODE* alphaMode = nullptr) noexcept;
HRESULT CreateDDSTextureFromFileEx(ID3D11Device* device, ID3D11DeviceContext* context, const wchar_t* path,
                                   size_t maxsize, D3D11_USAGE usage, unsigned bindFlags,
                                   unsigned cpuAccessFlags, unsigned miscFlags, DDS_LOADER_FLAGS flags,
                                   ID3D11Resource** texture, ID3D11ShaderResourceView** view,
                                   DDS_ALPHA_MODE* alphaMode = nullptr) noexcept;

// Shorter forms

inline HRESULT CreateDDSTextureFromMemoryEx(ID3D11Device* device, const void* data, size_t size,
                                            size_t maxsize, D3D11_USAGE usage, unsigned bindFlags,
                                            unsigned cpuAccessFlags, unsigned miscFlags,
                                            DDS_LOADER_FLAGS flags, ID3D11Resource** texture,
                                            ID3D11ShaderResourceView** view,
                                            DDS_ALPHA_MODE* alphaMode = nullptr) noexcept {
  return CreateDDSTextureFromMemoryEx(device, nullptr, data, size, maxsize, usage, bindFlags, cpuAccessFlags,
                                      miscFlags, flags, texture, view, alphaMode);
}

inline HRESULT CreateDDSTextureFromMemory(ID3D11Device* device, ID3D11DeviceContext* context,
                                          const void* data, size_t size, ID3D11Resource** texture,
                                          ID3D11ShaderResourceView** view, size_t maxsize = 0,
                                          DDS_ALPHA_MODE* alphaMode = nullptr) noexcept {
  return CreateDDSTextureFromMemoryEx(device, context, data, size, maxsize, D3D11_USAGE_DEFAULT,
                                      D3D11_BIND_SHADER_RESOURCE, 0, 0, DDS_LOADER_DEFAULT, texture, view,
                                      alphaMode);
}

inline HRESULT CreateDDSTextureFromMemory(ID3D11Device* device, const void* data, size_t size,
                                          ID3D11Resource** texture, ID3D11ShaderResourceView** view,
                                          size_t maxsize = 0, DDS_ALPHA_MODE* alphaMode = nullptr) noexcept {
  return CreateDDSTextureFromMemoryEx(device, nullptr, data, size, maxsize, D3D11_USAGE_DEFAULT,
                                      D3D11_BIND_SHADER_RESOURCE, 0, 0, DDS_LOADER_DEFAULT, texture, view,
                                      alphaMode);
}

inline HRESULT CreateDDSTextureFromFileEx(ID3D11Device* device, const wchar_t* path, size_t maxsize,
                                          D3D11_USAGE usage, unsigned bindFlags, unsigned cpuAccessFlags,
                                          unsigned miscFlags, DDS_LOADER_FLAGS flags,
                                          ID3D11Resource** texture, ID3D11ShaderResourceView** view,
                                          DDS_ALPHA_MODE* alphaMode = nullptr) noexcept {
  return CreateDDSTextureFromFileEx(device, nullptr, path, maxsize, usage, bindFlags, cpuAccessFlags,
                                    miscFlags, flags, texture, view, alphaMode);
}

inline HRESULT CreateDDSTextureFromFile(ID3D11Device* device, ID3D11DeviceContext* context,
                                        const wchar_t* path, ID3D11Resource** texture,
                                        ID3D11ShaderResourceView** view, size_t maxsize = 0,
                                        DDS_ALPHA_MODE* alphaMode = nullptr) noexcept {
  return CreateDDSTextureFromFileEx(device, context, path, maxsize, D3D11_USAGE_DEFAULT,
                                    D3D11_BIND_SHADER_RESOURCE, 0, 0, DDS_LOADER_DEFAULT, texture, view,
                                    alphaMode);
}

inline HRESULT CreateDDSTextureFromFile(ID3D11Device* device, const wchar_t* path, ID3D11Resource** texture,
                                        ID3D11ShaderResourceView** view, size_t maxsize = 0,
                                        DDS_ALPHA_MODE* alphaMode = nullptr) noexcept {
  return CreateDDSTextureFromFileEx(device, nullptr, path, maxsize, D3D11_USAGE_DEFAULT,
                                    D3D11_BIND_SHADER_RESOURCE, 0, 0, DDS_LOADER_DEFAULT, texture, view,
                                    alphaMode);
}

// The forms of older versions

inline HRESULT CreateDDSTextureFromMemoryEx(ID3D11Device* device, ID3D11DeviceContext* context,
                                            const void* data, size_t size, size_t maxsize, D3D11_USAGE usage,
                                            unsigned bindFlags, unsigned cpuAccessFlags, unsigned miscFlags,
                                            bool forceSRGB, ID3D11Resource** texture,
                                            ID3D11ShaderResourceView** view,
                                            DDS_ALPHA_MODE* alphaMode = nullptr) noexcept {
  return CreateDDSTextureFromMemoryEx(device, context, data, size, maxsize, usage, bindFlags, cpuAccessFlags,
                                      miscFlags, forceSRGB ? DDS_LOADER_FORCE_SRGB : DDS_LOADER_DEFAULT,
                                      texture, view, alphaMode);
}

inline HRESULT CreateDDSTextureFromMemoryEx(ID3D11Device* device, const void* data, size_t size,
                                            size_t maxsize, D3D11_USAGE usage, unsigned bindFlags,
                                            unsigned cpuAccessFlags, unsigned miscFlags, bool forceSRGB,
                                            ID3D11Resource** texture, ID3D11ShaderResourceView** view,
                                            DDS_ALPHA_MODE* alphaMode = nullptr) noexcept {
  return CreateDDSTextureFromMemoryEx(device, nullptr, data, size, maxsize, usage, bindFlags, cpuAccessFlags,
                                      miscFlags, forceSRGB ? DDS_LOADER_FORCE_SRGB : DDS_LOADER_DEFAULT,
                                      texture, view, alphaMode);
}

inline HRESULT CreateDDSTextureFromFileEx(ID3D11Device* device, ID3D11DeviceContext* context,
                                          const wchar_t* path, size_t maxsize, D3D11_USAGE usage,
                                          unsigned bindFlags, unsigned cpuAccessFlags, unsigned miscFlags,
                                          bool forceSRGB, ID3D11Resource** texture,
                                          ID3D11ShaderResourceView** view,
                                          DDS_ALPHA_MODE* alphaMode = nullptr) noexcept {
  return CreateDDSTextureFromFileEx(device, context, path, maxsize, usage, bindFlags, cpuAccessFlags,
                                    miscFlags, forceSRGB ? DDS_LOADER_FORCE_SRGB : DDS_LOADER_DEFAULT,
                                    texture, view, alphaMode);
}

inline HRESULT CreateDDSTextureFromFileEx(ID3D11Device* device, const wchar_t* path, size_t maxsize,
                                          D3D11_USAGE usage, unsigned bindFlags, unsigned cpuAccessFlags,
                                          unsigned miscFlags, bool forceSRGB, ID3D11Resource** texture,
                                          ID3D11ShaderResourceView** view,
                                          DDS_ALPHA_MODE* alphaMode = nullptr) noexcept {
  return CreateDDSTextureFromFileEx(device, nullptr, path, maxsize, usage, bindFlags, cpuAccessFlags,
                                    miscFlags, forceSRGB ? DDS_LOADER_FORCE_SRGB : DDS_LOADER_DEFAULT,
                                    texture, view, alphaMode);
}

// Direct3D 12. The Load calls make an empty texture in the COMMON state, and give what UpdateSubresources
// needs to fill it.

/// `subresources` points into `data`.
HRESULT LoadDDSTextureFromFileEx(ID3D12Device* device, const wchar_t* path, size_t maxsize,
                                 D3D12_RESOURCE_FLAGS resourceFlags, DDS_LOADER_FLAGS flags,
                                 ID3D12Resource** texture, std::unique_ptr<uint8_t[]>& data,
                                 std::vector<D3D12_SUBRESOURCE_DATA>& subresources,
                                 DDS_ALPHA_MODE* alphaMode = nullptr, bool* isCubeMap = nullptr) noexcept;
/// `subresources` points into `data`, or, if the texels had to be converted, into memory that the texture
/// owns.
HRESULT LoadDDSTextureFromMemoryEx(ID3D12Device* device, const void* data, size_t size, size_t maxsize,
                                   D3D12_RESOURCE_FLAGS resourceFlags, DDS_LOADER_FLAGS flags,
                                   ID3D12Resource** texture,
                                   std::vector<D3D12_SUBRESOURCE_DATA>& subresources,
                                   DDS_ALPHA_MODE* alphaMode = nullptr, bool* isCubeMap = nullptr) noexcept;

inline HRESULT LoadDDSTextureFromFile(ID3D12Device* device, const wchar_t* path, ID3D12Resource** texture,
                                      std::unique_ptr<uint8_t[]>& data,
                                      std::vector<D3D12_SUBRESOURCE_DATA>& subresources, size_t maxsize = 0,
                                      DDS_ALPHA_MODE* alphaMode = nullptr,
                                      bool* isCubeMap = nullptr) noexcept {
  return LoadDDSTextureFromFileEx(device, path, maxsize, D3D12_RESOURCE_FLAG_NONE, DDS_LOADER_DEFAULT,
                                  texture, data, subresources, alphaMode, isCubeMap);
}

inline HRESULT LoadDDSTextureFromMemory(ID3D12Device* device, const void* data, size_t size,
                                        ID3D12Resource** texture,
                                        std::vector<D3D12_SUBRESOURCE_DATA>& subresources, size_t maxsize = 0,
                                        DDS_ALPHA_MODE* alphaMode = nullptr,
                                        bool* isCubeMap = nullptr) noexcept {
  return LoadDDSTextureFromMemoryEx(device, data, size, maxsize, D3D12_RESOURCE_FLAG_NONE, DDS_LOADER_DEFAULT,
                                    texture, subresources, alphaMode, isCubeMap);
}

/// These also record the upload, and a barrier to PIXEL_SHADER_RESOURCE. Keep `uploadHeap` until `list` has
/// run.
HRESULT CreateDDSTextureFromFile12(ID3D12Device* device, ID3D12GraphicsCommandList* list, const wchar_t* path,
                                   Microsoft::WRL::ComPtr<ID3D12Resource>& texture,
                                   Microsoft::WRL::ComPtr<ID3D12Resource>& uploadHeap, size_t maxsize = 0,
                                   DDS_ALPHA_MODE* alphaMode = nullptr) noexcept;
HRESULT CreateDDSTextureFromMemory12(ID3D12Device* device, ID3D12GraphicsCommandList* list, const void* data,
                                     size_t size, Microsoft::WRL::ComPtr<ID3D12Resource>& texture,
                                     Microsoft::WRL::ComPtr<ID3D12Resource>& uploadHeap, size_t maxsize = 0,
                                     DDS_ALPHA_MODE* alphaMode = nullptr) noexcept;

}  // namespace DirectX
#pragma GCC visibility pop
