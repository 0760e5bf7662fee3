// The bindings through which a pipeline writes: the output merger's, unordered access and stream output.
#include "api/d3d11/context.h"
#include "api/d3d11/debug_layer.h"
#include "api/d3d11/device.h"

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

/// Throws Error unless the views can be written together, and with the targets.
void checkUnordered(Device& device, UINT first, UINT count, ID3D11UnorderedAccessView* const* views,
                    std::span<RenderTargetView* const> targets = {}) {
  checkSlots(first, count, D3D11_1_UAV_SLOT_COUNT);
  for (UINT i = 0; views && i < count; ++i) {
    const auto* view = unwrap<UnorderedAccessView>(device, views[i]);
    if (!view) continue;
    const UINT slot = first + i;
    if (const uint32_t limit = unorderedSlotCount(device.GetFeatureLevel()); slot >= limit)
      failInvalid("The view is for slot {}, but the device's feature level has {} such slots.", slot, limit);
    for (UINT j = 0; j < i; ++j) {
      if (views[j] && view->overlaps(*static_cast<UnorderedAccessView*>(views[j])))
        failInvalid("Unordered access views {} and {} share a subresource.", first + j, slot);
    }
    for (size_t j = 0; j < targets.size(); ++j) {
      if (!targets[j]) continue;
      if (j == slot) failInvalid("Slot {} is given a render target and an unordered access view.", j);
      if (view->overlaps(*targets[j]))
        failInvalid("Render target {} and unordered access view {} share a subresource.", j, slot);
    }
  }
}

}  // namespace

template <typename Output>
void Context::claim(const char* call, const Held<Output>& slot) {
  const uint64_t unbound = state_.claim(slot);
  dirty_ |= unbound;
  if (unbound == 0 || !debugLayer_) return;
  if constexpr (std::is_same_v<Output, Buffer>) {
    debugLayer_->sayOutputWasInput(call, *slot, unbound);
  } else {
    debugLayer_->sayOutputWasInput(call, slot->resource(), unbound);
  }
}

void Context::OMSetRenderTargets(UINT count, ID3D11RenderTargetView* const* views,
                                 ID3D11DepthStencilView* depthView) {
  setOutputs(__func__, count, views, depthView, 0, 0, nullptr, nullptr);
}

void Context::OMSetRenderTargetsAndUnorderedAccessViews(UINT count, ID3D11RenderTargetView* const* views,
                                                        ID3D11DepthStencilView* depthView,
                                                        UINT firstUnordered, UINT unorderedCount,
                                                        ID3D11UnorderedAccessView* const* unorderedViews,
                                                        const UINT* initialCounts) {
  setOutputs(__func__, count, views, depthView, firstUnordered, unorderedCount, unorderedViews,
             initialCounts);
}

// Targets and unordered access views share their slot numbers.
void Context::setOutputs(const char* call, UINT count, ID3D11RenderTargetView* const* views,
                         ID3D11DepthStencilView* depthView, UINT firstUnordered, UINT unorderedCount,
                         ID3D11UnorderedAccessView* const* unorderedViews, const UINT* initialCounts) {
  run(call, [&] {
    OutputBindings& output = state_.output;
    const bool keepTargets = count == D3D11_KEEP_RENDER_TARGETS_AND_DEPTH_STENCIL;
    const bool keepUnordered = unorderedCount == D3D11_KEEP_UNORDERED_ACCESS_VIEWS;
    const UINT targetCount = keepTargets ? 0 : count;
    const UINT viewCount = keepUnordered ? 0 : unorderedCount;

    checkSlots(0, targetCount, core::kMaxRenderTargets);
    std::array<RenderTargetView*, core::kMaxRenderTargets> targets = {};
    std::array<ID3D11RenderTargetView*, core::kMaxRenderTargets> foreign = {};
    for (UINT i = 0; views && i < targetCount; ++i) {
      targets[i] = static_cast<RenderTargetView*>(views[i]);
      if (!targets[i] || &targets[i]->device() == &device()) continue;
      debug::reportFailure(debug::kFailedCall, call,
                           "A render target belongs to another device, so nothing is drawn to it.");
      foreign[i] = std::exchange(targets[i], nullptr);
    }
    auto* depth = unwrap<DepthStencilView>(device(), keepTargets ? nullptr : depthView);
    checkTargets(std::span(targets).first(targetCount), depth);
    if (viewCount != 0) checkUnordered(device(), firstUnordered, viewCount, unorderedViews, targets);
    remember(&Context::setOutputs, call, count, Array(views, targetCount), depth, firstUnordered,
             unorderedCount, Array(unorderedViews, viewCount), Array(initialCounts, viewCount));

    if (!keepTargets) {
      for (size_t i = 0; i < foreign.size(); ++i) {
        if (output.foreignTargets[i].Get() != foreign[i]) output.foreignTargets[i] = foreign[i];
      }
      bindTargets(call, targets, depth);
    }
    if (keepUnordered) return unbindUnordered(0, targetCount);
    if (viewCount == 0) return unbindUnordered(0, output.unordered.end);
    bindUnordered(call, output.unordered, firstUnordered, viewCount, unorderedViews, initialCounts);
    unbindUnordered(0, firstUnordered);
    unbindUnordered(firstUnordered + viewCount, output.unordered.end);
    for (size_t slot = firstUnordered; keepTargets && slot < output.targets.size(); ++slot) {
      if (output.targets[slot].reset()) dirty_ |= kTargets | kPipeline;
      output.foreignTargets[slot].Reset();
    }
  });
}

