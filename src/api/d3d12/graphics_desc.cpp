// Checking a graphics pipeline state's description, and turning it into the core's.
#include "api/d3d12/graphics_desc.h"

#include <algorithm>

#include "core/checks.h"
#include "core/multisample.h"
#include "debug/sink.h"
#include "shader/program.h"

namespace weft::d3d12 {
namespace {

using core::Format;
using shader::Stage;
using Desc = D3D12_GRAPHICS_PIPELINE_STATE_DESC;

// What a disabled blend or test ignores may be zero, so it is not read.

core::BlendState translate(const D3D12_BLEND_DESC& desc) {
  const auto equation = [](const D3D12_BLEND& source, const D3D12_BLEND& destination,
                           const D3D12_BLEND_OP& op) {
    return core::BlendEquation{toCore<core::BlendFactor>(source), toCore<core::BlendFactor>(destination),
                               toCore<core::BlendOp>(op)};
  };
  core::BlendState state = {.alphaToCoverage = desc.AlphaToCoverageEnable != FALSE};
  for (uint32_t slot = 0; slot < core::kMaxRenderTargets; ++slot) {
    const D3D12_RENDER_TARGET_BLEND_DESC& target = desc.RenderTarget[desc.IndependentBlendEnable ? slot : 0];
    if (target.LogicOpEnable && target.BlendEnable)
      failInvalid("Render target {} has both BlendEnable and LogicOpEnable, but may have only one.", slot);
    if (target.LogicOpEnable) state.targets[slot].logicOp = toCore<core::LogicOp>(target.LogicOp);
    state.targets[slot].writeMask = target.RenderTargetWriteMask;
    if (!target.BlendEnable) continue;
    state.targets[slot] = {true, equation(target.SrcBlend, target.DestBlend, target.BlendOp),
                           equation(target.SrcBlendAlpha, target.DestBlendAlpha, target.BlendOpAlpha),
                           target.RenderTargetWriteMask};
  }
  return state;
}

core::DepthStencilState translate(const D3D12_DEPTH_STENCIL_DESC& desc) {
  const auto face = [](const D3D12_DEPTH_STENCILOP_DESC& ops) {
    return core::StencilFace{
        toCore<core::StencilOp>(ops.StencilFailOp), toCore<core::StencilOp>(ops.StencilDepthFailOp),
        toCore<core::StencilOp>(ops.StencilPassOp), toCore<core::Comparison>(ops.StencilFunc)};
  };
  core::DepthStencilState state = {.depthTest = desc.DepthEnable != FALSE,
                                   .stencilTest = desc.StencilEnable != FALSE};
  if (state.depthTest) {
    core::checkRange("DepthWriteMask", number(desc.DepthWriteMask), 0, D3D12_DEPTH_WRITE_MASK_ALL);
    state.depthWrite = desc.DepthWriteMask == D3D12_DEPTH_WRITE_MASK_ALL;
    state.depthComparison = toCore<core::Comparison>(desc.DepthFunc);
  }
  if (state.stencilTest) {
    state.stencilReadMask = desc.StencilReadMask;
    state.stencilWriteMask = desc.StencilWriteMask;
    state.front = face(desc.FrontFace);
    state.back = face(desc.BackFace);
  }
  return state;
}

core::RasterizerState translate(const D3D12_RASTERIZER_DESC& desc) {
  if (number(desc.ConservativeRaster) != D3D12_CONSERVATIVE_RASTERIZATION_MODE_OFF)
    failNotImplemented("conservative rasterization");
  return {.fill = toCore<core::FillMode>(desc.FillMode),
          .cull = toCore<core::CullMode>(desc.CullMode),
          .frontCounterClockwise = desc.FrontCounterClockwise != FALSE,
          .depthBias = desc.DepthBias,
          .depthBiasClamp = desc.DepthBiasClamp,
          .slopeScaledDepthBias = desc.SlopeScaledDepthBias,
          .depthClip = desc.DepthClipEnable != FALSE,
          .scissor = true,  // Direct3D 12 cannot turn it off.
          .multisample = desc.MultisampleEnable != FALSE,
          .antialiasedLines = desc.AntialiasedLineEnable != FALSE,
          .forcedSampleCount = desc.ForcedSampleCount};
}

std::vector<core::VertexAttribute> link(const D3D12_INPUT_LAYOUT_DESC& layout, const core::Shader& shader) {
  core::checkRange("The number of input elements", layout.NumElements, 0, core::kMaxVertexElements);
  std::vector<core::InputElement> elements;
  for (const auto& element : arrayOf(layout.pInputElementDescs, layout.NumElements, "array of elements")) {
    constexpr auto kPerInstance = D3D12_INPUT_CLASSIFICATION_PER_INSTANCE_DATA;
    core::checkRange("InputSlotClass", number(element.InputSlotClass), 0, kPerInstance);
    elements.push_back({&required(element.SemanticName, "SemanticName"),
                        element.SemanticIndex,
                        {toFormat(element.Format), element.InputSlot, element.AlignedByteOffset,
                         element.InputSlotClass == kPerInstance, element.InstanceDataStepRate}});
  }
  core::resolveInputLayout(elements);
  try {
    return core::linkInputLayout(elements, shader.program().inputSignature);
  } catch (const Error& error) {
    debug::refuse(debug::kLayoutLacksSemantic, "{} Add one, or correct its SemanticName and SemanticIndex.",
                  error.what());
  }
}

core::StreamOutputLayout link(const D3D12_STREAM_OUTPUT_DESC& desc, const core::Shader& shader) {
  if (desc.NumEntries == 0) return {};
  core::checkRange("The number of stream output entries", desc.NumEntries, 1,
                   core::kMaxStreams * core::kMaxStreamOutputComponents);
  std::vector<core::StreamOutputEntry> entries;
  for (const auto& entry : arrayOf(desc.pSODeclaration, desc.NumEntries, "stream output declaration")) {
    entries.push_back({entry.Stream, entry.SemanticName, entry.SemanticIndex, entry.StartComponent,
                       entry.ComponentCount, entry.OutputSlot});
  }
  const bool rasterized = desc.RasterizedStream != D3D12_SO_NO_RASTERIZED_STREAM;
  return core::linkStreamOutput(shader.program().outputSignature, entries,
                                arrayOf(desc.pBufferStrides, desc.NumStrides, "array of strides"),
                                rasterized ? std::optional(desc.RasterizedStream) : std::nullopt);
}

/// What one stage hands to the next.
struct Link {
  Stage from;
  const shader::Signature& outputs;
  Stage to;
  const shader::Signature& inputs;
  uint32_t stream = 0;
};

void check(const Link& link) {
  for (const shader::SignatureElement& input : link.inputs) {
    if (input.systemValue != shader::SystemValue::None) continue;
    const auto output = std::ranges::find_if(link.outputs, [&](const shader::SignatureElement& each) {
      return each.stream == link.stream && each.semanticIndex == input.semanticIndex &&
             shader::sameSemanticName(each.semanticName, input.semanticName);
    });
    if (output == link.outputs.end()) {
      debug::refuse(debug::kLinkageSemantic,
                    "The {} shader takes {}{}, which the {} shader does not output. Give both one structure.",
                    shader::stageName(link.to), input.semanticName, input.semanticIndex,
                    shader::stageName(link.from));
    }
    if (output->reg == input.reg && (input.usedMask & ~output->mask) == 0) continue;
    debug::refuse(
        output->reg == input.reg ? debug::kLinkageMask : debug::kLinkageRegister,
        "The {} shader takes {}{} from other registers or components than the {} shader puts it in; "
        "declare the same members in the same order in both.",
        shader::stageName(link.to), input.semanticName, input.semanticIndex, shader::stageName(link.from));
  }
}

/// Unlike Direct3D 11, Direct3D 12 refuses stages whose signatures disagree.
void checkLinkage(const core::GraphicsPipelineDesc& desc) {
  const shader::Program* from = &desc.vertexShader->program();
  for (const auto& next : {desc.hullShader, desc.domainShader, desc.geometryShader, desc.pixelShader}) {
    if (!next) continue;
    const shader::Program& to = next->program();
    const std::optional<uint32_t> stream = to.stage == Stage::Pixel ? desc.streamOutput.rasterizedStream : 0;
    if (stream) check({from->stage, from->outputSignature, to.stage, to.inputSignature, *stream});
    if (to.stage == Stage::Domain)
      check({from->stage, from->patchConstantSignature, to.stage, to.patchConstantSignature});
    from = &to;
  }
}

void checkTopologyType(const Desc& desc) {
  const uint32_t type = number(desc.PrimitiveTopologyType);
  core::checkRange("PrimitiveTopologyType", type, D3D12_PRIMITIVE_TOPOLOGY_TYPE_POINT,
                   D3D12_PRIMITIVE_TOPOLOGY_TYPE_PATCH);
  const bool patches = type == D3D12_PRIMITIVE_TOPOLOGY_TYPE_PATCH;
  if (desc.HS.BytecodeLength != 0 && !patches)
    failInvalid("PrimitiveTopologyType is {}, but a hull shader needs PATCH.", type);
  if (patches && desc.HS.BytecodeLength == 0 && desc.GS.BytecodeLength == 0)
    failInvalid("PrimitiveTopologyType is PATCH, but no hull or geometry shader takes the patches.");
}

}  // namespace

core::GraphicsPipelineDesc translate(core::Device& device, const Desc& given) {
  if (given.VS.BytecodeLength == 0) failInvalid("VS is empty, but a pipeline state needs a vertex shader.");
  if ((given.HS.BytecodeLength == 0) != (given.DS.BytecodeLength == 0))
    failInvalid("One of HS and DS is empty, but tessellation needs a hull and a domain shader.");
  checkTopologyType(given);
  core::checkRange("IBStripCutValue", number(given.IBStripCutValue), 0,
                   D3D12_INDEX_BUFFER_STRIP_CUT_VALUE_0xFFFFFFFF);
  core::checkRange("NumRenderTargets", given.NumRenderTargets, 0, core::kMaxRenderTargets);
  core::checkSampleQuality(given.SampleDesc.Count, given.SampleDesc.Quality);

  const auto load = [&](Stage stage, const D3D12_SHADER_BYTECODE& code) {
    return code.BytecodeLength != 0 ? device.createShader(stage, std::as_bytes(bytesOf(code))) : nullptr;
  };
  core::GraphicsPipelineDesc desc = {.vertexShader = load(Stage::Vertex, given.VS),
                                     .hullShader = load(Stage::Hull, given.HS),
                                     .domainShader = load(Stage::Domain, given.DS),
                                     .geometryShader = load(Stage::Geometry, given.GS),
                                     .pixelShader = load(Stage::Pixel, given.PS),
                                     .stripCut = toCore<core::StripCut>(given.IBStripCutValue),
                                     .rasterizer = translate(given.RasterizerState),
                                     .depthStencil = translate(given.DepthStencilState),
                                     .blend = translate(given.BlendState),
                                     .sampleMask = given.SampleMask,
                                     .sampleCount = given.SampleDesc.Count,
                                     .depthFormat = toFormat(given.DSVFormat)};
  desc.attributes = link(given.InputLayout, *desc.vertexShader);
  desc.streamOutput = link(given.StreamOutput, desc.lastGeometryStage());
  checkLinkage(desc);
  for (uint32_t slot = 0; slot < core::kMaxRenderTargets; ++slot) {
    desc.targetFormats[slot] = toFormat(given.RTVFormats[slot]);
    if (slot < given.NumRenderTargets || desc.targetFormats[slot] == Format::Unknown) continue;
    failInvalid("RTVFormats[{}] is {}, but must be UNKNOWN because NumRenderTargets is {}.", slot,
                format::info(desc.targetFormats[slot]).name, given.NumRenderTargets);
  }
  return desc;
}

}  // namespace weft::d3d12
