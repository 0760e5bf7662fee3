// Searches of the format table.
#include "format/family.h"

namespace weft::format {
namespace {

Format relative(Format format, NumericType type, bool srgb) {
  for (const FormatInfo& member : allFormats()) {
    if (member.family == info(format).family && member.type() == type && member.srgb == srgb)
      return member.format;
  }
  return format;
}

}  // namespace

Format withSrgb(Format format, bool srgb) {
  const FormatInfo& row = info(format);
  return row.type() == NumericType::Unorm && row.srgb != srgb ? relative(format, NumericType::Unorm, srgb)
                                                              : format;
}

Format withType(Format format) {
  for (const NumericType type : {NumericType::Unorm, NumericType::Float}) {
    if (info(format).isTypeless()) format = relative(format, type, false);
  }
  return format;
}

}  // namespace weft::format
