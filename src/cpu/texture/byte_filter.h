// Linear filtering of 2D images with four 8-bit channels, in exact integer arithmetic.
#pragma once

#include "cpu/texture/level_of_detail.h"
#include "cpu/texture/paired_kernel.h"

namespace weft::cpu::texture {

bool canFilterBytes(const Context& context);

/// The weighted sums of the codes under one kernel, and under all the taps within one level. They are
/// unswizzled, and may be blended between levels.
Color filterBytePairs(const Context& context, const PairedKernel& kernel);
Color filterBytes(const Context& context, const Location& location, const Level& level, const TapLine& taps);

/// Such sums as values from 0 to 1.
Color normaliseBytes(const Context& context, Color sums, const TapLine& taps);

}  // namespace weft::cpu::texture
