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
#include "core/stream_output.h"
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

/// Stages are linked by register, as in Direct3D. A vertex input with no attribute, and any other input that
/// the stage before does not write, read as zero.
struct GraphicsPipelineDesc {
  std::shared_ptr<const BindingLayout> bindings;
  std::shared_ptr<const Shader> vertexShader;
  std::shared_ptr<const Shader> hullShader;  ///< Null just when the domain shader is.
  std::shared_ptr<const Shader> domainShader;
  std::shared_ptr<const Shader> geometryShader;
  std::shared_ptr<const Shader> pixelShader;  ///< May be null: only depth and stencil are then written.
  StreamOutputLayout streamOutput;            ///< Of the last stage before the rasterizer, whichever that is.
  std::vector<VertexAttribute> attributes;
  StripCut stripCut = StripCut::OnesOfIndexFormat;
  RasterizerState rasterizer;
  DepthStencilState depthStencil;
  BlendState blend;
  uint32_t sampleMask = ~0U;
  uint32_t sampleCount = 1;
  std::array<Format, kMaxRenderTargets> targetFormats = {};
  Format depthFormat = Format::Unknown;

  /// The geometry, domain or vertex shader: the one whose outputs are streamed and rasterized.
  const Shader& lastGeometryStage() const {
    return *(geometryShader ? geometryShader : domainShader ? domainShader : vertexShader);
  }
  /// The samples that coverage is found for.
  uint32_t rasterSampleCount() const {
    return rasterizer.forcedSampleCount != 0 ? rasterizer.forcedSampleCount : sampleCount;
  }
};

struct ComputePipelineDesc {
  std::shared_ptr<const BindingLayout> bindings;
  std::shared_ptr<const Shader> shader;
};

/// Shaders, linked to a binding layout. An adapter derives from the two kinds to keep their compiled forms.
class Pipeline {
 public:
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  virtual ~Pipeline() = default;

  const BindingLayout& layout() const { return *layout_; }
  /// Null for a stage that the pipeline lacks.
  const Shader* shader(shader::Stage stage) const { return shaders_[static_cast<size_t>(stage)]; }
  const StageLocations& locations(shader::Stage stage) const {
    return locations_[static_cast<size_t>(stage)];
  }
  /// Whether any stage declares an unordered access view.
  bool hasUnorderedAccess() const { return hasUnorderedAccess_; }

 protected:
  /// Throws Error if a shader declares a register that the layout lacks. The derived class owns the
  /// arguments.
  Pipeline(const BindingLayout& layout, std::initializer_list<const Shader*> shaders);

 private:
  const BindingLayout* layout_;
  std::array<const Shader*, shader::kStageCount> shaders_ = {};
  std::array<StageLocations, shader::kStageCount> locations_;
  bool hasUnorderedAccess_ = false;
};

class GraphicsPipeline : public Pipeline {
 public:
  explicit GraphicsPipeline(GraphicsPipelineDesc desc);

  const GraphicsPipelineDesc& desc() const { return desc_; }
  /// One more than the last vertex buffer slot that an attribute reads.
  uint32_t vertexSlotCount() const { return vertexSlotCount_; }

 private:
  GraphicsPipelineDesc desc_;
  uint32_t vertexSlotCount_ = 0;
};

class ComputePipeline : public Pipeline {
 public:
  explicit ComputePipeline(ComputePipelineDesc desc)
      : Pipeline(*desc.bindings, {desc.shader.get()}), desc_(std::move(desc)) {}

  const ComputePipelineDesc& desc() const { return desc_; }

 private:
  ComputePipelineDesc desc_;
};

/// Each throws Error for state that is invalid.
void validate(const GraphicsPipelineDesc& desc);
void validate(const ComputePipelineDesc& desc);
/// Throws Error unless the pipeline's first stage after the vertex shader takes the topology's primitives.
void validate(const GraphicsPipelineDesc& desc, Topology topology);

/// Turns off the tests and blends that the target formats rule out, and resets the fields that are then
/// ignored, so that adapters see only valid enumerators and equal behaviour has equal state.
void normalize(GraphicsPipelineDesc& desc);

}  // namespace weft::core
