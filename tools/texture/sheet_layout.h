// Where each image of a texture goes on its sheet, how large, and under what label.
#pragma once

#include <string>
#include <vector>

#include "image/texture.h"

namespace weft::texture {

struct Tile {
  image::ConstSurface surface;
  std::string label;
  uint32_t shrink = 1;  ///< A square of this many texels a side is averaged into one sample. A power of two.
  uint32_t x = 0;       ///< Of the label and the picture.
  uint32_t labelY = 0;
  uint32_t y = 0;
  uint32_t width = 0;
  uint32_t height = 0;
};

struct SheetLayout {
  static constexpr uint32_t kMargin = 16;

  std::vector<Tile> tiles;
  uint32_t textScale = 1;
  uint32_t width = 0;  ///< Without the margins, as are the tiles' places.
  uint32_t height = 0;
};

SheetLayout layOutSheet(const image::Texture& texture);

}  // namespace weft::texture
