// The limits of each stage's own declarations (§21, §22.3).
#include "shader/validate_layout.h"

#include <algorithm>
#include <bit>
#include <set>

#include "base/error.h"
#include "shader/limits.h"
#include "shader/linkage.h"
#include "shader/primitives.h"
#include "shader/registers.h"

namespace weft::shader {
namespace {

constexpr uint32_t kMaxGeometryInstances = 32;
constexpr uint32_t kMaxGeometryScalars = 1024;
/// One for each scalar that a patch's constants can hold.
constexpr uint32_t kMaxPhaseInstances = 4 * kMaxIoRegisters;
constexpr uint32_t kMaxPhases = 1 + kMaxPhaseInstances;

void checkRange(uint64_t value, uint64_t limit, std::string_view what) {
  if (value == 0) failInvalid("The shader must declare {} from 1 to {}.", what, limit);
  if (value > limit) failInvalid("The shader declares {} of {}, but the limit is {}.", what, value, limit);
}

void checkVertexCounts(const Body& body, RegisterType type, uint32_t count) {
  const auto check = [&](const IoDeclaration& input) {
    if (input.type != type || input.vertexCount == count) return;
    failInvalid("The shader declares {}[{}][{}], but that input has {} vertices.", info(type).name,
                input.vertexCount, input.reg, count);
  };
  for (const IoDeclaration& input : body.inputs) check(input);
  for (const IndexRange& range : body.indexRanges) check(range.first);
}

void checkGeometry(const Program& program) {
  const GeometryLayout& layout = program.geometry;
  checkLimit(layout.streams.size(), kMaxStreams, "a stream count of");
  for (const IoDeclaration& output : program.outputs) {
    if (std::ranges::count(layout.streams, output.stream, &GeometryLayout::Stream::index) != 1) {
      failInvalid("The geometry shader's o{} is in stream {}, which must be declared once.", output.reg,
                  output.stream);
    }
  }
  const uint32_t vertices = vertexCountOf(layout.inputPrimitive);
  if (vertices == 0) {
    failInvalid("The geometry shader declares the input primitive {}, which does not exist.",
                layout.inputPrimitive);
  }
  checkVertexCounts(program, RegisterType::Input, vertices);
  checkRange(layout.maxOutputVertices, kMaxGeometryScalars, "a maximum output vertex count");
  checkLimit(layout.instanceCount, kMaxGeometryInstances, "an instance count of");
  checkRange(layout.streams.size(), kMaxStreams, "a stream count");
  std::set<uint32_t> seen;
  for (const GeometryLayout::Stream& stream : layout.streams) {
    checkLimit(stream.index, kMaxStreams - 1, "stream");
    if (!seen.insert(stream.index).second) failInvalid("The shader declares stream {} twice.", stream.index);
    const bool isStrip = stream.topology == kLineStrip || stream.topology == kTriangleStrip;
    if (stream.topology != kPointList && (!isStrip || layout.streams.size() > 1)) {
      failInvalid(
          "Stream {} has the topology {}, but takes a point list or, if it is alone, a line or triangle "
          "strip.",
          stream.index, stream.topology);
    }
    uint64_t scalars = 0;
    for (const IoDeclaration& output : program.outputs) {
      if (output.stream == stream.index) scalars += std::popcount(output.mask);
    }
    checkLimit(scalars * layout.maxOutputVertices, kMaxGeometryScalars,
               "output scalars, over all vertices, to");
  }
}

/// Declarations number single factors, and signatures kinds of them, in the order quad, triangle, isoline.
void checkFactors(const Program& program) {
  struct Kind {
    uint32_t domain;
    uint32_t count;
  };
  constexpr Kind kKinds[] = {{kQuadDomain, 4},     {kQuadDomain, 2},    {kTriangleDomain, 3},
                             {kTriangleDomain, 1}, {kIsolineDomain, 2}, {kIsolineDomain, 2}};
  constexpr uint32_t kQuadFactors = 6, kTriangleFactors = 4;
  const auto position = [](SystemValue value) {
    return static_cast<uint32_t>(value) - static_cast<uint32_t>(SystemValue::FirstTessFactor);
  };
  const auto isFactor = [](SystemValue value) {
    return value >= SystemValue::FirstTessFactor && value <= SystemValue::LastTessFactor;
  };
  const uint32_t domain = program.tessellation.domain;
  for (const SignatureElement& element : program.patchConstantSignature) {
    const uint32_t at = position(element.systemValue);
    if (isFactor(element.systemValue) && (at >= std::size(kKinds) || kKinds[at].domain != domain ||
                                          element.semanticIndex >= kKinds[at].count)) {
      failInvalid("The shader's {}{} is not a factor of its domain.", element.semanticName,
                  element.semanticIndex);
    }
  }
  for (const HullPhase& phase : program.hullPhases) {
    for (const IoDeclaration& output : phase.outputs) {
      const uint32_t at = position(output.systemValue);
      const uint32_t owner = at < kQuadFactors                      ? kQuadDomain
                             : at < kQuadFactors + kTriangleFactors ? kTriangleDomain
                                                                    : kIsolineDomain;
      if (isFactor(output.systemValue) && (owner != domain || phase.kind == HullPhase::Kind::ControlPoint)) {
        failInvalid("The shader's o{} is not a factor of its domain, in a fork or join phase.", output.reg);
      }
    }
  }
}

bool belongsTo(HullPhase::Kind kind, RegisterType type) {
  using enum HullPhase::Kind;
  switch (type) {
    case RegisterType::OutputControlPointId: return kind == ControlPoint;
    case RegisterType::OutputControlPoint: return kind != ControlPoint;
    case RegisterType::InputForkInstanceId: return kind == Fork;
    case RegisterType::InputJoinInstanceId:
    case RegisterType::InputPatchConstant: return kind == Join;
    default: return true;
  }
}

void checkHull(const Program& program) {
  const TessellationLayout& layout = program.tessellation;
  checkRange(layout.inputControlPoints, kMaxControlPoints, "an input control point count");
  checkRange(layout.partitioning, kEvenPartitioning, "a partitioning");
  checkRange(layout.outputPrimitive, kCounterclockwiseOutput, "an output primitive");
  if (layout.outputPrimitive != kPointOutput &&
      (layout.outputPrimitive == kLineOutput) != (layout.domain == kIsolineDomain)) {
    failInvalid(
        "The hull shader's output primitive does not suit its domain: only isolines, and all, give lines.");
  }
  if (layout.maxFactor && !(*layout.maxFactor >= 1 && *layout.maxFactor <= 64)) {
    failInvalid("The hull shader's maximum factor is {}, outside 1 to 64.", *layout.maxFactor);
  }
  const auto& phases = program.hullPhases;
  checkLimit(phases.size(), kMaxPhases, "a phase count of");
  if (!std::ranges::is_sorted(phases, {}, &HullPhase::kind) ||
      std::ranges::count(phases, HullPhase::Kind::ControlPoint, &HullPhase::kind) > 1) {
    failInvalid(
        "A hull shader has at most one control point phase, then its fork phases, then its join phases.");
  }
  const bool passesThrough =
      phases.empty() || phases[0].kind != HullPhase::Kind::ControlPoint || phases[0].instructions.empty();
  if (passesThrough && layout.outputControlPoints != 0 &&
      layout.outputControlPoints != layout.inputControlPoints) {
    failInvalid("The hull shader passes {} control points through, but declares {} as its output.",
                layout.inputControlPoints, layout.outputControlPoints);
  }
  for (const HullPhase& phase : phases) {
    const bool perPoint = phase.kind == HullPhase::Kind::ControlPoint;
    checkLimit(phase.instanceCount, perPoint ? 0 : kMaxPhaseInstances, "a phase's instance count as");
    checkVertexCounts(phase, RegisterType::Input, layout.inputControlPoints);
    checkVertexCounts(phase, RegisterType::InputControlPoint, layout.inputControlPoints);
    checkVertexCounts(phase, RegisterType::OutputControlPoint, layout.outputControlPoints);
    for (const IoDeclaration& input : phase.inputs) {
      if (!belongsTo(phase.kind, input.type)) {
        failInvalid("The hull shader declares {} in a phase that lacks it.", info(input.type).name);
      }
    }
  }
}

void checkCompute(const Program& program) {
  const bool full = program.isAtLeast(5, 0);
  const uint32_t threads = full ? 1024 : 768;
  const auto [x, y, z] = program.threadGroupSize;
  checkRange(x, threads, "a thread group width");
  checkRange(y, threads, "a thread group height");
  checkRange(z, 64, "a thread group depth");
  checkRange(uint64_t{x} * y * z, threads, "a group's thread count");
  uint64_t bytes = 0;
  std::set<uint32_t> seen;
  for (const GroupSharedMemory& memory : program.sharedMemory) {
    if (!seen.insert(memory.reg).second) failInvalid("The shader declares g{} twice.", memory.reg);
    checkLimit(memory.reg, 8191, "group-shared register");
    bytes += memory.byteCount;
    checkLimit(bytes, full ? 32768 : 16384, "a group-shared byte count of");
    if (memory.byteCount == 0 || memory.stride % 4 != 0 ||
        memory.byteCount % std::max(memory.stride, 4U) != 0) {
      failInvalid(
          "The shader declares g{} as {} bytes with a stride of {}; it must hold whole elements of whole "
          "words.",
          memory.reg, memory.byteCount, memory.stride);
    }
  }
}

}  // namespace

void checkLimit(uint64_t value, uint64_t limit, std::string_view what) {
  if (value > limit) failInvalid("The shader declares {} {}, but the limit is {}.", what, value, limit);
}

void checkInstructionCount(size_t count) {
  if (count > kMaxInstructions)
    failInvalid("The shader has more instructions than the limit of {}.", kMaxInstructions);
}

void checkLayout(const Program& program) {
  const Stage stage = program.stage;
  const TessellationLayout& layout = program.tessellation;
  if (stage == Stage::Hull ? !program.instructions.empty() : !program.hullPhases.empty()) {
    failInvalid("A hull shader's code must all be in phases, and no other shader may have any.");
  }
  if ((stage != Stage::Compute && !program.sharedMemory.empty()) ||
      (stage != Stage::Geometry && !program.geometry.streams.empty())) {
    failInvalid("The {} shader declares another stage's streams or group-shared memory.", stageName(stage));
  }
  checkLimit(layout.inputControlPoints, kMaxControlPoints, "an input control point count of");
  checkLimit(layout.outputControlPoints, kMaxControlPoints, "an output control point count of");
  if (stage == Stage::Hull || stage == Stage::Domain) {
    if (!program.isAtLeast(5, 0)) failInvalid("A {} shader needs model 5.0.", stageName(stage));
    checkRange(layout.domain, kQuadDomain, "a tessellator domain");
    checkFactors(program);
  }
  if (stage == Stage::Hull) checkHull(program);
  if (stage == Stage::Domain)
    checkVertexCounts(program, RegisterType::InputControlPoint, layout.inputControlPoints);
  if (stage == Stage::Geometry) checkGeometry(program);
  if (stage == Stage::Compute) checkCompute(program);
}

void checkLinkage(const Program& program) {
  const Linkage& linkage = *program.linkage;
  if (program.majorVersion != 5 || program.minorVersion != 0) failInvalid("Only model 5.0 has interfaces.");
  checkLimit(linkage.slotCount(), kMaxInterfaceSlots, "an interface slot count of");
  checkLimit(linkage.interfaces.size(), kMaxInterfaceSlots, "an interface count of");
  for (const Linkage::Interface& interface : linkage.interfaces) {
    checkLimit(uint64_t{interface.id} + interface.count, linkage.slotCount(), "interface slots up to");
    checkLimit(interface.tables.size(), UINT16_MAX, "an interface's table count as");
  }
  const auto checkClass = [&](uint16_t type) {
    if (type >= linkage.classes.size())
      failInvalid("The shader names class {}, which it does not list.", type);
  };
  for (const Linkage::Instance& instance : linkage.instances) checkClass(instance.type);
  std::set<uint32_t> tables;
  for (const Linkage::FunctionTable& table : linkage.functionTables) tables.insert(table.id);
  for (const Linkage::Slots& slots : linkage.slots) {
    std::ranges::for_each(slots.types, checkClass);
    if (slots.types.size() != slots.tables.size() ||
        !std::ranges::all_of(slots.tables, [&](uint32_t table) { return tables.contains(table); })) {
      failInvalid("One of the shader's classes has no declared function table.");
    }
  }
}

}  // namespace weft::shader
