// Loading shaders, and checking and linking pipelines.
#include "core/pipeline.h"

#include <algorithm>

#include "core/checks.h"
#include "shader/dxbc.h"

namespace weft::core {
namespace {

using format::Capability;
using shader::Stage;

BindingLocation locate(const BindingLayout& layout, Stage stage, DescriptorKind kind,
                       const shader::Binding& binding) {
  const uint32_t needed = binding.count == shader::Binding::kUnbounded ? 1 : binding.count;
  for (uint32_t table = 0; table < layout.tables.size(); ++table) {
    if (layout.tables[table].visibility.value_or(stage) != stage) continue;
    for (const BindingRange& range : layout.tables[table].ranges) {
      if (range.kind != kind || range.space != binding.space || binding.reg < range.firstRegister) continue;
      const uint32_t skipped = binding.reg - range.firstRegister;
      if (uint64_t{skipped} + needed <= range.count) return {table, range.tableOffset + skipped};
    }
  }
  constexpr char kRegisterLetters[] = {'?', 'b', 't', 's', 'u'};
  failInvalid("The {} shader declares register {}{} in space {}, to which nothing can be bound.",
              shader::stageName(stage), kRegisterLetters[static_cast<size_t>(kind)], binding.reg,
              binding.space);
}

StageLocations locateAll(const BindingLayout& layout, const shader::Program& program) {
  const auto locateEach = [&](const auto& declarations, DescriptorKind kind) {
    std::vector<BindingLocation> locations;
    locations.reserve(declarations.size());
    for (const auto& binding : declarations)
      locations.push_back(locate(layout, program.stage, kind, binding));
    return locations;
  };
  return {.constantBuffers = locateEach(program.constantBuffers, DescriptorKind::ConstantBuffer),
          .resources = locateEach(program.resources, DescriptorKind::ShaderView),
          .samplers = locateEach(program.samplers, DescriptorKind::Sampler)};
}

void checkStage(const shader::Program& program, Stage stage) {
  if (program.stage == stage) return;
  failInvalid("The bytecode is a {} shader, but a {} shader is needed.", shader::stageName(program.stage),
              shader::stageName(stage));
}

void validateAttributes(std::span<const VertexAttribute> attributes) {
  uint32_t fed = 0;
  for (const VertexAttribute& attribute : attributes) {
    validate(attribute.source);
    checkRange("A vertex input's register", attribute.inputRegister, 0, shader::kMaxIoRegisters - 1);
    const uint32_t bit = 1U << attribute.inputRegister;
    if ((fed & bit) != 0) failInvalid("Two vertex elements feed register v{}.", attribute.inputRegister);
    fed |= bit;
  }
}

void normalize(DepthStencilState& state, const format::FormatInfo& format) {
  if (!state.depthTest || !format.hasDepth) {
    state.depthTest = state.depthWrite = false;
    state.depthComparison = Comparison::Always;
  }
  if (!state.stencilTest || !format.hasStencil) {
    state = {.depthTest = state.depthTest,
             .depthWrite = state.depthWrite,
             .depthComparison = state.depthComparison};
  }
}

}  // namespace

Shader::Shader(Stage stage, std::span<const std::byte> bytecode)
    : program_(std::make_unique<const shader::Program>(
          shader::readDxbc({reinterpret_cast<const uint8_t*>(bytecode.data()), bytecode.size()}))),
      hash_(hashBytes(bytecode)) {
  checkStage(*program_, stage);
}

Shader::~Shader() = default;

GraphicsPipeline::GraphicsPipeline(GraphicsPipelineDesc desc) : desc_(std::move(desc)) {
  for (const Shader* stage : {desc_.vertexShader.get(), desc_.pixelShader.get()}) {
    if (stage == nullptr) continue;
    locations_[static_cast<size_t>(stage->program().stage)] = locateAll(*desc_.bindings, stage->program());
  }
  for (const VertexAttribute& attribute : desc_.attributes) {
    vertexSlotCount_ = std::max(vertexSlotCount_, attribute.source.slot + 1);
  }
}

void validate(const GraphicsPipelineDesc& desc) {
  if (!desc.bindings) failInvalid("The pipeline has no binding layout.");
  checkRange("The number of descriptor tables", desc.bindings->tables.size(), 0, kMaxTables);
  if (!desc.vertexShader) failInvalid("There is no vertex shader, but drawing needs one.");
  checkStage(desc.vertexShader->program(), Stage::Vertex);
  if (desc.pixelShader) checkStage(desc.pixelShader->program(), Stage::Pixel);

  validateAttributes(desc.attributes);
  checkEnum("The strip cut", desc.stripCut, StripCut::Disabled, StripCut::OnesOfIndexFormat);
  validate(desc.rasterizer);
  validate(desc.depthStencil);
  validate(desc.blend);
  checkSampleCount(desc.sampleCount);
  for (const Format format : desc.targetFormats) {
    if (format != Format::Unknown) checkFormat(format, Capability::RenderTarget, "for a render target");
  }
  if (desc.depthFormat != Format::Unknown) {
    checkFormat(desc.depthFormat, Capability::DepthTarget, "for a depth-stencil target");
  }
}

void normalize(GraphicsPipelineDesc& desc) {
  normalize(desc.depthStencil, format::info(desc.depthFormat));
  for (uint32_t slot = 0; slot < kMaxRenderTargets; ++slot) {
    TargetBlend& blend = desc.blend.targets[slot];
    if (!blend.enable || !format::info(desc.targetFormats[slot]).supports(Capability::Blendable)) {
      blend = {.writeMask = blend.writeMask};
    }
  }
}

}  // namespace weft::core
