// Finds the samples that can be taken early, and generates them.
#include "cpu/shader/early_samples.h"

#include <algorithm>
#include <set>

#include "cpu/shader/flow_tree.h"
#include "cpu/shader/resource_access.h"

namespace weft::cpu {
namespace {

using shader::Instruction;
using shader::Opcode;
using shader::Operand;
using shader::RegisterType;

/// More would push the texels out of the first-level cache with operands and results.
constexpr size_t kMaxEarlySamples = 8;

/// The registers that hold something derived from a resource.
class Dependents {
 public:
  bool isReadBy(const Instruction& instruction) const {
    return std::ranges::any_of(instruction.src, [&](const Operand& each) { return isIn(each); }) ||
           std::ranges::any_of(instruction.dst, [&](const Operand& each) { return isInIndex(each); });
  }

  void write(const Operand& destination, bool dependent) {
    if (destination.type == RegisterType::IndexableTemp) arrays_ |= dependent;
    for (uint32_t c = 0; c < 4 && destination.type == RegisterType::Temp; ++c) {
      if (!destination.writes(c)) continue;
      if (dependent) {
        temps_.emplace(destination.reg(), c);
      } else {
        temps_.erase({destination.reg(), c});
      }
    }
  }

 private:
  bool isInIndex(const Operand& operand) const {
    return std::ranges::any_of(
        operand.index, [&](const shader::Index& index) { return index.relative && isIn(*index.relative); });
  }

  bool isIn(const Operand& source) const {
    if (isInIndex(source) || (source.type == RegisterType::IndexableTemp && arrays_)) return true;
    return source.type == RegisterType::Temp && std::ranges::any_of(source.swizzle, [&](uint32_t c) {
             return temps_.contains({source.reg(), c});
           });
  }

  std::set<std::pair<uint32_t, uint32_t>> temps_;  ///< Register and component.
  bool arrays_ = false;                            ///< All indexable arrays count as one.
};

bool filters(Opcode opcode) {
  using enum Opcode;
  return opcode == Sample || opcode == SampleB || opcode == SampleL || opcode == SampleD ||
         opcode == SampleC || opcode == SampleCLz;
}

}  // namespace

std::vector<const Instruction*> findEarlySamples(const shader::Program& program) {
  std::vector<const Instruction*> early;
  Dependents dependents;
  for (const Instruction& instruction : program.instructions) {
    const shader::OpcodeInfo& row = shader::info(instruction.opcode);
    if (row.has(shader::kFlow) || instruction.opcode == Opcode::Discard || early.size() == kMaxEarlySamples)
      break;
    const bool dependent = dependents.isReadBy(instruction);
    if (!dependent && filters(instruction.opcode)) early.push_back(&instruction);
    for (const Operand& destination : instruction.dst)
      dependents.write(destination, dependent || row.has(shader::kReadsResource));
  }
  return early;
}

EarlySamples::EarlySamples(const shader::Program& program, jit::Ptr<const StageBindings> bindings,
                           uint32_t width)
    : program_(program), bindings_(bindings), width_(width), instructions_(findEarlySamples(program)) {
  for (const Instruction* instruction : instructions_)
    batches_.emplace_back(siteOf(program, *instruction, instructions_).op, width);
}

void EarlySamples::collect(jit::Int vector, const ShaderInputs& inputs) const {
  if (instructions_.empty()) return;
  const FlowTree tree(program_);
  RegisterFile registers(program_, tree.slots, bindings_, inputs, width_);
  const ResourceAccess resources(program_, bindings_, inputs, width_);
  // What is skipped leaves stale values in registers, which no early sample reads.
  for (const Instruction* each = program_.instructions.data(); each <= instructions_.back(); ++each) {
    if (const texture::SampleBatch* batch = batchOf(*each)) {
      batch->setOperands(vector, readOperands(*each, siteOf(program_, *each, instructions_).op, registers));
    } else if (!each->dst.empty() && !shader::info(each->opcode).has(shader::kReadsResource)) {
      emitInstruction(*each, registers, resources);
    }
  }
}

void EarlySamples::run(jit::Int count) const {
  const std::vector<SampleSiteDesc> sites = sampleSites(program_, instructions_);
  for (size_t i = 0; i < batches_.size(); ++i) {
    const auto site = std::ranges::find(sites, siteOf(program_, *instructions_[i], instructions_));
    batches_[i].run(bindings_[&StageBindings::sites].load() + (site - sites.begin()), count);
  }
}

const texture::SampleBatch* EarlySamples::batchOf(const Instruction& instruction) const {
  const auto found = std::ranges::find(instructions_, &instruction);
  return found == instructions_.end() ? nullptr : &batches_[found - instructions_.begin()];
}

}  // namespace weft::cpu
