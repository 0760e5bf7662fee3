// The embedded language's values. `Float x = a * b + c` generates the code that computes it.
//
// A value has any number of lanes. One lane is a scalar, which is also how a value that is the same in every
// lane is best kept: operators repeat a scalar where it meets a vector, and literals are scalars.
#pragma once

#include <cstddef>
#include <type_traits>
#include <vector>

#include "cpu/jit/ir.h"

namespace weft::cpu::jit {

template <typename T>
constexpr Element elementOf() {
  if (std::is_same_v<T, bool>) return Element::Bool;
  if (std::is_same_v<T, float>) return Element::Float;
  if (std::is_same_v<T, double>) return Element::Double;
  switch (sizeof(T)) {
    case 1: return Element::Int8;
    case 2: return Element::Int16;
    case 4: return Element::Int32;
    default: return Element::Int64;
  }
}

/// Integers wrap. A shift by the element's width or more, and a division by zero, are undefined.
/// Comparisons with NaN are false, except !=. Floating-point steps are never fused or reordered.
template <typename T>
class Value {
  static_assert(std::is_arithmetic_v<T>);
  static constexpr bool kSigned = std::is_signed_v<T>;
  using Mask = Value<bool>;

 public:
  using Scalar = T;

  Value() = default;
  Value(T literal) {
    if constexpr (std::is_floating_point_v<T>) {
      handle_ = ir::realConstant(elementOf<T>(), literal);
    } else {
      handle_ = ir::integerConstant(elementOf<T>(), static_cast<uint64_t>(literal));
    }
  }
  static Value wrap(Handle handle) {
    Value value;
    value.handle_ = handle;
    return value;
  }

  Handle handle() const { return handle_; }
  /// False for a default-constructed value, which no operation accepts.
  bool isSet() const { return handle_ != nullptr; }
  uint32_t lanes() const { return ir::typeOf(handle_).lanes; }
  bool isScalar() const { return lanes() == 1; }

  /// One lane; a scalar is each of its lanes.
  Value operator[](Value<int32_t> lane) const { return wrap(ir::extract(handle_, lane.handle())); }

  friend Value operator+(Value a, Value b) { return apply(ir::Operator::Add, a, b); }
  friend Value operator-(Value a, Value b) { return apply(ir::Operator::Subtract, a, b); }
  friend Value operator*(Value a, Value b) { return apply(ir::Operator::Multiply, a, b); }
  friend Value operator/(Value a, Value b) { return apply(ir::Operator::Divide, a, b); }
  friend Value operator%(Value a, Value b) { return apply(ir::Operator::Remainder, a, b); }
  friend Value operator&(Value a, Value b) { return apply(ir::Operator::And, a, b); }
  friend Value operator|(Value a, Value b) { return apply(ir::Operator::Or, a, b); }
  friend Value operator^(Value a, Value b) { return apply(ir::Operator::Xor, a, b); }
  friend Value operator<<(Value a, Value b) { return apply(ir::Operator::ShiftLeft, a, b); }
  friend Value operator>>(Value a, Value b) { return apply(ir::Operator::ShiftRight, a, b); }
  friend Value operator-(Value a) { return wrap(ir::negate(a.handle_)); }
  friend Value operator~(Value a) { return a ^ wrap(ir::integerConstant(elementOf<T>(), ~uint64_t{0})); }

  friend Mask operator==(Value a, Value b) { return relate(ir::Relation::Equal, a, b); }
  friend Mask operator!=(Value a, Value b) { return relate(ir::Relation::NotEqual, a, b); }
  friend Mask operator<(Value a, Value b) { return relate(ir::Relation::Less, a, b); }
  friend Mask operator<=(Value a, Value b) { return relate(ir::Relation::LessEqual, a, b); }
  friend Mask operator>(Value a, Value b) { return relate(ir::Relation::Greater, a, b); }
  friend Mask operator>=(Value a, Value b) { return relate(ir::Relation::GreaterEqual, a, b); }

 private:
  static Value apply(ir::Operator op, Value a, Value b) {
    return wrap(ir::binary(op, a.handle_, b.handle_, kSigned));
  }
  static Mask relate(ir::Relation relation, Value a, Value b) {
    return Mask::wrap(ir::compare(relation, a.handle_, b.handle_, kSigned));
  }

