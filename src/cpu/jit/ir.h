// The untyped layer of the embedded language: each call adds to the routine that this thread is compiling.
// Generators use the typed layer in value.h, memory.h and control.h instead.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

struct LLVMOpaqueValue;
struct LLVMOpaqueBasicBlock;

namespace weft::cpu::jit {

using Handle = LLVMOpaqueValue*;
using Block = LLVMOpaqueBasicBlock*;

enum class Element : uint8_t { Void, Bool, Int8, Int16, Int32, Int64, Float, Double, Pointer };

/// One lane is a scalar.
struct Type {
  Element element = Element::Void;
  uint32_t lanes = 1;
};

/// A routine with vectors among its parameters, or several results, can be called only by generated code.
struct Signature {
  std::vector<Type> results;
  std::vector<Type> parameters;
};

enum class Likelihood : uint8_t { Unknown, Likely, Unlikely };

namespace ir {

enum class Operator : uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  And,
  Or,
  Xor,
  ShiftLeft,
  ShiftRight
};
enum class Relation : uint8_t { Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual };

Type typeOf(Handle value);
Handle integerConstant(Element element, uint64_t value);
Handle realConstant(Element element, double value);
Handle nullPointer();

/// Where one operand is a scalar and another a vector, these repeat the scalar.
Handle binary(Operator op, Handle a, Handle b, bool isSigned);
Handle compare(Relation relation, Handle a, Handle b, bool isSigned);
Handle select(Handle condition, Handle ifTrue, Handle ifFalse);
/// An LLVM intrinsic whose operands and result share one type, such as "llvm.smin".
Handle elementwise(std::string_view intrinsic, std::initializer_list<Handle> operands);

Handle negate(Handle value);
Handle convert(Handle value, bool fromSigned, Element to, bool toSigned);
Handle bitCast(Handle value, Element to);
/// The lanes of a Bool vector as the low bits of an Int32.
Handle maskBits(Handle mask);

Handle splat(Handle value, uint32_t lanes);
Handle extract(Handle vector, Handle lane);
Handle insert(Handle vector, Handle lane, Handle value);
Handle shuffle(Handle a, Handle b, std::span<const int> lanes);
Handle join(std::span<const Handle> parts);

Handle stackSlot(Type type, uint32_t count);
Handle offset(Handle pointer, Handle bytes);
enum class Access : uint8_t { Plain, Unchanging, Volatile };
Handle load(Handle pointer, Type type, Access access);
void store(Handle pointer, Handle value, Access access);

/// A call to the function or intrinsic of that exact name, such as "llvm.x86.avx2.pmadd.wd".
Handle callNamed(std::string_view name, Type result, std::span<const Handle> arguments);
std::vector<Handle> call(const Signature& signature, Handle function, std::span<const Handle> arguments);

}  // namespace ir
}  // namespace weft::cpu::jit
