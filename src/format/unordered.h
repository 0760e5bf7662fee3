// Which formats shaders can write through an unordered access view.
#pragma once

#include "format/format.h"

namespace weft::format {

/// Typed loads and stores work with the formats of render targets, but for sRGB and 96-bit ones.
constexpr bool allowsUnorderedAccess(const FormatInfo& row) {
  constexpr uint32_t kThreeWords = 12;
  return row.supports(Capability::RenderTarget) && !row.srgb && row.blockBytes != kThreeWords;
}

}  // namespace weft::format
