// A closed interval of the values that the specification allows.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

namespace weft::test::sweep {

/// Empty by default.
struct Range {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  static Range around(double value, double error = 0) { return {value - error, value + error}; }

  void include(const Range& other) { *this = {std::min(low, other.low), std::max(high, other.high)}; }
  Range widened(double error) const { return {low - error, high + error}; }
  Range clamped(double least, double most) const {
    return {std::clamp(low, least, most), std::clamp(high, least, most)};
  }
  Range operator+(const Range& other) const { return {low + other.low, high + other.high}; }
  /// For a factor that is not negative.
  Range operator*(double factor) const { return {low * factor, high * factor}; }

  double width() const { return high - low; }
  double middle() const { return (low + high) / 2; }
  double magnitude() const { return std::max(std::abs(low), std::abs(high)); }
  /// How far outside `value` lies.
  double excess(double value) const {
    return std::isnan(value) ? HUGE_VAL : std::max({low - value, value - high, 0.0});
  }
};

/// Red, green, blue and alpha.
using Ranges = std::array<Range, 4>;

inline void include(Ranges& ranges, const Ranges& others) {
  for (size_t c = 0; c < ranges.size(); ++c) ranges[c].include(others[c]);
}

}  // namespace weft::test::sweep
