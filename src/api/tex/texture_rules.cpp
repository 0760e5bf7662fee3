// The sizes, formats and layouts that the loaders and ScreenGrab choose.
#include "api/tex/texture_rules.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "api/tex/convert.h"

namespace weft::tex {

using namespace DirectX;
using image::Texture;

namespace {

size_t edgeLimit(const Texture& texture, size_t maxsize, const EdgeLimit& largest) {
  return std::min(maxsize == 0 ? SIZE_MAX : maxsize, largest(toMetadata(texture.info())));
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

Texture levelsFrom(const Texture& texture, uint32_t first) {
  image::TextureInfo info = texture.info();
  info.width = format::mipExtent(info.width, first);
  info.height = format::mipExtent(info.height, first);
  info.depth = format::mipExtent(info.depth, first);
  info.mipLevels -= first;
  Texture result(info);
  for (uint32_t item = 0; item < info.arraySize; ++item) {
    for (uint32_t mip = 0; mip < info.mipLevels; ++mip) {
      for (uint32_t z = 0; z < format::mipExtent(info.depth, mip); ++z)
        image::copySurface(texture.surface(first + mip, item, z), result.surface(mip, item, z));
    }
  }
  return result;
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

const Image& screenOf(ScratchImage& captured) {
  if (captured.GetMetadata().dimension != TEX_DIMENSION_TEXTURE2D) {
    throw ResultError(HRESULT_FROM_WIN32(ERROR_NOT_SUPPORTED),
                      "The resource is not a 2D texture; use CaptureTexture.");
  }
  captured.OverrideFormat(typedFormat(captured.GetMetadata().format));
  return *captured.GetImages();
}

/// What ScreenGrab writes unless told otherwise; null for the texture's own layout.
const GUID* screenPixelFormat(DXGI_FORMAT format, REFGUID container) {
  const format::FormatInfo& info = formatInfo(format);
  if (!info.channels[1].present()) return &GUID_WICPixelFormat8bppGray;
  if (info.type() == format::NumericType::Float && container == GUID_ContainerFormatWmp) return nullptr;
  return format == DXGI_FORMAT_R16G16B16A16_UNORM ? &GUID_WICPixelFormat48bppRGB
                                                  : &GUID_WICPixelFormat24bppBGR;
}

}  // namespace

Texture loadDds(const Input& input, DDS_LOADER_FLAGS flags, size_t maxsize, const EdgeLimit& largest) {
  Texture texture = input.load({.ignoreMips = (flags & DDS_LOADER_IGNORE_MIPS) != 0});
  const uint32_t first = firstLevelWithin(texture.info(), edgeLimit(texture, maxsize, largest));
  if (first != 0) texture = levelsFrom(texture, first);
  return texture;
}

Texture loadPicture(const Input& input, WIC_LOADER_FLAGS flags, size_t maxsize, const EdgeLimit& largest,
                    const std::function<bool(DXGI_FORMAT)>& supported) {
  image::LoadOptions options;
  if (flags & WIC_LOADER_SRGB_DEFAULT) options.srgb = image::SrgbRule::Default;
  if (flags & WIC_LOADER_IGNORE_SRGB) options.srgb = image::SrgbRule::Ignore;
  Texture texture = input.load(options);
  const DXGI_FORMAT format = toDxgi(texture.info().format);
  if ((flags & WIC_LOADER_FORCE_RGBA32) || !supported(format)) {
    texture =
        convertStored(texture, IsSRGB(format) ? DXGI_FORMAT_R8G8B8A8_UNORM_SRGB : DXGI_FORMAT_R8G8B8A8_UNORM);
  }
  const auto [width, height] = fit(texture.info(), edgeLimit(texture, maxsize, largest), flags);
  if (width != texture.info().width || height != texture.info().height)
    texture = resize(texture, width, height, TEX_FILTER_DEFAULT);
  return texture;
}

CREATETEX_FLAGS srgbFlags(DDS_LOADER_FLAGS flags) {
  if (flags & DDS_LOADER_FORCE_SRGB) return CREATETEX_FORCE_SRGB;
  return flags & DDS_LOADER_IGNORE_SRGB ? CREATETEX_IGNORE_SRGB : CREATETEX_DEFAULT;
}

CREATETEX_FLAGS srgbFlags(WIC_LOADER_FLAGS flags) {
  return flags & WIC_LOADER_FORCE_SRGB ? CREATETEX_FORCE_SRGB : CREATETEX_DEFAULT;
}

DXGI_FORMAT createdFormat(DXGI_FORMAT format, CREATETEX_FLAGS flags) {
  if (flags & CREATETEX_FORCE_SRGB) return MakeSRGB(format);
  return flags & CREATETEX_IGNORE_SRGB ? MakeLinear(format) : format;
}

bool isPossible(const TexMetadata& metadata, size_t largestEdge) noexcept {
  try {
    toInfo(metadata);
  } catch (const std::exception&) {
    return false;
  }
  return std::max({metadata.width, metadata.height, metadata.depth}) <= largestEdge;
}

bool endsInPartialBlocks(const TexMetadata& metadata) {
  const format::FormatInfo& info = formatInfo(metadata.format);
  return info.isCompressed() &&
         (metadata.width % info.blockWidth != 0 || metadata.height % info.blockHeight != 0);
}

std::vector<Image> imagesOf(const image::TextureInfo& info, const void* data) {
  // An Image has no form for pixels that are only read.
  auto* next = static_cast<uint8_t*>(const_cast<void*>(data));
  std::vector<Image> images;
  for (uint32_t item = 0; item < info.arraySize; ++item) {
    for (uint32_t mip = 0; mip < info.mipLevels; ++mip) {
      const uint32_t width = format::mipExtent(info.width, mip);
      const uint32_t height = format::mipExtent(info.height, mip);
      const size_t size = format::imageBytes(info.format, width, height);
      for (uint32_t z = 0; z < format::mipExtent(info.depth, mip); ++z, next += size)
        images.push_back(
            {width, height, toDxgi(info.format), format::rowBytes(info.format, width), size, next});
    }
  }
  return images;
}

std::vector<const Image*> firstSlices(const Source& source) {
  const TexMetadata& metadata = source.metadata;
  std::vector<const Image*> all;
  for (size_t item = 0; item < metadata.arraySize; ++item) {
    for (size_t mip = 0; mip < metadata.mipLevels; ++mip) {
      const Image* slices = &source.images[metadata.ComputeIndex(mip, item, 0)];
      for (size_t z = 1; z < format::mipExtent(metadata.depth, mip); ++z) {
        if (slices[z].pixels != slices->pixels + z * slices->slicePitch ||
            slices[z].rowPitch != slices->rowPitch) {
          failInvalid(
              "Slice {} of level {} does not follow the one before it in memory; copy the images into a "
              "ScratchImage.",
              z, mip);
        }
      }
      all.push_back(slices);
    }
  }
  return all;
}

void storeSubresource(const ScratchImage& result, UINT index, const std::byte* data, size_t rowPitch,
                      size_t slicePitch) {
  const TexMetadata& metadata = result.GetMetadata();
  const size_t mip = index % metadata.mipLevels;
  for (size_t z = 0; z < format::mipExtent(metadata.depth, mip); ++z) {
    const image::Surface to = toSurface(*result.GetImage(mip, index / metadata.mipLevels, z));
    image::copySurface({to.format, to.width, to.height, rowPitch, data + z * slicePitch}, to);
  }
}

void failUnresolvable(DXGI_FORMAT format) {
  failInvalid("A multisampled {} texture cannot be resolved; load its samples in a shader instead.",
              formatInfo(format).name);
}

void saveScreenDds(ScratchImage captured, const wchar_t* path) {
  Output(path).save(Source(screenOf(captured)).copy(), image::FileKind::Dds);
}

void saveScreenPicture(ScratchImage captured, REFGUID container, const wchar_t* path, const GUID* pixelFormat,
                       const SetProperties& setProperties, bool forceSrgb) {
  const Image& top = screenOf(captured);
  savePicture(top, forceSrgb ? WIC_FLAGS_FORCE_SRGB : WIC_FLAGS_NONE, container, path,
              pixelFormat ? pixelFormat : screenPixelFormat(top.format, container), setProperties);
}

}  // namespace weft::tex
