// Which formats and sample counts can be multisampled and resolved (§19.2), for both APIs to ask.
#pragma once

#include <cstdint>

#include "format/format.h"

namespace weft::core {

/// Whether a texture of the format, or one that can be viewed as it, may have several samples.
bool canMultisample(format::Format format);

/// Whether the format may be that of a resolve.
bool canResolve(format::Format format);

/// What the quality level queries answer: 1 if a 2D texture can have the format and count, and otherwise 0.
uint32_t sampleQualityLevels(format::Format format, uint32_t sampleCount);

/// Throws Error unless a DXGI_SAMPLE_DESC's quality is 0 or names the standard pattern, which is the same.
void checkSampleQuality(uint32_t sampleCount, uint32_t quality);

}  // namespace weft::core
