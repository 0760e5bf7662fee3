// The compiler's errors and warnings, numbered and formatted as FXC's are.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>

namespace weft::hlsl {

struct Location {
  std::string_view file;
  uint32_t line = 0;  ///< From 1; 0 when the message is about the whole file.
  uint32_t column = 0;
};

/// The X number of a message. Build scripts and `#pragma warning` know them by number.
enum class Code {
  Unterminated = 1005,
  UnbalancedConditional = 1018,
  BadCondition = 1500,
  BadDirective = 1504,
  IncludeNotFound = 1507,
  MacroArguments = 1516,
  MacroRedefined = 1519,
  ErrorDirective = 1503,
  Syntax = 3000,
  Redefinition = 3003,
  Undeclared = 3004,
  NotAFunction = 3005,
  MissingInitialiser = 3012,
  NoOverload = 3013,
  ConstructorArguments = 3014,
  Conversion = 3017,
  BadSubscript = 3018,
  ScalarExpected = 3019,
  TypeMismatch = 3020,
  NumericExpected = 3022,
  NotAssignable = 3025,
  VoidVariable = 3038,
  BadDimension = 3052,
  NotLiteral = 3058,
  BadArraySize = 3059,
  AmbiguousCall = 3067,
  ReturnValue = 3079,
  IntegerExpected = 3082,
  NotIndexable = 3121,
  WarningsAreErrors = 3129,
  Truncation = 3206,
  Recursion = 3500,
  EntryNotFound = 3501,
  MissingInputSemantic = 3502,
  MissingOutputSemantic = 3503,
  IndexOutOfBounds = 3504,
  BadTarget = 3506,
  MissingReturn = 3507,
  MissingBody = 3510,
  ObjectNotLiteral = 3512,
  MisplacedJump = 3518,
  BadBinding = 3530,
  BadCase = 3533,
  EndlessLoop = 3696,
  OverlappingRegisters = 4500,
  BadSemantic = 4502,
  LimitExceeded = 4505,
  WrongProfile = 4532,
  BadRootSignature = 4612,
  InvalidBytecode = 8000,  ///< A fault in the compiler: the validator refuses what it made.
  NotImplemented = 9000,   ///< Weft's own: legal HLSL that it cannot compile.
};

/// Ends the compilation. `what()` is the line to show.
class CompileError : public std::runtime_error {
 public:
  CompileError(const Location& location, Code code, std::string_view message);
  Code code() const { return code_; }

 private:
  Code code_;
};

[[noreturn]] void throwCompileError(const Location& location, Code code, fmt::string_view format,
                                    fmt::format_args args);

template <typename... Args>
[[noreturn]] void error(const Location& location, Code code, fmt::format_string<Args...> format,
                        Args&&... args) {
  throwCompileError(location, code, format, fmt::make_format_args(args...));
}

[[noreturn]] void notImplemented(const Location& location, std::string_view feature);

/// Reports a name of more than kMaxNameLength bytes.
void checkNameLength(std::string_view name, const Location& location);

/// Collects the first kMaxWarnings warnings, each once.
class Warnings {
 public:
  void add(const Location& location, Code code, std::string_view message);
  void disable(int number) { disabled_.insert(number); }
  const std::string& text() const { return text_; }

 private:
  std::set<int> disabled_;
  std::set<std::string> seen_;
  std::string text_;
};

/// Counts one level of recursion for as long as it lives, so that no input can overflow the stack.
class NestingGuard {
 public:
  NestingGuard(uint32_t& depth, uint32_t limit, const Location& location, std::string_view what);
  ~NestingGuard() { --depth_; }
  NestingGuard(const NestingGuard&) = delete;
  NestingGuard& operator=(const NestingGuard&) = delete;

 private:
  uint32_t& depth_;
};

}  // namespace weft::hlsl
