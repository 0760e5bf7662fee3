// DirectXTex's SaveTo calls.
#include <cstring>

#include "api/tex/convert.h"
#include "api/tex/files.h"
#include "base/file.h"

namespace weft::tex {

using namespace DirectX;
using image::ColorTag;
using image::FileKind;

namespace {

struct Container {
  WICCodecs codec;
  const GUID& guid;
  std::optional<FileKind> kind;
};

constexpr Container kContainers[] = {{WIC_CODEC_BMP, GUID_ContainerFormatBmp, FileKind::Bmp},
                                     {WIC_CODEC_JPEG, GUID_ContainerFormatJpeg, FileKind::Jpeg},
                                     {WIC_CODEC_PNG, GUID_ContainerFormatPng, FileKind::Png},
                                     {WIC_CODEC_TIFF, GUID_ContainerFormatTiff, FileKind::Tiff},
                                     {WIC_CODEC_GIF, GUID_ContainerFormatGif, FileKind::Gif},
                                     {WIC_CODEC_WMP, GUID_ContainerFormatWmp, FileKind::JpegXr},
                                     {WIC_CODEC_ICO, GUID_ContainerFormatIco, std::nullopt},
                                     {WIC_CODEC_HEIF, GUID_ContainerFormatHeif, std::nullopt}};

struct PixelFormat {
  const GUID& guid;
  DXGI_FORMAT format;
  bool dropAlpha = false;  ///< For a layout without alpha that no DXGI format has.
};

constexpr PixelFormat kPixelFormats[] = {
    {GUID_WICPixelFormat8bppGray, DXGI_FORMAT_R8_UNORM},
    {GUID_WICPixelFormat16bppGray, DXGI_FORMAT_R16_UNORM},
    {GUID_WICPixelFormat24bppBGR, DXGI_FORMAT_B8G8R8X8_UNORM},
    {GUID_WICPixelFormat24bppRGB, DXGI_FORMAT_B8G8R8X8_UNORM},
    {GUID_WICPixelFormat32bppBGR, DXGI_FORMAT_B8G8R8X8_UNORM},
    {GUID_WICPixelFormat32bppBGRA, DXGI_FORMAT_R8G8B8A8_UNORM},
    {GUID_WICPixelFormat32bppRGBA, DXGI_FORMAT_R8G8B8A8_UNORM},
    {GUID_WICPixelFormat48bppRGB, DXGI_FORMAT_R16G16B16A16_UNORM, true},
    {GUID_WICPixelFormat64bppRGBA, DXGI_FORMAT_R16G16B16A16_UNORM},
    {GUID_WICPixelFormat128bppRGBAFloat, DXGI_FORMAT_R32G32B32A32_FLOAT}};

FileKind containerKind(REFGUID guid) {
  for (const Container& each : kContainers) {
    if (each.guid != guid) continue;
    if (!each.kind) failNotImplemented("ICO and HEIF files");
    return *each.kind;
  }
  throw ResultError(WINCODEC_ERR_COMPONENTNOTFOUND,
                    "The container GUID names no kind of file; use GetWICCodec.");
}

const PixelFormat& findPixelFormat(REFGUID guid) {
  for (const PixelFormat& each : kPixelFormats) {
    if (each.guid == guid) return each;
  }
  failNotImplemented("WIC pixel formats other than those of its wincodec.h");
}

ColorTag colorTag(bool srgb, bool linear) {
  if (linear) return ColorTag::Linear;
  return srgb ? ColorTag::Srgb : ColorTag::FromFormat;
}

image::DdsHeader ddsHeader(DDS_FLAGS flags) {
  if (flags & DDS_FLAGS_FORCE_DX9_LEGACY) return image::DdsHeader::Legacy;
  if (flags & DDS_FLAGS_FORCE_DX10_EXT_MISC2) return image::DdsHeader::Dx10AlphaMode;
  return flags & DDS_FLAGS_FORCE_DX10_EXT ? image::DdsHeader::Dx10 : image::DdsHeader::Automatic;
}

HRESULT saveDds(const char* call, const Source& source, DDS_FLAGS flags, const Output& output) {
  return guard(call, [&] {
    refuseFlag(flags, DDS_FLAGS_FORCE_DXT5_RXGB, "DDS_FLAGS_FORCE_DXT5_RXGB");
    refuseFlag(flags, DDS_FLAGS_FORCE_24BPP_RGB, "DDS_FLAGS_FORCE_24BPP_RGB");
    output.save(source.copy(), FileKind::Dds, {.ddsHeader = ddsHeader(flags)});
  });
}

HRESULT saveHdr(const char* call, const Source& source, const Output& output) {
  return guard(call, [&] { output.save(source.copy(), FileKind::Hdr); });
}

HRESULT saveTga(const char* call, Source source, TGA_FLAGS flags, const Output& output,
                const TexMetadata* metadata) {
  if (metadata) source.metadata.SetAlphaMode(metadata->GetAlphaMode());
  return guard(call, [&] {
    output.save(source.copy(), FileKind::Tga,
                {.colorTag = colorTag(flags & TGA_FLAGS_FORCE_SRGB, flags & TGA_FLAGS_FORCE_LINEAR)});
  });
}

}  // namespace

void Output::save(const image::Texture& texture, FileKind kind, const image::SaveOptions& options) const {
  if (!blob_) {
    image::saveTextureFile(texture, narrowPath(path_), kind, options);
    return;
  }
  const std::vector<std::byte> bytes = image::encodeTexture(texture, kind, options);
  check(blob_->Initialize(bytes.size()), "Allocating the blob");
  std::memcpy(blob_->GetBufferPointer(), bytes.data(), bytes.size());
}

void savePicture(const Source& source, WIC_FLAGS flags, REFGUID container, const Output& output,
                 const GUID* pixelFormat, const SetProperties& setProperties) {
  if (setProperties) failNotImplemented("IPropertyBag2");
  refuseFlag(flags, TEX_FILTER_DITHER_MASK, "WIC_FLAGS_DITHER and WIC_FLAGS_DITHER_DIFFUSION");
  const FileKind kind = containerKind(container);
  const bool frames = source.count > 1;
  if (frames && kind != FileKind::Gif && kind != FileKind::Tiff) {
    throw ResultError(
        HRESULT_FROM_WIN32(ERROR_NOT_SUPPORTED),
        fmt::format("A {} file holds one image, but {} were given.", image::kindName(kind), source.count));
  }
  image::Texture texture = source.copy();
  if (pixelFormat) {
    const PixelFormat& target = findPixelFormat(*pixelFormat);
    texture = convertStored(texture, target.format, target.dropAlpha);
  }
  const bool srgb = (flags & WIC_FLAGS_FORCE_SRGB) || IsSRGB(source.metadata.format);
  output.save(texture, kind,
              {.colorTag = colorTag(srgb, flags & WIC_FLAGS_FORCE_LINEAR), .allFrames = frames});
}

}  // namespace weft::tex

