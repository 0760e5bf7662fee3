// Random expressions, compiled and run, against the same arithmetic in C++.
//
// Each is evaluated as it is generated. A step whose result Direct3D leaves open is thrown away, so what
// remains has one right answer.
#include <cmath>

#include "hlsl/test_support.h"
#include "support/random.h"

namespace weft::hlsl::test {
namespace {

/// In order of promotion.
enum Kind : uint32_t { kBool, kInt, kUint, kFloat };
constexpr const char* kKindNames[] = {"bool", "int", "uint", "float"};

/// A double holds every value of every kind exactly.
using Lanes = std::vector<double>;

struct Term {
  std::string text;
  Kind kind;
  Lanes lanes;
};

struct Unspecified {};

void require(bool specified) {
  if (!specified) throw Unspecified();
}

uint32_t bitsOf(double value, Kind kind) {
  if (kind == kFloat) return std::bit_cast<uint32_t>(static_cast<float>(value));
  return static_cast<uint32_t>(static_cast<int64_t>(value));
}

double fromBits(uint32_t bits, Kind kind) {
  if (kind != kFloat) return kind == kInt ? static_cast<double>(static_cast<int32_t>(bits)) : bits;
  const auto value = std::bit_cast<float>(bits);
  require(std::fpclassify(value) != FP_SUBNORMAL);
  return value;
}

double converted(double value, Kind from, Kind to) {
  if (to == kBool) return value != 0;
  if (to == kFloat) return static_cast<float>(value);
  if (from != kFloat) return fromBits(bitsOf(value, from), to);
  if (std::isnan(value)) return 0;
  return std::trunc(to == kInt ? std::clamp(value, -0x1p31, 0x1p31 - 1) : std::clamp(value, 0.0, 0x1p32 - 1));
}

Lanes lanesAs(const Term& term, Kind kind, size_t size) {
  Lanes lanes;
  for (size_t i = 0; i < size; ++i)
    lanes.push_back(converted(term.lanes[term.lanes.size() == 1 ? 0 : i], term.kind, kind));
  return lanes;
}

std::string typeOf(Kind kind, size_t size) {
  return kKindNames[kind] + (size == 1 ? "" : std::to_string(size));
}

std::string literal(double value, Kind kind) {
  if (kind == kBool) return value != 0 ? "true" : "false";
  if (kind == kUint) return fmt::format("{}u", bitsOf(value, kind));
  if (kind == kInt) return fmt::format("({})", static_cast<int32_t>(value));
  return std::isfinite(value) ? fmt::format("({:.9e}f)", value)
                              : fmt::format("asfloat({}u)", bitsOf(value, kind));
}

/// One lane's operands, converted to the `kind` in which an operation computes.
struct Lane {
  Kind kind;
  bool precise;
  double a, b, c;

  uint32_t x() const { return bitsOf(a, kind); }
  uint32_t y() const { return bitsOf(b, kind); }
  double wrapped(uint32_t bits) const { return fromBits(bits, kind); }
  double rounded(double value) const { return fromBits(bitsOf(value, kFloat), kFloat); }

