// Chooses the instruction for each operator from its operands' types.
#include "vulkan/spirv/value.h"

#include <algorithm>

#include "vulkan/spirv/builder.h"

namespace weft::vulkan::spirv {
namespace {

constexpr std::array<uint32_t, 4> kInOrder = {0, 1, 2, 3};

bool isReal(Scalar scalar) { return scalar == Scalar::Float || scalar == Scalar::Double; }
uint32_t wordsIn(Scalar scalar) { return scalar == Scalar::Double ? 2 : 1; }

/// Terms brought to one type: the first value's, as wide as the widest.
struct Operands {
  Builder* builder = nullptr;
  Type type;
  Words words;

  explicit Operands(std::initializer_list<Term> terms, Builder* owner = nullptr, uint32_t count = 1) {
    type.count = count;
    for (const Term& term : terms) {
      const Value& value = term.value();
      if (value.id == 0) continue;
      if (builder == nullptr) type.scalar = value.type.scalar;
      builder = value.builder;
      type.count = std::max(type.count, value.type.count);
    }
    if (builder == nullptr) builder = owner;
    for (const Term& term : terms) words.emplace_back(term.like(*builder, type));
  }
};

template <typename Operation>
struct Forms {
  Operation real, integer, natural, logical = {};

  Operation of(Scalar scalar) const {
    if (isReal(scalar)) return real;
    return scalar == Scalar::Int ? integer : scalar == Scalar::Uint ? natural : logical;
  }
};

template <typename Operation = spv::Op>
Value arithmetic(const Forms<Operation>& forms, std::initializer_list<Term> terms) {
  const Operands operands(terms);
  return operands.builder->compute(forms.of(operands.type.scalar), operands.type, operands.words);
}

Value compare(const Forms<spv::Op>& forms, Term a, Term b) {
  const Operands operands({a, b});
  return operands.builder->compute(forms.of(operands.type.scalar), operands.type.with(Scalar::Bool),
                                   operands.words);
}

Value bitwise(spv::Op integer, spv::Op logical, std::initializer_list<Term> terms) {
  return arithmetic({spv::OpNop, integer, integer, logical}, terms);
}

}  // namespace

Value Value::operator[](uint32_t component) const { return swizzle({component}); }

Value Value::swizzle(std::initializer_list<uint32_t> components) const {
  return swizzle(std::span(components.begin(), components.size()));
}

Value Value::swizzle(std::span<const uint32_t> components) const {
  const Type result = type.times(components.size());
  if (type.count == 1) return splat(result.count);
  if (std::ranges::equal(components, std::span(kInOrder).first(type.count))) return *this;
  if (const auto bits = builder->bitsOf(*this)) {
    std::vector<uint32_t> chosen;
    for (const uint32_t c : components) chosen.push_back((*bits)[c]);
    return builder->constantBits(type.scalar, chosen);
  }
  if (result.count == 1) return builder->compute(spv::OpCompositeExtract, result, {id, components[0]});
  Words operands = {id, id};
  operands.insert(operands.end(), components.begin(), components.end());
  return builder->compute(spv::OpVectorShuffle, result, operands);
}

Value Value::first(uint32_t count) const { return swizzle(std::span(kInOrder).first(count)); }

Value Value::splat(uint32_t count) const { return type.count == 1 ? join(std::vector(count, *this)) : *this; }

Value Value::padded(uint32_t count) const {
  return type.count >= count ? *this : join({*this, builder->constant(type.times(count - type.count), 0)});
}

Value Value::as(Scalar scalar) const {
  if (scalar == type.scalar) return *this;
  if (const auto bits = builder->bitsOf(*this); bits && scalar != Scalar::Double)
    return builder->constantBits(scalar, std::span(*bits).first(type.count));
  return builder->compute(spv::OpBitcast, {scalar, type.count * wordsIn(type.scalar) / wordsIn(scalar)},
                          {id});
}

Value Value::to(Scalar scalar) const {
  const Type result = type.with(scalar);
  if (scalar == type.scalar) return *this;
  if (type.scalar == Scalar::Bool) return select(*this, builder->constant(result, 1), 0);
  if (scalar == Scalar::Bool) return *this != 0;
  if (isReal(type.scalar)) {
    const Forms<spv::Op> forms = {spv::OpFConvert, spv::OpConvertFToS, spv::OpConvertFToU};
    return builder->compute(forms.of(scalar), result, {id});
  }
  if (!isReal(scalar)) return as(scalar);
  return builder->compute(type.scalar == Scalar::Int ? spv::OpConvertSToF : spv::OpConvertUToF, result, {id});
}

Value Term::like(Builder& builder, Type type) const {
  return value_.id != 0 ? value_.as(type.scalar).splat(type.count) : builder.constant(type, number_);
}

Value operator+(Term a, Term b) { return arithmetic({spv::OpFAdd, spv::OpIAdd, spv::OpIAdd}, {a, b}); }
Value operator-(Term a, Term b) { return arithmetic({spv::OpFSub, spv::OpISub, spv::OpISub}, {a, b}); }
Value operator*(Term a, Term b) { return arithmetic({spv::OpFMul, spv::OpIMul, spv::OpIMul}, {a, b}); }
Value operator/(Term a, Term b) { return arithmetic({spv::OpFDiv, spv::OpSDiv, spv::OpUDiv}, {a, b}); }
Value operator%(Term a, Term b) { return arithmetic({spv::OpFRem, spv::OpSRem, spv::OpUMod}, {a, b}); }
Value operator&(Term a, Term b) { return bitwise(spv::OpBitwiseAnd, spv::OpLogicalAnd, {a, b}); }
Value operator|(Term a, Term b) { return bitwise(spv::OpBitwiseOr, spv::OpLogicalOr, {a, b}); }
Value operator^(Term a, Term b) { return bitwise(spv::OpBitwiseXor, spv::OpLogicalNotEqual, {a, b}); }
Value operator<<(Term a, Term b) { return apply(spv::OpShiftLeftLogical, {a, b}); }
Value operator>>(Term a, Term b) {
  return arithmetic({spv::OpNop, spv::OpShiftRightArithmetic, spv::OpShiftRightLogical}, {a, b});
}

Value operator==(Term a, Term b) {
  return compare({spv::OpFOrdEqual, spv::OpIEqual, spv::OpIEqual, spv::OpLogicalEqual}, a, b);
}
Value operator!=(Term a, Term b) {
  return compare({spv::OpFUnordNotEqual, spv::OpINotEqual, spv::OpINotEqual, spv::OpLogicalNotEqual}, a, b);
}
Value operator<(Term a, Term b) {
  return compare({spv::OpFOrdLessThan, spv::OpSLessThan, spv::OpULessThan}, a, b);
}
Value operator<=(Term a, Term b) {
  return compare({spv::OpFOrdLessThanEqual, spv::OpSLessThanEqual, spv::OpULessThanEqual}, a, b);
}
Value operator>(Term a, Term b) {
  return compare({spv::OpFOrdGreaterThan, spv::OpSGreaterThan, spv::OpUGreaterThan}, a, b);
}
Value operator>=(Term a, Term b) {
  return compare({spv::OpFOrdGreaterThanEqual, spv::OpSGreaterThanEqual, spv::OpUGreaterThanEqual}, a, b);
}

Value operator-(Value a) { return arithmetic({spv::OpFNegate, spv::OpSNegate, spv::OpSNegate}, {a}); }
Value operator~(Value a) { return bitwise(spv::OpNot, spv::OpLogicalNot, {a}); }
Value operator!(Value a) { return apply(spv::OpLogicalNot, {a}); }

Value select(Value condition, Term ifTrue, Term ifFalse) {
  Operands operands({ifTrue, ifFalse}, condition.builder, condition.type.count);
  operands.words.insert(operands.words.begin(), condition);
  return condition.builder->compute(spv::OpSelect, operands.type, operands.words);
}

Value min(Term a, Term b) {
  return arithmetic<GLSLstd450>({GLSLstd450NMin, GLSLstd450SMin, GLSLstd450UMin}, {a, b});
}
Value max(Term a, Term b) {
  return arithmetic<GLSLstd450>({GLSLstd450NMax, GLSLstd450SMax, GLSLstd450UMax}, {a, b});
}
Value clamp(Value a, Term low, Term high) {
  return arithmetic<GLSLstd450>({GLSLstd450NClamp, GLSLstd450SClamp, GLSLstd450UClamp}, {a, low, high});
}

Value all(Value conditions) {
  return conditions.type.count == 1 ? conditions
                                    : conditions.builder->compute(spv::OpAll, kBool, {conditions});
}
Value any(Value conditions) {
  return conditions.type.count == 1 ? conditions
                                    : conditions.builder->compute(spv::OpAny, kBool, {conditions});
}

Value join(std::initializer_list<Value> parts) { return join(std::span(parts.begin(), parts.size())); }

Value join(std::span<const Value> parts) {
  if (parts.size() == 1) return parts[0];
  Builder& builder = *parts[0].builder;
  Type result = parts[0].type.times(0);
  Words operands;
  std::vector<uint32_t> known;
  for (const Value& given : parts) {
    const Value part = given.as(result.scalar);
    result.count += part.type.count;
    operands.emplace_back(part);
    if (const auto bits = builder.bitsOf(part))
      known.insert(known.end(), bits->begin(), bits->begin() + part.type.count);
  }
  return known.size() == result.count ? builder.constantBits(result.scalar, known)
                                      : builder.compute(spv::OpCompositeConstruct, result, operands);
}

Value apply(spv::Op op, std::initializer_list<Term> operands) {
  return arithmetic({op, op, op, op}, operands);
}

Value apply(GLSLstd450 function, std::initializer_list<Term> operands) {
  return arithmetic<GLSLstd450>({function, function, function}, operands);
}

Pointer Pointer::operator[](Term index) const {
  const Value position = index.like(*builder, kUint);
  const auto known = builder->bitsOf(position);
  const Id part = builder->partOf(pointee, known ? (*known)[0] : 0);
  const Id chain = builder->computeId(spv::OpAccessChain, builder->pointerTo(part, storage), {id, position});
  return {builder, chain, part, storage};
}

Value Pointer::load() const { return builder->compute(spv::OpLoad, builder->typeOf(pointee), {id}); }

void Pointer::store(Term value) const {
  builder->emit(spv::OpStore, {id, value.like(*builder, builder->typeOf(pointee))});
}

void Pointer::store(Value value, uint32_t mask) const {
  const uint32_t count = builder->typeOf(pointee).count;
  const uint32_t whole = (1U << count) - 1;
  if ((mask & whole) == whole) {
    store(value.first(count));
    return;
  }
  for (uint32_t c = 0; c < count; ++c) {
    if ((mask >> c & 1) != 0) (*this)[c].store(value[c]);
  }
}

}  // namespace weft::vulkan::spirv
