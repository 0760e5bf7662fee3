// What a subcommand declares about itself, and the arguments that it is then given.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weft::cli {

constexpr int kExitSuccess = 0;
constexpr int kExitFailure = 1;
constexpr int kExitUsage = 2;

/// A command line that is wrong whatever its files hold. It gives kExitUsage; other exceptions kExitFailure.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Option {
  /// "--output" for a flag. A name without dashes, such as "FILE", is positional.
  std::string name;
  std::string value;  ///< What the help calls a flag's value. Empty for a flag that takes none.
  std::string help;
  std::string shortName;  ///< Such as "-o".
  bool required = false;
  bool repeated = false;
  std::vector<std::string> choices;  ///< The values that completion offers.

  bool isPositional() const { return !name.starts_with('-'); }
  bool isNamed(std::string_view word) const { return word == name || (!word.empty() && word == shortName); }
  Option among(std::span<const std::string_view> values) && {
    choices.assign(values.begin(), values.end());
    return std::move(*this);
  }
};

/// The options that a command line gave, under Option::name. Readers throw UsageError for a wrong value.
class Arguments {
 public:
  void add(const std::string& name, const std::string& value) { values_.emplace_back(name, value); }

  bool has(std::string_view name) const { return text(name).has_value(); }
  std::optional<std::string> text(std::string_view name) const;
  std::vector<std::string> list(std::string_view name) const;
  std::optional<uint32_t> integer(std::string_view name, uint32_t lowest, uint32_t highest) const;
  std::optional<float> real(std::string_view name, float lowest, float highest) const;
  /// The value's place among `choices`, which are in lower case. The value may be in any.
  std::optional<uint32_t> choice(std::string_view name, std::span<const std::string_view> choices) const;
  /// Throws if more than one of these options was given.
  void allowOneOf(std::initializer_list<std::string_view> names) const;

 private:
  std::vector<std::pair<std::string, std::string>> values_;
};

struct Command {
  std::string name;  ///< The words after "weft", as in "texture info".
  std::string summary;
  std::vector<Option> options;
  std::string details;  ///< Examples and tables, printed as they are at the end of the help.
  /// Returns the exit status. Null for a word that only groups other commands.
  int (*run)(const Arguments&) = nullptr;
  bool takesCommandLine = false;  ///< Its positional words are another program's, and so follow "--".
  bool parsesItself = false;      ///< It is given every word as it is, as the values of its one option.
};

/// A subcommand's source adds it with `const cli::Registration kRegistration(describe);`.
struct Registration {
  explicit Registration(Command (*describe)());
};

/// Every registered command, in the order of their names.
std::vector<Command> allCommands();

/// Removes from `words` those that name one of `all` the commands, which it returns.
const Command& findCommand(std::span<const Command> all, std::vector<std::string>& words);

/// The whole of `text` as a decimal number.
std::optional<uint32_t> parseInteger(std::string_view text);

}  // namespace weft::cli
