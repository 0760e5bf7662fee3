#include "cpu/jit/ir.h"

#include <algorithm>
#include <numeric>
#include <string>

#include "base/error.h"
#include "cpu/jit/builder.h"

namespace weft::cpu::jit::ir {
namespace {

constexpr uint32_t kStackAlignment = 64;

LLVMBuilderRef code() { return Builder::current().code; }
LLVMTypeRef llvmType(Type type) { return Builder::current().type(type); }

bool isReal(Element element) { return element == Element::Float || element == Element::Double; }

uint32_t bitsOf(Element element) {
  switch (element) {
    case Element::Bool: return 1;
    case Element::Int8: return 8;
    case Element::Int16: return 16;
    case Element::Int32:
    case Element::Float: return 32;
    default: return 64;
  }
}

Element elementOf(LLVMTypeRef type) {
  switch (LLVMGetTypeKind(type)) {
    case LLVMFloatTypeKind: return Element::Float;
    case LLVMDoubleTypeKind: return Element::Double;
    case LLVMPointerTypeKind: return Element::Pointer;
    case LLVMIntegerTypeKind: break;
    default: return Element::Void;
  }
  switch (LLVMGetIntTypeWidth(type)) {
    case 1: return Element::Bool;
    case 8: return Element::Int8;
    case 16: return Element::Int16;
    case 32: return Element::Int32;
    default: return Element::Int64;
  }
}

void matchLanes(Handle& a, Handle& b) {
  const uint32_t lanes = std::max(typeOf(a).lanes, typeOf(b).lanes);
  a = splat(a, lanes);
  b = splat(b, lanes);
}

/// A scalar as a vector of one lane, which shuffles accept.
Handle asVector(Handle value) {
  if (typeOf(value).lanes > 1) return value;
  return LLVMBuildInsertElement(code(), LLVMGetPoison(LLVMVectorType(LLVMTypeOf(value), 1)), value,
                                integerConstant(Element::Int32, 0), "");
}

Handle buildCall(Handle function, std::vector<Handle> arguments) {
  return LLVMBuildCall2(code(), LLVMGlobalGetValueType(function), function, arguments.data(),
                        arguments.size(), "");
}

}  // namespace

Type typeOf(Handle value) {
  if (value == nullptr) fail(ErrorCode::Internal, "Generated code uses a value that was never set.");
  LLVMTypeRef type = LLVMTypeOf(value);
  if (LLVMGetTypeKind(type) != LLVMVectorTypeKind) return {elementOf(type), 1};
  return {elementOf(LLVMGetElementType(type)), LLVMGetVectorSize(type)};
}

Handle integerConstant(Element element, uint64_t value) {
  return LLVMConstInt(llvmType({element, 1}), value, 0);
}

Handle realConstant(Element element, double value) { return LLVMConstReal(llvmType({element, 1}), value); }

Handle nullPointer() { return LLVMConstNull(llvmType({Element::Pointer, 1})); }

Handle binary(Operator op, Handle a, Handle b, bool isSigned) {
  struct Opcodes {
    LLVMOpcode real, signedInteger, unsignedInteger;
  };
  static constexpr Opcodes kOpcodes[] = {
      {LLVMFAdd, LLVMAdd, LLVMAdd},   {LLVMFSub, LLVMSub, LLVMSub},   {LLVMFMul, LLVMMul, LLVMMul},
      {LLVMFDiv, LLVMSDiv, LLVMUDiv}, {LLVMFRem, LLVMSRem, LLVMURem}, {LLVMAnd, LLVMAnd, LLVMAnd},
      {LLVMOr, LLVMOr, LLVMOr},       {LLVMXor, LLVMXor, LLVMXor},    {LLVMShl, LLVMShl, LLVMShl},
      {LLVMAShr, LLVMAShr, LLVMLShr},
  };
  matchLanes(a, b);
  const Opcodes& opcodes = kOpcodes[static_cast<size_t>(op)];
  const LLVMOpcode integer = isSigned ? opcodes.signedInteger : opcodes.unsignedInteger;
  return LLVMBuildBinOp(code(), isReal(typeOf(a).element) ? opcodes.real : integer, a, b, "");
}

Handle compare(Relation relation, Handle a, Handle b, bool isSigned) {
  struct Predicates {
    LLVMRealPredicate real;
    LLVMIntPredicate signedInteger, unsignedInteger;
  };
  static constexpr Predicates kPredicates[] = {
      {LLVMRealOEQ, LLVMIntEQ, LLVMIntEQ},   {LLVMRealUNE, LLVMIntNE, LLVMIntNE},
      {LLVMRealOLT, LLVMIntSLT, LLVMIntULT}, {LLVMRealOLE, LLVMIntSLE, LLVMIntULE},
      {LLVMRealOGT, LLVMIntSGT, LLVMIntUGT}, {LLVMRealOGE, LLVMIntSGE, LLVMIntUGE},
  };
  matchLanes(a, b);
  const Predicates& predicates = kPredicates[static_cast<size_t>(relation)];
  if (isReal(typeOf(a).element)) return LLVMBuildFCmp(code(), predicates.real, a, b, "");
  return LLVMBuildICmp(code(), isSigned ? predicates.signedInteger : predicates.unsignedInteger, a, b, "");
}

Handle select(Handle condition, Handle ifTrue, Handle ifFalse) {
  if (typeOf(condition).lanes > 1) matchLanes(condition, ifTrue);
  matchLanes(ifTrue, ifFalse);
  return LLVMBuildSelect(code(), condition, ifTrue, ifFalse, "");
}

Handle elementwise(std::string_view intrinsic, std::initializer_list<Handle> operands) {
  uint32_t lanes = 1;
  for (Handle operand : operands) lanes = std::max(lanes, typeOf(operand).lanes);
  std::vector<Handle> arguments;
  for (Handle operand : operands) arguments.push_back(splat(operand, lanes));

  const unsigned id = LLVMLookupIntrinsicID(intrinsic.data(), intrinsic.size());
  if (id == 0) fail(ErrorCode::Internal, "LLVM has no intrinsic {}.", intrinsic);
  LLVMTypeRef type = LLVMTypeOf(arguments[0]);
  return buildCall(LLVMGetIntrinsicDeclaration(Builder::current().module, id, &type, 1), arguments);
}

Handle negate(Handle value) {
  return isReal(typeOf(value).element) ? LLVMBuildFNeg(code(), value, "") : LLVMBuildNeg(code(), value, "");
}

Handle convert(Handle value, bool fromSigned, Element to, bool toSigned) {
  const Type from = typeOf(value);
  LLVMTypeRef type = llvmType({to, from.lanes});
  return LLVMBuildCast(code(), LLVMGetCastOpcode(value, fromSigned, type, toSigned), value, type, "");
}

Handle bitCast(Handle value, Element to) {
  const Type from = typeOf(value);
  return LLVMBuildBitCast(code(), value, llvmType({to, from.lanes * bitsOf(from.element) / bitsOf(to)}), "");
}

Handle maskBits(Handle mask) {
  LLVMTypeRef packed = LLVMIntTypeInContext(Builder::current().context, typeOf(mask).lanes);
  return LLVMBuildZExtOrBitCast(code(), LLVMBuildBitCast(code(), mask, packed, ""),
                                llvmType({Element::Int32, 1}), "");
}

Handle splat(Handle value, uint32_t lanes) {
  const uint32_t present = typeOf(value).lanes;
  if (present == lanes) return value;
  if (present != 1) fail(ErrorCode::Internal, "Generated code mixes {} lanes with {}.", present, lanes);
  Handle poison = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(value), lanes));
  return ir::shuffle(insert(poison, integerConstant(Element::Int32, 0), value), poison,
                     std::vector<int>(lanes, 0));
}

