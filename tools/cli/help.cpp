// Lays out help from what commands declare.
#include "cli/help.h"

#include <fmt/core.h>

#include <algorithm>

namespace weft::cli {
namespace {

constexpr size_t kLineWidth = 80;
constexpr size_t kHelpColumn = 24;

std::string spelling(const Option& option, const std::string& name) {
  if (option.isPositional()) return option.repeated ? name + "..." : name;
  return option.value.empty() ? name : name + " " + option.value;
}

std::string groupHelp(const Command& group, std::span<const Command> all) {
  std::string text = fmt::format("Usage: {} COMMAND [ARGUMENT...]\n\nCommands:\n", fullName(group));
  const std::string prefix = group.name.empty() ? "" : group.name + " ";
  for (const Command& command : all) {
    if (command.run && command.name.starts_with(prefix)) {
      text += wrap("  " + command.name.substr(prefix.size()), kHelpColumn, command.summary);
    }
  }
  return text +
         fmt::format("\nRun \"{} COMMAND --help\" for a command's options and examples.\n", fullName(group));
}

std::string commandHelp(const Command& command) {
  std::string usage = "Usage: " + fullName(command) + (command.takesCommandLine ? " [OPTION...] --" : "");
  std::string options;
  for (const Option& option : command.options) {
    const bool hasShort = !option.shortName.empty();
    if (option.required) usage += " " + spelling(option, hasShort ? option.shortName : option.name);
    const std::string names = hasShort ? option.shortName + ", " + option.name : option.name;
    options += wrap("  " + spelling(option, names), kHelpColumn, option.help);
  }
  if (!command.takesCommandLine) usage += " [OPTION...]";
  return usage + "\n\n" + options + wrap("  -h, --help", kHelpColumn, "Show this text.");
}

}  // namespace

std::string helpText(const Command& command, std::span<const Command> all) {
  const std::string text =
      wrap("", 0, command.summary) + "\n" + (command.run ? commandHelp(command) : groupHelp(command, all));
  return command.details.empty() ? text : text + "\n" + command.details;
}

std::string wrap(std::string_view lead, size_t indent, std::string_view text) {
  std::string lines;
  std::string line(lead);
  if (!line.empty() && line.size() >= indent) lines = std::exchange(line, "") + "\n";
  line.resize(indent, ' ');
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    if (line.size() > indent && line.size() + 1 + word.size() > kLineWidth) {
      lines += std::exchange(line, std::string(indent, ' ')) + "\n";
    }
    if (line.size() > indent) line += ' ';
    line += word;
  }
  return lines + line + "\n";
}

std::string fullName(const Command& command) {
  return command.name.empty() ? "weft" : "weft " + command.name;
}

}  // namespace weft::cli
