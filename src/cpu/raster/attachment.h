// Moving a target's texels between its resource and a tile's planes.
#pragma once

#include <optional>

#include "core/commands.h"
#include "cpu/raster/tile.h"

namespace weft::cpu {

/// A clear that has not reached memory: each word of a texel becomes `word & kept | value`.
struct ClearWords {
  std::array<uint32_t, kMaxTexelWords> value = {};
  std::array<uint32_t, kMaxTexelWords> kept = {};

  bool keepsAny() const { return kept != decltype(kept){}; }
};

struct Attachment {
  core::Texels texels;  ///< Null for an empty slot. Samples are slices.
  uint32_t texelBytes = 0;
  uint32_t sampleCount = 1;
  size_t layerPitch = 0;            ///< The bytes from one layer to the next.
  std::optional<ClearWords> clear;  ///< Of every layer of the grid.
};

/// `area` is the tile's rectangle in the target, cut to the target's size.
void loadTile(const Attachment& attachment, const core::Rect& area, uint32_t* planes);
void storeTile(const Attachment& attachment, const core::Rect& area, const uint32_t* planes);

}  // namespace weft::cpu
