// SIMD texel conversion, driven by the format table. It gives the bits that format/texel.h gives, except that
// sRGB goes through polynomials.
#include "cpu/texture/texel_codec.h"

#include <span>

#include "base/bits.h"
#include "base/error.h"
#include "cpu/jit/math.h"
#include "cpu/jit/packed.h"
#include "cpu/jit/target.h"
#include "cpu/texture/srgb_fits.h"
#include "format/texel.h"

namespace weft::cpu::texture {
namespace {

using namespace jit;
using format::Channel;
using format::NumericType;

constexpr uint32_t kAlpha = 3;
constexpr uint32_t kFloatMantissaBits = 23;
constexpr int32_t kFloatMagnitude = 0x7FFFFFFF;
constexpr int32_t kFloatInfinity = 0x7F800000;
constexpr int32_t kFloatBias = 127;

// The 16-, 11- and 10-bit floats and the shared exponent all have this exponent (§3.1.5-6, §19.3.2).
constexpr uint32_t kSmallExponentBits = 5;
constexpr int32_t kSmallBias = 15;
constexpr int32_t kRebias = (kFloatBias - kSmallBias) << kFloatMantissaBits;
constexpr uint32_t kHalfMantissaBits = 10;
constexpr uint32_t kHalfSign = 0x8000;
constexpr Channel kSharedExponent = {.offset = 27, .bits = kSmallExponentBits};

Float polynomial(Float x, std::span<const float> coefficients) {
  Float sum = coefficients[0];
  for (const float coefficient : coefficients.subspan(1)) sum = mulAdd(sum, x, coefficient);
  return sum;
}

Float decodeSrgb(Int code) {
  const Float c = to<Float>(code) * (1.0F / 255);
  return select(c <= kSrgbKnee, c * (1 / kSrgbSlope), min(polynomial(c, kSrgbDecode), 1.0F));
}

Float encodeSrgb(Float linear) {
  const Float c = saturate(linear);
  return select(c <= 0.0031308F, c * kSrgbSlope, polynomial(sqrt(sqrt(c)), kSrgbEncode));
}

Int unsignedField(UInt word, Channel channel) {
  const uint32_t shift = channel.offset % 32;
  return as<Int>(shift + channel.bits == 32 ? word >> shift : word >> shift & lowBits(channel.bits));
}

Int signedField(UInt word, Channel channel) {
  return as<Int>(word << (32 - channel.bits - channel.offset % 32)) >> (32 - channel.bits);
}

/// What a step of a small float's denormals is worth.
float denormalStep(uint32_t mantissaBits) {
  return 1.0F / static_cast<float>(1 << (kSmallBias - 1 + mantissaBits));
}

Float widenMagnitude(Int stored, uint32_t mantissaBits) {
  const auto infinity = static_cast<int32_t>(lowBits(kSmallExponentBits) << mantissaBits);
  const Int normal = (stored << (kFloatMantissaBits - mantissaBits)) + kRebias;
  const Float large = as<Float>(normal | (widen(stored >= infinity) & kFloatInfinity));
  return select(stored < (1 << mantissaBits), to<Float>(stored) * denormalStep(mantissaBits), large);
}

/// Narrows a float that has no sign bit, toward zero.
Int narrowMagnitude(Int magnitude, uint32_t mantissaBits) {
  const auto infinity = static_cast<int32_t>(lowBits(kSmallExponentBits) << mantissaBits);
  const Int normal = min((magnitude - kRebias) >> (kFloatMantissaBits - mantissaBits), infinity - 1);
  const Int denormal = truncateToInt(as<Float>(magnitude) * (1 / denormalStep(mantissaBits)));
  const Int special = infinity | (widen(magnitude > kFloatInfinity) & lowBits(mantissaBits));
  return select(magnitude >= kFloatInfinity, special, select(normal < (1 << mantissaBits), denormal, normal));
}

Float unpackFloat(UInt word, Channel channel) {
  if (channel.bits == 32) return as<Float>(word);
  if (channel.bits != 16)
    return widenMagnitude(unsignedField(word, channel), channel.bits - kSmallExponentBits);
  const Float magnitude = widenMagnitude(unsignedField(word, {channel.offset, 15}), kHalfMantissaBits);
  return as<Float>(as<UInt>(magnitude) | (word << (16 - channel.offset % 32) & ~kFloatMagnitude));
}

Int packFloat(Float value, uint32_t bits) {
  if (bits == 32) return as<Int>(value);
  if (target().f16c && !value.isScalar()) {
    // A NaN keeps the top of its mantissa, and a half rounded toward zero holds the narrower floats' bits.
    const Float full = select(isNan(value), as<Float>(as<Int>(value) | kFloatMagnitude), value);
    if (bits == 16) return to<Int>(narrowToHalves(full));
    return to<Int>(narrowToHalves(select(value < 0.0F, Float(0), abs(full)))) >> (15 - bits);
  }
  const Int magnitude = as<Int>(value) & kFloatMagnitude;
  if (bits == 16) return narrowMagnitude(magnitude, kHalfMantissaBits) | (as<Int>(value) >> 16 & kHalfSign);
  return select(value < 0.0F, Int(0), narrowMagnitude(magnitude, bits - kSmallExponentBits));
}

Float unpackChannel(UInt word, Channel channel) {
  switch (channel.type) {
    case NumericType::Unorm: {
      const Float code = to<Float>(unsignedField(word, channel));
      // These two products equal the quotient for all 256 codes, which no single product does.
      return channel.bits == 8 ? code * 3.0F * (1.0F / (3 * 255))
                               : code / static_cast<float>(lowBits(channel.bits));
    }
    case NumericType::Snorm:
      return max(to<Float>(signedField(word, channel)) / static_cast<float>(lowBits(channel.bits - 1)),
                 -1.0F);
    case NumericType::Sint: return as<Float>(signedField(word, channel));
    case NumericType::Float: return unpackFloat(word, channel);
    default: return as<Float>(unsignedField(word, channel));
  }
}

/// Takes a value from 0 to 1.
Int quantise(Float value, uint32_t bits) {
  if (bits <= format::kWidestUnormInFloat)
    return truncateToInt(value * static_cast<float>(lowBits(bits)) + 0.5F);
  return to<Int>(to<Double>(value) * static_cast<double>(lowBits(bits)) + 0.5);
}

Int packChannel(Float value, Channel channel) {
  const uint32_t mask = lowBits(channel.bits);
  const auto signedLimit = static_cast<int32_t>(mask >> 1);
  switch (channel.type) {
    case NumericType::Unorm: return quantise(saturate(value), channel.bits);
    case NumericType::Snorm: {
      const Int magnitude = quantise(saturate(abs(value)), channel.bits - 1);
      return select(value < 0.0F, -magnitude, magnitude) & mask;
    }
    case NumericType::Sint: return clamp(as<Int>(value), -signedLimit - 1, signedLimit) & mask;
    case NumericType::Float: return packFloat(value, channel.bits);
    default: return as<Int>(min(as<UInt>(value), mask));
  }
}

}  // namespace

Color unpackTexels(format::Format format, const TexelWords& words) {
  const format::FormatInfo& row = format::info(format);
  const format::Texel fill = format::defaultTexel(format);
  Color color;
  for (uint32_t c = 0; c < color.size(); ++c) {
    const Channel channel = row.channels[c];
    const UInt word = words[channel.offset / 32];
    if (!channel.present()) {
      color[c] = as<Float>(UInt(fill[c]));
    } else if (row.encoding == format::Encoding::SharedExponent) {
      const Int exponent = unsignedField(word, kSharedExponent) + (kFloatBias - kSmallBias - channel.bits);
      color[c] = to<Float>(unsignedField(word, channel)) * as<Float>(exponent << kFloatMantissaBits);
    } else {
      color[c] =
          row.srgb && c != kAlpha ? decodeSrgb(unsignedField(word, channel)) : unpackChannel(word, channel);
    }
  }
  return color;
}

TexelWords packTexels(format::Format format, const Color& color) {
  const format::FormatInfo& row = format::info(format);
  if (row.encoding != format::Encoding::Plain)
    fail(ErrorCode::Internal, "Generated code cannot write {}.", row.name);
  TexelWords words;
  for (uint32_t word = 0; word < texelWordCount(format); ++word) words[word] = 0;
  for (uint32_t c = 0; c < color.size(); ++c) {
    const Channel channel = row.channels[c];
    if (!channel.present()) continue;
    const Int stored = row.srgb && c != kAlpha ? quantise(encodeSrgb(color[c]), channel.bits)
                                               : packChannel(color[c], channel);
    words[channel.offset / 32] = words[channel.offset / 32] | as<UInt>(stored) << channel.offset % 32;
  }
  return words;
}

}  // namespace weft::cpu::texture
