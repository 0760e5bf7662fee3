// DDSTextureLoader and WICTextureLoader: from a file to a Direct3D 11 texture in one call.
#include <DDSTextureLoader.h>
#include <WICTextureLoader.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "api/tex/convert.h"
#include "api/tex/d3d11_textures.h"
#include "api/tex/files.h"

namespace DirectX {

using namespace weft;
using namespace weft::tex;
using image::Texture;

namespace {

size_t edgeLimit(const Creation& how, const Texture& texture, size_t maxsize) {
  const size_t largest = largestEdge(how.device, toMetadata(texture.info()));
  return maxsize == 0 ? largest : std::min(maxsize, largest);
}

/// Creates the texture from level `first` and those below it.
void createFrom(const Creation& how, Texture& texture, uint32_t first) {
  image::TextureInfo info = texture.info();
  info.width = format::mipExtent(info.width, first);
  info.height = format::mipExtent(info.height, first);
  info.depth = format::mipExtent(info.depth, first);
  info.mipLevels -= first;
  std::vector<Image> images;
  for (uint32_t item = 0; item < info.arraySize; ++item) {
    for (uint32_t mip = 0; mip < info.mipLevels; ++mip) {
      for (uint32_t z = 0; z < format::mipExtent(info.depth, mip); ++z) {
        const image::Surface each = texture.surface(first + mip, item, z);
        images.push_back({each.width, each.height, toDxgi(each.format), each.rowPitch,
                          format::imageBytes(each.format, each.width, each.height),
                          reinterpret_cast<uint8_t*>(each.data)});
      }
    }
  }
  how.create({images.data(), images.size(), toMetadata(info)});
}

/// A lone level is kept at any size.
uint32_t firstLevelWithin(const image::TextureInfo& info, size_t limit) {
  if (info.mipLevels == 1) return 0;
  const uint32_t edge = std::max({info.width, info.height, info.depth});
  for (uint32_t mip = 0; mip < info.mipLevels; ++mip) {
    if (format::mipExtent(edge, mip) <= limit) return mip;
  }
  throw ResultError(E_FAIL, fmt::format("The file's smallest level has an edge of {}, but the limit is {}.",
                                        format::mipExtent(edge, info.mipLevels - 1), limit));
}

HRESULT createDds(const char* call, Creation how, const Input& input, size_t maxsize, DDS_LOADER_FLAGS flags,
                  DDS_ALPHA_MODE* alphaMode) {
  if (alphaMode) *alphaMode = DDS_ALPHA_MODE_UNKNOWN;
  how.forceSrgb = flags & DDS_LOADER_FORCE_SRGB;
  how.ignoreSrgb = flags & DDS_LOADER_IGNORE_SRGB;
  return guard(call, [&] {
    how.begin();
    Texture texture = input.load({.ignoreMips = (flags & DDS_LOADER_IGNORE_MIPS) != 0});
    createFrom(how, texture, firstLevelWithin(texture.info(), edgeLimit(how, texture, maxsize)));
    if (alphaMode) *alphaMode = static_cast<DDS_ALPHA_MODE>(texture.info().alphaMode);
  });
}

/// The width and height that a picture is scaled to.
std::pair<size_t, size_t> fit(const image::TextureInfo& info, size_t limit, WIC_LOADER_FLAGS flags) {
  const size_t longer = std::max(info.width, info.height);
  const size_t shorter = std::min(info.width, info.height);
  size_t major = std::min(longer, limit);
  size_t minor = std::max<size_t>(1, shorter * major / longer);
  if (flags & WIC_LOADER_FIT_POW2) {
    major = std::bit_floor(major);
    const double aspect = static_cast<double>(info.width) / info.height;
    const auto distortion = [&](double edge) {
      return std::abs((info.width > info.height ? major / edge : edge / major) - aspect);
    };
    minor = major;
    while (minor > 1 && distortion(minor >> 1) < distortion(minor)) minor >>= 1;
  }
  if (flags & WIC_LOADER_MAKE_SQUARE) minor = major;
  return info.width > info.height ? std::pair(major, minor) : std::pair(minor, major);
}

HRESULT createWic(const char* call, Creation how, const Input& input, size_t maxsize,
                  WIC_LOADER_FLAGS flags) {
  how.forceSrgb = flags & WIC_LOADER_FORCE_SRGB;
  image::LoadOptions options;
  if (flags & WIC_LOADER_SRGB_DEFAULT) options.srgb = image::SrgbRule::Default;
  if (flags & WIC_LOADER_IGNORE_SRGB) options.srgb = image::SrgbRule::Ignore;
  return guard(call, [&] {
    how.begin();
    Texture texture = input.load(options);
    const DXGI_FORMAT format = toDxgi(texture.info().format);
    if ((flags & WIC_LOADER_FORCE_RGBA32) || !supports(how.device, format, D3D11_FORMAT_SUPPORT_TEXTURE2D)) {
      texture = convertStored(texture,
                              IsSRGB(format) ? DXGI_FORMAT_R8G8B8A8_UNORM_SRGB : DXGI_FORMAT_R8G8B8A8_UNORM);
    }
    const auto [width, height] = fit(texture.info(), edgeLimit(how, texture, maxsize), flags);
    if (width != texture.info().width || height != texture.info().height)
      texture = resize(texture, width, height, TEX_FILTER_DEFAULT);
    createFrom(how, texture, 0);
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
