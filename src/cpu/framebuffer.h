// From target views and clear commands to what tiles work with.
#pragma once

#include "core/commands.h"
#include "cpu/raster/tile_renderer.h"

namespace weft::cpu {

/// By attachment.
using AttachmentViews = std::array<core::TargetView, kAttachmentCount>;

AttachmentViews attachmentViews(const core::RenderTargets& targets);

/// The first slice of each view, with no clears.
Framebuffer makeFramebuffer(const AttachmentViews& views);

/// The whole of a view's slices.
core::Rect wholeArea(const core::TargetView& view);

ClearWords clearWords(const core::ClearRenderTarget& clear);
ClearWords clearWords(const core::ClearDepthStencil& clear);

}  // namespace weft::cpu
