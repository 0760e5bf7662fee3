// The DXGI formats, and the one table that says how each is laid out and what it can be used for.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace weft::format {

/// Every DXGI format but the video ones, under DXGI's numbers.
enum class Format : uint32_t {
  Unknown = 0,
  R32G32B32A32Typeless = 1,
  R32G32B32A32Float = 2,
  R32G32B32A32Uint = 3,
  R32G32B32A32Sint = 4,
  R32G32B32Typeless = 5,
  R32G32B32Float = 6,
  R32G32B32Uint = 7,
  R32G32B32Sint = 8,
  R16G16B16A16Typeless = 9,
  R16G16B16A16Float = 10,
  R16G16B16A16Unorm = 11,
  R16G16B16A16Uint = 12,
  R16G16B16A16Snorm = 13,
  R16G16B16A16Sint = 14,
  R32G32Typeless = 15,
  R32G32Float = 16,
  R32G32Uint = 17,
  R32G32Sint = 18,
  R32G8X24Typeless = 19,
  D32FloatS8X24Uint = 20,
  R32FloatX8X24Typeless = 21,
  X32TypelessG8X24Uint = 22,
  R10G10B10A2Typeless = 23,
  R10G10B10A2Unorm = 24,
  R10G10B10A2Uint = 25,
  R11G11B10Float = 26,
  R8G8B8A8Typeless = 27,
  R8G8B8A8Unorm = 28,
  R8G8B8A8UnormSrgb = 29,
  R8G8B8A8Uint = 30,
  R8G8B8A8Snorm = 31,
  R8G8B8A8Sint = 32,
  R16G16Typeless = 33,
  R16G16Float = 34,
  R16G16Unorm = 35,
  R16G16Uint = 36,
  R16G16Snorm = 37,
  R16G16Sint = 38,
  R32Typeless = 39,
  D32Float = 40,
  R32Float = 41,
  R32Uint = 42,
  R32Sint = 43,
  R24G8Typeless = 44,
  D24UnormS8Uint = 45,
  R24UnormX8Typeless = 46,
  X24TypelessG8Uint = 47,
  R8G8Typeless = 48,
  R8G8Unorm = 49,
  R8G8Uint = 50,
  R8G8Snorm = 51,
  R8G8Sint = 52,
  R16Typeless = 53,
  R16Float = 54,
  D16Unorm = 55,
  R16Unorm = 56,
  R16Uint = 57,
  R16Snorm = 58,
  R16Sint = 59,
  R8Typeless = 60,
  R8Unorm = 61,
  R8Uint = 62,
  R8Snorm = 63,
  R8Sint = 64,
  A8Unorm = 65,
  R1Unorm = 66,
  R9G9B9E5Sharedexp = 67,
  R8G8B8G8Unorm = 68,
  G8R8G8B8Unorm = 69,
  BC1Typeless = 70,
  BC1Unorm = 71,
  BC1UnormSrgb = 72,
  BC2Typeless = 73,
  BC2Unorm = 74,
  BC2UnormSrgb = 75,
  BC3Typeless = 76,
  BC3Unorm = 77,
  BC3UnormSrgb = 78,
  BC4Typeless = 79,
  BC4Unorm = 80,
  BC4Snorm = 81,
  BC5Typeless = 82,
  BC5Unorm = 83,
  BC5Snorm = 84,
  B5G6R5Unorm = 85,
  B5G5R5A1Unorm = 86,
  B8G8R8A8Unorm = 87,
  B8G8R8X8Unorm = 88,
  R10G10B10XrBiasA2Unorm = 89,
  B8G8R8A8Typeless = 90,
  B8G8R8A8UnormSrgb = 91,
  B8G8R8X8Typeless = 92,
  B8G8R8X8UnormSrgb = 93,
  BC6HTypeless = 94,
  BC6HUf16 = 95,
  BC6HSf16 = 96,
  BC7Typeless = 97,
  BC7Unorm = 98,
  BC7UnormSrgb = 99,
  B4G4R4A4Unorm = 115,
};

enum class NumericType : uint8_t {
  None,  ///< The format lacks the channel.
  Typeless,
  Unorm,
  Snorm,
  Uint,
  Sint,
  Float,  ///< 32 and 16 bits wide with a sign; 11 and 10 bits wide without.
};

