// Finds the command that the first words name, and runs it.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "cli/command.h"
#include "cli/help.h"
#include "cli/output.h"
#include "cli/parse.h"

namespace weft::cli {
namespace {

Command describeRoot() {
  return {.summary = "The tools of Weft, which is Direct3D for Linux.", .details = R"(Options:
  -h, --help            Show this text.
  --version             Show Weft's version.

The exit status is 0 for success, 1 if the work failed, and 2 if the command
line is wrong. WEFT_THREADS=N limits the threads; the default is one per core.
)"};
}

bool asksForHelp(const std::vector<std::string>& words) {
  const auto end = std::ranges::find(words, "--");
  return std::any_of(words.begin(), end,
                     [](const std::string& word) { return word == "--help" || word == "-h"; });
}

int dispatch(const Command& command, std::span<const Command> all, const std::vector<std::string>& words) {
  if (!command.run && !words.empty() && !words.front().starts_with('-')) {
    throw UsageError(fmt::format("There is no command \"{}\".", words.front()));
  }
  if (asksForHelp(words)) {
    fmt::print("{}", helpText(command, all));
    return kExitSuccess;
  }
  if (words.size() == 1 && words.front() == "--version") {
    fmt::print("weft {}\n", WEFT_VERSION);
    return kExitSuccess;
  }
  if (command.parsesItself) {
    Arguments arguments;
    for (const std::string& word : words) arguments.add(command.options[0].name, word);
    return command.run(arguments);
  }
  if (command.run) return command.run(parse(command, words));
  if (!words.empty()) throw UsageError(fmt::format("There is no option {}.", words.front()));
  std::fputs(helpText(command, all).c_str(), stderr);
  return kExitUsage;
}

int run(std::vector<std::string> words) {
  if (!words.empty() && words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  const std::vector<Command> all = allCommands();
  const Command& command = findCommand(all, words);
  return runAndReport(fullName(command), [&] { return dispatch(command, all, words); });
}

const Registration kRegistration(describeRoot);

}  // namespace
}  // namespace weft::cli

int main(int argc, char** argv) { return weft::cli::run({argv + std::min(argc, 1), argv + argc}); }
