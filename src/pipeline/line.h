// Aliased lines (§3.4.3).
#pragma once

#include <functional>

#include "pipeline/viewport.h"

namespace weft::pipeline {

/// Whether a line advances by columns, and so is interpolated along x: a pixel's share of the end vertex is
/// the position of its centre between the two ends on that axis. Otherwise all of that holds for y.
bool isXMajor(const ScreenPosition& start, const ScreenPosition& end);

/// Calls `visit(x, y)` for each pixel inside `bounds` whose diamond the line leaves, in time proportional to
/// the size of `bounds` at most.
void rasterizeLine(const ScreenPosition& start, const ScreenPosition& end, const core::Rect& bounds,
                   const std::function<void(int32_t, int32_t)>& visit);

}  // namespace weft::pipeline
