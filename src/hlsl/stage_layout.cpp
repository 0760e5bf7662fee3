// Reads and checks the attributes of compute, geometry, hull and domain shaders. The limits are those of §21.
#include "hlsl/stage_layout.h"

#include <algorithm>
#include <bit>

#include "base/unicode.h"
#include "hlsl/lower.h"
#include "shader/primitives.h"

namespace weft::hlsl {
namespace {

using shader::Stage;

constexpr uint32_t kMaxThreads = 1024;
constexpr uint32_t kMaxModel4Threads = 768;
constexpr uint32_t kMaxThreadsInZ = 64;
constexpr uint32_t kMaxEmittedComponents = 1024;
constexpr uint32_t kMaxGeometryInstances = 32;
constexpr uint32_t kMaxTessFactor = 64;

struct Primitive {
  Modifiers::Flag modifier;
  uint32_t number;
  uint32_t vertices;
};

constexpr Primitive kPrimitives[] = {{Modifiers::Point, 1, 1},
                                     {Modifiers::Line, 2, 2},
                                     {Modifiers::Triangle, 3, 3},
                                     {Modifiers::LineAdjacency, 6, 4},
                                     {Modifiers::TriangleAdjacency, 7, 6}};

const Attribute& required(const Function& entry, std::string_view name, const Target& target) {
  const Attribute* attribute = entry.findAttribute(name);
  if (!attribute) {
    error(entry.location, Code::WrongProfile, "'{}': a {} shader needs the attribute [{}]", entry.name,
          shader::stageName(target.stage), name);
  }
  return *attribute;
}

double numberIn(const Attribute& attribute, size_t index, size_t count, uint32_t least, uint32_t most) {
  if (attribute.arguments.size() != count)
    error(attribute.location, Code::Syntax, "[{}] takes {} number{}", attribute.name, count,
          count == 1 ? "" : "s");
  const Expr& argument = *attribute.arguments[index];
  const auto bits = argument.type->isNumeric() ? evaluateConstant(argument) : std::nullopt;
  if (!bits || bits->size() != 1)
    error(argument.location, Code::NotLiteral, "[{}] needs a literal scalar expression", attribute.name);
  const double value = isReal(argument.type->base) ? double{std::bit_cast<float>(bits->front())}
                                                   : static_cast<int32_t>(bits->front());
  if (!(value >= least && value <= most)) {
    error(argument.location, Code::LimitExceeded, "{} in [{}] is not between {} and {}", value,
          attribute.name, least, most);
  }
  return value;
}

uint32_t countIn(const Attribute& attribute, uint32_t least, uint32_t most) {
  return static_cast<uint32_t>(numberIn(attribute, 0, 1, least, most));
}

std::string_view textIn(const Attribute& attribute) {
  if (attribute.strings.size() != 1)
    error(attribute.location, Code::Syntax, "[{}] takes a string", attribute.name);
  const std::string_view quoted = attribute.strings[0].text;
  return quoted.substr(1, quoted.size() - 2);
}

/// Counting from 1.
uint32_t choiceIn(const Attribute& attribute, std::initializer_list<std::string_view> choices) {
  const auto* found = std::ranges::find(choices, lowerCase(textIn(attribute)));
  if (found != choices.end()) return found - choices.begin() + 1;
  std::string listed;
  for (const std::string_view choice : choices)
    listed += fmt::format("{}\"{}\"", listed.empty() ? "" : ", ", choice);
  error(attribute.location, Code::Syntax, "[{}] takes one of {}", attribute.name, listed);
}

std::array<uint32_t, 3> readThreadGroup(const Function& entry, const Target& target) {
  const Attribute& attribute = required(entry, "numthreads", target);
  const bool model4 = target.model < Target::k50;
  const uint32_t most = model4 ? kMaxModel4Threads : kMaxThreads;
  const std::array<uint32_t, 3> limits = {most, most, model4 ? 1 : kMaxThreadsInZ};
  std::array<uint32_t, 3> size{};
  for (size_t axis = 0; axis < size.size(); ++axis)
    size[axis] = static_cast<uint32_t>(numberIn(attribute, axis, size.size(), 1, limits[axis]));
  if (size[0] * size[1] * size[2] > most) {
    error(attribute.location, Code::LimitExceeded, "a group of {} threads is more than the {} of {}",
          size[0] * size[1] * size[2], most, target.name);
  }
  return size;
}

std::vector<const Expr*> readClipPlanes(const Attribute& attribute, const Target& target) {
  constexpr size_t kMaxPlanes = 6;
  const auto isPlane = [](const Expr* plane) { return sameType(plane->type, vectorType(Base::Float, 4)); };
  if (target.stage != Stage::Vertex || attribute.arguments.size() > kMaxPlanes ||
      !std::ranges::all_of(attribute.arguments, isPlane))
    error(attribute.location, Code::WrongProfile, "[clipplanes] takes up to {} float4s, in a vertex shader",
          kMaxPlanes);
  return attribute.arguments;
}

uint32_t readInputPrimitive(const Function& entry) {
  std::optional<Primitive> found;
  for (const Variable* parameter : entry.parameters) {
    if (!isVertexArray(*parameter, Stage::Geometry)) continue;
    const uint32_t count = parameter->type->count;
    if (!found && parameter->type->isPatch())
      found = {Modifiers::Point, shader::kFirstPatch + count - 1, count};
    for (const Primitive& primitive : kPrimitives) {
      if (!found && parameter->modifiers.has(primitive.modifier)) found = primitive;
    }
    if (found && count != found->vertices) {
      error(parameter->location, Code::BadArraySize, "'{}' has {} vertices, but the input primitive has {}",
            parameter->name, count, found->vertices);
    }
    if (!found) break;
  }
  if (!found) {
    error(entry.location, Code::WrongProfile,
          "'{}' needs an array of vertices marked point, line, triangle, lineadj or triangleadj", entry.name);
  }
  return found->number;
}

shader::GeometryLayout readGeometry(const Function& entry, const Target& target) {
  shader::GeometryLayout layout{readInputPrimitive(entry)};
  const Attribute& vertexCount = required(entry, "maxvertexcount", target);
  layout.maxOutputVertices = countIn(vertexCount, 1, kMaxEmittedComponents);
  if (const Attribute* instance = entry.findAttribute("instance")) {
    if (target.model < Target::k50)
      error(instance->location, Code::WrongProfile, "[instance] needs shader model 5.0");
    layout.instanceCount = countIn(*instance, 1, kMaxGeometryInstances);
  }
  const size_t most = target.model < Target::k50 ? 1 : shader::kMaxStreams;
  for (const Variable* parameter : entry.parameters) {
    if (!parameter->type->isObject(ObjectClass::Stream)) continue;
    const std::string_view name = parameter->type->object->name;
    const uint32_t topology = name == "PointStream"  ? shader::kPointList
                              : name == "LineStream" ? shader::kLineStrip
                                                     : shader::kTriangleStrip;
    if (layout.streams.size() == most)
      error(parameter->location, Code::LimitExceeded, "{} allows no more than {} output streams", target.name,
            most);
    if (!layout.streams.empty() &&
        (topology != shader::kPointList || layout.streams[0].topology != shader::kPointList))
      error(parameter->location, Code::WrongProfile, "several output streams must all be PointStreams");
    const uint32_t components = parameter->type->element->size;
    if (components * layout.maxOutputVertices > kMaxEmittedComponents) {
      error(vertexCount.location, Code::LimitExceeded,
            "{} vertices of {} components are more than {} components", layout.maxOutputVertices, components,
            kMaxEmittedComponents);
    }
    layout.streams.push_back({static_cast<uint32_t>(layout.streams.size()), topology});
  }
  if (layout.streams.empty()) layout.streams.push_back({0, shader::kPointList});
  return layout;
}

/// Checks that each `kind` of patch among the parameters has `count` points, which the first sets if it is 0.
void matchPatches(const Function& function, std::string_view kind, uint32_t& count) {
  for (const Variable* parameter : function.parameters) {
    if (!parameter->type->isPatch() || parameter->type->name != kind) continue;
    if (count == 0) count = parameter->type->count;
    if (parameter->type->count != count) {
      error(parameter->location, Code::BadArraySize, "'{}' has {} control points, but the shader's {} has {}",
            parameter->name, parameter->type->count, kind, count);
    }
  }
}

void readHull(const Module& module, const Function& entry, const Target& target, StageLayout& stage) {
  shader::TessellationLayout& layout = stage.tessellation;
  layout.partitioning = choiceIn(required(entry, "partitioning", target),
                                 {"integer", "pow2", "fractional_odd", "fractional_even"});
  const Attribute& topology = required(entry, "outputtopology", target);
  layout.outputPrimitive = choiceIn(topology, {"point", "line", "triangle_cw", "triangle_ccw"});
  if (layout.outputPrimitive != shader::kPointOutput &&
      (layout.outputPrimitive == shader::kLineOutput) != (layout.domain == shader::kIsolineDomain)) {
    error(topology.location, Code::WrongProfile, "this domain cannot be cut into \"{}\"", textIn(topology));
  }
  layout.outputControlPoints =
      countIn(required(entry, "outputcontrolpoints", target), 0, shader::kMaxControlPoints);
  if (const Attribute* most = entry.findAttribute("maxtessfactor"))
    layout.maxFactor = static_cast<float>(numberIn(*most, 0, 1, 1, kMaxTessFactor));
  const Attribute& function = required(entry, "patchconstantfunc", target);
  stage.patchFunction = &findEntry(module, textIn(function), function.location);
  for (const Variable* parameter : stage.patchFunction->parameters) {
    if (isUniformParameter(*parameter))
      notImplemented(parameter->location, "uniform parameters of a patch constant function");
  }
  matchPatches(entry, "InputPatch", layout.inputControlPoints);
  matchPatches(*stage.patchFunction, "InputPatch", layout.inputControlPoints);
  matchPatches(*stage.patchFunction, "OutputPatch", layout.outputControlPoints);
  layout.inputControlPoints = std::max(layout.inputControlPoints, 1U);
}

}  // namespace

const Function& findEntry(const Module& module, std::string_view name, const Location& location) {
  for (auto function = module.functions.rbegin(); function != module.functions.rend(); ++function) {
    if (function->name == name && function->body && !function->owner) return *function;
  }
  error(location, Code::EntryNotFound, "'{}': entrypoint not found", name);
}

bool isVertexArray(const Variable& parameter, Stage stage) {
  const Type* type = parameter.type;
  if (isUniformParameter(parameter)) return false;
  if (stage == Stage::Geometry) return type->isArray();
  return type->isPatch() && type->name == (stage == Stage::Hull     ? "InputPatch"
                                           : stage == Stage::Domain ? "OutputPatch"
                                                                    : "");
}

StageLayout readStageLayout(const Module& module, const Function& entry, const Target& target) {
  StageLayout layout;
  for (const Variable* parameter : entry.parameters) {
    const Type* type = parameter->type;
    if (type->isPatch() ? !isVertexArray(*parameter, target.stage)
                        : type->isObject(ObjectClass::Stream) && target.stage != Stage::Geometry) {
      error(parameter->location, Code::WrongProfile, "the entry point of a {} shader cannot take this {}",
            shader::stageName(target.stage), type->isPatch() ? type->name : type->object->name);
    }
  }
  if (const Attribute* planes = entry.findAttribute("clipplanes"))
    layout.clipPlanes = readClipPlanes(*planes, target);
  if (target.isCompute()) layout.threadGroupSize = readThreadGroup(entry, target);
  if (target.stage == Stage::Geometry) layout.geometry = readGeometry(entry, target);
  if (target.stage == Stage::Hull || target.stage == Stage::Domain)
    layout.tessellation.domain = choiceIn(required(entry, "domain", target), {"isoline", "tri", "quad"});
  if (target.stage == Stage::Hull) readHull(module, entry, target, layout);
  if (target.stage == Stage::Domain)
    matchPatches(entry, "OutputPatch", layout.tessellation.inputControlPoints);
  return layout;
}

}  // namespace weft::hlsl
