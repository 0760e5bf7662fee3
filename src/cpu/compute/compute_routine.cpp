// Generates a loop over the group's vectors for each region, and the jumps from one region to the next.
#include "cpu/compute/compute_routine.h"

#include <algorithm>
#include <set>

#include "cpu/jit/math.h"
#include "cpu/shader/code_size.h"
#include "cpu/shader/divergence.h"
#include "cpu/shader/flow_emitter.h"
#include "cpu/shader/resource_access.h"
#include "cpu/timeout.h"

namespace weft::cpu {
namespace {

using namespace jit;
using shader::RegisterType;
using Kind = FlowNode::Kind;

// A record starts with a vector for its region, and then a vector of the lanes that have not returned.
constexpr uint32_t kRegionPlace = 0;
constexpr uint32_t kHeaderVectors = 2;

/// No barrier leads to the first region, so its number can stand for the end.
constexpr uint32_t kFinished = 0;

bool isBarrier(const FlowNode& node) { return node.kind == Kind::Barrier; }

bool anyNode(const FlowNodes& nodes, const std::function<bool(const FlowNode&)>& predicate) {
  return std::ranges::any_of(nodes, [&](const FlowNode& node) { return contains(node, predicate); });
}

/// Each region loads its live values, and each way to it stores them.
uint64_t sizeOfBarriers(const std::vector<FlowNodes>& regions,
                        const std::vector<std::vector<bool>>& liveSlots) {
  constexpr uint64_t kPerValue = 4;
  uint64_t size = 0;
  for (const FlowNodes& region : regions) {
    anyNode(region, [&](const FlowNode& node) {
      if (isBarrier(node))
        size += kPerValue * std::count(liveSlots[node.block].begin(), liveSlots[node.block].end(), true);
      return false;
    });
  }
  return size;
}

class Generator {
 public:
  Generator(const GroupPlan& plan, Ptr<const StageBindings> bindings, Ptr<uint8_t> memory,
            const std::array<UInt, 3>& group)
      : plan_(plan),
        regions_(plan.regions),
        bindings_(bindings),
        memory_(memory),
        group_(group),
        loops_(plan.program.uses(shader::Opcode::Loop)),
        varying_(findDivergence(plan.tree.slots, regions_, inputsOf(0))) {
    for (const FlowNodes& region : regions_) {
      mayLoseLanes_ |=
          anyNode(region, [](const FlowNode& node) { return node.divergent && contains(node, isBarrier); });
    }
  }

  void generate() const {
    std::vector<Block> starts(regions_.size());
    std::ranges::generate(starts, newBlock);
    jump(starts[0]);
    for (uint32_t region = 0; region < regions_.size(); ++region) {
      enter(starts[region]);
      next_.set(kFinished);
      forLoop(0, static_cast<int32_t>(plan_.vectorCount), 1,
              [&](Int vector) { runVector(region, as<UInt>(vector)); });
      for (const uint32_t successor : successorsOf(region)) {
        const Block otherwise = newBlock();
        branch(next_.get() == successor, starts[successor], otherwise);
        enter(otherwise);
      }
      returnValues(std::array{UInt(0).handle()});
    }
  }

 private:
  std::set<uint32_t> successorsOf(uint32_t region) const {
    std::set<uint32_t> successors;
    anyNode(regions_[region], [&](const FlowNode& node) {
      if (isBarrier(node)) successors.insert(node.block);
      return false;
    });
    return successors;
  }

  /// §18.6.4. A coordinate is a scalar if a vector's threads share it, and is made so that asProgression()
  /// can tell if it counts up along the vector.
  ShaderInputs inputsOf(UInt vector) const {
    const uint32_t width = plan_.width;
    const auto lanes = as<UInt>(laneIndices(width));
    const UInt first = vector * width;
    ShaderInputs inputs = {.group = {&plan_.shared, memory_}};
    UInt thread = first + lanes;
    if (plan_.threadCount % width != 0) {
      inputs.active = thread < plan_.threadCount;
      thread = plan_.threadCount == 1 ? UInt(0) : min(thread, plan_.threadCount - 1);
    }
    inputs.special[RegisterType::InputThreadIdInGroupFlattened] = {as<Float>(thread)};
    uint32_t step = 1;
    for (uint32_t axis = 0; axis < 3; ++axis) {
      const uint32_t size = plan_.program.threadGroupSize[axis];
      const UInt id = size == 1                        ? UInt(0)
                      : step % width == 0              ? first / step % size
                      : step == 1 && size % width == 0 ? first % size + lanes
                                                       : thread / step % size;
      inputs.special[RegisterType::InputThreadIdInGroup][axis] = as<Float>(id);
      inputs.special[RegisterType::InputThreadGroupId][axis] = as<Float>(group_[axis]);
      inputs.special[RegisterType::InputThreadId][axis] = as<Float>(group_[axis] * size + id);
      step *= size;
    }
    return inputs;
  }

