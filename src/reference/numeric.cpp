// Format ranges and comparison functions.
#include "reference/numeric.h"

namespace weft::reference {

float clampToFormat(float value, const format::FormatInfo& format) {
  if (format.type() == format::NumericType::Unorm) return clampNumber(value, 0, 1);
  if (format.type() == format::NumericType::Snorm) return std::isnan(value) ? 0 : clampNumber(value, -1, 1);
  // The small floats may go unclamped (§17.5), but those with no sign bit hold nothing negative.
  const bool hasNoSign = format.format == format::Format::R11G11B10Float ||
                         format.format == format::Format::R9G9B9E5Sharedexp ||
                         format.format == format::Format::BC6HUf16;
  return hasNoSign && value < 0 ? 0 : value;
}

bool compare(core::Comparison comparison, double a, double b) {
  switch (comparison) {
    case core::Comparison::Never: return false;
    case core::Comparison::Less: return a < b;
    case core::Comparison::Equal: return a == b;
    case core::Comparison::LessEqual: return a <= b;
    case core::Comparison::Greater: return a > b;
    case core::Comparison::NotEqual: return a != b;
    case core::Comparison::GreaterEqual: return a >= b;
    case core::Comparison::Always: break;
  }
  return true;
}

}  // namespace weft::reference
