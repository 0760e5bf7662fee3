// The HLSL that a program compiled from memory, kept for the inspector and otherwise not at all. Thread-safe.
#pragma once

#include <string>

#include "base/hash.h"

namespace weft::debug {

bool sourcesAreKept();

/// `bytecode` is the hash of what the text compiled to. Past 64 MiB in all, no more is kept.
void keepSource(const Hash& bytecode, const std::string& file, const std::string& text);

/// Empty if it was not kept.
std::string sourceOf(const Hash& bytecode, const std::string& file);

}  // namespace weft::debug
