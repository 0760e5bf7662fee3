// An entry point's inputs and outputs: semantics, and their packing into registers.
#pragma once

#include "hlsl/ast.h"
#include "hlsl/target.h"

namespace weft::hlsl {

/// One element of a signature.
struct Port {
  shader::SignatureElement element;
  shader::RegisterType registerType = shader::RegisterType::Input;
  shader::Interpolation interpolation = shader::Interpolation::Undefined;
  Base base = Base::Float;
  const Variable* parameter = nullptr;  ///< Null for the return value.
  std::vector<uint32_t> components;     ///< Those of the parameter that it carries.
  /// Further parameters that name the same input semantic, with their components.
  std::vector<std::pair<const Variable*, std::vector<uint32_t>>> readers;
  uint8_t first = 0;  ///< Its first component in the register.
  bool startsRegister = false;
  Location location;
};

struct Ports {
  /// `legacySemantics` reads POSITION, VPOS, COLOR and DEPTH as Direct3D 9 did.
  Ports(const Function& entry, const Target& target, bool legacySemantics);

  /// Adds signatures and declarations, once each element's `usedMask` is known.
  void declare(shader::Program& program) const;

  std::vector<Port> inputs;
  std::vector<Port> outputs;
};

}  // namespace weft::hlsl
