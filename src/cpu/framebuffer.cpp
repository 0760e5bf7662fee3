#include "cpu/framebuffer.h"

#include <algorithm>
#include <bit>

#include "base/bits.h"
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
  Framebuffer framebuffer = {.width = core::kMaxTextureEdge, .height = core::kMaxTextureEdge};
  for (uint32_t i = 0; i < kAttachmentCount; ++i) {
    if (views[i].resource == nullptr) continue;
    framebuffer.attachments[i] = {pipeline::targetTexels(views[i], 0),
                                  format::info(views[i].format).blockBytes,
                                  views[i].resource->desc().sampleCount};
    const core::Rect area = wholeArea(views[i]);
    framebuffer.width = std::min(framebuffer.width, area.right);
    framebuffer.height = std::min(framebuffer.height, area.bottom);
  }
  framebuffer.grid = {divideRoundingUp<uint32_t>(framebuffer.width, kTileSize),
                      divideRoundingUp<uint32_t>(framebuffer.height, kTileSize)};
  return framebuffer;
}

ClearWords clearWords(const core::ClearRenderTarget& clear) {
  return {.value = std::bit_cast<decltype(ClearWords::value)>(
              pipeline::clearTexel(clear.view.format, clear.color))};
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
