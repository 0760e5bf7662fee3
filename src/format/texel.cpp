// Scalar texel conversion, driven by the format table.
#include "format/texel.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>

#include "base/bits.h"
#include "base/error.h"

namespace weft::format {
namespace {

constexpr uint32_t kAlpha = 3;
constexpr uint32_t kFloatMantissaBits = 23;
constexpr uint32_t kFloatSign = 0x80000000;
constexpr uint32_t kFloatInfinity = 0x7F800000;
constexpr int kFloatBias = 127;

// The 16-, 11- and 10-bit floats and the shared exponent all have this exponent (§3.1.5-6, §19.3.2).
constexpr uint32_t kSmallExponentBits = 5;
constexpr int kSmallBias = 15;
constexpr uint32_t kHalfMantissaBits = 10;
constexpr uint32_t kHalfSign = 0x8000;
constexpr int kSharedMantissaBits = 9;
constexpr uint32_t kSharedExponentOffset = 27;
constexpr float kLargestShared = 65408;

// R10G10B10_XR_BIAS_A2 stores 510 times a colour, plus 384.
constexpr float kExtendedScale = 510;
constexpr float kExtendedBias = 384;

bool hasExtendedRange(const FormatInfo& row, uint32_t channel) {
  return row.format == Format::R10G10B10XrBiasA2Unorm && channel != kAlpha;
}

uint32_t bitsOf(float value) { return std::bit_cast<uint32_t>(value); }
float floatOf(uint32_t bits) { return std::bit_cast<float>(bits); }

/// NaN gives 0 (§3.2.2).
double clampNumber(float value, double low, double high) {
  return std::isnan(value) ? 0 : std::clamp<double>(value, low, high);
}

/// Clamp, scale, add a half, truncate (§3.2.3.6).
uint32_t quantise(float value, uint32_t bits) {
  const double scaled = clampNumber(value, 0, 1) * lowBits(bits);
  return static_cast<uint32_t>(bits <= kWidestUnormInFloat ? std::floor(static_cast<float>(scaled) + 0.5F)
                                                           : std::floor(scaled + 0.5));
}

int32_t signExtend(uint32_t stored, uint32_t bits) {
  return static_cast<int32_t>(stored << (32 - bits)) >> (32 - bits);
}

float widenMagnitude(uint32_t stored, uint32_t mantissaBits) {
  const uint32_t exponent = stored >> mantissaBits;
  const uint32_t mantissa = stored & lowBits(mantissaBits);
  if (exponent == 0)
    return std::ldexp(static_cast<float>(mantissa), 1 - kSmallBias - static_cast<int>(mantissaBits));
  const uint32_t wideExponent = exponent == lowBits(kSmallExponentBits)
                                    ? kFloatInfinity
                                    : (exponent - kSmallBias + kFloatBias) << kFloatMantissaBits;
  return floatOf(wideExponent | mantissa << (kFloatMantissaBits - mantissaBits));
}

/// Narrows a float that has no sign bit, toward zero.
uint32_t narrowMagnitude(uint32_t magnitude, uint32_t mantissaBits) {
  const uint32_t infinity = lowBits(kSmallExponentBits) << mantissaBits;
  if (magnitude > kFloatInfinity) return infinity | lowBits(mantissaBits);
  if (magnitude == kFloatInfinity) return infinity;
  constexpr uint32_t kRebias = (kFloatBias - kSmallBias) << kFloatMantissaBits;
  constexpr uint32_t kSmallestNormal = kRebias + (1 << kFloatMantissaBits);
  if (magnitude < kSmallestNormal) {
    return static_cast<uint32_t>(
        std::ldexp(floatOf(magnitude), kSmallBias - 1 + static_cast<int>(mantissaBits)));
  }
  return std::min((magnitude - kRebias) >> (kFloatMantissaBits - mantissaBits), infinity - 1);
}

uint32_t unpackFloat(uint32_t stored, uint32_t bits) {
  if (bits == 32) return stored;
  return bitsOf(bits == 16 ? halfToFloat(stored) : widenMagnitude(stored, bits - kSmallExponentBits));
}

uint32_t packFloat(uint32_t value, uint32_t bits) {
  if (bits == 32) return value;
  if (bits == 16) return floatToHalf(floatOf(value));
  const uint32_t magnitude = value & ~kFloatSign;
  if (value != magnitude && magnitude <= kFloatInfinity) return 0;
  return narrowMagnitude(magnitude, bits - kSmallExponentBits);
}

float sharedExponentUnit(int exponent) {
  return std::ldexp(1.0F, exponent - kSmallBias - kSharedMantissaBits);
}

uint32_t packSharedExponent(const Color& color) {
  const std::array clamped{clampNumber(color[0], 0, kLargestShared), clampNumber(color[1], 0, kLargestShared),
                           clampNumber(color[2], 0, kLargestShared)};
  const double largest = *std::max_element(clamped.begin(), clamped.end());
  auto mantissa = [](double value, int exponent) {
    return static_cast<uint32_t>(std::lround(value / sharedExponentUnit(exponent)));
  };
  int exponent = largest > 0 ? std::max(0, std::ilogb(largest) + 1 + kSmallBias) : 0;
  if (mantissa(largest, exponent) > lowBits(kSharedMantissaBits)) ++exponent;
  uint32_t word = static_cast<uint32_t>(exponent) << kSharedExponentOffset;
  for (uint32_t c = 0; c < kAlpha; ++c) word |= mantissa(clamped[c], exponent) << (c * kSharedMantissaBits);
  return word;
}

const FormatInfo& convertible(Format format) {
  const FormatInfo& row = info(format);
  if (row.blockWidth > 1 || row.isTypeless() || row.type() == NumericType::None) {
    failInvalid("Texels of format {} cannot be converted one by one; use a typed, uncompressed format.",
                row.name);
  }
  return row;
}

Texel unpack(const FormatInfo& row, Texel texel, const void* source) {
  Texel words{};
  std::memcpy(words.data(), source, row.blockBytes);
  for (uint32_t c = 0; c < texel.size(); ++c) {
    const Channel channel = row.channels[c];
    if (!channel.present()) continue;
    const uint32_t stored = words[channel.offset / 32] >> (channel.offset % 32) & lowBits(channel.bits);
    if (row.encoding == Encoding::SharedExponent) {
      texel[c] = bitsOf(stored * sharedExponentUnit(words[0] >> kSharedExponentOffset));
    } else if (hasExtendedRange(row, c)) {
      texel[c] = bitsOf((static_cast<float>(stored) - kExtendedBias) / kExtendedScale);
    } else {
      texel[c] = row.srgb && c != kAlpha ? bitsOf(srgbDecodeTable()[stored]) : unpackChannel(channel, stored);
    }
  }
  return texel;
}

void pack(const FormatInfo& row, const Texel& texel, void* destination) {
  Texel words{};
  if (row.encoding == Encoding::SharedExponent) {
    words[0] = packSharedExponent(toColor(texel));
  } else {
    for (uint32_t c = 0; c < texel.size(); ++c) {
      const Channel channel = row.channels[c];
      uint32_t value = row.srgb && c != kAlpha ? bitsOf(linearToSrgb(floatOf(texel[c]))) : texel[c];
      if (hasExtendedRange(row, c))
        value = bitsOf((floatOf(value) * kExtendedScale + kExtendedBias) / lowBits(channel.bits));
      words[channel.offset / 32] |= packChannel(channel, value) << (channel.offset % 32);
    }
  }
  std::memcpy(destination, words.data(), row.blockBytes);
}

}  // namespace

Texel defaultTexel(Format format) { return {0, 0, 0, info(format).isInteger() ? 1 : bitsOf(1)}; }

Texel unpackTexel(Format format, const void* source) {
  return unpack(convertible(format), defaultTexel(format), source);
}

void packTexel(Format format, const Texel& texel, void* destination) {
  pack(convertible(format), texel, destination);
}

void unpackRow(Format format, const void* source, std::span<Texel> texels) {
  const FormatInfo& row = convertible(format);
  const Texel fill = defaultTexel(format);
  for (size_t x = 0; x < texels.size(); ++x) {
    texels[x] = unpack(row, fill, static_cast<const std::byte*>(source) + x * row.blockBytes);
  }
}

void packRow(Format format, std::span<const Texel> texels, void* destination) {
  const FormatInfo& row = convertible(format);
  for (size_t x = 0; x < texels.size(); ++x)
    pack(row, texels[x], static_cast<std::byte*>(destination) + x * row.blockBytes);
}

uint32_t unpackChannel(Channel channel, uint32_t stored) {
  switch (channel.type) {
    case NumericType::None: return 0;
    case NumericType::Unorm:
      return bitsOf(static_cast<float>(stored) / static_cast<float>(lowBits(channel.bits)));
    case NumericType::Snorm:
      return bitsOf(std::max(-1.0F, static_cast<float>(signExtend(stored, channel.bits)) /
                                        static_cast<float>(lowBits(channel.bits - 1))));
    case NumericType::Sint: return signExtend(stored, channel.bits);
    case NumericType::Float: return unpackFloat(stored, channel.bits);
    default: return stored;
  }
}

uint32_t packChannel(Channel channel, uint32_t value) {
  const uint32_t mask = lowBits(channel.bits);
  const auto signedLimit = static_cast<int32_t>(mask >> 1);
  switch (channel.type) {
    case NumericType::Unorm: return quantise(floatOf(value), channel.bits);
    case NumericType::Snorm: {
      const uint32_t magnitude = quantise(std::abs(floatOf(value)), channel.bits - 1);
      return (floatOf(value) < 0 ? -magnitude : magnitude) & mask;
    }
    case NumericType::Uint: return std::min(value, mask);
    case NumericType::Sint:
      return std::clamp(static_cast<int32_t>(value), -signedLimit - 1, signedLimit) & mask;
    case NumericType::Float: return packFloat(value, channel.bits);
    default: return value & mask;
  }
}

std::array<float, 2> channelRange(Channel channel) {
  const auto below = [](uint32_t exponent) {
    return std::floor(std::nextafter(std::ldexp(1.0F, exponent), 0.0F));
  };
  switch (channel.type) {
    case NumericType::Unorm: return {0, 1};
    case NumericType::Snorm: return {-1, 1};
    case NumericType::Uint: return {0, below(channel.bits)};
    case NumericType::Sint: return {-std::ldexp(1.0F, channel.bits - 1), below(channel.bits - 1)};
    default: break;
  }
  if (channel.bits == kSharedMantissaBits) return {0, kLargestShared};
  const float largest = floatOf(unpackFloat(packFloat(bitsOf(FLT_MAX), channel.bits), channel.bits));
  return {channel.bits >= 16 ? -largest : 0, largest};
}

float srgbToLinear(float encoded) {
  const double c = clampNumber(encoded, 0, 1);
  return static_cast<float>(c <= 0.04045 ? c / 12.92 : std::pow((c + 0.055) / 1.055, 2.4));
}

float linearToSrgb(float linear) {
  const double c = clampNumber(linear, 0, 1);
  return static_cast<float>(c <= 0.0031308 ? 12.92 * c : 1.055 * std::pow(c, 1 / 2.4) - 0.055);
}

const std::array<float, 256>& srgbDecodeTable() {
  static const auto table = [] {
    std::array<float, 256> values{};
    for (size_t code = 0; code < values.size(); ++code)
      values[code] = srgbToLinear(static_cast<float>(code) / 255);
    return values;
  }();
  return table;
}

uint16_t floatToHalf(float value) {
  return (std::signbit(value) ? kHalfSign : 0) |
         narrowMagnitude(bitsOf(value) & ~kFloatSign, kHalfMantissaBits);
}

float halfToFloat(uint16_t half) {
  return floatOf((half & kHalfSign ? kFloatSign : 0) |
                 bitsOf(widenMagnitude(half & ~kHalfSign, kHalfMantissaBits)));
}

}  // namespace weft::format
