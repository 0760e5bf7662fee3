// Typed values and pointers of a SPIR-V module, so that generated code reads as ordinary maths.
#pragma once

#include <spirv/unified1/GLSL.std.450.h>

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <spirv/unified1/spirv.hpp>

namespace weft::vulkan::spirv {

class Builder;
class Term;
using Id = uint32_t;

enum class Scalar : uint8_t { Bool, Int, Uint, Float, Double };

/// A scalar, or a vector of up to four.
struct Type {
  Scalar scalar = Scalar::Uint;
  uint32_t count = 1;

  constexpr Type with(Scalar other) const { return {other, count}; }
  constexpr Type times(uint32_t components) const { return {scalar, components}; }
  bool operator==(const Type&) const = default;
};

inline constexpr Type kBool = {Scalar::Bool};
inline constexpr Type kInt = {Scalar::Int};
inline constexpr Type kUint = {Scalar::Uint};
inline constexpr Type kFloat = {Scalar::Float};
inline constexpr Type kDouble = {Scalar::Double};
inline constexpr Type kUint4 = {Scalar::Uint, 4};
inline constexpr Type kFloat4 = {Scalar::Float, 4};

/// Operations append to the builder's current block. Those that change nothing emit nothing.
struct Value {
  Builder* builder = nullptr;
  Id id = 0;  ///< 0 for no value.
  Type type;

  Value operator[](uint32_t component) const;
  Value swizzle(std::span<const uint32_t> components) const;
  Value swizzle(std::initializer_list<uint32_t> components) const;
  Value first(uint32_t count) const;
  /// Repeats a scalar. A vector stays as it is.
  Value splat(uint32_t count) const;
  /// Adds zeros, up to `count` components.
  Value padded(uint32_t count = 4) const;

  /// The same bits as another type. Two words make a double.
  Value as(Scalar scalar) const;
  /// The same number as another type, undefined if it does not fit. A Bool gives 0 or 1.
  Value to(Scalar scalar) const;
};

/// A value, or a number that takes the type of the value beside it. Scalars widen to match vectors.
class Term {
 public:
  Term(Value value) : value_(value) {}
  template <typename Number>
    requires std::integral<Number> || std::floating_point<Number>
  Term(Number number) : number_(static_cast<double>(number)) {}

  const Value& value() const { return value_; }
  Value like(Builder& builder, Type type) const;

 private:
  Value value_;
  double number_ = 0;
};

// The left operand's type chooses the instruction. Bool takes ! & | and ^. Only != is true of NaN.
Value operator+(Term a, Term b);
Value operator-(Term a, Term b);
Value operator*(Term a, Term b);
Value operator/(Term a, Term b);
Value operator%(Term a, Term b);
Value operator&(Term a, Term b);
Value operator|(Term a, Term b);
Value operator^(Term a, Term b);
Value operator<<(Term a, Term b);
Value operator>>(Term a, Term b);
Value operator==(Term a, Term b);
Value operator!=(Term a, Term b);
Value operator<(Term a, Term b);
Value operator<=(Term a, Term b);
Value operator>(Term a, Term b);
Value operator>=(Term a, Term b);
Value operator-(Value a);
Value operator~(Value a);
Value operator!(Value a);

/// Two numbers give a Uint.
Value select(Value condition, Term ifTrue, Term ifFalse);
/// These return their other operand for a NaN, so `clamp` gives `low`.
Value min(Term a, Term b);
Value max(Term a, Term b);
Value clamp(Value a, Term low, Term high);
Value all(Value conditions);
Value any(Value conditions);
/// Joins scalars and vectors, as the first one's scalar type.
Value join(std::span<const Value> parts);
Value join(std::initializer_list<Value> parts);
/// An instruction, or a function of GLSL.std.450, whose result has its operands' type.
Value apply(spv::Op op, std::initializer_list<Term> operands);
Value apply(GLSLstd450 function, std::initializer_list<Term> operands);

struct Pointer {
  Builder* builder = nullptr;
  Id id = 0;  ///< 0 for no pointer.
  Id pointee = 0;
  spv::StorageClass storage = spv::StorageClassFunction;

  /// An array's element, a vector's component or a structure's member. Nothing checks the index.
  Pointer operator[](Term index) const;
  /// Of a scalar or vector. `store` takes any type of the same size, and keeps its bits.
  Value load() const;
  void store(Term value) const;
  /// Stores the components of `value`, which has all of the vector's, that `mask` names.
  void store(Value value, uint32_t mask) const;
};

}  // namespace weft::vulkan::spirv
