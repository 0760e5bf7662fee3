// An entry point's inputs and outputs: semantics, and their packing into registers.
#pragma once

#include "hlsl/ast.h"
#include "hlsl/stage_layout.h"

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
  bool ofClipPlanes = false;  ///< `components` number the layout's planes, whose distances it carries.
  bool isSignOfFace = false;  ///< Direct3D 9's VFACE: 1 for the front, and -1 for the back.
  Location location;
  /// Which of the program's signatures lists it; null if none does.
  shader::Signature shader::Program::* signature = nullptr;
  shader::SystemValue declaredValue = shader::SystemValue::None;
  /// If the parameter is an array of vertices or control points: how many. `components` are the first one's.
  uint32_t vertices = 0;
};

struct Ports {
  Ports(const Function& entry, const Target& target, const StageLayout& layout);
  /// Those of a hull shader's patch constant function, whose control points lie where the entry point has
  /// them.
  Ports(const Ports& entry, const Target& target, const StageLayout& layout);

  /// Adds signatures and declarations, once each element's `usedMask` is known.
  void declare(shader::Program& program, shader::Body& body) const;
  /// One more than the last render target that is written.
  uint32_t renderTargetCount() const;

  bool writesVertices = false;  ///< The outputs are written again for each vertex that is emitted.
  std::vector<Port> inputs;
  std::vector<Port> outputs;
};

}  // namespace weft::hlsl
