// weft complete: what the shells' completion scripts ask, answered from what the commands declare.
#include <fmt/core.h>

#include <algorithm>

#include "cli/command.h"

namespace weft::cli {
namespace {

/// Prints the candidates that start with the word being typed.
class Offers {
 public:
  explicit Offers(std::string typed) : typed_(std::move(typed)) {}

  bool wantsFlags() const { return typed_.starts_with('-'); }

  void add(std::string_view word, std::string_view help) const {
    if (word.starts_with(typed_)) fmt::print("{}\t{}\n", word, help.substr(0, help.find(". ")));
  }

 private:
  std::string typed_;
};

void offerSubcommands(const Command& group, std::span<const Command> all, const Offers& offers) {
  const std::string prefix = group.name.empty() ? "" : group.name + " ";
  for (const Command& command : all) {
    if (command.name.size() <= prefix.size() || !command.name.starts_with(prefix)) continue;
    const std::string word = command.name.substr(prefix.size());
    if (word.find(' ') == std::string::npos) offers.add(word, command.summary);
  }
}

int complete(const Arguments& arguments) {
  std::vector<std::string> words = arguments.list("WORD");
  if (!words.empty() && words.front() == "--") words.erase(words.begin());
  const Offers offers(words.empty() ? "" : words.back());
  if (!words.empty()) words.pop_back();
  if (!words.empty() && words.front() == "help") words.erase(words.begin());

  const std::vector<Command> all = allCommands();
  const Command& command = findCommand(all, words);
  if (std::ranges::count(words, "--") != 0) return kExitSuccess;

  const auto awaiting = std::ranges::find_if(command.options, [&](const Option& option) {
    return !words.empty() && !option.value.empty() && option.isNamed(words.back());
  });
  if (awaiting != command.options.end()) {
    for (const std::string& choice : awaiting->choices) offers.add(choice, "");
  } else if (offers.wantsFlags()) {
    for (const Option& option : command.options) {
      if (!option.isPositional()) offers.add(option.name, option.help);
    }
    offers.add("--help", "Show the options and examples.");
    if (command.name.empty()) offers.add("--version", "Show Weft's version.");
  } else if (!command.run && words.empty()) {
    offerSubcommands(command, all, offers);
  }
  return kExitSuccess;
}

Command describe() {
  return {
      .name = "complete",
      .summary = "List what can come next, for a shell's completion.",
      .options = {{.name = "WORD",
                   .help = "The words after \"weft\", behind \"--\". The last is the one being typed, and "
                           "may be empty.",
                   .required = true,
                   .repeated = true}},
      .details = R"(Each line holds a word, a tab and a description. Where a file is expected,
there are none. The scripts for bash, zsh and fish are installed under share/.

Example:
  weft complete -- texture convert --mi
)",
      .run = complete,
      .takesCommandLine = true,
      .parsesItself = true};
}

const Registration kRegistration(describe);

}  // namespace
}  // namespace weft::cli
