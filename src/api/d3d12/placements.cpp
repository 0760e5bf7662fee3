// Keeping each page's end up to date. A buffer also reaches the page that starts at its end, so that an empty
// range may lie there.
#include "api/d3d12/placements.h"

#include <algorithm>

namespace weft::d3d12 {

void Placements::add(Place place) {
  const std::lock_guard lock(mutex_);
  places_.insert(std::ranges::upper_bound(places_, place.start, {}, &Place::start), place);
  for (uint32_t page = place.start / kPageBytes; page <= place.end / kPageBytes; ++page)
    ends_[page].store(std::max(ends_[page].load(), place.end), std::memory_order_relaxed);
}

void Placements::remove(Place place) noexcept {
  const std::lock_guard lock(mutex_);
  places_.erase(std::ranges::find(places_, place));
  auto next = places_.begin();
  uint32_t furthest = 0;
  for (uint32_t page = place.start / kPageBytes; page <= place.end / kPageBytes; ++page) {
    const uint32_t start = page * kPageBytes;
    for (; next != places_.end() && next->start <= start; ++next) furthest = std::max(furthest, next->end);
    ends_[page].store(furthest >= start ? furthest : 0, std::memory_order_relaxed);
  }
}

}  // namespace weft::d3d12
