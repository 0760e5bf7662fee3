// The true colour of a pixel, by casting many rays through it. It uses no renderer and no mip level.
#pragma once

#include <glm/mat3x3.hpp>
#include <optional>

#include "scene.h"

namespace weft::bench {

/// For a scene of one pass whose draws do not overlap, are unlit, and have 8-bit RGBA textures. Each mesh
/// must be the square from -1 to 1 in x and y, whose first vertex is at the top left and whose last is at the
/// bottom right.
class Supersampler {
 public:
  static constexpr uint32_t kRaysAcross = 32;

  explicit Supersampler(const Scene& scene);

  /// The mean, from 0 to 255, of bilinear samples of the finest level over the pixel's square. Empty if any
  /// ray misses.
  std::optional<glm::dvec3> colorAt(uint32_t x, uint32_t y) const;

 private:
  struct Square {
    glm::dmat3 fromPixel;  ///< To the square's homogeneous x and y.
    glm::dvec2 firstUv;
    glm::dvec2 lastUv;
    const MipLevel* texels;
  };

  std::optional<glm::dvec3> cast(glm::dvec2 point) const;

  std::vector<Square> squares_;
};

}  // namespace weft::bench
