// Tells Debian's lavapipe, of Mesa 25.0, from later ones.
#pragma once

#include "support/renderer.h"

namespace weft::test {

/// Direct3D shows no driver's version, but the later ones have eight samples.
inline bool onOldLavapipe(const Renderer& renderer) {
  UINT levels = 0;
  check(renderer.device->CheckMultisampleQualityLevels(DXGI_FORMAT_R8G8B8A8_UNORM, 8, &levels));
  return levels == 0 && onLavapipe();
}

}  // namespace weft::test
