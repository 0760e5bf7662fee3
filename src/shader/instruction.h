// Operands and instructions. Enumerations that bytecode stores have the values it stores.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "shader/opcode.h"

namespace weft::shader {

enum class RegisterType : uint8_t {
  Temp = 0,           ///< r#
  Input = 1,          ///< v#, or v[vertex][#] where a stage sees several vertices
  Output = 2,         ///< o#
  IndexableTemp = 3,  ///< x#[element]
  Immediate32 = 4,
  Immediate64 = 5,
  Sampler = 6,                  ///< s#
  Resource = 7,                 ///< t#
  ConstantBuffer = 8,           ///< cb#[vector]
  ImmediateConstantBuffer = 9,  ///< icb[vector]
  Label = 10,
  InputPrimitiveId = 11,
  OutputDepth = 12,
  Null = 13,  ///< A result that is not wanted.
  Rasterizer = 14,
  OutputCoverageMask = 15,
  Stream = 16,
  FunctionBody = 17,  ///< fb#. Like Interface and ThisPointer, only in a program with Program::linkage.
  Interface = 19,     ///< fp#[element][call site]
  OutputControlPointId = 22,
  InputForkInstanceId = 23,
  InputJoinInstanceId = 24,
  InputControlPoint = 25,
  OutputControlPoint = 26,
  InputPatchConstant = 27,
  InputDomainPoint = 28,
  ThisPointer = 29,
  UnorderedAccessView = 30,  ///< u#
  GroupSharedMemory = 31,    ///< g#
  InputThreadId = 32,
  InputThreadGroupId = 33,
  InputThreadIdInGroup = 34,
  InputCoverageMask = 35,
  InputThreadIdInGroupFlattened = 36,
  InputGsInstanceId = 37,
  OutputDepthGreaterEqual = 38,
  OutputDepthLessEqual = 39,
  OutputStencilRef = 41,
  InputInnerCoverage = 42,
};

/// How an operand's components are spelt. Executing needs only `mask` and `swizzle`, which are always filled.
enum class Selection : uint8_t {
  None,     ///< No components: s0, null, l0.
  Scalar,   ///< A one-component register or immediate: oDepth, l(1).
  Mask,     ///< A destination, or a four-component immediate.
  Swizzle,  ///< r0.xyzx
  Select,   ///< r0.x, where an instruction takes one component.
};

using Swizzle = std::array<uint8_t, 4>;
inline constexpr Swizzle kIdentitySwizzle = {0, 1, 2, 3};
inline constexpr uint8_t kMaskAll = 0xF;

struct Operand;

/// `offset`, plus the value of `relative` (its component swizzle[0]) if there is one.
struct Index {
  uint32_t offset = 0;
  std::shared_ptr<const Operand> relative;

  Index(uint32_t constant = 0) : offset(constant) {}
  Index(uint32_t constant, const Operand& variable);
};

struct Operand {
  RegisterType type = RegisterType::Null;
  Selection selection = Selection::None;
  uint8_t mask = 0;                    ///< Destinations: bit c is set if component c is written. 0 for null.
  Swizzle swizzle = kIdentitySwizzle;  ///< Sources: component c reads swizzle[c]. Scalars repeat theirs.
  bool absolute = false;               ///< Applied before `negate`.
  bool negate = false;
  bool nonUniform = false;   ///< Model 5.1: the descriptor index may differ between lanes.
  uint8_t minPrecision = 0;  ///< A hint that may be ignored (§7.20).
  uint8_t indexCount = 0;
  /// index[0] names the register or binding (Binding::id). In model 5.1 a binding's index[1] is the register
  /// within its space, and a constant buffer's vector moves to index[2].
  std::array<Index, 3> index;
  std::array<uint32_t, 4> value{};  ///< An immediate's bits; a scalar's are repeated four times.

  bool writes(uint32_t component) const { return (mask >> component & 1) != 0; }
  uint32_t reg() const { return index[0].offset; }
  /// The innermost index: the vector of a constant buffer, the element of an array, the register of an input.
  const Index& element() const { return index[indexCount - 1]; }

  /// A register without components, such as `Operand::make(RegisterType::Sampler, {0})`. Follow it with one
  /// of the next four calls to give it some.
  static Operand make(RegisterType type, std::initializer_list<Index> indices = {});
  Operand masked(uint8_t components) const;
  Operand swizzled(Swizzle order = kIdentitySwizzle) const;
  Operand selected(uint8_t component) const;
  Operand scalar() const;

  static Operand immediate(uint32_t bits);
  static Operand immediate(std::array<uint32_t, 4> bits);
};

/// What resinfo and sampleinfo return.
enum class InfoType : uint8_t { Float = 0, RcpFloat = 1, Uint = 2 };

struct SourceLocation {
  uint32_t file = 0;  ///< An index into Program::sourceFiles.
  uint32_t line = 0;  ///< From 1; 0 if unknown.
};

struct Instruction {
  Opcode opcode = Opcode::Nop;
  std::vector<Operand> dst;  ///< As many as info(opcode).destinations, in assembly order.
  std::vector<Operand> src;
  bool saturate = false;
  bool testNonZero = false;  ///< _nz rather than _z.
  uint8_t preciseMask = 0;
  InfoType infoType = InfoType::Float;
  uint8_t syncFlags = 0;
  std::array<int8_t, 3> texelOffset{};  ///< _aoffimmi: -8 to 7.
  SourceLocation location;
};

}  // namespace weft::shader
