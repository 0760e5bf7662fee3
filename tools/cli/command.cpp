// The list of commands, and the reading of options' values.
#include "cli/command.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/unicode.h"

namespace weft::cli {
namespace {

std::vector<Command (*)()>& registry() {
  static std::vector<Command (*)()> describers;
  return describers;
}

template <typename Number>
std::optional<Number> parseNumber(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

}  // namespace

std::optional<std::string> Arguments::text(std::string_view name) const {
  for (const auto& [option, value] : values_) {
    if (option == name) return value;
  }
  return std::nullopt;
}

std::vector<std::string> Arguments::list(std::string_view name) const {
  std::vector<std::string> all;
  for (const auto& [option, value] : values_) {
    if (option == name) all.push_back(value);
  }
  return all;
}

std::optional<uint32_t> Arguments::integer(std::string_view name, uint32_t lowest, uint32_t highest) const {
  const std::optional<std::string> value = text(name);
  if (!value) return std::nullopt;
  const std::optional<uint32_t> number = parseInteger(*value);
  if (number && *number >= lowest && *number <= highest) return number;
  throw UsageError(
      fmt::format("{} is \"{}\", but must be a whole number from {} to {}.", name, *value, lowest, highest));
}

std::optional<float> Arguments::real(std::string_view name, float lowest, float highest) const {
  const std::optional<std::string> value = text(name);
  if (!value) return std::nullopt;
  const std::optional<float> number =
      parseNumber<float>(std::string_view(*value).substr(value->starts_with('+')));
  if (number && *number >= lowest && *number <= highest) return number;
  throw UsageError(
      fmt::format("{} is \"{}\", but must be a number from {} to {}.", name, *value, lowest, highest));
}

std::optional<uint32_t> Arguments::choice(std::string_view name,
                                          std::span<const std::string_view> choices) const {
  const std::optional<std::string> value = text(name);
  if (!value) return std::nullopt;
  std::string listed;
  for (uint32_t index = 0; index < choices.size(); ++index) {
    if (choices[index] == lowerCase(*value)) return index;
    listed += fmt::format("{}{}", index == 0 ? "" : ", ", choices[index]);
  }
  throw UsageError(fmt::format("{} is \"{}\", but must be one of: {}.", name, *value, listed));
}

void Arguments::allowOneOf(std::initializer_list<std::string_view> names) const {
  std::string_view first;
  for (const std::string_view name : names) {
    if (!has(name)) continue;
    if (!first.empty())
      throw UsageError(fmt::format("{} and {} exclude each other. Give only one.", first, name));
    first = name;
  }
}

Registration::Registration(Command (*describe)()) { registry().push_back(describe); }

std::vector<Command> allCommands() {
  std::vector<Command> commands;
  for (const auto describe : registry()) {
    Command command = describe();
    const auto place = std::ranges::lower_bound(commands, command.name, {}, &Command::name);
    commands.insert(place, std::move(command));
  }
  return commands;
}

const Command& findCommand(std::span<const Command> all, std::vector<std::string>& words) {
  const Command* found = &all.front();
  while (!found->run && !words.empty()) {
    const std::string name = found->name.empty() ? words.front() : found->name + " " + words.front();
    const auto next = std::ranges::find(all, name, &Command::name);
    if (next == all.end()) break;
    found = &*next;
    words.erase(words.begin());
  }
  return *found;
}

std::optional<uint32_t> parseInteger(std::string_view text) { return parseNumber<uint32_t>(text); }

}  // namespace weft::cli
