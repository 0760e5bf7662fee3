// Tells the user how far long work has come.
#pragma once

#include <chrono>
#include <functional>
#include <string>

namespace weft::cli {

/// Writes to standard error, and only once the work has proved long: on a terminal one line that is redrawn
/// and at last erased, elsewhere a line now and then.
class ProgressReport {
 public:
  explicit ProgressReport(bool quiet);
  ProgressReport(const ProgressReport&) = delete;
  ~ProgressReport() { erase(); }

  /// The function to call, from one thread at a time, with the part of this step that is done.
  std::function<void(double fraction)> step(const std::string& name);

  /// A remark that is no error.
  void note(const std::string& sentence);

 private:
  void show(const std::string& name, double fraction);
  void erase();

  bool quiet_;
  bool terminal_;
  bool lineOpen_ = false;
  std::chrono::steady_clock::time_point due_;
};

}  // namespace weft::cli
