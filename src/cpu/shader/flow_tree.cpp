// Builds the flow tree from the flat instruction list.
#include "cpu/shader/flow_tree.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/error.h"

namespace weft::cpu {
namespace {

using shader::Instruction;
using shader::Opcode;
using shader::Operand;
using shader::RegisterType;
using Kind = FlowNode::Kind;

/// Inlining multiplies the depth that validation allows.
constexpr uint32_t kMaxInlinedDepth = 256;

FlowNode wrap(Kind kind, FlowNodes body, uint32_t block = 0) {
  return {kind, nullptr, block, std::move(body)};
}

FlowNodes only(FlowNode node) {
  FlowNodes nodes;
  nodes.push_back(std::move(node));
  return nodes;
}

bool leaves(const FlowNode& node, uint32_t block) {
  return contains(node,
                  [block](const FlowNode& each) { return each.kind == Kind::Exit && each.block == block; });
}

/// A block that starts as late as it can, because what is written inside one may stop being uniform. It comes
/// wrapped, with what precedes it, in a block that nothing leaves.
FlowNode tightBlock(FlowNodes nodes, uint32_t block) {
  // An exit that is the last thing its block does changes nothing.
  const auto exit = std::ranges::find(nodes, Kind::Exit, &FlowNode::kind);
  if (exit != nodes.end() && exit->block == block) nodes.erase(exit, nodes.end());

  const auto first =
      std::ranges::find_if(nodes, [block](const FlowNode& node) { return leaves(node, block); });
  FlowNodes rest(std::make_move_iterator(first), std::make_move_iterator(nodes.end()));
  nodes.erase(first, nodes.end());
  nodes.push_back(wrap(Kind::Block, std::move(rest), block));
  return wrap(Kind::Block, std::move(nodes));
}

class TreeBuilder {
 public:
  TreeBuilder(const shader::Body& body, FlowTree& tree) : code_(body.instructions), tree_(tree) {
    for (size_t i = 0; i < code_.size(); ++i) {
      if (code_[i].opcode == Opcode::Label) labels_[code_[i].src[0].reg()] = i + 1;
    }
  }

  FlowNodes build() { return only(routine(0, 0)); }

 private:
  /// The blocks that ret, break and continue leave.
  struct Scope {
    uint32_t onReturn = 0;
    uint32_t onBreak = 0;
    uint32_t onContinue = 0;
    uint32_t depth = 0;
  };

  FlowNode routine(size_t start, uint32_t depth) {
    const size_t caller = std::exchange(next_, start);
    const Scope scope = {.onReturn = ++blockCount_, .depth = depth};
    FlowNode node = tightBlock(sequence(scope), scope.onReturn);
    next_ = caller;
    return node;
  }

  static bool endsSequence(Opcode opcode) {
    using enum Opcode;
    return opcode == Else || opcode == EndIf || opcode == EndLoop || opcode == EndSwitch || opcode == Case ||
           opcode == Default || opcode == Label;
  }

  FlowNodes sequence(Scope scope) {
    if (++scope.depth > kMaxInlinedDepth) {
      failNotImplemented(
          fmt::format("shaders whose calls and branches nest more than {} deep", kMaxInlinedDepth));
    }
    FlowNodes nodes;
    while (next_ < code_.size() && !endsSequence(code_[next_].opcode)) {
      nodes.push_back(statement(code_[next_++], scope));
    }
    return nodes;
  }

  FlowNode statement(const Instruction& instruction, const Scope& scope) {
    const auto guarded = [&](FlowNode node) {
      if (!shader::info(instruction.opcode).has(shader::kTests)) return node;
      return FlowNode{Kind::If, &instruction, 0, only(std::move(node))};
    };
    using enum Opcode;
    switch (instruction.opcode) {
      case Ret:
      case RetC: return guarded(wrap(Kind::Exit, {}, scope.onReturn));
      case Break:
      case BreakC: return guarded(wrap(Kind::Exit, {}, scope.onBreak));
      case Continue:
      case ContinueC: return guarded(wrap(Kind::Exit, {}, scope.onContinue));
      case Call:
      case CallC: return guarded(routine(labels_.at(instruction.src.back().reg()), scope.depth));
      case If: return branch(instruction, scope);
      case Loop: return loop(scope);
      case Switch: return choice(instruction, scope);
      default: return {Kind::Instruction, &instruction};
    }
  }

  FlowNode branch(const Instruction& instruction, const Scope& scope) {
    FlowNode node = {Kind::If, &instruction, 0, sequence(scope)};
    if (code_[next_++].opcode == Opcode::Else) {
      node.otherwise = sequence(scope);
      ++next_;
    }
    return node;
  }

  FlowNode loop(Scope scope) {
    scope.onBreak = ++blockCount_;
    scope.onContinue = ++blockCount_;
    FlowNode iteration = tightBlock(sequence(scope), scope.onContinue);
    ++next_;
    return wrap(Kind::Block, only(wrap(Kind::Loop, only(std::move(iteration)))), scope.onBreak);
  }

  const Instruction* make(Instruction instruction) {
    return &tree_.madeInstructions.emplace_back(std::move(instruction));
  }

