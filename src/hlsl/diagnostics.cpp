// Formats the compiler's messages.
#include "hlsl/diagnostics.h"

#include "hlsl/budget.h"
#include "hlsl/limits.h"

namespace weft::hlsl {
namespace {

std::string formatMessage(const Location& location, std::string_view severity, Code code,
                          std::string_view message) {
  std::string where(location.file);
  if (location.line != 0) where += fmt::format("({},{})", location.line, location.column);
  if (!where.empty()) where += ": ";
  return fmt::format("{}{} X{}: {}{}\n", where, severity, static_cast<int>(code),
                     message.substr(0, kMaxMessageBytes), message.size() > kMaxMessageBytes ? "..." : "");
}

}  // namespace

CompileError::CompileError(const Location& location, Code code, std::string_view message)
    : std::runtime_error(formatMessage(location, "error", code, message)), code_(code) {}

void throwCompileError(const Location& location, Code code, fmt::string_view format, fmt::format_args args) {
  throw CompileError(location, code, fmt::vformat(format, args));
}

void notImplemented(const Location& location, std::string_view feature) {
  error(location, Code::NotImplemented, "Weft does not implement {}", feature);
}

void checkNameLength(std::string_view name, const Location& location) {
  constexpr size_t kShown = 32;
  if (name.size() <= kMaxNameLength) return;
  error(location, Code::LimitExceeded, "the name '{}...' has more than {} characters", name.substr(0, kShown),
        kMaxNameLength);
}

void Warnings::add(const Location& location, Code code, std::string_view message) {
  if (disabled_.contains(static_cast<int>(code)) || seen_.size() > kMaxWarnings) return;
  const std::string line = formatMessage(location, "warning", code, message);
  spend(3 * kEntrySteps + line.size());
  if (!seen_.insert(line).second) return;
  text_ += seen_.size() <= kMaxWarnings
               ? line
               : formatMessage(location, "warning", Code::LimitExceeded,
                               fmt::format("only the first {} warnings are shown", kMaxWarnings));
}

NestingGuard::NestingGuard(uint32_t& depth, uint32_t limit, const Location& location, std::string_view what)
    : depth_(depth) {
  if (depth >= limit) error(location, Code::LimitExceeded, "{} nest more than {} deep", what, limit);
  ++depth_;
}

}  // namespace weft::hlsl
