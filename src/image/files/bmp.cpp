// Windows and OS/2 bitmaps: paletted, run-length encoded, true-colour and bit-mask.
#include <algorithm>

#include "base/bits.h"
#include "image/files/pixels.h"

namespace weft::image::files {
namespace {

enum Compression : uint32_t { None = 0, Rle8 = 1, Rle4 = 2, BitFields = 3, AlphaBitFields = 6 };

struct [[gnu::packed]] FileHeader {
  std::array<char, 2> magic;
  uint32_t fileSize;
  uint32_t reserved;
  uint32_t pixelOffset;
};

/// BITMAPV4HEADER. Earlier headers are its first part, and a later one adds only colour management.
struct InfoHeader {
  static constexpr uint32_t kCoreSize = 12;
  static constexpr uint32_t kPlainSize = 40;
  static constexpr uint32_t kSrgb = 0x73524742;

  uint32_t size;
  int32_t width;
  int32_t height;  ///< Negative if the top row comes first.
  uint16_t planes;
  uint16_t bits;
  uint32_t compression;
  uint32_t pixelBytes;
  std::array<int32_t, 2> resolution;
  uint32_t colors;
  uint32_t importantColors;
  std::array<uint32_t, 4> masks;
  uint32_t colorSpace;
  std::array<uint32_t, 12> calibration;

