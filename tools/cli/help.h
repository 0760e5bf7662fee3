// The text of --help.
#pragma once

#include "cli/command.h"

namespace weft::cli {

/// A command's usage and options or, for a group, the commands that it holds.
std::string helpText(const Command& command, std::span<const Command> all);

/// Lines that suit a terminal: `lead`, and from column `indent` the words of `text`.
std::string wrap(std::string_view lead, size_t indent, std::string_view text);

/// "weft" and the command's name.
std::string fullName(const Command& command);

}  // namespace weft::cli
