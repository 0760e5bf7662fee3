// For tests and fuzzing: DDS files that no saver would write.
#pragma once

#include <algorithm>

#include "image/files/files.h"

namespace weft::image::test {

/// A DDS file put together by its documented word offsets.
struct Dds {
  enum Word : uint8_t {
    Size = 1,
    Flags = 2,
    Depth = 6,
    Mips = 7,
    Exporter = 17,
    PixelSize = 19,
    PixelFlags,
    Code,
    Bits,
    Caps2 = 28,
    Dimension = 33,
    Misc,
    Items,
    AlphaMode
  };

  Dds(uint32_t width, uint32_t height) { words = {0x20534444, 124, 0, height, width}, words.resize(32); }
  Dds& set(size_t at, std::initializer_list<uint32_t> values) {
    std::ranges::copy(values, &words[at]);
    return *this;
  }
  Dds& dx10(uint32_t format) { return set(PixelFlags, {4, 0x30315844}).data({format, 3, 0, 1, 0}); }
  Dds& data(const std::vector<uint32_t>& values) {
    for (const uint32_t value : values) words.push_back(value);
    return *this;
  }
  Dds& counting(uint32_t count) {
    for (uint32_t i = 0; i < count; ++i) words.push_back(i);
    return *this;
  }
  std::span<const std::byte> bytes() const { return std::as_bytes(std::span(words)); }
  Texture load(const LoadOptions& options = {}) const { return loadTexture(bytes(), options); }

  std::vector<uint32_t> words;
};

}  // namespace weft::image::test
