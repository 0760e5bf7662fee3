// Random programs full of jumps, held against a direct execution of the same statements.
#include <functional>
#include <random>

#include "hlsl/test_support.h"
#include "support/random.h"

namespace weft::hlsl::test {
namespace {

constexpr uint32_t kVariables = 4;
constexpr uint32_t kArraySize = 6;
constexpr int kMaxDepth = 4;
constexpr int kFunctions = 3;

struct State {
  std::array<uint32_t, kVariables> v{};
  std::array<uint32_t, kArraySize> table{};
  uint32_t shared = 0;
  std::array<uint32_t, kMaxDepth + 1> counters{};
};

enum class Outcome { Next, Break, Continue, Return };

/// A piece of HLSL, and what it means.
template <typename Meaning>
struct Piece {
  std::string text;
  std::function<Meaning(State&)> run;
};
using Expression = Piece<uint32_t>;
using Statement = Piece<Outcome>;

class Generator {
 public:
  explicit Generator(uint32_t seed) : random_(seed) {}

  /// Functions that may call the earlier ones; the last is the result.
  Statement program() {
    std::string text = "static uint table[6]; static uint total;\n";
    for (int i = 0; i < kFunctions; ++i) {
      const Statement body = block({});
      text += fmt::format("void f{}(inout uint4 v) {}\n", i, body.text);
      functions_.push_back(body);
    }
    return {text, functions_.back().run};
  }

 private:
  struct Context {
    int depth = 0;
    std::vector<int> loops;
    bool canBreak = false;
  };

  uint32_t below(size_t count) { return random_() % count; }

  Expression leaf(const Context& context) {
    const uint32_t kind = below(8);
    const uint32_t n = below(kVariables);
    if (kind == 0) return {fmt::format("{}u", n), [n](State&) { return n; }};
    if (kind == 1) return {"total", [](State& s) { return s.shared; }};
    if (kind == 2)
      return {fmt::format("table[v[{}] % 6]", n), [n](State& s) { return s.table[s.v[n] % kArraySize]; }};
    if (kind < 5 && !context.loops.empty()) {
      const int loop = context.loops[below(context.loops.size())];
      return {fmt::format("i{}", loop), [loop](State& s) { return s.counters[loop]; }};
    }
    return {fmt::format("v.{}", "xyzw"[n]), [n](State& s) { return s.v[n]; }};
  }

  Expression value(const Context& context) {
    Expression a = leaf(context);
    const Expression b = leaf(context);
    switch (below(4)) {
      case 0: return a;
      case 1: return {"(" + a.text + " - " + b.text + ")", [=](State& s) { return a.run(s) - b.run(s); }};
      case 2:
        return {"(" + a.text + " ^ " + b.text + " >> 1)", [=](State& s) { return a.run(s) ^ b.run(s) >> 1; }};
      default:
        return {"(" + a.text + " * 3 + " + b.text + " + 1)",
                [=](State& s) { return a.run(s) * 3 + b.run(s) + 1; }};
    }
  }

  Statement assignment(const Context& context) {
    const Expression e = value(context);
    const uint32_t n = below(kVariables);
    const auto simple = [](std::string text, const std::function<void(State&)>& action) {
      return Statement{std::move(text), [action](State& s) { return action(s), Outcome::Next; }};
    };
    switch (below(8)) {
      case 0: return simple("total += " + e.text + ";", [=](State& s) { s.shared += e.run(s); });
      case 1: return simple("v = v.yzwx;", [](State& s) { s.v = {s.v[1], s.v[2], s.v[3], s.v[0]}; });
      case 2:
        return simple(fmt::format("table[v[{}] % 6] = {};", n, e.text),
                      [=](State& s) { s.table[s.v[n] % kArraySize] = e.run(s); });
      case 3:
        return simple(fmt::format("v[v[{}] & 3] += {};", n, e.text),
                      [=](State& s) { s.v[s.v[n] & 3] += e.run(s); });
      case 4:
        if (!functions_.empty()) {
          const uint32_t callee = below(functions_.size());
          return simple(fmt::format("f{}(v);", callee), [run = functions_[callee].run](State& s) {
            const auto counters = s.counters;
            run(s);
            s.counters = counters;
          });
        }
        [[fallthrough]];
      default: return simple(fmt::format("v[{}] = {};", n, e.text), [=](State& s) { s.v[n] = e.run(s); });
    }
  }

