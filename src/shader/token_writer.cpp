// Encodes declarations and instructions as the token stream.
#include "base/error.h"
#include "shader/chunks.h"
#include "shader/statements.h"

namespace weft::shader {
namespace {

using namespace token;
using Words = std::vector<uint32_t>;

uint32_t selectionBits(const Operand& operand) {
  const uint32_t four = kComponents(Components::Four);
  switch (operand.selection) {
    case Selection::None: return kComponents(Components::Zero);
    case Selection::Scalar: return kComponents(Components::One);
    case Selection::Mask: return four | kSelectionMode(SelectionMode::Mask) | kMask(operand.mask);
    case Selection::Select:
      return four | kSelectionMode(SelectionMode::Select) | kSwizzle(operand.swizzle[0]);
    case Selection::Swizzle: break;
  }
  uint32_t bits = four | kSelectionMode(SelectionMode::Swizzle);
  for (uint32_t c = 0; c < 4; ++c) bits |= kSwizzle[c](operand.swizzle[c]);
  return bits;
}

IndexForm formOf(const Index& index) {
  if (!index.relative) return IndexForm::Constant;
  return index.offset == 0 ? IndexForm::Relative : IndexForm::ConstantPlusRelative;
}

/// Each token of a chain says whether another follows.
void extend(Words& out, uint32_t extension) {
  out.back() |= kExtended(true);
  out.push_back(extension);
}

void writeOperand(Words& out, const Operand& operand) {
  out.push_back(selectionBits(operand) | kRegisterType(operand.type) | kIndexCount(operand.indexCount));
  for (uint32_t i = 0; i < operand.indexCount; ++i) out.back() |= kIndexForm[i](formOf(operand.index[i]));
  const uint32_t modifiers = kNegate(operand.negate) | kAbsolute(operand.absolute) |
                             kMinPrecision(operand.minPrecision) | kNonUniform(operand.nonUniform);
  if (modifiers != 0) extend(out, kExtension(kModifierExtension) | modifiers);

  for (const Index& index : std::span(operand.index).first(operand.indexCount)) {
    if (formOf(index) != IndexForm::Relative) out.push_back(index.offset);
    if (index.relative) writeOperand(out, *index.relative);
  }
  if (operand.type == RegisterType::Immediate32 || operand.type == RegisterType::Immediate64) {
    const int scalarWords = operand.type == RegisterType::Immediate64 ? 2 : 1;
    const int count = operand.selection == Selection::Scalar ? scalarWords : 4;
    out.insert(out.end(), operand.value.begin(), operand.value.begin() + count);
  }
}

void writeInstruction(Words& out, const Program& program, const Instruction& instruction) {
  const bool isSampleInfo = instruction.opcode == Opcode::SampleInfo;
  out.push_back(kOpcode(instruction.opcode) | kSaturate(instruction.saturate) |
                kTestNonZero(instruction.testNonZero) | kPrecise(instruction.preciseMask) |
                kSyncFlags(instruction.syncFlags) |
                (isSampleInfo ? kSampleInfoIsUint(instruction.infoType == InfoType::Uint)
                              : kResInfoType(instruction.infoType)));

  uint32_t offsets = 0;
  for (uint32_t axis = 0; axis < 3; ++axis) offsets |= kTexelOffset[axis](int{instruction.texelOffset[axis]});
  if (offsets != 0) extend(out, kExtension(Extension::TexelOffset) | offsets);

  if (const std::optional<ResourceDeclaration> resource = repeatedResource(program, instruction)) {
    extend(out, kExtension(Extension::Dimension) | kExtendedDimension(resource->dimension) |
                    kExtendedStride(resource->stride));
    extend(out, kExtension(Extension::ReturnType) | packTypes(resource->returnType, kExtendedReturnType));
  }
  if (instruction.opcode == Opcode::FCall) {
    Operand target = instruction.src[0];
    out.push_back(target.index[--target.indexCount].offset);
    return writeOperand(out, target);
  }
  for (const Operand& operand : instruction.dst) writeOperand(out, operand);
  for (const Operand& operand : instruction.src) writeOperand(out, operand);
  if (instruction.opcode == Opcode::SamplePos) out.push_back(0);
}

void writeStatement(Words& out, const Program& program, const Statement& statement) {
  const size_t start = out.size();
  if (statement.instruction) {
    writeInstruction(out, program, *statement.instruction);
  } else {
    out.push_back(kOpcode(statement.kind) | statement.controls);
    if (statement.operand) writeOperand(out, *statement.operand);
    out.insert(out.end(), statement.words.begin(), statement.words.end());
  }
  const auto length = static_cast<uint32_t>(out.size() - start);
  const bool isList =
      statement.kind == Declaration::FunctionTable || statement.kind == Declaration::Interface;
  constexpr uint32_t kMaxLength = lowBits(kLength.width);
  if (statement.instruction && length > kMaxLength)
    failInvalid("An instruction of the shader takes {} words, but the limit is {}.", length, kMaxLength);
  const bool isLongList = isList && length > kMaxLength;
  if (statement.kind == Declaration::CustomData || isLongList) {
    out[start] |= kExtended(isLongList);
    out.insert(out.begin() + static_cast<ptrdiff_t>(start) + 1, length + 1);
  } else {
    out[start] |= kLength(length);
  }
}

}  // namespace

std::vector<uint32_t> instructionOffsets(const Program& program) {
  std::vector<uint32_t> offsets;
  Words words(2);
  for (const Statement& statement : statements(program)) {
    if (statement.instruction) offsets.push_back(static_cast<uint32_t>(words.size() * sizeof(uint32_t)));
    writeStatement(words, program, statement);
  }
  return offsets;
}

Chunk writeTokens(const Program& program) {
  Words words = {kProgramType(programTypeOf(program.stage)) | kMajorVersion(program.majorVersion) |
                     kMinorVersion(program.minorVersion),
                 0};
  for (const Statement& statement : statements(program)) writeStatement(words, program, statement);
  words[1] = static_cast<uint32_t>(words.size());

  ByteWriter out;
  out.words(words);
  // Direct3D 10 runtimes know neither this tag nor anything that needs it.
  const bool extended = program.isAtLeast(5, 0) || program.stage == Stage::Compute ||
                        (program.globalFlags & ~kRefactoringAllowed) != 0;
  return {fourCc(extended ? "SHEX" : "SHDR"), out.finish()};
}

}  // namespace weft::shader
