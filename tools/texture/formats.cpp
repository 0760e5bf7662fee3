// Format names come from the one table of formats; only the short ones are listed here.
#include "texture/formats.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/unicode.h"
#include "cli/command.h"
#include "cli/help.h"

namespace weft::texture {
namespace {

using format::FormatInfo;

struct ShortName {
  std::string_view name;
  Format format;
};

constexpr ShortName kShortNames[] = {
    {"bc1", Format::BC1Unorm},
    {"bc2", Format::BC2Unorm},
    {"bc3", Format::BC3Unorm},
    {"bc4", Format::BC4Unorm},
    {"bc5", Format::BC5Unorm},
    {"bc6h", Format::BC6HUf16},
    {"bc7", Format::BC7Unorm},
    {"dxt1", Format::BC1Unorm},
    {"dxt3", Format::BC2Unorm},
    {"dxt5", Format::BC3Unorm},
    {"r8", Format::R8Unorm},
    {"rg8", Format::R8G8Unorm},
    {"rgba8", Format::R8G8B8A8Unorm},
    {"bgra8", Format::B8G8R8A8Unorm},
    {"r16", Format::R16Unorm},
    {"rg16", Format::R16G16Unorm},
    {"rgba16", Format::R16G16B16A16Unorm},
    {"r16f", Format::R16Float},
    {"rg16f", Format::R16G16Float},
    {"rgba16f", Format::R16G16B16A16Float},
    {"r32f", Format::R32Float},
    {"rg32f", Format::R32G32Float},
    {"rgb32f", Format::R32G32B32Float},
    {"rgba32f", Format::R32G32B32A32Float},
};

constexpr std::string_view kPrefix = "dxgi_format_";
constexpr std::string_view kSrgbSuffix = "_srgb";

bool isDestination(const FormatInfo& info) {
  return info.isSupported() && info.encoding != format::Encoding::Other &&
         info.name.find("TYPELESS") == std::string_view::npos;
}

std::string nearNames(std::string_view name) {
  const std::string_view stem = name.substr(0, name.find('_'));
  std::string names;
  for (const FormatInfo& info : format::allFormats()) {
    if (!stem.empty() && isDestination(info) && lowerCase(info.name).starts_with(stem)) {
      names += fmt::format("{}{}", names.empty() ? " Near names: " : ", ", info.name);
    }
  }
  return names.empty() ? names : names + ".";
}

}  // namespace

NamedFormat parseFormat(std::string_view name) {
  std::string lower = lowerCase(name);
  std::ranges::replace(lower, '-', '_');
  if (lower.starts_with(kPrefix)) lower.erase(0, kPrefix.size());
  for (const ShortName& entry : kShortNames) {
    if (lower == entry.name) return {entry.format, false};
    const Format srgb = withSrgb(entry.format, true);
    if (srgb != entry.format && lower == std::string(entry.name).append(kSrgbSuffix)) return {srgb};
  }
  for (const FormatInfo& info : format::allFormats()) {
    if (lower != lowerCase(info.name)) continue;
    if (isDestination(info)) return {info.format};
    throw cli::UsageError(fmt::format("Texels cannot be converted to {}.{}", info.name, nearNames(lower)));
  }
  throw cli::UsageError(fmt::format("There is no format \"{}\".{}", name, nearNames(lower)));
}

std::vector<std::string_view> shortFormatNames() {
  std::vector<std::string_view> names;
  for (const ShortName& entry : kShortNames) names.push_back(entry.name);
  return names;
}

std::string formatsHelp() {
  std::string shortNames;
  for (const ShortName& entry : kShortNames) shortNames += fmt::format("{} ", entry.name);
  std::string fullNames;
  for (const FormatInfo& info : format::allFormats()) {
    if (isDestination(info)) fullNames += fmt::format("{} ", info.name);
  }
  return "Short names of formats (add _srgb for the sRGB twin, as in bc7_srgb):\n" +
         cli::wrap("", 2, shortNames) + "\nDXGI's names, in any case, with or without DXGI_FORMAT_:\n" +
         cli::wrap("", 2, fullNames);
}

const FormatInfo& typedInfo(Format format) { return format::info(format::withType(format)); }

uint32_t channelCount(const FormatInfo& info) {
  return info.hasDepth ? 1 : std::ranges::count_if(info.channels, &format::Channel::present);
}

uint32_t channelBits(const FormatInfo& info) {
  constexpr uint32_t kEndpointBits = 8;
  if (info.encoding == format::Encoding::Bc4 || info.encoding == format::Encoding::Bc5) return kEndpointBits;
  return std::ranges::max(info.channels, {}, &format::Channel::bits).bits;
}

}  // namespace weft::texture
