// From derivatives to a level of detail and a line of anisotropic taps (§7.18.11).
#pragma once

#include "cpu/texture/addressing.h"

namespace weft::cpu::texture {

/// Equally weighted taps along the footprint's major axis, in normalised coordinates.
struct TapLine {
  jit::Int count;  ///< 1 to 16.
  std::array<jit::Float, 2> step;
};

Location locationOfTap(Location centre, const TapLine& taps, jit::Int tap);

struct Footprint {
  jit::Float unclampedLod;  ///< With the biases, in fixed-point steps.
  jit::Int lod;             ///< In fixed point, within the sampler's clamps and the view.
  jit::Int minifies;        ///< Positive or not. Set only if the minifying and magnifying filters differ.
  bool sameInQuad = false;
  TapLine taps;  ///< Set only for an anisotropic routine.
};

/// What filtering needs to know about one vector.
struct Lookup {
  Location location;
  Footprint footprint;
};

Footprint computeFootprint(const Context& context, const SampleOperands& operands);

}  // namespace weft::cpu::texture
