// Image files through stb_image and libpng, and the comparison of two images.
#include "common/image.h"

#include <png.h>
#include <stb_image.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>
#include <limits>
#include <memory>
#include <stdexcept>

namespace sample {

Image loadImage(const std::string& path) {
  int width = 0;
  int height = 0;
  const std::unique_ptr<stbi_uc, void (*)(void*)> bytes(
      stbi_load(path.c_str(), &width, &height, nullptr, STBI_rgb_alpha), stbi_image_free);
  if (!bytes) throw std::runtime_error("Cannot read the image " + path + ": " + stbi_failure_reason() + ".");
  Image image(width, height);
  std::copy_n(reinterpret_cast<const Rgba*>(bytes.get()), image.pixels.size(), image.pixels.begin());
  return image;
}

void savePng(const Image& image, const std::string& path) {
  std::vector<uint8_t> colors;
  colors.reserve(image.pixels.size() * 3);
  for (const Rgba& pixel : image.pixels) colors.insert(colors.end(), {pixel.r, pixel.g, pixel.b});

  // Encoded in memory, because libpng's file writer deletes its destination when it fails.
  png_image png{
      .version = PNG_IMAGE_VERSION, .width = image.width, .height = image.height, .format = PNG_FORMAT_RGB};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::vector<char> encoded(size);
  if (!png_image_write_to_memory(&png, encoded.data(), &size, 0, colors.data(), 0, nullptr)) {
    throw std::runtime_error("Cannot encode " + path + ": " + png.message + ".");
  }
  std::ofstream file(path, std::ios::binary);
  file.write(encoded.data(), static_cast<std::streamsize>(size));
  if (!file.flush()) throw std::runtime_error("Cannot write " + path + ": " + std::strerror(errno) + ".");
}

double psnr(const Image& first, const Image& second) {
  if (first.width != second.width || first.height != second.height) {
    throw std::invalid_argument("Images of different sizes cannot be compared.");
  }
  uint64_t squaredError = 0;
  for (size_t i = 0; i < first.pixels.size(); ++i) {
    const Rgba& a = first.pixels[i];
    const Rgba& b = second.pixels[i];
    for (const int difference : {a.r - b.r, a.g - b.g, a.b - b.b}) squaredError += difference * difference;
  }
  if (squaredError == 0) return std::numeric_limits<double>::infinity();
  constexpr double kPeak = 255;
  const double meanSquaredError = static_cast<double>(squaredError) / (3.0 * first.pixels.size());
  return 10 * std::log10(kPeak * kPeak / meanSquaredError);
}

}  // namespace sample
