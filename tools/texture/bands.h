// Reads a surface a few rows at a time, since the whole of a large one would take gigabytes as floats.
#pragma once

#include <algorithm>

#include "image/process/process.h"

namespace weft::texture {

/// A multiple of every block's height.
constexpr uint32_t kBandRows = 16;

/// The colours of kBandRows rows from row `top`, which is a multiple of that, or of as many as remain.
inline std::vector<image::Color> readBand(image::ConstSurface surface, uint32_t top, image::Light light) {
  surface.data = surface.row(top / format::info(surface.format).blockHeight);
  surface.height = std::min(kBandRows, surface.height - top);
  return image::readColors(surface, light);
}

}  // namespace weft::texture
