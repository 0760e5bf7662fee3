// The numeric intrinsics, written out in instructions.
#include <bit>
#include <cmath>
#include <numbers>

#include "hlsl/arithmetic.h"
#include "hlsl/real.h"

namespace weft::hlsl {
namespace {

constexpr float kPi = std::numbers::pi_v<float>;
constexpr uint32_t kExponentMask = 0x7F800000;
constexpr uint32_t kFractionBits = 23;

Real abs(const Real& x) { return x.with(x.builder->absolute(x.values)); }
Real saturate(const Real& x) { return x.with(x.builder->saturate(x.values)); }
Real dot(const Real& a, const Real& b) { return a.with({a.builder->dot(a.values, b.values)}); }
Real exp(const Real& x) { return (x * std::numbers::log2e_v<float>).apply(Opcode::Exp); }
Real sinCos(const Real& x, uint8_t which) {
  return x.with(x.builder->lanewise(Opcode::SinCos, {x.values}, which));
}
Real length(const Real& x) { return x.values.size() == 1 ? abs(x) : dot(x, x).apply(Opcode::Sqrt); }
Real cross(const Real& a, const Real& b) {
  return a.pick({1, 2, 0}) * b.pick({2, 0, 1}) - a.pick({2, 0, 1}) * b.pick({1, 2, 0});
}

/// Coefficients from the highest power down.
Real polynomial(const Real& x, std::initializer_list<float> coefficients) {
  Real sum = x.constant(*coefficients.begin());
  for (const float* next = coefficients.begin() + 1; next != coefficients.end(); ++next)
    sum = sum * x + *next;
  return sum;
}

// Abramowitz and Stegun, Handbook of Mathematical Functions, 4.4.46 and 4.4.49: errors of 2e-8.
Real acosOfMagnitude(const Real& x) {
  return (-abs(x) + 1.0F).apply(Opcode::Sqrt) *
         polynomial(abs(x), {-0.0012624911F, 0.0066700901F, -0.0170881256F, 0.0308918810F, -0.0501743046F,
                             0.0889789874F, -0.2145988016F, 1.5707963050F});
}

Real atanOfMagnitudes(const Real& y, const Real& x) {
  const Real larger = abs(x).apply(Opcode::Max, abs(y));
  const Real ratio = (abs(x).apply(Opcode::Min, abs(y)) / larger) & (x.constant(0) < larger);
  const Real angle =
      ratio * polynomial(ratio * ratio, {0.0028662257F, -0.0161657367F, 0.0429096138F, -0.0752896400F,
                                         0.1065626393F, -0.1420889944F, 0.1999355085F, -0.3333314528F, 1});
  return select(abs(x) < abs(y), -angle + kPi / 2, angle);
}

Real withSignOf(const Real& magnitude, const Real& sign) { return select(sign < 0, -magnitude, magnitude); }

Real atan2(const Real& y, const Real& x) {
  const Real angle = atanOfMagnitudes(y, x);
  return withSignOf(select(x < 0, -angle + kPi, angle), y);
}

/// Small whole powers multiply, as in FXC, so a negative base works with them.
Real pow(const Real& x, const Real& y) {
  constexpr float kMaxMultipliedPower = 8;
  Builder& builder = *x.builder;
  const auto known = [&](ValueId value) { return std::bit_cast<float>(*builder.bitsOf(value)); };
  if (builder.allConstant(x.values) && builder.allConstant(y.values)) {
    Values results;
    for (size_t i = 0; i < x.values.size(); ++i)
      results.push_back(builder.real(std::pow(known(x.values[i]), known(y.values[i]))));
    return x.with(results);
  }
  const bool shared = builder.allConstant(y.values) && y.values == Values(y.values.size(), y.values[0]);
  const float power = shared ? known(y.values[0]) : -1;
  if (!(power >= 0 && power <= kMaxMultipliedPower && power == std::floor(power))) {
    return (x.apply(Opcode::Log) * y).apply(Opcode::Exp);
  }
  Real result = x.with(Values(x.values.size(), builder.real(1)));
  Real square = x;
  for (auto rest = static_cast<uint32_t>(power); rest != 0; rest /= 2, square = square * square) {
    if (rest % 2 != 0) result = result * square;
  }
  return result;
}

Real determinant(const Real& m) {
  switch (m.values.size()) {
    case 1: return m;
    case 4: return m.pick({0}) * m.pick({3}) - m.pick({1}) * m.pick({2});
    case 9: return dot(m.pick({0, 1, 2}), cross(m.pick({3, 4, 5}), m.pick({6, 7, 8})));
    default: break;
  }
  const auto minor = [&](size_t a, size_t b, size_t c) {
    return determinant(m.pick({4 + a, 4 + b, 4 + c, 8 + a, 8 + b, 8 + c, 12 + a, 12 + b, 12 + c})).values[0];
  };
  const Real minors = m.with({minor(1, 2, 3), minor(0, 2, 3), minor(0, 1, 3), minor(0, 1, 2)});
  return dot(m.pick({0, 2}), minors.pick({0, 2})) - dot(m.pick({1, 3}), minors.pick({1, 3}));
}

struct Call {
  Builder& builder;
  const Expr& expr;
  std::vector<Values>& arguments;
  Target::Model model;