void Context::bindTargets(const char* call,
                          std::span<RenderTargetView* const, core::kMaxRenderTargets> targets,
                          DepthStencilView* depth) {
  const auto bind = [&](auto& slot, auto* view) {
    if (slot.reset(view)) {
      dirty_ |= kTargets | kPipeline;
      claim(call, slot);
    }
  };
  for (size_t i = 0; i < targets.size(); ++i) bind(state_.output.targets[i], targets[i]);
  bind(state_.output.depthStencil, depth);
}

void Context::bindUnordered(const char* call, UnorderedBindings& slots, UINT first, UINT count,
                            ID3D11UnorderedAccessView* const* views, const UINT* initialCounts) {
  for (UINT i = 0; i < count; ++i) {
    auto* view = static_cast<UnorderedAccessView*>(views ? views[i] : nullptr);
    Held<UnorderedAccessView>& slot = slots.views[first + i];
    if (slot.reset(view)) {
      dirty_ |= tableBits(SlotKind::UnorderedView);
      claim(call, slot);
    }
    if (!view) continue;
    slots.end = std::max(slots.end, first + i + 1);
    if (initialCounts) setCounter(view->core().counter, initialCounts[i]);
  }
}

void Context::unbindUnordered(uint32_t first, uint32_t end) {
  UnorderedBindings& slots = state_.output.unordered;
  for (uint32_t slot = first; slot < std::min(end, slots.end); ++slot) {
    if (slots.views[slot].reset()) dirty_ |= tableBits(SlotKind::UnorderedView);
  }
}

void Context::setCounter(const core::BufferRange& counter, UINT value) {
  if (recording_ || !counter.buffer || value == ~0U) return;
  stream_.list().writeBuffer(*counter.buffer, counter.offset, std::as_bytes(std::span(&value, 1)));
  stream_.endCall();
}

void Context::CSSetUnorderedAccessViews(UINT first, UINT count, ID3D11UnorderedAccessView* const* views,
                                        const UINT* initialCounts) {
  const char* call = __func__;
  run(call, [&] {
    checkUnordered(device(), first, count, views);
    remember(&Context::CSSetUnorderedAccessViews, first, count, Array(views, count),
             Array(initialCounts, count));
    bindUnordered(call, state_.computeUnordered, first, count, views, initialCounts);
  });
}

void Context::CSGetUnorderedAccessViews(UINT first, UINT count, ID3D11UnorderedAccessView** views) {
  getSlots(state_.computeUnordered.views, first, count, views);
}

