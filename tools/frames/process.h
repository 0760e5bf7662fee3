// The program that "weft run" or "weft explain" starts.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

#include "base/descriptor.h"

namespace weft::frames {

/// How many frames a program may present after its window was asked to close.
constexpr uint32_t kGraceFrames = 120;
// The statuses that shells give.
constexpr int kCannotExecute = 126;
constexpr int kNotFound = 127;

/// For the programs that start from now on.
inline void setVariable(const char* name, const std::string& value) { ::setenv(name, value.c_str(), 1); }

struct ProcessOptions {
  const char* command = "weft run";  ///< Begins each message.
  bool outputToError = false;        ///< The program's standard output goes to standard error.
};

/// A child process, to which the signals that would end this one are passed on.
class Process {
 public:
  /// Looks for `words[0]` as a shell does. A program that cannot start is reported, and has a shell's status.
  explicit Process(std::vector<std::string> words, const ProcessOptions& options = {});
  /// Kills the program if it still runs.
  ~Process();

  /// Sleeps until `descriptor`, which may be -1, can be read or the program has ended. Returns whether it can
  /// be read.
  bool waitFor(int descriptor);
  void kill();

  /// Once the program has ended: its exit status, or 128 plus the number of the signal that ended it.
  std::optional<int> status() const { return status_; }
  /// The signal that ended it, or 0.
  int endingSignal() const { return endingSignal_; }

 private:
  void handleSignal();

  const char* command_;
  std::string name_;
  sigset_t previousMask_{};
  Descriptor signals_;
  pid_t id_ = 0;
  std::optional<int> status_;
  int endingSignal_ = 0;
};

}  // namespace weft::frames
