// Checks a program's declarations and operands. validate_flow.cpp checks its control flow, and
// validate_layout.cpp what is special to its stage.
#include "shader/validate.h"

#include <algorithm>
#include <bit>
#include <set>

#include "base/error.h"
#include "shader/registers.h"
#include "shader/validate_flow.h"
#include "shader/validate_layout.h"

namespace weft::shader {
namespace {

using Role = RegisterInfo::Role;
using Dimension = ResourceDimension;

constexpr uint32_t kMaxStreams = 4;
constexpr uint32_t kMaxControlPoints = 32;
constexpr uint32_t kMaxStride = 2048;
constexpr uint32_t kMaxDistances = 8;
constexpr uint32_t kMaxIndexNesting = 2;
constexpr int kMinTexelOffset = -8;
constexpr int kMaxTexelOffset = 7;

template <typename Enum>
void checkEnum(Enum value, Enum last, std::string_view what) {
  checkLimit(static_cast<uint64_t>(value), static_cast<uint64_t>(last), what);
}

template <typename Declaration>
void checkBindings(const Program& program, const std::vector<Declaration>& list, char letter,
                   uint32_t slots) {
  std::set<uint32_t> seen;
  for (const Binding& binding : list) {
    if (!seen.insert(binding.id).second) failInvalid("The shader declares {}{} twice.", letter, binding.id);
    if (program.isAtLeast(5, 1)) {
      if (binding.count == 0) failInvalid("The shader declares {}{} as an empty range.", letter, binding.id);
      if (binding.count != Binding::kUnbounded && binding.reg > UINT32_MAX - binding.count) {
        failInvalid("The shader declares {}{} as a range that ends before it starts.", letter, binding.id);
      }
    } else if (binding.reg >= slots) {
      failInvalid("The shader declares {0}{1}, but the last such register is {0}{2}.", letter, binding.reg,
                  slots - 1);
    } else if (binding.id != binding.reg || binding.space != 0 || binding.count != 1) {
      failInvalid("The shader declares {}{} with an id, space or count, which need model 5.1.", letter,
                  binding.reg);
    }
  }
}

bool isMultisampled(Dimension dimension) {
  return dimension == Dimension::Texture2DMs || dimension == Dimension::Texture2DMsArray;
}

bool isCube(Dimension dimension) {
  return dimension == Dimension::TextureCube || dimension == Dimension::TextureCubeArray;
}

void checkGlobalDeclarations(const Program& program) {
  if (program.majorVersion < 4 || program.majorVersion > 5 || program.minorVersion > 1) {
    failInvalid("The shader is for model {}.{}, but models run from 4.0 to 5.1.", program.majorVersion,
                program.minorVersion);
  }
  checkBindings(program, program.constantBuffers, 'b', kMaxConstantBuffers);
  checkBindings(program, program.samplers, 's', kMaxSamplers);
  checkBindings(program, program.resources, 't', kMaxResources);
  checkBindings(program, program.unorderedViews, 'u', kMaxUnorderedViews);
  checkLimit(program.immediateConstants.size(), kMaxConstantVectors, "an immediate constant count of");
  for (const auto& buffer : program.constantBuffers) {
    checkLimit(buffer.vectorCount, kMaxConstantVectors, "a constant buffer's vector count as");
  }
  for (const auto& sampler : program.samplers) checkEnum(sampler.mode, SamplerMode::Mono, "sampler mode");
  for (const auto* list : {&program.resources, &program.unorderedViews}) {
    for (const ResourceDeclaration& resource : *list) {
      if (resource.dimension == Dimension::Unknown)
        failInvalid("The shader declares a resource of no dimension.");
      checkEnum(resource.dimension, Dimension::StructuredBuffer, "resource dimension");
      for (ReturnType type : resource.returnType) checkEnum(type, ReturnType::Unused, "return type");
      if (resource.dimension == Dimension::StructuredBuffer &&
          (resource.stride == 0 || resource.stride % 4 != 0 || resource.stride > kMaxStride)) {
        failInvalid("The shader declares a stride of {} bytes, which is not a multiple of 4 from 4 to {}.",
                    resource.stride, kMaxStride);
      }
    }
  }
  for (const ResourceDeclaration& view : program.unorderedViews) {
    if (isMultisampled(view.dimension) || isCube(view.dimension)) {
      failInvalid("The shader declares u{} as a cube or multisampled texture.", view.id);
    }
  }
}

bool hasVertexIndex(Stage stage, RegisterType type) {
  if (type == RegisterType::Input) return stage == Stage::Geometry || stage == Stage::Hull;
  return type == RegisterType::InputControlPoint || type == RegisterType::OutputControlPoint;
}

void checkIo(Stage stage, const IoDeclaration& declaration, Role role, uint32_t count = 1) {
  const RegisterInfo& row = info(declaration.type);
  if (row.role != role || !row.existsIn(stage)) {
    failInvalid("A {} shader cannot declare {} as an {}.", stageName(stage), row.name,
                role == Role::Input ? "input" : "output");
  }
  const uint32_t limit = stage == Stage::Pixel && role == Role::Output ? kMaxPixelOutputs : kMaxIoRegisters;
  if (uint64_t{declaration.reg} + count > (row.indexCount == 0 ? 1 : limit)) {
    failInvalid("The shader declares {}{}, but there are only {} such registers.", row.name,
                uint64_t{declaration.reg} + count - 1, limit);
  }
  if (hasVertexIndex(stage, declaration.type) != (declaration.vertexCount != 0)) {
    failInvalid("The shader declares {}{} with the wrong number of indices.", row.name, declaration.reg);
  }
  checkLimit(declaration.vertexCount, kMaxControlPoints, "a vertex count of");
  checkLimit(declaration.mask, kMaskAll, "component mask");
  checkLimit(declaration.stream, stage == Stage::Geometry ? kMaxStreams - 1 : 0, "stream");
  checkEnum(declaration.interpolation, Interpolation::LinearNoPerspectiveSample, "interpolation mode");
  if (declaration.systemValue < SystemValue::Target || declaration.systemValue > SystemValue::InnerCoverage) {
    checkEnum(declaration.systemValue, SystemValue::LastTessFactor, "system value");
  }
}

void checkRegisterDeclarations(Stage stage, const Body& body) {
  for (const IoDeclaration& input : body.inputs) checkIo(stage, input, Role::Input);
  for (const IoDeclaration& output : body.outputs) checkIo(stage, output, Role::Output);
  for (const IndexRange& range : body.indexRanges) {
    checkIo(stage, range.first, range.first.type == RegisterType::Output ? Role::Output : Role::Input,
            range.count);
  }
  uint64_t temps = body.tempCount;
  std::set<uint32_t> seen;
  for (const IndexableTemp& array : body.indexableTemps) {
    if (!seen.insert(array.reg).second) failInvalid("The shader declares x{} twice.", array.reg);
    if (array.count == 0 || array.components == 0)
      failInvalid("The shader declares x{} as empty.", array.reg);
    checkLimit(array.reg, kMaxTemps - 1, "indexable temporary");
    checkLimit(array.components, 4, "a component count of");
    temps += array.count;
  }
  checkLimit(temps, kMaxTemps, "a temporary register count of");
}

bool suits(Opcode opcode, Dimension dimension) {
  const bool multisampled = isMultisampled(dimension);
  const bool cube = isCube(dimension);
  const bool flat = dimension == Dimension::Texture2D || dimension == Dimension::Texture2DArray;
  const bool untyped = dimension == Dimension::RawBuffer || dimension == Dimension::StructuredBuffer;
  const bool buffer = untyped || dimension == Dimension::Buffer;
  using enum Opcode;
  switch (opcode) {
    case Sample:
    case SampleB:
    case SampleD:
    case SampleL:
    case Lod: return !multisampled && !buffer;
    case SampleC:
    case SampleCLz: return !multisampled && !buffer && dimension != Dimension::Texture3D;
    case Gather4:
    case Gather4C: return flat || cube;
    case Gather4Po:
    case Gather4PoC: return flat;
    case Ld: return !cube && !untyped;
    case LdUavTyped:
    case StoreUavTyped: return !untyped;
    case LdMs: return multisampled;
    case ResInfo: return !buffer;
    case BufInfo: return buffer;
    case LdRaw:
    case StoreRaw: return dimension == Dimension::RawBuffer;
    case LdStructured:
    case StoreStructured:
    case ImmAtomicAlloc:
    case ImmAtomicConsume: return dimension == Dimension::StructuredBuffer;
    default: return true;
  }
}

/// Throws the second half of a sentence, which checkBody completes with the instruction's position.
class InstructionChecker {
 public:
  InstructionChecker(const Program& program, const Body& body) : program_(program), body_(body) {}

