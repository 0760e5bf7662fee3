// Where the debug layer's messages go: standard error, and the device's info queue.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/report_listener.h"
#include "debug/message_store.h"
#include "debug/messages.h"

namespace weft::debug {

/// A device has the debug layer just when it has a sink. Thread-safe. While it lives, it also stores the
/// failures of all calls, and whatever else the library prints.
class Sink {
 public:
  explicit Sink(Api api);
  ~Sink();

  Api api() const { return api_; }

  /// Reports a finding, unless the storage filter denies it. The queue gets every one; standard error gets
  /// each sentence once, and a limited number for each message and call.
  template <typename... Args>
  void say(const Message& message, std::string_view call, fmt::format_string<Args...> format,
           Args&&... args) {
    add(message, call, fmt::vformat(format, fmt::make_format_args(args...)));
  }
  void add(const Message& message, std::string_view call, std::string_view text);

  /// Calls `body` with the MessageStore, under a lock. It must not report.
  template <typename Body>
  auto withStore(Body&& body) {
    const std::lock_guard lock(mutex_);
    return body(store_);
  }

 private:
  friend void reportFailure(const Message& message, std::string_view call, std::string_view text) noexcept;

  /// These two need the lock.
  bool store(const Message& message, std::string_view call, std::string_view text);
  void print(const Message& message, std::string_view call, std::string_view text);

  Api api_;
  std::mutex mutex_;
  MessageStore store_;
  std::map<std::pair<const Message*, std::string>, std::set<std::string>> printed_;
  /// Last, so that it hears nothing while the rest is made or destroyed.
  ReportListener listener_;
};

/// A refusal that has a row in the table. With the layer off it is an ordinary invalid argument.
class Mistake : public Error {
 public:
  Mistake(const Message& message, const std::string& text)
      : Error(ErrorCode::InvalidArgument, text), message_(&message) {}
  const Message& message() const { return *message_; }

 private:
  const Message* message_;
};

template <typename... Args>
[[noreturn]] void refuse(const Message& message, fmt::format_string<Args...> format, Args&&... args) {
  throw Mistake(message, fmt::vformat(format, fmt::make_format_args(args...)));
}

/// Runs `body`, and gives the invalid argument that it throws a row, unless it has one.
template <typename Body>
decltype(auto) refusingAs(const Message& message, Body&& body) {
  try {
    return body();
  } catch (const Mistake&) {
    throw;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::InvalidArgument) throw;
    throw Mistake(message, error.what());
  }
}

/// Prints why a call failed, whether the layer is on or off, and stores it in every sink.
void reportFailure(const Message& message, std::string_view call, std::string_view text) noexcept;

}  // namespace weft::debug
