// Finds the samples that can be taken early, and generates them.
#include "cpu/shader/early_samples.h"

#include <algorithm>
#include <set>

#include "cpu/shader/code_size.h"
#include "cpu/shader/flow_tree.h"
#include "cpu/shader/resource_access.h"
#include "shader/registers.h"

namespace weft::cpu {
namespace {

using shader::Instruction;
using shader::Opcode;
using shader::Operand;
using shader::RegisterType;

/// Each keeps up to 16 KiB of operands and results on the stack, and usually 6.
constexpr size_t kMaxEarlySamples = 16;
/// The code before the last early sample, and the indexable temporaries, exist twice.
constexpr uint64_t kMaxRepeatedSize = 2 * kLongBlock;
constexpr uint32_t kMaxRepeatedRegisters = 256;

/// Whether running an instruction twice is harmless, and needs only the registers.
bool isRepeatable(Opcode opcode) { return !accessesResource(opcode) && !evaluatesInput(opcode); }

/// The registers that hold something derived from a resource, or if `ofInputs` is set, also from an input.
class Dependents {
 public:
  explicit Dependents(bool ofInputs) : ofInputs_(ofInputs) {}

  bool choosesDescriptorsOf(const Instruction& instruction) const {
    return std::ranges::any_of(instruction.src, [&](const Operand& each) {
      return (each.type == RegisterType::Resource || each.type == RegisterType::Sampler) && isInIndex(each);
    });
  }

  bool isReadBy(const Instruction& instruction) const {
    return std::ranges::any_of(instruction.src, [&](const Operand& each) { return isIn(each); }) ||
           std::ranges::any_of(instruction.dst, [&](const Operand& each) { return isInIndex(each); });
  }

  void follow(const Instruction& instruction) {
    const bool dependent = isReadBy(instruction) || !isRepeatable(instruction.opcode);
    for (const Operand& destination : instruction.dst) write(destination, dependent);
  }

 private:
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

  bool isInIndex(const Operand& operand) const {
    return std::ranges::any_of(
        operand.index, [&](const shader::Index& index) { return index.relative && isIn(*index.relative); });
  }

  bool isIn(const Operand& source) const {
    if (isInIndex(source) || (source.type == RegisterType::IndexableTemp && arrays_)) return true;
    if (ofInputs_ && shader::info(source.type).role == shader::RegisterInfo::Role::Input) return true;
    return source.type == RegisterType::Temp && std::ranges::any_of(source.swizzle, [&](uint32_t c) {
             return temps_.contains({source.reg(), c});
           });
  }

  bool ofInputs_;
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
  if (arrayRegisters(program) > kMaxRepeatedRegisters) return early;
  Dependents dependents(false), varying(true);
  uint64_t size = 0;
  for (const Instruction& instruction : program.instructions) {
    const shader::OpcodeInfo& row = shader::info(instruction.opcode);
    size += codeSize(program, instruction);
    if (row.has(shader::kFlow) || early.size() == kMaxEarlySamples || size > kMaxRepeatedSize) break;
    if (filters(instruction.opcode) && !dependents.isReadBy(instruction) &&
        !varying.choosesDescriptorsOf(instruction))
      early.push_back(&instruction);
    dependents.follow(instruction);
    varying.follow(instruction);
  }
  return early;
}

EarlySamples::EarlySamples(const shader::Program& program, jit::Ptr<const StageBindings> bindings,
                           uint32_t width)
    : program_(program), bindings_(bindings), width_(width), instructions_(findEarlySamples(program)) {
  for (const Instruction* instruction : instructions_) {
    batches_.emplace_back(siteOf(program, *instruction, instructions_).op, width);
    indices_.push_back({{{1, 0U}, {1, 0U}}});
  }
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
      const SiteIndices indices = readIndices(program_, *each, registers);
      const auto& [resource, sampler] = indices_[batch - batches_.data()];
      resource.set(indices.resource[0]);
      sampler.set(indices.sampler[0]);
    } else if (!each->dst.empty() && isRepeatable(each->opcode)) {
      emitInstruction(*each, registers, resources);
    }
  }
}

void EarlySamples::run(jit::Int count) const {
  const std::vector<SampleSiteDesc> sites = sampleSites(program_, instructions_);
  for (size_t i = 0; i < batches_.size(); ++i) {
    const auto site = std::ranges::find(sites, siteOf(program_, *instructions_[i], instructions_));
    withSite(bindings_, *site, site - sites.begin(), {indices_[i][0].get(), indices_[i][1].get()},
             [&](jit::Ptr<const texture::SampleSite> bound) { batches_[i].run(bound, count); });
  }
}

const texture::SampleBatch* EarlySamples::batchOf(const Instruction& instruction) const {
  const auto found = std::ranges::find(instructions_, &instruction);
  return found == instructions_.end() ? nullptr : &batches_[found - instructions_.begin()];
}

}  // namespace weft::cpu
