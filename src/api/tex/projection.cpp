// The public calls for UV projections.
#include "image/projection.h"

#include <weft/projection.h>

#include "api/tex/bridge.h"

namespace weft::uv {
namespace {

using DirectX::XMFLOAT2;
using DirectX::XMFLOAT3;

image::Position toPosition(const XMFLOAT3& point) { return {point.x, point.y, point.z}; }

image::Projector toProjector(const Projector& projector) {
  return {static_cast<image::Projection>(projector.projection), toPosition(projector.center),
          toPosition(projector.halfSize)};
}

void requireArrays(const XMFLOAT3* positions, size_t count, const XMFLOAT2* uvs) {
  if (count == 0) return;
  tex::requireNonNull(positions, "array of positions");
  tex::requireNonNull(uvs, "array of coordinates");
}

}  // namespace

HRESULT FitProjector(const XMFLOAT3* positions, size_t count, Projector& projector) noexcept {
  return tex::guard("FitProjector", [&] {
    tex::requireNonNull(positions, "array of positions");
    std::vector<image::Position> all(count);
    for (size_t i = 0; i < count; ++i) all[i] = toPosition(positions[i]);
    const image::Box box = image::boundingBox(all);
    projector.center = {box.center[0], box.center[1], box.center[2]};
    projector.halfSize = {box.halfSize[0], box.halfSize[1], box.halfSize[2]};
  });
}

HRESULT ProjectPoints(const Projector& projector, const XMFLOAT3* positions, size_t count,
                      XMFLOAT2* uvs) noexcept {
  return tex::guard("ProjectPoints", [&] {
    requireArrays(positions, count, uvs);
    const image::Projector own = toProjector(projector);
    for (size_t i = 0; i < count; ++i) {
      const auto [u, v] = own.project(toPosition(positions[i]));
      uvs[i] = {u, v};
    }
  });
}

HRESULT ProjectTriangles(const Projector& projector, const XMFLOAT3* corners, size_t count,
                         XMFLOAT2* uvs) noexcept {
  return tex::guard("ProjectTriangles", [&] {
    requireArrays(corners, count, uvs);
    if (count % 3 != 0) failInvalid("There are {} corners, which is not a multiple of 3.", count);
    const image::Projector own = toProjector(projector);
    for (size_t i = 0; i < count; i += 3) {
      const std::array<image::Uv, 3> triangle = own.projectTriangle(
          {toPosition(corners[i]), toPosition(corners[i + 1]), toPosition(corners[i + 2])});
      for (size_t c = 0; c < triangle.size(); ++c) uvs[i + c] = {triangle[c][0], triangle[c][1]};
    }
  });
}

}  // namespace weft::uv
