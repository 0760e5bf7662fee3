// The routine that runs one thread group of a compute shader.
#pragma once

#include "cpu/compute/regions.h"
#include "cpu/jit/compiler.h"
#include "cpu/shader/shared_memory.h"

namespace weft::cpu {

/// How a group's threads are run, a vector of consecutive ones at a time, and what they keep in memory.
struct GroupPlan {
  /// The program outlives the plan. Throws Error if it is too large.
  GroupPlan(const shader::Program& source, uint32_t simdWidth);

  /// The shared memory comes first, and must start as zero. A record for each vector follows.
  size_t memoryBytes() const {
    return shared.byteCount() + size_t{vectorCount} * recordWords * sizeof(uint32_t);
  }

  const shader::Program& program;
  uint32_t width;
  uint32_t threadCount;
  uint32_t vectorCount;
  SharedMemory shared;
  FlowTree tree;
  std::vector<FlowNodes> regions;
  std::vector<std::vector<bool>> liveSlots;  ///< For each region.

  // A record holds what outlasts a barrier. These count words from its start.
  std::vector<uint32_t> slotPlaces;
  uint32_t arraysPlace = 0;
  uint32_t recordWords = 0;
};

/// `memory` has GroupPlan::memoryBytes(). Returns kTimedOut or 0.
using ComputeEntry = uint32_t(const StageBindings* bindings, uint8_t* memory, uint32_t groupX,
                              uint32_t groupY, uint32_t groupZ);

jit::Routine compileComputeRoutine(const GroupPlan& plan);

}  // namespace weft::cpu
