// A compute pipeline as the CPU adapter runs it, and the spreading of its groups over the workers.
#pragma once

#include <vector>

#include "base/worker_pool.h"
#include "core/commands.h"
#include "core/pipeline.h"
#include "cpu/routine_cache.h"
#include "cpu/shader/emitter.h"

namespace weft::cpu {

struct GroupPlan;

class ComputePipeline final : public core::ComputePipeline {
 public:
  ComputePipeline(core::ComputePipelineDesc description, RoutineCache& cache, uint32_t width);

  const GroupPlan& plan() const { return *plan_; }
  LazyRoutine& routine() const { return *routine_; }
  std::span<const SampleSiteDesc> sites() const { return sites_; }

 private:
  std::shared_ptr<const GroupPlan> plan_;
  std::shared_ptr<LazyRoutine> routine_;
  std::vector<SampleSiteDesc> sites_;
};

class Dispatcher {
 public:
  explicit Dispatcher(WorkerPool& pool) : pool_(pool), memory_(pool.threadCount()) {}

  /// Runs all the groups, and returns how many invocations that was. Throws Error if the shader times out.
  uint64_t run(const core::Dispatch& dispatch, const StageBindings& bindings);

 private:
  struct alignas(64) CacheLine {
    std::array<uint8_t, 64> bytes;
  };

  WorkerPool& pool_;
  std::vector<std::vector<CacheLine>> memory_;  ///< Of the group that each worker runs.
};

}  // namespace weft::cpu