  double add(double p, double q) const {
    return kind == kFloat ? rounded(p + q) : wrapped(bitsOf(p, kind) + bitsOf(q, kind));
  }
  /// A product that may be fused with a sum must need no rounding.
  double multiply(double p, double q) const {
    if (kind != kFloat) return wrapped(bitsOf(p, kind) * bitsOf(q, kind));
    require(precise || std::isnan(p * q) || rounded(p * q) == p * q);
    return rounded(p * q);
  }
  double divide() const {
    require(b != 0);
    if (kind != kFloat) return wrapped(static_cast<int64_t>(a) / static_cast<int64_t>(b));
    require(rounded(a / b) * b == a);
    return a / b;
  }
  double remainder() const {
    const auto isSmallWhole = [](double value) {
      return std::fabs(value) < 1000 && value == std::floor(value);
    };
    require(b != 0 && (kind != kFloat || (isSmallWhole(a * 4) && isSmallWhole(b * 4))));
    return std::fmod(a, b);
  }
  /// Neither the sign of a zero nor the bits of a NaN survive every optimisation.
  double reinterpreted(Kind as) const {
    require(kind != kFloat || (a != 0 && !std::isnan(a)));
    const double value = fromBits(x(), as);
    require(!std::isnan(value));
    return value;
  }
};

struct Operation {
  const char* pattern;
  Kind least, most;  ///< Operands are promoted to `least`, and are never wider than `most`.
  double (*lane)(const Lane&);
  std::optional<Kind> result;  ///< Unless it is the operands' kind.
  bool needsModel5 = false;
};

using L = const Lane&;

const Operation kOperations[] = {
    {"({} + {})", kInt, kFloat, [](L l) { return l.add(l.a, l.b); }},
    {"({} - {})", kInt, kFloat, [](L l) { return l.add(l.a, -l.b); }},
    {"({} * {})", kInt, kFloat, [](L l) { return l.multiply(l.a, l.b); }},
    {"({} / {})", kInt, kFloat, [](L l) { return l.divide(); }},
    {"({} % {})", kInt, kFloat, [](L l) { return l.remainder(); }},
    {"(-{})", kInt, kFloat, [](L l) { return l.kind == kFloat ? -l.a : l.wrapped(0 - l.x()); }},
    {"(+{})", kInt, kFloat, [](L l) { return l.a; }},
    {"(~{})", kInt, kUint, [](L l) { return l.wrapped(~l.x()); }},
    {"({} & {})", kInt, kUint, [](L l) { return l.wrapped(l.x() & l.y()); }},
    {"({} | {})", kInt, kUint, [](L l) { return l.wrapped(l.x() | l.y()); }},
    {"({} ^ {})", kInt, kUint, [](L l) { return l.wrapped(l.x() ^ l.y()); }},
    {"({} << {})", kInt, kUint, [](L l) { return l.wrapped(l.x() << l.y() % 32); }},
    {"({} >> {})", kInt, kUint,
     [](L l) { return std::floor(std::ldexp(l.a, -static_cast<int>(l.y() % 32))); }},
    {"({} < {})", kInt, kFloat, [](L l) -> double { return l.a < l.b; }, kBool},
    {"({} > {})", kInt, kFloat, [](L l) -> double { return l.a > l.b; }, kBool},
    {"({} <= {})", kInt, kFloat, [](L l) -> double { return l.a <= l.b; }, kBool},
    {"({} >= {})", kInt, kFloat, [](L l) -> double { return l.a >= l.b; }, kBool},
    {"({} == {})", kInt, kFloat, [](L l) -> double { return l.a == l.b; }, kBool},
    {"({} != {})", kInt, kFloat, [](L l) -> double { return l.a != l.b; }, kBool},
    {"({} && {})", kBool, kFloat, [](L l) -> double { return l.a != 0 && l.b != 0; }, kBool},
    {"({} || {})", kBool, kFloat, [](L l) -> double { return l.a != 0 || l.b != 0; }, kBool},
    {"(!{})", kBool, kFloat, [](L l) -> double { return l.a == 0; }, kBool},
    {"abs({})", kInt, kFloat,
     [](L l) { return l.kind == kInt && l.a < 0 ? l.wrapped(0 - l.x()) : std::fabs(l.a); }},
    {"sign({})", kInt, kFloat, [](L l) -> double { return (l.a > 0) - (l.a < 0); }, kInt},
    {"min({}, {})", kInt, kFloat, [](L l) { return std::fmin(l.a, l.b); }},
    {"max({}, {})", kInt, kFloat, [](L l) { return std::fmax(l.a, l.b); }},
    {"clamp({}, {}, {})", kInt, kFloat, [](L l) { return std::fmin(std::fmax(l.a, l.b), l.c); }},
    {"mad({}, {}, {})", kInt, kFloat, [](L l) { return l.add(l.multiply(l.a, l.b), l.c); }},
    {"lerp({}, {}, {})", kFloat, kFloat, [](L l) { return l.add(l.a, l.multiply(l.c, l.add(l.b, -l.a))); }},
    {"saturate({})", kFloat, kFloat, [](L l) { return std::fmin(std::fmax(l.a, 0.0), 1.0); }},
    {"step({}, {})", kFloat, kFloat, [](L l) -> double { return l.b >= l.a; }},
    {"floor({})", kFloat, kFloat, [](L l) { return std::floor(l.a); }},
    {"ceil({})", kFloat, kFloat, [](L l) { return std::ceil(l.a); }},
    {"trunc({})", kFloat, kFloat, [](L l) { return std::trunc(l.a); }},
    {"round({})", kFloat, kFloat, [](L l) { return std::nearbyint(l.a); }},
    {"frac({})", kFloat, kFloat,
     [](L l) {
       const double fraction = l.rounded(l.a - std::floor(l.a));
       require(fraction < 1);
       return fraction;
     }},
    {"fmod({}, {})", kFloat, kFloat, [](L l) { return l.remainder(); }},
    {"isnan({})", kFloat, kFloat, [](L l) -> double { return std::isnan(l.a); }, kBool},
    {"isinf({})", kFloat, kFloat, [](L l) -> double { return std::isinf(l.a); }, kBool},
    {"isfinite({})", kFloat, kFloat, [](L l) -> double { return std::isfinite(l.a); }, kBool},
    {"asint({})", kInt, kFloat, [](L l) { return l.reinterpreted(kInt); }, kInt},
    {"asuint({})", kInt, kFloat, [](L l) { return l.reinterpreted(kUint); }, kUint},
    {"asfloat({})", kInt, kFloat, [](L l) { return l.reinterpreted(kFloat); }, kFloat},
    {"countbits({})", kUint, kUint, [](L l) -> double { return std::popcount(l.x()); }, {}, true},
    {"firstbitlow({})",
     kUint,
     kUint,
     [](L l) { return l.wrapped(l.a == 0 ? -1 : std::countr_zero(l.x())); },
     {},
     true},
    {"firstbithigh({})",
     kInt,
     kUint,
     [](L l) { return l.wrapped(std::bit_width(l.a < 0 ? ~l.x() : l.x()) - 1); },
     {},
     true},
    {"reversebits({})",
     kUint,
     kUint,
     [](L l) {
       double sum = 0;
       for (int i = 0; i < 32; ++i) sum += std::ldexp(l.x() >> i & 1, 31 - i);
       return sum;
     },
     {},
     true},
};

class Generator {
 public:
  Generator(uint32_t seed, bool precise, bool model5) : random_(seed), precise_(precise), model5_(model5) {
    for (const Kind kind : {kFloat, kFloat, kInt, kUint, kBool}) {
      Term& input = inputs.emplace_back(Term{fmt::format("v{}", inputs.size()), kind});
      for (int i = 0; i < 4; ++i) input.lanes.push_back(value(kind));
    }
  }

