// Hearing the messages that report() prints.
#pragma once

#include <functional>
#include <string_view>

namespace weft {

/// While it lives, `hear` gets each message, on the thread that reports it. It must not itself report.
class ReportListener {
 public:
  using Hear = std::function<void(std::string_view context, std::string_view message)>;

  explicit ReportListener(Hear hear);
  ReportListener(const ReportListener&) = delete;
  ReportListener& operator=(const ReportListener&) = delete;
  ~ReportListener();

 private:
  Hear hear_;
};

}  // namespace weft
