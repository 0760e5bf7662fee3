// Generates blending and the write to a render target (§17.1 to §17.7).
#pragma once

#include "core/fixed_state.h"
#include "cpu/raster/quads.h"

namespace weft::cpu {

/// Components that the shader did not write are not set.
struct BlendSources {
  Register first;
  Register second;  ///< For dual-source blending.
  jit::Ptr<const float> constant;
};

struct MergeDestination {
  jit::Ptr<uint32_t> planes;
  const Quads& quads;
  jit::Mask covered;
  jit::Mask adjacent;  ///< If set, a scalar that lets the quads move as one vector.
};

void mergeOutput(core::Format format, const core::TargetBlend& blend, const BlendSources& sources,
                 const MergeDestination& destination);

}  // namespace weft::cpu
