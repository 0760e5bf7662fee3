// Clear colours and the limits of border colours.
#include "format/color.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "format/texel.h"

namespace weft::format {
namespace {

template <typename Integer>
uint32_t truncated(float value) {
  using Limits = std::numeric_limits<Integer>;
  return std::isnan(value) ? 0
                           : static_cast<Integer>(std::clamp<double>(value, Limits::min(), Limits::max()));
}

}  // namespace

std::array<std::byte, 16> clearTexel(Format format, const std::array<float, 4>& color) {
  Texel texel = toTexel(color);
  const NumericType type = info(format).type();
  for (size_t c = 0; c < texel.size(); ++c) {
    if (type == NumericType::Uint) texel[c] = truncated<uint32_t>(color[c]);
    if (type == NumericType::Sint) texel[c] = truncated<int32_t>(color[c]);
  }
  std::array<std::byte, 16> bytes{};
  packTexel(format, texel, bytes.data());
  return bytes;
}

std::array<float, 2> borderRange(const FormatInfo& format, size_t channel) {
  const auto [low, high] = channelRange(format.channels[channel]);
  // Its channels are halves that have no sign.
  return {format.format == Format::BC6HUf16 ? 0 : low, high};
}

}  // namespace weft::format
