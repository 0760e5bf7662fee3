// What the colours that programs give as four floats, for clears and borders, become in a format.
#pragma once

#include <array>
#include <cstddef>

#include "format/format.h"

namespace weft::format {

/// The bytes of one texel of `format` cleared to `color`. Integer formats take it by value.
std::array<std::byte, 16> clearTexel(Format format, const std::array<float, 4>& color);

/// The lowest and highest border colour in a channel that the format has (§7.18.9.1).
std::array<float, 2> borderRange(const FormatInfo& format, size_t channel);

}  // namespace weft::format
