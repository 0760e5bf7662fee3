#include "cpu/routine_cache.h"

#include "cpu/jit/cached.h"

namespace weft::cpu {

void LazyRoutine::compile() {
  const std::lock_guard lock(mutex_);
  if (isCompiled()) return;
  routine_ = generate_();
  generate_ = nullptr;
  compiled_.store(true, std::memory_order_release);
}

std::shared_ptr<LazyRoutine> RoutineCache::get(const Hash& key, std::function<jit::Routine()> generate) {
  const std::lock_guard lock(mutex_);
  if (routines_.size() > 2 * sizeAfterSweep_) {
    std::erase_if(routines_, [](const auto& entry) { return entry.second.expired(); });
    sizeAfterSweep_ = routines_.size();
  }
  std::weak_ptr<LazyRoutine>& entry = routines_[key];
  std::shared_ptr<LazyRoutine> routine = entry.lock();
  if (!routine) {
    routine = std::make_shared<LazyRoutine>(
        [key, generate = std::move(generate)] { return jit::cached(key, generate); });
    entry = routine;
  }
  return routine;
}

}  // namespace weft::cpu
