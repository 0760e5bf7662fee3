#include "supersampler.h"

#include <glm/common.hpp>
#include <glm/matrix.hpp>
#include <random>

namespace weft::bench {
namespace {

using glm::dvec2;
using glm::dvec3;

dvec3 bilinear(const MipLevel& level, dvec2 uv) {
  const dvec2 size(level.width, level.height);
  const dvec2 point = glm::fract(uv - 0.5 / size) * size;
  const glm::uvec2 corner(point);
  const dvec2 weight = point - dvec2(corner);
  const auto texel = [&](uint32_t right, uint32_t down) {
    const uint8_t* bytes = &level.bytes[(corner.y + down) % level.height * level.rowPitch +
                                        (corner.x + right) % level.width * sizeof(sample::Rgba)];
    return dvec3(bytes[0], bytes[1], bytes[2]);
  };
  return glm::mix(glm::mix(texel(0, 0), texel(1, 0), weight.x), glm::mix(texel(0, 1), texel(1, 1), weight.x),
                  weight.y);
}

}  // namespace

Supersampler::Supersampler(const Scene& scene) {
  const glm::dmat3 pixelToClip({2.0 / scene.width(), 0, 0}, {0, -2.0 / scene.height(), 0}, {-1, 1, 1});
  for (const Draw& draw : std::get<MeshPass>(scene.passes.at(0)).draws) {
    const glm::dmat4 toClip = glm::dmat4(scene.constants.viewProjection) * glm::dmat4(draw.constants.world);
    const auto withoutZ = [&](int column) {
      return dvec3(toClip[column].x, toClip[column].y, toClip[column].w);
    };
    const std::vector<sample::Vertex>& vertices = scene.meshes[draw.mesh].vertices;
    squares_.push_back({glm::inverse(glm::dmat3(withoutZ(0), withoutZ(1), withoutZ(3))) * pixelToClip,
                        vertices.front().uv, vertices.back().uv,
                        &scene.textures[scene.materials[draw.material][0]].levels.at(0)});
  }
}

std::optional<dvec3> Supersampler::cast(dvec2 point) const {
  for (const Square& square : squares_) {
    // Its z is 1 / w, which is negative behind the eye.
    const dvec3 hit = square.fromPixel * dvec3(point, 1);
    if (std::abs(hit.x) >= hit.z || std::abs(hit.y) >= hit.z) continue;
    const dvec2 across = 0.5 + dvec2(hit.x, -hit.y) * (0.5 / hit.z);
    return bilinear(*square.texels, glm::mix(square.firstUv, square.lastUv, across));
  }
  return {};
}

std::optional<dvec3> Supersampler::colorAt(uint32_t x, uint32_t y) const {
  // One ray somewhere in each cell of a grid: a regular grid would beat against the repeating texture.
  std::minstd_rand random(y << 16 | x);
  const auto jitter = [&] { return static_cast<double>(random()) / std::minstd_rand::modulus; };
  dvec3 sum(0);
  for (uint32_t row = 0; row < kRaysAcross; ++row) {
    for (uint32_t column = 0; column < kRaysAcross; ++column) {
      const std::optional<dvec3> color =
          cast(dvec2(x, y) + dvec2{column + jitter(), row + jitter()} / double{kRaysAcross});
      if (!color) return {};
      sum += *color;
    }
  }
  return sum / double{kRaysAcross * kRaysAcross};
}

}  // namespace weft::bench
