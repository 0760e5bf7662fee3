#include "pipeline/tessellator_axis.h"

#include <bit>

namespace weft::pipeline {

namespace {

constexpr TessellatorFixed kOne = kTessellatorOne;
constexpr TessellatorFixed kHalf = kOne / 2;

TessellatorFixed segmentLength(uint32_t segments) { return (kOne + segments / 2) / segments; }

/// The point that splits when half of an axis grows beyond `segments`, the middle one aside. This is the
/// ruler function: from a power of two on, each point that existed then splits in turn, from the outside in.
uint32_t splittingPoint(uint32_t segments) {
  return segments == 0 ? 0 : 2 * (segments - std::bit_floor(segments)) + 1;
}

}  // namespace

TessellationAxis::TessellationAxis(TessellatorFixed factor, bool odd) {
  // The factor lies between two even divisions, two segments apart. Each point is a blend of its places in
  // them, and the two points of a split share one place in the coarser.
  const uint32_t middle = odd ? 1 : 0;
  const TessellatorFixed segmentsInHalf = (factor + 1) / 2 - middle * kHalf;
  const uint32_t coarse = segmentsInHalf / kOne;
  const TessellatorFixed blend = segmentsInHalf % kOne;
  const uint32_t fine = coarse + (blend != 0 ? 1 : 0);
  const uint32_t split = blend != 0 ? splittingPoint(coarse) : fine;
  const uint64_t coarseLength = segmentLength(2 * coarse + middle);
  const uint64_t fineLength = segmentLength(2 * fine + middle);

  segments_ = 2 * fine + middle;
  for (uint32_t point = 0; point <= fine; ++point) {
    const uint32_t parent = point > split ? point - 1 : point;
    const uint64_t sum = parent * coarseLength * (kOne - blend) + point * fineLength * blend;
    positions_[point] = static_cast<TessellatorFixed>((sum + kHalf) / kOne);
    positions_[segments_ - point] = kOne - positions_[point];
  }
  if (!odd) positions_[fine] = kHalf;
}

}  // namespace weft::pipeline
