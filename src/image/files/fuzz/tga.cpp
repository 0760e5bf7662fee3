// Fuzzes the TGA reader. What loads must come back from the writer with the same colours.
#include <cmath>

#include "image/files/fuzz/loading.h"
#include "image/process/process.h"

namespace weft::fuzz {
namespace {

constexpr uint8_t kPaletted = 1, kTrueColor = 2, kGrey = 3, kRunLength = 8;

struct Layout {
  uint8_t type;
  uint8_t bits;
  uint8_t entryBits = 0;
};

/// 5x3 pixels after a name of two bytes. A palette has the colours 1 to 4.
std::vector<uint8_t> makeFile(Layout layout, bool runs, uint8_t corner) {
  const bool paletted = layout.type == kPaletted;
  const uint8_t type = layout.type | (runs ? kRunLength : 0), descriptor = corner << 4;
  std::vector<uint8_t> file{2, paletted, type, 1, 0, 4, 0,           layout.entryBits, 0,   0,
                            0, 0,        5,    0, 3, 0, layout.bits, descriptor,       'i', 'd'};
  for (int i = 0; i < 4 * ((layout.entryBits + 7) / 8); ++i) file.push_back(i * 37);
  const auto addPixels = [&](int count) {
    for (int i = 0; i < count; ++i) {
      for (int byte = 0; byte < (layout.bits + 7) / 8; ++byte)
        file.push_back(!paletted ? i * 29 + byte * 71 : byte == 0 ? 1 + i % 4 : 0);
    }
  };
  if (runs) {
    // One pixel nine times, which crosses a row's end, and then six as they are.
    file.push_back(0x80 + 8);
    addPixels(1);
    file.push_back(5);
  }
  addPixels(runs ? 6 : 15);
  return file;
}

}  // namespace

std::vector<Input> seeds() {
  constexpr Layout kLayouts[] = {
      {kPaletted, 8, 15}, {kPaletted, 8, 24}, {kPaletted, 16, 16}, {kPaletted, 16, 32}, {kTrueColor, 15},
      {kTrueColor, 16},   {kTrueColor, 24},   {kTrueColor, 32},    {kGrey, 8},          {kGrey, 16}};
  const image::LoadOptions options[] = {{},
                                        {.tgaBgr = true},
                                        {.srgb = image::SrgbRule::Default, .allowAllZeroAlpha = true},
                                        {.forceRgb = true, .no16Bpp = true, .tgaBgr = true}};
  std::vector<Input> inputs;
  for (const Layout layout : kLayouts) {
    for (uint8_t i = 0; i < 8; ++i) {
      const std::vector<uint8_t> file = makeFile(layout, i >= 4, i % 4);
      inputs.push_back(makeInput(std::as_bytes(std::span(file)), options[i / 2]));
    }
  }
  // The writer adds version 2's extension area and footer.
  for (const image::AlphaMode mode : {image::AlphaMode::Opaque, image::AlphaMode::Premultiplied}) {
    const image::Texture texture({.format = image::Format::R8G8B8A8UnormSrgb, .width = 2, .alphaMode = mode});
    inputs.push_back(makeInput(image::encodeTexture(texture, image::FileKind::Tga)));
  }
  return inputs;
}

bool consume(std::span<const std::byte> input) {
  const std::optional<image::Texture> texture = loadAndRead(input, image::FileKind::Tga);
  if (!texture || !isSmall(*texture)) return texture.has_value();
  const image::Texture again =
      image::loadTexture(image::encodeTexture(*texture, image::FileKind::Tga), {.allowAllZeroAlpha = true});
  // Five bits are written as the nearest eight.
  const auto isNear = [](float a, float b) { return std::abs(a - b) <= 0.5F / 255; };
  require(std::ranges::equal(
              image::readColors(texture->surface()), image::readColors(again.surface()),
              [&](const image::Color& a, const image::Color& b) { return std::ranges::equal(a, b, isNear); }),
          "Saving keeps the colours.");
  return true;
}

}  // namespace weft::fuzz
