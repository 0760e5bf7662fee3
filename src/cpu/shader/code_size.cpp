#include "cpu/shader/code_size.h"

#include <bit>
#include <map>

#include "base/error.h"
#include "cpu/shader/register_file.h"
#include "shader/registers.h"

namespace weft::cpu {
namespace {

using shader::Instruction;
using shader::Opcode;
using shader::Operand;
using Kind = FlowNode::Kind;

/// A load or a store for each lane and component.
constexpr uint64_t kGather = 256;
constexpr uint64_t kBranch = 32;
/// For each value that paths bring to a meeting point, and each of those paths.
constexpr uint64_t kArrival = 8;
/// LLVM's time grows with the square of the number of constructs too. This many pairs of them take as long as
/// one instruction.
constexpr uint64_t kPairsOfConstructs = 32;

uint64_t sizeOfComponent(Opcode opcode) {
  using enum Opcode;
  switch (opcode) {
    case UDiv: return 192;
    case SinCos: return 64;
    case Exp:
    case Log:
    case F16toF32:
    case F32toF16:
    case Msad: return 32;
    case FtoI:
    case FtoU:
    case IMul:
    case UMul:
    case UBfe:
    case IBfe:
    case Bfi:
    case BfRev:
    case CountBits:
    case FirstBitHi:
    case FirstBitLo:
    case FirstBitSHi: return 12;
    default: return shader::info(opcode).has(shader::kDouble) ? 16 : 3;
  }
}

uint64_t sizeOfOperand(const Operand& operand) {
  using enum shader::RegisterType;
  uint64_t size = operand.type == Temp ? 0 : 4 * operand.indexCount;
  // Constants are loaded a whole vector for each lane.
  const bool isConstant = operand.type == ConstantBuffer || operand.type == ImmediateConstantBuffer;
  for (const shader::Index& index : operand.index) {
    if (index.relative) size += (isConstant ? kGather / 2 : 2 * kGather) + sizeOfOperand(*index.relative);
  }
  return size;
}

class Measurer {
 public:
  explicit Measurer(const shader::Body& body) : body_(body) {}

  uint64_t measure(const FlowNodes& nodes) {
    uint64_t size = 0;
    for (const FlowNode& node : nodes) {
      if (node.instruction != nullptr) size += codeSize(body_, *node.instruction);
      if (node.kind == Kind::Instruction) continue;
      if (node.kind == Kind::Block) written_[node.block] = node.written.size();
      const size_t carried = node.kind == Kind::Exit ? written_[node.block] : 2 * node.written.size();
      // Any temporary may have to be given a place on both sides of a branch.
      if (node.kind != Kind::Block && node.kind != Kind::Exit) size += uint64_t{4} * body_.tempCount;
      size += kBranch + 2 * constructCount_++ / kPairsOfConstructs + kArrival * carried + measure(node.body) +
              measure(node.otherwise);
    }
    return size;
  }

 private:
  const shader::Body& body_;
  uint64_t constructCount_ = 0;
  std::map<uint32_t, size_t> written_;  ///< By block.
};

}  // namespace

uint64_t codeSize(const shader::Body& body, const Instruction& instruction) {
  const shader::OpcodeInfo& row = shader::info(instruction.opcode);
  uint64_t size = 1;
  uint8_t written = 0;
  for (const Operand& operand : instruction.src) size += sizeOfOperand(operand);
  for (const Operand& operand : instruction.dst) {
    size += sizeOfOperand(operand);
    written |= operand.mask;
  }
  if (row.has(shader::kGeometryOnly)) return size + 2 * kGather;
  if (evaluatesInput(row.opcode))
    return size + kGather * (instruction.src[0].element().relative ? body.inputs.size() : 1);
  if (row.has(shader::kUnordered) || row.opcode == Opcode::LdRaw || row.opcode == Opcode::LdStructured)
    return size + kGather;
  if (row.has(shader::kReadsResource) || row.has(shader::kMultisample)) return size + 2 * kBranch;
  return size + std::popcount(written) * sizeOfComponent(row.opcode);
}

uint64_t codeSize(const shader::Body& body, std::span<const FlowNodes> regions) {
  Measurer measurer(body);
  uint64_t size = 0;
  for (const FlowNodes& nodes : regions) size += measurer.measure(nodes);
  return size;
}

uint32_t arrayRegisters(const shader::Body& body) {
  uint32_t floats = 0;
  for (const shader::IndexableTemp& array : body.indexableTemps)
    floats += RegisterArray::floatCount(array.count, 1);
  return floats / 4;
}

void checkCodeSize(uint64_t size) {
  if (size > kMaxCodeSize)
    failNotImplemented(
        fmt::format("shaders that make more than {} operations of machine code", kMaxCodeSize));
}

void checkSize(const shader::Program& program) {
  // Code that cannot run makes none, but has sites and takes time all the same.
  uint64_t listed = 0;
  uint64_t registers = 0;
  for (const shader::Body* body : shader::bodies(program)) {
    for (const Instruction& instruction : body->instructions) listed += codeSize(*body, instruction);
    registers += arrayRegisters(*body);
  }
  checkCodeSize(listed);
  if (registers > kMaxArrayRegisters) {
    failNotImplemented(
        fmt::format("shaders with more than {} indexable temporaries, counting two more for each array",
                    kMaxArrayRegisters));
  }
  uint64_t generated = 0;
  for (const shader::Body* body : shader::bodies(program)) {
    const FlowTree tree(*body);
    generated += codeSize(*body, {&tree.nodes, 1});
    checkCodeSize(generated);
  }
}

}  // namespace weft::cpu
