#include "cpu/jit/backlog.h"

#include <algorithm>

#include "cpu/jit/object.h"

namespace weft::cpu::jit {
namespace {

thread_local Backlog* currentBacklog = nullptr;

}  // namespace

Deferral::Deferral(Backlog& backlog) : outer_(std::exchange(currentBacklog, &backlog)) {}

Deferral::~Deferral() { currentBacklog = outer_; }

void DeferredRoutine::compile() {
  if (routine_) return;
  routine_ = generate_();
  address_ = routine_.address();
}

const void* DeferredRoutine::compileOrDefer() {
  if (currentBacklog == nullptr) {
    compile();
    return address_;
  }
  if (!jump_) jump_ = makeJump(&address_);
  if (std::ranges::find(*currentBacklog, this) == currentBacklog->end()) currentBacklog->push_back(this);
  return jump_.address();
}

}  // namespace weft::cpu::jit
