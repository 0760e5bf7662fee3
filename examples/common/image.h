// Pictures in memory and in files, for the examples, the benchmark and the tests of real clients.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sample {

/// One texel of DXGI_FORMAT_R8G8B8A8_UNORM.
struct Rgba {
  uint8_t r = 0, g = 0, b = 0, a = 255;
  bool operator==(const Rgba&) const = default;
};

/// Rows run from top to bottom, without padding.
struct Image {
  Image() = default;
  Image(uint32_t columns, uint32_t rows, Rgba fill = {})
      : width(columns), height(rows), pixels(size_t{columns} * rows, fill) {}

  Rgba& at(uint32_t x, uint32_t y) { return pixels[size_t{y} * width + x]; }
  const Rgba& at(uint32_t x, uint32_t y) const { return pixels[size_t{y} * width + x]; }
  uint32_t rowPitch() const { return width * sizeof(Rgba); }

  uint32_t width = 0;
  uint32_t height = 0;
  std::vector<Rgba> pixels;
};

/// Reads a PNG, JPEG, TGA or BMP file. Throws std::runtime_error naming the file and the cause.
Image loadImage(const std::string& path);

/// Writes the colours, without alpha. Throws std::runtime_error naming the file and the cause.
void savePng(const Image& image, const std::string& path);

/// Peak signal-to-noise ratio over red, green and blue, in decibels; infinite for equal colours.
/// Throws std::invalid_argument when the sizes differ.
double psnr(const Image& first, const Image& second);

}  // namespace sample
