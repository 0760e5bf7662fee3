// An opaque picture to draw on, with a built-in font.
#pragma once

#include <array>
#include <string>

#include "image/texture.h"

namespace weft::texture {

using Rgb = std::array<uint8_t, 3>;

class Canvas {
 public:
  Canvas(uint32_t width, uint32_t height, Rgb background);

  /// Drawing is clipped to the canvas.
  void fill(uint32_t x, uint32_t y, uint32_t width, uint32_t height, Rgb color);
  /// (x, y) is the top left corner. The font has only ASCII; other characters show as "?".
  void drawText(uint32_t x, uint32_t y, const std::string& text, uint32_t scale, Rgb color);
  /// Of the longest line, at scale 1.
  static uint32_t textWidth(const std::string& text);
  static uint32_t textHeight(const std::string& text);

  image::Texture takeTexture() && { return std::move(texture_); }

 private:
  image::Texture texture_;
  image::Surface surface_;
};

}  // namespace weft::texture