Handle extract(Handle vector, Handle lane) {
  return typeOf(vector).lanes == 1 ? vector : LLVMBuildExtractElement(code(), vector, lane, "");
}

Handle insert(Handle vector, Handle lane, Handle value) {
  return LLVMBuildInsertElement(code(), vector, value, lane, "");
}

Handle shuffle(Handle a, Handle b, std::span<const int> lanes) {
  std::vector<Handle> indices;
  for (const int lane : lanes) {
    indices.push_back(lane < 0 ? LLVMGetPoison(llvmType({Element::Int32, 1}))
                               : integerConstant(Element::Int32, lane));
  }
  matchLanes(a, b);
  Handle result = LLVMBuildShuffleVector(code(), asVector(a), asVector(b),
                                         LLVMConstVector(indices.data(), indices.size()), "");
  return lanes.size() > 1 ? result
                          : LLVMBuildExtractElement(code(), result, integerConstant(Element::Int32, 0), "");
}

Handle join(std::span<const Handle> parts) {
  if (parts.size() == 1) return parts[0];
  const Type part = typeOf(parts[0]);
  if (part.lanes == 1) {
    Handle result = LLVMGetPoison(llvmType({part.element, static_cast<uint32_t>(parts.size())}));
    for (size_t i = 0; i < parts.size(); ++i)
      result = insert(result, integerConstant(Element::Int32, i), parts[i]);
    return result;
  }
  std::vector<int> lanes(part.lanes * parts.size());
  std::iota(lanes.begin(), lanes.end(), 0);
  return ir::shuffle(join(parts.first(parts.size() / 2)), join(parts.subspan(parts.size() / 2)), lanes);
}

