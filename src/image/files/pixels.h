// Moves pixels between the layouts that files have and DXGI's formats.
#pragma once

#include <array>

#include "format/family.h"
#include "image/files/codecs.h"

namespace weft::image::files {

/// A little-endian pixel of up to four bytes, with unsigned normalised channels.
struct PixelMasks {
  uint32_t bytes = 0;
  std::array<uint32_t, 4> rgba{};  ///< 0 for a channel that is absent.

  bool operator==(const PixelMasks&) const = default;
};

constexpr PixelMasks kBgr8{3, {0xFF0000, 0xFF00, 0xFF, 0}};
constexpr PixelMasks kBgrx8{4, {0xFF0000, 0xFF00, 0xFF, 0}};
constexpr PixelMasks kBgra8{4, {0xFF0000, 0xFF00, 0xFF, 0xFF000000}};
constexpr PixelMasks kBgr555{2, {0x7C00, 0x3E0, 0x1F, 0}};
constexpr uint32_t kRgba8Bytes = 4;
constexpr uint32_t kPaletteSize = 256;

/// Of a plain format of up to four bytes.
PixelMasks masksOf(Format format);

/// Rescales each channel to that of a plain UNORM format. Absent colour is 0 and absent alpha is 1.
void repack(const PixelMasks& from, Bytes source, Format to, std::byte* destination);

enum class Sample : uint8_t { Unorm8, Unorm16, Half, Float };

/// Interleaved samples of one type.
struct Layout {
  uint32_t channels = 4;  ///< Grey; grey and alpha; red, green and blue; or those and alpha.
  Sample sample = Sample::Unorm8;

  uint32_t sampleBytes() const { return sample == Sample::Unorm8 ? 1 : sample == Sample::Float ? 4 : 2; }
  size_t rowBytes(uint32_t width) const { return size_t{width} * channels * sampleBytes(); }
  bool hasAlpha() const { return channels % 2 == 0; }
  /// Red alone for grey, and otherwise RGBA.
  Format format() const;
};

/// A 2D image in the layout's format. Throws if its size is not a texture's.
TextureInfo imageInfo(int64_t width, int64_t height, Layout layout);

/// Turns pixels into those of layout.format().
void widen(Layout layout, const std::byte* source, size_t count, std::byte* destination);

/// Divides colour by alpha in RGBA texels of layout.format(), as Windows does for TIFF and JPEG XR.
void straightenAlpha(Layout layout, std::span<std::byte> texels);

/// The least layout that loses nothing of a format, with samples no wider than `widest`.
Layout layoutFor(Format format, Sample widest);

/// A surface's values as stored, in rows without padding. Grey takes red, and a lone red fills RGB.
Buffer samplesOf(const ConstSurface& surface, Layout layout);

/// Exchanges the first and the third byte of each pixel.
void swapRedAndBlue(Buffer& pixels, uint32_t pixelBytes);

/// The first surface, or with `allFrames` the top level of every item or depth slice.
std::vector<ConstSurface> framesOf(const Texture& texture, const SaveOptions& options);

/// Whether a written file should say sRGB, say linear or say nothing.
std::optional<bool> srgbTag(const Texture& texture, const SaveOptions& options);

}  // namespace weft::image::files
