#include "cpu/compute/dispatcher.h"

#include <algorithm>
#include <cstring>

#include "cpu/compute/compute_routine.h"
#include "cpu/jit/float_mode.h"
#include "cpu/timeout.h"

namespace weft::cpu {
namespace {

/// Enough to even out the workers' loads. Long batches keep workers off one another's cache lines.
constexpr uint64_t kBatchesPerWorker = 16;

}  // namespace

ComputePipeline::ComputePipeline(core::ComputePipelineDesc description, RoutineCache& cache, uint32_t width)
    : core::ComputePipeline(std::move(description)),
      plan_(std::make_shared<GroupPlan>(desc().shader->program(), width)),
      sites_(sampleSites(desc().shader->program())) {
  HashBuilder key;
  key.add(shader::Stage::Compute, desc().shader->hash());
  // The generator holds the shader, as another pipeline may be the one to run it.
  routine_ = cache.get(key.finish(),
                       [shader = desc().shader, plan = plan_] { return compileComputeRoutine(*plan); });
}

uint64_t Dispatcher::run(const core::Dispatch& dispatch, const StageBindings& bindings) {
  const auto& pipeline = static_cast<const ComputePipeline&>(*dispatch.pipeline);
  const GroupPlan& plan = pipeline.plan();
  pipeline.routine().compile();
  auto* const entry = pipeline.routine().routine().entry<ComputeEntry>();

  const uint64_t columns = dispatch.groups[0], rows = dispatch.groups[1];
  const uint64_t groupCount = columns * rows * dispatch.groups[2];
  const uint64_t batchCount = std::min(groupCount, kBatchesPerWorker * pool_.threadCount());
  pool_.forEach(batchCount, [&](uint32_t batch, uint32_t worker) {
    std::vector<CacheLine>& lines = memory_[worker];
    lines.resize(std::max(lines.size(), plan.memoryBytes() / sizeof(CacheLine) + 1));
    auto* memory = reinterpret_cast<uint8_t*>(lines.data());

    const uint64_t first = groupCount * batch / batchCount, end = groupCount * (batch + 1) / batchCount;
    uint32_t x = first % columns, y = first / columns % rows, z = first / columns / rows;
    const jit::FloatMode mode;
    for (uint64_t group = first; group < end; ++group) {
      // What a shader reads before it writes then does not depend on which worker runs it.
      if (plan.shared.byteCount() != 0) std::memset(memory, 0, plan.shared.byteCount());
      checkInTime(entry(&bindings, memory, x, y, z), bindings, "compute");
      if (++x < columns) continue;
      x = 0;
      if (++y < rows) continue;
      y = 0;
      ++z;
    }
  });
  return groupCount * plan.threadCount;
}

}  // namespace weft::cpu
