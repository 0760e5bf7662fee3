// This program's operator new, which counts, and fails when it is told to.
#pragma once

#include <cstdint>
#include <iosfwd>

#include "base/testing/sanitized.h"

namespace weft::test {

/// What all threads have allocated and not yet freed.
int64_t liveAllocations();

enum class Shortage : uint8_t { Passing, Lasting };
std::ostream& operator<<(std::ostream& stream, Shortage shortage);

/// While it lives, the allocation that follows `granted` others fails, on whichever thread; in a lasting
/// shortage so do all after it.
class FailingAllocation {
 public:
  FailingAllocation(int64_t granted, Shortage shortage);
  FailingAllocation(const FailingAllocation&) = delete;
  FailingAllocation& operator=(const FailingAllocation&) = delete;
  ~FailingAllocation();

  static bool hasFailed();
};

}  // namespace weft::test
