// The scenes that are built like the frames of real programs. sceneRecipes() describes each.
#pragma once

#include "scene.h"

namespace weft::bench {

Scene shadowScene();
Scene bloomScene();
Scene multisampleScene();
Scene srgbScene();
Scene bc7Scene();
Scene foliageScene();
Scene computeScene();
Scene imguiScene();

}  // namespace weft::bench
