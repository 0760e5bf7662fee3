// Every format that shaders can read: what its bytes may decode to, and how finely it must be filtered.
#pragma once

#include "rendering/formats.h"
#include "sweep/range.h"

namespace weft::test::sweep {

enum class Packing : uint8_t { Plain, SharedExponent, Rgbg, Grgb, Bc1, Bc2, Bc3, Bc4, Bc5, Bc6h, Bc7 };

struct TexelFormat {
  std::string name;
  TestFormat view;  ///< Unless the packing is plain, its channels are those of a decoded texel.
  Packing packing = Packing::Plain;
  DXGI_FORMAT depthStorage = DXGI_FORMAT_UNKNOWN;  ///< Set if the view is of a depth buffer.

  bool isDepth() const { return depthStorage != DXGI_FORMAT_UNKNOWN; }
  bool isInteger() const { return view.number == Number::Uint || view.number == Number::Sint; }
  bool isCompressed() const { return packing >= Packing::Bc1; }
  bool canCompare() const;
  /// BC6H and BC7 are bit-exact (§19.5.2), so the judge's own texels stand for the specification's.
  bool needsJudge() const { return packing >= Packing::Bc6h; }
  uint32_t blockWidth() const;
  uint32_t blockHeight() const { return isCompressed() ? 4 : 1; }
  /// Of red, green, blue or alpha. 0 if the format lacks it.
  int bitsOf(size_t channel) const;

  std::vector<uint8_t> randomBlock(Random& random) const;
  /// Not for formats that need the judge.
  Ranges decode(const uint8_t* block, uint32_t x, uint32_t y) const;
  /// What a texel may read as, given its value before any sRGB conversion.
  Ranges convert(const std::array<double, 4>& stored) const;
  /// §7.18.9.1.
  Ranges border(const float (&color)[4]) const;
  /// §22.4.6.
  Ranges outOfBounds() const;
  /// The distance between the format's neighbouring values, at the largest of `values`.
  double step(size_t channel, const Ranges& values) const;
};

const std::vector<TexelFormat>& texelFormats();
/// Throws std::invalid_argument if there is none.
const TexelFormat& texelFormat(std::string_view name);

}  // namespace weft::test::sweep
