// Lowers operators and conversions.
#include <bit>
#include <cmath>

#include "hlsl/arithmetic.h"
#include "hlsl/lowerer.h"

namespace weft::hlsl {
namespace {

using Kind = Expr::Kind;

constexpr uint32_t kSignShift = 31;
constexpr uint64_t kComponentSteps = 12;

Opcode pick(Base base, Opcode real, Opcode sint, Opcode uint) {
  return isReal(base) ? real : base == Base::Int ? sint : uint;
}

Values divideUnsigned(Builder& builder, const Values& a, const Values& b, bool remainder) {
  Values exact;
  for (const ValueId divisor : b) {
    const uint32_t bits = builder.bitsOf(divisor).value_or(0);
    if (!std::has_single_bit(bits)) return builder.lanewise(Opcode::UDiv, {a, b}, remainder ? 1 : 0);
    exact.push_back(builder.constant(remainder ? bits - 1 : std::countr_zero(bits)));
  }
  return builder.lanewise(remainder ? Opcode::And : Opcode::UShr, {a, exact});
}

/// There is no signed division instruction. The quotient rounds to zero; the remainder has the dividend's
/// sign.
Values divideSigned(Builder& builder, const Values& a, const Values& b, bool remainder) {
  const auto magnitude = [&](const Values& x) {
    return builder.lanewise(Opcode::IMax, {x, negate(builder, x, Base::Int)});
  };
  const Values dividend = magnitude(a);
  const Values result = divideUnsigned(builder, dividend, magnitude(b), remainder);
  const Values sign = remainder ? a : builder.lanewise(Opcode::Xor, {a, b});
  const Values negative = builder.lanewise(Opcode::IShr, {sign, {builder.constant(kSignShift)}});
  return builder.select(negative, negate(builder, result, Base::Int), result);
}

/// A multiplication is much the faster, and by the reciprocal of a power of two it gives the same result.
Values divideReal(Builder& builder, const Values& a, const Values& b) {
  Values reciprocals;
  for (const ValueId value : b) {
    const auto divisor = std::bit_cast<float>(builder.bitsOf(value).value_or(0));
    int exponent = 0;
    if (std::fabs(std::frexp(divisor, &exponent)) != 0.5F || !std::isnormal(1 / divisor))
      return builder.lanewise(Opcode::Div, {a, b});
    reciprocals.push_back(builder.real(1 / divisor));
  }
  return builder.lanewise(Opcode::Mul, {a, reciprocals});
}

Values divide(Builder& builder, const Values& a, const Values& b, Base base, bool remainder) {
  if (base == Base::Int) return divideSigned(builder, a, b, remainder);
  if (!isReal(base)) return divideUnsigned(builder, a, b, remainder);
  Values quotient = divideReal(builder, a, b);
  if (!remainder) return quotient;
  const Values whole = builder.negate(builder.lanewise(Opcode::RoundZ, {quotient}));
  return builder.lanewise(Opcode::Add, {builder.lanewise(Opcode::Mul, {whole, b}), a});
}

}  // namespace

Values convertBase(Builder& builder, const Values& values, Base from, Base to) {
  if (from != to && (from == Base::Double || to == Base::Double))
    return convertDouble(builder, values, from, to);
  if (from == to || (isReal(from) && isReal(to))) return values;
  if (to == Base::Bool) return builder.lanewise(isReal(from) ? Opcode::Ne : Opcode::INe, {values, {kZero}});
  if (from == Base::Bool)
    return builder.lanewise(Opcode::And, {values, {isReal(to) ? builder.real(1) : builder.constant(1)}});
  if (isReal(to)) return builder.lanewise(from == Base::Int ? Opcode::ItoF : Opcode::UtoF, {values});
  if (isReal(from)) return builder.lanewise(to == Base::Int ? Opcode::FtoI : Opcode::FtoU, {values});
  return values;
}

Values negate(Builder& builder, const Values& values, Base base) {
  if (base == Base::Double) return maskDoubles(builder, values, Opcode::Xor, kSignBit);
  return isReal(base) ? builder.negate(values) : builder.lanewise(Opcode::INeg, {values});
}

Values applyOperator(Builder& builder, Operator op, const Values& a, const Values& b, Base base) {
  if (base == Base::Double) return applyDoubleOperator(builder, op, a, b);
  const Opcode less = pick(base, Opcode::Lt, Opcode::ILt, Opcode::ULt);
  const Opcode atLeast = pick(base, Opcode::Ge, Opcode::IGe, Opcode::UGe);
  const Opcode add = isReal(base) ? Opcode::Add : Opcode::IAdd;
  switch (op) {
    case Operator::Multiply:
      return isReal(base) ? builder.lanewise(Opcode::Mul, {a, b}) : builder.lanewise(Opcode::IMul, {a, b}, 1);
    case Operator::Divide: return divide(builder, a, b, base, false);
    case Operator::Remainder: return divide(builder, a, b, base, true);
    case Operator::Add: return builder.lanewise(add, {a, b});
    case Operator::Subtract: return builder.lanewise(add, {a, negate(builder, b, base)});
    case Operator::ShiftLeft: return builder.lanewise(Opcode::IShl, {a, b});
    case Operator::ShiftRight:
      return builder.lanewise(base == Base::Int ? Opcode::IShr : Opcode::UShr, {a, b});
    case Operator::Less: return builder.lanewise(less, {a, b});
    case Operator::Greater: return builder.lanewise(less, {b, a});
    case Operator::LessEqual: return builder.lanewise(atLeast, {b, a});
    case Operator::GreaterEqual: return builder.lanewise(atLeast, {a, b});
    case Operator::Equal: return builder.lanewise(isReal(base) ? Opcode::Eq : Opcode::IEq, {a, b});
    case Operator::NotEqual: return builder.lanewise(isReal(base) ? Opcode::Ne : Opcode::INe, {a, b});
    case Operator::BitXor: return builder.lanewise(Opcode::Xor, {a, b});
    case Operator::BitAnd:
    case Operator::LogicalAnd: return builder.lanewise(Opcode::And, {a, b});
    case Operator::BitOr:
    case Operator::LogicalOr: break;
  }
  return builder.lanewise(Opcode::Or, {a, b});
}

Values Lowerer::convertComponents(Values values, const std::vector<const Type*>& from, const Type* to) {
  const std::vector<const Type*> wanted = componentTypes(to);
  for (size_t first = 0, end = 0; first < values.size(); first = end) {
    while (end < values.size() && from[end] == from[first] && wanted[end] == wanted[first]) ++end;
    spend(2 * kAllocationSteps + 4 * (end - first));
    if (from[first]->object) continue;
    const auto start = values.begin() + static_cast<ptrdiff_t>(first);
    if (wanted[first]->object) {
      // A number that is cast to a struct leaves its objects unset.
      std::fill_n(start, end - first, kZero);
      continue;
    }
    const Values run = convertBase(builder_, {start, start + static_cast<ptrdiff_t>(end - first)},
                                   from[first]->base, wanted[first]->base);
    std::copy(run.begin(), run.end(), start);
  }
  return values;
}

Values Lowerer::convert(const Values& values, const Type* from, const Type* to) {
  if (sameType(from, to)) return values;
  if (to->isObject(ObjectClass::Interface) && from->isStruct()) {
    instances_.push_back({from, values});
    return {builder_.leaf(Value::Kind::Instance, instances_.size() - 1)};
  }
  spend(2 * kAllocationSteps + to->size * kComponentSteps);
  const std::vector<const Type*> given = componentTypes(from);
  Values picked;
  std::vector<const Type*> types;
  for (uint32_t i = 0; i < to->size; ++i) {
    const bool corner = from->isMatrix() && to->isMatrix();
    const uint32_t source = from->size == 1 ? 0
                            : corner        ? i / to->columns * from->columns + i % to->columns
                                            : i;
    picked.push_back(values[source]);
    types.push_back(given[source]);
  }
  return convertComponents(std::move(picked), types, to);
}

Values Lowerer::construct(const Expr& expr) {
  Values values;
  std::vector<const Type*> types;
  for (const Expr* operand : expr.operands) {
    const Values part = evaluate(*operand);
    const std::vector<const Type*> partTypes = componentTypes(operand->type);
    values.insert(values.end(), part.begin(), part.end());
    types.insert(types.end(), partTypes.begin(), partTypes.end());
  }
  return convertComponents(std::move(values), types, expr.type);
}

void Lowerer::assign(const Expr& target, const Values& values, const Type* from) {
  const Place place = placeOf(target);
  store(place, convert(values, from, target.type), target.type);
}

/// A matrix is worked a row or a column at a time, whichever way its operands lie in registers.
Values Lowerer::binary(Operator op, const Values& a, const Values& b, const Type* type) {
  if (!type->isMatrix()) return applyOperator(builder_, op, a, b, type->base);
  const auto line = [&](const Values& matrix, bool column, uint32_t index) {
    Values values;
    for (uint32_t i = 0; i < type->size; ++i) {
      if ((column ? i % type->columns : i / type->columns) == index) values.push_back(matrix[i]);
    }
    return values;
  };
  const auto liesInColumns = [&](const Values& matrix) {
    return builder_.together(line(matrix, true, 0)) && !builder_.together(line(matrix, false, 0));
  };
  const bool byColumn = liesInColumns(a) || liesInColumns(b);
  Values result(type->size);
  for (uint32_t index = 0; index < (byColumn ? type->columns : type->rows); ++index) {
    const Values values =
        applyOperator(builder_, op, line(a, byColumn, index), line(b, byColumn, index), type->base);
    for (uint32_t i = 0; i < values.size(); ++i) {
      result[byColumn ? i * type->columns + index : index * type->columns + i] = values[i];
    }
  }
  return result;
}

Values Lowerer::update(const Expr& expr) {
  const Type* type = expr.operands[1]->type;
  const Values operand = evaluate(*expr.operands[1]);
  const Place place = placeOf(*expr.operands[0]);
  Values before = load(place, expr.type);
  Values after = convert(binary(expr.op, convert(before, expr.type, type), operand, type), type, expr.type);
  store(place, after, expr.type);
  return expr.kind == Kind::PostUpdate ? before : after;
}

Values Lowerer::intrinsic(const Expr& expr) {
  spend(4 * kEntrySteps);
  builder_.setLocation(expr.location);
  if (expr.name.starts_with("Interlocked")) {
    interlocked(expr);
    return {};
  }
  if (expr.name.find("MemoryBarrier") != std::string_view::npos) {
    barrier(expr);
    return {};
  }
  if (expr.name.starts_with("tex")) return legacySample(expr);
  if (expr.name == "noise")
    error(expr.location, Code::WrongProfile, "no shader model since Direct3D 9 has 'noise'");
  const size_t inputs = expr.bits;
  std::vector<Values> arguments(expr.operands.size());
  for (size_t i = 0; i < inputs; ++i) arguments[i] = evaluate(*expr.operands[i]);
  builder_.setLocation(expr.location);
  if (expr.name.starts_with("GetRenderTargetSample")) return rasterizerQuery(expr, arguments);
  if (expr.name.starts_with("EvaluateAttribute")) return evaluateAttribute(expr, arguments);
  if (expr.name.starts_with("Process")) {
    if (unit_->target.stage != shader::Stage::Hull)
      error(expr.location, Code::WrongProfile, "'{}' works only in hull shaders", expr.name);
    processTessFactors(builder_, expr.name, unit_->layout.tessellation.partitioning, arguments);
    for (size_t i = inputs; i < arguments.size(); ++i)
      assign(*expr.operands[i], arguments[i], scalarOrVector(Base::Float, arguments[i].size()));
    return {};
  }
  if (expr.name == "NonUniformResourceIndex") {
    for (const ValueId index : arguments[0]) {
      if (!builder_.bitsOf(index)) nonUniform_.insert(index);
    }
    return arguments[0];
  }
  std::optional<Values> result =
      applyIntrinsic(builder_, expr, arguments, unit_ ? unit_->target.model : Target::k50);
  if (!result) notImplemented(expr.location, fmt::format("the intrinsic '{}'", expr.name));
  for (size_t i = inputs; i < arguments.size(); ++i) {
    const Type* type = expr.operands[0]->type;
    assign(*expr.operands[i], arguments[i], expr.name == "asuint" ? withBase(type, Base::Uint) : type);
  }
  return std::move(*result);
}

/// The operators that first evaluate all their operands: `&&`, `||` and `?:` are among them.
Values Lowerer::compute(const Expr& expr) {
  std::vector<Values> operands;
  operands.reserve(expr.operands.size());
  for (const Expr* operand : expr.operands) operands.push_back(evaluate(*operand));
  builder_.setLocation(expr.location);
  const Type* type = expr.operands[0]->type;
  switch (expr.kind) {
    case Kind::Convert: return convert(operands[0], type, expr.type);
    case Kind::Negate: return negate(builder_, operands[0], type->base);
    case Kind::Complement: return builder_.lanewise(Opcode::Not, {operands[0]});
    case Kind::Binary: return binary(expr.op, operands[0], operands[1], type);
    case Kind::Conditional: return builder_.select(operands[0], operands[1], operands[2]);
    default: return operands.back();
  }
}

Values Lowerer::evaluate(const Expr& expr) {
  const NestingGuard guard = nest(expr.location);
  spend(uint64_t{expr.type->size} * kComponentSteps);
  switch (expr.kind) {
    case Kind::Literal:
      return {expr.type->doubles != 0 ? builder_.doubleConstant(*expr.exact) : builder_.constant(expr.bits)};
    case Kind::Variable:
    case Kind::Member:
    case Kind::Swizzle:
    case Kind::Index: return load(placeOf(expr), expr.type);
    case Kind::Construct: return construct(expr);
    case Kind::Assign: {
      Values values = evaluate(*expr.operands[1]);
      assign(*expr.operands[0], values, expr.type);
      return values;
    }
    case Kind::Update:
    case Kind::PostUpdate: return update(expr);
    case Kind::Call: return call(expr);
    case Kind::Intrinsic: return intrinsic(expr);
    case Kind::Method: return method(expr);
    default: return compute(expr);
  }
}

}  // namespace weft::hlsl
