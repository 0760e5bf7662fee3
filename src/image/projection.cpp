// Planar, cylindrical and spherical projections.
#include "image/projection.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/error.h"

namespace weft::image {
namespace {

/// Nearer to the axis than this, in half sizes, a float's rounding decides the angle.
constexpr double kAxisRadius = 1e-6;

void requireFinite(const Position& position, std::string_view name) {
  if (std::ranges::all_of(position, [](float value) { return std::isfinite(value); })) return;
  failInvalid("{} is ({}, {}, {}), but must be finite.", name, position[0], position[1], position[2]);
}

bool isOnAxis(const std::array<double, 3>& local) { return std::hypot(local[0], local[2]) < kAxisRadius; }

}  // namespace

Projector::Projector(Projection kind, const Position& center, const Position& halfSize)
    : kind_(kind), center_(center), halfSize_(halfSize) {
  if (kind > Projection::Spherical) failInvalid("There is no projection {}.", static_cast<int>(kind));
  requireFinite(center, "The centre");
  requireFinite(halfSize, "The half size");
  if (std::ranges::min(halfSize) <= 0)
    failInvalid("The half size is ({}, {}, {}), but must be positive.", halfSize[0], halfSize[1],
                halfSize[2]);
}

std::array<double, 3> Projector::toLocal(const Position& position) const {
  requireFinite(position, "A position");
  std::array<double, 3> local{};
  for (size_t i = 0; i < local.size(); ++i) local[i] = (double{position[i]} - center_[i]) / halfSize_[i];
  return local;
}

Uv Projector::project(const Position& position) const {
  const std::array<double, 3> local = toLocal(position);
  const auto [x, y, z] = local;
  double u = x / 2;
  double v = -y / 2;
  if (kind_ != Projection::Planar) u = isOnAxis(local) ? 0 : std::atan2(x, -z) / (2 * std::numbers::pi);
  if (kind_ == Projection::Spherical) v = -std::atan2(y, std::hypot(x, z)) / std::numbers::pi;
  return {static_cast<float>(0.5 + u), static_cast<float>(0.5 + v)};
}

std::array<Uv, 3> Projector::projectTriangle(const std::array<Position, 3>& corners) const {
  std::array<Uv, 3> uvs = {project(corners[0]), project(corners[1]), project(corners[2])};
  if (kind_ == Projection::Planar) return uvs;

  std::array<bool, 3> onAxis{};
  float first = 0;
  float sum = 0;
  int count = 0;
  for (size_t i = 0; i < uvs.size(); ++i) {
    onAxis[i] = isOnAxis(toLocal(corners[i]));
    if (onAxis[i]) continue;
    if (count++ == 0) first = uvs[i][0];
    uvs[i][0] -= std::round(uvs[i][0] - first);
    sum += uvs[i][0];
  }
  if (count == 0) return uvs;
  // Whole turns are taken off, so that a triangle that only touches the seam stays within [0, 1].
  const float mean = sum / count;
  for (size_t i = 0; i < uvs.size(); ++i) uvs[i][0] = (onAxis[i] ? mean : uvs[i][0]) - std::floor(mean);
  return uvs;
}

Box boundingBox(std::span<const Position> positions) {
  if (positions.empty()) failInvalid("There are no positions to fit a box to.");
  Position low = positions.front();
  Position high = low;
  for (const Position& position : positions) {
    requireFinite(position, "A position");
    for (size_t i = 0; i < position.size(); ++i) {
      low[i] = std::min(low[i], position[i]);
      high[i] = std::max(high[i], position[i]);
    }
  }
  Box box{};
  for (size_t i = 0; i < low.size(); ++i) {
    const float half = high[i] / 2 - low[i] / 2;
    box.center[i] = low[i] + half;
    box.halfSize[i] = half > 0 ? half : 1;
  }
  return box;
}

}  // namespace weft::image
