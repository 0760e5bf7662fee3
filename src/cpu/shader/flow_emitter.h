// Generates a flow tree's branches, loops and masks.
//
// Where lanes agree, control flow is ordinary scalar jumps. Where they may not, the lanes that leave first
// park their values at the point where all meet again, and the rest run on. So masks cost a blend at each
// meeting point and nothing at each instruction, and a loop's counter stays scalar even after some lanes have
// left. Code that no lane runs is jumped over.
#pragma once

#include <functional>

#include "cpu/shader/loop_watch.h"
#include "cpu/shader/register_file.h"

namespace weft::cpu {

class FlowEmitter {
 public:
  using InstructionEmitter = std::function<void(const shader::Instruction&)>;

  /// Gets the region to go on in, and must end the open block.
  using BarrierEmitter = std::function<void(uint32_t region)>;

  /// The code jumps to `abandon` if its loops time out, or if every lane is discarded early.
  FlowEmitter(RegisterFile& registers, uint32_t width, InstructionEmitter emitInstruction,
              const LoopWatch& watch, jit::Block abandon, BarrierEmitter emitBarrier = {});

  /// Needs findDivergence() to have run. Returns false if the code never ends, and so left no block open.
  bool emit(const FlowNodes& nodes);

 private:
  /// Where paths meet: the end of a Block or an If, or the start of a Loop.
  struct Meeting {
    const FlowNode& node;
    LaneState entry;
    jit::Block block;
    std::vector<jit::Variable<uint32_t>> values;  ///< Parallel to node.written.
    std::optional<jit::Variable<int32_t>> running;
  };

  Meeting open(const FlowNode& node);
  void arrive(const Meeting& meeting);
  void depart(const Meeting& meeting);

  jit::Mask test(const shader::Instruction& instruction) const;
  void skipUnlessRunning(jit::Block target);
  void emitSide(const FlowNodes& side, jit::Int lanes, const Meeting* meeting);
  bool emitDivergentIf(const FlowNode& node);
  bool emitUniformIf(const FlowNode& node);
  void emitBlock(const FlowNode& node);
  void emitLoop(const FlowNode& node);
  void emitExit(const FlowNode& node);
  void emitDiscard(const shader::Instruction& instruction, std::span<const FlowNode> rest);

  RegisterFile& registers_;
  LaneState& state_;
  uint32_t width_;
  InstructionEmitter emitInstruction_;
  BarrierEmitter emitBarrier_;
  const LoopWatch& watch_;
  jit::Block abandon_;
  uint64_t sizeSinceCut_ = 0;
  std::vector<const Meeting*> blocks_;
  /// Where to go when no lane is left running: the innermost point at which parked lanes take over.
  std::vector<jit::Block> resumes_;
};

}  // namespace weft::cpu
