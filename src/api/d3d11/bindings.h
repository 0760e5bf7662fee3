// What is bound to each stage of a context. The defaults are the state after ClearState.
#pragma once

#include <array>

#include "api/d3d11/shader.h"
#include "api/d3d11/state.h"
#include "api/d3d11/view.h"

namespace weft::d3d11 {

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
  D3D11_PRIMITIVE_TOPOLOGY topology = D3D11_PRIMITIVE_TOPOLOGY_UNDEFINED;
};

struct StageBindings {
  Held<Shader> shader;
  std::array<Held<Buffer>, D3D11_COMMONSHADER_CONSTANT_BUFFER_API_SLOT_COUNT> constantBuffers;
  std::array<Held<ShaderResourceView>, D3D11_COMMONSHADER_INPUT_RESOURCE_SLOT_COUNT> resources;
  uint32_t resourceEnd = 0;  ///< Slots from here on are empty.
  std::array<Held<SamplerState>, D3D11_COMMONSHADER_SAMPLER_SLOT_COUNT> samplers;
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
  Held<DepthStencilView> depthStencil;
  Held<BlendState> blendState;
  std::array<float, 4> blendFactor = {1, 1, 1, 1};
  UINT sampleMask = D3D11_DEFAULT_SAMPLE_MASK;
  Held<DepthStencilState> depthStencilState;
  UINT stencilReference = 0;

  /// Whether an output writes part of what `view` reads.
  bool writes(const View& view) const {
    if (!(view.resource().flags().bind & (D3D11_BIND_RENDER_TARGET | D3D11_BIND_DEPTH_STENCIL))) return false;
    for (const Held<RenderTargetView>& target : targets) {
      if (target && target->overlaps(view)) return true;
    }
    return depthStencil && depthStencil->overlaps(view);
  }
};

/// Each throws Error if a call's slots run past the last of `limit`.
[[noreturn]] void failSlots(UINT first, UINT count, size_t limit);
inline void checkSlots(UINT first, UINT count, size_t limit) {
  if (uint64_t{first} + count > limit) failSlots(first, count, limit);
}

}  // namespace weft::d3d11
