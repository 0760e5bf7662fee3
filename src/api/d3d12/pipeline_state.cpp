// Checking a pipeline state's description, and turning it into the core's.
#include "api/d3d12/pipeline_state.h"

#include <algorithm>

#include "api/d3d12/arguments.h"
#include "core/checks.h"
#include "core/multisample.h"
#include "shader/program.h"

namespace weft::d3d12 {
namespace {

using core::Format;
using shader::Stage;
using Desc = D3D12_GRAPHICS_PIPELINE_STATE_DESC;

std::span<const uint8_t> bytesOf(const D3D12_SHADER_BYTECODE& code) {
  return arrayOf(static_cast<const uint8_t*>(code.pShaderBytecode), code.BytecodeLength, "shader bytecode");
}

void checkImplemented(const Desc& desc) {
  if (desc.GS.BytecodeLength != 0) failNotImplemented("geometry shaders");
  if (desc.HS.BytecodeLength != 0 || desc.DS.BytecodeLength != 0) failNotImplemented("tessellation");
  if (desc.StreamOutput.NumEntries != 0) failNotImplemented("stream output");
  if (desc.RasterizerState.ForcedSampleCount != 0) failNotImplemented("ForcedSampleCount");
  if (number(desc.RasterizerState.ConservativeRaster) != D3D12_CONSERVATIVE_RASTERIZATION_MODE_OFF)
    failNotImplemented("conservative rasterization");
  if (desc.CachedPSO.CachedBlobSizeInBytes != 0) failNotImplemented("cached pipeline states");
}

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
    if (target.LogicOpEnable) failNotImplemented("logic operations in blending");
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
  return {.fill = toCore<core::FillMode>(desc.FillMode),
          .cull = toCore<core::CullMode>(desc.CullMode),
          .frontCounterClockwise = desc.FrontCounterClockwise != FALSE,
          .depthBias = desc.DepthBias,
          .depthBiasClamp = desc.DepthBiasClamp,
          .slopeScaledDepthBias = desc.SlopeScaledDepthBias,
          .depthClip = desc.DepthClipEnable != FALSE,
          .scissor = true,  // Direct3D 12 cannot turn it off.
          .multisample = desc.MultisampleEnable != FALSE,
          .antialiasedLines = desc.AntialiasedLineEnable != FALSE};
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
  return core::linkInputLayout(elements, shader.program().inputSignature);
}

/// Unlike Direct3D 11, Direct3D 12 refuses stages whose signatures disagree.
void checkLinkage(const shader::Program& vertex, const shader::Program& pixel) {
  for (const shader::SignatureElement& input : pixel.inputSignature) {
    if (input.systemValue != shader::SystemValue::None) continue;
    const auto* output = shader::findElement(vertex.outputSignature, input.semanticName, input.semanticIndex);
    if (!output) {
      failInvalid("The pixel shader takes {}{}, which the vertex shader does not output.", input.semanticName,
                  input.semanticIndex);
    }
    if (output->reg == input.reg && (input.usedMask & ~output->mask) == 0) continue;
    failInvalid(
        "The pixel shader takes {}{} from other registers or components than the vertex shader puts it in; "
        "declare the same members in the same order in both.",
        input.semanticName, input.semanticIndex);
  }
}

core::GraphicsPipelineDesc translate(core::Device& device, const Desc& given) {
  checkNodeMask(given.NodeMask);
  checkImplemented(given);
  if (given.VS.BytecodeLength == 0) failInvalid("VS is empty, but a pipeline state needs a vertex shader.");
  core::checkRange("PrimitiveTopologyType", number(given.PrimitiveTopologyType),
                   D3D12_PRIMITIVE_TOPOLOGY_TYPE_POINT, D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE);
  core::checkRange("IBStripCutValue", number(given.IBStripCutValue), 0,
                   D3D12_INDEX_BUFFER_STRIP_CUT_VALUE_0xFFFFFFFF);
  core::checkRange("NumRenderTargets", given.NumRenderTargets, 0, core::kMaxRenderTargets);
  core::checkSampleQuality(given.SampleDesc.Count, given.SampleDesc.Quality);

  core::GraphicsPipelineDesc desc = {
      .vertexShader = device.createShader(Stage::Vertex, std::as_bytes(bytesOf(given.VS))),
      .stripCut = toCore<core::StripCut>(given.IBStripCutValue),
      .rasterizer = translate(given.RasterizerState),
      .depthStencil = translate(given.DepthStencilState),
      .blend = translate(given.BlendState),
      .sampleMask = given.SampleMask,
      .sampleCount = given.SampleDesc.Count,
      .depthFormat = toFormat(given.DSVFormat)};
  desc.attributes = link(given.InputLayout, *desc.vertexShader);
  if (given.PS.BytecodeLength != 0) {
    desc.pixelShader = device.createShader(Stage::Pixel, std::as_bytes(bytesOf(given.PS)));
    checkLinkage(desc.vertexShader->program(), desc.pixelShader->program());
  }
  for (uint32_t slot = 0; slot < core::kMaxRenderTargets; ++slot) {
    desc.targetFormats[slot] = toFormat(given.RTVFormats[slot]);
    if (slot < given.NumRenderTargets || desc.targetFormats[slot] == Format::Unknown) continue;
    failInvalid("RTVFormats[{}] is {}, but must be UNKNOWN because NumRenderTargets is {}.", slot,
                format::info(desc.targetFormats[slot]).name, given.NumRenderTargets);
  }
  return desc;
}

std::shared_ptr<const RootLayout> chooseLayout(Device& device, const Desc& desc) {
  if (desc.pRootSignature) return RootSignature::layoutOf(device, desc.pRootSignature);
  std::shared_ptr<const RootLayout> chosen;
  for (const D3D12_SHADER_BYTECODE& code : {desc.VS, desc.PS}) {
    if (code.BytecodeLength == 0) continue;
    std::optional<shader::RootSignature> embedded = shader::findRootSignature(bytesOf(code));
    if (!embedded) continue;
    auto layout = std::make_shared<RootLayout>(device, std::move(*embedded));
    if (chosen && !chosen->matches(*layout))
      failInvalid("The vertex and pixel shaders hold different root signatures; give both the same one.");
    chosen = std::move(layout);
  }
  if (!chosen) failInvalid("pRootSignature is null, and no shader has a [RootSignature] attribute.");
  return chosen;
}

void checkRootAccess(const RootLayout& layout, const core::Shader* shader, uint32_t denyFlag) {
  if (!shader || (layout.signature().flags & denyFlag) == 0) return;
  const shader::Program& program = shader->program();
  if (program.constantBuffers.empty() && program.resources.empty()) return;
  failInvalid("The {} shader reads constants or resources, but the root signature's flags deny it access.",
              shader::stageName(program.stage));
}

}  // namespace

