// Truevision TGA: paletted, true-colour and grey, raw or run-length encoded, with version 2's extension.
#include <algorithm>

#include "base/bits.h"
#include "image/files/pixels.h"

namespace weft::image::files {
namespace {

enum ImageType : uint8_t { Paletted = 1, TrueColor = 2, Grey = 3 };

struct [[gnu::packed]] Header {
  static constexpr uint8_t kRunLength = 0x8;
  static constexpr uint8_t kRightToLeft = 0x10;
  static constexpr uint8_t kTopDown = 0x20;
  static constexpr uint8_t kInterleaved = 0xC0;

  uint8_t idLength;
  uint8_t hasPalette;
  uint8_t typeAndRunLength;
  uint16_t firstEntry;
  uint16_t entries;
  uint8_t entryBits;
  uint32_t origin;
  uint16_t width;
  uint16_t height;
  uint8_t bits;
  uint8_t descriptor;

  int type() const { return typeAndRunLength & ~kRunLength; }
  uint32_t pixelBytes() const { return divideRoundingUp<uint32_t>(bits, 8); }
  size_t imageBytes() const { return size_t{pixelBytes()} * width * height; }
};

struct [[gnu::packed]] Extension {
  uint16_t size;
  std::array<uint8_t, 476> credits;
  uint16_t gammaNumerator;
  uint16_t gammaDenominator;
  std::array<uint8_t, 12> tableOffsets;
  uint8_t alphaType;
};
static_assert(sizeof(Extension) == 495);

// By the extension's alpha type: none, to be ignored, to be kept, straight, premultiplied.
constexpr std::array kAlphaModes{AlphaMode::Unknown, AlphaMode::Opaque, AlphaMode::Custom,
                                 AlphaMode::Straight, AlphaMode::Premultiplied};
constexpr std::string_view kSignature{"TRUEVISION-XFILE.\0", 18};
constexpr size_t kFooterBytes = 8 + kSignature.size();
constexpr PixelMasks kGreyAlpha{2, {0xFF, 0xFF, 0xFF, 0xFF00}};

bool isColorDepth(uint32_t bits) { return bits == 15 || bits == 16 || bits == 24 || bits == 32; }

PixelMasks colorMasks(uint32_t bits) {
  return bits == 32 ? kBgra8 : bits == 24 ? kBgr8 : bits == 16 ? masksOf(Format::B5G5R5A1Unorm) : kBgr555;
}

PixelMasks masksFor(const Header& header) {
  if (header.type() == Grey) return header.bits == 8 ? masksOf(Format::R8Unorm) : kGreyAlpha;
  return colorMasks(header.type() == Paletted ? header.entryBits : header.bits);
}

Format formatFor(const Header& header, const Request& request) {
  if (header.type() == Grey) return header.bits == 8 ? Format::R8Unorm : Format::R8G8B8A8Unorm;
  if (header.type() == TrueColor && header.pixelBytes() == 2) return Format::B5G5R5A1Unorm;
  if (!request.tgaBgr) return Format::R8G8B8A8Unorm;
  return masksFor(header).rgba[kAlpha] != 0 ? Format::B8G8R8A8Unorm : Format::B8G8R8X8Unorm;
}

void readExtension(Bytes file, Decoded& image) {
  if (file.size() < kFooterBytes || !asText(file).ends_with(kSignature)) return;
  Reader reader(file, Reader(file.last(kFooterBytes)).read<uint32_t>("the footer"));
  if (reader.offset() == 0 || reader.left() < sizeof(Extension)) return;
  const auto extension = reader.read<Extension>("the extension area");
  if (extension.alphaType < kAlphaModes.size()) image.info.alphaMode = kAlphaModes[extension.alphaType];
  if (extension.gammaDenominator != 0) {
    const int tenths =
        (10 * extension.gammaNumerator + extension.gammaDenominator / 2) / extension.gammaDenominator;
    image.srgb = tenths == 22 || tenths == 24;
  }
}

/// Calls `visit(offset, bytes, run)` for each stretch of the pixels, which `run` fills once or by repeating.
template <typename Visit>
void forEachRun(Reader reader, const Header& header, Visit visit) {
  constexpr uint8_t kRepeat = 0x80;
  const size_t size = header.pixelBytes();
  const size_t total = header.imageBytes();
  if (!(header.typeAndRunLength & Header::kRunLength))
    return visit(0, total, reader.take(total, "the pixels"));
  for (size_t offset = 0; offset < total;) {
    const auto packet = reader.read<uint8_t>("the next run of pixels");
    const size_t bytes = std::min(((packet & ~kRepeat) + 1) * size, total - offset);
    visit(offset, bytes, reader.take(packet & kRepeat ? size : bytes, "a run of pixels"));
    offset += bytes;
  }
}

Buffer readPixels(const Reader& reader, const Header& header) {
  // The first pass proves that the file holds them.
  forEachRun(reader, header, [](size_t, size_t, Bytes) {});
  Buffer pixels(header.imageBytes());
  forEachRun(reader, header, [&](size_t offset, size_t bytes, Bytes run) {
    for (size_t at = 0; at < bytes; at += run.size())
      std::memcpy(&pixels[offset + at], run.data(), run.size());
  });
  return pixels;
}

Buffer lookUp(const Header& header, Bytes palette, Bytes indices) {
  const size_t size = masksFor(header).bytes;
  Buffer pixels(size * header.width * header.height);
  Reader reader(indices);
  for (size_t at = 0; at < pixels.size(); at += size) {
    const uint32_t index =
        header.bits == 8 ? reader.read<uint8_t>("an index") : reader.read<uint16_t>("an index");
    if (index - header.firstEntry >= header.entries) {
      failInvalid("A TGA pixel has colour {}, but the palette has {} from number {} on.", index,
                  +header.entries, +header.firstEntry);
    }
    std::memcpy(&pixels[at], &palette[(index - header.firstEntry) * size], size);
  }
  return pixels;
}

bool alphaIsZero(const PixelMasks& masks, Bytes pixels) {
  const auto mask = static_cast<std::byte>(masks.rgba[kAlpha] >> 8 * (masks.bytes - 1));
  for (size_t at = masks.bytes - 1; at < pixels.size(); at += masks.bytes) {
    if ((pixels[at] & mask) != std::byte{}) return false;
  }
  return true;
}

}  // namespace

bool looksLikeTga(Bytes file) {
  if (file.size() < sizeof(Header)) return false;
  const auto header = Reader(file).read<Header>("the TGA header");
  if (header.hasPalette > 1 || header.width == 0 || header.height == 0) return false;
  const bool narrow = header.bits == 8 || header.bits == 16;
  if (header.type() == Paletted) return narrow && header.hasPalette && isColorDepth(header.entryBits);
  return header.type() == Grey ? narrow : header.type() == TrueColor && isColorDepth(header.bits);
}

Decoded readTga(Bytes file, const Request& request) {
  Reader reader(file);
  const auto header = reader.read<Header>("the TGA header");
  if (header.descriptor & Header::kInterleaved) failNotImplemented("TGA files with interleaved rows");
  Decoded image{{.format = formatFor(header, request), .width = header.width, .height = header.height}};
  const uint64_t size = byteSize(image.info);
  readExtension(file, image);
  PixelMasks masks = masksFor(header);
  if (masks.rgba[kAlpha] == 0) image.info.alphaMode = AlphaMode::Opaque;
  if (!request.texels) return image;

  reader.take(header.idLength, "the image's name");
  const uint64_t entries = header.hasPalette ? header.entries : 0;
  const Bytes palette = reader.take(entries * divideRoundingUp<uint32_t>(header.entryBits, 8), "the palette");
  Buffer pixels = readPixels(reader, header);
  if (header.type() == Paletted) pixels = lookUp(header, palette, pixels);
  // A file that names its alpha as meaningful is believed.
  const bool unmarked =
      image.info.alphaMode == AlphaMode::Unknown || image.info.alphaMode == AlphaMode::Opaque;
  if (unmarked && !request.allowAllZeroAlpha && alphaIsZero(masks, pixels)) {
    masks.rgba[kAlpha] = 0;
    image.info.alphaMode = AlphaMode::Opaque;
  }

  image.texels.resize(size);
  const size_t pitch = pixels.size() / header.height;
  for (size_t y = 0; y < header.height; ++y) {
    std::byte* row = &pixels[(header.descriptor & Header::kTopDown ? y : header.height - 1 - y) * pitch];
    for (size_t x = 0; (header.descriptor & Header::kRightToLeft) && x < header.width / 2; ++x) {
      std::swap_ranges(row + x * masks.bytes, row + (x + 1) * masks.bytes,
                       row + pitch - (x + 1) * masks.bytes);
    }
    repack(masks, {row, pitch}, image.info.format, &image.texels[y * (size / header.height)]);
  }
  return image;
}

Buffer writeTga(const Texture& texture, const SaveOptions& options) {
  const ConstSurface surface = texture.surface();
  const Layout layout = layoutFor(surface.format, Sample::Unorm8);
  Buffer pixels = samplesOf(surface, layout);
  if (layout.channels > 1) swapRedAndBlue(pixels, layout.channels);
  Buffer file;
  appendValue(file,
              Header{.typeAndRunLength = layout.channels == 1 ? Grey : TrueColor,
                     .width = static_cast<uint16_t>(surface.width),
                     .height = static_cast<uint16_t>(surface.height),
                     .bits = static_cast<uint8_t>(8 * layout.channels),
                     .descriptor = static_cast<uint8_t>(Header::kTopDown | (layout.hasAlpha() ? 8 : 0))});
  append(file, pixels);

  Extension extension{.size = sizeof(Extension)};
  if (const std::optional<bool> srgb = srgbTag(texture, options)) {
    extension.gammaNumerator = *srgb ? 22 : 10;
    extension.gammaDenominator = 10;
  }
  if (layout.hasAlpha()) {
    const AlphaMode mode = texture.info().alphaMode;
    const auto* type =
        std::ranges::find(kAlphaModes, mode == AlphaMode::Unknown ? AlphaMode::Straight : mode);
    extension.alphaType = static_cast<uint8_t>(type - kAlphaModes.begin());
  }
  const std::array<uint32_t, 2> offsets{static_cast<uint32_t>(file.size()), 0};
  appendValue(file, extension);
  appendValue(file, offsets);
  appendText(file, kSignature);
  return file;
}

}  // namespace weft::image::files
