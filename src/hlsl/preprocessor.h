// The C preprocessor, with HLSL's pragmas.
#pragma once

#include "hlsl/lexer.h"
#include "hlsl/options.h"

namespace weft::hlsl {

/// The tokens of `source` after directives and macros, closed by an End token. Throws CompileError.
std::vector<Token> preprocess(const SourceFile& source, const Options& options, StringPool& pool,
                              Warnings& warnings);

/// As preprocess(), but each `#pragma` that the compiler needs stays, as one token.
std::vector<Token> preprocessKeepingPragmas(const SourceFile& source, const Options& options,
                                            StringPool& pool, Warnings& warnings);
inline bool isPragma(const Token& token) { return token.text.starts_with("#pragma"); }

/// What the macro `name` expands to at the end of `source`. Throws CompileError, also if there is none.
std::vector<Token> expandMacro(std::string_view name, const SourceFile& source, const Options& options,
                               StringPool& pool, Warnings& warnings);

}  // namespace weft::hlsl
