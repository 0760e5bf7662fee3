// Text on a picture.
#pragma once

#include <string_view>

#include "common/image.h"

namespace sample {

/// Writes one line of ASCII in DejaVu Sans. `x` is its left edge, `baseline` the row that the letters stand
/// on, and `height` its size in pixels. Throws std::runtime_error, naming the package, when the font is
/// absent.
void drawCaption(Image& image, std::string_view text, int x, int baseline, float height, Rgba color);

}  // namespace sample
