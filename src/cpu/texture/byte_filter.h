// Bilinear filtering of four 8-bit channels within one mip, in exact integer arithmetic.
#pragma once

#include "cpu/texture/addressing.h"
#include "cpu/texture/level_of_detail.h"

namespace weft::cpu::texture {

bool canFilterBytes(const Context& context);

/// The weighted sum of the codes, not yet normalised, so that two levels can be blended first.
Color filterBytes(const Context& context, const Location& location, const Level& level, const TapLine& taps);

Color normaliseByteSums(const Context& context, const Color& sums, const TapLine& taps);

}  // namespace weft::cpu::texture
