// Has "weft explain" watch another run of this program, which draws one pixel's surroundings.
#pragma once

#include <sys/types.h>

#include "lab/program/renderer.h"

namespace weft::lab {

/// The word that tells weft-lab to be that other run.
constexpr const char* kOnlyPixel = "only";

/// It works in another process, so a window stays live meanwhile.
class Explanation {
 public:
  /// Throws Error if the weft command cannot be started.
  Explanation(const Settings& settings, Pixel pixel);
  /// Ends the process if it still runs.
  ~Explanation();
  Explanation(const Explanation&) = delete;
  Explanation& operator=(const Explanation&) = delete;

  /// Takes what has been written so far or, with `wait`, all of it. Returns whether that is all.
  bool read(bool wait);
  /// The story, or why there is none.
  const std::string& text() const { return text_; }
  bool succeeded() const { return status_ == 0; }

 private:
  pid_t process_ = 0;
  int output_ = -1;
  std::optional<int> status_;
  std::string text_;
};

}  // namespace weft::lab
