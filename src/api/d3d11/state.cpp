// Normalising state descriptions, and turning them into the core's.
#include "api/d3d11/state.h"

#include "api/d3d11/convert.h"
#include "api/d3d11/device.h"

namespace weft::d3d11 {
namespace {

constexpr size_t kMaxObjectsOfAKind = D3D11_REQ_SAMPLER_OBJECT_COUNT_PER_DEVICE;

// normalise() gives the fields that the rest of a description disables the values that Windows reports for
// them.

D3D11_BLEND_DESC1 normalise(const D3D11_BLEND_DESC1& given) {
  const CD3D11_BLEND_DESC disabled{CD3D11_DEFAULT()};
  D3D11_BLEND_DESC1 desc = {given.AlphaToCoverageEnable != FALSE, given.IndependentBlendEnable != FALSE};
  for (uint32_t i = 0; i < core::kMaxRenderTargets; ++i) {
    const D3D11_RENDER_TARGET_BLEND_DESC1& source = given.RenderTarget[given.IndependentBlendEnable ? i : 0];
    D3D11_RENDER_TARGET_BLEND_DESC1& target = desc.RenderTarget[i];
    if (source.BlendEnable) {
      copyBlending(source, target);
      target.BlendEnable = TRUE;
    } else {
      copyBlending(disabled.RenderTarget[0], target);
    }
    target.LogicOpEnable = source.LogicOpEnable != FALSE;
    target.LogicOp = source.LogicOpEnable ? source.LogicOp : D3D11_LOGIC_OP_NOOP;
    target.RenderTargetWriteMask = source.RenderTargetWriteMask;
  }
  return desc;
}

D3D11_DEPTH_STENCIL_DESC normalise(const D3D11_DEPTH_STENCIL_DESC& given) {
  D3D11_DEPTH_STENCIL_DESC desc = given.StencilEnable ? given : CD3D11_DEPTH_STENCIL_DESC(CD3D11_DEFAULT());
  desc.StencilEnable = given.StencilEnable != FALSE;
  desc.DepthEnable = given.DepthEnable != FALSE;
  desc.DepthWriteMask = given.DepthEnable ? given.DepthWriteMask : D3D11_DEPTH_WRITE_MASK_ALL;
  desc.DepthFunc = given.DepthEnable ? given.DepthFunc : D3D11_COMPARISON_LESS;
  return desc;
}

D3D11_RASTERIZER_DESC1 normalise(D3D11_RASTERIZER_DESC1 desc) {
  for (BOOL* flag : {&desc.FrontCounterClockwise, &desc.DepthClipEnable, &desc.ScissorEnable,
                     &desc.MultisampleEnable, &desc.AntialiasedLineEnable})
    *flag = *flag != FALSE;
  return desc;
}

D3D11_SAMPLER_DESC normalise(D3D11_SAMPLER_DESC desc) {
  core::SamplerDesc filter;
  core::decodeFilter(number(desc.Filter), desc.MaxAnisotropy, filter);
  if (!filter.anisotropic) desc.MaxAnisotropy = 0;
  if (filter.reduction != core::Reduction::Comparison) desc.ComparisonFunc = D3D11_COMPARISON_NEVER;
  constexpr auto kBorder = D3D11_TEXTURE_ADDRESS_BORDER;
  if (desc.AddressU != kBorder && desc.AddressV != kBorder && desc.AddressW != kBorder)
    std::ranges::fill(desc.BorderColor, 0.0F);
  return desc;
}

// The first two descriptions have padding, so they are hashed by field.

Hash hashOf(const D3D11_BLEND_DESC1& desc) {
  HashBuilder builder;
  builder.add(desc.AlphaToCoverageEnable, desc.IndependentBlendEnable);
  for (const D3D11_RENDER_TARGET_BLEND_DESC1& target : desc.RenderTarget) {
    builder.add(target.BlendEnable, target.SrcBlend, target.DestBlend, target.BlendOp, target.SrcBlendAlpha,
                target.DestBlendAlpha, target.BlendOpAlpha, target.LogicOpEnable, target.LogicOp,
                target.RenderTargetWriteMask);
  }
  return builder.finish();
}

Hash hashOf(const D3D11_DEPTH_STENCIL_DESC& desc) {
  return HashBuilder()
      .add(desc.DepthEnable, desc.DepthWriteMask, desc.DepthFunc, desc.StencilEnable, desc.StencilReadMask,
           desc.StencilWriteMask, desc.FrontFace, desc.BackFace)
      .finish();
}

Hash hashOf(const D3D11_RASTERIZER_DESC1& desc) { return hashBytes(std::as_bytes(std::span(&desc, 1))); }
Hash hashOf(const D3D11_SAMPLER_DESC& desc) { return hashBytes(std::as_bytes(std::span(&desc, 1))); }

core::BlendState translate(Device& device, const D3D11_BLEND_DESC1& desc) {
  const auto equation = [](const D3D11_BLEND& source, const D3D11_BLEND& destination,
                           const D3D11_BLEND_OP& op) {
    return core::BlendEquation{toCore<core::BlendFactor>(source), toCore<core::BlendFactor>(destination),
                               toCore<core::BlendOp>(op)};
  };
  core::BlendState state;
  state.alphaToCoverage = desc.AlphaToCoverageEnable;
  for (uint32_t i = 0; i < core::kMaxRenderTargets; ++i) {
    const D3D11_RENDER_TARGET_BLEND_DESC1& target = desc.RenderTarget[i];
    state.targets[i] = {target.BlendEnable != FALSE,
                        equation(target.SrcBlend, target.DestBlend, target.BlendOp),
                        equation(target.SrcBlendAlpha, target.DestBlendAlpha, target.BlendOpAlpha),
                        target.RenderTargetWriteMask};
    if (!target.LogicOpEnable) continue;
    if (target.BlendEnable || desc.IndependentBlendEnable)
      failInvalid("LogicOpEnable goes with neither BlendEnable nor IndependentBlendEnable.");
    if (device.GetFeatureLevel() < D3D_FEATURE_LEVEL_10_0)
      failInvalid("Logic operations need feature level 10_0.");
    state.targets[i].logicOp = toCore<core::LogicOp>(target.LogicOp);
  }
  core::validate(state);
  return state;
}

core::DepthStencilState translate(Device&, const D3D11_DEPTH_STENCIL_DESC& desc) {
  const auto face = [](const D3D11_DEPTH_STENCILOP_DESC& ops) {
    return core::StencilFace{
        toCore<core::StencilOp>(ops.StencilFailOp), toCore<core::StencilOp>(ops.StencilDepthFailOp),
        toCore<core::StencilOp>(ops.StencilPassOp), toCore<core::Comparison>(ops.StencilFunc)};
  };
  if (number(desc.DepthWriteMask) > D3D11_DEPTH_WRITE_MASK_ALL)
    failInvalid("DepthWriteMask is {}; it must be ZERO or ALL.", number(desc.DepthWriteMask));
  const core::DepthStencilState state = {
      .depthTest = desc.DepthEnable != FALSE,
      .depthWrite = desc.DepthEnable && desc.DepthWriteMask == D3D11_DEPTH_WRITE_MASK_ALL,
      .depthComparison = toCore<core::Comparison>(desc.DepthFunc),
      .stencilTest = desc.StencilEnable != FALSE,
      .stencilReadMask = desc.StencilReadMask,
      .stencilWriteMask = desc.StencilWriteMask,
      .front = face(desc.FrontFace),
      .back = face(desc.BackFace),
  };
  core::validate(state);
  return state;
}

core::RasterizerState translate(Device&, const D3D11_RASTERIZER_DESC1& desc) {
  const core::RasterizerState state = {
      .fill = toCore<core::FillMode>(desc.FillMode),
      .cull = toCore<core::CullMode>(desc.CullMode),
      .frontCounterClockwise = desc.FrontCounterClockwise != FALSE,
      .depthBias = desc.DepthBias,
      .depthBiasClamp = desc.DepthBiasClamp,
      .slopeScaledDepthBias = desc.SlopeScaledDepthBias,
      .depthClip = desc.DepthClipEnable != FALSE,
      .scissor = desc.ScissorEnable != FALSE,
      .multisample = desc.MultisampleEnable != FALSE,
      .antialiasedLines = desc.AntialiasedLineEnable != FALSE,
      .forcedSampleCount = desc.ForcedSampleCount,
  };
  core::validate(state);
  return state;
}

std::shared_ptr<core::Sampler> translate(Device& device, const D3D11_SAMPLER_DESC& desc) {
  core::SamplerDesc sampler = {
      .address = {toCore<core::AddressMode>(desc.AddressU), toCore<core::AddressMode>(desc.AddressV),
                  toCore<core::AddressMode>(desc.AddressW)},
      .comparison = toCore<core::Comparison>(desc.ComparisonFunc),
      .borderColor = std::to_array(desc.BorderColor),
      .lodBias = desc.MipLODBias,
      .minLod = desc.MinLOD,
      .maxLod = desc.MaxLOD,
  };
  core::decodeFilter(number(desc.Filter), desc.MaxAnisotropy, sampler);
  return device.core().createSampler(sampler);
}

void narrow(const D3D11_BLEND_DESC1& desc, D3D11_BLEND_DESC& old) {
  old = {desc.AlphaToCoverageEnable, desc.IndependentBlendEnable};
  for (uint32_t i = 0; i < core::kMaxRenderTargets; ++i)
    copyBlending(desc.RenderTarget[i], old.RenderTarget[i]);
}

void narrow(const D3D11_RASTERIZER_DESC1& desc, D3D11_RASTERIZER_DESC& old) {
  std::memcpy(&old, &desc, sizeof old);
}

}  // namespace

template <typename Interface, typename Desc, typename OldInterface, typename OldDesc>
void DescribedTwice<Interface, Desc, OldInterface, OldDesc>::GetDesc(OldDesc* desc) {
  if (desc) narrow(desc_, *desc);
}

template <typename Face, typename Core>
State<Face, Core>::State(Device& device, StateTable& table, const Desc& desc, const Hash& hash)
    : Face(device), table_(table), hash_(hash), core_(translate(device, desc)) {
  this->desc_ = desc;
}

template <typename Face, typename Core>
State<Face, Core>::~State() {
  if constexpr (std::is_same_v<State, SamplerState>) this->device().stream().retire(std::move(core_));
  const std::lock_guard lock(table_.mutex);
  const auto entry = table_.objects.find(hash_);
  if (entry != table_.objects.end() && entry->second == this) table_.objects.erase(entry);
}

template <typename Face, typename Core>
auto State<Face, Core>::obtain(Device& device, StateTable& table, const Desc& desc) -> Held<State> {
  const Desc normal = normalise(desc);
  const Hash hash = hashOf(normal);
  Held<State> state;  // Outlives the lock, which its destructor may take.
  const std::lock_guard lock(table.mutex);
  const auto entry = table.objects.find(hash);
  // An object that another thread is destroying is still listed, and is replaced.
  if (entry != table.objects.end() && entry->second->tryHold()) {
    state.reset(static_cast<State*>(entry->second));
    state->drop();
  } else if (table.objects.size() < kMaxObjectsOfAKind) {
    state.reset(new State(device, table, normal, hash));
    table.objects[hash] = state.get();
  }
  return state;
}

template class DescribedTwice<ID3D11BlendState1, D3D11_BLEND_DESC1, ID3D11BlendState, D3D11_BLEND_DESC>;
template class DescribedTwice<ID3D11RasterizerState1, D3D11_RASTERIZER_DESC1, ID3D11RasterizerState,
                              D3D11_RASTERIZER_DESC>;
template class State<BlendFace, core::BlendState>;
template class State<DepthStencilFace, core::DepthStencilState>;
template class State<RasterizerFace, core::RasterizerState>;
template class State<SamplerFace, std::shared_ptr<core::Sampler>>;

}  // namespace weft::d3d11
