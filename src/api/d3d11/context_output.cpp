// The output merger's bindings, and clearing its views.
#include "api/d3d11/context.h"

namespace weft::d3d11 {
namespace {

void checkSameSamples(const OutputView& a, const OutputView& b) {
  const uint32_t first = a.resource().shape().sampleCount;
  const uint32_t second = b.resource().shape().sampleCount;
  if (first != second)
    failInvalid("The views have sample counts of {} and {}; all must have the same.", first, second);
}

/// Throws Error unless the views can be written together. Null ones are skipped.
void checkTargets(std::span<RenderTargetView* const> targets, const DepthStencilView* depth) {
  for (size_t i = 0; i < targets.size(); ++i) {
    if (!targets[i]) continue;
    const core::Extent size = targets[i]->extent();
    for (size_t j = 0; j < i; ++j) {
      if (!targets[j]) continue;
      if (targets[i]->overlaps(*targets[j]))
        failInvalid("Render targets {} and {} share a subresource.", j, i);
      checkSameSamples(*targets[j], *targets[i]);
      const core::Extent other = targets[j]->extent();
      if (size.width != other.width || size.height != other.height) {
        failInvalid("Render target {} is {}x{} and target {} is {}x{}; all must have one size.", j,
                    other.width, other.height, i, size.width, size.height);
      }
    }
    if (depth) checkSameSamples(*targets[i], *depth);
    const core::Extent depthSize = depth ? depth->extent() : size;
    if (depthSize.width < size.width || depthSize.height < size.height) {
      failInvalid("The depth-stencil view is {}x{}; it must cover the render targets' {}x{}.",
                  depthSize.width, depthSize.height, size.width, size.height);
    }
  }
}

}  // namespace

void Context::OMSetRenderTargets(UINT count, ID3D11RenderTargetView* const* views,
                                 ID3D11DepthStencilView* depthView) {
  com::guard(__func__, [&] {
    checkSlots(0, count, core::kMaxRenderTargets);
    std::array<RenderTargetView*, core::kMaxRenderTargets> targets = {};
    for (UINT i = 0; views && i < count; ++i) targets[i] = unwrap<RenderTargetView>(device(), views[i]);
    auto* depth = unwrap<DepthStencilView>(device(), depthView);
    checkTargets(std::span(targets).first(count), depth);

    bool changed = output_.depthStencil.reset(depth);
    for (size_t i = 0; i < targets.size(); ++i) changed |= output_.targets[i].reset(targets[i]);
    if (!changed) return;
    dirty_ |= kTargets | kPipeline;
    unbindWrittenResources();
  });
}

void Context::OMSetRenderTargetsAndUnorderedAccessViews(UINT count, ID3D11RenderTargetView* const* views,
                                                        ID3D11DepthStencilView* depthView, UINT,
                                                        UINT unorderedCount,
                                                        ID3D11UnorderedAccessView* const* unorderedViews,
                                                        const UINT*) {
  if (count != D3D11_KEEP_RENDER_TARGETS_AND_DEPTH_STENCIL) OMSetRenderTargets(count, views, depthView);
  if (unorderedCount == D3D11_KEEP_UNORDERED_ACCESS_VIEWS || !unorderedViews) return;
  if (std::any_of(unorderedViews, unorderedViews + unorderedCount, std::identity()))
    com::notImplemented(__func__, "unordered access views");
}

void Context::OMSetBlendState(ID3D11BlendState* state, const FLOAT factor[4], UINT sampleMask) {
  com::guard(__func__, [&] {
    if (output_.blendState.reset(unwrap<BlendState>(device(), state)) || output_.sampleMask != sampleMask)
      dirty_ |= kPipeline;
    output_.sampleMask = sampleMask;
    std::array<float, 4> values = {1, 1, 1, 1};
    if (factor) std::copy_n(factor, values.size(), values.begin());
    if (std::exchange(output_.blendFactor, values) != values) dirty_ |= kBlendFactor;
  });
}

void Context::OMSetDepthStencilState(ID3D11DepthStencilState* state, UINT stencilReference) {
  com::guard(__func__, [&] {
    if (output_.depthStencilState.reset(unwrap<DepthStencilState>(device(), state))) dirty_ |= kPipeline;
    if (std::exchange(output_.stencilReference, stencilReference) != stencilReference)
      dirty_ |= kStencilReference;
  });
}

void Context::OMGetRenderTargets(UINT count, ID3D11RenderTargetView** views,
                                 ID3D11DepthStencilView** depthView) {
  getSlots(output_.targets, 0, count, views);
  output_.depthStencil.shareTo(depthView);
}

void Context::OMGetRenderTargetsAndUnorderedAccessViews(UINT count, ID3D11RenderTargetView** views,
                                                        ID3D11DepthStencilView** depthView, UINT,
                                                        UINT unorderedCount,
                                                        ID3D11UnorderedAccessView** unorderedViews) {
  OMGetRenderTargets(count, views, depthView);
  if (unorderedViews) std::fill_n(unorderedViews, unorderedCount, nullptr);
}

void Context::OMGetBlendState(ID3D11BlendState** state, FLOAT factor[4], UINT* sampleMask) {
  output_.blendState.shareTo(state);
  if (factor) std::ranges::copy(output_.blendFactor, factor);
  if (sampleMask) *sampleMask = output_.sampleMask;
}

void Context::OMGetDepthStencilState(ID3D11DepthStencilState** state, UINT* stencilReference) {
  output_.depthStencilState.shareTo(state);
  if (stencilReference) *stencilReference = output_.stencilReference;
}

void Context::ClearRenderTargetView(ID3D11RenderTargetView* view, const FLOAT color[4]) {
  record(__func__, [&](core::CommandList& list) {
    const core::TargetView& target = required(unwrap<RenderTargetView>(device(), view), "view").target();
    required(color, "colour");
    list.clearRenderTarget(target, {color[0], color[1], color[2], color[3]});
  });
}

void Context::ClearDepthStencilView(ID3D11DepthStencilView* view, UINT flags, FLOAT depth, UINT8 stencil) {
  record(__func__, [&](core::CommandList& list) {
    list.clearDepthStencil(required(unwrap<DepthStencilView>(device(), view), "view").target(),
                           flags & D3D11_CLEAR_DEPTH ? std::optional(depth) : std::nullopt,
                           flags & D3D11_CLEAR_STENCIL ? std::optional(stencil) : std::nullopt);
  });
}

}  // namespace weft::d3d11
