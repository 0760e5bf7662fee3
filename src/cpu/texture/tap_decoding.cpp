// Small floats through the processor's conversion of halves, and sRGB through tables in registers.
#include "cpu/texture/tap_decoding.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/bits.h"
#include "cpu/jit/constants.h"
#include "cpu/jit/math.h"
#include "cpu/jit/packed.h"
#include "cpu/jit/target.h"
#include "cpu/texture/srgb_fits.h"

namespace weft::cpu::texture {
namespace {

using namespace jit;

constexpr uint32_t kQuad = 4;
constexpr uint32_t kAlpha = 3;
constexpr uint32_t kGroupBytes = 16;  ///< Most shuffles stay within groups of this size.
constexpr uint32_t kHalfBits = 16;
constexpr uint32_t kCodes = 256;

bool widensNatively(const format::FormatInfo& row) {
  return target().f16c && row.encoding == format::Encoding::Plain &&
         row.type() == format::NumericType::Float && row.channels[0].bits <= kHalfBits;
}

/// A 16-, 11- or 10-bit float as a half. The narrower two lack its sign and the end of its mantissa.
UShort halfOf(UInt word, format::Channel channel) {
  const auto part = [&](int upper) {
    return shuffle(as<UShort>(word), as<UShort>(word), word.lanes(),
                   [&](int lane) { return 2 * lane + upper; });
  };
  if (channel.bits == kHalfBits) return part(channel.offset % 32 / kHalfBits);
  constexpr int kMagnitudeBits = 15;
  const int shift = channel.offset + channel.bits - kMagnitudeBits;
  const UShort moved = shift < 0     ? part(0) << -shift
                       : shift >= 16 ? part(1) >> (shift - 16)
                                     : part(0) >> shift | part(1) << (16 - shift);
  return moved & (lowBits(channel.bits) << (kMagnitudeBits - channel.bits));
}

/// The lanes of the lower or upper half of each group, from `a` and `b` in turn.
template <typename T>
Value<T> interleave(Value<T> a, Value<T> b, uint32_t upper) {
  constexpr uint32_t kGroup = kGroupBytes / sizeof(T);
  return shuffle(a, b, a.lanes(), [&](uint32_t i) {
    return i / kGroup * kGroup + upper * kGroup / 2 + i % kGroup / 2 + i % 2 * a.lanes();
  });
}

/// Transposes the 4x4 matrix of bytes in each group.
Float transposeBytes(Float words) {
  const Byte bytes = as<Byte>(words);
  return as<Float>(shuffle(bytes, bytes, bytes.lanes(), [](uint32_t i) {
    return i / kGroupBytes * kGroupBytes + i % kQuad * kQuad + i / kQuad % kQuad;
  }));
}

/// Four tables, each with one byte of the float that unpackTexels() gives for each sRGB code. Having the
/// compiler fold that function instead would double a routine's compile time.
std::array<uint32_t, kCodes> srgbTables() {
  std::array<uint8_t, kCodes * sizeof(float)> tables{};
  for (uint32_t code = 0; code < kCodes; ++code) {
    const float c = static_cast<float>(code) * (1.0F / 255);
    float curve = 0;
    for (const float coefficient : kSrgbDecode) curve = std::fma(curve, c, coefficient);
    const auto value = std::bit_cast<uint32_t>(c <= kSrgbKnee ? c * (1 / kSrgbSlope) : std::min(curve, 1.0F));
    for (uint32_t k = 0; k < sizeof(float); ++k)
      tables[k * kCodes + code] = static_cast<uint8_t>(value >> 8 * k);
  }
  return std::bit_cast<std::array<uint32_t, kCodes>>(tables);
}

}  // namespace

Color unpackForFiltering(format::Format format, const TexelWords& words) {
  const format::FormatInfo& row = format::info(format);
  Color color = unpackTexels(format, words);
  for (uint32_t c = 0; widensNatively(row) && c < color.size(); ++c) {
    const format::Channel channel = row.channels[c];
    if (channel.present()) color[c] = widenHalves(halfOf(words[channel.offset / 32], channel));
  }
  return color;
}

std::array<Color, 2> unpackPair(format::Format format, const std::array<TexelWords, 2>& words) {
  if (!widensNatively(format::info(format)))
    return {unpackTexels(format, words[0]), unpackTexels(format, words[1])};
  // The halves of both texels fill one register.
  TexelWords joined;
  for (uint32_t i = 0; i < texelWordCount(format); ++i)
    joined[i] = join<uint32_t>({words[0][i], words[1][i]});
  const Color both = unpackForFiltering(format, joined);
  const uint32_t lanes = words[0][0].lanes();
  std::array<Color, 2> texels = {both, both};
  for (uint32_t c = 0; c < both.size(); ++c) {
    for (uint32_t i = 0; !both[c].isScalar() && i < texels.size(); ++i)
      texels[i][c] = slice(both[c], i * lanes, lanes);
  }
  return texels;
}

bool tabulatesSrgb(format::Format format, uint32_t width) {
  return format::info(format).srgb && target().vbmi && width == 16;
}

std::array<Color, 4> unpackSrgbKernels(format::Format format, const std::array<Float, 4>& kernels) {
  const Ptr<const uint8_t> tables = constantTable(srgbTables()).cast<const uint8_t>();
  std::array<Float, kQuad> words = transposeQuads(kernels);
  std::array<Color, kQuad> texels;
  for (uint32_t tap = 0; tap < kQuad; ++tap) {
    texels[tap][kAlpha] = unpackTexels(format, {as<UInt>(words[tap])})[kAlpha];
    words[tap] = transposeBytes(words[tap]);
  }
  // Each of these has, in each group, one channel's codes for a quad: four for the first tap, and so on.
  const std::array<Float, kQuad> channels = transposeQuads(words);
  for (uint32_t c = 0; c < kAlpha; ++c) {
    const Byte codes = as<Byte>(channels[format::info(format).channels[c].offset / 8]);
    std::array<Byte, sizeof(float)> bytes;
    for (uint32_t k = 0; k < bytes.size(); ++k) bytes[k] = lookUp(tables + k * kCodes, codes);
    for (uint32_t tap = 0; tap < kQuad; ++tap) {
      texels[tap][c] = as<Float>(interleave(as<UShort>(interleave(bytes[0], bytes[1], tap / 2)),
                                            as<UShort>(interleave(bytes[2], bytes[3], tap / 2)), tap % 2));
    }
  }
  return texels;
}

}  // namespace weft::cpu::texture