  /// Of one lane or of `size`, and of no wider kind than `most`.
  Term term(int depth, size_t size, Kind most = kFloat) {
    for (;;) {
      try {
        Term made = depth <= 0 ? leaf(below(4) == 0 ? 1 : size) : compound(depth - 1 - below(2), size);
        if (made.kind > most) made = cast(made, static_cast<Kind>(below(most + 1)), made.lanes.size());
        if (depth == 2 && made.lanes.size() == 4) shared_.push_back(made);
        return made;
      } catch (const Unspecified&) {
        continue;
      }
    }
  }

  static Term cast(const Term& from, Kind kind, size_t size) {
    return {fmt::format("(({}){})", typeOf(kind, size), from.text), kind, lanesAs(from, kind, size)};
  }

  std::vector<Term> inputs;

 private:
  int below(size_t count) { return static_cast<int>(random_.below(count)); }

  double value(Kind kind) {
    constexpr float kInfinity = std::numeric_limits<float>::infinity();
    constexpr float kReals[] = {0,       -0.0F, 1,      -1,        0.1F,       0x1p31F, -0x1p31F,
                                0x1p32F, 3e38F, 2e-38F, kInfinity, -kInfinity, NAN};
    constexpr uint32_t kWords[] = {0, 1, 31, 32, ~0U, 1U << 31, ~0U >> 1, (1U << 24) + 1, 0x3F800000};
    const int choice = below(4);
    if (kind == kBool) return choice % 2;
    if (kind == kFloat) return choice == 0 ? kReals[below(std::size(kReals))] : (below(65) - 32) / 4.0;
    return fromBits(choice == 0   ? kWords[below(std::size(kWords))]
                    : choice == 1 ? random_.bits()
                                  : below(13) - 4,
                    kind);
  }

