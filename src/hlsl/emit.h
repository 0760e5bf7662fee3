// From the optimised intermediate form to a shader::Program.
#pragma once

#include <memory>

#include "hlsl/bindings.h"
#include "hlsl/ir.h"
#include "hlsl/ports.h"

namespace weft::hlsl {

/// The code of an entry point, or of one phase of a hull shader.
struct Routine {
  Ports ports;
  Location location;  ///< Of its function.
  std::unique_ptr<Graph> graph;
};

/// Checks what remains against the target, and records which ports and bindings it uses (uses.cpp).
void noteUses(Routine& routine, const Target& target, Bindings& bindings);

/// Writes `body`, which is `program` or one of its phases, once the bindings have their registers.
std::vector<CallSite> emit(Routine& routine, const Bindings& bindings, shader::Program& program,
                           shader::Body& body);

}  // namespace weft::hlsl
