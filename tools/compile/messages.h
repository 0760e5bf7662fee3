// The compiler's messages, with the source that they are about.
#pragma once

#include <span>
#include <string>

#include "hlsl/options.h"

namespace weft::compile {

/// Puts under each message the line that it points at in one of `files`, and a caret.
std::string withExcerpts(std::string_view messages, std::span<const hlsl::SourceFile> files);

}  // namespace weft::compile
