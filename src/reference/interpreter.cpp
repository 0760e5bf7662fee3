// Flow control, with a mask of the lanes that are running (§22.7).
#include "reference/interpreter.h"

#include <algorithm>
#include <bitset>
#include <utility>

#include "core/draw_rules.h"
#include "reference/observer.h"

namespace weft::reference {
namespace {

using shader::Instruction;
using shader::Opcode;

thread_local Timeout threadTimeout;

/// `kLanes` is at least the number of lanes.
template <size_t kLanes>
struct Run : ShaderContext {
  /// Bit i stands for lane i.
  using LaneMask = std::bitset<kLanes>;

  /// The lanes that have left the body of the innermost loop or switch. A lane that returns joins no mask.
  struct Exits {
    LaneMask broken;
    LaneMask continued;
  };

  const std::vector<uint32_t>& links;
  std::span<Invocation> lanes;
  Stopwatch stopwatch{};
  uint32_t emitted = 0;
  bool abandoned = false;

  const Instruction& at(uint32_t position) const { return body.instructions[position]; }
  RegisterFile registers(uint32_t lane) const { return {*this, lanes[lane]}; }

  template <typename Predicate>
  LaneMask lanesWhere(const LaneMask& among, const Predicate& predicate) const {
    LaneMask found;
    for (uint32_t lane = 0; lane < lanes.size(); ++lane) found[lane] = among[lane] && predicate(lane);
    return found;
  }

  /// The lanes in which an instruction's _z or _nz test passes; all of them if it has none.
  LaneMask passing(const Instruction& instruction, const LaneMask& active) const {
    if (!shader::info(instruction.opcode).has(shader::kTests)) return active;
    return lanesWhere(active, [&](uint32_t lane) {
      return (registers(lane).read(instruction.src[0], 'u')[0] != 0) == instruction.testNonZero;
    });
  }

  /// Loops may be endless, and calls that each make several more as good as endless.
  void checkTime() {
    if (stopwatch.exceeds(threadTimeout)) threadTimeout.failShader(shader::stageName(program.stage));
  }

  /// Runs the instructions from `begin` up to `end`, and returns the lanes that get there.
  LaneMask block(uint32_t begin, uint32_t end, LaneMask active, Exits& exits) {
    for (uint32_t position = begin; position < end && active.any() && !abandoned; ++position) {
      const Instruction& instruction = at(position);
      const LaneMask chosen = passing(instruction, active);
      switch (instruction.opcode) {
        case Opcode::If: active = branch(position, chosen, active & ~chosen, exits); break;
        case Opcode::Loop: active = loop(position, active); break;
        case Opcode::Switch: active = select(position, active, exits); break;
        case Opcode::Call:
        case Opcode::CallC:
          checkTime();
          routine(links[position] + 1, chosen);
          break;
        case Opcode::Break:
        case Opcode::BreakC:
          exits.broken |= chosen;
          active &= ~chosen;
          break;
        case Opcode::Continue:
        case Opcode::ContinueC:
          exits.continued |= chosen;
          active &= ~chosen;
          break;
        case Opcode::Ret:
        case Opcode::RetC: active &= ~chosen; break;
        case Opcode::Discard: discard(instruction, chosen); break;
        case Opcode::Emit:
        case Opcode::EmitStream: emit(instruction); break;
        case Opcode::EmitThenCut:
        case Opcode::EmitThenCutStream: emit(instruction); [[fallthrough]];
        case Opcode::Cut:
        case Opcode::CutStream: lanes[0].streams->cut(streamOf(instruction)); break;
        default: execute(instruction, active);
      }
    }
    return abandoned ? LaneMask() : active;
  }

  /// Runs one part of a construct, and moves `position` from its first instruction to the one that ends it.
  LaneMask part(uint32_t& position, const LaneMask& active, Exits& exits) {
    const uint32_t begin = position + 1;
    position = links[position];
    return block(begin, position, active, exits);
  }

  LaneMask branch(uint32_t& position, LaneMask taken, LaneMask others, Exits& exits) {
    taken = part(position, taken, exits);
    if (at(position).opcode == Opcode::Else) others = part(position, others, exits);
    return taken | others;
  }

  LaneMask loop(uint32_t& position, LaneMask active) {
    Exits exits;
    while (active.any()) {
      checkTime();
      exits.continued.reset();
      active = block(position + 1, links[position], active, exits);
      active |= exits.continued;
    }
    position = links[position];
    return exits.broken;
  }

