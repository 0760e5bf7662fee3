// Compiled routines, shared between the pipelines that need the same one.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "base/hash.h"
#include "cpu/jit/compiler.h"

namespace weft::cpu {

/// A routine that is compiled when a draw first needs it, by whichever worker gets to it.
class LazyRoutine {
 public:
  explicit LazyRoutine(std::function<jit::Routine()> generate) : generate_(std::move(generate)) {}

  bool isCompiled() const { return compiled_.load(std::memory_order_acquire); }
  void compile();
  /// Empty until compile() has returned.
  const jit::Routine& routine() const { return routine_; }

 private:
  std::function<jit::Routine()> generate_;
  std::mutex mutex_;
  std::atomic<bool> compiled_ = false;
  jit::Routine routine_;
};

/// Thread-safe. A routine lives as long as a pipeline holds it.
class RoutineCache {
 public:
  /// `key` stands for all that `generate` depends on.
  std::shared_ptr<LazyRoutine> get(const Hash& key, std::function<jit::Routine()> generate);

 private:
  std::mutex mutex_;
  std::unordered_map<Hash, std::weak_ptr<LazyRoutine>, Hash::Hasher> routines_;
  size_t sizeAfterSweep_ = 0;
};

}  // namespace weft::cpu
