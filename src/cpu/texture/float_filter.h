// Filtering within one mip, in floating point: any format, shape, address mode and reduction.
#pragma once

#include "cpu/texture/level_of_detail.h"
#include "cpu/texture/paired_kernel.h"

namespace weft::cpu::texture {

/// The sampler's reduction of two values; `weight` is that of `b`. Where it is 0, `b` must equal `a`.
/// The result lies between the two, so constant textures come back unchanged (§7.18.16.3).
Color reduce(const Context& context, const Color& a, const Color& b, jit::Float weight);

/// `reference OP red` as 0 or 1 in every channel (§22.4.19).
Color compare(const Context& context, jit::Float reference, jit::Float red);

/// The kernel's 1, 2, 4 or 8 texels, x changing fastest, after borders, seams and comparison.
struct Kernel {
  std::vector<Color> texels;
  std::array<jit::Float, 3> weight;  ///< Of the second texel along each axis.
};

Kernel fetchKernel(const Context& context, const Location& location, const Level& level);

/// The same as filterFloat() with one tap, for a kernel that loadsPairs() allows.
Color filterPairs(const Context& context, const Location& location, const PairedKernel& kernel);

Color filterFloat(const Context& context, const Location& location, const Level& level, const TapLine& taps);

}  // namespace weft::cpu::texture
