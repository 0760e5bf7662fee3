#include "debug/sink.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <vector>

#include "debug/d3d11_messages.h"
#include "debug/names.h"
#include "debug/settings.h"

namespace weft::debug {
namespace {

/// How many different sentences standard error gets for one message and call.
constexpr size_t kMostPrinted = 20;

struct Sinks {
  std::mutex mutex;
  std::vector<Sink*> all;
};

/// Never destroyed: a device may be released, or report, while the program exits.
Sinks& sinks() {
  static Sinks& instance = *new Sinks;
  return instance;
}

/// Unbuffered, so that the error counts however the program ends.
void noteIfError(const Message& message, std::string_view call, std::string_view text) {
  static std::atomic_flag noted;
  const char* path = environment(kErrorFileVariable).data();
  if (message.severity > Severity::Error || *path == '\0' || noted.test_and_set()) return;
  const std::string line = fmt::format("{}: {}\n", call, text);
  const int file = ::open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file < 0 || ::write(file, line.data(), line.size()) < 0)
    std::fprintf(stderr, "weft: The error could not be noted in '%s'.\n", path);
  if (file >= 0) ::close(file);
}

}  // namespace

Sink::Sink(Api api)
    : api_(api), listener_([this](std::string_view call, std::string_view text) {
        const std::lock_guard lock(mutex_);
        if (store(kFailedCall, call, text)) noteIfError(kFailedCall, call, text);
      }) {
  keepNames();
  const std::lock_guard lock(sinks().mutex);
  sinks().all.push_back(this);
}

Sink::~Sink() {
  const std::lock_guard lock(sinks().mutex);
  std::erase(sinks().all, this);
}

void Sink::add(const Message& message, std::string_view call, std::string_view text) {
  const std::lock_guard lock(mutex_);
  if (!store(message, call, text)) return;
  noteIfError(message, call, text);
  if (!store_.muted) print(message, call, text);
}

bool Sink::store(const Message& message, std::string_view call, std::string_view text) {
  return store_.add({static_cast<uint32_t>(message.category), static_cast<uint32_t>(message.severity),
                     message.id(api_).number, fmt::format("{}: {}", call, text)});
}

void Sink::print(const Message& message, std::string_view call, std::string_view text) {
  constexpr const char* kSeverities[] = {"corruption", "error", "warning", "info", "message"};
  std::set<std::string>& printed = printed_[{&message, std::string(call)}];
  if (printed.size() == kMostPrinted || !printed.emplace(text).second) return;
  const Id& id = message.id(api_);
  const std::string line =
      fmt::format("weft: {}: {} [{}{}]{}\n", call, text, kSeverities[static_cast<size_t>(message.severity)],
                  id.number == 0 ? std::string() : fmt::format(" #{}: {}", id.number, id.name),
                  printed.size() == kMostPrinted ? " More of this kind go only to the info queue." : "");
  std::fputs(line.c_str(), stderr);
}

void reportFailure(const Message& message, std::string_view call, std::string_view text) noexcept {
  try {
    std::unique_lock lock(sinks().mutex);
    if (sinks().all.empty()) {
      lock.unlock();
      return report(call, text);
    }
    for (Sink* sink : sinks().all) {
      const std::lock_guard sinkLock(sink->mutex_);
      const bool lookUp = &message == &kFailedCall && sink->api_ == Api::Direct3D11;
      const Message& row = lookUp ? rowOfRefusal11(call, text) : message;
      if (sink->store(row, call, text)) noteIfError(row, call, text);
      if (sink == sinks().all.back()) sink->print(row, call, text);
    }
  } catch (const std::exception&) {
    report(call, text);
  }
}

}  // namespace weft::debug
