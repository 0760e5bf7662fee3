// From target views and clear commands to what tiles work with.
#pragma once

#include "core/commands.h"
#include "cpu/raster/tile_renderer.h"

namespace weft::cpu {

/// By attachment.
using AttachmentViews = std::array<core::TargetView, kAttachmentCount>;

AttachmentViews attachmentViews(const core::RenderTargets& targets);

/// Of one layer, with no clears. With no views it has no area.
Framebuffer makeFramebuffer(const AttachmentViews& views);

void resize(Framebuffer& framebuffer, int32_t width, int32_t height);

/// The whole of a view's slices.
core::Rect wholeArea(const core::TargetView& view);

ClearWords clearWords(const core::ClearRenderTarget& clear);
ClearWords clearWords(const core::ClearDepthStencil& clear);

}  // namespace weft::cpu
