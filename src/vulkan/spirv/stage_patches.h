// Takes whole patches to a geometry shader or to stream output, which in Vulkan see at most six and three
// vertices.
//
// Two generated tessellation shaders turn each patch into one line, whose vertices hold all its control
// points.
#pragma once

#include <vector>

#include "vulkan/spirv/stages.h"

namespace weft::vulkan::spirv {

/// Whether a geometry shader takes patches of a size that none of Vulkan's primitives has.
bool packsPatches(const core::GraphicsPipelineDesc& desc);

/// Each throws Error if the patch is too large for a vertex.
std::vector<uint32_t> packingHullShader(const Stages& stages);
std::vector<uint32_t> packingDomainShader(const Stages& stages);

/// The patch's size, if it goes straight to stream output and is larger than a triangle. Otherwise 0.
uint32_t streamedPatchSize(const core::GraphicsPipelineDesc& desc, core::Topology topology);

/// Streams a packed patch out as one long point, so that it is counted once, and written whole or not at all
/// (§11.8.1.2). Throws Error if it is too long.
std::vector<uint32_t> streamingGeometryShader(const Stages& stages);

/// The geometry shader's input.
class PackedPatch {
 public:
  PackedPatch(Builder& builder, const Stages& stages);

  /// A whole register as a Uint4, which is zero for a control point that does not exist.
  Value load(uint32_t reg, Value point) const;

 private:
  Builder& builder_;
  const Link& link_;
  uint32_t pointCount_;
  Pointer line_;
};

}  // namespace weft::vulkan::spirv
