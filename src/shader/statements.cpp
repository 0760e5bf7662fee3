// Flattens a program's declarations.
#include "shader/statements.h"

#include <bit>

#include "shader/linkage.h"
#include "shader/registers.h"

namespace weft::shader {
namespace {

using namespace token;

Declaration following(Declaration first, int steps) {
  return static_cast<Declaration>(static_cast<int>(first) + steps);
}

class Flattener {
 public:
  explicit Flattener(const Program& program) : program_(program) {}

  std::vector<Statement> flatten() {
    if (program_.stage == Stage::Hull) add(Declaration::HullDeclarations);
    addTessellation();
    addControls(Declaration::GlobalFlags, program_.globalFlags);
    if (!program_.immediateConstants.empty()) {
      Statement& data = add(Declaration::CustomData, kCustomDataClass(kImmediateConstantsClass));
      for (const auto& vector : program_.immediateConstants) {
        data.words.insert(data.words.end(), vector.begin(), vector.end());
      }
    }
    addBindings();
    if (program_.linkage) addLinkage(*program_.linkage);
    addBody(program_);
    for (const HullPhase& phase : program_.hullPhases) {
      add(following(Declaration::ControlPointPhase, static_cast<int>(phase.kind)));
      const bool forks = phase.kind == HullPhase::Kind::Fork;
      addCount(forks ? Declaration::ForkInstances : Declaration::JoinInstances, phase.instanceCount);
      addBody(phase);
    }
    return std::move(list_);
  }

 private:
  Statement& add(Declaration kind, uint32_t controls = 0, std::optional<Operand> operand = {},
                 std::vector<uint32_t> words = {}) {
    return list_.emplace_back(Statement{nullptr, kind, controls, std::move(operand), std::move(words)});
  }

  void addControls(Declaration kind, uint32_t value) {
    if (value != 0) add(kind, kControls(value));
  }

  void addCount(Declaration kind, uint32_t count) {
    if (count != 0) add(kind, 0, {}, {count});
  }

  void addTessellation() {
    const TessellationLayout& layout = program_.tessellation;
    addControls(Declaration::InputControlPoints, layout.inputControlPoints);
    if (program_.stage == Stage::Hull)
      add(Declaration::OutputControlPoints, kControls(layout.outputControlPoints));
    addControls(Declaration::TessellatorDomain, layout.domain);
    addControls(Declaration::TessellatorPartitioning, layout.partitioning);
    addControls(Declaration::TessellatorOutput, layout.outputPrimitive);
    if (layout.maxFactor) addCount(Declaration::MaxTessFactor, std::bit_cast<uint32_t>(*layout.maxFactor));
  }

  Statement& addBinding(Declaration kind, uint32_t controls, RegisterType type, const Binding& binding,
                        std::vector<uint32_t> words) {
    if (!program_.isAtLeast(5, 1))
      return add(kind, controls, Operand::make(type, {binding.reg}), std::move(words));
    const uint32_t last =
        binding.count == Binding::kUnbounded ? binding.count : binding.reg + binding.count - 1;
    words.push_back(binding.space);
    return add(kind, controls, Operand::make(type, {binding.id, binding.reg, last}).swizzled(),
               std::move(words));
  }

  void addResource(const ResourceDeclaration& resource, RegisterType type) {
    const bool unordered = type == RegisterType::UnorderedAccessView;
    const uint32_t controls =
        kSampleCount(resource.sampleCount) | kGloballyCoherent(resource.globallyCoherent) |
        kRasterizerOrdered(resource.rasterizerOrdered) | kHasCounter(resource.hasCounter);
    if (resource.dimension == ResourceDimension::RawBuffer) {
      addBinding(unordered ? Declaration::UnorderedRaw : Declaration::ResourceRaw, controls, type, resource,
                 {});
    } else if (resource.dimension == ResourceDimension::StructuredBuffer) {
      addBinding(unordered ? Declaration::UnorderedStructured : Declaration::ResourceStructured, controls,
                 type, resource, {resource.stride});
    } else {
      addBinding(unordered ? Declaration::UnorderedTyped : Declaration::Resource,
                 controls | kDimension(resource.dimension), type, resource, {packTypes(resource.returnType)});
    }
  }

  void addBindings() {
    constexpr RegisterType kBuffer = RegisterType::ConstantBuffer;
    for (const ConstantBufferDeclaration& buffer : program_.constantBuffers) {
      const uint32_t controls = kDynamicallyIndexed(buffer.dynamicallyIndexed);
      if (program_.isAtLeast(5, 1)) {
        addBinding(Declaration::ConstantBuffer, controls, kBuffer, buffer, {buffer.vectorCount});
      } else {
        add(Declaration::ConstantBuffer, controls,
            Operand::make(kBuffer, {buffer.reg, buffer.vectorCount}).swizzled());
      }
    }
    for (const SamplerDeclaration& sampler : program_.samplers) {
      addBinding(Declaration::Sampler, kMode(sampler.mode), RegisterType::Sampler, sampler, {});
    }
    for (const auto& resource : program_.resources) addResource(resource, RegisterType::Resource);
    for (const auto& view : program_.unorderedViews) addResource(view, RegisterType::UnorderedAccessView);
  }

