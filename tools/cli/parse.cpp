// The one source that includes CLI11, which takes long to compile.
#include "cli/parse.h"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace weft::cli {
namespace {

CLI::Option* declare(CLI::App& app, const Option& option) {
  const std::string names = option.shortName.empty() ? option.name : option.shortName + "," + option.name;
  if (option.value.empty()) return app.add_flag(names)->disable_flag_override();
  return app.add_option(names)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

/// The words that are no flag's. CLI11's own positionals would split a file named "[a,b]" in two.
std::vector<std::string> positionals(const CLI::App& app) {
  std::vector<std::string> words;
  bool flagsEnded = false;
  for (const std::string& word : app.remaining()) {
    if (flagsEnded || !word.starts_with('-')) {
      words.push_back(word);
    } else if (word == "--") {
      flagsEnded = true;
    } else {
      throw UsageError(fmt::format("There is no option {}.", word));
    }
  }
  return words;
}

}  // namespace

Arguments parse(const Command& command, const std::vector<std::string>& words) {
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  std::vector<CLI::Option*> declared;
  declared.reserve(command.options.size());
  for (const Option& option : command.options)
    declared.push_back(option.isPositional() ? nullptr : declare(app, option));
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::Error& error) {
    throw UsageError(fmt::format("{}.", error.what()));
  }

  const std::vector<std::string> loose = positionals(app);
  auto next = loose.begin();
  Arguments arguments;
  for (size_t index = 0; index < declared.size(); ++index) {
    const Option& option = command.options[index];
    std::vector<std::string> values = declared[index] ? declared[index]->results() : CLI::results_t();
    while (option.isPositional() && next != loose.end() && (option.repeated || values.empty()))
      values.push_back(*next++);
    if (option.required && values.empty()) throw UsageError(fmt::format("{} is missing.", option.name));
    if (!option.repeated && !option.value.empty() && values.size() > 1) {
      throw UsageError(fmt::format("{} is given {} times, but takes one value.", option.name, values.size()));
    }
    for (const std::string& value : values) arguments.add(option.name, value);
  }
  if (next != loose.end()) throw UsageError(fmt::format("The argument \"{}\" is one too many.", *next));
  return arguments;
}

}  // namespace weft::cli
