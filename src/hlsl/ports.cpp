// Flattens parameters into signature elements and packs them as FXC does, so that stages link by register.
#include "hlsl/ports.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/bits.h"
#include "hlsl/lexer.h"

namespace weft::hlsl {
namespace {

using shader::Interpolation;
using shader::RegisterType;
using shader::SystemValue;

enum Use : uint32_t { kVertexIn = 1, kVertexOut = 2, kPixelIn = 4, kPixelOut = 8 };

struct SystemSemantic {
  std::string_view name;
  SystemValue value;
  uint32_t uses;
  char shape = 0;  ///< 'f' floats, '4' a float4, '1' one float, 'u' one integer; 0 anything.
  std::optional<RegisterType> special;
  bool legacy = false;
};

constexpr SystemSemantic kSystemSemantics[] = {
    {"sv_position", SystemValue::Position, kVertexOut, '4'},
    {"sv_position", SystemValue::Position, kPixelIn, 'f'},
    {"sv_position", SystemValue::None, kVertexIn},
    {"sv_clipdistance", SystemValue::ClipDistance, kVertexOut | kPixelIn, 'f'},
    {"sv_culldistance", SystemValue::CullDistance, kVertexOut | kPixelIn, 'f'},
    {"sv_rendertargetarrayindex", SystemValue::RenderTargetArrayIndex, kVertexOut | kPixelIn, 'u'},
    {"sv_viewportarrayindex", SystemValue::ViewportArrayIndex, kVertexOut | kPixelIn, 'u'},
    {"sv_vertexid", SystemValue::VertexId, kVertexIn, 'u'},
    {"sv_instanceid", SystemValue::InstanceId, kVertexIn, 'u'},
    {"sv_instanceid", SystemValue::None, kVertexOut | kPixelIn},
    {"sv_primitiveid", SystemValue::PrimitiveId, kPixelIn, 'u'},
    {"sv_isfrontface", SystemValue::IsFrontFace, kPixelIn, 'u'},
    {"sv_sampleindex", SystemValue::SampleIndex, kPixelIn, 'u'},
    {"sv_coverage", SystemValue::Coverage, kPixelIn, 'u', RegisterType::InputCoverageMask},
    {"sv_coverage", SystemValue::Coverage, kPixelOut, 'u', RegisterType::OutputCoverageMask},
    {"sv_target", SystemValue::Target, kPixelOut},
    {"sv_depth", SystemValue::Depth, kPixelOut, '1', RegisterType::OutputDepth},
    {"sv_depthgreaterequal", SystemValue::DepthGreaterEqual, kPixelOut, '1',
     RegisterType::OutputDepthGreaterEqual},
    {"sv_depthlessequal", SystemValue::DepthLessEqual, kPixelOut, '1', RegisterType::OutputDepthLessEqual},
    {"position", SystemValue::Position, kVertexOut | kPixelIn, 'f', {}, true},
    {"vpos", SystemValue::Position, kPixelIn, 'f', {}, true},
    {"color", SystemValue::Target, kPixelOut, 0, {}, true},
    {"depth", SystemValue::Depth, kPixelOut, '1', RegisterType::OutputDepth, true},
};

Interpolation interpolationOf(Modifiers modifiers, Base base, SystemValue value) {
  if (!isReal(base) || modifiers.has(Modifiers::NoInterpolation)) return Interpolation::Constant;
  const bool screen = modifiers.has(Modifiers::NoPerspective) || value == SystemValue::Position;
  if (modifiers.has(Modifiers::Sample)) {
    return screen ? Interpolation::LinearNoPerspectiveSample : Interpolation::LinearSample;
  }
  if (modifiers.has(Modifiers::Centroid)) {
    return screen ? Interpolation::LinearNoPerspectiveCentroid : Interpolation::LinearCentroid;
  }
  return screen ? Interpolation::LinearNoPerspective : Interpolation::Linear;
}

/// Turns the parameters of one direction into ports.
class Flattener {
 public:
  Flattener(std::vector<Port>& ports, Use use, const Target& target, bool legacy)
      : ports_(ports), use_(use), target_(target), legacy_(legacy) {}

  void add(const Variable* parameter, const Field& whole) {
    parameter_ = parameter;
    walk(whole, nullptr);
  }

 private:
  struct Semantic {
    std::string_view name;
    uint32_t index = 0;
  };

  bool isInput() const { return use_ == kVertexIn || use_ == kPixelIn; }

