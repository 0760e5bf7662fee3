// Decodes the token stream into declarations and instructions.
#include "base/error.h"
#include "shader/chunks.h"
#include "shader/limits.h"
#include "shader/linkage.h"
#include "shader/primitives.h"
#include "shader/registers.h"
#include "shader/tokens.h"
#include "shader/validate_layout.h"

namespace weft::shader {
namespace {

using namespace token;

constexpr size_t kWord = sizeof(uint32_t);

Operand readOperand(ByteReader& in, uint32_t nesting = 0);

void readSelection(uint32_t word, Operand& operand) {
  switch (kComponents.as<Components>(word)) {
    case Components::Zero: return;
    case Components::One: operand = operand.scalar(); return;
    case Components::Four: break;
    default: failInvalid("The shader's operand token {:#010x} has an unknown number of components.", word);
  }
  const auto component = [&](uint32_t c) { return kSwizzle[c].as<uint8_t>(word); };
  switch (kSelectionMode.as<SelectionMode>(word)) {
    case SelectionMode::Mask: operand = operand.masked(kMask.as<uint8_t>(word)); return;
    case SelectionMode::Swizzle:
      operand = operand.swizzled({component(0), component(1), component(2), component(3)});
      return;
    case SelectionMode::Select: operand = operand.selected(component(0)); return;
    default: failInvalid("The shader's operand token {:#010x} selects components in an unknown way.", word);
  }
}

Index readIndex(ByteReader& in, IndexForm form, uint32_t nesting) {
  if (form == IndexForm::Constant) return in.word();
  if (form != IndexForm::Relative && form != IndexForm::ConstantPlusRelative) {
    failInvalid("The shader has an index of form {}, which is not 32 bits wide.", static_cast<int>(form));
  }
  if (nesting == kMaxIndexNesting) failInvalid("The shader nests indices more than {} deep.", nesting);
  const uint32_t offset = form == IndexForm::Relative ? 0 : in.word();
  return {offset, readOperand(in, nesting + 1)};
}

void readImmediate(ByteReader& in, Operand& operand) {
  const size_t scalarWords = operand.type == RegisterType::Immediate64 ? 2 : 1;
  const size_t count = operand.selection == Selection::Scalar ? scalarWords : 4;
  for (size_t c = 0; c < 4; ++c) operand.value[c] = c < count ? in.word() : operand.value[c - count];
}

Operand readOperand(ByteReader& in, uint32_t nesting) {
  const uint32_t word = in.word();
  Operand operand = Operand::make(kRegisterType.as<RegisterType>(word));
  readSelection(word, operand);
  for (uint32_t last = word; kExtended.get(last);) {
    last = in.word();
    if (kExtension.get(last) != kModifierExtension) continue;
    operand.negate = kNegate.get(last);
    operand.absolute = kAbsolute.get(last);
    operand.minPrecision = kMinPrecision.as<uint8_t>(last);
    operand.nonUniform = kNonUniform.get(last);
  }
  operand.indexCount = kIndexCount.as<uint8_t>(word);
  for (uint32_t i = 0; i < operand.indexCount; ++i) {
    operand.index[i] = readIndex(in, kIndexForm[i].as<IndexForm>(word), nesting);
  }
  if (operand.type == RegisterType::Immediate32 || operand.type == RegisterType::Immediate64) {
    readImmediate(in, operand);
  }
  return operand;
}

Instruction readInstruction(ByteReader& in, uint32_t word, const OpcodeInfo& row) {
  Instruction instruction{row.opcode};
  if (row.opcode == Opcode::Sync) {
    instruction.syncFlags = kSyncFlags.as<uint8_t>(word);
  } else {
    instruction.saturate = kSaturate.get(word);
  }
  instruction.testNonZero = row.has(kTests) && kTestNonZero.get(word);
  instruction.preciseMask = kPrecise.as<uint8_t>(word);
  if (row.opcode == Opcode::ResInfo) instruction.infoType = kResInfoType.as<InfoType>(word);
  if (row.opcode == Opcode::SampleInfo && kSampleInfoIsUint.get(word)) instruction.infoType = InfoType::Uint;

  ResourceDeclaration described{.dimension = ResourceDimension::Unknown};
  for (uint32_t last = word; kExtended.get(last);) {
    last = in.word();
    const auto extension = kExtension.as<Extension>(last);
    if (extension == Extension::Dimension) {
      described.dimension = kExtendedDimension.as<ResourceDimension>(last);
      described.stride = kExtendedStride.get(last);
    } else if (extension == Extension::ReturnType) {
      described.returnType = unpackTypes(last, kExtendedReturnType);
    }
    if (extension != Extension::TexelOffset) continue;
    constexpr int kSignBit = 8;
    for (uint32_t axis = 0; axis < 3; ++axis) {
      instruction.texelOffset[axis] =
          static_cast<int8_t>((kTexelOffset[axis].as<int>(last) ^ kSignBit) - kSignBit);
    }
  }
  const uint32_t callSite = row.opcode == Opcode::FCall ? in.word() : 0;
  for (size_t i = 0; i < row.destinations.size(); ++i) instruction.dst.push_back(readOperand(in));
  for (size_t i = 0; i < row.sources.size(); ++i) instruction.src.push_back(readOperand(in));
  for (Operand& source : instruction.src) {
    if (source.type == RegisterType::Resource && source.index[0].relative)
      describeChosenResource(source, described);
    if (row.opcode == Opcode::FCall && source.indexCount == 2) source.index[source.indexCount++] = callSite;
  }

  // FXC ends samplepos with a spare word.
  if (in.remaining() != 0 && row.opcode != Opcode::SamplePos) {
    failInvalid("The shader's {} instruction has {} words after its {} operands.", row.name,
                in.remaining() / kWord, row.destinations.size() + row.sources.size());
  }
  return instruction;
}

class TokenReader {
 public:
  Program read(ByteSpan data, const Chunk* classes) {
    ByteReader chunk(data, "the program");
    readVersion(chunk.word());
    const size_t length = chunk.word();
    ByteReader in = ByteReader(chunk.at(0).take(length * kWord), "the program").at(2 * kWord);
    checkLimit(length * kWord, kMaxProgramBytes, "a program size in bytes of");
    while (in.remaining() != 0) readStatement(in);
    // A geometry shader that emits nothing need declare no stream.
    if (program_.stage == Stage::Geometry && program_.geometry.streams.empty() && program_.outputs.empty()) {
      program_.geometry.streams.push_back({0, kPointList});
    }
    if (!linkage_.interfaces.empty()) {
      if (!classes)
        failInvalid("The shader declares interfaces, but has no IFCE chunk to list their classes.");
      readClasses(classes->data, linkage_);
      program_.linkage = std::make_shared<Linkage>(std::move(linkage_));
    }
    return std::move(program_);
  }

