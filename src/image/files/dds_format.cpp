// Four-character codes, bit masks, palettes and YUV.
#include "image/files/dds_format.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/bits.h"

namespace weft::image::files {

struct YuvLayout {
  enum class Shape : uint8_t {
    Full,    ///< Four samples a pixel.
    Packed,  ///< The same in 10:10:10:2.
    Pairs,   ///< Four samples for two pixels.
    Planes,  ///< All luma, then a pair of chroma samples for each 2x2 pixels.
  };
  uint32_t dxgiFormat;
  uint32_t code;
  Shape shape;
  uint32_t sampleBytes;
  std::array<uint32_t, 4> place;  ///< Of Y, U, V, and of alpha or the second Y.
};

namespace {

using Kind = DdsStorage::Kind;
using Shape = YuvLayout::Shape;
using Pf = DdsPixelFormat;

constexpr std::array<YuvLayout, 10> kYuvLayouts{{
    {100, fourCc("AYUV"), Shape::Full, 1, {2, 1, 0, 3}},
    {101, fourCc("Y410"), Shape::Packed, 2, {1, 0, 2, 3}},
    {102, fourCc("Y416"), Shape::Full, 2, {1, 0, 2, 3}},
    {103, fourCc("NV12"), Shape::Planes, 1, {}},
    {104, fourCc("P010"), Shape::Planes, 2, {}},
    {105, fourCc("P016"), Shape::Planes, 2, {}},
    {107, fourCc("YUY2"), Shape::Pairs, 1, {0, 1, 3, 2}},
    {108, fourCc("Y210"), Shape::Pairs, 2, {0, 1, 3, 2}},
    {109, fourCc("Y216"), Shape::Pairs, 2, {0, 1, 3, 2}},
    {0, fourCc("UYVY"), Shape::Pairs, 1, {1, 0, 2, 3}},
}};

struct Coded {
  uint32_t code;
  Format format;
  bool premultiplied = false;
};

// A writer takes a format's first row. The plain numbers are D3DFORMAT's.
constexpr std::array<Coded, 25> kCoded{{
    {fourCc("DXT2"), Format::BC2Unorm, true},
    {fourCc("DXT4"), Format::BC3Unorm, true},
    {fourCc("DXT1"), Format::BC1Unorm},
    {fourCc("DXT3"), Format::BC2Unorm},
    {fourCc("DXT5"), Format::BC3Unorm},
    {fourCc("RXGB"), Format::BC3Unorm},
    {fourCc("ATI1"), Format::BC4Unorm},
    {fourCc("BC4U"), Format::BC4Unorm},
    {fourCc("BC4S"), Format::BC4Snorm},
    {fourCc("ATI2"), Format::BC5Unorm},
    {fourCc("BC5U"), Format::BC5Unorm},
    {fourCc("A2XY"), Format::BC5Unorm},
    {fourCc("BC5S"), Format::BC5Snorm},
    {fourCc("RGBG"), Format::R8G8B8G8Unorm},
    {fourCc("GRGB"), Format::G8R8G8B8Unorm},
    {36, Format::R16G16B16A16Unorm},
    {110, Format::R16G16B16A16Snorm},
    {111, Format::R16Float},
    {112, Format::R16G16Float},
    {113, Format::R16G16B16A16Float},
    {114, Format::R32Float},
    {115, Format::R32G32Float},
    {116, Format::R32G32B32A32Float},
    {fourCc("BC6H"), Format::BC6HUf16},
    {fourCc("BC7L"), Format::BC7Unorm},
}};

constexpr std::array kMasked{Format::R8G8B8A8Unorm,    Format::B8G8R8A8Unorm, Format::B8G8R8X8Unorm,
                             Format::R10G10B10A2Unorm, Format::R16G16Unorm,   Format::B5G6R5Unorm,
                             Format::B5G5R5A1Unorm,    Format::B4G4R4A4Unorm, Format::R8G8Unorm,
                             Format::R16Unorm,         Format::R8Unorm,       Format::A8Unorm};
constexpr std::array kSignedMasked{Format::R8G8Snorm, Format::R8G8B8A8Snorm, Format::R16G16Snorm};
constexpr uint32_t kTenBits = 10;

DdsStorage yuvStorage(const YuvLayout& layout) {
  const bool alpha = layout.shape == Shape::Full || layout.shape == Shape::Packed;
  return {.format = layout.sampleBytes == 1 ? Format::R8G8B8A8Unorm : Format::R16G16B16A16Unorm,
          .kind = Kind::Yuv,
          .yuv = &layout,
          .alphaMode = alpha ? AlphaMode::Unknown : AlphaMode::Opaque};
}

DdsStorage codedStorage(uint32_t code) {
  for (const Coded& row : kCoded) {
    if (row.code != code) continue;
    return {.format = row.format,
            .alphaMode = row.premultiplied ? AlphaMode::Premultiplied : AlphaMode::Unknown};
  }
  for (const YuvLayout& layout : kYuvLayouts) {
    if (layout.code == code) return yuvStorage(layout);
  }
  const auto letters = std::bit_cast<std::array<char, 4>>(code);
  const bool printable = std::ranges::all_of(letters, [](char c) { return c >= ' ' && c <= '~'; });
  failNotImplemented(
      printable ? fmt::format("the DDS format '{}'", std::string_view(letters.data(), letters.size()))
                : fmt::format("the DDS format with Direct3D 9's number {}", code));
}

/// The masks, with exporters' habits put right. Luminance is in red alone.
PixelMasks cleanMasks(const Pf& pixels, const LoadOptions& options) {
  if (pixels.bitCount == 0 || pixels.bitCount > 32 || pixels.bitCount % 8 != 0) {
    failInvalid("The DDS file has no format code and {} bits a pixel, but must have 8, 16, 24 or 32.",
                pixels.bitCount);
  }
  PixelMasks masks{pixels.bitCount / 8, pixels.masks};
  auto& [red, green, blue, alpha] = masks.rgba;
  constexpr uint32_t kSecondByte = 0xFF00;
  if (masks.bytes == 1 && alpha == kSecondByte) masks.bytes = 2;
  const uint32_t all = lowBits(8 * masks.bytes);
  if (pixels.flags & Pf::kLuminance) {
    green = blue = 0;
    if ((red & all) == 0) {
      alpha = masks.bytes == 2 && (pixels.flags & Pf::kAlphaPixels) ? kSecondByte : 0;
      red = all & ~alpha;
    }
  } else if ((pixels.flags & (Pf::kAlphaOnly | Pf::kRgb)) == Pf::kAlphaOnly) {
    masks.rgba = {0, 0, 0, all};
  }
  for (uint32_t& mask : masks.rgba) mask &= all;
  if ((red | green | blue | alpha) == 0)
    failInvalid("The DDS file has neither a format code nor channel masks.");
  const bool tenBit = std::popcount(red) == kTenBits && std::popcount(blue) == kTenBits && alpha != 0;
  if (tenBit && !options.noR10B10Fixup) std::swap(red, blue);
  return masks;
}

/// The format that masks with no exact match are widened to.
Format widerFormat(const PixelMasks& masks) {
  for (const Format format : {Format::B5G5R5A1Unorm, Format::B4G4R4A4Unorm}) {
    PixelMasks opaque = masksOf(format);
    opaque.rgba[kAlpha] = 0;
    if (masks == opaque) return format;
  }
  int bits = 0;
  for (const uint32_t mask : masks.rgba) bits = std::max(bits, std::popcount(mask));
  if (bits == kTenBits && std::popcount(masks.rgba[kAlpha]) <= 2) return Format::R10G10B10A2Unorm;
  return bits > 8 ? Format::R16G16B16A16Unorm : Format::R8G8B8A8Unorm;
}

DdsStorage maskedStorage(const Pf& pixels, const LoadOptions& options) {
  PixelMasks masks = cleanMasks(pixels, options);
  if (pixels.flags & (Pf::kSigned | Pf::kBumpLuminance | Pf::kYuv)) {
    for (const Format format : kSignedMasked) {
      if ((pixels.flags & Pf::kSigned) && masksOf(format) == masks) return {format};
    }
    failNotImplemented("DDS files whose masks mix signed and unsigned channels, or describe YUV");
  }
  auto& [red, green, blue, alpha] = masks.rgba;
  if (red == UINT32_MAX) return {Format::R32Float};

  const bool luminance = red != 0 && green == 0 && blue == 0;
  const PixelMasks direct = luminance ? PixelMasks{masks.bytes, {red, alpha, 0, 0}} : masks;
  for (const Format format : kMasked) {
    if (masksOf(format) == direct && !(luminance && options.expandLuminance)) return {format};
  }
  if (luminance) green = blue = red;
  return {.format = widerFormat(masks),
          .kind = Kind::Masks,
          .masks = masks,
          .alphaMode = alpha == 0 ? AlphaMode::Opaque : AlphaMode::Unknown};
}

/// Y, U and V on the scale of 8-bit codes, and alpha from 0 to 1.
std::array<double, 4> readYuv(const DdsStorage& storage, Bytes stored, const Surface& surface, uint32_t x,
                              uint32_t y) {
  const YuvLayout& layout = *storage.yuv;
  const auto& place = layout.place;
  const uint64_t pitch = storage.rowPitch(surface.width);
  const double unit = layout.sampleBytes == 1 ? 1 : 256;
  const auto sample = [&](uint32_t row, uint64_t index) {
    uint16_t value = 0;
    std::memcpy(&value, &stored[row * pitch + index * layout.sampleBytes], layout.sampleBytes);
    return value / unit;
  };
  if (layout.shape == Shape::Planes) {
    const uint32_t row = surface.height + y / 2;
    return {sample(y, x), sample(row, x & ~1U), sample(row, x | 1U), 1};
  }
  if (layout.shape == Shape::Packed) {
    const auto word = Reader(stored, y * pitch + uint64_t{x} * 4).read<uint32_t>("a pixel");
    const auto field = [&](uint32_t c) { return word >> place[c] * kTenBits & lowBits(kTenBits); };
    return {field(0) / 4.0, field(1) / 4.0, field(2) / 4.0, field(kAlpha) / 3.0};
  }
  const bool pairs = layout.shape == Shape::Pairs;
  const uint64_t first = uint64_t{pairs ? x / 2 : x} * 4;
  const double last = sample(y, first + place[kAlpha]);
  return {pairs && x % 2 == 1 ? last : sample(y, first + place[0]), sample(y, first + place[1]),
          sample(y, first + place[2]), pairs ? 1 : last * unit / lowBits(8 * layout.sampleBytes)};
}

/// ITU-R BT.601 with studio range; a DDS file cannot name another matrix.
void decodeYuv(const DdsStorage& storage, Bytes stored, const Surface& surface) {
  constexpr double kRedWeight = 0.299;
  constexpr double kBlueWeight = 0.114;
  constexpr double kBlack = 16;
  constexpr double kLumaSpan = 219;
  constexpr double kNeutral = 128;
  constexpr double kChromaReach = 112;
  const uint32_t size = storage.yuv->sampleBytes;
  for (uint32_t y = 0; y < surface.height; ++y) {
    std::byte* out = surface.row(y);
    for (uint32_t x = 0; x < surface.width; ++x) {
      const auto [code, u, v, alpha] = readYuv(storage, stored, surface, x, y);
      const double luma = (code - kBlack) / kLumaSpan;
      const double red = luma + (1 - kRedWeight) * (v - kNeutral) / kChromaReach;
      const double blue = luma + (1 - kBlueWeight) * (u - kNeutral) / kChromaReach;
      const double green = (luma - kRedWeight * red - kBlueWeight * blue) / (1 - kRedWeight - kBlueWeight);
      for (const double value : {red, green, blue, alpha}) {
        const long sample = std::lround(std::clamp(value, 0.0, 1.0) * lowBits(8 * size));
        std::memcpy(out, &sample, size);
        out += size;
      }
    }
  }
}

void decodeIndices(const DdsStorage& storage, Bytes row, std::byte* out) {
  for (size_t at = 0; at < row.size(); at += storage.masks.bytes, out += kRgba8Bytes) {
    std::memcpy(out, &storage.palette[static_cast<size_t>(row[at]) * kRgba8Bytes], kRgba8Bytes);
    if (storage.masks.bytes == 2) out[kAlpha] = row[at + 1];
  }
}

}  // namespace

uint64_t DdsStorage::rowPitch(uint32_t width) const {
  if (kind == Kind::Yuv) {
    const uint64_t even = alignUp(width, 2);
    if (yuv->shape == Shape::Planes) return even * yuv->sampleBytes;
    return (yuv->shape == Shape::Pairs ? even * 2 : uint64_t{width} * (yuv->shape == Shape::Full ? 4 : 2)) *
           yuv->sampleBytes;
  }
  return alignUp(kind == Kind::AsIs ? format::rowBytes(format, width) : uint64_t{width} * masks.bytes,
                 rowAlignment);
}

uint64_t DdsStorage::surfaceBytes(uint32_t width, uint32_t height) const {
  const uint32_t chromaRows = yuv && yuv->shape == Shape::Planes ? divideRoundingUp(height, 2) : 0;
  return rowPitch(width) * (format::rowCount(format, height) + chromaRows);
}

void DdsStorage::decode(Bytes stored, const Surface& surface) const {
  const uint64_t pitch = rowPitch(surface.width);
  if (kind == Kind::AsIs) {
    copySurface({format, surface.width, surface.height, pitch, stored.data()}, surface);
  } else if (kind == Kind::Yuv) {
    decodeYuv(*this, stored, surface);
  } else {
    for (uint32_t y = 0; y < surface.height; ++y) {
      const Bytes row = stored.subspan(y * pitch, size_t{surface.width} * masks.bytes);
      kind == Kind::Masks ? repack(masks, row, format, surface.row(y))
                          : decodeIndices(*this, row, surface.row(y));
    }
  }
}

DdsStorage legacyStorage(const DdsPixelFormat& pixels, const LoadOptions& options) {
  DdsStorage storage;
  if (pixels.hasCode()) {
    storage = codedStorage(pixels.code);
  } else if (pixels.flags & Pf::kPalette) {
    storage = {Format::R8G8B8A8Unorm, Kind::Palette, {pixels.bitCount == 16 ? 2U : 1U}};
  } else {
    storage = maskedStorage(pixels, options);
  }
  if (options.noLegacyExpansion && storage.rowPitch(2) < format::rowBytes(storage.format, 2)) {
    failInvalid("The DDS file's pixels must be widened to {}, which the load's flags forbid.",
                format::info(storage.format).name);
  }
  if (options.legacyDword) storage.rowAlignment = sizeof(uint32_t);
  return storage;
}

DdsStorage dx10Storage(uint32_t dxgiFormat) {
  const auto format = static_cast<Format>(dxgiFormat);
  if (format::info(format).blockBytes != 0) return {format};
  if (format == Format::Unknown) failInvalid("The DDS file's DX10 header gives the format UNKNOWN.");
  for (const YuvLayout& layout : kYuvLayouts) {
    if (layout.dxgiFormat == dxgiFormat) return yuvStorage(layout);
  }
  constexpr uint32_t kA4B4G4R4 = 191;
  constexpr PixelMasks kA4B4G4R4Masks{2, {0xF000, 0xF00, 0xF0, 0xF}};
  if (dxgiFormat == kA4B4G4R4) return {Format::B4G4R4A4Unorm, Kind::Masks, kA4B4G4R4Masks};
  failNotImplemented(fmt::format("DDS files of DXGI format number {}", dxgiFormat));
}

std::optional<DdsPixelFormat> legacyPixelFormat(Format format, bool premultiplied) {
  // Few programs know the codes for these two.
  if (format == Format::BC6HUf16 || format == Format::BC7Unorm) return std::nullopt;
  for (const Coded& row : kCoded) {
    if (row.format == format && (premultiplied || !row.premultiplied))
      return Pf{.flags = Pf::kFourCc, .code = row.code};
  }
  const bool isSigned = std::ranges::count(kSignedMasked, format) != 0;
  if (!isSigned && std::ranges::count(kMasked, format) == 0) return std::nullopt;

  const PixelMasks masks = masksOf(format);
  Pf pixels{.flags = isSigned ? Pf::kSigned : Pf::kRgb, .bitCount = 8 * masks.bytes, .masks = masks.rgba};
  auto& [red, green, blue, alpha] = pixels.masks;
  if (format == Format::R10G10B10A2Unorm) std::swap(red, blue);
  if (format == Format::R8G8Unorm) std::swap(green, alpha);
  if (green == 0) pixels.flags = red == 0 ? Pf::kAlphaOnly : Pf::kLuminance;
  if (red != 0 && alpha != 0 && !isSigned) pixels.flags |= Pf::kAlphaPixels;
  return pixels;
}

}  // namespace weft::image::files
