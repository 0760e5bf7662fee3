// Compares each side's filters with a supersampled picture.
#include <cmath>
#include <glm/geometric.hpp>

#include "child.h"
#include "studies.h"
#include "supersampler.h"

namespace weft::bench {
namespace {

/// Between the pairs of pixels that are compared. It is odd, so that they fall on every place in a quad.
constexpr uint32_t kSpacing = 7;

/// A pixel and its neighbour on the right. On a floor that is the direction in which trilinear filtering
/// blurs.
struct Pair {
  uint32_t x;
  uint32_t y;
  glm::dvec3 left;
  glm::dvec3 right;
};

std::vector<Pair> supersample(const Scene& scene) {
  const Supersampler supersampler(scene);
  std::vector<Pair> pairs;
  for (uint32_t y = 0; y < scene.height(); y += kSpacing) {
    for (uint32_t x = 0; x + 1 < scene.width(); x += kSpacing) {
      const auto left = supersampler.colorAt(x, y);
      const auto right = supersampler.colorAt(x + 1, y);
      if (left && right) pairs.push_back({x, y, *left, *right});
    }
  }
  return pairs;
}

double squared(glm::dvec3 color) { return glm::dot(color, color); }

void addFigures(const sample::Image& picture, const std::vector<Pair>& truth, std::vector<Cell>& row) {
  const auto colorAt = [&](uint32_t x, uint32_t y) {
    const sample::Rgba& pixel = picture.at(x, y);
    return glm::dvec3(pixel.r, pixel.g, pixel.b);
  };
  double error = 0;
  double contrast = 0;
  double trueContrast = 0;
  for (const Pair& pair : truth) {
    const glm::dvec3 left = colorAt(pair.x, pair.y);
    const glm::dvec3 right = colorAt(pair.x + 1, pair.y);
    error += squared(left - pair.left) + squared(right - pair.right);
    contrast += squared(left - right);
    trueContrast += squared(pair.left - pair.right);
  }
  const double rms = std::sqrt(error / (2.0 * glm::dvec3::length() * truth.size()));
  row.insert(row.end(), {rms, 20 * std::log10(255 / rms), 100 * std::sqrt(contrast / trueContrast)});
}

}  // namespace

Table measureAnisotropy(const Options& options) {
  Table table{"Error against a supersampled picture",
              {{"filter", "Filter"},
               {"side", "Side"},
               {"rms_error", "RMS error, of 255", 2},
               {"psnr_db", "PSNR, dB"},
               {"contrast_percent", "Contrast kept, %", 0}}};
  Scene scene = recipeNamed("anisotropic").build();
  const std::vector<Pair> truth = supersample(scene);
  for (const auto& [filter, name] :
       {std::pair(Filter::Anisotropic, "anisotropic"), std::pair(Filter::Trilinear, "trilinear")}) {
    scene.filter = filter;
    for (const Setup& setup : options.rivals()) {
      RendererProcess process(scene, setup);
      process.drawFrames(1, true);
      table.rows.push_back({name, nameOf(setup.side)});
      addFigures(process.readPicture(), truth, table.rows.back());
    }
  }
  return table;
}

}  // namespace weft::bench
