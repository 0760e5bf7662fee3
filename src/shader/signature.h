// Signatures: the semantics by which one stage's registers are matched to the next stage's.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace weft::shader {

/// The values of D3D_NAME.
enum class SystemValue : uint32_t {
  None = 0,
  Position = 1,
  ClipDistance = 2,
  CullDistance = 3,
  RenderTargetArrayIndex = 4,
  ViewportArrayIndex = 5,
  VertexId = 6,
  PrimitiveId = 7,
  InstanceId = 8,
  IsFrontFace = 9,
  SampleIndex = 10,
  // Signatures use 11 to 16 for kinds of tessellation factor; declarations use 11 to 22 for single factors.
  FirstTessFactor = 11,
  LastTessFactor = 22,
  // These appear only in signatures. Bytecode stores None for them; the reader restores them from the name.
  Target = 64,
  Depth = 65,
  Coverage = 66,
  DepthGreaterEqual = 67,
  DepthLessEqual = 68,
  StencilRef = 69,
  InnerCoverage = 70,
};

enum class ComponentType : uint32_t { Unknown = 0, Uint = 1, Sint = 2, Float = 3 };

/// The register of an element that has one of its own, such as oDepth.
inline constexpr uint32_t kNoRegister = ~0U;

struct SignatureElement {
  std::string semanticName;
  uint32_t semanticIndex = 0;
  SystemValue systemValue = SystemValue::None;
  ComponentType componentType = ComponentType::Float;
  uint32_t reg = 0;
  uint8_t mask = 0;      ///< The components of the register that the element occupies.
  uint8_t usedMask = 0;  ///< Those of them that the shader reads (inputs) or writes (outputs).
  uint32_t stream = 0;
  uint32_t minPrecision = 0;

  bool operator==(const SignatureElement&) const = default;
};

using Signature = std::vector<SignatureElement>;

/// Semantic names match in any letter case.
bool sameSemanticName(std::string_view a, std::string_view b);

/// Null if the signature has no such element.
const SignatureElement* findElement(const Signature& signature, std::string_view name, uint32_t index);
const SignatureElement* findElement(const Signature& signature, SystemValue value, uint32_t index = 0);

}  // namespace weft::shader
