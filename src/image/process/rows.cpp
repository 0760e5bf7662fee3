// Reading and writing of rows, through the format table and the block codecs.
#include "image/process/rows.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "base/error.h"
#include "format/block_compression.h"
#include "format/family.h"
#include "image/process/block.h"

namespace weft::image {
namespace {

using format::Channel;
using format::FormatInfo;
using format::NumericType;

/// Most pictures are of this kind, and need none of the general unpacker's shifts and switches.
bool hasByteChannels(const FormatInfo& row) {
  return std::ranges::all_of(row.channels, [](Channel channel) {
    return !channel.present() || (channel.type == NumericType::Unorm && channel.bits == 8);
  });
}

void unpackColors(const FormatInfo& row, const std::byte* source, std::span<Color> colors) {
  const bool bytes = hasByteChannels(row);
  for (Color& color : colors) {
    const format::Texel texel = bytes ? format::Texel{} : format::unpackTexel(row.format, source);
    for (uint32_t c = 0; c < color.size(); ++c) {
      switch (row.channels[c].type) {
        case NumericType::None: color[c] = c == kAlpha ? 1 : 0; break;
        case NumericType::Uint: color[c] = static_cast<float>(texel[c]); break;
        case NumericType::Sint: color[c] = static_cast<float>(static_cast<int32_t>(texel[c])); break;
        default: {
          const uint32_t byte = row.channels[c].offset / 8;
          color[c] = bytes ? static_cast<float>(source[byte]) / kByteMax : std::bit_cast<float>(texel[c]);
        }
      }
    }
    source += row.blockBytes;
  }
}

/// What makes format::packTexel store the nearest value.
uint32_t toRegister(const FormatInfo& row, Channel channel, float value) {
  if (channel.type == NumericType::Uint || channel.type == NumericType::Sint) {
    const double whole = std::isnan(value) ? 0 : std::round(value);
    if (channel.type == NumericType::Uint)
      return static_cast<uint32_t>(std::clamp<double>(whole, 0, UINT32_MAX));
    return static_cast<int32_t>(std::clamp<double>(whole, INT32_MIN, INT32_MAX));
  }
  const bool smallFloat =
      channel.type == NumericType::Float && channel.bits < 32 && row.encoding == format::Encoding::Plain;
  constexpr uint32_t kExponentBits = 5, kHalfMantissaBits = 10;
  return std::bit_cast<uint32_t>(
      smallFloat ? addHalfStep(value, std::min(channel.bits - kExponentBits, kHalfMantissaBits)) : value);
}

void packColors(const FormatInfo& row, std::span<const Color> colors, std::byte* destination,
                float threshold) {
  const bool bytes = hasByteChannels(row);
  for (Color color : colors) {
    if (row.channels[kAlpha].bits == 1) color[kAlpha] = clampNumber(color[kAlpha], 0, 1) < threshold ? 0 : 1;
    // Some readers take the X of B8G8R8X8 for alpha.
    if (bytes) std::fill_n(destination, row.blockBytes, std::byte{UINT8_MAX});
    format::Texel texel{};
    for (uint32_t c = 0; c < color.size(); ++c) {
      const Channel channel = row.channels[c];
      if (!channel.present()) continue;
      if (bytes) {
        destination[channel.offset / 8] = std::byte{toByte(color[c])};
      } else {
        texel[c] = toRegister(row, channel, color[c]);
      }
    }
    if (!bytes) format::packTexel(row.format, texel, destination);
    destination += row.blockBytes;
  }
}

/// §19.4: each two texels share the mean of their red and blue.
void packPairs(const FormatInfo& row, std::span<const Color> colors, std::byte* destination) {
  for (size_t x = 0; x < colors.size(); x += 2, destination += row.blockBytes) {
    const Color &left = colors[x], &right = colors[std::min(x + 1, colors.size() - 1)];
    for (const uint32_t c : {0, 2})
      destination[row.channels[c].offset / 8] = std::byte{toByte((left[c] + right[c]) / 2)};
    std::byte* greens = destination + row.channels[1].offset / 8;
    greens[0] = std::byte{toByte(left[1])};
    greens[2] = std::byte{toByte(right[1])};
  }
}

void encodeBlock(const FormatInfo& row, const Block& block, const ConvertOptions& options, std::byte* out) {
  switch (row.encoding) {
    case format::Encoding::Bc6H:
      encodeBc6h(block, row.format == Format::BC6HSf16, options.effort, out);
      break;
    case format::Encoding::Bc7: encodeBc7(block, options.effort, out); break;
    default: encodeBc1To5(row, block, options, out);
  }
}

}  // namespace

Format storedFormat(Format format) {
  const FormatInfo& row = format::info(format);
  if (row.blockBytes == 0)
    failInvalid("Format number {} is not one that Weft knows.", static_cast<uint32_t>(format));
  if (format == Format::R1Unorm) failNotImplemented(std::string("conversion of ").append(row.name));
  return format::withSrgb(format::withType(format), false);
}

bool isSrgb(Format format, Transfer transfer) {
  return transfer == Transfer::FromFormat ? format::info(format).srgb : transfer == Transfer::Srgb;
}

void decodeSrgb(std::span<Color> colors) {
  const auto& table = format::srgbDecodeTable();
  for (Color& color : colors) {
    for (uint32_t c = 0; c < kAlpha; ++c) {
      const uint8_t code = toByte(color[c]);
      color[c] = code / kByteMax == color[c] ? table[code] : format::srgbToLinear(color[c]);
    }
  }
}

void encodeSrgb(std::span<Color> colors) {
  for (Color& color : colors) {
    for (uint32_t c = 0; c < kAlpha; ++c) color[c] = format::linearToSrgb(color[c]);
  }
}

void readRows(const ConstSurface& surface, uint32_t y, std::span<Color> colors) {
  const FormatInfo& row = format::info(storedFormat(surface.format));
  const auto rows = static_cast<uint32_t>(colors.size() / surface.width);
  if (!format::needsDecoding(row.format)) {
    for (uint32_t i = 0; i < rows; ++i)
      unpackColors(row, surface.row(y + i), colors.subspan(size_t{i} * surface.width, surface.width));
    return;
  }
  const FormatInfo& plain = format::info(format::decodedFormat(row.format));
  std::vector<std::byte> decoded(colors.size() * plain.blockBytes);
  format::decodeImage(row.format, surface.row(y / row.blockHeight), surface.rowPitch, surface.width, rows,
                      decoded.data(), size_t{surface.width} * plain.blockBytes);
  unpackColors(plain, decoded.data(), colors);
}

void writeRows(std::span<const Color> colors, const Surface& surface, uint32_t y,
               const ConvertOptions& options) {
  const FormatInfo& row = format::info(storedFormat(surface.format));
  const size_t width = surface.width, rows = colors.size() / width;
  if (format::isSubsampled(row.format)) {
    for (uint32_t i = 0; i < rows; ++i) packPairs(row, colors.subspan(i * width, width), surface.row(y + i));
    return;
  }
  if (!row.isCompressed()) {
    for (uint32_t i = 0; i < rows; ++i)
      packColors(row, colors.subspan(i * width, width), surface.row(y + i), options.alphaThreshold);
    return;
  }
  for (size_t top = 0; top < rows; top += kBlockEdge) {
    for (size_t left = 0; left < width; left += kBlockEdge) {
      // A block that overhangs the edge repeats its own texels, which adds no colour to fit.
      Block block;
      for (uint32_t i = 0; i < kBlockTexels; ++i)
        block[i] =
            colors[(top + i / kBlockEdge % (rows - top)) * width + left + i % kBlockEdge % (width - left)];
      encodeBlock(row, block, options,
                  surface.row((y + top) / kBlockEdge) + left / kBlockEdge * row.blockBytes);
    }
  }
}

uint64_t texelCount(std::span<const Surface> surfaces) {
  uint64_t count = 0;
  for (const Surface& surface : surfaces) count += uint64_t{surface.width} * surface.height;
  return count;
}

void forEachBand(std::span<const Surface> surfaces, WorkerPool& pool, Tally& tally,
                 const std::function<void(const Band&)>& body) {
  std::vector<Band> bands;
  for (uint32_t i = 0; i < surfaces.size(); ++i) {
    const Surface& surface = surfaces[i];
    // Encoding is slow enough that even a small picture should reach every thread.
    const uint32_t rows = format::info(surface.format).isCompressed() ? kBlockEdge : kBandRows;
    for (uint32_t y = 0; y < surface.height && surface.width != 0; y += rows)
      bands.push_back({i, y, std::min(rows, surface.height - y)});
  }
  std::mutex mutex;
  pool.forEach(bands.size(), [&](uint32_t item, uint32_t) {
    const Band& band = bands[item];
    body(band);
    if (!tally.progress) return;
    const std::scoped_lock lock(mutex);
    tally.done += uint64_t{band.rows} * surfaces[band.surface].width;
    tally.progress(static_cast<double>(tally.done) / static_cast<double>(tally.total));
  });
}

}  // namespace weft::image
