// One thread's drawing of tiles.
#pragma once

#include <memory>
#include <span>

#include "cpu/raster/attachment.h"

namespace weft::cpu {

struct Framebuffer {
  std::array<Attachment, kAttachmentCount> attachments;
  int32_t width = 0;  ///< Of the area that all attachments have.
  int32_t height = 0;
  TileGrid grid;
};

class TileRenderer {
 public:
  /// `width` is that of the pixel routines.
  static std::unique_ptr<TileRenderer> create(uint32_t width);
  virtual ~TileRenderer() = default;

  /// Applies the attachments' clears to one tile, then draws the segments in order.
  virtual void render(const Framebuffer& framebuffer, uint32_t tile,
                      std::span<const Segment* const> segments) = 0;
};

}  // namespace weft::cpu
