// The first step of sampling: from gradients to a mip level and a line of probes (§7.18.11).
#include <algorithm>
#include <cmath>
#include <limits>

#include "reference/sampler.h"

namespace weft::reference {
namespace {

constexpr double kLodSteps = 256;

/// An ellipse this little longer than a whole number of probes does not earn another.
constexpr double kProbeSlack = 0.125;

using Vector = std::array<double, 3>;

double length(const Vector& v) { return std::sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]); }

double isotropicLod(const PixelFootprint& footprint) {
  return std::log2(std::fmax(length(footprint.x), length(footprint.y)));
}

/// Places the probes, and returns the level at which one probe is as wide as the ellipse.
double anisotropicLod(const core::ShaderView& view, const PixelFootprint& footprint, uint32_t maxAnisotropy,
                      LevelOfDetail& lod) {
  const Ellipse ellipse = fitEllipse(footprint);
  if (!std::isfinite(ellipse.major)) return isotropicLod(footprint);
  const double width = std::fmax(ellipse.minor, ellipse.major / maxAnisotropy);
  // No probe is narrower than a texel, so a magnified ellipse needs fewer of them.
  const double probeWidth = std::max(width, 1.0);
  const double ratio = std::clamp<double>(ellipse.major / probeWidth, 1, maxAnisotropy);
  lod.probes = static_cast<uint32_t>(std::ceil(ratio - kProbeSlack));
  if (lod.probes > 1) {
    const double spacing = (ellipse.major - probeWidth) / (lod.probes - 1);
    for (uint32_t axis = 0; axis < lod.probeStep.size(); ++axis) {
      lod.probeStep[axis] = ellipse.direction[axis] * spacing / levelSize(view, 0)[axis];
    }
  }
  return std::log2(width);
}

}  // namespace

PixelFootprint measureFootprint(const core::ShaderView& view, const SampleRequest& request) {
  const TextureShape shape = shapeOf(view.desc().dimension);
  Gradients gradients = *request.gradients;
  if (shape.cube) {
    const Vector3 own = {request.coordinate[0], request.coordinate[1], request.coordinate[2]};
    gradients.x = cubeDerivative(gradients.origin.value_or(own), gradients.x);
    gradients.y = cubeDerivative(gradients.origin.value_or(own), gradients.y);
  }
  PixelFootprint footprint;
  for (uint32_t axis = 0; axis < shape.axes; ++axis) {
    const double size = levelSize(view, 0)[axis];
    footprint.x[axis] = gradients.x[axis] * size;
    footprint.y[axis] = gradients.y[axis] * size;
  }
  return footprint;
}

/// The axes are the singular values of the matrix whose columns are the footprint's two vectors.
Ellipse fitEllipse(const PixelFootprint& footprint) {
  const auto& [x, y] = footprint;
  const double uu = x[0] * x[0] + y[0] * y[0];
  const double vv = x[1] * x[1] + y[1] * y[1];
  const double uv = x[0] * x[1] + y[0] * y[1];
  const double spread = std::hypot(uu - vv, 2 * uv);
  const double major = std::sqrt((uu + vv + spread) / 2);
  const double area = std::abs(x[0] * y[1] - x[1] * y[0]);
  // Of the eigenvector's two forms, this takes the one that does not cancel.
  const std::array axis =
      uu >= vv ? std::array{spread + uu - vv, 2 * uv} : std::array{2 * uv, spread + vv - uu};
  const double norm = std::hypot(axis[0], axis[1]);
  return {major, area / major, {axis[0] / norm, axis[1] / norm}};
}

LevelOfDetail chooseLevelOfDetail(const core::ShaderView& view, const core::SamplerDesc& sampler,
                                  const SampleRequest& request) {
  LevelOfDetail lod;
  double level = 0;
  if (request.gradients) {
    const TextureShape shape = shapeOf(view.desc().dimension);
    const PixelFootprint footprint = measureFootprint(view, request);
    level = sampler.anisotropic && shape.axes == 2 && !shape.cube
                ? anisotropicLod(view, footprint, sampler.maxAnisotropy, lod)
                : isotropicLod(footprint);
  }
  lod.unbiased = static_cast<float>(level);
  level = level + sampler.lodBias + request.lod;
  // The first clamp is min(MaxLOD, level), which gives MaxLOD for NaN.
  if (std::isnan(level)) level = std::numeric_limits<double>::infinity();
  lod.unclamped = static_cast<float>(level);

  level = std::max<double>(sampler.minLod, std::min<double>(sampler.maxLod, level));
  level = std::max<double>(level, resourceClamp(view));
  level = std::nearbyint(level * kLodSteps) / kLodSteps;
  lod.magnify = level <= 0;
  lod.clamped = lod.magnify ? 0 : static_cast<float>(std::min<double>(level, view.desc().mipCount - 1));
  return lod;
}

}  // namespace weft::reference
