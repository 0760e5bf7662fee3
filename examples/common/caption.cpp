// Text through stb_truetype.
#include "common/caption.h"

#include <stb_truetype.h>

#include <cmath>
#include <fstream>
#include <iterator>
#include <stdexcept>

namespace sample {
namespace {

void blend(Image& image, uint32_t x, uint32_t y, Rgba color, float coverage) {
  if (x >= image.width || y >= image.height) return;
  for (const auto channel : {&Rgba::r, &Rgba::g, &Rgba::b}) {
    uint8_t& value = image.at(x, y).*channel;
    value = std::lround(std::lerp(value, color.*channel, coverage));
  }
}

}  // namespace

void drawCaption(Image& image, std::string_view text, int x, int baseline, float height, Rgba color) {
  std::ifstream file(WEFT_FONT, std::ios::binary);
  const std::vector<uint8_t> bytes(std::istreambuf_iterator<char>(file), {});
  stbtt_fontinfo font;
  if (bytes.empty() || !stbtt_InitFont(&font, bytes.data(), 0)) {
    throw std::runtime_error("Cannot read " WEFT_FONT ". Debian's package fonts-dejavu-core provides it.");
  }
  const float scale = stbtt_ScaleForPixelHeight(&font, height);
  for (const char letter : text) {
    int columns = 0, rows = 0, left = 0, top = 0, advance = 0;
    uint8_t* glyph = stbtt_GetCodepointBitmap(&font, scale, scale, letter, &columns, &rows, &left, &top);
    for (int i = 0; i < columns * rows; ++i) {
      blend(image, x + left + i % columns, baseline + top + i / columns, color, glyph[i] / 255.0F);
    }
    stbtt_FreeBitmap(glyph, nullptr);
    stbtt_GetCodepointHMetrics(&font, letter, &advance, nullptr);
    x += std::lround(advance * scale);
  }
}

}  // namespace sample
