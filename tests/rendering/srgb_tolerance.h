// How far a GPU's decoding of sRGB may stray.
#pragma once

#include <cmath>

#include "rendering/formats.h"

namespace weft::test {

/// Half a step of an 8-bit encoding (§3.2.3.7), as a difference from the linear value.
inline double srgbTolerance(double linear) {
  const double encoded = linear <= 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
  return linear - srgbToLinear(encoded - 0.5 / 255);
}

}  // namespace weft::test
