// The samples of a multisampled pixel, and the primitives whose coverage of them is found a pixel at a time.
//
// Both adapters also agree on this. An attribute is evaluated at the pixel's centre, at its centroid (§3.5.5)
// or at the sample. Depth is evaluated at each sample. An aliased line covers all the samples of its pixels.
#pragma once

#include <functional>
#include <span>

#include "pipeline/viewport.h"

namespace weft::pipeline {

/// From the pixel's centre, in 1/256 pixel, with y downward.
struct SampleOffset {
  int32_t x;
  int32_t y;
};

/// The standard pattern (§19.2.4) of 1, 2, 4, 8 or 16 samples.
std::span<const SampleOffset> sampleOffsets(uint32_t count);

// Alpha to coverage keeps the lowest floor(saturate(alpha) * count + 0.5) samples (§17.18).

/// Gets a pixel, and a bit for each of its samples that is covered; never none.
using SampleVisitor = std::function<void(int32_t x, int32_t y, uint32_t samples)>;

/// A point is a square of one pixel under the top-left rule (§3.4.6).
void rasterizePoint(const ScreenPosition& at, uint32_t sampleCount, const core::Rect& bounds,
                    const SampleVisitor& visit);

inline bool antialiasesLines(const core::RasterizerState& state) {
  return state.antialiasedLines && !state.multisample;
}

/// What an antialiased line multiplies the alpha of output 0 by at a pixel (§3.4.4), in 256ths: how much of a
/// pixel's width the line covers across its direction, times how much of it along.
uint32_t lineCoverage(const ScreenPosition& start, const ScreenPosition& end, int32_t x, int32_t y);

/// A line as the state asks for it: a rectangle 1.4 pixels wide if `multisample` is set (§3.4.5), else
/// antialiased or aliased, which both cover whole pixels. An aliased line is interpolated along its major
/// axis, and the others along their length (§3.5.4.1). None touches a pixel more than one away from its ends'
/// box.
void rasterizeLine(const ScreenPosition& start, const ScreenPosition& end, const core::RasterizerState& state,
                   uint32_t sampleCount, const core::Rect& bounds, const SampleVisitor& visit);

}  // namespace weft::pipeline