  void check(const Instruction& instruction) {
    const OpcodeInfo& row = info(instruction.opcode);
    if (instruction.dst.size() != row.destinations.size() || instruction.src.size() != row.sources.size()) {
      failInvalid("has {} destinations and {} sources, but takes {} and {}", instruction.dst.size(),
                  instruction.src.size(), row.destinations.size(), row.sources.size());
    }
    if ((row.has(kPixelOnly) && program_.stage != Stage::Pixel) ||
        (row.has(kGeometryOnly) && program_.stage != Stage::Geometry)) {
      failInvalid("is not allowed in a {} shader", stageName(program_.stage));
    }
    if (instruction.infoType > InfoType::Uint) failInvalid("has an unknown return type");
    for (const int8_t offset : instruction.texelOffset) {
      if (offset < kMinTexelOffset || offset > kMaxTexelOffset) {
        failInvalid("has the texel offset {}, outside {} to {}", offset, kMinTexelOffset, kMaxTexelOffset);
      }
    }
    if (instruction.location.line != 0 && instruction.location.file >= program_.sourceFiles.size()) {
      failInvalid("comes from source file {}, which is not listed", instruction.location.file);
    }
    for (size_t i = 0; i < instruction.dst.size(); ++i) {
      checkDestination(instruction.dst[i], row.destinations[i]);
      checkResource(row, instruction.dst[i]);
    }
    for (size_t i = 0; i < instruction.src.size(); ++i) {
      const bool startsFunction =
          row.opcode == Opcode::Label && instruction.src[i].type == RegisterType::FunctionBody;
      sharedByPhases_ |= startsFunction && program_.stage == Stage::Hull;
      checkSource(instruction.src[i], startsFunction ? 'b' : row.sources[i], 0);
      checkResource(row, instruction.src[i]);
    }
    const bool evaluates = row.opcode >= Opcode::EvalSnapped && row.opcode <= Opcode::EvalCentroid;
    if (evaluates && instruction.src[0].type != RegisterType::Input)
      failInvalid("must read an input register");
    if (row.has(kGeometryOnly) && instruction.src.empty() && !hasStream(0)) {
      failInvalid("uses stream 0, which is not declared");
    }
    constexpr uint8_t kSyncInGroup = 0x7;
    if ((instruction.syncFlags & kSyncInGroup) != 0 && program_.stage != Stage::Compute) {
      failInvalid("waits for a thread group, which only a compute shader has");
    }
  }

