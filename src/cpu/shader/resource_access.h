// Generates the instructions that read textures and buffers (§22.4), as calls to the texture unit.
#pragma once

#include "cpu/shader/register_file.h"

namespace weft::cpu {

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
  const shader::Program& program_;
  const ShaderInputs& inputs_;
  EarlyInstructions early_;
  std::vector<SampleSiteDesc> sites_;
  jit::Ptr<const StageBindings> bindings_;
  uint32_t width_;
};

}  // namespace weft::cpu
