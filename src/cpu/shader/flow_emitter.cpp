// Control flow over SIMD lanes.
#include "cpu/shader/flow_emitter.h"

#include <algorithm>

#include "cpu/jit/control.h"
#include "cpu/shader/code_size.h"
#include "cpu/shader/memory_access.h"

namespace weft::cpu {
namespace {

using namespace jit;
using Kind = FlowNode::Kind;

constexpr int32_t kAllLanes = -1;

// Costs are in simple instructions.
constexpr uint32_t kCheapSide = 6;
constexpr uint32_t kCheapAfterDiscard = 16;

uint32_t costOf(shader::Opcode opcode) {
  using enum shader::Opcode;
  switch (opcode) {
    case Div:
    case Rcp:
    case Rsq:
    case Sqrt: return 3;
    case Exp:
    case Log:
    case SinCos:
    case UDiv: return 8;
    default:
      constexpr uint16_t kSlow =
          shader::kReadsResource | shader::kUnordered | shader::kGeometryOnly | shader::kDouble;
      return (shader::info(opcode).traits & kSlow) != 0 ? 32 : 1;
  }
}

/// Whether running the nodes for no lane costs less than a branch around them that may be mispredicted.
/// Nested control flow never does: it relies on some lane running.
bool isCheap(std::span<const FlowNode> nodes, uint32_t budget) {
  uint32_t cost = 0;
  for (const FlowNode& node : nodes) {
    if (node.kind == Kind::Exit) break;
    if (node.kind != Kind::Instruction) return false;
    cost += costOf(node.instruction->opcode);
    if (cost > budget) return false;
  }
  return true;
}

/// Ends the basic block with a branch that is never taken, though LLVM cannot tell.
void cutBlock() {
  const Handle slot = stackArray<uint32_t>(1).handle();
  const auto clear = [&] { ir::store(slot, UInt(0).handle(), ir::Access::Volatile); };
  clear();
  ifThen(UInt::wrap(ir::load(slot, {Element::Int32, 1}, ir::Access::Volatile)) != 0, clear,
         Likelihood::Unlikely);
}

}  // namespace

FlowEmitter::FlowEmitter(RegisterFile& registers, uint32_t width, InstructionEmitter emitInstruction,
                         const LoopWatch& watch, Block abandon, BarrierEmitter emitBarrier)
    : registers_(registers),
      state_(registers.state),
      width_(width),
      emitInstruction_(std::move(emitInstruction)),
      emitBarrier_(std::move(emitBarrier)),
      watch_(watch),
      abandon_(abandon),
      // Only lanes that are beside an endless loop or a barrier can get here.
      resumes_{abandon} {}

FlowEmitter::Meeting FlowEmitter::open(const FlowNode& node) {
  Meeting meeting = {node, state_, newBlock()};
  for (size_t i = 0; i < node.written.size(); ++i) {
    // Each lane parks once, so one that has not changed a value since the entry need not park it.
    meeting.values.emplace_back(node.varying[i] ? width_ : 1,
                                node.divergent ? state_.slots[node.written[i]] : UInt(0));
  }
  if (node.leaks && state_.running.isSet()) meeting.running.emplace(width_, 0);
  return meeting;
}

void FlowEmitter::arrive(const Meeting& meeting) {
  const FlowNode& node = meeting.node;
  for (size_t i = 0; i < node.written.size(); ++i) {
    const UInt value = state_.slots[node.written[i]];
    if (!node.divergent) {
      meeting.values[i].set(value);
    } else if (value.handle() != meeting.entry.slots[node.written[i]].handle()) {
      meeting.values[i].set(select(state_.running < 0, value, meeting.values[i].get()));
    }
  }
  if (meeting.running)
    meeting.running->set(node.divergent ? meeting.running->get() | state_.running : state_.running);
  if (!node.divergent) jump(meeting.block);
}

void FlowEmitter::depart(const Meeting& meeting) {
  enter(meeting.block);
  state_ = meeting.entry;
  for (size_t i = 0; i < meeting.values.size(); ++i)
    state_.slots[meeting.node.written[i]] = meeting.values[i].get();
  if (!meeting.running) return;
  state_.running = meeting.running->get();
  if (meeting.node.divergent) skipUnlessRunning(resumes_.back());
}

Mask FlowEmitter::test(const shader::Instruction& instruction) const {
  const auto value = as<UInt>(registers_.readScalar(instruction.src[0], 'u'));
  return instruction.testNonZero ? value != 0 : value == 0;
}

void FlowEmitter::skipUnlessRunning(Block target) {
  const Block next = newBlock();
  branch(any(state_.running < 0), next, target);
  enter(next);
}

void FlowEmitter::emitSide(const FlowNodes& side, Int lanes, const Meeting* meeting) {
  const LaneState entry = state_;
  const Block after = newBlock();
  state_.running = lanes;
  if (!isCheap(side, kCheapSide)) skipUnlessRunning(after);
  resumes_.push_back(after);
  if (emit(side)) {
    arrive(*meeting);
    jump(after);
  }
  resumes_.pop_back();
  enter(after);
  state_ = entry;
}

bool FlowEmitter::emitDivergentIf(const FlowNode& node) {
  const Int running = state_.running.isSet() ? state_.running : Int(kAllLanes);
  const Int passes = splat(widen(test(*node.instruction)), width_);
  const Int taken = running & passes;
  const Int others = running & ~passes;
  if (node.bodyEnds && node.otherwiseEnds) {
    const Meeting meeting = open(node);
    emitSide(node.body, taken, &meeting);
    emitSide(node.otherwise, others, &meeting);
    jump(meeting.block);
    depart(meeting);
    return true;
  }
  // Once the lanes of a side that does not end are gone, the other side is simply what comes next.
  emitSide(node.bodyEnds ? node.otherwise : node.body, node.bodyEnds ? others : taken, nullptr);
  state_.running = node.bodyEnds ? taken : others;
  skipUnlessRunning(resumes_.back());
  return emit(node.bodyEnds ? node.body : node.otherwise);
}

bool FlowEmitter::emitUniformIf(const FlowNode& node) {
  const LaneState entry = state_;
  const std::optional<Meeting> meeting =
      node.bodyEnds && node.otherwiseEnds ? std::optional(open(node)) : std::nullopt;
  std::pair<Block, const FlowNodes*> sides[] = {{newBlock(), &node.body}, {newBlock(), &node.otherwise}};
  branch(test(*node.instruction), sides[0].first, sides[1].first);
  if (!node.otherwiseEnds) std::swap(sides[0], sides[1]);
  for (const auto& [block, side] : sides) {
    enter(block);
    state_ = entry;
    if (emit(*side) && meeting) arrive(*meeting);
  }
  if (meeting) depart(*meeting);
  return node.ends();
}

void FlowEmitter::emitBlock(const FlowNode& node) {
  const Meeting meeting = open(node);
  blocks_.push_back(&meeting);
  if (node.divergent) {
    resumes_.push_back(meeting.block);
    if (!state_.running.isSet()) state_.running = splat(Int(kAllLanes), width_);
  }
  if (emit(node.body)) emitExit(node);
  if (node.divergent) resumes_.pop_back();
  blocks_.pop_back();
  depart(meeting);
}

void FlowEmitter::emitExit(const FlowNode& node) {
  const Meeting& target =
      **std::ranges::find(blocks_, node.block, [](const Meeting* each) { return each->node.block; });
  arrive(target);
  if (target.node.divergent) jump(resumes_.back());
}

void FlowEmitter::emitLoop(const FlowNode& node) {
  const Meeting meeting = open(node);
  arrive(meeting);
  depart(meeting);
  if (!emit(node.body)) return;
  // Atomic operations skip helpers and spare lanes, which could wait for ever for the result that they want.
  const auto awaitsAtomic = [](const FlowNode& each) {
    return each.kind == Kind::Instruction && returnsFromAtomic(each.instruction->opcode);
  };
  if (state_.running.isSet() && contains(node, awaitsAtomic)) {
    const Block next = newBlock();
    branch(any(registers_.writers()), next, resumes_.back());
    enter(next);
  }
  watch_.countIteration(abandon_);
  arrive(meeting);
}

void FlowEmitter::emitDiscard(const shader::Instruction& instruction, std::span<const FlowNode> rest) {
  // Discarded pixels run on as helpers (§22.5.1), for as long as any pixel is left to help.
  UInt& discarded = state_.slots[Slots::kDiscarded];
  discarded = discarded | as<UInt>(widen(test(instruction)));
  if (state_.running.isSet() || isCheap(rest, kCheapAfterDiscard)) return;
  const Block next = newBlock();
  branch(all(as<Int>(discarded) < 0), abandon_, next);
  enter(next);
}

bool FlowEmitter::emit(const FlowNodes& nodes) {
  for (size_t i = 0; i < nodes.size(); ++i) {
    switch (const FlowNode& node = nodes[i]; node.kind) {
      case Kind::Instruction:
        if (node.instruction->opcode == shader::Opcode::Discard) {
          emitDiscard(*node.instruction, std::span(nodes).subspan(i + 1));
        } else {
          emitInstruction_(*node.instruction);
        }
        sizeSinceCut_ += codeSize(registers_.body(), *node.instruction);
        if (sizeSinceCut_ > kLongBlock) {
          cutBlock();
          sizeSinceCut_ = 0;
        }
        break;
      case Kind::If:
        if (!(node.divergent ? emitDivergentIf(node) : emitUniformIf(node))) return false;
        break;
      case Kind::Block: emitBlock(node); break;
      case Kind::Loop: emitLoop(node); return false;
      case Kind::Exit: emitExit(node); return false;
      case Kind::Barrier: emitBarrier_(node.block); return false;
    }
  }
  return true;
}

}  // namespace weft::cpu
