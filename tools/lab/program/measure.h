// What each filter costs, and how far it is from the supersampled picture.
#pragma once

#include "lab/program/renderer.h"

namespace weft::lab {

/// A table with a line for each filter at its defaults, then one for each side as it is set. It leaves
/// another picture in the renderer.
std::string measureFilters(Renderer& renderer, Settings settings);

}  // namespace weft::lab
