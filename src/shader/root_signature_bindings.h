// Whether a root signature serves a shader.
#pragma once

#include "shader/program.h"
#include "shader/root_signature.h"

namespace weft::shader {

/// Throws an Error that names the first of the program's bindings that the signature does not show to its
/// stage.
void verifyBindings(const RootSignature& signature, const Program& program);

}  // namespace weft::shader