  Statement jump(const Context& context) {
    const uint32_t kind = below(3);
    if (kind == 0 && context.canBreak) return {"break;", [](State&) { return Outcome::Break; }};
    if (kind == 1 && !context.loops.empty()) return {"continue;", [](State&) { return Outcome::Continue; }};
    return {"return;", [](State&) { return Outcome::Return; }};
  }

  Statement branch(const Context& context) {
    const Expression test = value(context);
    const Statement yes = block(context);
    const Statement no =
        below(2) == 0 ? block(context) : Statement{"{}", [](State&) { return Outcome::Next; }};
    const char* hint = std::array{"", "", "[branch]", "[flatten]"}[below(4)];
    return {fmt::format("{} if ({} % 3 == 1) {} else {}", hint, test.text, yes.text, no.text),
            [=](State& s) { return test.run(s) % 3 == 1 ? yes.run(s) : no.run(s); }};
  }

  Statement loop(Context context) {
    const Expression bound = below(2) == 0 ? value(context) : Expression{"2", [](State&) { return 2U; }};
    const int id = context.depth;
    context.loops.push_back(id);
    context.canBreak = true;
    const Statement body = block(context);
    const char* hint = std::array{"", "[loop]", "[unroll]"}[below(3)];
    return {fmt::format("{0} for (uint i{1} = 0; i{1} < 3 && i{1} < ({2} & 3); ++i{1}) {3}", hint, id,
                        bound.text, body.text),
            [=](State& s) {
              for (s.counters[id] = 0; s.counters[id] < (bound.run(s) & 3); ++s.counters[id]) {
                const Outcome outcome = body.run(s);
                if (outcome == Outcome::Return) return outcome;
                if (outcome == Outcome::Break) break;
              }
              return Outcome::Next;
            }};
  }

  Statement selection(Context context) {
    const Expression selector = value(context);
    context.canBreak = true;
    const std::array<Statement, 3> cases = {block(context), block(context), block(context)};
    return {fmt::format("switch ({} & 3) {{ case 0: {} break; default: {} break; case 1: {} break; }}",
                        selector.text, cases[0].text, cases[2].text, cases[1].text),
            [=](State& s) {
              const Outcome outcome = cases[std::min(selector.run(s) & 3, 2U)].run(s);
              return outcome == Outcome::Break ? Outcome::Next : outcome;
            }};
  }

  Statement block(Context context) {
    ++context.depth;
    std::vector<Statement> statements;
    for (uint32_t count = 1 + below(context.depth == 1 ? 5 : 3); count > 0; --count) {
      const uint32_t kind = context.depth >= kMaxDepth ? 0 : below(12);
      statements.push_back(kind < 6    ? assignment(context)
                           : kind < 9  ? branch(context)
                           : kind < 11 ? loop(context)
                                       : selection(context));
    }
    if (context.depth > 1 && below(3) == 0) statements.push_back(jump(context));
    std::string text = "{\n";
    for (const Statement& statement : statements) text += statement.text + "\n";
    return {text + "}", [=](State& s) {
              for (const Statement& statement : statements) {
                if (const Outcome outcome = statement.run(s); outcome != Outcome::Next) return outcome;
              }
              return Outcome::Next;
            }};
  }

  std::mt19937 random_;
  std::vector<Statement> functions_;
};

TEST(Flow, RandomProgramsComputeWhatTheirStatementsSay) {
  for (const uint32_t seed : weft::test::seeds(80)) {
    const Statement generated = Generator(seed).program();
    const std::string source =
        generated.text + "uint4 main(uint4 v : V) : SV_Target { f2(v); return v + total + table[2]; }";
    const shader::Program program = build(source);
    std::mt19937 random(seed);
    for (int run = 0; run < 4; ++run) {
      Quad quad;
      for (reference::Invocation& pixel : quad) {
        for (uint32_t& input : pixel.inputs[0]) input = random() % 100;
      }
      reference::Interpreter(program).run({}, quad);
      for (const reference::Invocation& pixel : quad) {
        State state{pixel.inputs[0]};
        generated.run(state);
        for (uint32_t& value : state.v) value += state.shared + state.table[2];
        ASSERT_EQ(pixel.outputs[0], state.v) << "seed " << seed << "\n" << source;
      }
    }
  }
}

}  // namespace
}  // namespace weft::hlsl::test
