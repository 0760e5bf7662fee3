// The decoders of BC1 to BC5 blocks and 4:2:2 pairs, and the walk over an image's blocks.
#include "format/block_compression.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/error.h"
#include "format/bc6h.h"
#include "format/bc7.h"

namespace weft::format {
namespace {

constexpr uint32_t kBlockEdge = 4;
constexpr uint32_t kBlockTexels = kBlockEdge * kBlockEdge;
constexpr size_t kHalfBlockBytes = 8;
constexpr size_t kLargestDecodedTexel = 8;

using Rgba = std::array<uint8_t, 4>;
template <typename T>
using Block = std::array<T, kBlockTexels>;

template <typename T>
T read(const uint8_t* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// Widens 5:6:5 by repeating the high bits (§19.5.3).
Rgba widen565(uint32_t color) {
  const uint32_t r = color >> 11, g = color >> 5 & 63, b = color & 31;
  return {static_cast<uint8_t>(r << 3 | r >> 2), static_cast<uint8_t>(g << 2 | g >> 4),
          static_cast<uint8_t>(b << 3 | b >> 2), 255};
}

[[gnu::always_inline]] inline Rgba mix(const Rgba& a, uint32_t partsOfA, const Rgba& b, uint32_t partsOfB) {
  Rgba mixed;
#pragma GCC unroll 4
  for (size_t c = 0; c < mixed.size(); ++c)
    mixed[c] = (a[c] * partsOfA + b[c] * partsOfB) / (partsOfA + partsOfB);
  return mixed;
}

/// §19.5.6. Only BC1 has the three-colour mode.
Block<Rgba> decodeColors(const uint8_t* block, bool allowTransparent) {
  const auto first = read<uint16_t>(block), second = read<uint16_t>(block + 2);
  const Rgba a = widen565(first), b = widen565(second);
  const auto palette = first > second || !allowTransparent
                           ? std::array{a, b, mix(a, 2, b, 1), mix(a, 1, b, 2)}
                           : std::array{a, b, mix(a, 1, b, 1), Rgba{}};
  const auto codes = read<uint32_t>(block + 4);
  Block<Rgba> texels;
#pragma GCC unroll 16
  for (uint32_t i = 0; i < kBlockTexels; ++i) texels[i] = palette[codes >> (2 * i) & 3];
  return texels;
}

/// §19.5.9-10: one channel, in the units of its endpoints (0 to 255, or -127 to 127), and then converted.
template <typename T, typename Convert>
Block<T> decodeRamp(const uint8_t* block, bool isSigned, const Convert& convert) {
  const int lowest = isSigned ? -127 : 0, highest = isSigned ? 127 : 255;
  const int first = isSigned ? read<int8_t>(block) : block[0];
  const int second = isSigned ? read<int8_t>(block + 1) : block[1];
  const auto a = static_cast<float>(std::max(first, lowest)),
             b = static_cast<float>(std::max(second, lowest));
  std::array<float, 8> palette{a, b, 0, 0, 0, 0, static_cast<float>(lowest), static_cast<float>(highest)};
  const int steps = first > second ? 7 : 5;
  for (int i = 1; i < steps; ++i) palette[i + 1] = (a * (steps - i) + b * i) / steps;
  const uint64_t codes = read<uint64_t>(block) >> 16;
  std::array<T, palette.size()> converted;
  for (size_t i = 0; i < palette.size(); ++i) converted[i] = static_cast<T>(convert(palette[i]));
  Block<T> values;
#pragma GCC unroll 16
  for (uint32_t i = 0; i < kBlockTexels; ++i) values[i] = converted[codes >> (3 * i) & 7];
  return values;
}

Block<Rgba> decodeRgba(Encoding encoding, const uint8_t* block) {
  if (encoding == Encoding::Bc1) return decodeColors(block, true);
  Block<Rgba> texels = decodeColors(block + kHalfBlockBytes, false);
  if (encoding == Encoding::Bc2) {
    const auto alphas = read<uint64_t>(block);
    for (uint32_t i = 0; i < kBlockTexels; ++i) texels[i][3] = (alphas >> (4 * i) & 15) * (255 / 15);
  } else {
    // No seventh or fifth lies half way between two integers.
    const auto alphas = decodeRamp<uint8_t>(block, false, [](float value) { return value + 0.5F; });
    for (uint32_t i = 0; i < kBlockTexels; ++i) texels[i][3] = alphas[i];
  }
  return texels;
}

/// Interleaves the channels of a BC4 or BC5 block.
template <typename T>
void decodeChannels(const uint8_t* block, uint32_t channels, uint8_t* destination, size_t pitch) {
  constexpr bool kSigned = std::is_same_v<T, float>;
  for (uint32_t c = 0; c < channels; ++c) {
    const auto values = decodeRamp<T>(block + c * kHalfBlockBytes, kSigned, [](float value) {
      return kSigned ? value / 127 : std::rint(value * (65535.0F / 255));
    });
#pragma GCC unroll 16
    for (uint32_t i = 0; i < kBlockTexels; ++i) {
      const auto value = values[i];
      std::memcpy(destination + i / kBlockEdge * pitch + (i % kBlockEdge * channels + c) * sizeof value,
                  &value, sizeof value);
    }
  }
}

/// §19.4: two texels that share their red and blue.
void decodePair(const FormatInfo& row, const uint8_t* pair, uint8_t* destination) {
  const auto at = [&](size_t channel) { return pair + row.channels[channel].offset / 8; };
  const Rgba texels[] = {{*at(0), at(1)[0], *at(2), 255}, {*at(0), at(1)[2], *at(2), 255}};
  std::memcpy(destination, texels, sizeof texels);
}

template <typename T>
void storeRows(const Block<T>& texels, uint8_t* destination, size_t pitch) {
  for (size_t y = 0; y < kBlockEdge; ++y)
    std::memcpy(destination + y * pitch, &texels[y * kBlockEdge], kBlockEdge * sizeof(T));
}

}  // namespace

bool isSubsampled(Format format) {
  return format == Format::R8G8B8G8Unorm || format == Format::G8R8G8B8Unorm;
}

bool needsDecoding(Format format) { return info(format).isCompressed() || isSubsampled(format); }

Format decodedFormat(Format format) {
  const FormatInfo& row = info(format);
  const bool isSigned = row.type() == NumericType::Snorm;
  switch (row.encoding) {
    case Encoding::Bc1:
    case Encoding::Bc2:
    case Encoding::Bc3:
    case Encoding::Bc7: return row.srgb ? Format::R8G8B8A8UnormSrgb : Format::R8G8B8A8Unorm;
    case Encoding::Bc4: return isSigned ? Format::R32Float : Format::R16Unorm;
    case Encoding::Bc5: return isSigned ? Format::R32G32Float : Format::R16G16Unorm;
    case Encoding::Bc6H: return Format::R16G16B16A16Float;
    default: return isSubsampled(format) ? Format::R8G8B8A8Unorm : format;
  }
}

void decodeBlock(Format format, const void* block, void* destination, size_t destinationPitch) {
  const FormatInfo& row = info(format);
  const auto* in = static_cast<const uint8_t*>(block);
  auto* out = static_cast<uint8_t*>(destination);
  switch (row.encoding) {
    case Encoding::Bc1:
    case Encoding::Bc2:
    case Encoding::Bc3: storeRows(decodeRgba(row.encoding, in), out, destinationPitch); return;
    case Encoding::Bc4:
    case Encoding::Bc5: {
      const auto decode = row.type() == NumericType::Snorm ? decodeChannels<float> : decodeChannels<uint16_t>;
      decode(in, row.blockBytes / kHalfBlockBytes, out, destinationPitch);
      return;
    }
    case Encoding::Bc6H: storeRows(decodeBc6h(in, format == Format::BC6HSf16), out, destinationPitch); return;
    case Encoding::Bc7: storeRows(decodeBc7(in), out, destinationPitch); return;
    default:
      if (!isSubsampled(format))
        failInvalid("Format {} is not block-compressed, so it has no blocks to decode.", row.name);
      decodePair(row, in, out);
  }
}

void decodeImage(Format format, const void* blocks, size_t blockRowPitch, uint32_t width, uint32_t height,
                 void* destination, size_t destinationPitch) {
  const size_t blockBytes = info(format).blockBytes, texelBytes = info(decodedFormat(format)).blockBytes;
  const uint32_t across = info(format).blockWidth, down = info(format).blockHeight;
  for (uint32_t y = 0; y < height; y += down) {
    for (uint32_t x = 0; x < width; x += across) {
      const uint8_t* block =
          static_cast<const uint8_t*>(blocks) + y / down * blockRowPitch + x / across * blockBytes;
      uint8_t* out = static_cast<uint8_t*>(destination) + y * destinationPitch + x * texelBytes;
      if (x + across <= width && y + down <= height) {
        decodeBlock(format, block, out, destinationPitch);
        continue;
      }
      uint8_t whole[kBlockEdge][kBlockEdge * kLargestDecodedTexel];
      decodeBlock(format, block, whole, sizeof whole[0]);
      for (uint32_t row = 0; row < std::min(down, height - y); ++row) {
        std::memcpy(out + row * destinationPitch, whole[row], std::min(across, width - x) * texelBytes);
      }
    }
  }
}

Texel readTexel(Format format, const void* image, size_t rowPitch, uint32_t x, uint32_t y) {
  const FormatInfo& row = info(format);
  const uint8_t* block = static_cast<const uint8_t*>(image) + y / row.blockHeight * rowPitch +
                         size_t{x} / row.blockWidth * row.blockBytes;
  if (!needsDecoding(format)) return unpackTexel(format, block);
  uint8_t whole[kBlockEdge][kBlockEdge * kLargestDecodedTexel];
  decodeBlock(format, block, whole, sizeof whole[0]);
  const Format decoded = decodedFormat(format);
  return unpackTexel(decoded, &whole[y % row.blockHeight][x % row.blockWidth * info(decoded).blockBytes]);
}

}  // namespace weft::format
