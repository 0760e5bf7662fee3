// How Weft fails: exceptions inside, turned into an HRESULT and a message at the COM boundary.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <string_view>

namespace weft {

enum class ErrorCode {
  InvalidArgument,  ///< The caller broke a rule of Direct3D.
  NotImplemented,   ///< Legal Direct3D that Weft lacks; docs/support.md lists each.
  OutOfMemory,
  NotFound,    ///< A file or an adapter.
  Internal,    ///< A fault in Weft.
  DeviceLost,  ///< The GPU or its driver has gone, and the device with it.
  DeviceHung,  ///< The device was given up because its work ran for too long.
};

class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

[[noreturn]] void throwError(ErrorCode code, fmt::string_view format, fmt::format_args args);

/// Throws an Error. The message is a sentence that names the value given and the rule it breaks.
template <typename... Args>
[[noreturn]] void fail(ErrorCode code, fmt::format_string<Args...> format, Args&&... args) {
  throwError(code, format, fmt::make_format_args(args...));
}

template <typename... Args>
[[noreturn]] void failInvalid(fmt::format_string<Args...> format, Args&&... args) {
  throwError(ErrorCode::InvalidArgument, format, fmt::make_format_args(args...));
}

/// Throws "Weft does not implement <feature>."
[[noreturn]] void failNotImplemented(std::string_view feature);

/// Writes "weft: <context>: <message>" to standard error as one line.
void report(std::string_view context, std::string_view message) noexcept;

}  // namespace weft
