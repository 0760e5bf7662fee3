// What a shaded vertex holds: its screen position, then the values that its pixels need, packed four to a
// vector.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "pipeline/viewport.h"

namespace weft::shader {
struct Program;
enum class Interpolation : uint8_t;
}  // namespace weft::shader

namespace weft::cpu {

enum class VaryingMode : uint8_t { Perspective, Screen, Flat };

/// Where in a multisampled pixel a value is evaluated.
enum class VaryingPlace : uint8_t { Centre, Centroid, Sample };

VaryingPlace placeOf(shader::Interpolation interpolation);

/// One component of an output register of the last stage before the rasterizer.
struct Varying {
  uint8_t reg = 0;
  uint8_t component = 0;
  VaryingMode mode = VaryingMode::Perspective;
  VaryingPlace place = VaryingPlace::Centre;
  bool clipDistance =
      false;  ///< It is not an input of the pixel shader, but removes pixels where it is negative.
};

/// What the rasterizer takes from the last stage before it. A word is 4 * register + component.
struct RasterLinkage {
  std::vector<Varying> varyings;
  std::vector<uint32_t> positionWords;
  std::vector<uint32_t> clipDistanceWords;
  std::vector<uint32_t> cullDistanceWords;
  std::optional<uint32_t> viewportWord;
  std::optional<uint32_t> layerWord;
};

/// `pixelShader` may be null.
RasterLinkage linkRasterizer(const shader::Program& lastStage, uint32_t stream,
                             const shader::Program* pixelShader);

constexpr uint32_t kVertexHeaderWords = sizeof(pipeline::ScreenPosition) / 4;

/// The 32-bit words from one vertex to the next.
inline uint32_t vertexWords(size_t varyingCount) { return kVertexHeaderWords + (varyingCount + 3) / 4 * 4; }

}  // namespace weft::cpu