  // A semantic on a struct or an array numbers everything inside it.
  void walk(const Field& field, Semantic* semantic) {
    Semantic own;
    if (!semantic && !field.semantic.empty()) {
      own.name = field.semantic.substr(0, field.semantic.find_last_not_of("0123456789") + 1);
      std::from_chars(field.semantic.data() + own.name.size(), field.semantic.data() + field.semantic.size(),
                      own.index);
      semantic = &own;
    }
    const Type* type = field.type;
    if (type->size == 0) return;
    if (type->isNumeric()) return addNumeric(field, semantic);
    if (type->object)
      error(field.location, Code::BadSemantic, "'{}' cannot pass between stages", typeName(type));
    startsRegister_ = true;
    for (Field inner : type->fields) {
      inner.first += field.first;
      inner.modifiers.flags |= field.modifiers.flags;
      walk(inner, semantic);
    }
    for (uint32_t i = 0; i < type->count; ++i) {
      startsRegister_ = true;
      walk({field.name,
            type->element,
            field.modifiers,
            {},
            field.location,
            field.first + i * type->element->size},
           semantic);
    }
  }

  void addNumeric(const Field& field, Semantic* semantic) {
    const Type* type = field.type;
    if (!semantic) {
      error(field.location, isInput() ? Code::MissingInputSemantic : Code::MissingOutputSemantic,
            "'{}': {} is missing a semantic", field.name,
            isInput()    ? "input"
            : parameter_ ? "output"
                         : "return value");
    }
    if (type->base == Base::Double)
      error(field.location, Code::BadSemantic, "doubles cannot pass between stages");
    const bool byColumn = type->isMatrix() && !type->rowMajor;
    for (uint32_t line = 0; line < (byColumn ? type->columns : type->rows); ++line) {
      Port port{.base = type->base, .parameter = parameter_, .location = field.location};
      for (uint32_t i = 0; i < (byColumn ? type->rows : type->columns); ++i) {
        port.components.push_back(field.first +
                                  (byColumn ? i * type->columns + line : line * type->columns + i));
      }
      port.startsRegister = std::exchange(startsRegister_, false) || type->isMatrix();
      port.registerType = isInput() ? RegisterType::Input : RegisterType::Output;
      port.element.semanticName = semantic->name;
      port.element.semanticIndex = semantic->index++;
      port.element.componentType = isReal(type->base)        ? shader::ComponentType::Float
                                   : type->base == Base::Int ? shader::ComponentType::Sint
                                                             : shader::ComponentType::Uint;
      classify(port);
      port.interpolation = interpolationOf(field.modifiers, type->base, port.element.systemValue);
      append(std::move(port));
    }
  }

  void classify(Port& port) const {
    const std::string name = toLower(port.element.semanticName);
    for (const SystemSemantic& system : kSystemSemantics) {
      if (system.name != name || (system.uses & use_) == 0) continue;
      if (system.legacy &&
          (!legacy_ || (system.value == SystemValue::Position && port.element.semanticIndex != 0)))
        continue;
      const size_t size = port.components.size();
      const bool fits = system.shape == 'u' ? size == 1 && !isReal(port.base)
                                            : isReal(port.base) &&
                                                  (system.shape == 'f' || size == size_t(system.shape - '0'));
      if (system.shape != 0 && !fits) {
        error(port.location, Code::BadSemantic, "'{}' must be {}", port.element.semanticName,
              system.shape == 'u'   ? "a scalar uint"
              : system.shape == '4' ? "a float4"
              : system.shape == '1' ? "a scalar float"
                                    : "float");
      }
      if (system.legacy) {
        port.element.semanticName = system.value == SystemValue::Position ? "SV_Position"
                                    : system.special                      ? "SV_Depth"
                                                                          : "SV_Target";
      }
      port.element.systemValue = system.value;
      port.registerType = system.special.value_or(port.registerType);
      return;
    }
    if (name == "sv_stencilref" || name == "sv_innercoverage")
      notImplemented(port.location, port.element.semanticName);
    if (name.starts_with("sv_") || use_ == kPixelOut) {
      error(port.location, Code::BadSemantic, "invalid {} {} semantic '{}'", target_.name,
            isInput() ? "input" : "output", port.element.semanticName);
    }
  }

  void append(Port port) {
    const shader::SignatureElement& element = port.element;
    for (Port& other : ports_) {
      if (other.element.semanticIndex != element.semanticIndex ||
          !shader::sameSemanticName(other.element.semanticName, element.semanticName)) {
        continue;
      }
      if (!isInput() || other.base != port.base || other.components.size() != port.components.size()) {
        error(port.location, Code::BadSemantic, "semantic '{}{}' is used twice", element.semanticName,
              element.semanticIndex);
      }
      other.readers.push_back({port.parameter, port.components});
      return;
    }
    if (ports_.size() > shader::kMaxIoRegisters * kRegisterWords) {
      error(port.location, Code::LimitExceeded, "the signature needs more than {} registers",
            shader::kMaxIoRegisters);
    }
    ports_.push_back(std::move(port));
  }