Handle stackSlot(Type type, uint32_t count) {
  LLVMTypeRef slotType = count == 1 ? llvmType(type) : LLVMArrayType2(llvmType(type), count);
  Handle slot = LLVMBuildAlloca(Builder::current().stack, slotType, "");
  LLVMSetAlignment(slot, kStackAlignment);
  return slot;
}

Handle offset(Handle pointer, Handle bytes) {
  return LLVMBuildGEP2(code(), llvmType({Element::Int8, 1}), pointer, &bytes, 1, "");
}

Handle load(Handle pointer, Type type, Access access) {
  Handle value = LLVMBuildLoad2(code(), llvmType(type), pointer, "");
  LLVMSetAlignment(value, 1);
  LLVMSetVolatile(value, access == Access::Volatile);
  if (access == Access::Unchanging) Builder::current().setMetadata(value, "invariant.load", {});
  return value;
}

void store(Handle pointer, Handle value, Access access) {
  Handle instruction = LLVMBuildStore(code(), value, pointer);
  LLVMSetAlignment(instruction, 1);
  LLVMSetVolatile(instruction, access == Access::Volatile);
}

Handle callNamed(std::string_view name, Type result, std::span<const Handle> arguments) {
  const Builder& builder = Builder::current();
  const std::string symbol(name);
  Handle function = LLVMGetNamedFunction(builder.module, symbol.c_str());
  if (function == nullptr) {
    Signature signature = {{result}, {}};
    for (Handle argument : arguments) signature.parameters.push_back(typeOf(argument));
    function = LLVMAddFunction(builder.module, symbol.c_str(), builder.functionType(signature));
  }
  return buildCall(function, {arguments.begin(), arguments.end()});
}

std::vector<Handle> call(const Signature& signature, Handle function, std::span<const Handle> arguments) {
  std::vector<Handle> values;
  values.reserve(arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i)
    values.push_back(splat(arguments[i], signature.parameters.at(i).lanes));
  Handle result = LLVMBuildCall2(code(), Builder::current().functionType(signature), function, values.data(),
                                 values.size(), "");
  LLVMSetInstructionCallConv(result, callingConvention(signature));

  if (signature.results.size() == 1) return {result};
  std::vector<Handle> results(signature.results.size());
  for (size_t i = 0; i < results.size(); ++i) results[i] = LLVMBuildExtractValue(code(), result, i, "");
  return results;
}

}  // namespace weft::cpu::jit::ir