  Term swizzle(const Term& from, size_t size) {
    Term picked{from.text + ".", from.kind};
    const char* letters = below(2) == 0 ? "xyzw" : "rgba";
    for (size_t i = 0; i < size; ++i) {
      const int lane = below(from.lanes.size());
      picked.text += letters[lane];
      picked.lanes.push_back(from.lanes[lane]);
    }
    return picked;
  }

  /// Some repeat an earlier term, whose instructions then have several users.
  Term leaf(size_t size) {
    const int choice = below(8);
    if (choice == 0 && !shared_.empty()) return swizzle(shared_[below(shared_.size())], size);
    if (choice < 6) return swizzle(inputs[below(inputs.size())], size);
    const auto kind = static_cast<Kind>(below(4));
    const Term constant{"", kind, {value(kind)}};
    return {literal(constant.lanes[0], kind), kind, constant.lanes};
  }

  Term operation(int depth, size_t size) {
    // Sums and products are what the optimiser works on most.
    const Operation& how = kOperations[below(below(3) == 0 ? 3 : std::size(kOperations))];
    require(model5_ || !how.needsModel5);
    const std::string_view pattern = how.pattern;
    std::vector<Term> operands;
    Kind kind = how.least;
    size_t width = 1;
    for (auto count = std::ranges::count(pattern, '{'); count > 0; --count) {
      const Term& operand = operands.emplace_back(term(depth, size, how.most));
      const bool isShiftCount = operands.size() == 2 && (pattern == "({} << {})" || pattern == "({} >> {})");
      if (!isShiftCount) kind = std::max(kind, operand.kind);
      width = std::max(width, operand.lanes.size());
    }
    operands.resize(3, operands[0]);
    Term result{fmt::format(fmt::runtime(pattern), operands[0].text, operands[1].text, operands[2].text),
                how.result.value_or(kind)};
    const std::array lanes = {lanesAs(operands[0], kind, width), lanesAs(operands[1], kind, width),
                              lanesAs(operands[2], kind, width)};
    for (size_t i = 0; i < width; ++i)
      result.lanes.push_back(how.lane({kind, precise_, lanes[0][i], lanes[1][i], lanes[2][i]}));
    return result;
  }

  Term conditional(int depth, size_t size) {
    const std::array parts = {term(depth, size), term(depth, size), term(depth, size)};
    const Kind kind = std::max(parts[1].kind, parts[2].kind);
    const size_t width = std::max({parts[0].lanes.size(), parts[1].lanes.size(), parts[2].lanes.size()});
    Term result{fmt::format("({} ? {} : {})", parts[0].text, parts[1].text, parts[2].text), kind};
    for (size_t i = 0; i < width; ++i)
      result.lanes.push_back(lanesAs(parts[lanesAs(parts[0], kBool, width)[i] != 0 ? 1 : 2], kind, width)[i]);
    return result;
  }

  Term constructor(int depth, size_t size) {
    const auto kind = static_cast<Kind>(below(4));
    Term result{typeOf(kind, size), kind};
    while (result.lanes.size() < size) {
      const Term part = term(depth, 1 + below(size - result.lanes.size()));
      result.text += (result.lanes.empty() ? "(" : ", ") + part.text;
      for (const double lane : lanesAs(part, kind, part.lanes.size())) result.lanes.push_back(lane);
    }
    result.text += ")";
    return result;
  }

  Term subscript(int depth) {
    const Term whole = term(depth, 4);
    const Term index = term(depth, 1, kUint);
    require(whole.lanes.size() == 4);
    return {fmt::format("{}[{} & 3]", whole.text, index.text),
            whole.kind,
            {whole.lanes[bitsOf(index.lanes[0], index.kind) % 4]}};
  }

  Term reduction(int depth) {
    const size_t size = 1 + below(4);
    const std::array parts = {term(depth, size), term(depth, size)};
    const auto trues = std::ranges::count(lanesAs(parts[0], kBool, size), 1);
    if (below(4) == 0) return {"any(" + parts[0].text + ")", kBool, {trues != 0 ? 1.0 : 0.0}};
    if (below(3) == 0)
      return {"all(" + parts[0].text + ")", kBool, {std::cmp_equal(trues, size) ? 1.0 : 0.0}};
    const Lane rules{std::max({parts[0].kind, parts[1].kind, kInt})};
    const size_t width = std::max(parts[0].lanes.size(), parts[1].lanes.size());
    double sum = 0;
    for (size_t i = 0; i < width; ++i) {
      const double product =
          rules.multiply(lanesAs(parts[0], rules.kind, width)[i], lanesAs(parts[1], rules.kind, width)[i]);
      // The order of the sum is open, so no part of it may round.
      require(rules.kind != kFloat || (std::fabs(product) < 4096 && std::fmod(product, 1.0 / 256) == 0));
      sum = rules.add(sum, product);
    }
    return {fmt::format("dot({}, {})", parts[0].text, parts[1].text), rules.kind, {sum}};
  }