  /// Each run of cases becomes `matched |= selector == value; if (matched) {...}`, so code without a break
  /// falls through.
  FlowNode choice(const Instruction& instruction, Scope scope) {
    enum Component : uint8_t { kSelector, kMatched, kEqual, kDistance };
    scope.onBreak = ++blockCount_;
    const Operand temp = tree_.slots.addTemp();
    FlowNodes nodes;
    const auto assign = [&](Component to, Opcode opcode, std::vector<Operand> sources) {
      nodes.push_back({Kind::Instruction, make({opcode, {temp.masked(1 << to)}, std::move(sources)})});
    };

    std::vector<std::pair<const Instruction*, FlowNodes>> arms;
    while (code_[next_].opcode != Opcode::EndSwitch) {
      const Instruction* label = &code_[next_++];
      arms.emplace_back(label, sequence(scope));
    }
    ++next_;

    assign(kSelector, Opcode::IAdd,
           {instruction.src[0].selected(instruction.src[0].swizzle[0]), Operand::immediate(0)});
    assign(kMatched, Opcode::Mov, {Operand::immediate(0)});
    // This is zero if a case has the selector. Were it made by the cases' own comparisons, LLVM would keep
    // them all in registers from here on, and take time in the cube of their number.
    assign(kDistance, Opcode::Mov, {Operand::immediate(1)});
    for (const auto& [label, code] : arms) {
      if (label->opcode != Opcode::Case) continue;
      assign(kEqual, Opcode::Xor, {temp.selected(kSelector), label->src[0]});
      assign(kDistance, Opcode::UMin, {temp.selected(kDistance), temp.selected(kEqual)});
    }
    for (auto& [label, code] : arms) {
      if (label->opcode == Opcode::Case) {
        assign(kEqual, Opcode::IEq, {temp.selected(kSelector), label->src[0]});
      } else {
        assign(kEqual, Opcode::INe, {temp.selected(kDistance), Operand::immediate(0)});
      }
      assign(kMatched, Opcode::Or, {temp.selected(kMatched), temp.selected(kEqual)});
      if (code.empty()) continue;
      const bool fallsThrough = code.back().kind != Kind::Exit;
      const Instruction* test =
          make({.opcode = Opcode::If, .src = {temp.selected(kMatched)}, .testNonZero = true});
      nodes.push_back({Kind::If, test, 0, std::move(code)});
      if (!fallsThrough) assign(kMatched, Opcode::Mov, {Operand::immediate(0)});
    }
    return tightBlock(std::move(nodes), scope.onBreak);
  }

  const std::vector<Instruction>& code_;
  FlowTree& tree_;
  std::map<uint32_t, size_t> labels_;
  size_t next_ = 0;
  uint32_t blockCount_ = 0;
};

/// What some nodes do, seen from outside them.
struct Effects {
  std::set<uint32_t> written;
  std::set<uint32_t> exits;
};

void addWrites(const Slots& slots, const Instruction& instruction, Effects& effects) {
  if (instruction.opcode == Opcode::Discard) effects.written.insert(Slots::kDiscarded);
  for (const Operand& operand : instruction.dst) {
    for (uint32_t c = 0; c < 4; ++c) {
      if (const auto slot = slots.find(operand, c); slot && operand.writes(c)) effects.written.insert(*slot);
    }
  }
}

/// Returns whether lanes can run off the end.
bool summarise(const Slots& slots, FlowNodes& nodes, Effects& effects) {
  FlowNodes kept;
  bool ends = true;
  for (auto node = nodes.begin(); ends && node != nodes.end(); ++node) {
    Effects inside;
    if (node->kind == Kind::Instruction) addWrites(slots, *node->instruction, effects);
    if (node->kind == Kind::Exit) effects.exits.insert(node->block);
    node->bodyEnds = summarise(slots, node->body, inside);
    node->otherwiseEnds = summarise(slots, node->otherwise, inside);

    if (node->kind == Kind::Block && inside.exits.erase(node->block) == 0) {
      ends = node->bodyEnds;
      std::ranges::move(node->body, std::back_inserter(kept));
    } else {
      ends = node->ends();
      node->leaks = !inside.exits.empty();
      node->written.assign(inside.written.begin(), inside.written.end());
      node->varying.resize(node->written.size());
      kept.push_back(std::move(*node));
    }
    effects.written.merge(inside.written);
    effects.exits.merge(inside.exits);
  }
  nodes = std::move(kept);
  return ends;
}

}  // namespace

Slots::Slots(const shader::Body& body) : tempCount_(body.tempCount) {
  for (const Instruction& instruction : body.instructions) {
    for (const Operand& operand : instruction.dst) {
      outputsAreInMemory_ |= operand.type == RegisterType::Output && operand.index[0].relative;
    }
  }
}

std::optional<uint32_t> Slots::find(const Operand& operand, uint32_t component) const {
  switch (operand.type) {
    case RegisterType::Temp: return kFirstTemp + 4 * operand.reg() + component;
    case RegisterType::Output:
      if (outputsAreInMemory_) return std::nullopt;
      return kFirstOutput + 4 * operand.reg() + component;
    case RegisterType::OutputDepth:
    case RegisterType::OutputDepthGreaterEqual:
    case RegisterType::OutputDepthLessEqual: return kDepth;
    case RegisterType::OutputCoverageMask: return kCoverage;
    default: return std::nullopt;
  }
}

Operand Slots::addTemp() { return Operand::make(RegisterType::Temp, {tempCount_++}); }

bool FlowNode::ends() const {
  if (kind == Kind::If) return bodyEnds || otherwiseEnds;
  return kind == Kind::Instruction || kind == Kind::Block;
}

void summarise(const Slots& slots, FlowNodes& nodes) {
  Effects effects;
  summarise(slots, nodes, effects);
}

bool contains(const FlowNode& node, const std::function<bool(const FlowNode&)>& predicate) {
  const auto inside = [&](const FlowNode& child) { return contains(child, predicate); };
  return predicate(node) || std::ranges::any_of(node.body, inside) ||
         std::ranges::any_of(node.otherwise, inside);
}

FlowTree::FlowTree(const shader::Body& body) : slots(body) {
  nodes = TreeBuilder(body, *this).build();
  summarise(slots, nodes);
}

}  // namespace weft::cpu
