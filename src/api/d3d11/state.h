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

/// The calls that return a state's description.
template <typename Interface, typename Desc>
class Described : public ChildObject<Interface> {
 public:
  using ChildObject<Interface>::ChildObject;
  using Description = Desc;

  void GetDesc(Desc* desc) final {
    if (desc) *desc = desc_;
  }

 protected:
  Desc desc_{};
};

/// The same for the states that Direct3D 11.1 extends.
template <typename Interface, typename Desc, typename OldInterface, typename OldDesc>
class DescribedTwice : public ChildObject<Interface, Child, OldInterface> {
 public:
  using ChildObject<Interface, Child, OldInterface>::ChildObject;
  using Description = Desc;

  void GetDesc(OldDesc* desc) final;
  void GetDesc1(Desc* desc) final {
    if (desc) *desc = desc_;
  }

 protected:
  Desc desc_{};
};

/// `Face` is one of the two above, and `Core` is what the core takes in place of a `Desc`.
template <typename Face, typename Core>
class State final : public Face {
  using Desc = typename Face::Description;

 public:
  /// Finds or makes the object; null if the device has too many. Throws Error for an invalid description.
  static Held<State> obtain(Device& device, StateTable& table, const Desc& desc);

  const Core& core() const { return core_; }
  /// Names the description, so it outlives the object.
  const Hash& hash() const { return hash_; }

 private:
  State(Device& device, StateTable& table, const Desc& desc, const Hash& hash, Core core);
  ~State() override;

  const void* coreObject() const override {
    if constexpr (std::is_same_v<Core, std::shared_ptr<core::Sampler>>) return core_.get();
    return nullptr;
  }

  StateTable& table_;
  Hash hash_;
  Core core_;
};

using BlendFace = DescribedTwice<ID3D11BlendState1, D3D11_BLEND_DESC1, ID3D11BlendState, D3D11_BLEND_DESC>;
using DepthStencilFace = Described<ID3D11DepthStencilState, D3D11_DEPTH_STENCIL_DESC>;
using RasterizerFace = DescribedTwice<ID3D11RasterizerState1, D3D11_RASTERIZER_DESC1, ID3D11RasterizerState,
                                      D3D11_RASTERIZER_DESC>;
using SamplerFace = Described<ID3D11SamplerState, D3D11_SAMPLER_DESC>;

using BlendState = State<BlendFace, core::BlendState>;
using DepthStencilState = State<DepthStencilFace, core::DepthStencilState>;
using RasterizerState = State<RasterizerFace, core::RasterizerState>;
using SamplerState = State<SamplerFace, std::shared_ptr<core::Sampler>>;

}  // namespace weft::d3d11
