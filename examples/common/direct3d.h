// The chores of every Direct3D 11 program without a window: errors, shader files and reading a picture back.
#pragma once

#include <d3d11.h>
#include <wrl/client.h>

#include <string>

#include "common/image.h"

namespace sample {

using Microsoft::WRL::ComPtr;

/// Throws std::runtime_error, naming the call and its result, if it failed.
void check(HRESULT result, const char* call);

/// Compiles one entry point of an HLSL file. Throws std::runtime_error with the compiler's messages.
ComPtr<ID3DBlob> compileShader(const std::string& path, const char* entryPoint, const char* profile);

/// A 2D texture of one level, with undefined contents. A staging one can be read by the CPU.
ComPtr<ID3D11Texture2D> createSurface(ID3D11Device* device, UINT width, UINT height, DXGI_FORMAT format,
                                      UINT bindFlags, D3D11_USAGE usage = D3D11_USAGE_DEFAULT);

/// A buffer that holds the given bytes for good.
ComPtr<ID3D11Buffer> createImmutableBuffer(ID3D11Device* device, UINT bindFlags, const void* data,
                                           size_t size);

/// Waits for the drawing, and copies out a single-level DXGI_FORMAT_R8G8B8A8_UNORM texture.
Image readBack(ID3D11Device* device, ID3D11Texture2D* texture);

}  // namespace sample
