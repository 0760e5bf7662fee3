// Formats of UNORM bytes, which filters can average without unpacking their texels.
#pragma once

#include <algorithm>

#include "format/texel.h"

namespace weft::pipeline {

constexpr uint32_t kByteCodes = 256;

/// Finds the nearest sRGB code without a power: no bucket is wide enough to hold two thresholds.
class SrgbEncoder {
 public:
  SrgbEncoder() {
    for (uint32_t code = 0; code + 1 < kByteCodes; ++code) {
      thresholds_[code] = format::srgbToLinear((code + 0.5F) / (kByteCodes - 1));
    }
    thresholds_.back() = 2;
    uint8_t code = 0;
    for (uint32_t bucket = 0; bucket <= kBuckets; ++bucket) {
      if (static_cast<float>(bucket) / kBuckets >= thresholds_[code]) ++code;
      codes_[bucket] = code;
    }
  }

  /// `linear` is within 0 to 1.
  uint8_t operator()(double linear) const {
    const uint8_t code = codes_[static_cast<uint32_t>(linear * kBuckets)];
    return linear >= thresholds_[code] ? code + 1 : code;
  }

 private:
  static constexpr uint32_t kBuckets = 4096;
  std::array<float, kByteCodes> thresholds_;
  std::array<uint8_t, kBuckets + 1> codes_;
};

inline bool isByteUnorm(const format::FormatInfo& info) {
  return std::ranges::all_of(info.channels, [](const format::Channel& channel) {
    return !channel.present() || (channel.bits == 8 && channel.type == format::NumericType::Unorm);
  });
}

}  // namespace weft::pipeline
