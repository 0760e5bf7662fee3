// The rules of control flow (§7.2, §22.7).
#include "shader/validate_flow.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "shader/registers.h"

namespace weft::shader {

void FlowChecker::open(Opcode opener) {
  if (blocks_.size() == kMaxFlowDepth) failInvalid("nests more than {} deep", kMaxFlowDepth);
  blocks_.push_back({opener});
}

FlowChecker::Block& FlowChecker::innermost(Opcode opener, Opcode alternative) {
  if (blocks_.empty() || (blocks_.back().opener != opener && blocks_.back().opener != alternative)) {
    failInvalid("has no matching {}", info(opener).name);
  }
  return blocks_.back();
}

bool FlowChecker::isInside(Opcode opener) const {
  return std::ranges::find(blocks_, opener, &Block::opener) != blocks_.end();
}

void FlowChecker::check(const Instruction& instruction) {
  using enum Opcode;
  const Opcode opcode = instruction.opcode;
  const auto close = [&](Opcode opener, Opcode alternative) {
    innermost(opener, alternative);
    blocks_.pop_back();
  };
  if (previous_ == Switch && opcode != Case && opcode != Default && opcode != EndSwitch) {
    failInvalid("comes before its switch's first case");
  }
  switch (opcode) {
    case If:
    case Loop:
    case Switch: open(opcode); break;
    case Else: innermost(If, If).opener = Else; break;
    case EndIf: close(If, Else); break;
    case EndLoop: close(Loop, Loop); break;
    case EndSwitch: close(Switch, Switch); break;
    case Case: {
      const Operand& value = instruction.src[0];
      if (value.type != RegisterType::Immediate32 || value.negate || value.absolute)
        failInvalid("needs a plain immediate");
      if (!innermost(Switch, Switch).cases.insert(value.value[0]).second) {
        failInvalid("repeats the case {}", value.value[0]);
      }
      break;
    }
    case Default:
      if (std::exchange(innermost(Switch, Switch).hasDefault, true)) failInvalid("is its switch's second");
      break;
    case Break:
    case BreakC:
      if (!isInside(Loop) && !isInside(Switch)) failInvalid("is outside any loop or switch");
      break;
    case Continue:
    case ContinueC:
      if (!isInside(Loop)) failInvalid("is outside any loop");
      break;
    case Call:
    case CallC: current_->calls.push_back(instruction.src.back().reg()); break;
    case Label: {
      if (!blocks_.empty() || previous_ != Ret) failInvalid("does not follow the ret that ends a routine");
      const Operand& label = instruction.src[0];
      auto& routines = label.type == RegisterType::Label ? subroutines_ : functionBodies_;
      const auto [routine, isNew] = routines.try_emplace(label.reg());
      if (!isNew) failInvalid("repeats the label {}{}", info(label.type).name, routine->first);
      current_ = &routine->second;
      break;
    }
    default: break;
  }
  ++size_;
  ++current_->size;
  previous_ = opcode;
}

void FlowChecker::measure(Routine& routine, uint32_t depth) {
  if (depth + routine.height.value_or(0) > kMaxCallDepth) {
    failInvalid("The shader's calls recurse, or nest more than {} deep.", kMaxCallDepth);
  }
  if (routine.height) return;
  uint32_t longest = 0;
  for (const uint32_t label : routine.calls) {
    const auto found = subroutines_.find(label);
    if (found == subroutines_.end()) failInvalid("The shader calls l{}, but has no such label.", label);
    Routine& callee = found->second;
    measure(callee, depth + 1);
    longest = std::max(longest, 1 + callee.height.value_or(0));
    routine.size = std::min<uint64_t>(routine.size + callee.size, UINT32_MAX);
  }
  routine.height = longest;
}

uint64_t FlowChecker::finish() {
  if (!blocks_.empty()) failInvalid("The shader ends inside an open {}.", info(blocks_.back().opener).name);
  if (previous_ != Opcode::Ret) failInvalid("The shader does not end with ret.");
  measure(main_, 0);
  for (auto& [label, routine] : subroutines_) measure(routine, 0);
  return std::max(main_.size, size_) - size_;
}

}  // namespace weft::shader
