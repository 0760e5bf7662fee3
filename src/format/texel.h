// Scalar conversion between stored texels and the values that shaders see (§3.2).
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "format/format.h"

namespace weft::format {

/// Red, green, blue and alpha as a shader register holds them: the bits of a float, or an integer for an
/// integer channel.
using Texel = std::array<uint32_t, 4>;
using Color = std::array<float, 4>;

constexpr Texel toTexel(const Color& color) { return std::bit_cast<Texel>(color); }
constexpr Color toColor(const Texel& texel) { return std::bit_cast<Color>(texel); }

/// Normalised channels up to this width are rounded in float arithmetic, and wider ones in double, which they
/// need to stay within 0.6 of a step.
constexpr uint32_t kWidestUnormInFloat = 16;

/// (0, 0, 0, 1), which stands in for missing channels; the 1 is an integer for integer formats (§19.1.3.3).
Texel defaultTexel(Format format);

/// Reads one texel of a typed, uncompressed format, from any alignment. sRGB is decoded, and missing
/// channels come from defaultTexel.
Texel unpackTexel(Format format, const void* source);

/// Writes one whole texel of a typed, uncompressed format. Values are clamped to the channel's range,
/// integers included (§3.2.3.13), sRGB is encoded and unused bits become 0.
void packTexel(Format format, const Texel& texel, void* destination);

void unpackRow(Format format, const void* source, std::span<Texel> texels);
void packRow(Format format, std::span<const Texel> texels, void* destination);

/// One channel of a Plain format, with its stored bits at the bottom of the word. sRGB is not applied.
uint32_t unpackChannel(Channel channel, uint32_t stored);
uint32_t packChannel(Channel channel, uint32_t value);

/// The lowest and highest finite floats that lie within a typed channel's range.
std::array<float, 2> channelRange(Channel channel);

float srgbToLinear(float encoded);
float linearToSrgb(float linear);

/// The linear value of each 8-bit sRGB code.
const std::array<float, 256>& srgbDecodeTable();

/// Rounds toward zero; finite values stay finite (§3.2.2).
uint16_t floatToHalf(float value);
float halfToFloat(uint16_t half);

}  // namespace weft::format