void Context::SOSetTargets(UINT count, ID3D11Buffer* const* buffers, const UINT* offsets) {
  const char* call = __func__;
  run(call, [&] {
    checkSlots(0, count, core::kMaxStreams);
    checkOwners<Buffer>(device(), buffers, count);
    std::array<Buffer*, core::kMaxStreams> targets = {};
    for (UINT i = 0; buffers && i < count; ++i) {
      targets[i] = bindableBuffer(call, buffers[i], D3D11_BIND_STREAM_OUTPUT, "STREAM_OUTPUT");
      if (!targets[i]) continue;
      if (std::ranges::count(targets, targets[i]) > 1)
        failInvalid("The buffer for slot {} is in another slot too.", i);
      if (offsets && offsets[i] != ~0U && offsets[i] % sizeof(UINT) != 0)
        failInvalid("The offset for slot {} is {}; it must be a multiple of 4, or -1 to append.", i,
                    offsets[i]);
    }
    remember(&Context::SOSetTargets, count, Array(buffers, count), Array(offsets, count));
    for (size_t i = 0; i < targets.size(); ++i) {
      Held<Buffer>& slot = state_.streamOutputs[i];
      if (slot.reset(targets[i])) {
        dirty_ |= kStreamOutputs;
        claim(call, slot);
      }
      if (!slot) continue;
      // An offset past the end means a full buffer, and not more vertices for DrawAuto than it can hold.
      const UINT offset = offsets ? offsets[i] : 0;
      if (offset != ~0U) setCounter(slot->filledSize(), std::min(offset, slot->size()));
    }
  });
}

void Context::SOGetTargets(UINT count, ID3D11Buffer** buffers) {
  getSlots(state_.streamOutputs, 0, count, buffers);
}

void Context::OMSetBlendState(ID3D11BlendState* state, const FLOAT factor[4], UINT sampleMask) {
  run(__func__, [&] {
    auto* object = unwrap<BlendState>(device(), state);
    remember(&Context::OMSetBlendState, object, Array(factor, 4), sampleMask);
    if (state_.output.blendState.reset(object) || state_.output.sampleMask != sampleMask) dirty_ |= kPipeline;
    state_.output.sampleMask = sampleMask;
    std::array<float, 4> values = {1, 1, 1, 1};
    if (factor) std::copy_n(factor, values.size(), values.begin());
    if (std::exchange(state_.output.blendFactor, values) != values) dirty_ |= kBlendFactor;
  });
}

void Context::OMSetDepthStencilState(ID3D11DepthStencilState* state, UINT stencilReference) {
  run<com::kNoFloats>(__func__, [&] {
    auto* object = unwrap<DepthStencilState>(device(), state);
    remember(&Context::OMSetDepthStencilState, object, stencilReference);
    if (state_.output.depthStencilState.reset(object)) dirty_ |= kPipeline;
    if (std::exchange(state_.output.stencilReference, stencilReference) != stencilReference)
      dirty_ |= kStencilReference;
  });
}

void Context::OMGetRenderTargets(UINT count, ID3D11RenderTargetView** views,
                                 ID3D11DepthStencilView** depthView) {
  const auto lock = lock_.protect();
  getSlots(state_.output.targets, 0, count, views);
  for (size_t i = 0; views && i < std::min(count, core::kMaxRenderTargets); ++i) {
    if (!views[i]) views[i] = com::share(state_.output.foreignTargets[i].Get());
  }
  state_.output.depthStencil.shareTo(depthView);
}

void Context::OMGetRenderTargetsAndUnorderedAccessViews(UINT count, ID3D11RenderTargetView** views,
                                                        ID3D11DepthStencilView** depthView,
                                                        UINT firstUnordered, UINT unorderedCount,
                                                        ID3D11UnorderedAccessView** unorderedViews) {
  const auto lock = lock_.protect();
  OMGetRenderTargets(count, views, depthView);
  getSlots(state_.output.unordered.views, firstUnordered, unorderedCount, unorderedViews);
}

void Context::OMGetBlendState(ID3D11BlendState** state, FLOAT factor[4], UINT* sampleMask) {
  const auto lock = lock_.protect();
  state_.output.blendState.shareTo(state);
  if (factor) std::ranges::copy(state_.output.blendFactor, factor);
  if (sampleMask) *sampleMask = state_.output.sampleMask;
}

void Context::OMGetDepthStencilState(ID3D11DepthStencilState** state, UINT* stencilReference) {
  const auto lock = lock_.protect();
  state_.output.depthStencilState.shareTo(state);
  if (stencilReference) *stencilReference = state_.output.stencilReference;
}

}  // namespace weft::d3d11
