// The program that "weft run" starts.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <optional>
#include <string>
#include <vector>

#include "base/descriptor.h"

namespace weft::frames {

/// A child process, to which the signals that would end this one are passed on.
class Process {
 public:
  /// Looks for `words[0]` as a shell does. A program that cannot start is reported, and has a shell's status.
  explicit Process(std::vector<std::string> words);
  /// Kills the program if it still runs.
  ~Process();

  /// Sleeps until `descriptor`, which may be -1, can be read or the program has ended. Returns whether it can
  /// be read.
  bool waitFor(int descriptor);
  void kill();

  /// Once the program has ended: its exit status, or 128 plus the number of the signal that ended it.
  std::optional<int> status() const { return status_; }

 private:
  void handleSignal();

  std::string name_;
  sigset_t previousMask_{};
  Descriptor signals_;
  pid_t id_ = 0;
  std::optional<int> status_;
};

}  // namespace weft::frames