  Term compound(int depth, size_t size) {
    switch (below(16)) {
      case 0: return conditional(depth, size);
      case 1: return constructor(depth, size);
      case 2: {
        const Term from = term(depth, size + below(5 - size));
        return cast(from, static_cast<Kind>(below(4)), size);
      }
      case 3: {
        Term from = term(depth, 1 + below(4));
        from.text = "(" + from.text + ")";
        return swizzle(from, size);
      }
      case 4: return subscript(depth);
      case 5: return reduction(depth);
      default: return operation(depth, size);
    }
  }

  weft::test::Random random_;
  bool precise_;
  bool model5_;
  std::vector<Term> shared_;
};

/// Compiles eight expressions three times: with their inputs in registers, half of them constant, and all.
void checkSeed(uint32_t seed) {
  const bool precise = seed % 2 != 0;
  const bool model5 = seed % 8 < 6;
  Generator generator(seed, precise, model5);
  std::vector<Term> outputs;
  std::string parameters;
  std::string body;
  for (int i = 0; i < 8; ++i) {
    const Term term = generator.term(1 + i * 3 / 4, 4);
    const Term& output = outputs.emplace_back(Generator::cast(term, std::max(term.kind, kInt), 4));
    parameters += fmt::format(", out {0} o{1} : SV_Target{1}", typeOf(output.kind, 4), i);
    body += fmt::format("o{} = {};\n", i, output.text);
  }
  for (const size_t every : {0, 2, 1}) {
    Quad quad;
    std::string inputs;
    std::string constants;
    for (size_t i = 0; i < generator.inputs.size(); ++i) {
      const Term& input = generator.inputs[i];
      inputs +=
          fmt::format("{0}nointerpolation {1} v{2} : V{2}", i == 0 ? "" : ", ", typeOf(input.kind, 4), i);
      for (size_t lane = 0; lane < 4; ++lane) {
        quad[0].inputs[i][lane] = bitsOf(input.lanes[lane], input.kind);
        if (every != 0 && (i + lane) % every == 0)
          constants += fmt::format("v{}[{}] = {};\n", i, lane, literal(input.lanes[lane], input.kind));
      }
    }
    const std::string source = fmt::format("void main({}{}) {{\n{}{}}}", inputs, parameters, constants, body);
    const Result result = compile(
        {"test.hlsl", source},
        {.target = model5 ? "ps_5_0" : "ps_4_0", .ieeeStrictness = precise, .skipOptimisation = precise});
    ASSERT_TRUE(result.program) << "seed " << seed << "\n" << result.messages << source;
    const shader::Program program = shader::readDxbc(bytecodeOf(result));
    reference::Interpreter(program).run({}, quad);
    for (size_t i = 0; i < outputs.size(); ++i) {
      Lanes found;
      for (const uint32_t bits : quad[0].outputs[i])
        found.push_back(outputs[i].kind == kFloat ? std::bit_cast<float>(bits)
                                                  : fromBits(bits, outputs[i].kind));
      ASSERT_THAT(found, testing::Pointwise(testing::NanSensitiveDoubleEq(), outputs[i].lanes))
          << "seed " << seed << ", output " << i << " of\n"
          << source;
    }
    if (every != 1) continue;
    for (const shader::Instruction& instruction : program.instructions) {
      ASSERT_THAT(instruction.opcode, testing::AnyOf(shader::Opcode::Mov, shader::Opcode::Ret))
          << "seed " << seed << " is not folded:\n"
          << shader::listing(program);
    }
  }
}

TEST(Expressions, RandomOnesComputeWhatCppDoes) {
  for (const uint32_t seed : weft::test::seeds(100)) ASSERT_NO_FATAL_FAILURE(checkSeed(seed));
}

}  // namespace
}  // namespace weft::hlsl::test
