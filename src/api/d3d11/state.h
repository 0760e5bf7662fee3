// Immutable state objects. As on Windows, descriptions that mean the same give the same object.
#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>

#include "api/d3d11/child.h"
#include "base/hash.h"
#include "core/fixed_state.h"

namespace weft::d3d11 {

/// The live objects of one kind, by the hash of their normalised description.
struct StateTable {
  std::mutex mutex;
  std::unordered_map<Hash, Child*, Hash::Hasher> objects;
};

/// `Core` is what the core takes in place of a `Desc`.
template <typename Interface, typename Desc, typename Core>
class State final : public ChildObject<Interface> {
 public:
  /// Finds or makes the object; null if the device has too many. Throws Error for an invalid description.
  static Held<State> obtain(Device& device, StateTable& table, const Desc& desc);

  const Core& core() const { return core_; }
  /// Names the description, so it outlives the object.
  const Hash& hash() const { return hash_; }

  void GetDesc(Desc* desc) override {
    if (desc) *desc = desc_;
  }

 private:
  State(Device& device, StateTable& table, const Desc& desc, const Hash& hash);
  ~State() override;

  StateTable& table_;
  Desc desc_;
  Hash hash_;
  Core core_;
};

using BlendState = State<ID3D11BlendState, D3D11_BLEND_DESC, core::BlendState>;
using DepthStencilState = State<ID3D11DepthStencilState, D3D11_DEPTH_STENCIL_DESC, core::DepthStencilState>;
using RasterizerState = State<ID3D11RasterizerState, D3D11_RASTERIZER_DESC, core::RasterizerState>;
using SamplerState = State<ID3D11SamplerState, D3D11_SAMPLER_DESC, std::shared_ptr<core::Sampler>>;

}  // namespace weft::d3d11
