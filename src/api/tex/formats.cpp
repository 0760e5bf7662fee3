// DirectXTex's questions about formats, answered from the table of src/format.
#include <algorithm>
#include <bit>

#include "api/tex/bridge.h"
#include "base/bits.h"
#include "format/family.h"

namespace DirectX {

using namespace weft;
using namespace weft::tex;
using format::FormatInfo;
using format::NumericType;

namespace {

constexpr size_t kByteBits = 8;

bool within(DXGI_FORMAT format, DXGI_FORMAT first, DXGI_FORMAT last) {
  return format >= first && format <= last;
}

bool isJpegPlanar(DXGI_FORMAT format) { return within(format, DXGI_FORMAT_P208, DXGI_FORMAT_V408); }

bool hasStencilPlane(DXGI_FORMAT format) {
  const DXGI_FORMAT family = toDxgi(formatInfo(format).family);
  return family == DXGI_FORMAT_R32G8X24_TYPELESS || family == DXGI_FORMAT_R24G8_TYPELESS;
}

/// The plain colour format of a typeless format's family that has this type, or else `format`.
DXGI_FORMAT typedAs(DXGI_FORMAT format, NumericType type) {
  if (!IsTypeless(format, false)) return format;
  for (const FormatInfo& each : format::allFormats()) {
    if (each.family == formatInfo(format).family && each.type() == type && !each.srgb &&
        !IsDepthStencil(toDxgi(each.format))) {
      return toDxgi(each.format);
    }
  }
  return format;
}

size_t rowAlignment(CP_FLAGS flags) {
  constexpr std::pair<CP_FLAGS, size_t> kAlignments[] = {{CP_FLAGS_PAGE4K, 4096},
                                                         {CP_FLAGS_ZMM, 64},
                                                         {CP_FLAGS_YMM, 32},
                                                         {CP_FLAGS_PARAGRAPH, 16},
                                                         {CP_FLAGS_LEGACY_DWORD, 4}};
  for (const auto& [flag, bytes] : kAlignments) {
    if (flags & flag) return bytes;
  }
  return 1;
}

size_t legacyTexelBytes(CP_FLAGS flags) {
  if (flags & CP_FLAGS_24BPP) return 3;
  if (flags & CP_FLAGS_16BPP) return 2;
  return flags & CP_FLAGS_8BPP ? 1 : 0;
}

}  // namespace

bool IsCompressed(DXGI_FORMAT format) noexcept { return formatInfo(format).isCompressed(); }

bool IsPacked(DXGI_FORMAT format) noexcept {
  return within(format, DXGI_FORMAT_R8G8_B8G8_UNORM, DXGI_FORMAT_G8R8_G8B8_UNORM) ||
         within(format, DXGI_FORMAT_YUY2, DXGI_FORMAT_Y216);
}

bool IsVideo(DXGI_FORMAT format) noexcept {
  return within(format, DXGI_FORMAT_AYUV, DXGI_FORMAT_A8P8) || isJpegPlanar(format);
}

bool IsPlanar(DXGI_FORMAT format, bool direct3D12) noexcept {
  return within(format, DXGI_FORMAT_NV12, DXGI_FORMAT_420_OPAQUE) || format == DXGI_FORMAT_NV11 ||
         isJpegPlanar(format) || (direct3D12 && hasStencilPlane(format));
}

bool IsPalettized(DXGI_FORMAT format) noexcept { return within(format, DXGI_FORMAT_AI44, DXGI_FORMAT_A8P8); }

bool IsDepthStencil(DXGI_FORMAT format) noexcept {
  return hasStencilPlane(format) || format == DXGI_FORMAT_D32_FLOAT || format == DXGI_FORMAT_D16_UNORM;
}

bool IsSRGB(DXGI_FORMAT format) noexcept { return formatInfo(format).srgb; }

bool IsBGR(DXGI_FORMAT format) noexcept {
  const auto& [red, green, blue, alpha] = formatInfo(format).channels;
  return !IsCompressed(format) && !IsPacked(format) && blue.present() && blue.offset < red.offset;
}

bool IsTypeless(DXGI_FORMAT format, bool partialTypeless) noexcept {
  const FormatInfo& info = formatInfo(format);
  if (hasStencilPlane(format) && info.family != info.format) {
    return partialTypeless && format != DXGI_FORMAT_D24_UNORM_S8_UINT &&
           format != DXGI_FORMAT_D32_FLOAT_S8X24_UINT;
  }
  return info.isTypeless();
}

bool HasAlpha(DXGI_FORMAT format) noexcept { return formatInfo(format).channels.back().present(); }

size_t BitsPerPixel(DXGI_FORMAT format) noexcept {
  const FormatInfo& info = formatInfo(format);
  // DirectXTex counts a pair of packed texels as one.
  return info.blockBytes * kByteBits / (IsPacked(format) ? 1 : info.blockWidth * info.blockHeight);
}

size_t BitsPerColor(DXGI_FORMAT format) noexcept {
  constexpr size_t kSharedExponentBits = 14;
  constexpr size_t kBc7Bits = 7;
  const FormatInfo& info = formatInfo(format);
  if (info.encoding == format::Encoding::SharedExponent) return kSharedExponentBits;
  if (info.encoding == format::Encoding::Bc7) return kBc7Bits;
  const bool bc1Colour = info.encoding >= format::Encoding::Bc1 && info.encoding <= format::Encoding::Bc3;
  if (bc1Colour) return BitsPerColor(DXGI_FORMAT_B5G6R5_UNORM);
  size_t bits = 0;
  for (const format::Channel& channel : (hasStencilPlane(format) ? format::info(info.family) : info).channels)
    bits = std::max<size_t>(bits, channel.bits);
  return bits;
}

size_t BytesPerBlock(DXGI_FORMAT format) noexcept {
  return IsCompressed(format) ? formatInfo(format).blockBytes : 0;
}

FORMAT_TYPE FormatDataType(DXGI_FORMAT format) noexcept {
  if (hasStencilPlane(format)) return FORMAT_TYPE_TYPELESS;
  switch (formatInfo(format).type()) {
    case NumericType::Float: return FORMAT_TYPE_FLOAT;
    case NumericType::Unorm: return FORMAT_TYPE_UNORM;
    case NumericType::Snorm: return FORMAT_TYPE_SNORM;
    case NumericType::Uint: return FORMAT_TYPE_UINT;
    case NumericType::Sint: return FORMAT_TYPE_SINT;
    default: return FORMAT_TYPE_TYPELESS;
  }
}

HRESULT ComputePitch(DXGI_FORMAT format, size_t width, size_t height, size_t& rowPitch, size_t& slicePitch,
                     CP_FLAGS flags) noexcept {
  rowPitch = slicePitch = 0;
  return guard(__func__, [&] {
    const FormatInfo& info = formatInfo(format);
    if (IsVideo(format)) failNotImplemented("video and palette formats");
    if (info.blockBytes == 0) failInvalid("Format number {} has no size.", static_cast<uint32_t>(format));
    size_t row = format::rowBytes(info.format, toUint32(width, "width"));
    size_t rows = format::rowCount(info.format, toUint32(height, "height"));
    if (info.isCompressed() && (flags & CP_FLAGS_BAD_DXTN_TAILS)) {
      row = std::max<size_t>(1, width / info.blockWidth * info.blockBytes);
      rows = std::max<size_t>(1, height / info.blockHeight);
    } else if (!info.isCompressed() && !IsPacked(format)) {
      if (const size_t bytes = legacyTexelBytes(flags)) row = width * bytes;
      row = alignUp(row, rowAlignment(flags));
    }
    const size_t limit = flags & CP_FLAGS_LIMIT_4GB ? UINT32_MAX : SIZE_MAX;
    if (rows != 0 && row > limit / rows) {
      throw ResultError(
          HRESULT_FROM_WIN32(ERROR_ARITHMETIC_OVERFLOW),
          fmt::format("An image of {}x{} would take more than {} bytes.", width, height, limit));
    }
    rowPitch = row;
    slicePitch = row * rows;
  });
}

size_t ComputeScanlines(DXGI_FORMAT format, size_t height) noexcept {
  const FormatInfo& info = formatInfo(format);
  return info.blockBytes == 0 ? 0 : height / info.blockHeight + (height % info.blockHeight != 0);
}

bool CalculateMipLevels(size_t width, size_t height, size_t& mipLevels) noexcept {
  return CalculateMipLevels3D(width, height, 1, mipLevels);
}

bool CalculateMipLevels3D(size_t width, size_t height, size_t depth, size_t& mipLevels) noexcept {
  const size_t full = std::bit_width(width | height | depth | 1);
  if (mipLevels == 0) mipLevels = full;
  return mipLevels <= full;
}

DXGI_FORMAT MakeSRGB(DXGI_FORMAT format) noexcept { return toDxgi(format::withSrgb(toFormat(format), true)); }

DXGI_FORMAT MakeLinear(DXGI_FORMAT format) noexcept {
  return toDxgi(format::withSrgb(toFormat(format), false));
}

DXGI_FORMAT MakeTypeless(DXGI_FORMAT format) noexcept {
  const Format family = formatInfo(format).family;
  return family == Format::Unknown || hasStencilPlane(format) ? format : toDxgi(family);
}

DXGI_FORMAT MakeTypelessUNORM(DXGI_FORMAT format) noexcept { return typedAs(format, NumericType::Unorm); }

DXGI_FORMAT MakeTypelessFLOAT(DXGI_FORMAT format) noexcept { return typedAs(format, NumericType::Float); }

}  // namespace DirectX