 private:
  void readVersion(uint32_t word) {
    program_.majorVersion = kMajorVersion.as<uint8_t>(word);
    program_.minorVersion = kMinorVersion.as<uint8_t>(word);
    const uint32_t type = kProgramType.get(word);
    if (type >= kStageCount) failInvalid("The shader is of program type {}, which is not a stage.", type);
    program_.stage = kStageOfProgramType[type];
  }

  void readStatement(ByteReader& stream) {
    const uint32_t word = stream.word();
    const auto kind = kOpcode.as<Declaration>(word);
    const bool isCustom = kind == Declaration::CustomData;
    const bool isList = kind == Declaration::FunctionTable || kind == Declaration::Interface;
    const bool isLong = isCustom || (isList && kExtended.get(word));
    const size_t length = isLong ? stream.word() : kLength.get(word);
    const size_t header = isLong ? 2 : 1;
    if (length < header) failInvalid("The shader's token {:#010x} gives a length of {} words.", word, length);
    ByteReader in(stream.take((length - header) * kWord), "an instruction");

    const OpcodeInfo* row = findOpcode(kOpcode.get(word));
    if (row != nullptr || kOpcode.get(word) == kAbort || kOpcode.get(word) == kDebugBreak) {
      checkInstructionCount(++instructionCount_);
      body().instructions.push_back(row != nullptr ? readInstruction(in, word, *row)
                                                   : Instruction{Opcode::Nop});
      return;
    }
    if (++declarationCount_ > kMaxDeclarations)
      failInvalid("The shader has more declarations than the limit of {}.", kMaxDeclarations);
    if (isCustom) {
      if (kCustomDataClass.get(word) != kImmediateConstantsClass) return;
      while (in.remaining() != 0) {
        program_.immediateConstants.push_back({in.word(), in.word(), in.word(), in.word()});
      }
    } else if (isList || kind == Declaration::FunctionBody) {
      readLinkage(in, word);
    } else if (kOpcode.get(word) >= kFirstFeedback && kOpcode.get(word) <= kLastFeedback) {
      failNotImplemented("tiled resources, whose status or level-of-detail clamp this shader uses");
    } else {
      for (uint32_t last = word; kExtended.get(last);) last = in.word();
      if (!readBinding(in, word) && !readRegisters(in, word) && !readLayout(in, word)) {
        failInvalid("The shader has the unknown opcode {}.", kOpcode.get(word));
      }
    }
  }

