// Flattens parameters into signature elements and packs them as FXC does, so that stages link by register.
#include "hlsl/ports.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <utility>

#include "base/bits.h"
#include "hlsl/semantics.h"
#include "shader/registers.h"

namespace weft::hlsl {
namespace {

using shader::Interpolation;
using shader::RegisterType;
using shader::Stage;
using shader::SystemValue;

/// Ports that share a signature and a set of registers.
struct Group {
  Use use;
  RegisterType registerType;
  shader::Signature shader::Program::* signature;
  uint32_t stream = 0;
  std::vector<Port> ports;

  bool isInput() const { return registerType != RegisterType::Output; }
};

constexpr auto kInputSignature = &shader::Program::inputSignature;
constexpr auto kOutputSignature = &shader::Program::outputSignature;
constexpr auto kPatchSignature = &shader::Program::patchConstantSignature;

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

/// Turns one parameter, or the return value, into ports.
class Flattener {
 public:
  Flattener(Group& group, const SemanticRules& rules, const Variable* parameter, uint32_t vertices = 0)
      : group_(group), rules_(rules), parameter_(parameter), vertices_(vertices) {}

  void add(const Field& whole) { walk(whole, nullptr); }

 private:
  struct Semantic {
    std::string_view name;
    uint32_t index = 0;
  };

  bool isInput() const { return group_.isInput(); }

  // A semantic on a struct or an array numbers everything inside it.
  void walk(const Field& field, Semantic* semantic) {
    spend(kAllocationSteps + field.semantic.size(), field.location);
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
      port.registerType = group_.registerType;
      port.signature = group_.signature;
      port.vertices = vertices_;
      port.element.stream = group_.stream;
      port.element.semanticName = semantic->name;
      port.element.semanticIndex = semantic->index++;
      port.element.componentType = isReal(type->base)        ? shader::ComponentType::Float
                                   : type->base == Base::Int ? shader::ComponentType::Sint
                                                             : shader::ComponentType::Uint;
      classify(port, group_.use, rules_);
      port.interpolation = interpolationOf(field.modifiers, port.base, port.element.systemValue);
      append(std::move(port));
    }
  }

