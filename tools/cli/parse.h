// Matches a command line with a command's options.
#pragma once

#include "cli/command.h"

namespace weft::cli {

/// `words` are those after the command's name. Throws UsageError.
Arguments parse(const Command& command, const std::vector<std::string>& words);

}  // namespace weft::cli
