// Fuzzes the Radiance reader. What loads must come back from the writer within a step of its mantissas.
#include <cmath>

#include "image/files/fuzz/loading.h"
#include "image/process/process.h"

namespace weft::fuzz {
namespace {

/// One line of nine pixels: flat, with the older runs, and a channel at a time.
std::vector<std::vector<uint8_t>> lines() {
  std::vector<uint8_t> flat(9 * 4);
  for (size_t i = 0; i < flat.size(); ++i) flat[i] = 100 + i * 3;
  return {flat,
          {200, 100, 50, 128, 1, 1, 1, 7, 1, 1, 1, 0, 9, 9, 9, 0},
          {2, 2, 0, 9, 128 + 9, 200, 3, 1, 2, 3, 128 + 6, 4, 9, 1, 2, 3, 4, 5, 6, 7, 8, 9, 128 + 9, 130}};
}

bool survives(const image::Color& before, const image::Color& after) {
  // RGBE has neither infinity nor values that are very small.
  constexpr float kLargest = 0x1.FEp126F, kSmallest = 1e-32F;
  const float step = std::min(std::max({before[0], before[1], before[2]}), kLargest) / 128;
  for (uint32_t c = 0; c < image::kAlpha; ++c) {
    if (!(std::abs(std::min(before[c], kLargest) - after[c]) <= step + kSmallest)) return false;
  }
  return true;
}

}  // namespace

std::vector<Input> seeds() {
  const char* headers[] = {"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n",
                           "#?RGBE\r\n# A remark\r\nEXPOSURE= 2.5e-1\r\nEXPOSURE=3\r\n\r\n"};
  std::vector<Input> inputs;
  for (const char* size : {"-Y 2 +X 9", "-Y 2 -X 9", "+Y 2 +X 9", "+Y 2 -X 9", "+X 2 -Y 9", "+X 2 +Y 9",
                           "-X 2 -Y 9", "-X 2 +Y 9"}) {
    for (const std::vector<uint8_t>& line : lines()) {
      const std::string pixels(line.begin(), line.end());
      const std::string file = fmt::format("{}{}\n{}{}", headers[inputs.size() % 2], size, pixels, pixels);
      inputs.push_back(makeInput(std::as_bytes(std::span(file))));
    }
  }
  return inputs;
}

bool consume(std::span<const std::byte> input) {
  const std::optional<image::Texture> texture = loadAndRead(input, image::FileKind::Hdr);
  if (!texture || !isSmall(*texture)) return texture.has_value();
  const image::Texture again = image::loadTexture(image::encodeTexture(*texture, image::FileKind::Hdr));
  require(haveOneShape(again.info(), texture->info()), "Saving keeps the size.");
  require(
      std::ranges::equal(image::readColors(texture->surface()), image::readColors(again.surface()), survives),
      "Saving keeps the colours.");
  return true;
}

}  // namespace weft::fuzz
