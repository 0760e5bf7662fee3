// From the optimised intermediate form to a shader::Program.
#pragma once

#include "hlsl/bindings.h"
#include "hlsl/ir.h"
#include "hlsl/ports.h"

namespace weft::hlsl {

/// Checks what remains against the target, assigns every kind of register, and writes the instructions.
shader::Program emit(Graph& graph, const Target& target, Bindings& bindings, Ports& ports);

}  // namespace weft::hlsl
