// Every format that can be drawn to can be multisampled, in the standard patterns.
#include "core/multisample.h"

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "core/limits.h"

namespace weft::core {

using format::Capability;

bool canMultisample(format::Format format) {
  const format::FormatInfo& asked = format::info(format);
  const auto isTarget = [](const format::FormatInfo& row) {
    return row.supports(Capability::RenderTarget) || row.supports(Capability::DepthTarget);
  };
  if (isTarget(asked)) return true;
  const auto formats = format::allFormats();
  return std::any_of(formats.begin(), formats.end(), [&](const format::FormatInfo& row) {
    return row.family == asked.family && (asked.isTypeless() ? isTarget(row) : row.hasDepth);
  });
}

bool canResolve(format::Format format) {
  const format::FormatInfo& row = format::info(format);
  return row.supports(Capability::RenderTarget) && !row.isInteger();
}

uint32_t sampleQualityLevels(format::Format format, uint32_t sampleCount) {
  if (sampleCount == 1) {
    return format == format::Format::Unknown || format::info(format).supports(Capability::Texture2D) ? 1 : 0;
  }
  return std::has_single_bit(sampleCount) && sampleCount <= kMaxSamples && canMultisample(format) ? 1 : 0;
}

void checkSampleQuality(uint32_t sampleCount, uint32_t quality) {
  constexpr uint32_t kStandardPattern = 0xFFFFFFFF;
  constexpr uint32_t kCenterPattern = 0xFFFFFFFE;
  if (quality == 0) return;
  if (sampleCount == 1) failInvalid("SampleDesc.Quality is {}; it must be 0 for one sample.", quality);
  if (quality == kCenterPattern) failNotImplemented("the centre multisample pattern");
  if (quality != kStandardPattern) {
    failInvalid("SampleDesc.Quality is {}; it must be 0 or the standard multisample pattern.", quality);
  }
}

}  // namespace weft::core
