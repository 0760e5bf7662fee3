// Generates the instructions that read textures and buffers (§22.4), as calls to the texture unit.
#pragma once

#include "cpu/shader/register_file.h"

namespace weft::cpu {

class ResourceAccess {
 public:
  ResourceAccess(const shader::Program& program, jit::Ptr<const StageBindings> bindings, uint32_t width)
      : program_(program), sites_(sampleSites(program)), bindings_(bindings), width_(width) {}

  /// The written components of the result, after the resource's swizzle.
  Register emit(const shader::Instruction& instruction, const RegisterFile& registers) const;

 private:
  const shader::Program& program_;
  std::vector<SampleSiteDesc> sites_;
  jit::Ptr<const StageBindings> bindings_;
  uint32_t width_;
};

}  // namespace weft::cpu
