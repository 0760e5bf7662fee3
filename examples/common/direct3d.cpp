// Small wrappers of Direct3D 11 calls.
#include "common/direct3d.h"

#include <d3dcompiler.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <stdexcept>

namespace sample {

void check(HRESULT result, const char* call) {
  if (SUCCEEDED(result)) return;
  char code[sizeof "0x80004005"];
  std::snprintf(code, sizeof code, "0x%08X", static_cast<unsigned>(result));
  throw std::runtime_error(std::string(call) + " failed with " + code + ".");
}

ComPtr<ID3DBlob> compileShader(const std::string& path, const char* entryPoint, const char* profile) {
  // By way of UTF-32, because a direct conversion to a wide string refuses names that are not ASCII.
  const std::u32string characters = std::filesystem::path(path).u32string();
  const std::wstring widePath(characters.begin(), characters.end());
  ComPtr<ID3DBlob> bytecode;
  ComPtr<ID3DBlob> messages;
  const HRESULT result = D3DCompileFromFile(widePath.c_str(), nullptr, D3D_COMPILE_STANDARD_FILE_INCLUDE,
                                            entryPoint, profile, 0, 0, &bytecode, &messages);
  if (FAILED(result) && messages) {
    throw std::runtime_error(static_cast<const char*>(messages->GetBufferPointer()));
  }
  check(result, ("D3DCompileFromFile of " + path).c_str());
  return bytecode;
}

ComPtr<ID3D11Texture2D> createSurface(ID3D11Device* device, UINT width, UINT height, DXGI_FORMAT format,
                                      UINT bindFlags, D3D11_USAGE usage) {
  const D3D11_TEXTURE2D_DESC desc{
      .Width = width,
      .Height = height,
      .MipLevels = 1,
      .ArraySize = 1,
      .Format = format,
      .SampleDesc = {.Count = 1},
      .Usage = usage,
      .BindFlags = bindFlags,
      .CPUAccessFlags = usage == D3D11_USAGE_STAGING ? UINT{D3D11_CPU_ACCESS_READ} : 0,
  };
  ComPtr<ID3D11Texture2D> texture;
  check(device->CreateTexture2D(&desc, nullptr, &texture), "CreateTexture2D");
  return texture;
}

ComPtr<ID3D11Buffer> createImmutableBuffer(ID3D11Device* device, UINT bindFlags, const void* data,
                                           size_t size) {
  const D3D11_BUFFER_DESC desc{
      .ByteWidth = static_cast<UINT>(size), .Usage = D3D11_USAGE_IMMUTABLE, .BindFlags = bindFlags};
  const D3D11_SUBRESOURCE_DATA contents{.pSysMem = data};
  ComPtr<ID3D11Buffer> buffer;
  check(device->CreateBuffer(&desc, &contents, &buffer), "CreateBuffer");
  return buffer;
}

Image readBack(ID3D11Device* device, ID3D11Texture2D* texture) {
  D3D11_TEXTURE2D_DESC desc;
  texture->GetDesc(&desc);
  const auto staging = createSurface(device, desc.Width, desc.Height, desc.Format, 0, D3D11_USAGE_STAGING);
  ComPtr<ID3D11DeviceContext> context;
  device->GetImmediateContext(&context);
  context->CopyResource(staging.Get(), texture);

  Image image(desc.Width, desc.Height);
  D3D11_MAPPED_SUBRESOURCE mapped;
  check(context->Map(staging.Get(), 0, D3D11_MAP_READ, 0, &mapped), "Map");
  for (UINT y = 0; y < desc.Height; ++y) {
    const auto* row = static_cast<const uint8_t*>(mapped.pData) + size_t{y} * mapped.RowPitch;
    std::copy_n(reinterpret_cast<const Rgba*>(row), desc.Width, &image.at(0, y));
  }
  context->Unmap(staging.Get(), 0);
  return image;
}

}  // namespace sample
