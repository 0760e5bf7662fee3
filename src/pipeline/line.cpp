// The diamond-exit rule, in exact integer arithmetic.
#include "pipeline/line.h"

#include <algorithm>
#include <cstdlib>

namespace weft::pipeline {
namespace {

constexpr int32_t kHalfPixel = kSubPixels / 2;

int32_t center(int32_t pixel) { return pixel * kSubPixels + kHalfPixel; }

/// The two lower edges and the bottom corner are inside, and for a y-major line so is the right corner.
bool inDiamond(const ScreenPosition& point, int32_t x, int32_t y, bool xMajor) {
  const int32_t dx = point.x - center(x);
  const int32_t dy = point.y - center(y);
  const int32_t distance = std::abs(dx) + std::abs(dy);
  return distance < kHalfPixel || (distance == kHalfPixel && (dy > 0 || (!xMajor && dx == kHalfPixel)));
}

int64_t ceilDivide(int64_t dividend, int64_t divisor) {
  const bool truncatedDown = dividend % divisor != 0 && (dividend < 0) == (divisor < 0);
  return dividend / divisor + (truncatedDown ? 1 : 0);
}

}  // namespace

bool isXMajor(const ScreenPosition& start, const ScreenPosition& end) {
  return std::abs(end.x - start.x) >= std::abs(end.y - start.y);
}

// Along the major axis u, the unbounded line meets exactly one diamond in each column: the one whose span
// (v, v + 1] holds it at the column's centre. The segment leaves that diamond if it reaches it and does not
// end in it.
void rasterizeLine(const ScreenPosition& start, const ScreenPosition& end, const core::Rect& bounds,
                   const std::function<void(int32_t, int32_t)>& visit) {
  const bool xMajor = isXMajor(start, end);
  const auto [startU, startV] = xMajor ? std::pair(start.x, start.y) : std::pair(start.y, start.x);
  const auto [endU, endV] = xMajor ? std::pair(end.x, end.y) : std::pair(end.y, end.x);
  const int64_t deltaU = endU - startU;
  const int64_t deltaV = endV - startV;
  if (deltaU == 0) return;

  const int32_t lowU = std::min(startU, endU);
  const int32_t highU = std::max(startU, endU);
  // An end on a pixel boundary can lie in the diamond of the pixel before it.
  const int32_t first = std::max((lowU - 1) >> kSubPixelBits, xMajor ? bounds.left : bounds.top);
  const int32_t last = std::min(highU >> kSubPixelBits, (xMajor ? bounds.right : bounds.bottom) - 1);
  for (int32_t u = first; u <= last; ++u) {
    const int64_t scaledV = startV * deltaU + (center(u) - startU) * deltaV;
    const auto v = static_cast<int32_t>(ceilDivide(scaledV, deltaU * kSubPixels) - 1);
    const int32_t x = xMajor ? u : v;
    const int32_t y = xMajor ? v : u;
    if (x < bounds.left || x >= bounds.right || y < bounds.top || y >= bounds.bottom) continue;
    const bool reaches = (lowU <= center(u) && center(u) <= highU) || inDiamond(start, x, y, xMajor);
    if (reaches && !inDiamond(end, x, y, xMajor)) visit(x, y);
  }
}

}  // namespace weft::pipeline