 private:
  bool hasStream(uint32_t index) const {
    return std::ranges::count(program_.geometry.streams, index, &GeometryLayout::Stream::index) != 0;
  }

  bool canUse(const OpcodeInfo& row, const Operand& operand) const {
    using enum Opcode;
    const Opcode opcode = row.opcode;
    const bool asksSamples = opcode == SampleInfo || opcode == SamplePos;
    const bool counts = opcode == ImmAtomicAlloc || opcode == ImmAtomicConsume;
    const bool isAtomic = opcode >= AtomicAnd && opcode <= ImmAtomicUMin && !counts;
    if (operand.type == RegisterType::Rasterizer) return asksSamples;
    if (operand.type == RegisterType::GroupSharedMemory) {
      const auto memory = std::ranges::find(program_.sharedMemory, operand.reg(), &GroupSharedMemory::reg);
      return isAtomic || (memory->stride == 0 ? opcode == LdRaw || opcode == StoreRaw
                                              : opcode == LdStructured || opcode == StoreStructured);
    }
    if (operand.type == RegisterType::Resource && row.has(kUnordered)) return false;
    if (operand.type == RegisterType::UnorderedAccessView && asksSamples) return false;
    const ResourceDeclaration* resource = findResource(program_, operand);
    if (!resource) return true;
    if (isAtomic && resource->dimension < Dimension::RawBuffer) {
      return resource->returnType[0] == ReturnType::Uint || resource->returnType[0] == ReturnType::Sint;
    }
    return suits(opcode, resource->dimension);
  }

  void checkResource(const OpcodeInfo& row, const Operand& operand) const {
    if (!canUse(row, operand)) {
      failInvalid("cannot use a resource of the kind that {}{} is", info(operand.type).name, operand.reg());
    }
  }

