// Which formats and sample counts can be multisampled and resolved (§19.2), for both APIs to ask.
#pragma once

#include <array>
#include <cstdint>

#include "format/format.h"

namespace weft::core {

/// Sixteenths of a pixel from its centre (§19.2.4). The pattern of n samples starts at n - 1.
inline constexpr std::array<std::array<int32_t, 2>, 31> kSamplePatterns = {
    {{0, 0},  {4, 4},   {-4, -4}, {-2, -6}, {6, -2}, {-6, 2},  {2, 6},  {1, -3}, {-1, 3},  {5, 1}, {-3, -5},
     {-5, 5}, {-7, -1}, {3, 7},   {7, -7},  {1, 1},  {-1, -3}, {-3, 2}, {4, -1}, {-5, -2}, {2, 5}, {5, 3},
     {3, -5}, {-2, 6},  {0, -7},  {-4, -6}, {-6, 4}, {-8, 0},  {7, -4}, {6, 7},  {-7, -8}}};

/// Whether a texture of the format, or one that can be viewed as it, may have several samples.
bool canMultisample(format::Format format);

/// Whether the format may be that of a resolve.
bool canResolve(format::Format format);

/// What the quality level queries answer: 1 if a 2D texture can have the format and count, and otherwise 0.
uint32_t sampleQualityLevels(format::Format format, uint32_t sampleCount);

/// Throws Error unless a DXGI_SAMPLE_DESC's quality is 0 or names the standard pattern, which is the same.
void checkSampleQuality(uint32_t sampleCount, uint32_t quality);

}  // namespace weft::core