  void addLinkage(const Linkage& linkage) {
    const auto addList = [&](Declaration kind, uint32_t controls, std::vector<uint32_t> words,
                             const std::vector<uint32_t>& ids) {
      words.insert(words.end(), ids.begin(), ids.end());
      add(kind, controls, {}, std::move(words));
    };
    for (const uint32_t id : linkage.functionBodies) add(Declaration::FunctionBody, 0, {}, {id});
    for (const Linkage::FunctionTable& table : linkage.functionTables) {
      addList(Declaration::FunctionTable, 0, {table.id, static_cast<uint32_t>(table.bodies.size())},
              table.bodies);
    }
    for (const Linkage::Interface& each : linkage.interfaces) {
      addList(Declaration::Interface, kDynamicallyIndexed(each.dynamicallyIndexed),
              {each.id, each.callSites, kInterfaceCount(each.count) | kTableCount(each.tables.size())},
              each.tables);
    }
  }

  /// The generated and interpreted forms follow `plain` in that order.
  void addIo(Declaration plain, const IoDeclaration& declaration) {
    const SystemValue value = declaration.systemValue;
    const uint32_t controls = plain == Declaration::PixelInput ? kMode(declaration.interpolation) : 0;
    if (value == SystemValue::None || value >= SystemValue::Target) {
      add(plain, controls, declaredOperand(declaration));
    } else {
      add(following(plain, isGenerated(value) ? 1 : 2), controls, declaredOperand(declaration),
          {static_cast<uint32_t>(value)});
    }
  }

  void addOutputs(const Body& body, uint32_t stream) {
    for (const IoDeclaration& output : body.outputs) {
      if (output.stream == stream) addIo(Declaration::Output, output);
    }
  }

  /// A geometry shader's output ranges go with their `stream`, and all others have none.
  void addIndexRanges(const Body& body, std::optional<uint32_t> stream = {}) {
    for (const IndexRange& range : body.indexRanges) {
      const bool inStream = program_.stage == Stage::Geometry && range.first.type == RegisterType::Output;
      if (inStream ? stream != range.first.stream : stream.has_value()) continue;
      add(Declaration::IndexRange, 0, declaredOperand(range.first), {range.count});
    }
  }

  void addGeometry() {
    const GeometryLayout& layout = program_.geometry;
    addCount(Declaration::GeometryInstances, layout.instanceCount);
    addControls(Declaration::InputPrimitive, layout.inputPrimitive);
    for (const GeometryLayout::Stream& stream : layout.streams) {
      if (program_.isAtLeast(5, 0))
        add(Declaration::Stream, 0, Operand::make(RegisterType::Stream, {stream.index}));
      addControls(Declaration::OutputTopology, stream.topology);
      addOutputs(program_, stream.index);
      addIndexRanges(program_, stream.index);
    }
    addCount(Declaration::MaxOutputVertices, layout.maxOutputVertices);
  }

  void addCompute() {
    for (const GroupSharedMemory& memory : program_.sharedMemory) {
      const Operand operand = Operand::make(RegisterType::GroupSharedMemory, {memory.reg});
      if (memory.stride == 0) {
        add(Declaration::SharedRaw, 0, operand, {memory.byteCount});
      } else {
        add(Declaration::SharedStructured, 0, operand, {memory.stride, memory.byteCount / memory.stride});
      }
    }
    add(Declaration::ThreadGroup, 0, {}, {program_.threadGroupSize.begin(), program_.threadGroupSize.end()});
  }

  void addBody(const Body& body) {
    for (const IoDeclaration& input : body.inputs) {
      const bool interpolated = program_.stage == Stage::Pixel && input.type == RegisterType::Input;
      addIo(interpolated ? Declaration::PixelInput : Declaration::Input, input);
    }
    if (program_.stage != Stage::Geometry) addOutputs(body, 0);
    addCount(Declaration::Temps, body.tempCount);
    for (const IndexableTemp& array : body.indexableTemps) {
      add(Declaration::IndexableTemp, 0, {}, {array.reg, array.count, array.components});
    }
    addIndexRanges(body);
    if (program_.stage == Stage::Geometry) addGeometry();
    if (program_.stage == Stage::Compute) addCompute();
    for (const Instruction& instruction : body.instructions) list_.push_back({&instruction});
  }

  const Program& program_;
  std::vector<Statement> list_;
};

}  // namespace

std::vector<Statement> statements(const Program& program) { return Flattener(program).flatten(); }

std::optional<ResourceDeclaration> repeatedResource(const Program& program, const Instruction& instruction) {
  if (program.majorVersion != 5 || program.minorVersion != 0) return std::nullopt;
  for (const Operand& source : instruction.src) {
    if (source.type == RegisterType::Resource && source.index[0].relative) return chosenResource(source);
    if (!info(instruction.opcode).has(kReadsResource) || instruction.opcode == Opcode::Lod) continue;
    if (const ResourceDeclaration* resource = findResource(program, source)) return *resource;
  }
  return std::nullopt;
}

}  // namespace weft::shader
