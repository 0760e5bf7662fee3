// Lowers statements, loops, calls and the entry point.
#include <algorithm>

#include "hlsl/lowerer.h"

namespace weft::hlsl {
namespace {

using LoopMode = Plan::LoopMode;

constexpr uint32_t kMaxUnrolledIterations = 1024;  // As in FXC.
// A loop that nobody asked to unroll stays a loop beyond these: code generation grows faster than size.
constexpr uint32_t kCheapIterations = 64;
constexpr size_t kCheapInstructions = 400;
constexpr uint64_t kCheapSteps = 20'000'000;  // Nested loops that fold to nothing still take time.
constexpr uint64_t kThrowSteps = 100'000;

}  // namespace

Lowerer::Lowerer(Graph& graph, Plan& plan, const Unit* unit)
    : graph_(graph), plan_(plan), unit_(unit), builder_(graph, graph.root()), flow_(builder_) {}

NestingGuard Lowerer::nest(const Location& location) {
  spend(2 * kAllocationSteps, location);
  return {depth_, kMaxLoweringDepth, location, "calls, statements and expressions"};
}

void Lowerer::execute(const Stmt& stmt) {
  if (!flow_.reachable()) return;
  const NestingGuard guard = nest(stmt.location);
  builder_.setLocation(stmt.location);
  switch (stmt.kind) {
    case Stmt::Kind::Block:
    case Stmt::Kind::Case: {
      const Flow::Region region = flow_.open();
      for (const Stmt* child : stmt.children) {
        if (!flow_.reachable()) break;
        execute(*child);
        flow_.limitNesting(region);
      }
      return flow_.close();
    }
    case Stmt::Kind::Expression: evaluate(*stmt.expr); return;
    case Stmt::Kind::Declare:
      if (stmt.variable->initialiser) {
        const Values values = evaluate(*stmt.variable->initialiser);
        store(placeOf(*stmt.variable), values, stmt.variable->type);
      }
      return;
    case Stmt::Kind::If: return executeIf(stmt);
    case Stmt::Kind::Loop: return executeLoop(stmt);
    case Stmt::Kind::Switch: return executeSwitch(stmt);
    case Stmt::Kind::Break: return flow_.jump(frames_.back().breaks.back());
    case Stmt::Kind::Continue: return flow_.jump(frames_.back().continues.back());
    case Stmt::Kind::Return:
      if (stmt.expr) {
        const Values values = wordsOf(evaluate(*stmt.expr), stmt.expr->type);
        std::copy_backward(values.begin(), values.end(), flow_.slots().end());
      }
      return flow_.jump(frames_.back().exit);
    case Stmt::Kind::Discard:
      builder_.append({Instr::Kind::Discard, Opcode::Discard, {}, {{{builder_.constant(kTrueBits)}}}});
      return;
  }
}

void Lowerer::executeIf(const Stmt& stmt) {
  const NestingGuard guard = nest(stmt.location);  // A branch takes the stack of two levels.
  const Instr::Hint hint = stmt.hint == Stmt::Hint::Branch    ? Instr::Hint::Branch
                           : stmt.hint == Stmt::Hint::Flatten ? Instr::Hint::Flatten
                                                              : Instr::Hint::None;
  flow_.branch(
      evaluate(*stmt.expr)[0], hint, [&] { execute(*stmt.children[0]); },
      [&] {
        if (stmt.children.size() > 1) execute(*stmt.children[1]);
      });
}

void Lowerer::executeSwitch(const Stmt& stmt) {
  const ValueId selector = evaluate(*stmt.expr)[0];
  const Flow::Region region = flow_.open();
  frames_.back().breaks.push_back(region);
  const Stmt* fallback = nullptr;
  for (const Stmt* section : stmt.children) {
    spend(4);
    if (section->isDefault) fallback = section;
    if (section->isDefault || !flow_.reachable()) continue;
    builder_.setLocation(section->location);
    ValueId matches = kZero;
    for (const uint32_t label : section->labels) {
      matches = builder_.scalar(Opcode::Or, matches,
                                builder_.scalar(Opcode::IEq, selector, builder_.constant(label)));
    }
    const auto run = [&] {
      execute(*section);
      flow_.jump(region);
    };
    flow_.branch(matches, Instr::Hint::None, run, nullptr);
    flow_.limitNesting(region);
  }
  if (fallback) execute(*fallback);
  frames_.back().breaks.pop_back();
  flow_.close();
}

void Lowerer::executeLoop(const Stmt& stmt) {
  const LoopMode initial = stmt.hint == Stmt::Hint::Loop ? LoopMode::Rolled : LoopMode::Trial;
  spend(2 * kEntrySteps + calls_.size() * kAllocationSteps);
  LoopMode& mode = plan_.loops.try_emplace({&stmt, calls_}, initial).first->second;
  if (mode == LoopMode::Trial || mode == LoopMode::Forced) {
    Flow::Mark start = flow_.mark();
    if (unroll(stmt, mode == LoopMode::Forced || stmt.hint == Stmt::Hint::Unroll)) return;
    mode = mode == LoopMode::Forced ? LoopMode::Impossible : LoopMode::Rolled;
    flow_.rewind(std::move(start));
    builder_.setLocation(stmt.location);
  }
  rolledLoops_.push_back(&mode);
  roll(stmt);
  rolledLoops_.pop_back();
}

void Lowerer::unrollForConstant() {
  for (auto loop = rolledLoops_.rbegin(); loop != rolledLoops_.rend(); ++loop) {
    if (**loop != LoopMode::Rolled) continue;
    // The loops inside may have constant bounds once this one is unrolled.
    for (auto inner = rolledLoops_.rbegin(); inner != loop; ++inner) **inner = LoopMode::Rolled;
    **loop = LoopMode::Forced;
    throw Plan::Changed();
  }
}

/// Leaves for `exit` if the condition fails, and says whether that was decided while compiling.
bool Lowerer::testLoop(const Stmt& stmt, Flow::Region exit) {
  if (!stmt.expr || !flow_.reachable()) return true;
  const ValueId test = evaluate(*stmt.expr)[0];
  flow_.branch(test, Instr::Hint::None, nullptr, [&] { flow_.jump(exit); });
  return builder_.bitsOf(test).has_value();
}

void Lowerer::iterate(const Stmt& stmt, Flow::Region exit) {
  if (!flow_.reachable()) return;
  frames_.back().breaks.push_back(exit);
  frames_.back().continues.push_back(flow_.open());
  execute(*stmt.children[0]);
  flow_.close();
  frames_.back().breaks.pop_back();
  frames_.back().continues.pop_back();
  if (stmt.step && flow_.reachable()) evaluate(*stmt.step);
}

bool Lowerer::unroll(const Stmt& stmt, bool insist) {
  const size_t start = builder_.instructionCount();
  const uint64_t stepsBefore = stepsSpent();
  const Flow::Region region = flow_.open();
  const uint32_t derivativesBefore = derivatives_;
  uint32_t undecided = 0;
  for (uint32_t done = 0; stmt.unrollLimit == 0 || done < stmt.unrollLimit; ++done) {
    if ((stmt.testsFirst || done > 0) && !testLoop(stmt, region)) ++undecided;
    if (!flow_.reachable()) break;
    // Pixels of a quad that leave at different times would spoil each other's derivatives in a real loop.
    const bool jumps = flow_.hasJumped(region);
    const bool needsQuad = jumps && undecided == 0 && derivatives_ > derivativesBefore;
    const bool small = builder_.instructionCount() - start <= kCheapInstructions &&
                       stepsSpent() - stepsBefore <= kCheapSteps;
    const bool cheap = done < kCheapIterations && (needsQuad || (!jumps && small));
    const bool endless =
        done >= kMaxUnrolledIterations || (stmt.unrollLimit == 0 && undecided > kCheapIterations);
    if (insist ? endless : !cheap) return false;
    iterate(stmt, region);
    flow_.limitNesting(region);
  }
  flow_.close();
  return true;
}

void Lowerer::roll(const Stmt& stmt) {
  std::vector<uint32_t> changing;
  for (const Variable* variable : stmt.written) {
    if (variable->storage == Variable::Storage::GroupShared || plan_.inMemory.contains(variable)) continue;
    for (uint32_t i = 0; i < variable->type->words(); ++i) changing.push_back(firstSlot(*variable) + i);
  }
  std::sort(changing.begin(), changing.end());
  spend((stmt.written.size() + changing.size()) * kAllocationSteps);
  flow_.loop(changing, [&](Flow::Region exit) {
    if (stmt.testsFirst) testLoop(stmt, exit);
    iterate(stmt, exit);
    if (!stmt.testsFirst) testLoop(stmt, exit);
  });
}

Values Lowerer::invoke(const Function& function, std::vector<Values>& arguments) {
  if (!function.body)
    error(builder_.location(), Code::MissingBody, "'{}': function missing implementation", function.name);
  if (std::any_of(frames_.begin(), frames_.end(),
                  [&](const Frame& frame) { return frame.function == &function; })) {
    error(builder_.location(), Code::Recursion, "'{}': recursive functions are not allowed", function.name);
  }
  // The return value takes the last slots of the frame.
  Values& slots = flow_.slots();
  const auto base = static_cast<uint32_t>(slots.size());
  slots.resize(base + function.slotCount + function.returnType->words(), kZero);
  spend(4 * kEntrySteps + frames_.size() + 8 * (slots.size() - base));
  frames_.push_back({&function, base});
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!arguments[i].empty())
      store(placeOf(*function.parameters[i]), arguments[i], function.parameters[i]->type);
  }
  frames_.back().exit = flow_.open();
  execute(*function.body);
  if (flow_.reachable() && !function.returnType->isVoid()) {
    error(function.location, Code::MissingReturn, "'{}': not all control paths return a value",
          function.name);
  }
  flow_.close();
  if (!flow_.reachable())
    error(function.location, Code::EndlessLoop, "'{}' has a loop that never ends", function.name);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Variable& parameter = *function.parameters[i];
    if (parameter.modifiers.has(Modifiers::Out)) arguments[i] = load(placeOf(parameter), parameter.type);
  }
  Values result =
      componentsOf({slots.end() - function.returnType->words(), slots.end()}, function.returnType);
  frames_.pop_back();
  slots.resize(base);
  return result;
}

