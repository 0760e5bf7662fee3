// The processor's clock, for timestamp queries.
#include "core/query.h"

#include <chrono>

namespace weft::core {

uint64_t hostTimestamp() {
  static_assert(kTimestampsPerSecond == std::nano::den);
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace weft::core
