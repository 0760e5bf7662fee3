// The bit fields and declaration opcodes of the token stream, shared by its reader and writer.
#pragma once

#include <array>
#include <cstdint>

#include "base/bits.h"
#include "shader/reflection.h"
#include "shader/stage.h"

namespace weft::shader::token {

struct Field {
  uint32_t shift;
  uint32_t width;

  constexpr uint32_t get(uint32_t word) const { return word >> shift & lowBits(width); }
  template <typename T>
  constexpr T as(uint32_t word) const {
    return static_cast<T>(get(word));
  }
  template <typename T>
  constexpr uint32_t operator()(T value) const {
    return (static_cast<uint32_t>(value) & lowBits(width)) << shift;
  }
  /// The same field of a later component or index.
  constexpr Field operator[](uint32_t n) const { return {shift + n * width, width}; }
};

// The version token.
inline constexpr Field kMinorVersion{0, 4}, kMajorVersion{4, 4}, kProgramType{16, 16};
inline constexpr Stage kStageOfProgramType[kStageCount] = {Stage::Pixel, Stage::Vertex, Stage::Geometry,
                                                           Stage::Hull,  Stage::Domain, Stage::Compute};

constexpr uint32_t programTypeOf(Stage stage) {
  uint32_t type = 0;
  while (kStageOfProgramType[type] != stage) ++type;
  return type;
}

// Opcode tokens. What bits 11 to 23 mean depends on the opcode.
inline constexpr Field kOpcode{0, 11}, kLength{24, 7}, kExtended{31, 1};
inline constexpr Field kResInfoType{11, 2}, kSampleInfoIsUint{11, 1}, kSyncFlags{11, 4}, kSaturate{13, 1},
    kTestNonZero{18, 1}, kPrecise{19, 4};
inline constexpr Field kControls{11, 13}, kMode{11, 4}, kDynamicallyIndexed{11, 1}, kDimension{11, 5},
    kSampleCount{16, 7}, kGloballyCoherent{16, 1}, kRasterizerOrdered{17, 1}, kHasCounter{23, 1},
    kCustomDataClass{11, 21};
inline constexpr uint32_t kImmediateConstantsClass = 3;
inline constexpr Field kTableCount{0, 16}, kInterfaceCount{16, 16};
inline constexpr Field kReturnType{0, 4};

/// The return types of a resource's four components, in one word.
constexpr uint32_t packTypes(const std::array<ReturnType, 4>& types, Field first = kReturnType) {
  return first[0](types[0]) | first[1](types[1]) | first[2](types[2]) | first[3](types[3]);
}

constexpr std::array<ReturnType, 4> unpackTypes(uint32_t word, Field first = kReturnType) {
  const auto type = [&](uint32_t c) { return first[c].as<ReturnType>(word); };
  return {type(0), type(1), type(2), type(3)};
}

// Extended opcode tokens.
enum class Extension : uint8_t { TexelOffset = 1, Dimension = 2, ReturnType = 3 };
inline constexpr Field kExtension{0, 6}, kTexelOffset{9, 4}, kExtendedDimension{6, 5},
    kExtendedStride{11, 12}, kExtendedReturnType{6, 4};

// Operand tokens.
enum class Components : uint8_t { Zero, One, Four };
enum class SelectionMode : uint8_t { Mask, Swizzle, Select };
enum class IndexForm : uint8_t { Constant, Constant64, Relative, ConstantPlusRelative };
inline constexpr Field kComponents{0, 2}, kSelectionMode{2, 2}, kMask{4, 4}, kSwizzle{4, 2},
    kRegisterType{12, 8}, kIndexCount{20, 2}, kIndexForm{22, 3};

// Extended operand tokens.
inline constexpr uint32_t kModifierExtension = 1;
inline constexpr Field kNegate{6, 1}, kAbsolute{7, 1}, kMinPrecision{14, 3}, kNonUniform{17, 1};

enum class Declaration : uint16_t {
  CustomData = 53,
  Resource = 88,
  ConstantBuffer,
  Sampler,
  IndexRange,
  OutputTopology,
  InputPrimitive,
  MaxOutputVertices,
  Input,
  InputGenerated,
  InputInterpreted,
  PixelInput,
  PixelInputGenerated,
  PixelInputInterpreted,
  Output,
  OutputGenerated,
  OutputInterpreted,
  Temps,
  IndexableTemp,
  GlobalFlags,
  HullDeclarations = 113,
  ControlPointPhase,
  ForkPhase,
  JoinPhase,
  Stream = 143,
  FunctionBody,
  FunctionTable,
  Interface,
  InputControlPoints,
  OutputControlPoints,
  TessellatorDomain,
  TessellatorPartitioning,
  TessellatorOutput,
  MaxTessFactor,
  ForkInstances,
  JoinInstances,
  ThreadGroup,
  UnorderedTyped,
  UnorderedRaw,
  UnorderedStructured,
  SharedRaw,
  SharedStructured,
  ResourceRaw,
  ResourceStructured,
  GeometryInstances = 206,
};

/// Instructions for the debug layer, which do nothing without it.
inline constexpr uint32_t kAbort = 207, kDebugBreak = 208;
/// Instructions that report whether a tiled resource is mapped.
inline constexpr uint32_t kFirstFeedback = 219, kLastFeedback = 234;

}  // namespace weft::shader::token