  bool runLength() const { return compression == Rle8 || compression == Rle4; }
  bool hasMasks() const { return compression == BitFields || compression == AlphaBitFields; }
};

// The longest run has 255 pixels in two bytes.
constexpr uint64_t kMostPixelsPerByte = 128;

using Palette = std::array<uint32_t, kPaletteSize>;

InfoHeader readInfo(Reader& reader) {
  InfoHeader header{.size = Reader(reader).read<uint32_t>("the BMP header")};
  if (header.size < InfoHeader::kCoreSize)
    failInvalid("The BMP header has {} bytes, but needs 12 or more.", header.size);
  const Bytes bytes = reader.take(header.size, "the BMP header");
  if (header.size == InfoHeader::kCoreSize) {
    const auto fields = Reader(bytes, sizeof header.size).read<std::array<uint16_t, 4>>("the BMP header");
    header = {header.size, fields[0], fields[1], fields[2], fields[3]};
  } else {
    std::memcpy(&header, bytes.data(), std::min(bytes.size(), sizeof header));
  }
  if (header.hasMasks() && header.size == InfoHeader::kPlainSize) {
    for (size_t c = 0; c < (header.compression == BitFields ? 3 : 4); ++c)
      header.masks[c] = reader.read<uint32_t>("a channel mask");
  }

  constexpr std::array<uint16_t, 7> kDepths{1, 2, 4, 8, 16, 24, 32};
  const bool known = header.compression == None ? std::ranges::count(kDepths, header.bits) != 0
                     : header.runLength()       ? header.bits == (header.compression == Rle8 ? 8 : 4)
                                          : header.hasMasks() && (header.bits == 16 || header.bits == 32);
  if (!known) {
    failNotImplemented(
        fmt::format("BMP files with compression {} and {} bits a pixel", header.compression, header.bits));
  }
  return header;
}

PixelMasks masksFor(const InfoHeader& header) {
  if (header.hasMasks()) return {header.bits / 8U, header.masks};
  return header.bits == 16 ? kBgr555 : header.bits == 24 ? kBgr8 : kBgrx8;
}

/// Colours that the file lacks are black.
Palette readPalette(Reader& reader, const InfoHeader& header, uint32_t pixelOffset) {
  const PixelMasks entry = header.size == InfoHeader::kCoreSize ? kBgr8 : kBgrx8;
  const uint64_t room =
      pixelOffset > reader.offset() ? (pixelOffset - reader.offset()) / entry.bytes : kPaletteSize;
  const auto count =
      std::min<uint64_t>({header.colors != 0 ? header.colors : kPaletteSize, 1U << header.bits, room});
  Palette palette;
  palette.fill(kBgra8.rgba[kAlpha]);
  repack(entry, reader.take(count * entry.bytes, "the palette"), Format::R8G8B8A8Unorm,
         reinterpret_cast<std::byte*>(palette.data()));
  return palette;
}

uint32_t indexAt(Bytes packed, size_t i, uint32_t bits) {
  return static_cast<uint32_t>(packed[i * bits / 8]) >> (8 - bits - i * bits % 8) & lowBits(bits);
}

/// Calls `put(x, row, index)` for each pixel that the runs give.
template <typename Put>
void readRuns(Reader reader, uint32_t bits, const TextureInfo& info, Put put) {
  enum Escape : uint8_t { EndOfRow, EndOfImage, Move };
  for (uint64_t x = 0, row = 0; row < info.height && (row + 1 < info.height || x < info.width);) {
    const auto count = reader.read<uint8_t>("the next run of pixels");
    const Bytes value = reader.take(1, "a run of pixels");
    const auto code = static_cast<uint8_t>(value[0]);
    if (count != 0 || code > Move) {
      const uint32_t length = count != 0 ? count : code;
      const Bytes run = count != 0 ? value : reader.take(alignUp(length * bits, 16) / 8, "a run of pixels");
      for (uint32_t i = 0; i < length; ++i, ++x) {
        if (x < info.width) put(x, row, indexAt(run, count != 0 ? i % (8 / bits) : i, bits));
      }
    } else if (code == EndOfRow) {
      x = 0;
      ++row;
    } else if (code == Move) {
      x += reader.read<uint8_t>("a move");
      row += reader.read<uint8_t>("a move");
    } else {
      return;
    }
  }
}

}  // namespace

Decoded readBmp(Bytes file, const Request& request) {
  Reader reader(file);
  const uint32_t pixelOffset = reader.read<FileHeader>("the BMP header").pixelOffset;
  const InfoHeader header = readInfo(reader);
  const PixelMasks masks = masksFor(header);
  Decoded image{
      imageInfo(header.width, std::abs(int64_t{header.height}), {masks.rgba[kAlpha] != 0 ? 4U : 3U})};
  if (!request.texels) return image;

  const TextureInfo& info = image.info;
  const Palette palette = header.bits <= 8 ? readPalette(reader, header, pixelOffset) : Palette{};
  if (pixelOffset != 0) reader = Reader(file, pixelOffset);
  const uint64_t pitch = alignUp(uint64_t{info.width} * header.bits, 32) / 8;
  if (header.runLength()) {
    readRuns(reader, header.bits, info, [](uint64_t, uint64_t, uint32_t) {});
    limitBlankPixels(file, info, kMostPixelsPerByte);
  } else {
    reader.need(pitch * info.height, "the pixels");
  }

  image.texels.resize(byteSize(info));
  const auto texel = [&](uint64_t x, uint64_t row) {
    return &image.texels[((header.height < 0 ? row : info.height - 1 - row) * info.width + x) * kRgba8Bytes];
  };
  const auto put = [&](uint64_t x, uint64_t row, uint32_t index) {
    std::memcpy(texel(x, row), &palette[index], kRgba8Bytes);
  };
  for (uint32_t row = 0; row < info.height; ++row) {
    const Bytes packed = header.runLength() ? Bytes() : reader.take(pitch, "the pixels");
    if (header.bits > 8) {
      repack(masks, packed.first(size_t{info.width} * masks.bytes), info.format, texel(0, row));
      continue;
    }
    for (uint32_t x = 0; x < info.width; ++x)
      put(x, row, packed.empty() ? 0 : indexAt(packed, x, header.bits));
  }
  if (header.runLength()) readRuns(reader, header.bits, info, put);
  return image;
}

Buffer writeBmp(const Texture& texture, const SaveOptions& /*options*/) {
  const ConstSurface surface = texture.surface();
  const bool alpha = layoutFor(surface.format, Sample::Unorm8).hasAlpha();
  const Layout layout{alpha ? 4U : 3U};
  Buffer pixels = samplesOf(surface, layout);
  swapRedAndBlue(pixels, layout.channels);

  const size_t rowBytes = layout.rowBytes(surface.width);
  const size_t pitch = alignUp(rowBytes, sizeof(uint32_t));
  const InfoHeader header{.size = alpha ? uint32_t{sizeof(InfoHeader)} : InfoHeader::kPlainSize,
                          .width = static_cast<int32_t>(surface.width),
                          .height = static_cast<int32_t>(surface.height),
                          .planes = 1,
                          .bits = static_cast<uint16_t>(8 * layout.channels),
                          .compression = alpha ? BitFields : None,
                          .pixelBytes = static_cast<uint32_t>(pitch * surface.height),
                          .masks = kBgra8.rgba,
                          .colorSpace = InfoHeader::kSrgb};
  const uint32_t offset = sizeof(FileHeader) + header.size;
  Buffer file;
  appendValue(file, FileHeader{{'B', 'M'}, offset + header.pixelBytes, 0, offset});
  append(file, std::as_bytes(std::span(&header, 1)).first(header.size));
  for (size_t y = surface.height; y-- > 0;) std::memcpy(grow(file, pitch), &pixels[y * rowBytes], rowBytes);
  return file;
}

}  // namespace weft::image::files
