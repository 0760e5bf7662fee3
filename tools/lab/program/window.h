// The lab's window.
#pragma once

#include "lab/program/renderer.h"

namespace weft::lab {

/// Returns when the user closes it, having printed the command line of the last settings.
void runWindow(Renderer& renderer, const Settings& settings);

}  // namespace weft::lab
