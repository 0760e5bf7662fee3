// The main measurement: one scene's frame time and picture on every side.
#pragma once

#include "options.h"
#include "report.h"

namespace weft::bench {

/// Throws std::runtime_error if Direct3D 11 and 12 draw different bytes.
SceneResult measureSpeed(const SceneRecipe& recipe, const Options& options);

/// XXH3's 64 bits over the RGBA bytes, in hexadecimal.
std::string hashOf(const sample::Image& picture);

}  // namespace weft::bench
