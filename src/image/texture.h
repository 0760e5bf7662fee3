// A texture in memory: what files load into, and what conversions take and give.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "format/format.h"

namespace weft::image {

using format::Format;

constexpr uint32_t kMaxEdge = 16384;
constexpr uint32_t kCubeFaces = 6;
/// Alpha's place among a texel's channels, and so the number of colour channels.
constexpr uint32_t kAlpha = 3;

enum class Dimension : uint8_t { Texture1D, Texture2D, Texture3D };

/// The numbers are those that a DDS file stores.
enum class AlphaMode : uint8_t { Unknown, Straight, Premultiplied, Opaque, Custom };

struct TextureInfo {
  Dimension dimension = Dimension::Texture2D;
  Format format = Format::Unknown;
  uint32_t width = 1;
  uint32_t height = 1;
  uint32_t depth = 1;
  uint32_t arraySize = 1;  ///< Six for each cube.
  uint32_t mipLevels = 1;
  bool cube = false;
  AlphaMode alphaMode = AlphaMode::Unknown;
};

/// One 2D image: a level of an array item, or one depth slice of a level. It owns nothing.
template <typename Byte>
struct BasicSurface {
  Format format = Format::Unknown;
  uint32_t width = 0;
  uint32_t height = 0;
  size_t rowPitch = 0;  ///< A row of a block-compressed format is a row of blocks.
  Byte* data = nullptr;

  Byte* row(uint32_t y) const { return data + y * rowPitch; }
  /// Up to `rows` rows of texels, from row `top`, which starts a row of blocks.
  BasicSurface band(uint32_t top, uint32_t rows) const {
    return {format, width, std::min(rows, height - top), rowPitch,
            row(top / format::info(format).blockHeight)};
  }
  operator BasicSurface<const std::byte>() const { return {format, width, height, rowPitch, data}; }
};
using Surface = BasicSurface<std::byte>;
using ConstSurface = BasicSurface<const std::byte>;

/// Throws Error, naming the texture's property, its value and the limit, unless the value is from 1 to
/// `limit`.
void checkRange(const char* name, int64_t value, uint32_t limit);

/// The bytes that a texture holds. Throws Error, naming the value and the limit, if there can be no such
/// texture.
uint64_t byteSize(const TextureInfo& info);

/// Surfaces lie tightly packed in a DDS file's order: by item, then level, then depth slice.
class Texture {
 public:
  Texture() = default;
  /// Filled with zeros. Throws as byteSize() does.
  explicit Texture(const TextureInfo& info);
  /// Takes over `bytes`, which must number byteSize(info).
  Texture(const TextureInfo& info, std::vector<std::byte> bytes);

  const TextureInfo& info() const { return info_; }
  std::span<std::byte> bytes() { return bytes_; }
  std::span<const std::byte> bytes() const { return bytes_; }

  /// Throws Error if the texture has no such surface.
  Surface surface(uint32_t mip = 0, uint32_t item = 0, uint32_t slice = 0);
  ConstSurface surface(uint32_t mip = 0, uint32_t item = 0, uint32_t slice = 0) const;
  /// All of them, in the order of memory.
  std::vector<Surface> surfaces();
  std::vector<ConstSurface> surfaces() const;

  /// Changes what the bytes mean, not the bytes. The format's blocks must have the size of the present one's.
  void reinterpret(Format format);
  void setAlphaMode(AlphaMode mode) { info_.alphaMode = mode; }

 private:
  TextureInfo info_;
  std::vector<std::byte> bytes_;
};

/// Copies between surfaces of one format and size.
void copySurface(const ConstSurface& source, const Surface& destination);

}  // namespace weft::image
