// The names and types of a shader's bindings (the RDEF chunk). Running a shader needs none of this.
// Enumerations have the values of their namesakes in d3dcommon.h.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weft::shader {

/// The type of the texels that a resource returns.
enum class ReturnType : uint8_t {
  None = 0,
  Unorm = 1,
  Snorm = 2,
  Sint = 3,
  Uint = 4,
  Float = 5,
  Mixed = 6,
  Double = 7,
  Continued = 8,
  Unused = 9
};

enum class VariableClass : uint16_t {
  Scalar,
  Vector,
  MatrixRows,
  MatrixColumns,
  Object,
  Struct,
  InterfaceClass,
  InterfacePointer
};

enum class VariableType : uint16_t {
  Void = 0,
  Bool = 1,
  Int = 2,
  Float = 3,
  Uint = 19,
  InterfacePointer = 37,
  Double = 39,
  Min10Float = 53,
  Min16Float = 54,
  Min12Int = 55,
  Min16Int = 56,
  Min16Uint = 57
};

struct ReflectedMember;

struct ReflectedType {
  VariableClass variableClass = VariableClass::Scalar;
  VariableType type = VariableType::Float;
  uint16_t rows = 1;
  uint16_t columns = 1;
  uint16_t elements = 0;  ///< 0 unless this is an array.
  std::string name;       ///< Such as "float4"; bytecode keeps it from model 5.0 on.
  std::vector<ReflectedMember> members;
  // From model 5.0 on. The first two hold one type or none.
  std::vector<ReflectedType> subType;  ///< The interface that a pointer points at.
  std::vector<ReflectedType> baseClass;
  std::vector<ReflectedType> interfaces;
};

struct ReflectedMember {
  std::string name;
  uint32_t offset = 0;  ///< In bytes from the start of the struct.
  ReflectedType type;
};

inline constexpr uint32_t kVariableUsed = 2;
inline constexpr uint32_t kVariableInterfacePointer = 4;

struct ReflectedVariable {
  std::string name;
  uint32_t offset = 0;  ///< In bytes.
  uint32_t size = 0;
  uint32_t flags = 0;
  ReflectedType type;
  std::vector<uint8_t> defaultValue;  ///< `size` bytes, or none.
  // The textures and samplers inside a class instance.
  uint32_t firstTexture = ~0U;
  uint32_t textureCount = 0;
  uint32_t firstSampler = ~0U;
  uint32_t samplerCount = 0;
};

enum class BufferKind : uint32_t { Constant, Texture, InterfacePointers, ResourceBindInfo };

struct ReflectedBuffer {
  std::string name;
  BufferKind kind = BufferKind::Constant;
  uint32_t size = 0;  ///< In bytes.
  uint32_t flags = 0;
  std::vector<ReflectedVariable> variables;
};

/// D3D_SHADER_INPUT_TYPE
enum class BindingKind : uint32_t {
  ConstantBuffer,
  TextureBuffer,
  Texture,
  Sampler,
  RwTyped,
  Structured,
  RwStructured,
  ByteAddress,
  RwByteAddress,
  AppendStructured,
  ConsumeStructured,
  RwStructuredWithCounter,
};

/// D3D_SRV_DIMENSION, which is ordered unlike the ResourceDimension of declarations.
enum class ViewDimension : uint32_t {
  Unknown,
  Buffer,
  Texture1D,
  Texture1DArray,
  Texture2D,
  Texture2DArray,
  Texture2DMs,
  Texture2DMsArray,
  Texture3D,
  TextureCube,
  TextureCubeArray,
  BufferEx,
};

inline constexpr uint32_t kBindingUserPacked = 1;
inline constexpr uint32_t kBindingComparisonSampler = 2;
/// A texture's flags hold its component count, less one, at this bit.
inline constexpr uint32_t kBindingComponentShift = 2;

struct ReflectedBinding {
  std::string name;
  BindingKind kind = BindingKind::Texture;
  ReturnType returnType = ReturnType::None;
  ViewDimension dimension = ViewDimension::Unknown;
  uint32_t sampleCount =
      0;  ///< All ones for a texture that is not multisampled; a structured buffer's stride.
  uint32_t reg = 0;
  uint32_t count = 1;
  uint32_t flags = 0;
  uint32_t space = 0;
  uint32_t id = 0;
};

struct Reflection {
  std::string creator;
  uint32_t compileFlags = 0;
  std::vector<ReflectedBuffer> buffers;
  std::vector<ReflectedBinding> bindings;
};

}  // namespace weft::shader
