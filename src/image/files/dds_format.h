// The pixel formats of DDS files: which DXGI format each loads as, and how its texels get there.
#pragma once

#include "image/files/pixels.h"

namespace weft::image::files {

constexpr uint32_t fourCc(std::string_view code) {
  uint32_t value = 0;
  for (size_t i = 0; i < 4; ++i) value |= uint32_t{static_cast<uint8_t>(code[i])} << 8 * i;
  return value;
}

struct DdsPixelFormat {
  static constexpr uint32_t kAlphaPixels = 0x1;
  static constexpr uint32_t kAlphaOnly = 0x2;
  static constexpr uint32_t kFourCc = 0x4;
  static constexpr uint32_t kPalette = 0x20;
  static constexpr uint32_t kRgb = 0x40;
  static constexpr uint32_t kYuv = 0x200;
  static constexpr uint32_t kLuminance = 0x20000;
  static constexpr uint32_t kBumpLuminance = 0x40000;
  static constexpr uint32_t kSigned = 0x80000;
  static constexpr uint32_t kNvidiaSrgb = 0x40000000;

  uint32_t size = sizeof(DdsPixelFormat);
  uint32_t flags = 0;
  uint32_t code = 0;
  uint32_t bitCount = 0;
  std::array<uint32_t, 4> masks{};

  /// Some exporters give a code and no flags at all.
  bool hasCode() const { return (flags & kFourCc) != 0 || (flags == 0 && code != 0); }
};

struct YuvLayout;

/// How a file stores texels of `format`.
struct DdsStorage {
  enum class Kind : uint8_t { AsIs, Masks, Palette, Yuv };

  Format format = Format::Unknown;
  Kind kind = Kind::AsIs;
  PixelMasks masks;  ///< For Palette, the alpha beside each index.
  const YuvLayout* yuv = nullptr;
  AlphaMode alphaMode = AlphaMode::Unknown;
  Bytes palette;
  uint32_t rowAlignment = 1;

  uint64_t rowPitch(uint32_t width) const;
  uint64_t surfaceBytes(uint32_t width, uint32_t height) const;
  void decode(Bytes stored, const Surface& surface) const;
};

DdsStorage legacyStorage(const DdsPixelFormat& pixels, const LoadOptions& options);
DdsStorage dx10Storage(uint32_t dxgiFormat);

/// How a Direct3D 9 header names the format, if it can.
std::optional<DdsPixelFormat> legacyPixelFormat(Format format, bool premultiplied);

}  // namespace weft::image::files
