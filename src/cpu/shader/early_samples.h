// Takes a pixel shader's first samples for many vectors at once, before the shader itself runs on any of
// them.
//
// Most samples read at coordinates that need no other sample. Done ahead, in batches, they overlap one
// another instead of stalling the shader. The arithmetic behind their operands is generated twice, and dead
// code removal leaves each copy only what it needs.
#pragma once

#include <span>

#include "cpu/shader/emitter.h"

namespace weft::cpu {

/// The samples before any control flow whose operands depend on no resource, and whose descriptors are the
/// same for the whole draw, in program order.
std::vector<const shader::Instruction*> findEarlySamples(const shader::Program& program);

class EarlySamples {
 public:
  EarlySamples(const shader::Program& program, jit::Ptr<const StageBindings> bindings, uint32_t width);

  std::span<const shader::Instruction* const> instructions() const { return instructions_; }

  /// Generates the operands of one vector of a batch; then the samples of the batch's first `count` vectors.
  void collect(jit::Int vector, const ShaderInputs& inputs) const;
  void run(jit::Int count) const;

  /// Null for an instruction that is not early.
  const texture::SampleBatch* batchOf(const shader::Instruction& instruction) const;

 private:
  const shader::Program& program_;
  jit::Ptr<const StageBindings> bindings_;
  uint32_t width_;
  std::vector<const shader::Instruction*> instructions_;
  std::vector<texture::SampleBatch> batches_;
  /// The resource's and the sampler's index for each batch.
  std::vector<std::array<jit::Variable<uint32_t>, 2>> indices_;
};

}  // namespace weft::cpu
