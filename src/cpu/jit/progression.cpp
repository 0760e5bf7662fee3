// Follows a vector back through the integer instructions that made it.
#include "cpu/jit/progression.h"

#include "cpu/jit/builder.h"

namespace weft::cpu::jit {
namespace {

/// Bounds the time that one question takes.
constexpr uint32_t kMaxVisits = 128;

struct Line {
  UInt first;
  uint32_t step = 0;
};

std::optional<uint32_t> constantOf(Handle scalar) {
  if (scalar == nullptr || LLVMIsAConstantInt(scalar) == nullptr) return std::nullopt;
  return static_cast<uint32_t>(LLVMConstIntGetZExtValue(scalar));
}

std::optional<Line> lineOfConstant(Handle vector) {
  const UInt words = UInt::wrap(ir::bitCast(vector, Element::Int32));
  const auto lane = [&](uint32_t i) { return constantOf(LLVMGetAggregateElement(words.handle(), i)); };
  if (!lane(0) || !lane(1)) return std::nullopt;
  const uint32_t step = *lane(1) - *lane(0);
  for (uint32_t i = 2; i < words.lanes(); ++i) {
    if (lane(i) != *lane(0) + i * step) return std::nullopt;
  }
  return Line{*lane(0), step};
}

/// What splat() generates.
std::optional<Line> lineOfShuffle(Handle shuffle) {
  for (unsigned lane = 0; lane < LLVMGetNumMaskElements(shuffle); ++lane) {
    if (LLVMGetMaskValue(shuffle, lane) != 0) return std::nullopt;
  }
  Handle source = LLVMGetOperand(shuffle, 0);
  if (LLVMIsAInsertElementInst(source) == nullptr || constantOf(LLVMGetOperand(source, 2)) != 0U)
    return std::nullopt;
  return Line{UInt::wrap(ir::bitCast(LLVMGetOperand(source, 1), Element::Int32))};
}

std::optional<Line> combine(LLVMOpcode opcode, Line a, Line b) {
  if (opcode == LLVMAdd) return Line{a.first + b.first, a.step + b.step};
  if (opcode == LLVMSub) return Line{a.first - b.first, a.step - b.step};
  if (opcode != LLVMShl && a.step == 0) std::swap(a, b);
  const std::optional<uint32_t> constant = constantOf(b.first.handle());
  if (b.step != 0 || (a.step != 0 && !constant)) return std::nullopt;
  const uint32_t known = constant.value_or(0);
  if (opcode == LLVMMul) return Line{a.first * b.first, a.step * known};
  if (opcode == LLVMShl) return Line{a.first << b.first, a.step << (known % 32)};
  // Steps leave the bits below their lowest alone, so those may be cleared.
  const uint32_t lowestBit = a.step & (0 - a.step);
  if (a.step != 0 && ~known >= lowestBit) return std::nullopt;
  return Line{a.first & b.first, a.step};
}

std::optional<Line> lineOf(Handle vector, uint32_t lanes, uint32_t& visits) {
  if (++visits > kMaxVisits || ir::typeOf(vector).lanes != lanes) return std::nullopt;
  if (LLVMIsConstant(vector) != 0) return lineOfConstant(vector);
  if (LLVMIsAInstruction(vector) == nullptr) return std::nullopt;
  const auto operand = [&](unsigned n) { return lineOf(LLVMGetOperand(vector, n), lanes, visits); };
  switch (const LLVMOpcode opcode = LLVMGetInstructionOpcode(vector)) {
    case LLVMBitCast: return operand(0);
    case LLVMShuffleVector: return lineOfShuffle(vector);
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
    case LLVMShl:
    case LLVMAnd: {
      const std::optional<Line> a = operand(0);
      const std::optional<Line> b = a ? operand(1) : std::nullopt;
      return b ? combine(opcode, *a, *b) : std::nullopt;
    }
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<Progression> asProgression(UInt vector, uint32_t step) {
  if (vector.isScalar()) return std::nullopt;
  uint32_t visits = 0;
  if (const std::optional<Line> line = lineOf(vector.handle(), vector.lanes(), visits))
    return line->step == step ? std::optional(Progression{line->first, true}) : std::nullopt;
  if (LLVMIsConstant(vector.handle()) != 0) return std::nullopt;
  const UInt first = vector[0];
  return Progression{first, all(vector == first + as<UInt>(laneIndices(vector.lanes())) * step)};
}

}  // namespace weft::cpu::jit