  void runVector(uint32_t region, UInt vector) const {
    const Ptr<uint32_t> record =
        (memory_ + plan_.shared.byteCount()).cast<uint32_t>() + vector * plan_.recordWords;
    if (region == 0) return runRegion(region, vector, record);
    // Only a shader that breaks the rules of §22.17.7 can leave a vector at another barrier.
    ifThen((record + kRegionPlace).load() == region, [&] { runRegion(region, vector, record); },
           Likelihood::Likely);
  }

  uint32_t lanesOf(uint32_t region, uint32_t slot) const { return varying_[region][slot] ? plan_.width : 1; }

  void runRegion(uint32_t region, UInt vector, Ptr<uint32_t> record) const {
    const uint32_t width = plan_.width;
    ShaderInputs inputs = inputsOf(vector);
    if (regions_.size() > 1) {
      inputs.group.arrays = (record + plan_.arraysPlace).cast<float>();
      inputs.group.resumes = region != 0;
      (record + kRegionPlace).store(UInt(kFinished));
    }
    if (region != 0 && mayLoseLanes_) inputs.active = as<Int>((record + width).load(width)) < 0;
    RegisterFile registers(plan_.program, plan_.tree.slots, bindings_, inputs, width);
    std::vector<UInt>& slots = registers.state.slots;
    std::vector<Handle> loaded(slots.size());
    for (uint32_t slot = 0; slot < slots.size() && region != 0; ++slot) {
      if (!plan_.liveSlots[region][slot]) continue;
      slots[slot] = (record + plan_.slotPlaces[slot]).load(lanesOf(region, slot));
      loaded[slot] = slots[slot].handle();
    }

    const Block after = newBlock();
    const auto save = [&](uint32_t next) {
      for (uint32_t slot = 0; slot < slots.size(); ++slot) {
        if (!plan_.liveSlots[next][slot]) continue;
        const UInt value = splat(slots[slot], lanesOf(next, slot));
        if (value.handle() != loaded[slot]) (record + plan_.slotPlaces[slot]).store(value);
      }
      if (mayLoseLanes_) (record + width).store(as<UInt>(widen(registers.writers())));
      (record + kRegionPlace).store(UInt(next));
      next_.set(next);
      jump(after);
    };
    const ResourceAccess resources(plan_.program, bindings_, inputs, width);
    FlowEmitter flow(
        registers, width,
        [&](const shader::Instruction& each) { emitInstruction(each, registers, resources); }, watch_, after,
        save);
    // The way round a loop with a barrier leads from region to region.
    if (loops_ && region != 0) watch_.countIteration(after);
    if (flow.emit(regions_[region])) jump(after);
    enter(after);
    if (loops_) returnIfTimedOut({.timedOut = watch_.timedOut()});
  }

  const GroupPlan& plan_;
  std::vector<FlowNodes> regions_;
  Ptr<const StageBindings> bindings_;
  Ptr<uint8_t> memory_;
  std::array<UInt, 3> group_;
  bool loops_;
  std::vector<std::vector<bool>> varying_;
  /// Whether some lanes may return before others reach a barrier. They write nothing from then on.
  bool mayLoseLanes_ = false;
  LoopWatch watch_{bindings_};
  Variable<uint32_t> next_{UInt(kFinished)};  ///< The region whose barrier the vectors have reached.
};

}  // namespace

GroupPlan::GroupPlan(const shader::Program& source, uint32_t simdWidth)
    : program(source),
      width(simdWidth),
      threadCount(source.threadGroupSize[0] * source.threadGroupSize[1] * source.threadGroupSize[2]),
      vectorCount((threadCount + width - 1) / width),
      shared(source, width),
      tree(source),
      // The lanes of a single vector are always in step.
      regions(vectorCount > 1 ? splitAtBarriers(tree) : std::vector<FlowNodes>(1, tree.nodes)) {
  if (regions.size() == 1) return;
  const uint64_t size = codeSize(program, regions);
  checkCodeSize(size);
  liveSlots = findLiveSlots(tree.slots, regions);
  checkCodeSize(size + sizeOfBarriers(regions, liveSlots));
  recordWords = kHeaderVectors * width;
  slotPlaces.resize(tree.slots.count());
  for (uint32_t slot = 0; slot < slotPlaces.size(); ++slot) {
    if (std::none_of(liveSlots.begin() + 1, liveSlots.end(), [slot](const auto& live) { return live[slot]; }))
      continue;
    slotPlaces[slot] = recordWords;
    recordWords += width;
  }
  arraysPlace = recordWords;
  for (const shader::IndexableTemp& array : program.indexableTemps)
    recordWords += RegisterArray::floatCount(array.count, width);
}

Routine compileComputeRoutine(const GroupPlan& plan) {
  return compile<ComputeEntry>(
      "compute", [&](Ptr<const StageBindings> bindings, Ptr<uint8_t> memory, UInt x, UInt y, UInt z) {
        Generator(plan, bindings, memory, {x, y, z}).generate();
      });
}

}  // namespace weft::cpu
