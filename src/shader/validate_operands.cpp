// What each instruction may take, and where.
#include "shader/validate_operands.h"

#include <algorithm>

#include "base/error.h"
#include "shader/limits.h"
#include "shader/registers.h"

namespace weft::shader {
namespace {

using Role = RegisterInfo::Role;
using Dimension = ResourceDimension;

constexpr int kMinTexelOffset = -8;
constexpr int kMaxTexelOffset = 7;

bool suits(Opcode opcode, Dimension dimension) {
  const bool multisampled = isMultisampled(dimension);
  const bool cube = isCube(dimension);
  const bool flat = dimension == Dimension::Texture2D || dimension == Dimension::Texture2DArray;
  const bool untyped = isUntyped(dimension);
  const bool buffer = isBuffer(dimension);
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
    case ResInfo:
    case SampleInfo:
    case SamplePos: return !buffer;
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

class OperandChecker {
 public:
  OperandChecker(const Program& program, const Body* body) : program_(program), body_(body) {}

  void check(const Instruction& instruction) const {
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
      checkSource(instruction.src[i], startsFunctionBody(instruction) ? 'b' : row.sources[i], 0);
      checkResource(row, instruction.src[i]);
    }
    const bool evaluates = row.opcode >= Opcode::EvalSnapped && row.opcode <= Opcode::EvalCentroid;
    if (evaluates && instruction.src[0].type != RegisterType::Input)
      failInvalid("must read an input register");
    if (row.has(kGeometryOnly) && instruction.src.empty() && !hasStream(0)) {
      failInvalid("uses stream 0, which is not declared");
    }
    if ((instruction.syncFlags & ~kSyncViews) != 0 && program_.stage != Stage::Compute) {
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
    if (isAtomic && !isUntyped(resource->dimension)) {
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
    if (body_ == nullptr && (role == Role::Storage || role == Role::Input || role == Role::Output))
      return true;
    if (role == Role::Input || role == Role::Output) {
      return any(role == Role::Input ? body_->inputs : body_->outputs,
                 [&](const IoDeclaration& declaration) { return covers(declaration, operand); });
    }
    switch (operand.type) {
      case RegisterType::Temp: return id < body_->tempCount;
      case RegisterType::IndexableTemp:
        return any(body_->indexableTemps, [&](const IndexableTemp& array) {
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
  const Body* body_;
};

}  // namespace

bool startsFunctionBody(const Instruction& instruction) {
  return instruction.opcode == Opcode::Label && !instruction.src.empty() &&
         instruction.src[0].type == RegisterType::FunctionBody;
}

void checkOperands(const Program& program, const Body* body, const Instruction& instruction) {
  OperandChecker(program, body).check(instruction);
}

}  // namespace weft::shader
