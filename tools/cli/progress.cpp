// Progress on a terminal and in a log.
#include "cli/progress.h"

#include <unistd.h>

#include <cstdio>

namespace weft::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kFirstDelay(500);
constexpr std::chrono::milliseconds kTerminalInterval(100);
constexpr std::chrono::milliseconds kLogInterval(2000);
constexpr const char* kEraseLine = "\r\033[K";

}  // namespace

ProgressReport::ProgressReport(bool quiet)
    : quiet_(quiet), terminal_(isatty(STDERR_FILENO) != 0), due_(Clock::now() + kFirstDelay) {}

std::function<void(double)> ProgressReport::step(const std::string& name) {
  return [this, name](double fraction) { show(name, fraction); };
}

void ProgressReport::note(const std::string& sentence) {
  erase();
  if (!quiet_) std::fprintf(stderr, "note: %s\n", sentence.c_str());
}

void ProgressReport::show(const std::string& name, double fraction) {
  if (quiet_ || Clock::now() < due_) return;
  due_ = Clock::now() + (terminal_ ? kTerminalInterval : kLogInterval);
  std::fprintf(stderr, "%s%s: %d%%%s", terminal_ ? kEraseLine : "", name.c_str(),
               static_cast<int>(100 * fraction), terminal_ ? "" : "\n");
  lineOpen_ = terminal_;
}

void ProgressReport::erase() {
  if (lineOpen_) std::fputs(kEraseLine, stderr);
  lineOpen_ = false;
}

}  // namespace weft::cli
