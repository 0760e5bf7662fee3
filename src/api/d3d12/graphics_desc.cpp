// Checking a graphics pipeline state's description, and turning it into the core's.
#include "api/d3d12/graphics_desc.h"

#include "api/com/descriptions.h"
#include "core/checks.h"
#include "core/multisample.h"
#include "core/stage_links.h"
#include "debug/sink.h"
#include "shader/program.h"

namespace weft::d3d12 {
namespace {

using core::Format;
using shader::Stage;
using Desc = D3D12_GRAPHICS_PIPELINE_STATE_DESC;

/// Unlike Direct3D 11, Direct3D 12 refuses stages whose signatures disagree.
void check(const core::StageLink& link) {
  const auto writer = shader::stageName(link.writer.program().stage);
  const auto reader = shader::stageName(link.reader.program().stage);
  for (const shader::SignatureElement& input : link.inputs) {
    if (input.systemValue != shader::SystemValue::None) continue;
    const shader::SignatureElement* output = link.sourceOf(input);
    if (!output) {
      debug::refuse(debug::kLinkageSemantic,
                    "The {} shader takes {}{}, which the {} shader does not output. Give both one structure.",
                    reader, input.semanticName, input.semanticIndex, writer);
    }
    if (output->reg == input.reg && (input.usedMask & ~output->mask) == 0) continue;
    debug::refuse(
        output->reg == input.reg ? debug::kLinkageMask : debug::kLinkageRegister,
        "The {} shader takes {}{} from other registers or components than the {} shader puts it in; "
        "declare the same members in the same order in both.",
        reader, input.semanticName, input.semanticIndex, writer);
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
  if (number(given.RasterizerState.ConservativeRaster) != D3D12_CONSERVATIVE_RASTERIZATION_MODE_OFF)
    failNotImplemented("conservative rasterization");

  const auto load = [&](Stage stage, const D3D12_SHADER_BYTECODE& code) {
    return code.BytecodeLength != 0 ? device.createShader(stage, std::as_bytes(bytesOf(code))) : nullptr;
  };
  core::GraphicsPipelineDesc desc = {.vertexShader = load(Stage::Vertex, given.VS),
                                     .hullShader = load(Stage::Hull, given.HS),
                                     .domainShader = load(Stage::Domain, given.DS),
                                     .geometryShader = load(Stage::Geometry, given.GS),
                                     .pixelShader = load(Stage::Pixel, given.PS),
                                     .stripCut = toCore<core::StripCut>(given.IBStripCutValue),
                                     .rasterizer = com::toRasterizerState(given.RasterizerState, true),
                                     .depthStencil = com::toDepthStencilState(given.DepthStencilState),
                                     .blend = com::toBlendState(given.BlendState),
                                     .sampleMask = given.SampleMask,
                                     .sampleCount = given.SampleDesc.Count,
                                     .depthFormat = toFormat(given.DSVFormat)};
  desc.attributes = com::linkNewLayout(
      com::toInputLayout(given.InputLayout.pInputElementDescs, given.InputLayout.NumElements),
      desc.vertexShader->program().inputSignature);
  if (const D3D12_STREAM_OUTPUT_DESC& output = given.StreamOutput; output.NumEntries != 0) {
    desc.streamOutput = com::toStreamOutput(desc.lastGeometryStage().program().outputSignature,
                                            output.pSODeclaration, output.NumEntries, output.pBufferStrides,
                                            output.NumStrides, output.RasterizedStream);
  }
  for (const core::StageLink& link : core::stageLinks(desc)) check(link);
  for (uint32_t slot = 0; slot < core::kMaxRenderTargets; ++slot) {
    desc.targetFormats[slot] = toFormat(given.RTVFormats[slot]);
    if (slot < given.NumRenderTargets || desc.targetFormats[slot] == Format::Unknown) continue;
    failInvalid("RTVFormats[{}] is {}, but must be UNKNOWN because NumRenderTargets is {}.", slot,
                format::info(desc.targetFormats[slot]).name, given.NumRenderTargets);
  }
  return desc;
}

}  // namespace weft::d3d12