  void readLinkage(ByteReader& in, uint32_t word) {
    const auto list = [&](uint32_t count) {
      std::vector<uint32_t> ids;
      while (ids.size() < count) ids.push_back(in.word());
      return ids;
    };
    const uint32_t id = in.word();
    if (kOpcode.as<Declaration>(word) == Declaration::FunctionBody) {
      linkage_.functionBodies.push_back(id);
    } else if (kOpcode.as<Declaration>(word) == Declaration::FunctionTable) {
      linkage_.functionTables.push_back({id, list(in.word())});
    } else {
      const uint32_t callSites = in.word();
      const uint32_t counts = in.word();
      linkage_.interfaces.push_back({id, kInterfaceCount.get(counts), callSites,
                                     kDynamicallyIndexed.as<bool>(word), list(kTableCount.get(counts))});
    }
  }

  Body& body() { return program_.hullPhases.empty() ? static_cast<Body&>(program_) : phase(); }

  HullPhase& phase() {
    if (program_.hullPhases.empty())
      failInvalid("The shader declares an instance count outside a hull phase.");
    return program_.hullPhases.back();
  }

  bool hasSpaces() const { return program_.isAtLeast(5, 1); }

  Operand readRange(ByteReader& in, Binding& binding) const {
    Operand operand = readOperand(in);
    binding.id = binding.reg = operand.reg();
    if (hasSpaces()) {
      binding.reg = operand.index[1].offset;
      const uint32_t last = operand.index[2].offset;
      binding.count = last == Binding::kUnbounded ? last : last - binding.reg + 1;
    }
    return operand;
  }

  void readSpace(ByteReader& in, Binding& binding) const {
    if (hasSpaces()) binding.space = in.word();
  }

  ResourceDeclaration readResource(ByteReader& in, uint32_t word, ResourceDimension dimension) const {
    ResourceDeclaration resource;
    resource.dimension = dimension;
    resource.returnType.fill(ReturnType::Mixed);
    readRange(in, resource);
    if (dimension == ResourceDimension::StructuredBuffer) {
      resource.stride = in.word();
    } else if (dimension != ResourceDimension::RawBuffer) {
      resource.returnType = unpackTypes(in.word());
    }
    readSpace(in, resource);
    if (kOpcode.as<Declaration>(word) == Declaration::Resource) {
      resource.sampleCount = kSampleCount.get(word);
    } else {
      resource.globallyCoherent = kGloballyCoherent.get(word);
      resource.rasterizerOrdered = kRasterizerOrdered.get(word);
      resource.hasCounter = kHasCounter.get(word);
    }
    return resource;
  }

  bool readBinding(ByteReader& in, uint32_t word) {
    const auto add = [&](std::vector<ResourceDeclaration>& list, ResourceDimension dimension) {
      list.push_back(readResource(in, word, dimension));
    };
    const auto typed = kDimension.as<ResourceDimension>(word);
    switch (kOpcode.as<Declaration>(word)) {
      case Declaration::Resource: add(program_.resources, typed); break;
      case Declaration::ResourceRaw: add(program_.resources, ResourceDimension::RawBuffer); break;
      case Declaration::ResourceStructured:
        add(program_.resources, ResourceDimension::StructuredBuffer);
        break;
      case Declaration::UnorderedTyped: add(program_.unorderedViews, typed); break;
      case Declaration::UnorderedRaw: add(program_.unorderedViews, ResourceDimension::RawBuffer); break;
      case Declaration::UnorderedStructured:
        add(program_.unorderedViews, ResourceDimension::StructuredBuffer);
        break;
      case Declaration::ConstantBuffer: {
        ConstantBufferDeclaration& buffer = program_.constantBuffers.emplace_back();
        const Operand operand = readRange(in, buffer);
        buffer.vectorCount = hasSpaces() ? in.word() : operand.index[1].offset;
        buffer.dynamicallyIndexed = kDynamicallyIndexed.get(word);
        readSpace(in, buffer);
        break;
      }
      case Declaration::Sampler: {
        SamplerDeclaration& sampler = program_.samplers.emplace_back();
        sampler.mode = kMode.as<SamplerMode>(word);
        readRange(in, sampler);
        readSpace(in, sampler);
        break;
      }
      default: return false;
    }
    return true;
  }

