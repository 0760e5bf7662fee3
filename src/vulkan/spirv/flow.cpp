// Recursive descent over nested if, loop and switch (§22.7). Code that follows a jump is left out.
#include "vulkan/spirv/flow.h"

#include <utility>

#include "base/error.h"

namespace weft::vulkan::spirv {
namespace {

using shader::Opcode;
using Execute = std::function<void(const shader::Instruction&)>;

bool opens(Opcode opcode) {
  return opcode == Opcode::If || opcode == Opcode::Loop || opcode == Opcode::Switch;
}
bool closes(Opcode opcode) {
  return opcode == Opcode::EndIf || opcode == Opcode::EndLoop || opcode == Opcode::EndSwitch;
}
bool isCase(Opcode opcode) { return opcode == Opcode::Case || opcode == Opcode::Default; }

/// Instructions from `begin` up to the else, case, end or label at `end`.
struct Part {
  size_t begin = 0;
  size_t end = 0;
};

/// Where break and continue go.
struct Exits {
  Id broken = 0;
  Id continued = 0;
};

class Flow {
 public:
  Flow(Registers& registers, const shader::Body& body, const Execute& execute)
      : registers_(registers), builder_(registers.builder()), code_(body.instructions), execute_(execute) {}

  void defineAll(Id main) {
    Part routine = partFrom(0);
    define(main, routine);
    inSubroutine_ = true;
    while (routine.end < code_.size()) {
      const Id function = subroutine(code_[routine.end]);
      routine = partFrom(routine.end + 1);
      define(function, routine);
    }
  }

 private:
  void define(Id function, Part part) {
    builder_.define(function, [&] { run(part, {}, {}); });
  }

  Id subroutine(const shader::Instruction& instruction) {
    Id& function = subroutines_[instruction.src.back().reg()];
    if (function == 0) function = builder_.newId();
    return function;
  }

  Part partFrom(size_t begin) const {
    size_t end = begin;
    for (uint32_t depth = 0; end < code_.size(); ++end) {
      const Opcode opcode = code_[end].opcode;
      if (depth == 0 &&
          (closes(opcode) || isCase(opcode) || opcode == Opcode::Else || opcode == Opcode::Label))
        break;
      if (opens(opcode)) ++depth;
      if (closes(opcode)) --depth;
    }
    return {begin, end};
  }

  void run(Part part, Exits exits, const Registers::Known& known) {
    registers_.assume(known);
    for (size_t i = part.begin; i < part.end && builder_.inBlock(); ++i) {
      const shader::Instruction& instruction = code_[i];
      switch (instruction.opcode) {
        case Opcode::If: i = branch(i, exits); break;
        case Opcode::Loop: i = loop(i); break;
        case Opcode::Switch: i = choose(i, exits); break;
        default:
          shader::info(instruction.opcode).has(shader::kFlow) ? jump(instruction, exits)
                                                              : execute_(instruction);
      }
    }
    if (builder_.inBlock()) registers_.flush();
    registers_.assume();
  }

  // These three return the position of the construct's last instruction.
  size_t branch(size_t position, Exits exits) {
    const Value condition = registers_.condition(code_[position]);
    const Registers::Known known = registers_.flush();
    const Part then = partFrom(position + 1);
    const bool hasElse = code_[then.end].opcode == Opcode::Else;
    const Part otherwise = hasElse ? partFrom(then.end + 1) : then;
    builder_.when(
        condition, [&] { run(then, exits, known); },
        hasElse ? Builder::Code([&] { run(otherwise, exits, known); }) : nullptr);
    return otherwise.end;
  }

  size_t loop(size_t position) {
    const Id header = builder_.newId();
    const Exits exits = {builder_.newId(), builder_.newId()};
    const Part body = partFrom(position + 1);
    registers_.flush();
    builder_.label(header);
    builder_.emit(spv::OpLoopMerge, {exits.broken, exits.continued, spv::LoopControlMaskNone});
    builder_.label(builder_.newId());
    run(body, exits, {});
    builder_.label(exits.continued);
    builder_.emit(spv::OpBranch, {header});
    builder_.label(exits.broken);
    return body.end;
  }

  /// Cases keep their order, which is what lets one fall into the next.
  size_t choose(size_t position, Exits exits) {
    exits.broken = builder_.newId();
    Words operands = {registers_.source(code_[position], 0, 1), exits.broken};
    std::vector<std::pair<Id, Part>> cases;
    for (++position; code_[position].opcode != Opcode::EndSwitch; position = cases.back().second.end) {
      const Id block = builder_.newId();
      for (; isCase(code_[position].opcode); ++position) {
        if (code_[position].opcode == Opcode::Default) {
          operands[1] = block;
        } else {
          operands.insert(operands.end(), {code_[position].src[0].value[0], block});
        }
      }
      cases.emplace_back(block, partFrom(position));
    }
    registers_.flush();
    builder_.emit(spv::OpSelectionMerge, {exits.broken, spv::SelectionControlMaskNone});
    builder_.emit(spv::OpSwitch, operands);
    for (const auto& [block, part] : cases) {
      builder_.label(block);
      run(part, exits, {});
    }
    builder_.label(exits.broken);
    return position;
  }

  void jump(const shader::Instruction& instruction, Exits exits) {
    const Opcode opcode = instruction.opcode;
    const bool returns = opcode == Opcode::Ret || opcode == Opcode::RetC;
    const bool calls = opcode == Opcode::Call || opcode == Opcode::CallC;
    if (opcode == Opcode::FCall) fail(ErrorCode::Internal, "A shader's interfaces were not specialised.");
    if (!returns || inSubroutine_) registers_.flush();
    const auto go = [&] {
      if (returns) {
        builder_.emit(spv::OpReturn);
      } else if (calls) {
        builder_.call(subroutine(instruction));
      } else {
        const bool breaks = opcode == Opcode::Break || opcode == Opcode::BreakC;
        builder_.emit(spv::OpBranch, {breaks ? exits.broken : exits.continued});
      }
    };
    if (shader::info(opcode).has(shader::kTests)) {
      builder_.when(registers_.condition(instruction), go);
    } else {
      go();
    }
    if (calls) registers_.assume();
  }

  Registers& registers_;
  Builder& builder_;
  const std::vector<shader::Instruction>& code_;
  const Execute& execute_;
  std::map<uint32_t, Id> subroutines_;
  bool inSubroutine_ = false;
};

}  // namespace

void defineRoutines(Registers& registers, const shader::Body& body, Id function, const Execute& execute) {
  Flow(registers, body, execute).defineAll(function);
}

}  // namespace weft::vulkan::spirv