Values Lowerer::call(const Expr& expr) {
  const Function& function = *expr.function;
  spend(expr.operands.size() * kEntrySteps);
  std::vector<Values> arguments(expr.operands.size());
  std::vector<Place> outputs(expr.operands.size());
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Expr& argument = *expr.operands[i];
    const Variable& parameter = *function.parameters[i];
    if (!parameter.modifiers.has(Modifiers::Out)) {
      arguments[i] = evaluate(argument);
      continue;
    }
    outputs[i] = placeOf(argument);
    if (parameter.modifiers.has(Modifiers::In)) {
      arguments[i] = convert(load(outputs[i], argument.type), argument.type, parameter.type);
    }
  }
  const Values self = function.owner ? arguments[0] : Values();
  builder_.setLocation(expr.location);
  calls_.push_back(&expr);
  const bool abstract = function.owner && function.owner->object;
  Values result = abstract ? invokeMethod(function, arguments) : invoke(function, arguments);
  calls_.pop_back();
  builder_.setLocation(expr.location);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Variable& parameter = *function.parameters[i];
    if (outputs[i].storage == Place::Storage::Temporary) continue;
    if (i == 0 && function.owner && outputs[0].storage == Place::Storage::Memory) {
      storeChanged(outputs[0], self, arguments[0], parameter.type);
    } else {
      const Type* type = expr.operands[i]->type;
      store(outputs[i], convert(arguments[i], parameter.type, type), type);
    }
  }
  return result;
}

std::unique_ptr<Graph> lower(const Unit& unit) {
  beginActivity("inlining calls and unrolling loops");
  for (Plan plan;;) {
    auto graph = std::make_unique<Graph>();
    try {
      Lowerer(*graph, plan, &unit).lowerEntry();
      return graph;
    } catch (const Plan::Changed&) {
      spend(kThrowSteps);
    }
  }
}

std::optional<std::vector<uint32_t>> evaluateConstant(const Expr& expr) {
  if (!expr.isConstant) return std::nullopt;
  spend(4 * kEntrySteps);
  Graph graph;
  Plan plan;
  std::vector<uint32_t> bits;
  try {
    Lowerer lowerer(graph, plan, nullptr);
    for (const ValueId value : lowerer.wordsOf(lowerer.evaluate(expr), expr.type)) {
      if (graph[value].kind != Value::Kind::Constant) return std::nullopt;
      bits.push_back(graph[value].id);
    }
  } catch (const CompileError& failure) {
    // It is reported later, if the entry point needs the value.
    if (failure.code() == Code::NotImplemented) return std::nullopt;
    throw;
  }
  return bits;
}

}  // namespace weft::hlsl
