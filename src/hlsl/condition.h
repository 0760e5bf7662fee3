// The expression of an `#if` or an `#elif`.
#pragma once

#include <span>

#include "hlsl/lexer.h"

namespace weft::hlsl {

/// Whether it holds. Its macros and `defined` operators have been replaced. Throws CompileError.
bool evaluateCondition(std::span<const Token> tokens, const Location& location);

}  // namespace weft::hlsl