Pipeline::Pipeline(Device& device, const Desc& desc)
    : device_(device.core()), desc_(translate(device_, desc)), topologyType_(desc.PrimitiveTopologyType) {
  layout_ = chooseLayout(device, desc);
  if (desc.InputLayout.NumElements != 0 &&
      (layout_->signature().flags & D3D12_ROOT_SIGNATURE_FLAG_ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT) == 0) {
    failInvalid(
        "There is an input layout, but the root signature lacks the flag "
        "ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT.");
  }
  checkRootAccess(*layout_, desc_.vertexShader.get(),
                  D3D12_ROOT_SIGNATURE_FLAG_DENY_VERTEX_SHADER_ROOT_ACCESS);
  checkRootAccess(*layout_, desc_.pixelShader.get(), D3D12_ROOT_SIGNATURE_FLAG_DENY_PIXEL_SHADER_ROOT_ACCESS);
  desc_.bindings = layout_->bindings();
  primary_ = device_.createPipeline(desc_);
  declared_ = {desc_.targetFormats, desc_.depthFormat, static_cast<uint8_t>(desc_.sampleCount)};
  findRootViews(*desc_.vertexShader);
  if (desc_.pixelShader) findRootViews(*desc_.pixelShader);
}

void Pipeline::findRootViews(const core::Shader& shader) {
  const shader::Program& program = shader.program();
  const std::vector<shader::RootParameter>& parameters = layout_->signature().parameters;
  for (size_t i = 0; i < program.resources.size(); ++i) {
    const shader::ResourceDeclaration& declared = program.resources[i];
    const uint32_t parameter = primary_->locations(program.stage).resources[i].table;
    if (parameters[parameter].type != shader::RootParameterType::Srv) continue;
    const bool structured = declared.dimension == shader::ResourceDimension::StructuredBuffer;
    if (!structured && declared.dimension != shader::ResourceDimension::RawBuffer) {
      failInvalid(
          "Register t{} is a root descriptor, which can be only a raw or structured buffer; put textures and "
          "typed buffers in a descriptor table.",
          declared.reg);
    }
    const RootView view = {parameter, structured ? declared.stride : 0};
    const auto earlier = std::ranges::find(rootViews_, parameter, &RootView::parameter);
    if (earlier == rootViews_.end()) {
      rootViews_.push_back(view);
    } else if (earlier->stride != view.stride) {
      failNotImplemented("a root SRV that two stages read with different strides");
    }
  }
}

