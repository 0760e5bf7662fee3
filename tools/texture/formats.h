// The names that users give formats, and the facts about formats that the texture commands ask for.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "format/family.h"

namespace weft::texture {

using format::Format;

struct NamedFormat {
  Format format = Format::Unknown;
  bool exact = true;  ///< A short name such as "bc7" leaves open whether the format is an sRGB one.
};

/// Throws UsageError, with near names, unless `name` is that of a format which texels can be converted to.
NamedFormat parseFormat(std::string_view name);

std::vector<std::string_view> shortFormatNames();

/// The names that parseFormat() takes, as a section of the help.
std::string formatsHelp();

/// As readColors() reads the format: a typeless one is replaced by a typed member of its family.
const format::FormatInfo& typedInfo(Format format);

/// The channels that hold an image: a depth format's stencil does not count.
uint32_t channelCount(const format::FormatInfo& info);

/// The bits of the widest of those. For BC4 and BC5 it is those of an endpoint.
uint32_t channelBits(const format::FormatInfo& info);

}  // namespace weft::texture
