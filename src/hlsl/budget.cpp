// Counts the steps of the compilation that this thread is running.
#include "hlsl/budget.h"

#include <utility>

namespace weft::hlsl {
namespace {

// The rules of types and of the intermediate form are free functions, and they cost the most.
thread_local Budget* current = nullptr;

}  // namespace

Budget::Budget(uint64_t steps, std::string_view file)
    : outer_(std::exchange(current, this)), limit_(steps), location_{file} {}

Budget::~Budget() { current = outer_; }

void spend(uint64_t steps) {
  Budget* budget = current;
  if (!budget) return;
  budget->spent_ += steps;
  if (budget->spent_ <= budget->limit_) return;
  error(budget->location_, Code::LimitExceeded, "compiling takes more than {} steps; they ran out while {}",
        budget->limit_, budget->activity_);
}

void spend(uint64_t steps, const Location& location) {
  if (current && !location.file.empty()) current->location_ = location;
  spend(steps);
}

void beginActivity(std::string_view activity) {
  if (current) current->activity_ = activity;
}

uint64_t stepsSpent() { return current ? current->spent_ : 0; }

}  // namespace weft::hlsl
