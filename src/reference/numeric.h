// The rules for numbers that several stages share (§3.1).
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "core/sampler.h"
#include "format/texel.h"

namespace weft::reference {

/// Four 32-bit components of no particular type.
using Register = format::Texel;

inline float asFloat(uint32_t bits) { return std::bit_cast<float>(bits); }
inline uint32_t asBits(float value) { return std::bit_cast<uint32_t>(value); }

inline Register splat(uint32_t bits) { return {bits, bits, bits, bits}; }
inline uint32_t truth(bool condition) { return condition ? ~0U : 0; }

/// Toward zero and clamped, with 0 for NaN (§22.13).
template <typename Integer>
uint32_t toInteger(double value) {
  using Limits = std::numeric_limits<Integer>;
  return std::isnan(value) ? 0
                           : static_cast<Integer>(std::clamp<double>(value, Limits::min(), Limits::max()));
}

inline float flushDenormal(float value) {
  return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0F, value) : value;
}

/// NaN gives `low`, because min and max return their other operand (§3.1.3.1).
inline float clampNumber(float value, float low, float high) {
  return value > low ? std::fmin(value, high) : low;
}

/// Holds a value within what a float or normalised format can store. NaN becomes 0 in a normalised one
/// (§3.2.2).
float clampToFormat(float value, const format::FormatInfo& format);

/// `a` OP `b`. A double holds every float and every stored depth or stencil value exactly.
bool compare(core::Comparison comparison, double a, double b);

}  // namespace weft::reference
