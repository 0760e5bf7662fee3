// Checks what callers hand over, and copies between ScratchImage and Texture.
#include "api/tex/bridge.h"

#include <cerrno>
#include <cstring>

#include "api/com/guard.h"
#include "base/file.h"

namespace weft::tex {

using namespace DirectX;

namespace {

HRESULT fileResult(int cause) {
  switch (cause) {
    case ENOENT: return HRESULT_FROM_WIN32(ERROR_FILE_NOT_FOUND);
    case ENOTDIR: return HRESULT_FROM_WIN32(ERROR_PATH_NOT_FOUND);
    case EACCES:
    case EPERM:
    case EROFS:
    case EISDIR: return E_ACCESSDENIED;
    case ENOSPC:
    case EDQUOT: return HRESULT_FROM_WIN32(ERROR_DISK_FULL);
    case EFBIG: return HRESULT_FROM_WIN32(ERROR_FILE_TOO_LARGE);
    default: return E_FAIL;
  }
}

image::Dimension toDimension(TEX_DIMENSION dimension) {
  switch (dimension) {
    case TEX_DIMENSION_TEXTURE1D: return image::Dimension::Texture1D;
    case TEX_DIMENSION_TEXTURE2D: return image::Dimension::Texture2D;
    case TEX_DIMENSION_TEXTURE3D: return image::Dimension::Texture3D;
  }
  failInvalid("The metadata's dimension is {}, which is no TEX_DIMENSION.", uint32_t{dimension});
}

}  // namespace

void check(HRESULT result, std::string_view what) {
  if (FAILED(result))
    throw ResultError(result, fmt::format("{} failed with {:#010x}.", what, static_cast<uint32_t>(result)));
}

HRESULT reportCurrentException(const char* call) noexcept {
  try {
    throw;
  } catch (const ResultError& error) {
    report(call, error.what());
    return error.result();
  } catch (const FileError& error) {
    report(call, error.what());
    return fileResult(error.cause());
  } catch (...) {
    return com::reportCurrentException(call);
  }
}

void requireNonNull(const void* pointer, std::string_view name) {
  if (!pointer) failInvalid("The {} is null.", name);
}

void refuseFlag(uint32_t flags, uint32_t mask, std::string_view name) {
  if (flags & mask) failNotImplemented(name);
}

DXGI_FORMAT typedFormat(DXGI_FORMAT format) { return MakeTypelessFLOAT(MakeTypelessUNORM(format)); }

uint32_t toUint32(size_t value, std::string_view name) {
  if (value > UINT32_MAX) failInvalid("The {} is {}, which does not fit in 32 bits.", name, value);
  return static_cast<uint32_t>(value);
}

image::TextureInfo toInfo(const TexMetadata& metadata) {
  if (IsVideo(metadata.format)) failNotImplemented("video and palette formats");
  const TEX_ALPHA_MODE alpha = metadata.GetAlphaMode();
  const image::TextureInfo info = {.dimension = toDimension(metadata.dimension),
                                   .format = toFormat(metadata.format),
                                   .width = toUint32(metadata.width, "width"),
                                   .height = toUint32(metadata.height, "height"),
                                   .depth = toUint32(metadata.depth, "depth"),
                                   .arraySize = toUint32(metadata.arraySize, "array size"),
                                   .mipLevels = toUint32(metadata.mipLevels, "mip count"),
                                   .cube = metadata.IsCubemap(),
                                   .alphaMode = alpha <= TEX_ALPHA_MODE_CUSTOM
                                                    ? static_cast<image::AlphaMode>(alpha)
                                                    : image::AlphaMode::Unknown};
  image::byteSize(info);
  return info;
}

TexMetadata toMetadata(const image::TextureInfo& info) {
  return {.width = info.width,
          .height = info.height,
          .depth = info.depth,
          .arraySize = info.arraySize,
          .mipLevels = info.mipLevels,
          .miscFlags = info.cube ? uint32_t{TEX_MISC_TEXTURECUBE} : 0,
          .miscFlags2 = static_cast<uint32_t>(info.alphaMode),
          .format = toDxgi(info.format),
          .dimension = info.dimension == image::Dimension::Texture1D   ? TEX_DIMENSION_TEXTURE1D
                       : info.dimension == image::Dimension::Texture2D ? TEX_DIMENSION_TEXTURE2D
                                                                       : TEX_DIMENSION_TEXTURE3D};
}

image::Surface toSurface(const Image& image) {
  if (!image.pixels) throw ResultError(E_POINTER, "An image's pixels are null.");
  const image::TextureInfo info = toInfo(Source(image).metadata);
  const uint64_t rowBytes = format::rowBytes(info.format, info.width);
  if (image.rowPitch < rowBytes)
    failInvalid("An image's rowPitch is {}, but a row takes {} bytes.", image.rowPitch, rowBytes);
  // CP_FLAGS_BAD_DXTN_TAILS makes images that lack their last row of blocks.
  const uint32_t rows = format::rowCount(info.format, info.height);
  if (IsCompressed(image.format) && image.slicePitch != 0 && image.slicePitch / rowBytes < rows)
    failInvalid("An image's slicePitch is {}, but its blocks take {} bytes.", image.slicePitch,
                rowBytes * rows);
  return {info.format, info.width, info.height, image.rowPitch, reinterpret_cast<std::byte*>(image.pixels)};
}

Source::Source(const Image* all, size_t total, TEX_DIMENSION dimension) : images(all), count(total) {
  if (!all || total == 0) return;
  const bool volume = dimension == TEX_DIMENSION_TEXTURE3D;
  metadata = {.width = all->width,
              .height = all->height,
              .depth = volume ? total : 1,
              .arraySize = volume ? 1 : total,
              .mipLevels = 1,
              .format = all->format,
              .dimension = dimension};
}

std::vector<image::Surface> Source::surfaces() const {
  if (!images || count == 0) failInvalid("No images were given.");
  const image::TextureInfo info = toInfo(metadata);
  std::vector<image::Surface> all;
  for (uint32_t item = 0; item < info.arraySize; ++item) {
    for (uint32_t mip = 0; mip < info.mipLevels; ++mip) {
      const uint32_t width = format::mipExtent(info.width, mip);
      const uint32_t height = format::mipExtent(info.height, mip);
      for (uint32_t slice = 0; slice < format::mipExtent(info.depth, mip); ++slice) {
        if (all.size() == count) failInvalid("The metadata describes more images than the {} given.", count);
        const Image& each = images[all.size()];
        if (each.width != width || each.height != height || each.format != metadata.format) {
          failInvalid("Image {} is {}x{} {}, but must be {}x{} {}.", all.size(), each.width, each.height,
                      formatInfo(each.format).name, width, height, formatInfo(metadata.format).name);
        }
        all.push_back(toSurface(each));
      }
    }
  }
  return all;
}

image::Texture Source::copy() const {
  const std::vector<image::Surface> from = surfaces();
  image::Texture texture(toInfo(metadata));
  const std::vector<image::Surface> to = texture.surfaces();
  for (size_t i = 0; i < to.size(); ++i) image::copySurface(from[i], to[i]);
  return texture;
}

TEX_DIMENSION flatDimension(const Image* images, size_t count, bool allow1D) {
  return allow1D && images && count != 0 && images->height == 1 ? TEX_DIMENSION_TEXTURE1D
                                                                : TEX_DIMENSION_TEXTURE2D;
}

ScratchImage toScratchImage(const image::Texture& texture) {
  ScratchImage result;
  check(result.Initialize(toMetadata(texture.info())), "Allocating the result");
  std::memcpy(result.GetPixels(), texture.bytes().data(), texture.bytes().size());
  return result;
}

}  // namespace weft::tex