namespace DirectX {

using namespace weft::tex;

REFGUID GetWICCodec(WICCodecs codec) noexcept {
  for (const Container& each : kContainers) {
    if (each.codec == codec) return each.guid;
  }
  return GUID_NULL;
}

HRESULT SaveToDDSMemory(const Image& image, DDS_FLAGS flags, Blob& blob) noexcept {
  return saveDds(__func__, image, flags, blob);
}

HRESULT SaveToDDSMemory(const Image* images, size_t count, const TexMetadata& metadata, DDS_FLAGS flags,
                        Blob& blob) noexcept {
  return saveDds(__func__, {images, count, metadata}, flags, blob);
}

HRESULT SaveToHDRMemory(const Image& image, Blob& blob) noexcept { return saveHdr(__func__, image, blob); }

HRESULT SaveToTGAMemory(const Image& image, TGA_FLAGS flags, Blob& blob,
                        const TexMetadata* metadata) noexcept {
  return saveTga(__func__, image, flags, blob, metadata);
}

HRESULT SaveToTGAMemory(const Image& image, Blob& blob, const TexMetadata* metadata) noexcept {
  return saveTga(__func__, image, TGA_FLAGS_NONE, blob, metadata);
}

HRESULT SaveToWICMemory(const Image& image, WIC_FLAGS flags, REFGUID container, Blob& blob,
                        const GUID* pixelFormat, const SetProperties& setProperties) noexcept {
  return guard(__func__, [&] { savePicture(image, flags, container, blob, pixelFormat, setProperties); });
}

HRESULT SaveToWICMemory(const Image* images, size_t count, WIC_FLAGS flags, REFGUID container, Blob& blob,
                        const GUID* pixelFormat, const SetProperties& setProperties) noexcept {
  return guard(__func__, [&] {
    savePicture({images, count, TEX_DIMENSION_TEXTURE2D}, flags, container, blob, pixelFormat, setProperties);
  });
}

HRESULT SaveToDDSFile(const Image& image, DDS_FLAGS flags, const wchar_t* path) noexcept {
  return saveDds(__func__, image, flags, path);
}

HRESULT SaveToDDSFile(const Image* images, size_t count, const TexMetadata& metadata, DDS_FLAGS flags,
                      const wchar_t* path) noexcept {
  return saveDds(__func__, {images, count, metadata}, flags, path);
}

HRESULT SaveToHDRFile(const Image& image, const wchar_t* path) noexcept {
  return saveHdr(__func__, image, path);
}

HRESULT SaveToTGAFile(const Image& image, TGA_FLAGS flags, const wchar_t* path,
                      const TexMetadata* metadata) noexcept {
  return saveTga(__func__, image, flags, path, metadata);
}

HRESULT SaveToTGAFile(const Image& image, const wchar_t* path, const TexMetadata* metadata) noexcept {
  return saveTga(__func__, image, TGA_FLAGS_NONE, path, metadata);
}

HRESULT SaveToWICFile(const Image& image, WIC_FLAGS flags, REFGUID container, const wchar_t* path,
                      const GUID* pixelFormat, const SetProperties& setProperties) noexcept {
  return guard(__func__, [&] { savePicture(image, flags, container, path, pixelFormat, setProperties); });
}

HRESULT SaveToWICFile(const Image* images, size_t count, WIC_FLAGS flags, REFGUID container,
                      const wchar_t* path, const GUID* pixelFormat,
                      const SetProperties& setProperties) noexcept {
  return guard(__func__, [&] {
    savePicture({images, count, TEX_DIMENSION_TEXTURE2D}, flags, container, path, pixelFormat, setProperties);
  });
}

}  // namespace DirectX
