// Routines whose address is wanted before their code, so that many can be compiled at once on several
// threads.
#pragma once

#include <utility>
#include <vector>

#include "cpu/jit/compiler.h"

namespace weft::cpu::jit {

class DeferredRoutine;
using Backlog = std::vector<DeferredRoutine*>;

/// While it exists, routines that its thread asks for join the backlog instead of being compiled. The
/// backlog's owner compiles them before it runs any code that may call them.
class Deferral {
 public:
  explicit Deferral(Backlog& backlog);
  Deferral(const Deferral&) = delete;
  Deferral& operator=(const Deferral&) = delete;
  ~Deferral();

 private:
  Backlog* outer_;
};

/// One thread uses it at a time.
class DeferredRoutine {
 public:
  explicit DeferredRoutine(std::function<Routine()> generate) : generate_(std::move(generate)) {}
  DeferredRoutine(const DeferredRoutine&) = delete;
  DeferredRoutine& operator=(const DeferredRoutine&) = delete;

  /// Under a Deferral, and until the routine is compiled, this is the address of a jump to where it will be.
  const void* address() { return address_ != nullptr ? address_ : compileOrDefer(); }
  void compile();

 private:
  const void* compileOrDefer();

  std::function<Routine()> generate_;
  Routine routine_;
  Routine jump_;
  const void* address_ = nullptr;
};

}  // namespace weft::cpu::jit
