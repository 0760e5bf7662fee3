// A Shader Model 4 or 5 program as plain data: what the compiler makes, bytecode stores and adapters run.
// Enumerations that bytecode stores have the values it stores.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "shader/instruction.h"
#include "shader/reflection.h"
#include "shader/signature.h"
#include "shader/stage.h"

namespace weft::shader {

// Limits (§21).
inline constexpr uint32_t kMaxTemps = 4096;  ///< r# and x#[] together.
inline constexpr uint32_t kMaxIoRegisters = 32;
inline constexpr uint32_t kMaxPixelOutputs = 8;
inline constexpr uint32_t kMaxConstantBuffers = 15;
inline constexpr uint32_t kMaxConstantVectors = 4096;
inline constexpr uint32_t kMaxResources = 128;
inline constexpr uint32_t kMaxSamplers = 16;
inline constexpr uint32_t kMaxUnorderedViews = 64;
inline constexpr uint32_t kMaxFlowDepth = 64;
inline constexpr uint32_t kMaxCallDepth = 32;

/// A range of binding registers. Before model 5.1, `id` equals `reg`, `space` is 0 and `count` is 1.
struct Binding {
  static constexpr uint32_t kUnbounded = ~0U;

  uint32_t id = 0;  ///< What an operand's first index holds.
  uint32_t reg = 0;
  uint32_t space = 0;
  uint32_t count = 1;
};

struct ConstantBufferDeclaration : Binding {
  uint32_t vectorCount = 0;  ///< 0 if the size is unknown.
  bool dynamicallyIndexed = false;
};

enum class ResourceDimension : uint8_t {
  Unknown,
  Buffer,
  Texture1D,
  Texture2D,
  Texture2DMs,
  Texture3D,
  TextureCube,
  Texture1DArray,
  Texture2DArray,
  Texture2DMsArray,
  TextureCubeArray,
  RawBuffer,
  StructuredBuffer,
};

/// A t# or u# register.
struct ResourceDeclaration : Binding {
  ResourceDimension dimension = ResourceDimension::Texture2D;
  std::array<ReturnType, 4> returnType = {ReturnType::Float, ReturnType::Float, ReturnType::Float,
                                          ReturnType::Float};
  uint32_t sampleCount = 0;
  uint32_t stride = 0;  ///< Of a structured buffer, in bytes.
  bool globallyCoherent = false;
  bool rasterizerOrdered = false;
  bool hasCounter = false;
};

enum class SamplerMode : uint8_t { Default, Comparison, Mono };

struct SamplerDeclaration : Binding {
  SamplerMode mode = SamplerMode::Default;
};

enum class Interpolation : uint8_t {
  Undefined,  ///< Outside pixel shaders.
  Constant,
  Linear,
  LinearCentroid,
  LinearNoPerspective,
  LinearNoPerspectiveCentroid,
  LinearSample,
  LinearNoPerspectiveSample,
};

/// Some components of an input or output register. One register may have several of these.
struct IoDeclaration {
  RegisterType type = RegisterType::Input;  ///< Input, Output, or a special register such as OutputDepth.
  uint32_t reg = 0;                         ///< 0 for special registers.
  uint8_t mask = kMaskAll;                  ///< 1 for scalar registers.
  SystemValue systemValue = SystemValue::None;
  Interpolation interpolation = Interpolation::Undefined;
  uint32_t vertexCount = 0;  ///< The first dimension of v[][], vicp[][] and vocp[][]; otherwise 0.
  uint32_t stream = 0;       ///< Of a geometry shader's output.
  uint8_t minPrecision = 0;
};

/// Input or output registers that may be indexed at run time.
struct IndexRange {
  IoDeclaration first;
  uint32_t count = 0;
};

struct IndexableTemp {
  uint32_t reg = 0;
  uint32_t count = 0;
  uint32_t components = 4;
};

/// Instructions with their own registers. The main routine comes first and ends with ret; each subroutine
/// follows, from its label to its ret.
struct Body {
  std::vector<IoDeclaration> inputs;
  std::vector<IoDeclaration> outputs;
  std::vector<IndexRange> indexRanges;
  uint32_t tempCount = 0;
  std::vector<IndexableTemp> indexableTemps;
  std::vector<Instruction> instructions;
};

struct HullPhase : Body {
  enum class Kind : uint8_t { ControlPoint, Fork, Join };
  Kind kind = Kind::ControlPoint;
  uint32_t instanceCount = 0;  ///< 0 if not declared, which runs the phase once.
};

/// The numbers are those of D3D_TESSELLATOR_DOMAIN, _PARTITIONING and _OUTPUT_PRIMITIVE.
struct TessellationLayout {
  uint32_t inputControlPoints = 0;
  uint32_t outputControlPoints = 0;
  uint32_t domain = 0;
  uint32_t partitioning = 0;
  uint32_t outputPrimitive = 0;
  std::optional<float> maxFactor;
};

struct GeometryLayout {
  struct Stream {
    uint32_t index = 0;
    uint32_t topology = 0;  ///< D3D_PRIMITIVE_TOPOLOGY
  };
  uint32_t inputPrimitive = 0;  ///< D3D_PRIMITIVE
  uint32_t maxOutputVertices = 0;
  uint32_t instanceCount = 0;  ///< 0 if not declared.
  std::vector<Stream> streams;
};

struct GroupSharedMemory {
  uint32_t reg = 0;
  uint32_t stride = 0;  ///< 0 for raw memory.
  uint32_t byteCount = 0;
};

enum GlobalFlag : uint32_t {
  kRefactoringAllowed = 1 << 0,
  kEnableDoubles = 1 << 1,
  kForceEarlyDepthStencil = 1 << 2,
  kEnableRawAndStructuredBuffers = 1 << 3,
  kSkipOptimization = 1 << 4,
  kEnableMinimumPrecision = 1 << 5,
  kEnableDoubleExtensions = 1 << 6,
  kEnableShaderExtensions = 1 << 7,
  kAllResourcesBound = 1 << 8,
};

struct Linkage;

/// A hull shader's own Body is empty: its code is in `hullPhases`.
struct Program : Body {
  Stage stage = Stage::Vertex;
  uint8_t majorVersion = 5;
  uint8_t minorVersion = 0;
  uint32_t globalFlags = 0;

