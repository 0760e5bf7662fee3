// Reads and writes the directories that lead to the ColorSpace tag.
#include "image/files/exif.h"

namespace weft::image::files {
namespace {

constexpr uint16_t kExifDirectoryTag = 0x8769;
constexpr uint16_t kColorSpaceTag = 0xA001;
constexpr uint32_t kSrgbColorSpace = 1;
constexpr uint16_t kShortType = 3;
constexpr uint16_t kLongType = 4;
constexpr uint32_t kEntryBytes = 12;

/// In the tree's byte order; 0 beyond its end, because damaged metadata should not cost the image.
uint32_t number(Bytes tiff, uint64_t offset, uint32_t size) {
  if (offset + size > tiff.size()) return 0;
  const bool bigEndian = tiff[0] == std::byte{'M'};
  uint32_t value = 0;
  for (uint32_t i = 0; i < size; ++i)
    value = value << 8 | static_cast<uint32_t>(tiff[offset + (bigEndian ? i : size - 1 - i)]);
  return value;
}

std::optional<uint32_t> findTag(Bytes tiff, uint64_t directory, uint16_t tag) {
  for (uint64_t i = 0; i < number(tiff, directory, 2); ++i) {
    const uint64_t entry = directory + 2 + i * kEntryBytes;
    if (number(tiff, entry, 2) == tag)
      return number(tiff, entry + 8, number(tiff, entry + 2, 2) == kShortType ? 2 : 4);
  }
  return std::nullopt;
}

void appendDirectory(Buffer& tree, uint16_t tag, uint16_t type, uint32_t value) {
  appendValue(tree, std::array<uint16_t, 3>{1, tag, type});
  appendValue(tree, std::array<uint32_t, 3>{1, value, 0});
}

}  // namespace

std::optional<bool> exifSaysSrgb(Bytes tiff) {
  const uint32_t first = number(tiff, 4, 4);
  const std::optional<uint32_t> space =
      findTag(tiff, findTag(tiff, first, kExifDirectoryTag).value_or(first), kColorSpaceTag);
  return space ? std::optional(*space == kSrgbColorSpace) : std::nullopt;
}

Buffer srgbExif() {
  constexpr uint32_t kFirstDirectory = 8;
  constexpr uint32_t kSecondDirectory = kFirstDirectory + 2 + kEntryBytes + 4;
  Buffer tree;
  appendText(tree, {"II*\0", 4});
  appendValue(tree, kFirstDirectory);
  appendDirectory(tree, kExifDirectoryTag, kLongType, kSecondDirectory);
  appendDirectory(tree, kColorSpaceTag, kShortType, kSrgbColorSpace);
  return tree;
}

}  // namespace weft::image::files
