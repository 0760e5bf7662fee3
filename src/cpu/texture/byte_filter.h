// Linear filtering of 2D images with four 8-bit channels, in exact integer arithmetic.
#pragma once

#include "cpu/texture/addressing.h"
#include "cpu/texture/level_of_detail.h"

namespace weft::cpu::texture {

bool canFilterBytes(const Context& context);

/// Bilinear, trilinear or anisotropic, as the routine's key says. The view's swizzle is not applied.
Color filterBytes(const Context& context, const Location& location, const Footprint& footprint);

}  // namespace weft::cpu::texture
