#include "inspect/pixels.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "format/block_compression.h"
#include "pipeline/host_resource.h"
#include "reference/numeric.h"

namespace weft::inspect {
namespace {

using format::NumericType;

/// Filter weights have eight bits (§7.18.16), so sampled colours may differ by a few 255ths.
constexpr double kColorTolerance = 3.5 / 255;
constexpr double kDepthTolerance = 1.0 / (1 << 15);

std::byte* sampleAddress(const core::TargetView& view, Point pixel, size_t sample) {
  const core::Texels texels = pipeline::targetTexels(view, 0);
  return texels.data + sample * texels.slicePitch + pixel.y * texels.rowPitch +
         size_t{format::info(view.format).blockBytes} * pixel.x;
}

bool isInteger(format::Channel channel) {
  return channel.type == NumericType::Uint || channel.type == NumericType::Sint;
}

bool agree(const format::FormatInfo& info, format::Channel channel, uint32_t a, uint32_t b) {
  if (a == b) return true;
  if (isInteger(channel)) return false;
  const double x = reference::asFloat(a);
  const double y = reference::asFloat(b);
  if (!std::isfinite(x) || !std::isfinite(y)) return std::isnan(x) && std::isnan(y);
  if (info.hasDepth) return std::abs(x - y) <= kDepthTolerance;
  // A narrow channel may differ by one step. A narrow float has five bits of exponent.
  const double step = channel.type == NumericType::Float ? std::ldexp(1.0, 5 - channel.bits)
                                                         : 1.01 / (std::ldexp(1.0, channel.bits) - 1);
  return std::abs(x - y) <= std::max(kColorTolerance, step) * std::max({1.0, std::abs(x), std::abs(y)});
}

}  // namespace

bool contains(const core::TargetView& view, Point pixel) {
  if (view.resource == nullptr) return false;
  const core::Extent extent = core::targetExtent(view);
  return static_cast<uint32_t>(pixel.x) < extent.width && static_cast<uint32_t>(pixel.y) < extent.height;
}

StoredPixel readPixel(const core::TargetView& view, Point pixel) {
  StoredPixel value(view.resource->desc().sampleCount);
  for (size_t sample = 0; sample < value.size(); ++sample)
    std::memcpy(value[sample].data(), sampleAddress(view, pixel, sample),
                format::info(view.format).blockBytes);
  return value;
}

void writePixel(const core::TargetView& view, Point pixel, const StoredPixel& value) {
  for (size_t sample = 0; sample < value.size(); ++sample)
    std::memcpy(sampleAddress(view, pixel, sample), value[sample].data(),
                format::info(view.format).blockBytes);
}

bool agree(core::Format format, const StoredPixel& a, const StoredPixel& b) {
  const format::FormatInfo& info = format::info(format);
  for (size_t sample = 0; sample < a.size(); ++sample) {
    const format::Texel first = format::unpackTexel(format, a[sample].data());
    const format::Texel second = format::unpackTexel(format, b[sample].data());
    for (size_t c = 0; c < first.size(); ++c) {
      if (!agree(info, info.channels[c], first[c], second[c])) return false;
    }
  }
  return true;
}

std::optional<core::Format> srgbTwin(core::Format format) {
  const format::FormatInfo& own = format::info(format);
  if (own.type() != NumericType::Unorm) return std::nullopt;
  for (const format::FormatInfo& other : format::allFormats()) {
    if (other.family == own.family && other.type() == NumericType::Unorm && other.srgb != own.srgb)
      return other.format;
  }
  return std::nullopt;
}

core::Format likelyFormat(const core::ResourceDesc& desc) {
  if (!format::info(desc.format).isTypeless()) return desc.format;
  // A family lists its float and UNORM members first.
  for (const format::FormatInfo& other : format::allFormats()) {
    if (other.family == desc.format && !other.isTypeless() && other.hasDepth == desc.usage.depthStencil)
      return other.format;
  }
  return desc.format;
}

Picture takePicture(core::Format format, const core::Texels& texels, const core::Extent& extent,
                    uint32_t maxEdge, bool opaque) {
  const format::FormatInfo& info = format::info(format);
  const core::Format readAs = info.srgb ? srgbTwin(format).value_or(format) : format;
  Picture picture;
  picture.step = (std::max(extent.width, extent.height) + maxEdge - 1) / maxEdge;
  picture.width = (extent.width + picture.step - 1) / picture.step;
  picture.height = (extent.height + picture.step - 1) / picture.step;
  picture.bytes.reserve(size_t{4} * picture.width * picture.height);
  for (uint32_t y = 0; y < extent.height; y += picture.step) {
    for (uint32_t x = 0; x < extent.width; x += picture.step) {
      format::Texel texel = format::readTexel(readAs, texels.data, texels.rowPitch, x, y);
      if (info.hasDepth) texel[1] = texel[2] = texel[0];
      for (const uint32_t bits : texel) {
        picture.bytes.push_back(
            info.isInteger()
                ? std::min<uint32_t>(bits, UINT8_MAX)
                : std::lrint(reference::clampNumber(reference::asFloat(bits), 0, 1) * UINT8_MAX));
      }
      if (opaque || !info.channels[3].present()) picture.bytes.back() = UINT8_MAX;
    }
  }
  return picture;
}

}  // namespace weft::inspect