  std::vector<std::array<uint32_t, 4>> immediateConstants;
  std::vector<ConstantBufferDeclaration> constantBuffers;
  std::vector<SamplerDeclaration> samplers;
  std::vector<ResourceDeclaration> resources;
  std::vector<ResourceDeclaration> unorderedViews;

  TessellationLayout tessellation;
  std::vector<HullPhase> hullPhases;
  GeometryLayout geometry;
  std::array<uint32_t, 3> threadGroupSize{};
  std::vector<GroupSharedMemory> sharedMemory;

  /// Null unless the program has interfaces, which no adapter runs: see linkage.h.
  std::shared_ptr<const Linkage> linkage;

  Signature inputSignature;
  Signature outputSignature;
  Signature patchConstantSignature;
  std::optional<Reflection> reflection;  ///< Absent from stripped bytecode.
  std::vector<std::string> sourceFiles;

  bool isAtLeast(uint8_t major, uint8_t minor) const {
    return majorVersion != major ? majorVersion > major : minorVersion >= minor;
  }
  /// Whether the main Body has such an instruction, or declares such an output.
  bool uses(Opcode opcode) const;
  bool hasOutput(RegisterType type) const;
};

/// The declaration that an operand's first index names. Null only in a program that is not valid.
template <typename Declaration>
const Declaration* findBinding(const std::vector<Declaration>& declarations, uint32_t id) {
  for (const Declaration& declaration : declarations) {
    if (declaration.id == id) return &declaration;
  }
  return nullptr;
}

}  // namespace weft::shader