  void append(Port port) {
    const shader::SignatureElement& element = port.element;
    spend(8 * kEntrySteps + 4 * element.semanticName.size() +
          group_.ports.size() * (8 + element.semanticName.size()));
    for (Port& other : group_.ports) {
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
    if (group_.ports.size() > shader::kMaxIoRegisters * kRegisterWords) {
      error(port.location, Code::LimitExceeded, "the signature needs more than {} registers",
            shader::kMaxIoRegisters);
    }
    group_.ports.push_back(std::move(port));
  }

  Group& group_;
  const SemanticRules& rules_;
  const Variable* parameter_;
  uint32_t vertices_;
  bool startsRegister_ = false;
};

bool isNumbered(const Port& port) { return shader::info(port.registerType).indexCount != 0; }

/// Whether `port` may follow `last` in a register.
bool mayFollow(const Port& last, const Port& port) {
  const auto family = [](SystemValue value) {
    if (isTessFactor(value)) return SystemValue::None;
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

/// Only the order of clip and cull distances counts: FXC numbers each kind from 0.
void renumberDistances(std::vector<Port>& ports) {
  constexpr size_t kMaxDistances = 8;
  size_t count = 0;
  for (const SystemValue value : {SystemValue::ClipDistance, SystemValue::CullDistance}) {
    std::map<uint32_t, Port*> byIndex;
    for (Port& port : ports) {
      if (port.element.systemValue == value) byIndex[port.element.semanticIndex] = &port;
    }
    uint32_t next = 0;
    for (const auto& [index, port] : byIndex) {
      port->element.semanticIndex = next++;
      count += port->components.size();
      if (count > kMaxDistances)
        error(port->location, Code::LimitExceeded, "there are more than {} clip and cull distances",
              kMaxDistances);
    }
  }
}

void pack(Group& group, const Target& target) {
  renumberDistances(group.ports);
  std::vector<Port>& ports = group.ports;
  const Use use = group.use;
  constexpr uint32_t kModel40Registers = 16;
  const bool narrow = target.model == Target::k40 && !target.isPixel() && use != kGeometryOut;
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
      // Of the registers that have room, the first of the emptiest.
      const auto filled = [&](const Port* last) {
        return shares && mayFollow(*last, port) ? last->first + last->components.size() : kRegisterWords;
      };
      auto found = std::ranges::min_element(lastInRegister, {}, filled);
      if (found != lastInRegister.end() && filled(*found) == kRegisterWords) found = lastInRegister.end();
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

Field wholeOf(const Variable& parameter, const Type* type) {
  return {parameter.name, type, parameter.modifiers, parameter.semantic, parameter.location};
}

void addParameter(Group& group, const SemanticRules& rules, const Variable& parameter) {
  Flattener(group, rules, &parameter).add(wholeOf(parameter, parameter.type));
}

void addVertices(Group& group, const SemanticRules& rules, const Variable& parameter) {
  Flattener(group, rules, &parameter, parameter.type->count).add(wholeOf(parameter, parameter.type->element));
}

void addResult(Group& group, const SemanticRules& rules, const Function& function) {
  Flattener(group, rules, nullptr)
      .add({function.name, function.returnType, function.modifiers, function.semantic, function.location});
}

void addClipPlanes(Group& group, const SemanticRules& rules, const std::vector<const Expr*>& planes) {
  for (uint32_t first = 0; first < planes.size(); first += kRegisterWords) {
    const std::string semantic = fmt::format("SV_ClipDistance{}", first / kRegisterWords);
    const Type* type = vectorType(Base::Float, std::min<uint32_t>(planes.size() - first, kRegisterWords));
    Flattener(group, rules, nullptr).add({"clipplanes", type, {}, semantic, planes[first]->location, first});
    group.ports.back().ofClipPlanes = true;
  }
}

void collect(std::vector<Port>& into, Group& group, const Target& target) {
  pack(group, target);
  into.insert(into.end(), group.ports.begin(), group.ports.end());
}

bool sameSemantic(const shader::SignatureElement& a, const shader::SignatureElement& b) {
  return a.semanticIndex == b.semanticIndex && a.stream == b.stream &&
         shader::sameSemanticName(a.semanticName, b.semanticName);
}

/// Moves each port to where the one of `others` with its semantic is.
void placeLike(Group& group, const std::vector<Port>& others, std::string_view what) {
  renumberDistances(group.ports);
  for (Port& port : group.ports) {
    const auto other = std::ranges::find_if(others, [&](const Port& each) {
      return sameSemantic(each.element, port.element) && each.components.size() >= port.components.size();
    });
    if (other == others.end()) {
      error(port.location, Code::BadSemantic, "the hull shader's {} control points have no such '{}{}'", what,
            port.element.semanticName, port.element.semanticIndex);
    }
    port.first = other->first;
    port.element.reg = other->element.reg;
    port.element.mask = other->element.mask;
  }
}

struct StageUses {
  Use vertices;  ///< Of an array of vertices, where the stage has one.
  Use inputs;
  Use outputs;
};

// In the order of Stage.
constexpr StageUses kStageUses[] = {
    {kVertexIn, kVertexIn, kVertexOut},     {kControlPoint, kHullIn, kControlPoint},
    {kControlPoint, kDomainIn, kDomainOut}, {kPrimitiveIn, kGeometryIn, kGeometryOut},
    {kPixelIn, kPixelIn, kPixelOut},        {kComputeIn, kComputeIn, kComputeOut},
};

}  // namespace

Ports::Ports(const Function& entry, const Target& target, const StageLayout& layout)
    : writesVertices(target.stage == Stage::Geometry) {
  beginActivity("laying out inputs and outputs");
  const SemanticRules rules{target, layout.tessellation.domain};
  const StageUses& uses = kStageUses[static_cast<size_t>(target.stage)];
  const bool domain = target.stage == Stage::Domain;
  Group vertices{uses.vertices, domain ? RegisterType::InputControlPoint : RegisterType::Input,
                 kInputSignature};
  Group in{uses.inputs, domain ? RegisterType::InputPatchConstant : RegisterType::Input,
           domain ? kPatchSignature : kInputSignature};
  Group out{uses.outputs, RegisterType::Output, kOutputSignature};
  addResult(out, rules, entry);
  uint32_t streams = 0;
  for (const Variable* parameter : entry.parameters) {
    if (writesVertices && parameter->type->isObject(ObjectClass::Stream)) {
      Group stream{uses.outputs, RegisterType::Output, kOutputSignature, streams++};
      Flattener(stream, rules, parameter).add(wholeOf(*parameter, parameter->type->element));
      collect(outputs, stream, target);
    } else if (isVertexArray(*parameter, target.stage)) {
      addVertices(vertices, rules, *parameter);
    } else if (!isUniformParameter(*parameter)) {
      if (parameter->modifiers.has(Modifiers::In)) addParameter(in, rules, *parameter);
      if (parameter->modifiers.has(Modifiers::Out)) addParameter(out, rules, *parameter);
    }
  }
  if (writesVertices && !out.ports.empty())
    error(out.ports[0].location, Code::BadSemantic, "a geometry shader's only outputs are its streams");
  addClipPlanes(out, rules, layout.clipPlanes);
  collect(inputs, vertices, target);
  collect(inputs, in, target);
  collect(outputs, out, target);
}

Ports::Ports(const Ports& entry, const Target& target, const StageLayout& layout) {
  const Function& function = *layout.patchFunction;
  const SemanticRules rules{target, layout.tessellation.domain};
  Group given{kControlPoint, RegisterType::InputControlPoint, kInputSignature};
  Group made{kControlPoint, RegisterType::OutputControlPoint, nullptr};
  Group in{kPatchIn, RegisterType::Input, nullptr};
  Group out{kPatchOut, RegisterType::Output, kPatchSignature};
  addResult(out, rules, function);
  for (const Variable* parameter : function.parameters) {
    if (parameter->type->isPatch()) {
      addVertices(parameter->type->name == "InputPatch" ? given : made, rules, *parameter);
    } else if (!isUniformParameter(*parameter)) {
      if (parameter->modifiers.has(Modifiers::In)) addParameter(in, rules, *parameter);
      if (parameter->modifiers.has(Modifiers::Out)) addParameter(out, rules, *parameter);
    }
  }
  requireTessFactors(out.ports, rules, function.location);
  if (std::ranges::any_of(entry.inputs, isNumbered)) {
    placeLike(given, entry.inputs, "input");
  } else {
    pack(given, target);
  }
  placeLike(made, entry.outputs, "output");
  inputs = std::move(given.ports);
  inputs.insert(inputs.end(), made.ports.begin(), made.ports.end());
  collect(inputs, in, target);
  collect(outputs, out, target);
}

uint32_t Ports::renderTargetCount() const {
  uint32_t count = 0;
  for (const Port& port : outputs) {
    if (port.element.systemValue == SystemValue::Target) count = std::max(count, port.element.reg + 1);
  }
  return count;
}

void Ports::declare(shader::Program& program, shader::Body& body) const {
  const auto add = [&](const Port& port, bool interpolated,
                       std::vector<shader::IoDeclaration>& declarations) {
    const shader::SignatureElement& element = port.element;
    if (port.signature) {
      // Both phases of a hull shader may read an element.
      shader::Signature& signature = program.*port.signature;
      const auto known =
          std::ranges::find_if(signature, [&](const auto& each) { return sameSemantic(each, element); });
      (known == signature.end() ? signature.emplace_back(element) : *known).usedMask |= element.usedMask;
    }
    // A geometry shader declares its vertices whole.
    const uint8_t mask = writesVertices && isNumbered(port) ? element.mask : element.usedMask;
    if (mask == 0) return;
    declarations.push_back({port.registerType, isNumbered(port) ? element.reg : 0, mask, port.declaredValue,
                            interpolated && isNumbered(port) ? port.interpolation : Interpolation::Undefined,
                            port.vertices, element.stream});
  };
  for (const Port& port : inputs) add(port, program.stage == Stage::Pixel, body.inputs);
  for (const Port& port : outputs) add(port, false, body.outputs);
}

}  // namespace weft::hlsl
