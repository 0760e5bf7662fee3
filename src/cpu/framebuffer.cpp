#include "cpu/framebuffer.h"

#include <algorithm>
#include <bit>

#include "base/bits.h"
#include "format/color.h"
#include "format/texel.h"
#include "pipeline/host_resource.h"
#include "pipeline/transfer.h"

namespace weft::cpu {

AttachmentViews attachmentViews(const core::RenderTargets& targets) {
  AttachmentViews views;
  std::copy(targets.colors.begin(), targets.colors.end(), views.begin());
  views[kDepthAttachment] = targets.depthStencil;
  return views;
}

core::Rect wholeArea(const core::TargetView& view) {
  const core::Extent extent = core::targetExtent(view);
  return {0, 0, static_cast<int32_t>(extent.width), static_cast<int32_t>(extent.height)};
}

Framebuffer makeFramebuffer(const AttachmentViews& views) {
  Framebuffer framebuffer;
  for (uint32_t i = 0; i < kAttachmentCount; ++i) {
    const core::TargetView& view = views[i];
    if (view.resource == nullptr) continue;
    Attachment& attachment = framebuffer.attachments[i];
    attachment = {pipeline::targetTexels(view, 0), format::info(view.format).blockBytes,
                  view.resource->desc().sampleCount};
    if (view.sliceCount > 1)
      attachment.layerPitch = pipeline::targetTexels(view, 1).data - attachment.texels.data;
    constexpr int32_t kMaxEdge = core::kMaxTextureEdge;
    const bool first = framebuffer.width == 0;
    const core::Rect area = wholeArea(view);
    resize(framebuffer, std::min(first ? kMaxEdge : framebuffer.width, area.right),
           std::min(first ? kMaxEdge : framebuffer.height, area.bottom));
  }
  return framebuffer;
}

void resize(Framebuffer& framebuffer, int32_t width, int32_t height) {
  framebuffer.width = width;
  framebuffer.height = height;
  framebuffer.grid.columns = divideRoundingUp<uint32_t>(width, kTileSize);
  framebuffer.grid.rows = divideRoundingUp<uint32_t>(height, kTileSize);
}

ClearWords clearWords(const core::ClearRenderTarget& clear) {
  return {.value =
              std::bit_cast<decltype(ClearWords::value)>(format::clearTexel(clear.view.format, clear.color))};
}

ClearWords clearWords(const core::ClearDepthStencil& clear) {
  const auto& channels = format::info(clear.view.format).channels;
  ClearWords words;
  const auto set = [&words](format::Channel channel, bool cleared, uint32_t value) {
    if (!channel.present()) return;
    if (cleared) {
      words.value[channel.offset / 32] |= format::packChannel(channel, value) << channel.offset % 32;
    } else {
      words.kept[channel.offset / 32] |= lowBits(channel.bits) << channel.offset % 32;
    }
  };
  // Adding zero turns a negative zero, which would not order like its bits, into a positive one.
  set(channels[0], clear.clearDepth, std::bit_cast<uint32_t>(clear.depth + 0.0F));
  set(channels[1], clear.clearStencil, clear.stencil);
  return words;
}

}  // namespace weft::cpu
