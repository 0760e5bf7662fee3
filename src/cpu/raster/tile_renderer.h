// One thread's drawing of tiles.
#pragma once

#include <memory>
#include <span>

#include "cpu/raster/attachment.h"
#include "pipeline/counters.h"

namespace weft::cpu {

struct Framebuffer {
  std::array<Attachment, kAttachmentCount> attachments;
  int32_t width = 0;  ///< Of the area that all attachments have.
  int32_t height = 0;
  TileGrid grid;  ///< A tile's index counts columns, then rows, then layers.
};

class TileRenderer {
 public:
  /// `width` is that of the pixel routines.
  static std::unique_ptr<TileRenderer> create(uint32_t width);
  virtual ~TileRenderer() = default;

  /// Applies the attachments' clears to one tile, then draws the segments in order. Adds the samples that
  /// pass and the pixel shader's invocations to `counters`, for draws that count.
  virtual void render(const Framebuffer& framebuffer, uint32_t tile, std::span<const Segment* const> segments,
                      pipeline::Counters& counters) = 0;
};

}  // namespace weft::cpu
