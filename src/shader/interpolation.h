// What each of a pixel shader's interpolation modes asks for (§16.4).
#pragma once

#include "shader/program.h"

namespace weft::shader {

constexpr bool isPerspective(Interpolation mode) {
  using enum Interpolation;
  return mode == Linear || mode == LinearCentroid || mode == LinearSample;
}

constexpr bool isNoPerspective(Interpolation mode) {
  using enum Interpolation;
  return mode == LinearNoPerspective || mode == LinearNoPerspectiveCentroid ||
         mode == LinearNoPerspectiveSample;
}

constexpr bool isAtCentroid(Interpolation mode) {
  return mode == Interpolation::LinearCentroid || mode == Interpolation::LinearNoPerspectiveCentroid;
}

constexpr bool isAtSample(Interpolation mode) {
  return mode == Interpolation::LinearSample || mode == Interpolation::LinearNoPerspectiveSample;
}

}  // namespace weft::shader
