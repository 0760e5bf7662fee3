// Loading the modules in lib/weft.
#pragma once

#include <string>
#include <string_view>

namespace weft {

/// The address of a module's symbol. The module stays loaded. Throws ErrorCode::OutOfMemory or NotFound, in a
/// sentence that begins with `what`.
void* loadSymbol(const std::string& path, const char* symbol, std::string_view what);

}  // namespace weft
