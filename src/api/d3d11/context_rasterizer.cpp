// The rasterizer's state, viewports and scissor rectangles.
#include <bit>

#include "api/d3d11/context.h"

namespace weft::d3d11 {
namespace {

/// With no array, gives the number bound. With one, fills it, with zeros past the last that is bound.
template <typename Stored, typename Output>
void getArray(std::span<const Stored> bound, UINT* count, Output* output) {
  if (!count) return;
  if (output) {
    for (UINT i = 0; i < *count; ++i)
      output[i] = i < bound.size() ? std::bit_cast<Output>(bound[i]) : Output{};
  }
  if (!output || *count > bound.size()) *count = bound.size();
}

}  // namespace

void Context::RSSetState(ID3D11RasterizerState* state) {
  run<com::kNoFloats>(__func__, [&] {
    auto* object = unwrap<RasterizerState>(device(), state);
    remember(&Context::RSSetState, object);
    if (state_.rasterizer.state.reset(object)) dirty_ |= kPipeline;
  });
}

void Context::RSSetViewports(UINT count, const D3D11_VIEWPORT* viewports) {
  run(__func__, [&] {
    checkSlots(0, count, core::kMaxViewports);
    if (count > 0) required(viewports, "array of viewports");
    for (UINT i = 0; i < count; ++i) core::validate(std::bit_cast<core::Viewport>(viewports[i]));
    remember(&Context::RSSetViewports, count, Array(viewports, count));
    for (UINT i = 0; i < count; ++i)
      state_.rasterizer.viewports[i] = std::bit_cast<core::Viewport>(viewports[i]);
    state_.rasterizer.viewportCount = count;
    dirty_ |= kViewports;
  });
}

void Context::RSSetScissorRects(UINT count, const D3D11_RECT* rects) {
  run<com::kNoFloats>(__func__, [&] {
    checkSlots(0, count, core::kMaxViewports);
    if (count > 0) required(rects, "array of rectangles");
    remember(&Context::RSSetScissorRects, count, Array(rects, count));
    for (UINT i = 0; i < count; ++i) state_.rasterizer.scissors[i] = std::bit_cast<core::Rect>(rects[i]);
    state_.rasterizer.scissorCount = count;
    dirty_ |= kScissors;
  });
}

void Context::RSGetState(ID3D11RasterizerState** state) {
  const auto lock = lock_.protect();
  state_.rasterizer.state.shareTo(state);
}

void Context::RSGetViewports(UINT* count, D3D11_VIEWPORT* viewports) {
  const auto lock = lock_.protect();
  getArray<core::Viewport>({state_.rasterizer.viewports.data(), state_.rasterizer.viewportCount}, count,
                           viewports);
}

void Context::RSGetScissorRects(UINT* count, D3D11_RECT* rects) {
  const auto lock = lock_.protect();
  getArray<core::Rect>({state_.rasterizer.scissors.data(), state_.rasterizer.scissorCount}, count, rects);
}

}  // namespace weft::d3d11