  std::vector<Port>& ports_;
  Use use_;
  const Target& target_;
  bool legacy_;
  const Variable* parameter_ = nullptr;
  bool startsRegister_ = false;
};

bool isNumbered(const Port& port) {
  return port.registerType == RegisterType::Input || port.registerType == RegisterType::Output;
}

/// Whether `port` may follow `last` in a register.
bool mayFollow(const Port& last, const Port& port) {
  const auto family = [](SystemValue value) {
    switch (value) {
      case SystemValue::CullDistance: return SystemValue::ClipDistance;
      case SystemValue::SampleIndex: return SystemValue::IsFrontFace;
      case SystemValue::ViewportArrayIndex:
      case SystemValue::RenderTargetArrayIndex: return SystemValue::PrimitiveId;
      default: return value;
    }
  };
  const SystemValue before = family(last.element.systemValue);
  const SystemValue after = family(port.element.systemValue);
  return last.interpolation == port.interpolation &&
         last.first + last.components.size() + port.components.size() <= kRegisterWords &&
         (before == after || (before == SystemValue::None && after == SystemValue::PrimitiveId));
}

void pack(std::vector<Port>& ports, Use use, const Target& target) {
  constexpr uint32_t kModel40Registers = 16;
  const bool narrow = target.model == Target::k40 && !target.isPixel();
  const uint32_t limit = use == kPixelOut ? shader::kMaxPixelOutputs
                         : narrow         ? kModel40Registers
                                          : shader::kMaxIoRegisters;
  std::vector<const Port*> lastInRegister;
  for (Port& port : ports) {
    uint32_t& reg = port.element.reg;
    if (!isNumbered(port)) {
      reg = shader::kNoRegister;
    } else if (use == kPixelOut) {
      reg = port.element.semanticIndex;
    } else {
      const bool shares = use != kVertexIn && !port.startsRegister;
      const auto found = std::find_if(lastInRegister.begin(), lastInRegister.end(),
                                      [&](const Port* last) { return shares && mayFollow(*last, port); });
      reg = found - lastInRegister.begin();
      if (found == lastInRegister.end()) {
        lastInRegister.push_back(&port);
      } else {
        port.first = (*found)->first + (*found)->components.size();
        *found = &port;
      }
    }
    if (isNumbered(port) && reg >= limit) {
      error(port.location, Code::LimitExceeded, "'{}{}' needs register {}, but {} has only {}",
            port.element.semanticName, port.element.semanticIndex, reg, target.name, limit);
    }
    port.element.mask = lowBits(port.components.size()) << port.first;
  }
  std::stable_sort(ports.begin(), ports.end(),
                   [](const Port& a, const Port& b) { return a.element.reg < b.element.reg; });
}

void declarePorts(const std::vector<Port>& ports, bool interpolated, shader::Signature& signature,
                  std::vector<shader::IoDeclaration>& declarations) {
  for (const Port& port : ports) {
    if (port.registerType != RegisterType::InputCoverageMask) signature.push_back(port.element);
    // Declaring SV_SampleIndex makes a shader run per sample, even if it is never read.
    const SystemValue value = port.element.systemValue;
    const uint8_t mask = value == SystemValue::SampleIndex ? port.element.mask : port.element.usedMask;
    if (mask == 0) continue;
    declarations.push_back(
        {port.registerType, isNumbered(port) ? port.element.reg : 0, mask,
         value >= SystemValue::Target ? SystemValue::None : value,
         interpolated && isNumbered(port) ? port.interpolation : Interpolation::Undefined});
  }
}

}  // namespace

Ports::Ports(const Function& entry, const Target& target, bool legacySemantics) {
  const Use in = target.isPixel() ? kPixelIn : kVertexIn;
  const Use out = target.isPixel() ? kPixelOut : kVertexOut;
  Flattener inputFlattener(inputs, in, target, legacySemantics);
  Flattener outputFlattener(outputs, out, target, legacySemantics);
  outputFlattener.add(nullptr,
                      {entry.name, entry.returnType, entry.modifiers, entry.semantic, entry.location});
  for (const Variable* parameter : entry.parameters) {
    if (parameter->modifiers.has(Modifiers::Uniform) || parameter->type->holdsObjects) continue;
    const Field whole{parameter->name, parameter->type, parameter->modifiers, parameter->semantic,
                      parameter->location};
    if (parameter->modifiers.has(Modifiers::In)) inputFlattener.add(parameter, whole);
    if (parameter->modifiers.has(Modifiers::Out)) outputFlattener.add(parameter, whole);
  }
  pack(inputs, in, target);
  pack(outputs, out, target);
}

void Ports::declare(shader::Program& program) const {
  declarePorts(inputs, program.stage == shader::Stage::Pixel, program.inputSignature, program.inputs);
  declarePorts(outputs, false, program.outputSignature, program.outputs);
}

}  // namespace weft::hlsl
