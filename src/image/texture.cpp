#include "image/texture.h"

#include <cstring>

#include "base/error.h"

namespace weft::image {
namespace {

// Direct3D's limits (§21), and one on the whole that is far above them in practice.
constexpr uint32_t kMaxVolumeEdge = 2048;
constexpr uint32_t kMaxArraySize = 2048;
constexpr uint64_t kMaxBytes = uint64_t{8} << 30;

uint64_t surfaceBytes(const TextureInfo& info, uint32_t mip) {
  return format::imageBytes(info.format, format::mipExtent(info.width, mip),
                            format::mipExtent(info.height, mip));
}

/// The bytes of an item's levels before `mip`.
uint64_t levelOffset(const TextureInfo& info, uint32_t mip) {
  uint64_t bytes = 0;
  for (uint32_t level = 0; level < mip; ++level)
    bytes += surfaceBytes(info, level) * format::mipExtent(info.depth, level);
  return bytes;
}

template <typename Byte>
BasicSurface<Byte> locate(const TextureInfo& info, std::span<Byte> bytes, uint32_t mip, uint32_t item,
                          uint32_t slice) {
  if (bytes.empty()) failInvalid("The texture is empty.");
  if (mip >= info.mipLevels)
    failInvalid("There is no mip level {}: the last is {}.", mip, info.mipLevels - 1);
  if (item >= info.arraySize)
    failInvalid("There is no array item {}: the last is {}.", item, info.arraySize - 1);
  const uint32_t depth = format::mipExtent(info.depth, mip);
  if (slice >= depth)
    failInvalid("There is no depth slice {} in level {}: the last is {}.", slice, mip, depth - 1);

  const uint32_t width = format::mipExtent(info.width, mip);
  const uint64_t offset =
      item * levelOffset(info, info.mipLevels) + levelOffset(info, mip) + slice * surfaceBytes(info, mip);
  return {info.format, width, format::mipExtent(info.height, mip), format::rowBytes(info.format, width),
          &bytes[offset]};
}

template <typename Byte>
std::vector<BasicSurface<Byte>> locateAll(const TextureInfo& info, std::span<Byte> bytes) {
  std::vector<BasicSurface<Byte>> all;
  for (uint32_t item = 0; item < info.arraySize && !bytes.empty(); ++item) {
    for (uint32_t mip = 0; mip < info.mipLevels; ++mip) {
      for (uint32_t slice = 0; slice < format::mipExtent(info.depth, mip); ++slice) {
        all.push_back(locate(info, bytes, mip, item, slice));
      }
    }
  }
  return all;
}

}  // namespace

void checkRange(const char* name, int64_t value, uint32_t limit) {
  if (value < 1 || value > limit)
    failInvalid("The texture's {} is {}, but must be from 1 to {}.", name, value, limit);
}

uint64_t byteSize(const TextureInfo& info) {
  if (format::info(info.format).blockBytes == 0) {
    failInvalid("The texture's format is number {}, which Weft does not know.",
                static_cast<uint32_t>(info.format));
  }
  const bool volume = info.dimension == Dimension::Texture3D;
  const uint32_t maxEdge = volume ? kMaxVolumeEdge : kMaxEdge;
  checkRange("width", info.width, maxEdge);
  checkRange("height", info.height, info.dimension == Dimension::Texture1D ? 1 : maxEdge);
  checkRange("depth", info.depth, volume ? maxEdge : 1);
  checkRange("array size", info.arraySize, volume ? 1 : kMaxArraySize);
  checkRange("mip count", info.mipLevels, format::fullMipCount(info.width, info.height, info.depth));
  if (info.cube && (info.dimension != Dimension::Texture2D || info.arraySize % kCubeFaces != 0)) {
    failInvalid("A cube needs six 2D images, or a multiple of six, but the texture has {}.", info.arraySize);
  }
  const uint64_t bytes = info.arraySize * levelOffset(info, info.mipLevels);
  if (bytes > kMaxBytes)
    failInvalid("The texture would take {} bytes, but the limit is {} GiB.", bytes, kMaxBytes >> 30);
  return bytes;
}

Texture::Texture(const TextureInfo& info) : info_(info), bytes_(byteSize(info)) {}

Texture::Texture(const TextureInfo& info, std::vector<std::byte> bytes)
    : info_(info), bytes_(std::move(bytes)) {
  if (bytes_.size() != byteSize(info))
    failInvalid("The texture takes {} bytes, but {} were given.", byteSize(info), bytes_.size());
}

Surface Texture::surface(uint32_t mip, uint32_t item, uint32_t slice) {
  return locate(info_, bytes(), mip, item, slice);
}

ConstSurface Texture::surface(uint32_t mip, uint32_t item, uint32_t slice) const {
  return locate(info_, bytes(), mip, item, slice);
}

std::vector<Surface> Texture::surfaces() { return locateAll(info_, bytes()); }

std::vector<ConstSurface> Texture::surfaces() const { return locateAll(info_, bytes()); }

void Texture::reinterpret(Format format) {
  const format::FormatInfo& from = format::info(info_.format);
  const format::FormatInfo& to = format::info(format);
  if (to.blockBytes != from.blockBytes || to.blockWidth != from.blockWidth ||
      to.blockHeight != from.blockHeight) {
    failInvalid("Texels of {} cannot be read as {}, which has another size.", from.name, to.name);
  }
  info_.format = format;
}

void copySurface(const ConstSurface& source, const Surface& destination) {
  const uint64_t bytes = format::rowBytes(source.format, source.width);
  for (uint32_t y = 0; y < format::rowCount(source.format, source.height); ++y) {
    std::memcpy(destination.row(y), source.row(y), bytes);
  }
}

}  // namespace weft::image
