// What is bound to each stage of a context. The defaults are the state after ClearState.
#pragma once

#include <array>

#include "api/d3d11/class_linkage.h"
#include "api/d3d11/query.h"
#include "api/d3d11/shader.h"
#include "api/d3d11/state.h"
#include "api/d3d11/view.h"

namespace weft::d3d11 {

/// The parts of the bindings that a core list takes separately.
enum Dirty : uint64_t {
  kPipeline = 1 << 0,
  kTargets = 1 << 1,
  kViewports = 1 << 2,
  kScissors = 1 << 3,
  kTopology = 1 << 4,
  kVertexBuffers = 1 << 5,
  kIndexBuffer = 1 << 6,
  kBlendFactor = 1 << 7,
  kStencilReference = 1 << 8,
  kStreamOutputs = 1 << 9,
  kComputePipeline = 1 << 10,
  kFixedState = kComputePipeline - 1,
  kFirstTable = 1 << 11,  ///< One bit follows for each further stage and kind of slot.
  kEverything = ~uint64_t{0},
};

constexpr uint64_t tableBit(shader::Stage stage, SlotKind kind) {
  return kFirstTable << (static_cast<uint32_t>(stage) * kSlotKindCount + static_cast<uint32_t>(kind));
}

constexpr uint64_t tableBits(shader::Stage stage) {
  return tableBit(stage, SlotKind{}) * ((1U << kSlotKindCount) - 1);
}

constexpr uint64_t tableBits(SlotKind kind) {
  uint64_t bits = 0;
  for (size_t stage = 0; stage < shader::kStageCount; ++stage)
    bits |= tableBit(static_cast<shader::Stage>(stage), kind);
  return bits;
}

constexpr uint64_t kComputeState = kComputePipeline | tableBits(shader::Stage::Compute);

struct VertexBufferBinding {
  Held<Buffer> buffer;
  UINT stride = 0;
  UINT offset = 0;
};

struct InputBindings {
  Held<InputLayout> layout;
  std::array<VertexBufferBinding, core::kMaxVertexBuffers> vertexBuffers;
  uint32_t vertexBufferEnd = 0;  ///< Slots from here on have never been set.
  Held<Buffer> indexBuffer;
  DXGI_FORMAT indexFormat = DXGI_FORMAT_UNKNOWN;
  UINT indexOffset = 0;
  uint32_t topology = D3D11_PRIMITIVE_TOPOLOGY_UNDEFINED;  ///< Any number, until a draw checks it.
};

struct ConstantBufferBinding {
  Held<Buffer> buffer;
  UINT first = 0;  ///< In vectors of 16 bytes, as is `count`.
  UINT count = core::kMaxConstantBufferVectors;
};

struct StageBindings {
  Held<Shader> shader;  ///< What runs.
  /// The shader that the program bound, if it has interfaces, and the instances for their slots.
  Held<Shader> unlinked;
  std::vector<Held<ClassInstance>> instances;
  std::array<ConstantBufferBinding, D3D11_COMMONSHADER_CONSTANT_BUFFER_API_SLOT_COUNT> constantBuffers;
  std::array<Held<ShaderResourceView>, D3D11_COMMONSHADER_INPUT_RESOURCE_SLOT_COUNT> resources;
  uint32_t resourceEnd = 0;  ///< Slots from here on are empty.
  std::array<Held<SamplerState>, D3D11_COMMONSHADER_SAMPLER_SLOT_COUNT> samplers;
};

struct UnorderedBindings {
  std::array<Held<UnorderedAccessView>, D3D11_1_UAV_SLOT_COUNT> views;
  uint32_t end = 0;  ///< Slots from here on are empty.
};

struct RasterizerBindings {
  Held<RasterizerState> state;
  std::array<core::Viewport, core::kMaxViewports> viewports;
  uint32_t viewportCount = 0;
  std::array<core::Rect, core::kMaxViewports> scissors;
  uint32_t scissorCount = 0;
};

struct OutputBindings {
  std::array<Held<RenderTargetView>, core::kMaxRenderTargets> targets;
  /// Windows binds another device's view too. Here it is shown to the program, and never drawn to.
  std::array<com::ComPtr<ID3D11RenderTargetView>, core::kMaxRenderTargets> foreignTargets;
  Held<DepthStencilView> depthStencil;
  UnorderedBindings unordered;  ///< Shared by all the stages of a draw.
  Held<BlendState> blendState;
  std::array<float, 4> blendFactor = {1, 1, 1, 1};
  UINT sampleMask = D3D11_DEFAULT_SAMPLE_MASK;
  Held<DepthStencilState> depthStencilState;
  UINT stencilReference = 0;
};

/// No subresource is bound as an output and in any other slot. An output takes it from where it was, and an
/// input that would read an output is left empty.
struct Bindings {
  InputBindings input;
  std::array<StageBindings, shader::kStageCount> stages;
  std::array<Held<Buffer>, core::kMaxStreams> streamOutputs;
  RasterizerBindings rasterizer;
  OutputBindings output;
  UnorderedBindings computeUnordered;
  Held<Query> predicate;
  BOOL predicateValue = FALSE;

  StageBindings& stage(shader::Stage stage) { return stages[static_cast<size_t>(stage)]; }

  /// Whether an output writes any of that part of the resource.
  bool writes(const Resource& resource, const Footprint& part = {}) const {
    return (resource.flags().bind & kOutputBindFlags) && anyOutputWrites(resource, part);
  }

  // Each empties the slots that use any of that part of the resource, and returns their Dirty bits.
  uint64_t unbindInputs(const Resource& resource, const Footprint& part);
  /// Spares the slot at the address `except`.
  uint64_t unbindOutputs(const Resource& resource, const Footprint& part, const void* except);

  /// Clears the way for what has just been put in an output slot.
  template <typename Output>
  uint64_t claim(const Held<Output>& slot) {
    if (!slot) return 0;
    if constexpr (std::is_same_v<Output, Buffer>) {
      return unbindInputs(*slot, {}) | unbindOutputs(*slot, {}, &slot);
    } else {
      return unbindInputs(slot->resource(), slot->footprint()) |
             unbindOutputs(slot->resource(), slot->footprint(), &slot);
    }
  }

 private:
  static constexpr UINT kOutputBindFlags = D3D11_BIND_RENDER_TARGET | D3D11_BIND_DEPTH_STENCIL |
                                           D3D11_BIND_UNORDERED_ACCESS | D3D11_BIND_STREAM_OUTPUT;

  bool anyOutputWrites(const Resource& resource, const Footprint& part) const;
};

[[noreturn]] void failSlots(UINT first, UINT count, size_t limit);

/// Throws Error if a call's slots run past the last of `limit`.
inline void checkSlots(UINT first, UINT count, size_t limit) {
  if (uint64_t{first} + count > limit) failSlots(first, count, limit);
}

}  // namespace weft::d3d11
