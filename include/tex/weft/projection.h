// Texture coordinates from positions, for meshes that have none. These calls are Weft's own; link weft-tex.
//
// Space is left-handed with y up. Seen from -z, the picture is upright with its middle in front.
// A call that fails returns E_INVALIDARG and says why on standard error.
#pragma once

#include <DirectXMath.h>
#include <windows.h>

#include <cstddef>
#include <cstdint>

#pragma GCC visibility push(default)
namespace weft::uv {

/// With (x, y, z) = (position - center) / halfSize:
enum class Projection : uint8_t {
  Planar,       ///< u = (1 + x) / 2, v = (1 - y) / 2.
  Cylindrical,  ///< u = 1/2 + atan2(x, -z) / 2 pi, v = (1 - y) / 2.
  Spherical,    ///< The same u, v = acos(y / length) / pi.
};

struct Projector {
  Projection projection = Projection::Planar;
  DirectX::XMFLOAT3 center = {0, 0, 0};
  DirectX::XMFLOAT3 halfSize = {1, 1, 1};  ///< Positive.
};

/// Sets the centre and half size to those of the positions' bounding box. A flat side gets a half size of 1.
HRESULT FitProjector(const DirectX::XMFLOAT3* positions, size_t count, Projector& projector) noexcept;

/// Writes `count` coordinates. Positions must be finite. On the y axis, u is 0.5.
HRESULT ProjectPoints(const Projector& projector, const DirectX::XMFLOAT3* positions, size_t count,
                      DirectX::XMFLOAT2* uvs) noexcept;

/// The same for a triangle list without indices, so `count` is a multiple of 3, and with no seam: u takes the
/// short way round each triangle, and so may pass 0 or 1. Sample with WRAP in u. A corner on the y axis takes
/// the mean u of the others.
HRESULT ProjectTriangles(const Projector& projector, const DirectX::XMFLOAT3* corners, size_t count,
                         DirectX::XMFLOAT2* uvs) noexcept;

}  // namespace weft::uv
#pragma GCC visibility pop