  LaneMask select(uint32_t& position, const LaneMask& active, Exits& outer) {
    std::vector<uint32_t> selectors(lanes.size());
    for (uint32_t lane = 0; lane < lanes.size(); ++lane)
      selectors[lane] = registers(lane).read(at(position).src[0], 'i')[0];
    const auto matching = [&](const Instruction& label) {
      return lanesWhere(active, [&](uint32_t lane) { return selectors[lane] == label.src[0].value[0]; });
    };
    LaneMask unmatched = active;
    for (uint32_t label = links[position]; at(label).opcode != Opcode::EndSwitch; label = links[label]) {
      if (at(label).opcode == Opcode::Case) unmatched &= ~matching(at(label));
    }

    Exits exits;
    LaneMask running;
    position = links[position];
    while (at(position).opcode != Opcode::EndSwitch) {
      running |= at(position).opcode == Opcode::Case ? matching(at(position)) : std::exchange(unmatched, {});
      running = part(position, running, exits);
    }
    outer.continued |= exits.continued;
    return running | unmatched | exits.broken;
  }

  void main() { routine(0, ~LaneMask() >> (kLanes - lanes.size())); }

  /// Ends when every lane has returned.
  void routine(uint32_t begin, const LaneMask& active) {
    Exits none;
    block(begin, body.instructions.size(), active, none);
  }

  /// A discarded pixel runs on, for its neighbours' derivatives (§22.5.1).
  void discard(const Instruction& instruction, const LaneMask& chosen) {
    for (uint32_t lane = 0; lane < lanes.size(); ++lane) {
      if (!chosen[lane]) continue;
      if (isObserved(lanes[lane])) bindings.observer->discarded(instruction);
      lanes[lane].discarded = true;
    }
    abandoned =
        std::ranges::all_of(lanes, [](const Invocation& pixel) { return pixel.helper || pixel.discarded; });
  }

  static uint32_t streamOf(const Instruction& instruction) {
    return instruction.src.empty() ? 0 : instruction.src[0].reg();
  }

  /// A geometry shader ends with the last vertex that it has declared (§22.3.5).
  void emit(const Instruction& instruction) {
    lanes[0].streams->emit(streamOf(instruction), lanes[0].outputs);
    abandoned = ++emitted == program.geometry.maxOutputVertices;
  }

  /// Every lane reads before any writes, since a derivative's destination may be its source.
  void execute(const Instruction& instruction, const LaneMask& active) const {
    for (uint32_t lane = 0; lane < lanes.size(); ++lane) {
      if (active[lane]) lanes[lane].pending = evaluate(*this, instruction, lanes, lane);
    }
    for (uint32_t lane = 0; lane < lanes.size(); ++lane) {
      if (active[lane]) registers(lane).write(instruction, lanes[lane].pending);
    }
  }
};

uint32_t findLabel(const std::vector<Instruction>& instructions, const shader::Operand& label) {
  const auto found = std::ranges::find_if(instructions, [&](const Instruction& instruction) {
    return instruction.opcode == Opcode::Label && instruction.src[0].reg() == label.reg();
  });
  return found - instructions.begin();
}

std::vector<uint32_t> linkFlowControl(const std::vector<Instruction>& instructions) {
  std::vector<uint32_t> links(instructions.size());
  std::vector<uint32_t> open;
  for (uint32_t position = 0; position < instructions.size(); ++position) {
    switch (instructions[position].opcode) {
      case Opcode::If:
      case Opcode::Loop:
      case Opcode::Switch: open.push_back(position); break;
      case Opcode::Else:
      case Opcode::Case:
      case Opcode::Default: links[std::exchange(open.back(), position)] = position; break;
      case Opcode::EndIf:
      case Opcode::EndLoop:
      case Opcode::EndSwitch:
        links[open.back()] = position;
        open.pop_back();
        break;
      case Opcode::Call:
      case Opcode::CallC: links[position] = findLabel(instructions, instructions[position].src.back()); break;
      default: break;
    }
  }
  return links;
}

void start(const shader::Body& body, shader::Stage stage, Invocation& invocation) {
  const bool addsConstants = stage == shader::Stage::Hull && invocation.patchConstants != nullptr;
  invocation.outputs = addsConstants ? *invocation.patchConstants : IoRegisters{};
  invocation.outputDepth = 0;
  invocation.outputCoverage = 0;
  invocation.discarded = false;
  invocation.temps.assign(body.tempCount, {});
  invocation.indexableTemps.resize(body.indexableTemps.size());
  for (size_t i = 0; i < body.indexableTemps.size(); ++i) {
    invocation.indexableTemps[i].assign(body.indexableTemps[i].count, {});
  }
}

}  // namespace

void limitRuns(const Timeout& timeout) { threadTimeout = timeout; }

Interpreter::Interpreter(const shader::Program& program, const shader::Body& body)
    : program_(program), body_(body), links_(linkFlowControl(body.instructions)) {
  core::checkImplemented(program);
}

void Interpreter::run(const ShaderBindings& bindings, std::span<Invocation> lanes) const {
  for (Invocation& invocation : lanes) start(body_, program_.stage, invocation);
  const ShaderContext context = {program_, body_, bindings};
  if (lanes.size() <= kQuadLanes) {
    Run<kQuadLanes>{context, links_, lanes}.main();
  } else {
    Run<kMaxLanes>{context, links_, lanes}.main();
  }
}

}  // namespace weft::reference
