// Quicker ways to the values that unpackTexels() gives, for filters. Only the payload of a NaN may differ.
#pragma once

#include "cpu/texture/texel_codec.h"

namespace weft::cpu::texture {

/// `words` are vectors.
Color unpackForFiltering(format::Format format, const TexelWords& words);
std::array<Color, 2> unpackPair(format::Format format, const std::array<TexelWords, 2>& words);

/// Whether the format is sRGB, and the processor can look its codes up at this width.
bool tabulatesSrgb(format::Format format, uint32_t width);

/// Element k of `kernels` holds the four texels of every quad's lane k.
std::array<Color, 4> unpackSrgbKernels(format::Format format, const std::array<jit::Float, 4>& kernels);

}  // namespace weft::cpu::texture
