// Bit-mask pixels, and interleaved samples in both directions.
#include "image/files/pixels.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/bits.h"
#include "image/process/process.h"

namespace weft::image::files {
namespace {

using format::NumericType;

template <typename T>
void widenAs(uint32_t channels, T one, const std::byte* source, size_t count, std::byte* destination) {
  for (size_t i = 0; i < count; ++i, source += channels * sizeof(T)) {
    std::array<T, 4> pixel{0, 0, 0, one};
    if (channels == 3) {
      std::memcpy(pixel.data(), source, 3 * sizeof(T));
    } else {
      std::memcpy(pixel.data(), source, 2 * sizeof(T));
      pixel = {pixel[0], pixel[0], pixel[0], pixel[1]};
    }
    std::memcpy(destination + i * sizeof pixel, pixel.data(), sizeof pixel);
  }
}

/// NaN becomes 0.
uint32_t toUnorm(float value, float top) {
  return static_cast<uint32_t>(std::lrint((value > 0 ? std::min(value, 1.0F) : 0.0F) * top));
}

uint32_t toSample(float value, Sample sample) {
  switch (sample) {
    case Sample::Unorm8: return toUnorm(value, UINT8_MAX);
    case Sample::Unorm16: return toUnorm(value, UINT16_MAX);
    case Sample::Half: return format::floatToHalf(value);
    default: return std::bit_cast<uint32_t>(value);
  }
}

bool isGrey(const format::FormatInfo& info) {
  return info.channels[0].present() && (info.hasDepth || !info.channels[1].present());
}

void convertBand(const ConstSurface& band, Layout layout, std::byte* out) {
  const format::FormatInfo& info = format::info(band.format);
  // An integer keeps its number in an integer sample.
  Color scale{1, 1, 1, 1};
  for (uint32_t c = 0; c < 4 && info.isInteger() && layout.sample <= Sample::Unorm16; ++c) {
    if (info.channels[c].present()) scale[c] /= static_cast<float>(lowBits(8 * layout.sampleBytes()));
  }
  const bool grey = isGrey(info);
  const uint32_t size = layout.sampleBytes();
  for (const Color& color : readColors(band)) {
    for (uint32_t c = 0; c < layout.channels; ++c) {
      const uint32_t from = grey && c != kAlpha ? 0 : c;
      const uint32_t value = toSample(color[from] * scale[from], layout.sample);
      for (uint32_t i = 0; i < size; ++i) *out++ = static_cast<std::byte>(value >> 8 * i);
    }
  }
}

}  // namespace

PixelMasks masksOf(Format format) {
  const format::FormatInfo& info = format::info(format);
  PixelMasks masks{info.blockBytes};
  for (uint32_t c = 0; c < 4; ++c) {
    if (info.channels[c].present()) masks.rgba[c] = lowBits(info.channels[c].bits) << info.channels[c].offset;
  }
  return masks;
}

void repack(const PixelMasks& from, Bytes source, Format to, std::byte* destination) {
  const format::FormatInfo& info = format::info(to);
  std::array<double, 4> scale{};
  for (uint32_t c = 0; c < 4; ++c) {
    if (from.rgba[c] != 0) scale[c] = static_cast<double>(lowBits(info.channels[c].bits)) / from.rgba[c];
  }
  const format::Channel alpha = info.channels[kAlpha];
  const uint64_t opaque = from.rgba[kAlpha] == 0 ? uint64_t{lowBits(alpha.bits)} << alpha.offset : 0;
  for (size_t at = 0; at < source.size(); at += from.bytes) {
    uint32_t pixel = 0;
    for (uint32_t i = 0; i < from.bytes; ++i) pixel |= static_cast<uint32_t>(source[at + i]) << 8 * i;
    uint64_t texel = opaque;
    for (uint32_t c = 0; c < 4; ++c) {
      const auto doubled = static_cast<uint32_t>(2 * scale[c] * (pixel & from.rgba[c]));
      texel |= uint64_t{(doubled + 1) / 2} << info.channels[c].offset;
    }
    for (uint32_t i = 0; i < info.blockBytes; ++i) *destination++ = static_cast<std::byte>(texel >> 8 * i);
  }
}

Format Layout::format() const {
  constexpr std::array kGrey{Format::R8Unorm, Format::R16Unorm, Format::R16Float, Format::R32Float};
  constexpr std::array kColor{Format::R8G8B8A8Unorm, Format::R16G16B16A16Unorm, Format::R16G16B16A16Float,
                              Format::R32G32B32A32Float};
  return (channels == 1 ? kGrey : kColor)[static_cast<size_t>(sample)];
}

TextureInfo imageInfo(int64_t width, int64_t height, Layout layout) {
  checkRange("width", width, kMaxEdge);
  checkRange("height", height, kMaxEdge);
  TextureInfo info{.format = layout.format(),
                   .width = static_cast<uint32_t>(width),
                   .height = static_cast<uint32_t>(height)};
  if (layout.channels == 3) info.alphaMode = AlphaMode::Opaque;
  return info;
}

void widen(Layout layout, const std::byte* source, size_t count, std::byte* destination) {
  if (layout.channels == 1 || layout.channels == 4) {
    std::memcpy(destination, source, count * layout.rowBytes(1));
    return;
  }
  const uint32_t one = toSample(1, layout.sample);
  switch (layout.sampleBytes()) {
    case 1: widenAs(layout.channels, static_cast<uint8_t>(one), source, count, destination); break;
    case 2: widenAs(layout.channels, static_cast<uint16_t>(one), source, count, destination); break;
    default: widenAs(layout.channels, one, source, count, destination);
  }
}

void straightenAlpha(Layout layout, std::span<std::byte> texels) {
  const Format format = layout.format();
  const size_t size = format::info(format).blockBytes;
  const double top = lowBits(8 * layout.sampleBytes());
  for (size_t at = 0; at < texels.size(); at += size) {
    Color color = format::toColor(format::unpackTexel(format, &texels[at]));
    for (uint32_t c = 0; c < kAlpha && color[kAlpha] > 0; ++c) {
      // Integer samples are divided as integers, which is what other decoders do.
      color[c] =
          layout.sample >= Sample::Half
              ? color[c] / color[kAlpha]
              : static_cast<float>(
                    std::floor(std::round(color[c] * top) * top / std::round(color[kAlpha] * top)) / top);
    }
    format::packTexel(format, format::toTexel(color), &texels[at]);
  }
}

Layout layoutFor(Format format, Sample widest) {
  const format::FormatInfo& info = format::info(format);
  const uint32_t bits = std::max(info.channels[0].bits, info.channels[kAlpha].bits);
  Sample sample = bits <= 8 ? Sample::Unorm8 : bits <= 16 ? Sample::Unorm16 : Sample::Float;
  if (info.type() == NumericType::Float) sample = bits <= 16 ? Sample::Half : Sample::Float;
  const bool negative = info.type() == NumericType::Snorm || info.type() == NumericType::Sint;
  if (negative && widest == Sample::Float) sample = Sample::Float;
  return {isGrey(info) ? 1U : info.channels[kAlpha].present() ? 4U : 3U, std::min(sample, widest)};
}

Buffer samplesOf(const ConstSurface& surface, Layout layout) {
  const size_t pitch = layout.rowBytes(surface.width);
  Buffer samples(pitch * surface.height);
  if (layout.format() == withSrgb(surface.format, false) && pitch == surface.rowPitch) {
    std::memcpy(samples.data(), surface.data, samples.size());
    return samples;
  }
  for (uint32_t y = 0; y < surface.height; y += kBandRows)
    convertBand(surface.band(y, kBandRows), layout, &samples[y * pitch]);
  return samples;
}

void swapRedAndBlue(Buffer& pixels, uint32_t pixelBytes) {
  for (size_t at = 0; at < pixels.size(); at += pixelBytes) std::swap(pixels[at], pixels[at + 2]);
}

std::vector<ConstSurface> framesOf(const Texture& texture, const SaveOptions& options) {
  if (!options.allFrames) return {texture.surface()};
  std::vector<ConstSurface> frames;
  for (uint32_t item = 0; item < texture.info().arraySize; ++item) {
    for (uint32_t slice = 0; slice < texture.info().depth; ++slice)
      frames.push_back(texture.surface(0, item, slice));
  }
  return frames;
}

std::optional<bool> srgbTag(const Texture& texture, const SaveOptions& options) {
  if (options.colorTag != ColorTag::FromFormat) return options.colorTag == ColorTag::Srgb;
  return format::info(texture.info().format).srgb ? std::optional(true) : std::nullopt;
}

}  // namespace weft::image::files