  static bool isResource(RegisterType type) {
    return type == RegisterType::Resource || type == RegisterType::UnorderedAccessView ||
           type == RegisterType::GroupSharedMemory || type == RegisterType::Rasterizer;
  }

  void checkDestination(const Operand& operand, char kind) const {
    const RegisterInfo& row = info(operand.type);
    const bool isNull = operand.type == RegisterType::Null;
    const bool holdsValues = row.role == Role::Storage || row.role == Role::Output;
    if (kind == 'r' ? !isResource(operand.type) : !holdsValues && !isNull)
      failInvalid("cannot write to {}", row.name);
    if (holdsValues && (operand.mask == 0 || operand.mask > (row.indexCount == 0 ? 1 : kMaskAll))) {
      failInvalid("writes {} with the component mask {:#x}", row.name, operand.mask);
    }
    constexpr uint8_t kLowDouble = 0x3, kHighDouble = 0xC;
    if (holdsValues && kind == 'd' && operand.mask != kLowDouble && operand.mask != kHighDouble &&
        operand.mask != kMaskAll) {
      failInvalid("writes half of a double");
    }
    if (isNull && operand.mask != 0) failInvalid("gives null a component mask");
    if (operand.negate || operand.absolute) failInvalid("has a modifier on a destination");
    checkRegister(operand, 0);
  }

  static bool fits(RegisterType type, char kind) {
    const Role role = info(type).role;
    switch (kind) {
      case 't': return type == RegisterType::Resource;
      case 'r': return isResource(type);
      case 's': return type == RegisterType::Sampler;
      case 'l': return type == RegisterType::Label;
      case 'b': return type == RegisterType::FunctionBody;
      case 'p': return type == RegisterType::Interface;
      case 'm': return type == RegisterType::Stream;
      default:
        if (type == RegisterType::Immediate64) return kind == 'd';
        return role == Role::Storage || role == Role::Constant || role == Role::Input;
    }
  }

  void checkSource(const Operand& operand, char kind, uint32_t nesting) const {
    if (!fits(operand.type, kind)) failInvalid("cannot take {} as that source", info(operand.type).name);
    if (std::ranges::max(operand.swizzle) > 3) failInvalid("swizzles a fifth component");
    checkRegister(operand, nesting);
  }

  void checkRegister(const Operand& operand, uint32_t nesting) const {
    const RegisterInfo& row = info(operand.type);
    if (!row.existsIn(program_.stage)) failInvalid("uses {}, which this stage lacks", row.name);
    const bool isBound = row.role == Role::Binding || operand.type == RegisterType::ConstantBuffer;
    const int expected =
        row.indexCount + (isBound && program_.isAtLeast(5, 1)) + hasVertexIndex(program_.stage, operand.type);
    if (operand.indexCount != expected) {
      failInvalid("gives {} {} indices, but it takes {}", row.name, operand.indexCount, expected);
    }
    const bool firstIsName = row.role != Role::Input && row.role != Role::Output &&
                             operand.type != RegisterType::ImmediateConstantBuffer &&
                             operand.type != RegisterType::ThisPointer;
    // A class's members are in whichever registers its instance says.
    const bool isChosen = program_.linkage && isBound && operand.index[0].relative &&
                          operand.type != RegisterType::UnorderedAccessView;
    for (uint32_t i = 0; i < operand.indexCount; ++i) {
      if (!operand.index[i].relative) continue;
      if (i == 0 && firstIsName && !isChosen) failInvalid("chooses a {} register at run time", row.name);
      if (nesting == kMaxIndexNesting) failInvalid("nests indices more than {} deep", kMaxIndexNesting);
      checkSource(*operand.index[i].relative, 'i', nesting + 1);
    }
    if (!isChosen && !isDeclared(operand, row.role)) {
      const uint32_t number =
          firstIsName || operand.indexCount == 0 ? operand.reg() : operand.element().offset;
      failInvalid("uses {}{}, which is not declared or is indexed past its end", row.name,
                  operand.indexCount == 0 ? "" : std::to_string(number));
    }
  }

  static bool within(const Index& index, size_t count) {
    return index.relative ? count != 0 : index.offset < count;
  }

