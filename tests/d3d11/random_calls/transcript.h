// The text of the calls that a seed has made, and of what the library said about them.
#pragma once

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <mutex>
#include <sstream>
#include <utility>

#include "model.h"

extern "C" [[gnu::weak]] void __sanitizer_set_death_callback(void (*callback)());

namespace weft::test::calls {

/// A structure shows as its 32-bit words.
template <typename T>
void print(std::ostream& stream, const T& value) {
  if constexpr (std::is_convertible_v<T, const Object*>) {
    stream << (value ? value->name : "null");
  } else if constexpr (std::is_arithmetic_v<T> || std::is_convertible_v<T, const char*>) {
    stream << value;
  } else if constexpr (requires { value.has_value(); }) {
    value ? print(stream, *value) : print(stream, "null");
  } else if constexpr (requires { value.begin(); }) {
    stream << "{";
    for (const auto& each : value) print(stream << (&each == &*value.begin() ? "" : " "), each);
    stream << "}";
  } else {
    std::array<UINT, sizeof value / sizeof(UINT)> words{};
    std::memcpy(words.data(), &value, sizeof words);
    print(stream, words);
  }
}

/// "Name(argument, ...)".
template <typename... Arguments>
std::string spell(std::string_view name, const Arguments&... arguments) {
  std::ostringstream stream;
  stream << name << "(";
  [[maybe_unused]] const char* separator = "";
  (print(stream << std::exchange(separator, ", "), arguments), ...);
  return stream.str() + ")";
}

/// While it lives it takes what the library prints, and a crash prints it. There is one at a time.
class Transcript {
 public:
  explicit Transcript(uint32_t seed)
      : text_("WEFT_TEST_SEEDS=" + std::to_string(seed) + " makes these calls:\n") {
    current = this;
    stderr = fopencookie(this, "w", {.write = hear});
    std::setvbuf(stderr, nullptr, _IONBF, 0);
    watchForCrash(true);
  }
  Transcript(const Transcript&) = delete;
  Transcript& operator=(const Transcript&) = delete;
  ~Transcript() {
    watchForCrash(false);
    std::fclose(std::exchange(stderr, standardError_));
    current = nullptr;
  }

  void add(const std::string& line) {
    const std::lock_guard lock(mutex_);
    text_ += line + "\n";
  }

  /// Whether the library has printed since this was last asked.
  bool takeHeard() {
    const std::lock_guard lock(mutex_);
    return std::exchange(heard_, false);
  }

  std::string text() {
    const std::lock_guard lock(mutex_);
    return text_;
  }

 private:
  static ssize_t hear(void* cookie, const char* bytes, size_t size) {
    auto& self = *static_cast<Transcript*>(cookie);
    const std::lock_guard lock(self.mutex_);
    self.text_.append(bytes, size);
    self.heard_ = true;
    return static_cast<ssize_t>(size);
  }

  static void printAtDeath() {
    if (current && write(STDERR_FILENO, current->text_.data(), current->text_.size()) < 0)
      _exit(EXIT_FAILURE);
  }

  static void watchForCrash(bool on) {
    if (__sanitizer_set_death_callback) return __sanitizer_set_death_callback(printAtDeath);
    struct sigaction action = {};
    action.sa_flags = SA_RESETHAND;
    action.sa_handler = on ? +[](int) { printAtDeath(); } : SIG_DFL;
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) sigaction(signal, &action, nullptr);
  }

  static inline Transcript* current = nullptr;

  FILE* standardError_ = stderr;
  std::mutex mutex_;
  std::string text_;
  bool heard_ = false;
};

}  // namespace weft::test::calls