  Handle handle_ = nullptr;
};

using Mask = Value<bool>;
using Byte = Value<uint8_t>;
using SByte = Value<int8_t>;
using Short = Value<int16_t>;
using UShort = Value<uint16_t>;
using Int = Value<int32_t>;
using UInt = Value<uint32_t>;
using Long = Value<int64_t>;
using ULong = Value<uint64_t>;
using Float = Value<float>;
using Double = Value<double>;

/// A parameter that takes its type from the others, and so accepts a literal.
template <typename T>
using Same = std::type_identity_t<Value<T>>;

/// The same bits as another type, `as<Int>(x)`. The lane count changes if the element size does.
template <typename To, typename T>
To as(Value<T> value) {
  return To::wrap(ir::bitCast(value.handle(), elementOf<typename To::Scalar>()));
}

/// Each lane converted as by static_cast, `to<Float>(i)`. A float outside the integer's range is undefined:
/// math.h has conversions that are safe for any value. A Mask gives 0 or 1.
template <typename To, typename T>
To to(Value<T> value) {
  using Scalar = typename To::Scalar;
  return To::wrap(
      ir::convert(value.handle(), std::is_signed_v<T>, elementOf<Scalar>(), std::is_signed_v<Scalar>));
}

template <typename T>
Value<T> select(Mask condition, Value<T> ifTrue, Same<T> ifFalse) {
  return Value<T>::wrap(ir::select(condition.handle(), ifTrue.handle(), ifFalse.handle()));
}

/// A scalar repeated; a value that already has that many lanes is returned as it is.
template <typename T>
Value<T> splat(Value<T> value, uint32_t lanes) {
  return Value<T>::wrap(ir::splat(value.handle(), lanes));
}

/// The lanes of scalars or vectors of equal length, one after another.
template <typename T>
Value<T> join(const std::vector<Value<T>>& parts) {
  std::vector<Handle> handles;
  handles.reserve(parts.size());
  for (const Value<T>& part : parts) handles.push_back(part.handle());
  return Value<T>::wrap(ir::join(handles));
}

/// join() of `part(0)` to `part(count - 1)`, each a Value.
template <typename Function>
auto generate(uint32_t count, Function part) {
  std::vector<decltype(part(0))> parts;
  parts.reserve(count);
  for (uint32_t i = 0; i < count; ++i) parts.push_back(part(static_cast<int>(i)));
  return join(parts);
}

/// `count` lanes, of which lane i is lane `source(i)` of `a` followed by `b`; -1 leaves it undefined.
template <typename T, typename Function>
Value<T> shuffle(Value<T> a, Value<T> b, uint32_t count, Function source) {
  std::vector<int> lanes(count);
  for (uint32_t i = 0; i < count; ++i) lanes[i] = static_cast<int>(source(static_cast<int>(i)));
  return Value<T>::wrap(ir::shuffle(a.handle(), b.handle(), lanes));
}

template <typename T>
Value<T> slice(Value<T> vector, uint32_t first, uint32_t count) {
  return shuffle(vector, vector, count, [first](int lane) { return first + lane; });
}

/// Rearranges every group of four lanes alike, so that it holds its lanes `a`, `b`, `c`, `d`. A scalar is
/// unchanged.
template <typename T>
Value<T> quadShuffle(Value<T> value, int a, int b, int c, int d) {
  if (value.isScalar()) return value;
  const int order[] = {a, b, c, d};
  return shuffle(value, value, value.lanes(), [&order](int lane) { return (lane & ~3) + order[lane & 3]; });
}

/// 0, 1, 2 and so on.
inline Int laneIndices(uint32_t lanes) {
  return generate(lanes, [](int lane) { return Int(lane); });
}

/// Lane i of the mask as bit i of a scalar.
inline UInt bits(Mask mask) { return UInt::wrap(ir::maskBits(mask.handle())); }
inline Mask any(Mask mask) { return bits(mask) != 0; }
inline Mask all(Mask mask) { return bits(mask) == static_cast<uint32_t>((uint64_t{1} << mask.lanes()) - 1); }

/// All ones where the mask is set, and zero elsewhere.
inline Int widen(Mask mask) { return Int::wrap(ir::convert(mask.handle(), true, Element::Int32, true)); }

}  // namespace weft::cpu::jit
