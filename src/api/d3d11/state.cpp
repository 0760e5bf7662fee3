// Creating state objects: checking and normalising their descriptions, and finding equal ones.
#include "api/d3d11/state.h"

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "api/com/descriptions.h"
#include "api/d3d11/creation.h"
#include "api/d3d11/device.h"

namespace weft::d3d11 {
namespace {

constexpr size_t kMaxObjectsOfAKind = D3D11_REQ_SAMPLER_OBJECT_COUNT_PER_DEVICE;

/// Copies what the blend descriptions of Direct3D 11.0 and 11.1 both have for a target.
template <typename From, typename To>
void copyBlending(const From& from, To& to) {
  to.BlendEnable = from.BlendEnable;
  // As bytes, since the six enumerations have not been checked.
  constexpr size_t kBytes = offsetof(To, BlendOpAlpha) + sizeof to.BlendOpAlpha - offsetof(To, SrcBlend);
  std::memcpy(reinterpret_cast<std::byte*>(&to) + offsetof(To, SrcBlend),
              reinterpret_cast<const std::byte*>(&from) + offsetof(From, SrcBlend), kBytes);
  to.RenderTargetWriteMask = from.RenderTargetWriteMask;
}

// normalise() gives the fields that the rest of a valid description disables the values that Windows reports
// for them.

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

// translate() throws Error for an invalid description.

core::BlendState translate(Device& device, const D3D11_BLEND_DESC1& desc) {
  const core::BlendState state = com::toBlendState(desc);
  const auto used =
      std::span(desc.RenderTarget).first(desc.IndependentBlendEnable ? core::kMaxRenderTargets : 1);
  if (std::ranges::any_of(used, &D3D11_RENDER_TARGET_BLEND_DESC1::LogicOpEnable)) {
    if (desc.IndependentBlendEnable) failInvalid("LogicOpEnable does not go with IndependentBlendEnable.");
    if (device.GetFeatureLevel() < D3D_FEATURE_LEVEL_10_0)
      failInvalid("LogicOpEnable needs feature level 10_0.");
  }
  core::validate(state);
  return state;
}

core::DepthStencilState translate(Device&, const D3D11_DEPTH_STENCIL_DESC& desc) {
  const core::DepthStencilState state = com::toDepthStencilState(desc);
  core::validate(state);
  return state;
}

core::RasterizerState translate(Device&, const D3D11_RASTERIZER_DESC1& desc) {
  const core::RasterizerState state = com::toRasterizerState(desc, desc.ScissorEnable);
  core::validate(state);
  return state;
}

core::SamplerDesc translate(Device&, const D3D11_SAMPLER_DESC& desc) {
  const core::SamplerDesc sampler = com::toSamplerDesc(desc);
  core::validate(sampler);
  return sampler;
}

void narrow(const D3D11_BLEND_DESC1& desc, D3D11_BLEND_DESC& old) {
  old = {desc.AlphaToCoverageEnable, desc.IndependentBlendEnable};
  for (uint32_t i = 0; i < core::kMaxRenderTargets; ++i)
    copyBlending(desc.RenderTarget[i], old.RenderTarget[i]);
}

void narrow(const D3D11_RASTERIZER_DESC1& desc, D3D11_RASTERIZER_DESC& old) {
  std::memcpy(&old, &desc, sizeof old);
}

/// A description of Direct3D 11.0 as that of 11.1, where the two differ.
template <typename Desc>
Desc extend(const Desc& desc) {
  return desc;
}

D3D11_BLEND_DESC1 extend(const D3D11_BLEND_DESC& desc) {
  D3D11_BLEND_DESC1 extended = {desc.AlphaToCoverageEnable, desc.IndependentBlendEnable};
  for (uint32_t i = 0; i < core::kMaxRenderTargets; ++i)
    copyBlending(desc.RenderTarget[i], extended.RenderTarget[i]);
  return extended;
}

D3D11_RASTERIZER_DESC1 extend(const D3D11_RASTERIZER_DESC& desc) {
  D3D11_RASTERIZER_DESC1 extended{};
  std::memcpy(&extended, &desc, sizeof desc);
  return extended;
}

template <typename T, typename Desc, typename Interface>
HRESULT createState(const char* call, Device& device, StateTable& table, const Desc* desc,
                    Interface** output) {
  com::clearOutput(output);
  return com::guard(call, [&] {
    const Held<T> state = T::obtain(device, table, extend(required(desc, "description")));
    if (state) return handOver(state, output);
    return refuseWith(D3D11_ERROR_TOO_MANY_UNIQUE_STATE_OBJECTS, call,
                      "The device already has 4096 different objects of this kind; release some.");
  });
}

}  // namespace

template <typename Interface, typename Desc, typename OldInterface, typename OldDesc>
void DescribedTwice<Interface, Desc, OldInterface, OldDesc>::GetDesc(OldDesc* desc) {
  if (desc) narrow(desc_, *desc);
}

template <typename Face, typename Core>
State<Face, Core>::State(Device& device, StateTable& table, const Desc& desc, const Hash& hash, Core core)
    : Face(device), table_(table), hash_(hash), core_(std::move(core)) {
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
  [[maybe_unused]] const auto translated = translate(device, desc);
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
    if constexpr (std::is_same_v<State, SamplerState>) {
      state.reset(
          new State(device, table, normal, hash, device.core().createSampler(com::toSamplerDesc(normal))));
    } else {
      state.reset(new State(device, table, normal, hash, translated));
    }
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

HRESULT Device::CreateBlendState(const D3D11_BLEND_DESC* desc, ID3D11BlendState** output) {
  return createState<BlendState>(__func__, *this, blendStates_, desc, output);
}

HRESULT Device::CreateDepthStencilState(const D3D11_DEPTH_STENCIL_DESC* desc,
                                        ID3D11DepthStencilState** output) {
  return createState<DepthStencilState>(__func__, *this, depthStencilStates_, desc, output);
}

HRESULT Device::CreateRasterizerState(const D3D11_RASTERIZER_DESC* desc, ID3D11RasterizerState** output) {
  return createState<RasterizerState>(__func__, *this, rasterizerStates_, desc, output);
}

HRESULT Device::CreateSamplerState(const D3D11_SAMPLER_DESC* desc, ID3D11SamplerState** output) {
  return createState<SamplerState>(__func__, *this, samplerStates_, desc, output);
}

HRESULT Device::CreateBlendState1(const D3D11_BLEND_DESC1* desc, ID3D11BlendState1** output) {
  return createState<BlendState>(__func__, *this, blendStates_, desc, output);
}

HRESULT Device::CreateRasterizerState1(const D3D11_RASTERIZER_DESC1* desc, ID3D11RasterizerState1** output) {
  return createState<RasterizerState>(__func__, *this, rasterizerStates_, desc, output);
}

}  // namespace weft::d3d11
