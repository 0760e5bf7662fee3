// Writing a command's output files.
#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace weft::cli {

/// Leaves the whole new file or what was there before, even if the user interrupts. Throws FileError.
void writeOutput(const std::string& path, std::span<const std::byte> bytes);

}  // namespace weft::cli
