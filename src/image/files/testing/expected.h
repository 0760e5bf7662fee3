// For tests: the public texture files in ../shared/textures, and the values that each must give.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "image/texture.h"

namespace weft::image::test {

using Rgba = std::array<double, 4>;

struct Probe {
  uint32_t x = 0;
  uint32_t y = 0;
  Rgba value{};
};

/// A row of expected.tsv. Values are as stored, with no sRGB decoding.
struct ExpectedTexture {
  std::string name;
  std::string path;
  TextureInfo info;  ///< Its format binds only DDS files. It has no alpha mode.
  Rgba mean{};       ///< Of the first surface.
  std::array<Probe, 3> probes;
  Rgba lastMean{};  ///< Of the last surface.

  /// Whether `actual` is `wanted`, one of the values above, within the tolerance for this kind of file.
  bool matches(const Rgba& actual, const Rgba& wanted) const;
};

/// Empty if the folder is absent; the test should then skip with kNoSharedTextures. The folder is
/// $WEFT_SHARED/textures, or else ../shared/textures beside the checkout.
std::vector<ExpectedTexture> expectedTextures();

constexpr const char* kNoSharedTextures = "../shared/textures is absent; WEFT_SHARED names another place.";

}  // namespace weft::image::test
