// Keeps signals from leaving half a file, and failed writes from passing unseen.
#include "cli/output.h"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <optional>

#include "base/file.h"
#include "cli/command.h"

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

void checkOutput(const std::string& path, std::span<const std::string> inputs) {
  const std::string target = writeTarget(path);
  struct stat own{};
  if (::stat(target.c_str(), &own) != 0) {
    const std::string folder = target.substr(0, target.rfind('/') + 1) + ".";
    if (::access(folder.c_str(), W_OK) != 0) throw FileError("write", path, errno);
    return;
  }
  if (S_ISDIR(own.st_mode)) throw FileError("write", path, EISDIR);
  for (const std::string& input : inputs) {
    struct stat other{};
    if (S_ISREG(own.st_mode) && ::stat(findFile(input).c_str(), &other) == 0 && other.st_dev == own.st_dev &&
        other.st_ino == own.st_ino)
      failInvalid("The output '{}' is the input '{}', which would be lost. Choose another name.", path,
                  input);
  }
}

void writeOutput(const std::string& path, std::span<const std::byte> bytes) {
  // A pipe may wait for ever, and needs no temporary file.
  struct stat old{};
  std::optional<DeferredSignals> deferred;
  if (::stat(writeTarget(path).c_str(), &old) != 0 || S_ISREG(old.st_mode)) deferred.emplace();
  writeFileAtomically(path, bytes);
}

int runAndReport(const std::string& name, const std::function<int()>& work) {
  // Past "ulimit -f" a write then fails as it does on a full disk. Unlike SIG_IGN, a handler does not pass to
  // the programs that a command starts.
  if (std::signal(SIGXFSZ, [](int) {}) == SIG_IGN) std::signal(SIGXFSZ, SIG_IGN);
  int status = kExitFailure;
  try {
    status = work();
  } catch (const UsageError& error) {
    std::fprintf(stderr, "%s: %s\nSee \"%s --help\".\n", name.c_str(), error.what(), name.c_str());
    status = kExitUsage;
  } catch (const std::bad_alloc&) {
    std::fprintf(stderr, "%s: There is not enough memory.\n", name.c_str());
  } catch (const std::exception& error) {
    // fmt::print() throws when it cannot write, which is reported below.
    if (!std::ferror(stdout)) std::fprintf(stderr, "%s: %s\n", name.c_str(), error.what());
  }
  if (std::fflush(stdout) == 0 && !std::ferror(stdout)) return status;
  std::fprintf(stderr, "%s: Cannot write to standard output: %s.\n", name.c_str(), std::strerror(errno));
  return kExitFailure;
}

}  // namespace weft::cli
