// Immutable shaders and pipelines.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "base/hash.h"
#include "core/binding.h"
#include "core/fixed_state.h"
#include "core/input_layout.h"
#include "shader/stage.h"

namespace weft::shader {
struct Program;
}

namespace weft::core {

/// A valid program, and a name for its contents under which adapters share what they compile.
class Shader {
 public:
  /// Throws Error if the bytes are not valid DXBC for the stage.
  Shader(shader::Stage stage, std::span<const std::byte> bytecode);
  ~Shader();

  const shader::Program& program() const { return *program_; }
  const Hash& hash() const { return hash_; }

 private:
  std::unique_ptr<const shader::Program> program_;
  Hash hash_;
};

/// Stages are linked by register, as in Direct3D. A vertex input with no attribute, and a pixel input that
/// the vertex shader does not write, read as zero.
struct GraphicsPipelineDesc {
  std::shared_ptr<const BindingLayout> bindings;
  std::shared_ptr<const Shader> vertexShader;
  std::shared_ptr<const Shader> pixelShader;  ///< May be null: only depth and stencil are then written.
  std::vector<VertexAttribute> attributes;
  StripCut stripCut = StripCut::OnesOfIndexFormat;
  RasterizerState rasterizer;
  DepthStencilState depthStencil;
  BlendState blend;
  uint32_t sampleMask = ~0U;
  uint32_t sampleCount = 1;
  std::array<Format, kMaxRenderTargets> targetFormats = {};
  Format depthFormat = Format::Unknown;
};

/// An adapter derives from it to keep its compiled form.
class GraphicsPipeline {
 public:
  /// Throws Error if a shader declares a register that the binding layout lacks.
  explicit GraphicsPipeline(GraphicsPipelineDesc desc);
  GraphicsPipeline(const GraphicsPipeline&) = delete;
  GraphicsPipeline& operator=(const GraphicsPipeline&) = delete;
  virtual ~GraphicsPipeline() = default;

  const GraphicsPipelineDesc& desc() const { return desc_; }
  const StageLocations& locations(shader::Stage stage) const {
    return locations_[static_cast<size_t>(stage)];
  }
  /// One more than the last vertex buffer slot that an attribute reads.
  uint32_t vertexSlotCount() const { return vertexSlotCount_; }

 private:
  GraphicsPipelineDesc desc_;
  uint32_t vertexSlotCount_ = 0;
  std::array<StageLocations, shader::kStageCount> locations_;
};

/// Throws Error for state that is invalid, or that no adapter implements.
void validate(const GraphicsPipelineDesc& desc);

/// Turns off the tests and blends that the target formats rule out, and resets the fields that are then
/// ignored, so that adapters see only valid enumerators and equal behaviour has equal state.
void normalize(GraphicsPipelineDesc& desc);

}  // namespace weft::core
