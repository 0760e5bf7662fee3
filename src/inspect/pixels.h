// Reading one pixel of a target, and making small pictures of targets and textures.
#pragma once

#include <optional>
#include <vector>

#include "core/view.h"
#include "format/texel.h"

namespace weft::inspect {

struct Point {
  int32_t x = 0;
  int32_t y = 0;
};

/// One sample's bytes, padded with zeros.
using StoredTexel = std::array<std::byte, 16>;
/// One for each sample.
using StoredPixel = std::vector<StoredTexel>;

/// False for an empty slot. This function and the next two see the view's first slice.
bool contains(const core::TargetView& view, Point pixel);
StoredPixel readPixel(const core::TargetView& view, Point pixel);
void writePixel(const core::TargetView& view, Point pixel, const StoredPixel& value);

/// Whether two values are as close as two correct implementations' would be.
bool agree(core::Format format, const StoredPixel& a, const StoredPixel& b);

/// The sRGB format with the same bits as a linear one, or the reverse.
std::optional<core::Format> srgbTwin(core::Format format);

/// A typed format is its own; a typeless one gets the likeliest of its family.
core::Format likelyFormat(const core::ResourceDesc& desc);

/// RGBA8, with packed rows.
struct Picture {
  uint32_t width = 0;
  uint32_t height = 0;
  uint32_t step = 1;  ///< The source's texels for each of these.
  std::vector<uint8_t> bytes;
};

/// sRGB stays encoded, depth is grey, and integers are clamped to 255.
Picture takePicture(core::Format format, const core::Texels& texels, const core::Extent& extent,
                    uint32_t maxEdge, bool opaque);

}  // namespace weft::inspect
