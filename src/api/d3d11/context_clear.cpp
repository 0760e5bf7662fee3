// Clearing views (§5.2.3), and discarding their contents (§5.7).
#include <cmath>

#include "api/d3d11/context.h"

namespace weft::d3d11 {
namespace {

template <typename T>
std::array<T, 4> four(const T* values, const char* what) {
  required(values, what);
  return {values[0], values[1], values[2], values[3]};
}

/// Rounds toward zero and clamps; NaN gives 0.
uint32_t toInteger(float value, uint32_t bits, bool isSigned) {
  if (std::isnan(value)) return 0;
  const double span = std::ldexp(1.0, static_cast<int>(bits) - (isSigned ? 1 : 0));
  return static_cast<uint32_t>(
      static_cast<int64_t>(std::clamp<double>(value, isSigned ? -span : 0, span - 1)));
}

/// Unlike ClearUnorderedAccessViewFloat, ClearView takes views of integers too.
void clearByValue(core::CommandList& list, const core::UnorderedView& view, const std::array<float, 4>& color,
                  std::span<const core::Rect> rects) {
  using format::NumericType;
  const format::FormatInfo& row =
      format::info(core::isTyped(view.desc) ? view.desc.format : core::Format::R32Uint);
  if (row.type() != NumericType::Uint && row.type() != NumericType::Sint)
    return list.clearUnorderedView(view, color, rects);
  std::array<uint32_t, 4> bits = {};
  for (size_t c = 0; c < bits.size(); ++c) {
    if (row.channels[c].present())
      bits[c] = toInteger(color[c], row.channels[c].bits, row.type() == NumericType::Sint);
  }
  list.clearUnorderedView(view, bits, rects);
}

View& viewFrom(const Device& device, ID3D11View* view) {
  return required(unwrap<View>(device, dynamic_cast<View*>(view)), "view");
}

}  // namespace

void Context::ClearRenderTargetView(ID3D11RenderTargetView* view, const FLOAT color[4]) {
  if (recording_) return defer(__func__, &Context::ClearRenderTargetView, view, Array(color, 4));
  record(__func__, [&](core::CommandList& list) {
    const core::TargetView& target = required(unwrap<RenderTargetView>(device(), view), "view").target();
    list.clearRenderTarget(target, four(color, "colour"));
  });
}

void Context::ClearDepthStencilView(ID3D11DepthStencilView* view, UINT flags, FLOAT depth, UINT8 stencil) {
  if (recording_) return defer(__func__, &Context::ClearDepthStencilView, view, flags, depth, stencil);
  record(__func__, [&](core::CommandList& list) {
    list.clearDepthStencil(required(unwrap<DepthStencilView>(device(), view), "view").target(),
                           flags & D3D11_CLEAR_DEPTH ? std::optional(depth) : std::nullopt,
                           flags & D3D11_CLEAR_STENCIL ? std::optional(stencil) : std::nullopt);
  });
}

void Context::ClearUnorderedAccessViewUint(ID3D11UnorderedAccessView* view, const UINT values[4]) {
  if (recording_) return defer(__func__, &Context::ClearUnorderedAccessViewUint, view, Array(values, 4));
  record(__func__, [&](core::CommandList& list) {
    const core::UnorderedView& target = required(unwrap<UnorderedAccessView>(device(), view), "view").core();
    list.clearUnorderedView(target, four(values, "array of values"));
  });
}

void Context::ClearUnorderedAccessViewFloat(ID3D11UnorderedAccessView* view, const FLOAT values[4]) {
  if (recording_) return defer(__func__, &Context::ClearUnorderedAccessViewFloat, view, Array(values, 4));
  record(__func__, [&](core::CommandList& list) {
    const core::UnorderedView& target = required(unwrap<UnorderedAccessView>(device(), view), "view").core();
    list.clearUnorderedView(target, four(values, "array of values"));
  });
}

void Context::ClearView(ID3D11View* view, const FLOAT color[4], const D3D11_RECT* rects, UINT count) {
  if (recording_)
    return defer(__func__, &Context::ClearView, view, Array(color, 4), Array(rects, count), count);
  record(__func__, [&](core::CommandList& list) {
    View& object = viewFrom(device(), view);
    const std::array<float, 4> values = four(color, "colour");
    std::vector<core::Rect> areas(rects ? count : 0);
    for (size_t i = 0; i < areas.size(); ++i) areas[i] = std::bit_cast<core::Rect>(rects[i]);

    if (const auto* target = dynamic_cast<RenderTargetView*>(&object))
      return list.clearRenderTarget(target->target(), values, areas);
    if (const auto* unordered = dynamic_cast<UnorderedAccessView*>(&object))
      return clearByValue(list, unordered->core(), values, areas);
    const auto* depth = dynamic_cast<DepthStencilView*>(&object);
    if (!depth || format::info(depth->target().format).hasStencil)
      failInvalid(
          "The view must be a render target view, an unordered access view, or a view of depth without "
          "stencil.");
    list.clearDepthStencil(depth->target(), values[0], std::nullopt, areas);
  });
}

// Discarded contents are undefined, so they may as well stay.

void Context::DiscardResource(ID3D11Resource* resource) {
  run(__func__, [&] { Resource::from(device(), resource); });
}

void Context::DiscardView(ID3D11View* view) {
  run(__func__, [&] { viewFrom(device(), view); });
}

void Context::DiscardView1(ID3D11View* view, const D3D11_RECT*, UINT) {
  run(__func__, [&] { viewFrom(device(), view); });
}

}  // namespace weft::d3d11