  Real operator[](size_t i) const { return {&builder, arguments[i]}; }
  Base base() const { return expr.operands[0]->type->base; }
  Real apply(Operator op, const Real& a, const Real& b) const {
    return a.with(applyOperator(builder, op, a.values, b.values, base()));
  }
  bool isDouble() const { return base() == Base::Double; }
  Real constant(float value) const {
    return {&builder, {isDouble() ? builder.doubleConstant(value) : builder.real(value)}};
  }
  Real min(const Real& a, const Real& b) const {
    if (isDouble()) return a.with(applyDouble(builder, Opcode::DMin, {a.values, b.values}));
    return a.apply(isReal(base()) ? Opcode::Min : base() == Base::Int ? Opcode::IMin : Opcode::UMin, b);
  }
  Real max(const Real& a, const Real& b) const {
    if (isDouble()) return a.with(applyDouble(builder, Opcode::DMax, {a.values, b.values}));
    return a.apply(isReal(base()) ? Opcode::Max : base() == Base::Int ? Opcode::IMax : Opcode::UMax, b);
  }
  Real ddx() const {
    return (*this)[0].apply(model >= Target::k50 ? Opcode::DerivRtxCoarse : Opcode::DerivRtx);
  }
  Real ddy() const {
    return (*this)[0].apply(model >= Target::k50 ? Opcode::DerivRtyCoarse : Opcode::DerivRty);
  }
};

Real reduce(const Real& x, Opcode opcode) {
  Real total = x.pick({0});
  for (size_t i = 1; i < x.values.size(); ++i) total = total.apply(opcode, x.pick({i}));
  return total;
}

Real anyDot(const Call& c, const Real& a, const Real& b) {
  if (isReal(c.base()) && !c.isDouble()) return dot(a, b);
  const Real products = c.apply(Operator::Multiply, a, b);
  Real total = products.pick({0});
  for (size_t i = 1; i < products.values.size(); ++i)
    total = c.apply(Operator::Add, total, products.pick({i}));
  return total;
}

using Lines = std::vector<Values>;

Lines rowsOf(const Values& values, size_t columns) {
  Lines rows(values.size() / columns);
  for (size_t i = 0; i < values.size(); ++i) rows[i / columns].push_back(values[i]);
  return rows;
}

Lines transposed(const Lines& lines) {
  Lines other(lines[0].size());
  for (const Values& line : lines) {
    for (size_t i = 0; i < line.size(); ++i) other[i].push_back(line[i]);
  }
  return other;
}

Values joined(const Lines& lines) {
  Values values;
  for (const Values& line : lines) values.insert(values.end(), line.begin(), line.end());
  return values;
}

/// The sum of `lines[i] * weights[i]`: by dot products if the matrix lies in registers the other way round.
Values combine(const Call& c, const Values& weights, const Lines& lines) {
  const Lines across = transposed(lines);
  Real sum{&c.builder, {}};
  if (isReal(c.base()) && !c.isDouble() && c.builder.together(across[0]) &&
      (!c.builder.together(lines[0]) || across.size() == 1)) {
    for (const Values& line : across) sum.values.push_back(c.builder.dot(weights, line));
    return sum.values;
  }
  for (size_t i = 0; i < lines.size(); ++i) {
    const Real term = c.apply(Operator::Multiply, sum.with({weights[i]}), sum.with(lines[i]));
    sum = i == 0 ? term : c.apply(Operator::Add, term, sum);
  }
  return sum.values;
}

Real multiply(const Call& c) {
  const Type* right = c.expr.operands[1]->type;
  const Lines leftRows = rowsOf(c.arguments[0], c.expr.operands[0]->type->columns);
  if (!right->isMatrix()) return c[0].with(combine(c, c.arguments[1], transposed(leftRows)));
  Lines rows;
  for (const Values& row : leftRows) rows.push_back(combine(c, row, rowsOf(c.arguments[1], right->columns)));
  return c[0].with(joined(rows));
}

Real smoothstep(const Call& c) {
  const Real t = saturate((c[2] - c[0]) / (c[1] - c[0]));
  return t * t * (t * -2.0F + 3.0F);
}

Real refract(const Call& c) {
  const Real cosine = dot(c[0], c[1]);
  const Real k = -(c[2] * c[2]) * (-cosine * cosine + 1.0F) + 1.0F;
  const Real direction = c[2] * c[0] - (c[2] * cosine + k.apply(Opcode::Sqrt)) * c[1];
  return direction & k.apply(Opcode::Ge, k.constant(0));
}

Real lit(const Call& c) {
  const Real zero = c[0].constant(0);
  const Real specular = select((zero < c[0]) & (zero < c[1]), pow(c[1], c[2]), zero);
  return zero.with({c.builder.real(1), c.max(c[0], zero).values[0], specular.values[0], c.builder.real(1)});
}

/// The mantissa, in [0.5, 1), has no sign, as in FXC.
Real frexp(const Call& c) {
  constexpr uint32_t kHalfBits = std::bit_cast<uint32_t>(0.5F);
  const Real x = c[0];
  const Real nonzero = x.apply(Opcode::Ne, x.constant(0));
  const Real exponent = (x & x.bits(kExponentMask)).apply(Opcode::IAdd, x.bits(0 - kHalfBits)) & nonzero;
  c.arguments[1] = exponent.apply(Opcode::IShr, x.bits(kFractionBits)).apply(Opcode::ItoF).values;
  return (x & x.bits((1U << kFractionBits) - 1)).apply(Opcode::Or, x.bits(kHalfBits)) & nonzero;
}

/// The instructions count from the top bit; the intrinsic counts from the bottom.
Real firstBitHigh(const Call& c) {
  constexpr uint32_t kTopBit = 31;
  const Real fromTop = c[0].apply(c.base() == Base::Int ? Opcode::FirstBitSHi : Opcode::FirstBitHi);
  const Real none = fromTop.bits(~0U);
  return select(fromTop.apply(Opcode::IEq, none), none, fromTop.apply(Opcode::Xor, fromTop.bits(kTopBit)));
}

// Before model 5.0 there are no instructions for 16-bit floats, so their fields are moved by hand.
constexpr uint32_t kHalfSign = 0x8000;
constexpr uint32_t kHalfInfinity = 0x7C00;
constexpr uint32_t kHalfSmallestNormal = 0x400;
constexpr uint32_t kHalfSignShift = 16;
constexpr uint32_t kHalfFractionShift = kFractionBits - 10;
constexpr uint32_t kHalfRebias = (127 - 15) << kFractionBits;
constexpr float kHalfDenormalStep = 0x1p-24F;

Real fromHalf(const Call& c) {
  const Real x = c[0];
  if (c.model >= Target::k50 && !c.builder.allConstant(x.values)) return x.apply(Opcode::F16toF32);
  const Real magnitude = x & x.bits(kHalfSign - 1);
  const Real moved = magnitude.apply(Opcode::IShl, x.bits(kHalfFractionShift));
  const Real finite = select(magnitude.apply(Opcode::ULt, x.bits(kHalfSmallestNormal)),
                             magnitude.apply(Opcode::UtoF) * kHalfDenormalStep,
                             moved.apply(Opcode::IAdd, x.bits(kHalfRebias)));
  return select(magnitude.apply(Opcode::ULt, x.bits(kHalfInfinity)), finite,
                moved.apply(Opcode::Or, x.bits(kExponentMask)))
      .apply(Opcode::Or, (x & x.bits(kHalfSign)).apply(Opcode::IShl, x.bits(kHalfSignShift)));
}

/// Rounds toward zero, so a finite value never becomes infinite (§3.2.2).
Real toHalf(const Call& c) {
  const Real x = c[0];
  if (c.model >= Target::k50 && !c.builder.allConstant(x.values)) return x.apply(Opcode::F32toF16);
  const Real magnitude = x & x.bits(~kSignBit);
  const Real normal = magnitude.apply(Opcode::IAdd, x.bits(0 - kHalfRebias))
                          .apply(Opcode::UShr, x.bits(kHalfFractionShift))
                          .apply(Opcode::UMin, x.bits(kHalfInfinity - 1));
  const Real finite = select(magnitude < kHalfSmallestNormal * kHalfDenormalStep,
                             (magnitude * (1 / kHalfDenormalStep)).apply(Opcode::FtoU), normal);
  const Real special = select(x.apply(Opcode::Ne, x), x.bits(kHalfSign - 1), x.bits(kHalfInfinity));
  return select(magnitude.apply(Opcode::ULt, x.bits(kExponentMask)), finite, special)
      .apply(Opcode::Or, x.apply(Opcode::UShr, x.bits(kHalfSignShift)) & x.bits(kHalfSign));
}

Real msad4(const Call& c) {
  constexpr uint32_t kByteBits = 8;
  const auto byte = [&](const Real& word, uint32_t index) {
    return word.apply(Opcode::UShr, word.bits(index * kByteBits)) & word.bits((1U << kByteBits) - 1);
  };
  Real sum = c[2];
  for (uint32_t i = 0; i < kLanes; ++i) {
    const Real reference = byte(c[0], i);
    Real window = sum.with({});
    for (uint32_t at = i; at < i + kLanes; ++at)
      window.values.push_back(byte(c[1].pick({at / kLanes}), at % kLanes).values[0]);
    const Real difference = c.apply(Operator::Subtract, c.max(window, reference), c.min(window, reference));
    sum = sum.apply(Opcode::IAdd, difference & reference.apply(Opcode::INe, sum.bits(0)));
  }
  return sum;
}

Real clip(const Call& c) {
  const Values test = reduce(c[0] < 0, Opcode::Or).values;
  if (test[0] != kZero) c.builder.append({Instr::Kind::Discard, Opcode::Discard, {}, {{test}}});
  return c[0].with({});
}

Real tanh(const Call& c) {
  const Real decay = exp(abs(c[0]) * -2.0F);
  return withSignOf((-decay + 1.0F) / (decay + 1.0F), c[0]);
}

struct Direct {
  std::string_view name;
  Opcode opcode;
};

constexpr Direct kDirect[] = {
    {"ceil", Opcode::RoundPi},
    {"floor", Opcode::RoundNi},
    {"round", Opcode::RoundNe},
    {"trunc", Opcode::RoundZ},
    {"frac", Opcode::Frc},
    {"exp2", Opcode::Exp},
    {"log2", Opcode::Log},
    {"sqrt", Opcode::Sqrt},
    {"rsqrt", Opcode::Rsq},
    {"countbits", Opcode::CountBits},
    {"reversebits", Opcode::BfRev},
    {"firstbitlow", Opcode::FirstBitLo},
    {"ddx_fine", Opcode::DerivRtxFine},
    {"ddy_fine", Opcode::DerivRtyFine},
    {"ddx_coarse", Opcode::DerivRtxCoarse},
    {"ddy_coarse", Opcode::DerivRtyCoarse},
};

struct Formula {
  std::string_view name;
  Real (*make)(const Call&);
};

Real unchanged(const Call& c) { return c[0]; }

/// abort, errorf and printf do nothing on a device without a shader debugger.
Real ignored(const Call& c) { return {&c.builder, {}}; }

Real asDouble(const Call& c) {
  Values doubles;
  for (size_t i = 0; i < c.arguments[0].size(); ++i)
    doubles.push_back(c.builder.makeDouble(c.arguments[0][i], c.arguments[1][i]));
  return c[0].with(doubles);
}

Real asUint(const Call& c) {
  if (!c.isDouble()) return c[0];
  for (const ValueId value : c.arguments[0]) {
    for (size_t word = 0; word < 2; ++word) c.arguments[1 + word].push_back(c.builder.halves(value)[word]);
  }
  return c[0].with({});
}

constexpr float kUnormScale = 255.001953F;  // What FXC multiplies by, so that truncation gives k for k / 255.

constexpr Formula kFormulas[] = {
    {"abort", ignored},
    {"abs",
     [](const Call& c) {
       if (c.isDouble()) return c[0].with(maskDoubles(c.builder, c.arguments[0], Opcode::And, ~kSignBit));
       if (isReal(c.base())) return abs(c[0]);
       return c.base() == Base::Int ? c.max(c[0], c[0].apply(Opcode::INeg)) : c[0];
     }},
    {"acos",
     [](const Call& c) { return select(c[0] < 0, -acosOfMagnitude(c[0]) + kPi, acosOfMagnitude(c[0])); }},
    {"all", [](const Call& c) { return reduce(c[0], Opcode::And); }},
    {"any", [](const Call& c) { return reduce(c[0], Opcode::Or); }},
    {"asdouble", asDouble},
    {"asfloat", unchanged},
    {"asin", [](const Call& c) { return withSignOf(-acosOfMagnitude(c[0]) + kPi / 2, c[0]); }},
    {"asint", unchanged},
    {"asuint", asUint},
    {"atan", [](const Call& c) { return atan2(c[0], c[0].constant(1)); }},
    {"atan2", [](const Call& c) { return atan2(c[0], c[1]); }},
    {"clamp", [](const Call& c) { return c.min(c.max(c[0], c[1]), c[2]); }},
    {"clip", clip},
    {"cos", [](const Call& c) { return sinCos(c[0], 1); }},
    {"cosh", [](const Call& c) { return (exp(c[0]) + exp(-c[0])) * 0.5F; }},
    {"cross", [](const Call& c) { return cross(c[0], c[1]); }},
    {"D3DCOLORtoUBYTE4",
     [](const Call& c) { return (c[0].pick({2, 1, 0, 3}) * kUnormScale).apply(Opcode::FtoI); }},
    {"ddx", [](const Call& c) { return c.ddx(); }},
    {"ddy", [](const Call& c) { return c.ddy(); }},
    {"degrees", [](const Call& c) { return c[0] * static_cast<float>(180 / std::numbers::pi); }},
    {"determinant", [](const Call& c) { return determinant(c[0]); }},
    {"distance", [](const Call& c) { return length(c[0] - c[1]); }},
    {"dot", [](const Call& c) { return anyDot(c, c[0], c[1]); }},
    {"dst",
     [](const Call& c) {
       return c[0].with({c.builder.real(1), (c[0] * c[1]).values[1], c.arguments[0][2], c.arguments[1][3]});
     }},
    {"errorf", ignored},
    {"exp", [](const Call& c) { return exp(c[0]); }},
    {"f16tof32", fromHalf},
    {"f32tof16", toHalf},
    {"faceforward", [](const Call& c) { return select(dot(c[1], c[2]) < 0, c[0], -c[0]); }},
    {"firstbithigh", firstBitHigh},
    {"fma",
     [](const Call& c) {
       return c[0].with(
           applyDouble(c.builder, Opcode::DFma, {c.arguments[0], c.arguments[1], c.arguments[2]}));
     }},
    {"fmod", [](const Call& c) { return c.apply(Operator::Remainder, c[0], c[1]); }},
    {"frexp", frexp},
    {"fwidth", [](const Call& c) { return abs(c.ddx()) + abs(c.ddy()); }},
    {"isfinite", [](const Call& c) { return abs(c[0]) < c[0].bits(kExponentMask); }},
    {"isinf", [](const Call& c) { return abs(c[0]).apply(Opcode::Eq, c[0].bits(kExponentMask)); }},
    {"isnan", [](const Call& c) { return c[0].apply(Opcode::Ne, c[0]); }},
    {"ldexp", [](const Call& c) { return c[0] * c[1].apply(Opcode::Exp); }},
    {"length", [](const Call& c) { return length(c[0]); }},
    {"lerp",
     [](const Call& c) {
       return c.apply(Operator::Add,
                      c.apply(Operator::Multiply, c[2], c.apply(Operator::Subtract, c[1], c[0])), c[0]);
     }},
    {"lit", lit},
    {"log", [](const Call& c) { return c[0].apply(Opcode::Log) * std::numbers::ln2_v<float>; }},
    {"log10",
     [](const Call& c) {
       return c[0].apply(Opcode::Log) * static_cast<float>(std::numbers::ln2 / std::numbers::ln10);
     }},
    {"mad",
     [](const Call& c) { return c.apply(Operator::Add, c.apply(Operator::Multiply, c[0], c[1]), c[2]); }},
    {"max", [](const Call& c) { return c.max(c[0], c[1]); }},
    {"min", [](const Call& c) { return c.min(c[0], c[1]); }},
    {"modf",
     [](const Call& c) {
       c.arguments[1] = c[0].apply(Opcode::RoundZ).values;
       return c[0] - c[1];
     }},
    {"msad4", msad4},
    {"mul", multiply},
    {"normalize", [](const Call& c) { return c[0] * dot(c[0], c[0]).apply(Opcode::Rsq); }},
    {"pow", [](const Call& c) { return pow(c[0], c[1]); }},
    {"printf", ignored},
    {"radians", [](const Call& c) { return c[0] * static_cast<float>(std::numbers::pi / 180); }},
    {"rcp",
     [](const Call& c) {
       return c.isDouble() ? c[0].with(applyDouble(c.builder, Opcode::DRcp, {c.arguments[0]}))
                           : c.constant(1) / c[0];
     }},
    {"reflect", [](const Call& c) { return c[1] * (dot(c[0], c[1]) * -2.0F) + c[0]; }},
    {"refract", refract},
    {"saturate",
     [](const Call& c) {
       return c.isDouble() ? c.min(c.max(c[0], c.constant(0)), c.constant(1)) : saturate(c[0]);
     }},
    {"sign",
     [](const Call& c) {
       // True is -1.
       const Real positive = c.apply(Operator::Greater, c[0], c[0].bits(0));
       return c.apply(Operator::Less, c[0], c[0].bits(0)).apply(Opcode::IAdd, positive.apply(Opcode::INeg));
     }},
    {"sin", [](const Call& c) { return sinCos(c[0], 0); }},
    {"sincos",
     [](const Call& c) {
       c.arguments[1] = sinCos(c[0], 0).values;
       c.arguments[2] = sinCos(c[0], 1).values;
       return c[0].with({});
     }},
    {"sinh", [](const Call& c) { return (exp(c[0]) - exp(-c[0])) * 0.5F; }},
    {"smoothstep", smoothstep},
    {"step", [](const Call& c) { return c[1].apply(Opcode::Ge, c[0]) & c[0].constant(1); }},
    {"tan", [](const Call& c) { return sinCos(c[0], 0) / sinCos(c[0], 1); }},
    {"tanh", tanh},
    {"transpose",
     [](const Call& c) {
       return c[0].with(joined(transposed(rowsOf(c.arguments[0], c.expr.operands[0]->type->columns))));
     }},
};

}  // namespace

std::optional<Values> applyIntrinsic(Builder& builder, const Expr& expr, std::vector<Values>& arguments,
                                     Target::Model model) {
  for (const Direct& direct : kDirect) {
    if (direct.name == expr.name) return builder.lanewise(direct.opcode, {arguments[0]});
  }
  for (const Formula& formula : kFormulas) {
    if (formula.name == expr.name) return formula.make({builder, expr, arguments, model}).values;
  }
  return std::nullopt;
}

}  // namespace weft::hlsl
