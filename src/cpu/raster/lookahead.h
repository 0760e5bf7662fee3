// Fetches a tile's primitives and vertices into the cache before set-up needs them. For kernels only.
//
// The geometry stages made them long before, and perhaps on another core.
#pragma once

#include <algorithm>
#include <span>

#include "cpu/geometry/chunk.h"

namespace weft::cpu {

class Lookahead {
 public:
  void start(std::span<const Segment* const> segments) {
    segments_ = segments;
    next_ = end_ = nullptr;
    advance(kDistance);
  }

  /// To be called with the number of primitives that are about to be set up.
  void advance(uint32_t count) {
    while (count != 0 && (next_ != end_ || enterSegment())) {
      const auto run = static_cast<uint32_t>(std::min<ptrdiff_t>(count, end_ - next_));
      __builtin_prefetch(next_ + 2 * kDistance);
      for (const Primitive& primitive : std::span(next_, run)) {
#pragma GCC unroll 3
        for (const uint16_t vertex : primitive.vertices) __builtin_prefetch(vertices_[vertex]);
      }
      next_ += run;
      count -= run;
    }
  }

 private:
  static constexpr uint32_t kDistance = 16;

  bool enterSegment() {
    if (segments_.empty()) return false;
    if (segments_.size() > 4) {
      __builtin_prefetch(segments_[4]);
      __builtin_prefetch(segments_[2]->primitives);
      __builtin_prefetch(segments_[2]->draw);
    }
    const Segment& segment = *segments_.front();
    segments_ = segments_.subspan(1);
    vertices_ = segment.vertices;
    next_ = segment.primitives;
    end_ = next_ + segment.primitiveCount;
    return true;
  }

  std::span<const Segment* const> segments_;  ///< Those not yet entered.
  Vertices vertices_;
  const Primitive* next_ = nullptr;
  const Primitive* end_ = nullptr;
};

}  // namespace weft::cpu
