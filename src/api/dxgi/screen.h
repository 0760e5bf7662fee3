// Where presented frames go: to the window, and to "weft run".
#pragma once

#include "core/resource.h"
#include "platform/window.h"

namespace weft::dxgi {

/// Counts a presented frame, and says whether "weft run" wants it.
bool countForCapture();

/// Shows the top-left `size` texels of a picture that has a display format, and reports any failure.
void showFrame(core::Format format, core::ConstTexels texels, platform::Extent size, platform::Window& window,
               bool captured) noexcept;

}  // namespace weft::dxgi
