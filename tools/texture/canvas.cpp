// Text comes from stb_easy_font, which gives each stroke of a letter as a rectangle.
#include "texture/canvas.h"

#include <stb_easy_font.h>

#include <algorithm>
#include <cstring>

namespace weft::texture {
namespace {

struct FontVertex {
  float x, y, z;
  uint32_t color;
};
using Stroke = std::array<FontVertex, 4>;
constexpr size_t kMostStrokesInALetter = 16;

/// The font indexes its tables with whatever byte it is given.
std::string printable(const std::string& text) {
  constexpr uint8_t kUtf8Mask = 0xC0;
  constexpr uint8_t kUtf8Continuation = 0x80;
  std::string ascii;
  for (const char letter : text) {
    if ((letter & kUtf8Mask) == kUtf8Continuation) continue;
    ascii += letter == '\n' || (letter >= ' ' && letter <= '~') ? letter : '?';
  }
  return ascii;
}

}  // namespace

Canvas::Canvas(uint32_t width, uint32_t height, Rgb background)
    : texture_({.format = format::Format::R8G8B8A8Unorm,
                .width = width,
                .height = height,
                .alphaMode = image::AlphaMode::Opaque}),
      surface_(texture_.surface()) {
  fill(0, 0, width, height, background);
}

void Canvas::fill(uint32_t x, uint32_t y, uint32_t width, uint32_t height, Rgb color) {
  const std::array<uint8_t, 4> texel = {color[0], color[1], color[2], UINT8_MAX};
  for (uint32_t row = y; row < std::min(y + height, surface_.height); ++row) {
    for (uint32_t column = x; column < std::min(x + width, surface_.width); ++column) {
      std::memcpy(surface_.row(row) + column * sizeof texel, texel.data(), sizeof texel);
    }
  }
}

void Canvas::drawText(uint32_t x, uint32_t y, const std::string& text, uint32_t scale, Rgb color) {
  std::string ascii = printable(text);
  std::vector<Stroke> strokes(ascii.size() * kMostStrokesInALetter);
  strokes.resize(
      stb_easy_font_print(0, 0, ascii.data(), nullptr, strokes.data(), strokes.size() * sizeof(Stroke)));
  for (const Stroke& stroke : strokes) {
    const FontVertex& from = stroke[0];
    const FontVertex& to = stroke[2];
    fill(x + from.x * scale, y + from.y * scale, (to.x - from.x) * scale, (to.y - from.y) * scale, color);
  }
}

uint32_t Canvas::textWidth(const std::string& text) { return stb_easy_font_width(printable(text).data()); }

uint32_t Canvas::textHeight(const std::string& text) { return stb_easy_font_height(printable(text).data()); }

}  // namespace weft::texture
