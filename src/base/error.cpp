#include "base/error.h"

#include <cstdio>
#include <mutex>
#include <vector>

#include "base/report_listener.h"

namespace weft {
namespace {

struct Listeners {
  std::mutex mutex;
  std::vector<const ReportListener::Hear*> all;
};

/// Never destroyed: a device may be released, or report, while the program exits.
Listeners& listeners() {
  static Listeners& instance = *new Listeners;
  return instance;
}

}  // namespace

ReportListener::ReportListener(Hear hear) : hear_(std::move(hear)) {
  const std::lock_guard lock(listeners().mutex);
  listeners().all.push_back(&hear_);
}

ReportListener::~ReportListener() {
  const std::lock_guard lock(listeners().mutex);
  std::erase(listeners().all, &hear_);
}

void throwError(ErrorCode code, fmt::string_view format, fmt::format_args args) {
  throw Error(code, fmt::vformat(format, args));
}

void failNotImplemented(std::string_view feature) {
  fail(ErrorCode::NotImplemented, "Weft does not implement {}.", feature);
}

void report(std::string_view context, std::string_view message) noexcept {
  std::fprintf(stderr, "weft: %.*s: %.*s\n", static_cast<int>(context.size()), context.data(),
               static_cast<int>(message.size()), message.data());
  try {
    const std::lock_guard lock(listeners().mutex);
    for (const ReportListener::Hear* hear : listeners().all) (*hear)(context, message);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "weft: That message could not be stored: %s.\n", error.what());
  }
}

}  // namespace weft