  IoDeclaration readIo(ByteReader& in, bool hasSystemValue) const {
    const Operand operand = readOperand(in);
    IoDeclaration declaration{operand.type};
    if (operand.indexCount != 0) declaration.reg = operand.element().offset;
    if (operand.indexCount > 1) declaration.vertexCount = operand.reg();
    declaration.mask = operand.selection == Selection::Mask ? operand.mask : 1;
    declaration.minPrecision = operand.minPrecision;
    if (hasSystemValue) declaration.systemValue = static_cast<SystemValue>(in.word());
    if (operand.type == RegisterType::Output && !program_.geometry.streams.empty()) {
      declaration.stream = program_.geometry.streams.back().index;
    }
    return declaration;
  }

  bool readRegisters(ByteReader& in, uint32_t word) {
    switch (const auto kind = kOpcode.as<Declaration>(word)) {
      case Declaration::Input:
      case Declaration::InputGenerated:
      case Declaration::InputInterpreted:
        body().inputs.push_back(readIo(in, kind != Declaration::Input));
        break;
      case Declaration::PixelInput:
      case Declaration::PixelInputGenerated:
      case Declaration::PixelInputInterpreted:
        body().inputs.push_back(readIo(in, kind != Declaration::PixelInput));
        body().inputs.back().interpolation = kMode.as<Interpolation>(word);
        break;
      case Declaration::Output:
      case Declaration::OutputGenerated:
      case Declaration::OutputInterpreted:
        body().outputs.push_back(readIo(in, kind != Declaration::Output));
        break;
      case Declaration::IndexRange: body().indexRanges.push_back({readIo(in, false), in.word()}); break;
      case Declaration::Temps: body().tempCount = in.word(); break;
      case Declaration::IndexableTemp:
        body().indexableTemps.push_back({in.word(), in.word(), in.word()});
        break;
      case Declaration::SharedRaw:
        program_.sharedMemory.push_back({readOperand(in).reg(), 0, in.word()});
        break;
      case Declaration::SharedStructured: {
        GroupSharedMemory memory{readOperand(in).reg(), in.word()};
        memory.byteCount =
            static_cast<uint32_t>(std::min<uint64_t>(uint64_t{memory.stride} * in.word(), ~0U));
        program_.sharedMemory.push_back(memory);
        break;
      }
      default: return false;
    }
    return true;
  }

  bool readLayout(ByteReader& in, uint32_t word) {
    GeometryLayout& geometry = program_.geometry;
    TessellationLayout& tessellation = program_.tessellation;
    const uint32_t controls = kControls.get(word);
    switch (kOpcode.as<Declaration>(word)) {
      case Declaration::GlobalFlags: program_.globalFlags = controls; break;
      case Declaration::InputPrimitive: geometry.inputPrimitive = controls; break;
      case Declaration::MaxOutputVertices: geometry.maxOutputVertices = in.word(); break;
      case Declaration::GeometryInstances: geometry.instanceCount = in.word(); break;
      case Declaration::Stream: geometry.streams.push_back({readOperand(in).reg()}); break;
      case Declaration::OutputTopology:
        if (geometry.streams.empty()) geometry.streams.emplace_back();
        geometry.streams.back().topology = controls;
        break;
      case Declaration::HullDeclarations: break;
      case Declaration::ControlPointPhase:
        program_.hullPhases.push_back({{}, HullPhase::Kind::ControlPoint});
        break;
      case Declaration::ForkPhase: program_.hullPhases.push_back({{}, HullPhase::Kind::Fork}); break;
      case Declaration::JoinPhase: program_.hullPhases.push_back({{}, HullPhase::Kind::Join}); break;
      case Declaration::ForkInstances:
      case Declaration::JoinInstances: phase().instanceCount = in.word(); break;
      case Declaration::InputControlPoints: tessellation.inputControlPoints = controls; break;
      case Declaration::OutputControlPoints: tessellation.outputControlPoints = controls; break;
      case Declaration::TessellatorDomain: tessellation.domain = controls; break;
      case Declaration::TessellatorPartitioning: tessellation.partitioning = controls; break;
      case Declaration::TessellatorOutput: tessellation.outputPrimitive = controls; break;
      case Declaration::MaxTessFactor: tessellation.maxFactor = std::bit_cast<float>(in.word()); break;
      case Declaration::ThreadGroup: program_.threadGroupSize = {in.word(), in.word(), in.word()}; break;
      default: return false;
    }
    return true;
  }

  Program program_;
  Linkage linkage_;
  size_t instructionCount_ = 0;
  size_t declarationCount_ = 0;
};

}  // namespace

Program readTokens(ByteSpan data, const Chunk* classes) { return TokenReader().read(data, classes); }

}  // namespace weft::shader
