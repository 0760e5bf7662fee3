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
  com::guard(__func__, [&] {
    if (rasterizer_.state.reset(unwrap<RasterizerState>(device(), state))) dirty_ |= kPipeline;
  });
}

void Context::RSSetViewports(UINT count, const D3D11_VIEWPORT* viewports) {
  com::guard(__func__, [&] {
    checkSlots(0, count, core::kMaxViewports);
    if (count > 0) required(viewports, "array of viewports");
    for (UINT i = 0; i < count; ++i) core::validate(std::bit_cast<core::Viewport>(viewports[i]));
    for (UINT i = 0; i < count; ++i) rasterizer_.viewports[i] = std::bit_cast<core::Viewport>(viewports[i]);
    rasterizer_.viewportCount = count;
    dirty_ |= kViewports;
  });
}

void Context::RSSetScissorRects(UINT count, const D3D11_RECT* rects) {
  com::guard(__func__, [&] {
    checkSlots(0, count, core::kMaxViewports);
    if (count > 0) required(rects, "array of rectangles");
    for (UINT i = 0; i < count; ++i) rasterizer_.scissors[i] = std::bit_cast<core::Rect>(rects[i]);
    rasterizer_.scissorCount = count;
    dirty_ |= kScissors;
  });
}

void Context::RSGetState(ID3D11RasterizerState** state) { rasterizer_.state.shareTo(state); }

void Context::RSGetViewports(UINT* count, D3D11_VIEWPORT* viewports) {
  getArray<core::Viewport>({rasterizer_.viewports.data(), rasterizer_.viewportCount}, count, viewports);
}

void Context::RSGetScissorRects(UINT* count, D3D11_RECT* rects) {
  getArray<core::Rect>({rasterizer_.scissors.data(), rasterizer_.scissorCount}, count, rects);
}

}  // namespace weft::d3d11