  static bool covers(const IoDeclaration& declaration, const Operand& operand) {
    if (declaration.type != operand.type) return false;
    if (operand.indexCount == 0) return true;
    if (operand.indexCount == 2 && !within(operand.index[0], declaration.vertexCount)) return false;
    return operand.element().relative || operand.element().offset == declaration.reg;
  }

  bool isDeclared(const Operand& operand, Role role) const {
    const uint32_t id = operand.reg();
    const auto any = [](const auto& list, const auto& test) {
      return std::any_of(list.begin(), list.end(), test);
    };
    if (sharedByPhases_ && (role == Role::Storage || role == Role::Input || role == Role::Output))
      return true;
    if (role == Role::Input || role == Role::Output) {
      return any(role == Role::Input ? body_.inputs : body_.outputs,
                 [&](const IoDeclaration& declaration) { return covers(declaration, operand); });
    }
    switch (operand.type) {
      case RegisterType::Temp: return id < body_.tempCount;
      case RegisterType::IndexableTemp:
        return any(body_.indexableTemps, [&](const IndexableTemp& array) {
          return array.reg == id && within(operand.index[1], array.count);
        });
      case RegisterType::ImmediateConstantBuffer:
        return within(operand.index[0], program_.immediateConstants.size());
      case RegisterType::ConstantBuffer: return findBinding(program_.constantBuffers, id) != nullptr;
      case RegisterType::Sampler: return findBinding(program_.samplers, id) != nullptr;
      case RegisterType::Resource:
      case RegisterType::UnorderedAccessView: return findResource(program_, operand) != nullptr;
      case RegisterType::GroupSharedMemory:
        return any(program_.sharedMemory, [&](const GroupSharedMemory& memory) { return memory.reg == id; });
      case RegisterType::Stream: return hasStream(id);
      case RegisterType::FunctionBody:
      case RegisterType::Interface:
      case RegisterType::ThisPointer: return program_.linkage != nullptr;
      default: return true;
    }
  }

  const Program& program_;
  const Body& body_;
  /// A hull shader's function bodies follow its last phase, but use the registers of the phase that calls
  /// them.
  bool sharedByPhases_ = false;
};

void checkBody(const Program& program, const Body& body) {
  checkRegisterDeclarations(program.stage, body);
  InstructionChecker operands(program, body);
  FlowChecker flow;
  for (size_t i = 0; i < body.instructions.size(); ++i) {
    const Instruction& instruction = body.instructions[i];
    const std::string_view name = info(instruction.opcode).name;
    try {
      operands.check(instruction);
      flow.check(instruction);
    } catch (const Error& error) {
      failInvalid("Instruction {} of the shader ({}) {}.", i, name, error.what());
    }
  }
  // A hull shader's own body is empty, and so is a control point phase that passes its input through.
  if (program.stage != Stage::Hull || !body.instructions.empty()) flow.finish();
}

}  // namespace

void validate(const Signature& signature) {
  checkLimit(signature.size(), kMaxStreams * kMaxIoRegisters * 4, "a signature's element count as");
  std::array<uint32_t, kMaxStreams> distances{};
  for (const SignatureElement& element : signature) {
    const bool needsRegister =
        element.systemValue <= SystemValue::Target && element.systemValue != SystemValue::PrimitiveId;
    if (element.reg != kNoRegister || needsRegister) {
      const uint32_t limit = element.systemValue == SystemValue::Target ? kMaxPixelOutputs : kMaxIoRegisters;
      checkLimit(element.reg, limit - 1, element.semanticName + " in register");
    }
    checkLimit(element.mask, kMaskAll, "component mask");
    checkLimit(element.stream, kMaxStreams - 1, "stream");
    checkEnum(element.componentType, ComponentType::Float, "component type");
    if (element.systemValue == SystemValue::ClipDistance ||
        element.systemValue == SystemValue::CullDistance) {
      distances[element.stream] += std::popcount(element.mask);
      checkLimit(distances[element.stream], kMaxDistances, "a count of clip and cull distances of");
    }
  }
}

void validate(const Program& program) {
  checkGlobalDeclarations(program);
  checkLayout(program);
  if (program.linkage) checkLinkage(program);
  validate(program.inputSignature);
  validate(program.outputSignature);
  validate(program.patchConstantSignature);
  for (const Body* body : bodies(program)) checkBody(program, *body);
}

}  // namespace weft::shader
