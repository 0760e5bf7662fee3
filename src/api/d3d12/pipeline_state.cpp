// Pipeline states: their root signatures, and their variants for other targets.
#include "api/d3d12/pipeline_state.h"

#include <algorithm>

#include "api/d3d12/graphics_desc.h"
#include "debug/draw_checks.h"
#include "shader/program.h"

namespace weft::d3d12 {
namespace {

using core::Format;
using shader::Stage;
using Desc = D3D12_GRAPHICS_PIPELINE_STATE_DESC;

template <typename AnyDesc>
void checkEitherKind(const AnyDesc& desc) {
  checkNodeMask(desc.NodeMask);
  if (desc.CachedPSO.CachedBlobSizeInBytes != 0) failNotImplemented("cached pipeline states");
}

std::shared_ptr<const RootLayout> chooseLayout(Device& device, ID3D12RootSignature* given,
                                               std::initializer_list<D3D12_SHADER_BYTECODE> shaders) {
  if (given) return RootSignature::layoutOf(device, given);
  std::shared_ptr<const RootLayout> chosen;
  for (const D3D12_SHADER_BYTECODE& code : shaders) {
    if (code.BytecodeLength == 0) continue;
    std::optional<shader::RootSignature> embedded = shader::findRootSignature(bytesOf(code));
    if (!embedded) continue;
    auto layout = std::make_shared<RootLayout>(device, std::move(*embedded));
    if (chosen && !chosen->matches(*layout))
      failInvalid("Two shaders hold different root signatures; give both the same one.");
    chosen = std::move(layout);
  }
  if (!chosen) failInvalid("pRootSignature is null, and no shader has a [RootSignature] attribute.");
  return chosen;
}

/// The stride with which a shader declares a root SRV or UAV, if it does: 0 for a raw buffer.
std::optional<uint32_t> declaredStride(const shader::Program& program,
                                       const shader::RootParameter& parameter) {
  const bool unordered = parameter.type == shader::RootParameterType::Uav;
  if (!unordered && parameter.type != shader::RootParameterType::Srv) return {};
  for (const shader::ResourceDeclaration& declared : unordered ? program.unorderedViews : program.resources) {
    if (declared.reg != parameter.reg || declared.space != parameter.space) continue;
    if (declared.hasCounter) {
      failInvalid("Register u{} is a root descriptor, which has no counter; put it in a descriptor table.",
                  declared.reg);
    }
    if (declared.dimension == shader::ResourceDimension::StructuredBuffer) return declared.stride;
    if (declared.dimension == shader::ResourceDimension::RawBuffer) return 0;
    failInvalid(
        "Register {}{} is a root descriptor, which can be only a raw or structured buffer; put textures and "
        "typed buffers in a descriptor table.",
        unordered ? 'u' : 't', declared.reg);
  }
  return {};
}

struct Use {
  Stage stage;
  uint32_t stride;
};

std::vector<Use> findUses(std::span<const core::Shader* const> shaders,
                          const shader::RootParameter& parameter, const core::TableLayout& table) {
  std::vector<Use> uses;
  for (const core::Shader* shader : shaders) {
    const Stage stage = shader->program().stage;
    if (table.ranges.empty() || table.visibility.value_or(stage) != stage) continue;
    if (const auto stride = declaredStride(shader->program(), parameter)) uses.push_back({stage, *stride});
  }
  return uses;
}

}  // namespace

Pipeline::Pipeline(Device& device, const Desc& desc, Watch watched)
    : device_(device.core()),
      desc_(translate(device_, desc)),
      topologyType_(desc.PrimitiveTopologyType),
      watched_(std::move(watched)) {
  checkEitherKind(desc);
  layout_ = chooseLayout(device, desc.pRootSignature, {desc.VS, desc.HS, desc.DS, desc.GS, desc.PS});
  const auto need = [&](UINT count, const char* what, uint32_t flag, const char* name) {
    if (count != 0 && (layout_->signature().flags & flag) == 0)
      debug::refuse(kRootLacksFlag, "There is {}, but the {} lacks the flag {}.", what, layout_->name(),
                    name);
  };
  need(desc.InputLayout.NumElements, "an input layout",
       D3D12_ROOT_SIGNATURE_FLAG_ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT, "ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT");
  need(desc.StreamOutput.NumEntries, "stream output", D3D12_ROOT_SIGNATURE_FLAG_ALLOW_STREAM_OUTPUT,
       "ALLOW_STREAM_OUTPUT");
  desc_.bindings = bind({desc_.vertexShader.get(), desc_.hullShader.get(), desc_.domainShader.get(),
                         desc_.geometryShader.get(), desc_.pixelShader.get()});
  primary_ = device_.createPipeline(desc_);
  declared_ = {desc_.targetFormats, desc_.depthFormat, static_cast<uint8_t>(desc_.sampleCount)};
  if (!watched_) return;
  usedRegisters_ = d3d12::usedRegisters(*primary_);
  debug::checkLinkage({device.debugLayer()->sink(), "CreateGraphicsPipelineState"}, desc_);
}

Pipeline::Pipeline(Device& device, const D3D12_COMPUTE_PIPELINE_STATE_DESC& desc, Watch watched)
    : device_(device.core()), watched_(std::move(watched)) {
  checkEitherKind(desc);
  if (desc.CS.BytecodeLength == 0)
    failInvalid("CS is empty, but a compute pipeline state needs a compute shader.");
  const std::shared_ptr<const core::Shader> shader =
      device_.createShader(Stage::Compute, std::as_bytes(bytesOf(desc.CS)));
  layout_ = chooseLayout(device, desc.pRootSignature, {desc.CS});
  compute_ = device_.createComputePipeline({bind({shader.get()}), shader});
  if (watched_) usedRegisters_ = d3d12::usedRegisters(*compute_);
}

std::optional<uint32_t> Pipeline::parameterOf(uint32_t table) const {
  if (table < layout_->signature().parameters.size()) return table;
  const auto view = std::ranges::find(rootViews_, table, &RootView::table);
  return view == rootViews_.end() ? std::nullopt : std::optional(view->parameter);
}

std::shared_ptr<const core::BindingLayout> Pipeline::bind(std::vector<const core::Shader*> shaders) {
  std::erase(shaders, nullptr);
  for (const core::Shader* shader : shaders) checkRegisters(*layout_, shader->program());

  std::shared_ptr<const core::BindingLayout> bindings = layout_->bindings();
  const std::vector<shader::RootParameter>& parameters = layout_->signature().parameters;
  for (uint32_t index = 0; index < parameters.size(); ++index) {
    const std::vector<Use> uses = findUses(shaders, parameters[index], bindings->tables[index]);
    if (uses.empty()) continue;
    rootViews_.push_back({index, uses[0].stride, index});
    if (std::ranges::all_of(uses, [&](const Use& use) { return use.stride == uses[0].stride; })) continue;

    // The stages disagree on the shape, so each gets a table of its own.
    const auto split = std::make_shared<core::BindingLayout>(*bindings);
    split->tables[index].visibility = uses[0].stage;
    for (const Use& use : std::span(uses).subspan(1)) {
      rootViews_.push_back({index, use.stride, static_cast<uint32_t>(split->tables.size())});
      split->tables.push_back({use.stage, bindings->tables[index].ranges});
    }
    bindings = split;
  }
  return bindings;
}

/// Hardware draws in spite of these mistakes, and programs rely on it, so they are only reported.
void Pipeline::reportMismatch(const TargetSetup& setup) const {
  const std::string name = label("pipeline state", this);
  const auto compare = [&](const debug::Message& message, const std::string& target, Format bound,
                           Format declared) {
    if (bound == Format::Unknown || bound == declared) return;
    debug::reportFailure(message, "Draw",
                         fmt::format("{} has the format {}, but the {} was made for {}.", target,
                                     format::info(bound).name, name, format::info(declared).name));
  };
  for (uint32_t slot = 0; slot < core::kMaxRenderTargets; ++slot) {
    if (declared_.colors[slot] != Format::Unknown)
      compare(kTargetFormat, fmt::format("Render target {}", slot), setup.colors[slot],
              declared_.colors[slot]);
  }
  if (desc_.depthStencil.depthTest || desc_.depthStencil.stencilTest)
    compare(kDepthFormat, "The depth-stencil target", setup.depth, declared_.depth);
  if (setup.sampleCount != declared_.sampleCount) {
    debug::reportFailure(kTargetSamples, "Draw",
                         fmt::format("The targets' sample count is {}, but the {} was made for {}.",
                                     setup.sampleCount, name, declared_.sampleCount));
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
    if (declared_.colors[slot] == Format::Unknown) desc.blend.targets[slot] = {.writeMask = 0};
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

HRESULT Device::CreateComputePipelineState(const D3D12_COMPUTE_PIPELINE_STATE_DESC* desc, REFIID iid,
                                           void** output) {
  return create(__func__, iid, output,
                [&] { return com::make<PipelineState>(*this, required(desc, "description")); });
}

}  // namespace weft::d3d12
