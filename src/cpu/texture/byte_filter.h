// Linear filtering of 2D images with four 8-bit channels, in exact integer arithmetic.
#pragma once

#include "cpu/texture/batch.h"
#include "cpu/texture/level_of_detail.h"

namespace weft::cpu::texture {

bool canFilterBytes(const Context& context);

/// Bilinear, trilinear or anisotropic, as the routine's key says. It gives `finish` each vector's result,
/// unswizzled.
void filterBytes(const Context& context, const Batch& batch,
                 const std::function<Lookup(jit::Int vector)>& lookupOf,
                 const std::function<void(jit::Int vector, const Color&)>& finish);

}  // namespace weft::cpu::texture
