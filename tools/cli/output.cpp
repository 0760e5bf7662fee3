// Keeps signals from leaving half a file.
#include "cli/output.h"

#include <sys/stat.h>

#include <array>
#include <atomic>
#include <csignal>
#include <optional>

#include "base/file.h"

namespace weft::cli {
namespace {

/// Holds back the signals that would end the process, so that no temporary file is left behind. It takes a
/// handler to do so, for a blocked signal would go to a worker thread.
class DeferredSignals {
 public:
  DeferredSignals() {
    for (size_t i = 0; i < kSignals.size(); ++i) {
      previous_[i] = std::signal(kSignals[i], [](int number) { received_ = number; });
    }
  }
  DeferredSignals(const DeferredSignals&) = delete;
  ~DeferredSignals() {
    for (size_t i = 0; i < kSignals.size(); ++i) std::signal(kSignals[i], previous_[i]);
    if (const int number = received_.exchange(0)) std::raise(number);
  }

 private:
  static constexpr std::array kSignals = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
  static inline std::atomic<int> received_;
  std::array<void (*)(int), kSignals.size()> previous_{};
};

}  // namespace

void writeOutput(const std::string& path, std::span<const std::byte> bytes) {
  // Past "ulimit -f" the write then fails as it does on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  // A pipe may wait for ever, and needs no temporary file.
  struct stat old{};
  std::optional<DeferredSignals> deferred;
  if (::stat(findFile(path).c_str(), &old) != 0 || S_ISREG(old.st_mode)) deferred.emplace();
  writeFileAtomically(path, bytes);
}

}  // namespace weft::cli
