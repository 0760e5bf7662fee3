// One bound on the time and the memory of a whole compilation.
//
// Small sources can ask for much: macros and calls double at each level, and one name can stand for a hundred
// thousand components. So whatever loops over more than its own few tokens says what that costs, in steps. A
// step is about a nanosecond, and a byte that is kept costs at least one and a half. Steps are counted, not
// timed, so a source is refused on every machine or on none.
#pragma once

#include "hlsl/diagnostics.h"

namespace weft::hlsl {

/// While it lives, this thread's work is charged to it. An include handler may start another meanwhile.
class Budget {
 public:
  Budget(uint64_t steps, std::string_view file);
  ~Budget();
  Budget(const Budget&) = delete;
  Budget& operator=(const Budget&) = delete;

 private:
  friend void spend(uint64_t steps);
  friend void spend(uint64_t steps, const Location& location);
  friend void beginActivity(std::string_view activity);
  friend uint64_t stepsSpent();

  Budget* outer_;
  uint64_t limit_;
  uint64_t spent_ = 0;
  Location location_;
  std::string_view activity_;
};

/// Throws CompileError once the budget is gone, at the last location given. Does nothing without a Budget.
void spend(uint64_t steps);
void spend(uint64_t steps, const Location& location);

/// Names what is being done, as in "expanding macros", for that error.
void beginActivity(std::string_view activity);

uint64_t stepsSpent();

// What the commonest operations cost.
inline constexpr uint64_t kAllocationSteps = 40;  ///< A small vector or string.
inline constexpr uint64_t kEntrySteps = 150;      ///< A new entry in a map or a set.

}  // namespace weft::hlsl