/// Where a channel lies in a little-endian texel. No channel straddles a 32-bit word.
struct Channel {
  uint8_t offset = 0;  ///< In bits.
  uint8_t bits = 0;
  NumericType type = NumericType::None;

  constexpr bool present() const { return type != NumericType::None; }
};

/// How texels are stored. Offsets and widths describe memory only for Plain and SharedExponent; for the
/// others `channels` tells which channels exist, their type and their nominal precision.
enum class Encoding : uint8_t {
  Plain,
  SharedExponent,  ///< Three 9-bit mantissas, then a 5-bit exponent.
  Other,           ///< One bit a texel, 4:2:2 pairs and extended range.
  Bc1,
  Bc2,
  Bc3,
  Bc4,
  Bc5,
  Bc6H,
  Bc7,
};

/// What Weft can do with a format, on every adapter. A format with no capability is unsupported.
enum class Capability : uint32_t {
  None = 0,
  VertexBuffer = 1 << 0,
  IndexBuffer = 1 << 1,
  BufferView = 1 << 2,  ///< A typed shader resource view of a buffer.
  Texture1D = 1 << 3,
  Texture2D = 1 << 4,
  Texture3D = 1 << 5,
  TextureCube = 1 << 6,
  ShaderLoad = 1 << 7,  ///< May be the format of a shader resource view.
  Filterable = 1 << 8,  ///< Sample, with any filter.
  Comparison = 1 << 9,  ///< SampleCmp and GatherCmp.
  Gather = 1 << 10,
  RenderTarget = 1 << 11,
  Blendable = 1 << 12,
  DepthTarget = 1 << 13,
  MipGeneration = 1 << 14,
  Display = 1 << 15,  ///< May be the format of a swap chain.
};

constexpr Capability operator|(Capability a, Capability b) {
  return static_cast<Capability>(static_cast<uint32_t>(a) | static_cast<uint32_t>(b));
}

struct FormatInfo {
  Format format = Format::Unknown;
  std::string_view name = "UNKNOWN";  ///< DXGI's name without "DXGI_FORMAT_".
  /// The typeless format whose resources may be viewed as this one; the format itself if there is none.
  Format family = Format::Unknown;
  Encoding encoding = Encoding::Plain;
  uint8_t blockWidth = 1;  ///< In texels.
  uint8_t blockHeight = 1;
  uint8_t blockBytes = 0;  ///< For an uncompressed format, the size of a texel.
  /// Red, green, blue, alpha. A depth format has its depth in red and its stencil in green.
  std::array<Channel, 4> channels{};
  bool srgb = false;  ///< Applies to red, green and blue.
  bool hasDepth = false;
  bool hasStencil = false;
  Capability capabilities = Capability::None;

  /// Whether the format has all of `wanted`.
  constexpr bool supports(Capability wanted) const { return (capabilities | wanted) == capabilities; }
  constexpr bool isSupported() const { return capabilities != Capability::None; }
  constexpr bool isCompressed() const { return encoding >= Encoding::Bc1; }
  constexpr bool isTypeless() const { return type() == NumericType::Typeless; }
  constexpr bool isInteger() const { return type() == NumericType::Uint || type() == NumericType::Sint; }

  /// The type of the first channel present.
  constexpr NumericType type() const {
    for (const Channel& channel : channels) {
      if (channel.present()) return channel.type;
    }
    return NumericType::None;
  }
};

/// The format's row of the table. Any number is safe: one that names no format gets Unknown's row.
const FormatInfo& info(Format format);

/// The whole table, without Unknown.
std::span<const FormatInfo> allFormats();

/// The bytes in a tightly packed row of blocks that covers `width` texels.
uint64_t rowBytes(Format format, uint32_t width);

/// The rows of blocks that cover `height` texels.
uint32_t rowCount(Format format, uint32_t height);

/// The bytes in a tightly packed image.
uint64_t imageBytes(Format format, uint32_t width, uint32_t height, uint32_t depth = 1);

/// An edge of `extent` texels, `level` mips down.
constexpr uint32_t mipExtent(uint32_t extent, uint32_t level) {
  return level < 32 && (extent >> level) != 0 ? extent >> level : 1;
}

/// The levels in a full mip chain.
uint32_t fullMipCount(uint32_t width, uint32_t height = 1, uint32_t depth = 1);

}  // namespace weft::format
