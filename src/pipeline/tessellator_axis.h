// How one tessellation factor divides the range from 0 to 1 (§11.7.3 to §11.7.5).
#pragma once

#include <array>
#include <cstdint>

namespace weft::pipeline {

/// Factors and coordinates have 16 bits of fraction (§11.7.14).
using TessellatorFixed = uint32_t;
inline constexpr TessellatorFixed kTessellatorOne = 1 << 16;
inline constexpr uint32_t kMaxTessellationFactor = 64;

/// The points along a patch's edge, or along one direction of its inside. They mirror about one half.
class TessellationAxis {
 public:
  /// `factor` is from 1 to 63 for an odd number of segments, and from 2 to 64 for an even one.
  TessellationAxis(TessellatorFixed factor, bool odd);

  uint32_t segments() const { return segments_; }
  /// Point 0 is at 0, and point `segments()` at 1.
  TessellatorFixed operator[](uint32_t point) const { return positions_[point]; }

 private:
  uint32_t segments_;
  std::array<TessellatorFixed, kMaxTessellationFactor + 1> positions_;
};

}  // namespace weft::pipeline
