// The uncompressed colour formats, decoded from the specification's formulas without Weft's help (§3.2).
#pragma once

#include <span>

#include "support/random.h"
#include "support/renderer.h"

namespace weft::test {

enum class Number : uint8_t { Unorm, Srgb, Snorm, Uint, Sint, Float };

struct TestFormat {
  DXGI_FORMAT format;
  const char* channels;     ///< From the lowest bits up; X is unused.
  std::array<int, 4> bits;  ///< Likewise.
  Number number;
  bool inVertices;

  /// The HLSL type that reads or writes the format.
  std::string hlslType() const;
  /// Channels that the format lacks are filled from (0, 0, 0, 1).
  std::array<double, 4> decode(const uint8_t* texel) const;
  /// The first texel is all zeros. None has a NaN, an infinity or a 32-bit denormal.
  std::vector<uint8_t> randomTexels(Random& random, size_t count) const;
};

std::span<const TestFormat> testFormats();
const TestFormat& testFormat(DXGI_FORMAT format);

double srgbToLinear(double encoded);

}  // namespace weft::test
