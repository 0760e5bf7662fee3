// Loading shaders, and checking and linking pipelines.
#include "core/pipeline.h"

#include <algorithm>

#include "core/binding_range.h"
#include "core/checks.h"
#include "shader/dxbc.h"

namespace weft::core {
namespace {

using format::Capability;
using shader::Stage;

BindingLocation locate(const BindingLayout& layout, Stage stage, DescriptorKind kind,
                       const shader::Binding& binding) {
  for (uint32_t table = 0; table < layout.tables.size(); ++table) {
    if (layout.tables[table].visibility.value_or(stage) != stage) continue;
    if (const BindingRange* range = rangeOf(layout.tables[table], kind, binding))
      return {table, range->tableOffset + (binding.reg - range->firstRegister)};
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
          .samplers = locateEach(program.samplers, DescriptorKind::Sampler),
          .unorderedViews = locateEach(program.unorderedViews, DescriptorKind::UnorderedView)};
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

void validateLayout(const BindingLayout* layout) {
  if (layout == nullptr) failInvalid("The pipeline has no binding layout.");
  checkRange("The number of descriptor tables", layout->tables.size(), 0, kMaxTables);
}

/// The values of D3D_PRIMITIVE.
enum Primitive : uint8_t { kPoint = 1, kLine, kTriangle, kLineAdjacency = 6, kTriangleAdjacency, kPatch1 };

uint32_t inputPrimitive(Topology topology) {
  switch (topology) {
    case Topology::PointList: return kPoint;
    case Topology::LineList:
    case Topology::LineStrip: return kLine;
    case Topology::TriangleList:
    case Topology::TriangleStrip: return kTriangle;
    case Topology::LineListAdjacency:
    case Topology::LineStripAdjacency: return kLineAdjacency;
    case Topology::TriangleListAdjacency:
    case Topology::TriangleStripAdjacency: return kTriangleAdjacency;
    default: return kPatch1 + controlPointCount(topology) - 1;
  }
}

std::string primitiveName(uint32_t primitive) {
  switch (primitive) {
    case kPoint: return "points";
    case kLine: return "lines";
    case kTriangle: return "triangles";
    case kLineAdjacency: return "lines with adjacency";
    case kTriangleAdjacency: return "triangles with adjacency";
    default: return fmt::format("patches of {} control points", primitive - kPatch1 + 1);
  }
}

void checkGeometryInput(const GraphicsPipelineDesc& desc, std::string_view source, uint32_t given) {
  const uint32_t needed = desc.geometryShader->program().geometry.inputPrimitive;
  if (given == needed) return;
  failInvalid("The geometry shader takes {}, but the {} gives {}.", primitiveName(needed), source,
              primitiveName(given));
}

void validateTessellation(const GraphicsPipelineDesc& desc) {
  if (!desc.hullShader && !desc.domainShader) return;
  if (!desc.hullShader || !desc.domainShader)
    failInvalid("There is a {} shader alone, but tessellation needs a hull and a domain shader.",
                desc.hullShader ? "hull" : "domain");
  checkStage(desc.hullShader->program(), Stage::Hull);
  checkStage(desc.domainShader->program(), Stage::Domain);
  const shader::TessellationLayout& hull = desc.hullShader->program().tessellation;
  const shader::TessellationLayout& domain = desc.domainShader->program().tessellation;
  if (hull.domain != domain.domain) failInvalid("The hull and domain shaders declare different domains.");
  if (domain.inputControlPoints > hull.outputControlPoints) {
    failInvalid("The hull shader makes {} control points, but the domain shader takes {}.",
                hull.outputControlPoints, domain.inputControlPoints);
  }
  // The tessellator's primitives are points, lines, and triangles of either winding, in that order.
  if (desc.geometryShader)
    checkGeometryInput(desc, "tessellator", std::min<uint32_t>(hull.outputPrimitive, kTriangle));
}

void validateLogicOps(const GraphicsPipelineDesc& desc) {
  for (uint32_t slot = 0; slot < kMaxRenderTargets; ++slot) {
    const format::FormatInfo& row = format::info(desc.targetFormats[slot]);
    if (desc.blend.targets[slot].logicOp == LogicOp::Copy || row.format == Format::Unknown ||
        row.type() == format::NumericType::Uint)
      continue;
    failInvalid("A logic operation needs a UINT format, but render target {} is {}.", slot, row.name);
  }
}

// §3.5.6.2
void validateForcedSamples(const GraphicsPipelineDesc& desc) {
  const uint32_t forced = desc.rasterizer.forcedSampleCount;
  if (forced == 0) return;
  if (desc.depthFormat != Format::Unknown)
    failInvalid("ForcedSampleCount is {}, which allows no depth-stencil target.", forced);
  if (forced > 1 && desc.sampleCount > 1) {
    failInvalid("ForcedSampleCount is {}, which needs targets of one sample, but they have {}.", forced,
                desc.sampleCount);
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

Pipeline::Pipeline(const BindingLayout& layout, std::initializer_list<const Shader*> shaders)
    : layout_(&layout) {
  for (const Shader* each : shaders) {
    if (each == nullptr) continue;
    const auto stage = static_cast<size_t>(each->program().stage);
    shaders_[stage] = each;
    locations_[stage] = locateAll(layout, each->program());
    hasUnorderedAccess_ |= !each->program().unorderedViews.empty();
  }
}

GraphicsPipeline::GraphicsPipeline(GraphicsPipelineDesc desc)
    : Pipeline(*desc.bindings, {desc.vertexShader.get(), desc.hullShader.get(), desc.domainShader.get(),
                                desc.geometryShader.get(), desc.pixelShader.get()}),
      desc_(std::move(desc)) {
  for (const VertexAttribute& attribute : desc_.attributes) {
    vertexSlotCount_ = std::max(vertexSlotCount_, attribute.source.slot + 1);
  }
}

void validate(const GraphicsPipelineDesc& desc) {
  validateLayout(desc.bindings.get());
  if (!desc.vertexShader) failInvalid("There is no vertex shader, but drawing needs one.");
  checkStage(desc.vertexShader->program(), Stage::Vertex);
  if (desc.pixelShader) checkStage(desc.pixelShader->program(), Stage::Pixel);
  if (desc.geometryShader) checkStage(desc.geometryShader->program(), Stage::Geometry);
  validateTessellation(desc);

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
  validateLogicOps(desc);
  validateForcedSamples(desc);
}

void validate(const ComputePipelineDesc& desc) {
  validateLayout(desc.bindings.get());
  if (!desc.shader) failInvalid("There is no compute shader, but a dispatch needs one.");
  checkStage(desc.shader->program(), Stage::Compute);
}

void validate(const GraphicsPipelineDesc& desc, Topology topology) {
  if (topology == Topology::Undefined) failInvalid("No primitive topology is set, but drawing needs one.");
  if (desc.hullShader) {
    const uint32_t needed = desc.hullShader->program().tessellation.inputControlPoints;
    if (controlPointCount(topology) == needed) return;
    failInvalid("The hull shader takes patches of {} control points, but the topology gives {}.", needed,
                primitiveName(inputPrimitive(topology)));
  }
  if (desc.geometryShader) checkGeometryInput(desc, "topology", inputPrimitive(topology));
}

void normalize(GraphicsPipelineDesc& desc) {
  normalize(desc.depthStencil, format::info(desc.depthFormat));
  for (uint32_t slot = 0; slot < kMaxRenderTargets; ++slot) {
    TargetBlend& blend = desc.blend.targets[slot];
    if (!blend.enable || !format::info(desc.targetFormats[slot]).supports(Capability::Blendable)) {
      blend = {.writeMask = blend.writeMask, .logicOp = blend.logicOp};
    }
  }
}

}  // namespace weft::core
