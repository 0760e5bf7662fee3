// Choosing a pass's area, attachments and load operations.
#include "vulkan/pass.h"

#include <algorithm>
#include <cmath>

#include "core/draw_rules.h"
#include "vulkan/gpu.h"
#include "vulkan/pipeline.h"
#include "vulkan/queries.h"
#include "vulkan/resource.h"
#include "vulkan/transfer/transfer.h"

namespace weft::vulkan {
namespace {

constexpr size_t kMaxWaitingClears = core::kMaxRenderTargets + 1;

const core::TargetView& viewOf(const auto& clear) {
  return std::visit([](const auto& each) -> const core::TargetView& { return each.view; }, clear);
}

bool isBuffer(const core::TargetView& view) {
  return view.resource->desc().dimension == core::Dimension::Buffer;
}

/// With no targets, the viewports alone say where pixels are.
VkExtent2D viewportArea(const core::DrawState& state) {
  float right = 1;
  float bottom = 1;
  for (const core::Viewport& viewport : state.viewports) {
    right = std::max(right, viewport.left + viewport.width);
    bottom = std::max(bottom, viewport.top + viewport.height);
  }
  const auto edge = [](float end) {
    return std::min(static_cast<uint32_t>(std::ceil(end)), core::kMaxTextureEdge);
  };
  return {edge(right), edge(bottom)};
}

/// The buffer's end of a copy between it and the image that stands in for it.
core::CopyLocation rowOf(const core::TargetView& view, uint32_t width) {
  const uint32_t bytes = width * format::info(view.format).blockBytes;
  return {.resource = view.resource,
          .format = view.format,
          .extent = {width},
          .offset = view.byteOffset,
          .rowPitch = bytes,
          .slicePitch = bytes};
}

VkRenderingAttachmentInfo attachment(VkImageView view, bool readOnly = false) {
  return {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
          .imageView = view,
          .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
          .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
          .storeOp = readOnly ? VK_ATTACHMENT_STORE_OP_NONE : VK_ATTACHMENT_STORE_OP_STORE};
}

bool clearsReadOnly(const core::ClearRenderTarget&, const core::TargetView&) { return false; }

bool clearsReadOnly(const core::ClearDepthStencil& clear, const core::TargetView& view) {
  return (clear.clearDepth && view.readOnlyDepth) || (clear.clearStencil && view.readOnlyStencil);
}

}  // namespace

Pass::Pass(Transfers& transfers, Queries& queries) : transfers_(transfers), queries_(queries) {}

Pass::~Pass() = default;

void Pass::clear(const core::ClearRenderTarget& clear) { defer(clear); }

void Pass::clear(const core::ClearDepthStencil& clear) { defer(clear); }

void Pass::defer(const Clear& clear) {
  end();
  const auto sameResource = [&](const Clear& other) {
    return viewOf(other).resource == viewOf(clear).resource;
  };
  if (clears_.size() == kMaxWaitingClears || std::ranges::any_of(clears_, sameResource)) flush();
  clears_.push_back(clear);
}

void Pass::flush() {
  end();
  for (const Clear& clear : clears_) std::visit([&](const auto& each) { transfers_.run(each); }, clear);
  clears_.clear();
}

template <typename Command>
std::optional<Command> Pass::takeClear(const core::TargetView& view) {
  if (view.resource == nullptr || isBuffer(view)) return std::nullopt;
  const core::Rect whole = {0, 0, static_cast<int32_t>(area_.width), static_cast<int32_t>(area_.height)};
  for (auto each = clears_.begin(); each != clears_.end(); ++each) {
    const auto* clear = std::get_if<Command>(&*each);
    if (clear == nullptr) continue;
    const core::TargetView& cleared = clear->view;
    if (cleared.resource != view.resource || cleared.format != view.format || cleared.mip != view.mip ||
        cleared.firstSlice != view.firstSlice || cleared.sliceCount != layers_ || clear->rect != whole ||
        clearsReadOnly(*clear, view))
      continue;
    const Command taken = *clear;
    clears_.erase(each);
    return taken;
  }
  return std::nullopt;
}

bool Pass::suits(const core::DrawState& state) const {
  if (!open_ || *state.targets != targets_) return false;
  if (state.pipeline->desc().rasterSampleCount() != rasterSamples_) return false;
  if (!targetless_) return true;
  const VkExtent2D needed = viewportArea(state);
  return needed.width <= area_.width && needed.height <= area_.height;
}

VkImageView Pass::attach(const core::TargetView& view) {
  if (view.resource == nullptr) return VK_NULL_HANDLE;
  if (!isBuffer(view)) return Image::from(*view.resource).targetView(view);

  Recorder& recorder = transfers_.recorder();
  const auto image = std::make_shared<Image>(recorder.gpu(), core::ResourceDesc{
                                                                 .dimension = core::Dimension::Texture2D,
                                                                 .format = view.format,
                                                                 .width = area_.width,
                                                                 .usage = {.renderTarget = true},
                                                             });
  recorder.keep(image);
  transfers_.initialize(*image, {});
  transfers_.run(core::CopyTexture{.destination = {image.get()},
                                   .source = rowOf(view, area_.width),
                                   .sourceBox = {.extent = {area_.width}}});
  standIns_.push_back({view, image});
  return image->targetView({.resource = image.get(), .format = view.format});
}

void Pass::begin(const core::DrawState& state, bool withTargets) {
  end();
  targets_ = withTargets ? *state.targets : core::RenderTargets();
  rasterSamples_ = state.pipeline->desc().rasterSampleCount();

  // Only the part that every target has is drawn to.
  area_ = {core::kMaxTextureEdge, core::kMaxTextureEdge};
  layers_ = core::layerCount(targets_);
  targetless_ = true;
  const auto narrow = [&](const core::TargetView& view) {
    if (view.resource == nullptr) return;
    const core::Extent extent = core::targetExtent(view);
    area_ = {std::min(area_.width, extent.width), std::min(area_.height, extent.height)};
    targetless_ = false;
  };
  std::ranges::for_each(targets_.colors, narrow);
  narrow(targets_.depthStencil);
  if (targetless_) area_ = viewportArea(state);

  const uint32_t colorCount =
      withTargets ? GraphicsPipeline::from(*state.pipeline).colorAttachmentCount() : 0;
  std::array<VkRenderingAttachmentInfo, core::kMaxRenderTargets> colors;
  for (uint32_t slot = 0; slot < colorCount; ++slot) {
    const core::TargetView& view = targets_.colors[slot];
    colors[slot] = attachment(VK_NULL_HANDLE);
    if (const auto clear = takeClear<core::ClearRenderTarget>(view)) {
      colors[slot].loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR;
      colors[slot].clearValue.color = clearValue(transfers_.recorder().gpu(), view.format, clear->color);
    }
  }
  const core::TargetView& depthView = targets_.depthStencil;
  VkRenderingAttachmentInfo depth = attachment(attach(depthView), depthView.readOnlyDepth);
  VkRenderingAttachmentInfo stencil = attachment(depth.imageView, depthView.readOnlyStencil);
  if (const auto clear = takeClear<core::ClearDepthStencil>(depthView)) {
    if (clear->clearDepth) depth.loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR;
    if (clear->clearStencil) stencil.loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR;
    depth.clearValue.depthStencil = stencil.clearValue.depthStencil = {clear->depth, clear->stencil};
  }
  flush();
  for (uint32_t slot = 0; slot < colorCount; ++slot) colors[slot].imageView = attach(targets_.colors[slot]);

  const format::FormatInfo& depthFormat = format::info(depthView.format);
  const VkRenderingInfo info = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                .renderArea = {.extent = area_},
                                .layerCount = layers_,
                                .colorAttachmentCount = colorCount,
                                .pColorAttachments = colors.data(),
                                .pDepthAttachment = depthFormat.hasDepth ? &depth : nullptr,
                                .pStencilAttachment = depthFormat.hasStencil ? &stencil : nullptr};
  vkCmdBeginRendering(transfers_.recorder().commandsAfterBarrier(), &info);
  open_ = true;
}

void Pass::end() {
  if (!open_) return;
  open_ = false;
  queries_.pause();
  vkCmdEndRendering(transfers_.recorder().commands());
  for (const StandIn& standIn : standIns_) {
    transfers_.run(core::CopyTexture{.destination = rowOf(standIn.buffer, area_.width),
                                     .source = {standIn.image.get()},
                                     .sourceBox = {.extent = {area_.width}}});
  }
  standIns_.clear();
}

}  // namespace weft::vulkan
