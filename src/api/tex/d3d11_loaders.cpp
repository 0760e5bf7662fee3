// DDSTextureLoader and WICTextureLoader: from a file to a Direct3D 11 texture in one call.
#include <DDSTextureLoader.h>
#include <WICTextureLoader.h>

#include "api/tex/d3d11_textures.h"
#include "api/tex/texture_rules.h"

namespace DirectX {

using namespace weft;
using namespace weft::tex;

namespace {

EdgeLimit edgeLimit(const Creation& how) {
  return [&](const TexMetadata& metadata) { return largestEdge(how.device, metadata); };
}

void createFrom(const Creation& how, image::Texture& texture) {
  const std::vector<Image> images = imagesOf(texture.info(), texture.bytes().data());
  how.create({images.data(), images.size(), toMetadata(texture.info())});
}

HRESULT createDds(const char* call, Creation how, const Input& input, size_t maxsize, DDS_LOADER_FLAGS flags,
                  DDS_ALPHA_MODE* alphaMode) {
  if (alphaMode) *alphaMode = DDS_ALPHA_MODE_UNKNOWN;
  how.srgb = srgbFlags(flags);
  return guard(call, [&] {
    how.begin();
    image::Texture texture = loadDds(input, flags, maxsize, edgeLimit(how));
    createFrom(how, texture);
    if (alphaMode) *alphaMode = static_cast<DDS_ALPHA_MODE>(texture.info().alphaMode);
  });
}

HRESULT createWic(const char* call, Creation how, const Input& input, size_t maxsize,
                  WIC_LOADER_FLAGS flags) {
  how.srgb = srgbFlags(flags);
  return guard(call, [&] {
    how.begin();
    image::Texture texture = loadPicture(input, flags, maxsize, edgeLimit(how), [&](DXGI_FORMAT format) {
      return supports(how.device, format, D3D11_FORMAT_SUPPORT_TEXTURE2D);
    });
    createFrom(how, texture);
  });
}

}  // namespace

HRESULT CreateDDSTextureFromMemoryEx(ID3D11Device* device, ID3D11DeviceContext* context, const void* data,
                                     size_t size, size_t maxsize, D3D11_USAGE usage, unsigned bindFlags,
                                     unsigned cpuAccessFlags, unsigned miscFlags, DDS_LOADER_FLAGS flags,
                                     ID3D11Resource** texture, ID3D11ShaderResourceView** view,
                                     DDS_ALPHA_MODE* alphaMode) noexcept {
  const Creation how = {device, context, usage, bindFlags, cpuAccessFlags, miscFlags, texture, view};
  return createDds("CreateDDSTextureFromMemory", how, {data, size}, maxsize, flags, alphaMode);
}

HRESULT CreateDDSTextureFromFileEx(ID3D11Device* device, ID3D11DeviceContext* context, const wchar_t* path,
                                   size_t maxsize, D3D11_USAGE usage, unsigned bindFlags,
                                   unsigned cpuAccessFlags, unsigned miscFlags, DDS_LOADER_FLAGS flags,
                                   ID3D11Resource** texture, ID3D11ShaderResourceView** view,
                                   DDS_ALPHA_MODE* alphaMode) noexcept {
  const Creation how = {device, context, usage, bindFlags, cpuAccessFlags, miscFlags, texture, view};
  return createDds("CreateDDSTextureFromFile", how, path, maxsize, flags, alphaMode);
}

HRESULT CreateWICTextureFromMemoryEx(ID3D11Device* device, ID3D11DeviceContext* context, const void* data,
                                     size_t size, size_t maxsize, D3D11_USAGE usage, unsigned bindFlags,
                                     unsigned cpuAccessFlags, unsigned miscFlags, WIC_LOADER_FLAGS flags,
                                     ID3D11Resource** texture, ID3D11ShaderResourceView** view) noexcept {
  const Creation how = {device, context, usage, bindFlags, cpuAccessFlags, miscFlags, texture, view};
  return createWic("CreateWICTextureFromMemory", how, {data, size}, maxsize, flags);
}

HRESULT CreateWICTextureFromFileEx(ID3D11Device* device, ID3D11DeviceContext* context, const wchar_t* path,
                                   size_t maxsize, D3D11_USAGE usage, unsigned bindFlags,
                                   unsigned cpuAccessFlags, unsigned miscFlags, WIC_LOADER_FLAGS flags,
                                   ID3D11Resource** texture, ID3D11ShaderResourceView** view) noexcept {
  const Creation how = {device, context, usage, bindFlags, cpuAccessFlags, miscFlags, texture, view};
  return createWic("CreateWICTextureFromFile", how, path, maxsize, flags);
}

}  // namespace DirectX