/// Hardware draws in spite of these mistakes, and programs rely on it, so they are only reported.
void Pipeline::reportMismatch(const TargetSetup& setup) const {
  const auto compare = [](const std::string& target, Format bound, Format declared) {
    if (bound == Format::Unknown || bound == declared) return;
    report("Draw", fmt::format("{} has the format {}, but the pipeline state was made for {}.", target,
                               format::info(bound).name, format::info(declared).name));
  };
  for (uint32_t slot = 0; slot < core::kMaxRenderTargets; ++slot) {
    if (declared_.colors[slot] != Format::Unknown)
      compare(fmt::format("Render target {}", slot), setup.colors[slot], declared_.colors[slot]);
  }
  if (desc_.depthStencil.depthTest || desc_.depthStencil.stencilTest)
    compare("The depth-stencil target", setup.depth, declared_.depth);
  if (setup.sampleCount != declared_.sampleCount) {
    report("Draw", fmt::format("The targets' sample count is {}, but the pipeline state was made for {}.",
                               setup.sampleCount, declared_.sampleCount));
  }
}

const core::GraphicsPipeline& Pipeline::otherVariant(const TargetSetup& setup) const {
  const std::lock_guard lock(mutex_);
  for (const auto& [known, pipeline] : variants_) {
    if (known == setup) return *pipeline;
  }
  reportMismatch(setup);
  core::GraphicsPipelineDesc desc = desc_;
  for (uint32_t slot = 0; slot < core::kMaxRenderTargets; ++slot) {
    if (declared_.colors[slot] == Format::Unknown) desc.blend.targets[slot].writeMask = 0;
  }
  desc.targetFormats = setup.colors;
  desc.depthFormat = setup.depth;
  desc.sampleCount = setup.sampleCount;
  if (setup.readOnlyDepth) desc.depthStencil.depthWrite = false;
  if (setup.readOnlyStencil) desc.depthStencil.stencilWriteMask = 0;
  return *variants_.emplace_back(setup, device_.createPipeline(std::move(desc))).second;
}

const std::shared_ptr<const Pipeline>& PipelineState::pipelineOf(Device& device, ID3D12PipelineState* state) {
  static const std::shared_ptr<const Pipeline> kNone;
  if (!state) return kNone;
  const auto& object = *static_cast<PipelineState*>(state);
  checkOwner(device, object, "pipeline state");
  return object.pipeline_;
}

HRESULT PipelineState::GetCachedBlob(ID3DBlob** blob) {
  com::clearOutput(blob);
  return com::notImplemented(__func__, "cached pipeline states");
}

HRESULT Device::CreateGraphicsPipelineState(const Desc* desc, REFIID iid, void** output) {
  return create(__func__, iid, output,
                [&] { return com::make<PipelineState>(*this, required(desc, "description")); });
}

}  // namespace weft::d3d12
