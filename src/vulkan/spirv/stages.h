// Translates the shaders of a graphics pipeline, each knowing its neighbours and the fixed state around it.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/pipeline.h"
#include "vulkan/spirv/stage_links.h"
#include "vulkan/spirv/translator.h"

namespace weft::vulkan::spirv {

/// What the shaders must know beyond the pipeline's description.
struct StageOptions {
  uint32_t fedRegisters = 0;  ///< Bit n is set if v[n] has an attribute. Any other reads as zero.
  uint32_t layerCount = 1;
  /// The control points of a patch that is streamed out as one vertex, and otherwise 0.
  uint32_t streamedPatchSize = 0;
  uint32_t maxGeometryInputs = 0;   ///< Components of one vertex.
  uint32_t maxGeometryOutputs = 0;  ///< Components of all that one invocation emits.
  bool rasterizes = true;
  bool makesPoints = false;
  bool alphaToCoverage = false;
  bool dualSource = false;
  uint32_t sampleMask = ~0U;    ///< Of the rasterizer's samples.
  uint32_t writtenTargets = 0;  ///< Bit n is set if target n is bound and takes o[n].
};

struct Stages {
  Stages(const core::GraphicsPipelineDesc& description, const StageOptions& chosen)
      : desc(description),
        options(chosen),
        links(description, chosen.rasterizes, chosen.streamedPatchSize != 0) {}

  const core::GraphicsPipelineDesc& desc;
  StageOptions options;
  StageLinks links;
};

/// `program` is one of the pipeline's.
std::vector<uint32_t> translateStage(const Stages& stages, const shader::Program& program,
                                     std::span<const Slot> slots, const Target& target);

}  // namespace weft::vulkan::spirv
