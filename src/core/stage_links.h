// What each stage of a graphics pipeline hands to the next.
#pragma once

#include <vector>

#include "core/pipeline.h"
#include "shader/signature.h"

namespace weft::core {

struct StageLink {
  const Shader& writer;
  const shader::Signature& outputs;
  const Shader& reader;
  const shader::Signature& inputs;
  uint32_t stream;  ///< The writer's stream that the reader gets.

  /// The output that has the input's semantic, or null.
  const shader::SignatureElement* sourceOf(const shader::SignatureElement& input) const;
};

/// In the pipeline's order. A hull shader has two links to its domain shader: control points, then patch
/// constants. A pixel shader has none if no stream is rasterized. The pipeline has a vertex shader.
std::vector<StageLink> stageLinks(const GraphicsPipelineDesc& desc);

}  // namespace weft::core
