// The table of system-value semantics (§23 and §24).
#include "hlsl/semantics.h"

#include <algorithm>
#include <utility>

#include "base/unicode.h"
#include "shader/primitives.h"

namespace weft::hlsl {
namespace {

using shader::RegisterType;
using shader::SystemValue;

constexpr uint32_t kRasterizable = kVertexOut | kDomainOut | kGeometryOut;
constexpr uint32_t kBetweenStages = kRasterizable | kControlPoint | kPrimitiveIn | kPixelIn;
/// Where an application's own semantics are allowed.
constexpr uint32_t kOpenUses = kVertexIn | kBetweenStages | kPatchOut | kDomainIn;

struct SystemSemantic {
  std::string_view name;
  SystemValue value;
  uint32_t uses;
  char shape = 0;  ///< A row of kShapes; 0 for anything.
  std::optional<RegisterType> special;
  Target::Model model = Target::k40;
};

struct Shape {
  char letter;
  bool real;
  size_t least;
  size_t most;
  std::string_view description;
};

constexpr Shape kShapes[] = {
    {'f', true, 1, 4, "float"},          {'4', true, 4, 4, "a float4"},
    {'1', true, 1, 1, "a scalar float"}, {'3', true, 1, 3, "at most a float3"},
    {'u', false, 1, 1, "a scalar uint"}, {'U', false, 1, 3, "at most a uint3"},
};

constexpr SystemSemantic kSystemSemantics[] = {
    {"sv_position", SystemValue::Position, kRasterizable, '4'},
    {"sv_position", SystemValue::Position, kBetweenStages, 'f'},
    {"sv_position", SystemValue::None, kVertexIn | kPatchOut | kDomainIn},
    {"sv_clipdistance", SystemValue::ClipDistance, kBetweenStages, 'f'},
    {"sv_culldistance", SystemValue::CullDistance, kBetweenStages, 'f'},
    {"sv_rendertargetarrayindex", SystemValue::RenderTargetArrayIndex, kBetweenStages, 'u'},
    {"sv_viewportarrayindex", SystemValue::ViewportArrayIndex, kBetweenStages, 'u'},
    {"sv_vertexid", SystemValue::VertexId, kVertexIn, 'u'},
    {"sv_instanceid", SystemValue::InstanceId, kVertexIn, 'u'},
    {"sv_instanceid", SystemValue::None, kBetweenStages},
    {"sv_primitiveid", SystemValue::PrimitiveId, kPixelIn | kGeometryOut, 'u'},
    {"sv_primitiveid", SystemValue::PrimitiveId, kHullIn | kPatchIn | kDomainIn | kGeometryIn, 'u',
     RegisterType::InputPrimitiveId},
    {"sv_outputcontrolpointid", SystemValue::None, kHullIn, 'u', RegisterType::OutputControlPointId},
    {"sv_domainlocation", SystemValue::None, kDomainIn, '3', RegisterType::InputDomainPoint},
    {"sv_gsinstanceid", SystemValue::None, kGeometryIn, 'u', RegisterType::InputGsInstanceId, Target::k50},
    {"sv_isfrontface", SystemValue::IsFrontFace, kPixelIn | kGeometryOut, 'u'},
    {"sv_sampleindex", SystemValue::SampleIndex, kPixelIn, 'u'},
    {"sv_coverage", SystemValue::Coverage, kPixelIn, 'u', RegisterType::InputCoverageMask},
    {"sv_coverage", SystemValue::Coverage, kPixelOut, 'u', RegisterType::OutputCoverageMask},
    {"sv_innercoverage", SystemValue::InnerCoverage, kPixelIn, 'u', RegisterType::InputInnerCoverage,
     Target::k50},
    {"sv_target", SystemValue::Target, kPixelOut},
    {"sv_depth", SystemValue::Depth, kPixelOut, '1', RegisterType::OutputDepth},
    {"sv_depthgreaterequal", SystemValue::DepthGreaterEqual, kPixelOut, '1',
     RegisterType::OutputDepthGreaterEqual},
    {"sv_depthlessequal", SystemValue::DepthLessEqual, kPixelOut, '1', RegisterType::OutputDepthLessEqual},
    {"sv_stencilref", SystemValue::StencilRef, kPixelOut, 'u', RegisterType::OutputStencilRef, Target::k50},
    {"sv_dispatchthreadid", SystemValue::None, kComputeIn, 'U', RegisterType::InputThreadId},
    {"sv_groupid", SystemValue::None, kComputeIn, 'U', RegisterType::InputThreadGroupId},
    {"sv_groupthreadid", SystemValue::None, kComputeIn, 'U', RegisterType::InputThreadIdInGroup},
    {"sv_groupindex", SystemValue::None, kComputeIn, 'u', RegisterType::InputThreadIdInGroupFlattened},
};

struct LegacySemantic {
  std::string_view name;
  uint32_t uses;
  std::string_view meaning;
};

constexpr LegacySemantic kLegacySemantics[] = {
    {"position", kVertexOut | kPixelIn, "SV_Position"},
    {"vpos", kPixelIn, "SV_Position"},
    {"color", kPixelOut, "SV_Target"},
    {"depth", kPixelOut, "SV_Depth"},
};

/// The numbers are those of D3D_NAME, for signatures, and of the bytecode's declarations.
struct TessFactors {
  uint32_t domain;
  std::string_view semantic;
  uint32_t count;
  std::array<uint8_t, 4> inSignature;
  std::array<uint8_t, 4> declared;
};

constexpr TessFactors kTessFactors[] = {
    {shader::kIsolineDomain, "SV_TessFactor", 2, {16, 15}, {22, 21}},
    {shader::kTriangleDomain, "SV_TessFactor", 3, {13, 13, 13}, {17, 18, 19}},
    {shader::kTriangleDomain, "SV_InsideTessFactor", 1, {14}, {20}},
    {shader::kQuadDomain, "SV_TessFactor", 4, {11, 11, 11, 11}, {11, 12, 13, 14}},
    {shader::kQuadDomain, "SV_InsideTessFactor", 2, {12, 12}, {15, 16}},
};

[[noreturn]] void badTessFactors(const Location& location, const TessFactors& factors) {
  error(location, Code::BadSemantic, "this domain needs '{}' as a float[{}]", factors.semantic,
        factors.count);
}

bool classifyTessFactor(Port& port, uint32_t domain) {
  for (const TessFactors& factors : kTessFactors) {
    if (factors.domain != domain || !shader::sameSemanticName(factors.semantic, port.element.semanticName))
      continue;
    const uint32_t index = port.element.semanticIndex;
    if (index >= factors.count || port.components.size() != 1 || !isReal(port.base))
      badTessFactors(port.location, factors);
    port.element.systemValue = static_cast<SystemValue>(factors.inSignature[index]);
    port.declaredValue = static_cast<SystemValue>(factors.declared[index]);
    port.startsRegister = true;
    return true;
  }
  return false;
}

void applySystemSemantic(Port& port, const SystemSemantic& system, Use use) {
  for (const Shape& shape : kShapes) {
    const size_t size = port.components.size();
    if (shape.letter == system.shape &&
        (shape.real != isReal(port.base) || size < shape.least || size > shape.most))
      error(port.location, Code::BadSemantic, "'{}' must be {}", port.element.semanticName,
            shape.description);
  }
  port.element.systemValue = system.value;
  port.registerType = system.special.value_or(port.registerType);
  // Control points only carry system values along, as a geometry shader's vertices do all but the position.
  const bool carried = use == kControlPoint || (use == kPrimitiveIn && system.value != SystemValue::Position);
  if (!system.special && system.value < SystemValue::Target && !carried) port.declaredValue = system.value;
  const bool listed = use == kPixelOut || (use == kGeometryIn && system.value == SystemValue::PrimitiveId);
  if (system.special && !listed) port.signature = nullptr;
}

}  // namespace

void classify(Port& port, Use use, const SemanticRules& rules) {
  std::string& spelling = port.element.semanticName;
  for (const LegacySemantic& legacy : kLegacySemantics) {
    const bool numbered = use == kPixelOut || port.element.semanticIndex == 0;
    if (rules.target.legacy && (legacy.uses & use) != 0 && numbered && lowerCase(spelling) == legacy.name)
      spelling = legacy.meaning;
  }
  if (rules.target.legacy && use == kPixelIn && lowerCase(spelling) == "vface") {
    spelling = "SV_IsFrontFace";
    port.isSignOfFace = isReal(std::exchange(port.base, Base::Bool));
    port.element.componentType = shader::ComponentType::Uint;
  }
  const std::string name = lowerCase(spelling);
  if ((use == kPatchOut || use == kDomainIn) && classifyTessFactor(port, rules.domain)) return;
  for (const SystemSemantic& system : kSystemSemantics) {
    if (system.name == name && (system.uses & use) != 0 && system.model <= rules.target.model)
      return applySystemSemantic(port, system, use);
  }
  if (name.starts_with("sv_") || (use & kOpenUses) == 0) {
    error(port.location, Code::BadSemantic, "invalid {} {} semantic '{}'", rules.target.name,
          port.registerType == RegisterType::Output ? "output" : "input", spelling);
  }
}

void requireTessFactors(const std::vector<Port>& outputs, const SemanticRules& rules,
                        const Location& location) {
  for (const TessFactors& factors : kTessFactors) {
    const auto named = [&](const Port& port) {
      return shader::sameSemanticName(factors.semantic, port.element.semanticName);
    };
    if (factors.domain == rules.domain && std::ranges::count_if(outputs, named) != factors.count)
      badTessFactors(location, factors);
  }
}

}  // namespace weft::hlsl
