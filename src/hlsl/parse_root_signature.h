// The language in which HLSL spells a root signature.
#pragma once

#include <span>

#include "hlsl/lexer.h"
#include "shader/root_signature.h"

namespace weft::hlsl {

/// The valid signature that adjacent string literals describe. Throws CompileError, at `location`.
shader::RootSignature parseRootSignature(std::span<const Token> strings, shader::RootSignatureVersion version,
                                         const Location& location);

}  // namespace weft::hlsl
