// Generates the conversions between stored texels and shader values (§3.2, §19.1.3), a texel in each lane.
#pragma once

#include <array>

#include "cpu/jit/value.h"
#include "format/format.h"

namespace weft::cpu::texture {

/// A texel's little-endian bytes as 32-bit words. Words past its end are not set.
using TexelWords = std::array<jit::UInt, 4>;

/// Red, green, blue and alpha. Integer formats keep their bits in the floats.
using Color = std::array<jit::Float, 4>;

inline uint32_t texelWordCount(format::Format format) { return (format::info(format).blockBytes + 3) / 4; }

/// Any uncompressed format. sRGB is decoded, missing channels are scalars from (0, 0, 0, 1), and bits past
/// the texel's end are ignored.
Color unpackTexels(format::Format format, const TexelWords& words);

/// Any render target format, with clamping, rounding and sRGB encoding. Scalars among `color` may give scalar
/// words.
TexelWords packTexels(format::Format format, const Color& color);

}  // namespace weft::cpu::texture
