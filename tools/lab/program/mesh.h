// The shapes, the user's model, and the camera that looks at them.
#pragma once

#include <DirectXMath.h>

#include "lab/settings.h"

namespace weft::lab {

/// A triangle list without indices, within a box from -1 to 1. Front faces run clockwise.
struct Mesh {
  std::vector<DirectX::XMFLOAT3> positions;
  std::vector<DirectX::XMFLOAT2> uvs;
  bool closed = false;  ///< Its back faces cannot be seen.
};

/// Throws Error if the model cannot be read, or lacks the UVs that are asked for.
Mesh makeMesh(const MeshSettings& settings);

/// From the mesh's space to clip space, column after column.
std::array<float, 16> cameraMatrix(const Settings& settings);

}  // namespace weft::lab
