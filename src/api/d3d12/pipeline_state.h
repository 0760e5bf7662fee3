// Graphics and compute pipeline states.
#pragma once

#include "api/d3d12/shader_registers.h"

namespace weft::d3d12 {

/// What a core pipeline must know of the targets that it draws to.
struct TargetSetup {
  std::array<core::Format, core::kMaxRenderTargets> colors = {};
  core::Format depth = core::Format::Unknown;
  uint8_t sampleCount = 1;
  bool readOnlyDepth = false;
  bool readOnlyStencil = false;
  bool operator==(const TargetSetup&) const = default;
};

/// The part of a pipeline state that recorded commands keep alive. All calls are thread-safe.
class Pipeline {
 public:
  /// A root SRV or UAV that a shader uses. It has an address alone, and takes its shape from the declaration.
  struct RootView {
    uint32_t parameter = 0;
    uint32_t stride = 0;  ///< 0 for a raw buffer.
    uint32_t table = 0;   ///< The parameter's, unless an earlier stage declares another shape.
  };

  /// Each throws Error.
  Pipeline(Device& device, const D3D12_GRAPHICS_PIPELINE_STATE_DESC& desc, Watch watched);
  Pipeline(Device& device, const D3D12_COMPUTE_PIPELINE_STATE_DESC& desc, Watch watched);

  const RootLayout& layout() const { return *layout_; }
  std::span<const RootView> rootViews() const { return rootViews_; }
  /// The root parameter behind one of the core's tables. Empty for static samplers.
  std::optional<uint32_t> parameterOf(uint32_t table) const;
  /// Both are empty while the debug layer is off.
  const Watch& watched() const { return watched_; }
  std::span<const UsedRegister> usedRegisters() const { return usedRegisters_; }
  /// Null for a graphics pipeline, which alone has the calls below.
  const core::ComputePipeline* compute() const { return compute_.get(); }

  D3D12_PRIMITIVE_TOPOLOGY_TYPE topologyType() const { return topologyType_; }
  TargetSetup withoutTargets() const { return {.sampleCount = declared_.sampleCount}; }

  /// Direct3D 12 lets a draw leave targets unbound, bind more than the state names, and bind depth read-only.
  /// A core pipeline suits one set-up exactly, so each further one gets a variant.
  const core::GraphicsPipeline& variant(const TargetSetup& setup) const {
    return setup == declared_ ? *primary_ : otherVariant(setup);
  }

 private:
  const core::GraphicsPipeline& otherVariant(const TargetSetup& setup) const;
  void reportMismatch(const TargetSetup& setup) const;
  /// Fills `rootViews_`, and returns the tables that the shaders need. Null ones are skipped.
  std::shared_ptr<const core::BindingLayout> bind(std::vector<const core::Shader*> shaders);

  core::Device& device_;
  std::shared_ptr<const RootLayout> layout_;
  core::GraphicsPipelineDesc desc_;
  D3D12_PRIMITIVE_TOPOLOGY_TYPE topologyType_ = D3D12_PRIMITIVE_TOPOLOGY_TYPE_UNDEFINED;
  TargetSetup declared_;
  std::shared_ptr<const core::GraphicsPipeline> primary_;
  std::shared_ptr<const core::ComputePipeline> compute_;
  std::vector<RootView> rootViews_;
  Watch watched_;
  std::vector<UsedRegister> usedRegisters_;

  mutable std::mutex mutex_;
  mutable std::vector<std::pair<TargetSetup, std::shared_ptr<const core::GraphicsPipeline>>> variants_;
};

class PipelineState final : public Child<ID3D12PipelineState, ID3D12Pageable> {
 public:
  template <typename Desc>
  PipelineState(Device& device, const Desc& desc)
      : Child(device), pipeline_(std::make_shared<Pipeline>(device, desc, watched())) {
    shareNameWith(pipeline_.get());
  }

  /// Null for null. Throws Error for one of another device.
  static const std::shared_ptr<const Pipeline>& pipelineOf(Device& device, ID3D12PipelineState* state);

  HRESULT GetCachedBlob(ID3DBlob** blob) override;

 private:
  std::shared_ptr<const Pipeline> pipeline_;
};

}  // namespace weft::d3d12
