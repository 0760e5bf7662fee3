// Preprocessed source as text.
#pragma once

#include "hlsl/options.h"

namespace weft::hlsl {

struct PreprocessedText {
  std::optional<std::string> text;  ///< Absent if the source has an error.
  std::string messages;
};

/// Keeps pragmas, and writes `#line` directives, so that the text compiles to the same program and messages.
/// Of the options, only the defines, the include handler and the budget matter.
PreprocessedText preprocessToText(const SourceFile& source, const Options& options);

}  // namespace weft::hlsl
