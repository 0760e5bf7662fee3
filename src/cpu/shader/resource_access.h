// Generates the instructions on textures, buffers and shared memory: finds what each is bound to, and calls
// the texture unit for those that need it (§22.4).
#pragma once

#include <functional>

#include "cpu/shader/register_file.h"

namespace weft::cpu {

/// Whether ResourceAccess generates the instruction.
bool accessesResource(shader::Opcode opcode);
/// Whether it reads without filtering. Such an instruction gives scalars if all its operands are uniform.
bool isPlainRead(shader::Opcode opcode);

/// The registers that an instruction names, each counted from the first of its declaration.
struct SiteIndices {
  jit::UInt resource = 0;
  jit::UInt sampler = 0;
};

SiteIndices readIndices(const shader::Program& program, const shader::Instruction& instruction,
                        const RegisterFile& registers);

/// Generates `use` of what sampleSites()[number] is bound to. The indices are scalars. It is skipped if an
/// indexed site cannot be bound, which fails the pass.
void withSite(jit::Ptr<const StageBindings> bindings, const SampleSiteDesc& site, uint32_t number,
              const SiteIndices& indices,
              const std::function<void(jit::Ptr<const texture::SampleSite>)>& use);

SampleSiteDesc siteOf(const shader::Program& program, const shader::Instruction& instruction,
                      EarlyInstructions early);
texture::SampleOperands readOperands(const shader::Instruction& instruction, const texture::SampleOp& op,
                                     const RegisterFile& registers);

class ResourceAccess {
 public:
  ResourceAccess(const shader::Program& program, jit::Ptr<const StageBindings> bindings,
                 const ShaderInputs& inputs, uint32_t width);

  /// The written components of the result, after the resource's swizzle.
  Register emit(const shader::Instruction& instruction, const RegisterFile& registers) const;

 private:
  /// The result before the swizzle.
  texture::Color access(const shader::Instruction& instruction, const SampleSiteDesc& site,
                        const RegisterFile& registers) const;
  void synchronise(const shader::Instruction& instruction) const;
  texture::Color querySamples(const shader::Instruction& instruction, const RegisterFile& registers) const;

  const shader::Program& program_;
  const ShaderInputs& inputs_;
  EarlyInstructions early_;
  std::vector<SampleSiteDesc> sites_;
  jit::Ptr<const StageBindings> bindings_;
  uint32_t width_;
};

}  // namespace weft::cpu
