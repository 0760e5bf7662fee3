// Which components pass from each graphics stage to the next, and at which locations.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/pipeline.h"
#include "shader/program.h"

namespace weft::vulkan::spirv {

/// Where a domain shader passes its patch's number to a geometry shader, whose own in Vulkan may count the
/// tessellator's primitives instead (§11.7.9.1).
inline constexpr uint32_t kPatchIdRegister = shader::kMaxIoRegisters;

/// One interface variable: neighbouring components of an output register, which are treated alike.
struct Varying {
  uint32_t stream = 0;
  uint32_t reg = 0;
  uint32_t first = 0;
  uint32_t count = 0;
  uint32_t location = 0;
  /// What is Constant, as everything is before the rasterizer, is passed as integers to keep its bits.
  shader::Interpolation interpolation = shader::Interpolation::Constant;
  bool isRead = false;  ///< By the next stage.
  const core::StreamOutputElement* streamed = nullptr;

  /// In bytes, within a streamed vertex.
  uint32_t streamedOffset() const {
    return streamed->byteOffset + (first - streamed->firstComponent) * sizeof(uint32_t);
  }
};

/// Holds only what one stage writes and something uses. The next stage reads anything else as zero.
struct Link {
  std::vector<Varying> varyings;
  uint32_t locationCount = 0;
};

struct RegisterComponent {
  uint32_t reg = 0;
  uint32_t component = 0;
};

class StageLinks {
 public:
  /// The description outlives the links. Throws Error if they need more locations than Vulkan has.
  /// With `streamsLater`, generated shaders read what is to be streamed, as a geometry shader's input.
  StageLinks(const core::GraphicsPipelineDesc& desc, bool rasterizes, bool streamsLater);

  const Link& outputsOf(shader::Stage stage) const { return outputs_[static_cast<size_t>(stage)]; }
  const Link& inputsOf(shader::Stage stage) const { return outputsOf(sources_[static_cast<size_t>(stage)]); }
  const Link& patchConstants() const { return patchConstants_; }

 private:
  std::array<Link, shader::kStageCount> outputs_;
  std::array<shader::Stage, shader::kStageCount> sources_ = {};
  Link patchConstants_;
};

/// Where the rasterized vertices hold a system value of one component.
std::optional<RegisterComponent> findRasterized(const core::GraphicsPipelineDesc& desc,
                                                shader::SystemValue value);

/// The output that a component of a pixel shader's input comes from, unless the rasterizer makes it.
std::optional<RegisterComponent> sourceOf(const core::GraphicsPipelineDesc& desc,
                                          const shader::IoDeclaration& input, uint32_t component);

/// Whether the pixel shader reads a primitive ID that the stage before it does not write.
bool readsGeneratedPrimitiveId(const core::GraphicsPipelineDesc& desc);

/// The components that a mask names, in order.
std::vector<uint32_t> componentsOf(uint32_t mask);

}  // namespace weft::vulkan::spirv
