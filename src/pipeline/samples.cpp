#include "pipeline/samples.h"

#include <algorithm>
#include <cmath>

#include "base/bits.h"
#include "core/multisample.h"
#include "pipeline/line.h"

namespace weft::pipeline {
namespace {

constexpr int32_t kHalfPixel = kSubPixels / 2;
constexpr double kHalfLineWidth = 0.7 * kSubPixels;

struct Corner {
  int64_t x;
  int64_t y;
};

/// Clockwise on the screen.
using Quadrilateral = std::array<Corner, 4>;

bool covers(const Quadrilateral& corners, int64_t x, int64_t y) {
  for (size_t i = 0; i < corners.size(); ++i) {
    const Corner& from = corners[i];
    const Corner& to = corners[(i + 1) % corners.size()];
    const int64_t perX = from.y - to.y;
    const int64_t perY = to.x - from.x;
    const bool topLeft = perX > 0 || (perX == 0 && perY > 0);
    if (perX * (x - from.x) + perY * (y - from.y) < (topLeft ? 0 : 1)) return false;
  }
  return true;
}

void rasterize(const Quadrilateral& corners, uint32_t sampleCount, const core::Rect& bounds,
               const SampleVisitor& visit) {
  const auto [left, right] = std::minmax({corners[0].x, corners[1].x, corners[2].x, corners[3].x});
  const auto [top, bottom] = std::minmax({corners[0].y, corners[1].y, corners[2].y, corners[3].y});
  const auto pixel = [](int64_t snapped) { return static_cast<int32_t>(snapped >> kSubPixelBits); };
  const std::span<const SampleOffset> offsets = sampleOffsets(sampleCount);
  for (int32_t y = std::max(pixel(top), bounds.top); y <= std::min(pixel(bottom), bounds.bottom - 1); ++y) {
    for (int32_t x = std::max(pixel(left), bounds.left); x <= std::min(pixel(right), bounds.right - 1); ++x) {
      uint32_t samples = 0;
      for (uint32_t i = 0; i < sampleCount; ++i) {
        samples |= covers(corners, x * kSubPixels + kHalfPixel + offsets[i].x,
                          y * kSubPixels + kHalfPixel + offsets[i].y)
                   << i;
      }
      if (samples != 0) visit(x, y, samples);
    }
  }
}

void rasterizeAntialiased(const ScreenPosition& start, const ScreenPosition& end, uint32_t sampleCount,
                          const core::Rect& bounds, const SampleVisitor& visit) {
  const auto [left, right] = std::minmax(start.x, end.x);
  const auto [top, bottom] = std::minmax(start.y, end.y);
  const int32_t lastRow = std::min((bottom >> kSubPixelBits) + 1, bounds.bottom - 1);
  const int32_t lastColumn = std::min((right >> kSubPixelBits) + 1, bounds.right - 1);
  for (int32_t y = std::max((top >> kSubPixelBits) - 1, bounds.top); y <= lastRow; ++y) {
    for (int32_t x = std::max((left >> kSubPixelBits) - 1, bounds.left); x <= lastColumn; ++x) {
      if (lineCoverage(start, end, x, y) != 0) visit(x, y, lowBits(sampleCount));
    }
  }
}

constexpr SampleOffset sixteenths(int32_t x, int32_t y) { return {x * kSubPixels / 16, y * kSubPixels / 16}; }

}  // namespace

std::span<const SampleOffset> sampleOffsets(uint32_t count) {
  static constexpr auto kPatterns = [] {
    std::array<SampleOffset, core::kSamplePatterns.size()> offsets{};
    std::ranges::transform(core::kSamplePatterns, offsets.begin(),
                           [](const auto& at) { return sixteenths(at[0], at[1]); });
    return offsets;
  }();
  return std::span(kPatterns).subspan(count - 1, count);
}

void rasterizePoint(const ScreenPosition& at, uint32_t sampleCount, const core::Rect& bounds,
                    const SampleVisitor& visit) {
  const int64_t left = at.x - kHalfPixel;
  const int64_t top = at.y - kHalfPixel;
  rasterize({{{left, top},
              {left + kSubPixels, top},
              {left + kSubPixels, top + kSubPixels},
              {left, top + kSubPixels}}},
            sampleCount, bounds, visit);
}

uint32_t lineCoverage(const ScreenPosition& start, const ScreenPosition& end, int32_t x, int32_t y) {
  const double lineX = end.x - start.x;
  const double lineY = end.y - start.y;
  const double length = std::sqrt(lineX * lineX + lineY * lineY);
  if (length == 0) return 0;
  const double pixelX = x * kSubPixels + kHalfPixel - start.x;
  const double pixelY = y * kSubPixels + kHalfPixel - start.y;
  const double across = kSubPixels - std::abs(pixelX * lineY - pixelY * lineX) / length;
  const double position = (pixelX * lineX + pixelY * lineY) / length;
  const double along = std::min(position + kHalfPixel, length) - std::max(position - kHalfPixel, 0.0);
  return across > 0 && along > 0 ? std::lround(across * along / kSubPixels) : 0;
}

void rasterizeLine(const ScreenPosition& start, const ScreenPosition& end, const core::RasterizerState& state,
                   uint32_t sampleCount, const core::Rect& bounds, const SampleVisitor& visit) {
  if (antialiasesLines(state)) return rasterizeAntialiased(start, end, sampleCount, bounds, visit);
  if (!state.multisample) {
    rasterizeLine(start, end, bounds, [&](int32_t x, int32_t y) { visit(x, y, lowBits(sampleCount)); });
    return;
  }
  const double alongX = end.x - start.x;
  const double alongY = end.y - start.y;
  if (alongX == 0 && alongY == 0) return;
  const double scale = kHalfLineWidth / std::sqrt(alongX * alongX + alongY * alongY);
  const int64_t x = std::lround(alongY * scale);
  const int64_t y = std::lround(-alongX * scale);
  rasterize({{{start.x + x, start.y + y},
              {end.x + x, end.y + y},
              {end.x - x, end.y - y},
              {start.x - x, start.y - y}}},
            sampleCount, bounds, visit);
}

}  // namespace weft::pipeline
