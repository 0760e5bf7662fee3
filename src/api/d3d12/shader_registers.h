// The registers that shaders declare, against root signatures.
#pragma once

#include "api/d3d12/root_signature.h"
#include "core/pipeline.h"

namespace weft::d3d12 {

/// Throws Error, saying why, unless the stage can reach each of its registers through the root signature.
void checkRegisters(const RootLayout& layout, const shader::Program& program);

/// A register that a shader uses: a declaration, or an element that it names in an array.
struct UsedRegister {
  shader::Stage stage;
  core::DescriptorKind kind;
  core::BindingLocation location;
  /// It stands for an array that is indexed at run time, so nobody knows which descriptors are read.
  bool indexed = false;
  /// Only a branch reads it, so a program may well give it nothing.
  bool optional = false;
  std::string description;  ///< Such as "the pixel shader's t0 ('bricks')".
};

std::vector<UsedRegister> usedRegisters(const core::Pipeline& pipeline);

}  // namespace weft::d3d12
