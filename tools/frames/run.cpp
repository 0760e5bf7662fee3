// weft run.
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/frame_message.h"
#include "cli/command.h"
#include "debug/settings.h"
#include "frames/listener.h"
#include "frames/process.h"
#include "texture/common.h"

namespace weft::frames {
namespace {

/// The name that --save gives, with a frame's number in place of "%d" or "%04d".
class SaveName {
 public:
  explicit SaveName(std::string text) : text_(std::move(text)) {
    for (size_t at = text_.find('%'); at != std::string::npos && length_ == 0; at = text_.find('%', at + 1)) {
      const std::string_view rest = std::string_view(text_).substr(at);
      const bool padded = rest.size() >= kPadded.size() && rest[1] == '0' && rest[2] >= '1' &&
                          rest[2] <= '9' && rest[3] == 'd';
      if (!padded && !rest.starts_with(kPlain)) continue;
      start_ = at;
      length_ = padded ? kPadded.size() : kPlain.size();
      digits_ = padded ? rest[2] - '0' : 1;
    }
  }

  bool isNumbered() const { return length_ != 0; }

  texture::Output output(uint64_t frame) const {
    if (!isNumbered()) return {text_, {}};
    return {std::string(text_).replace(start_, length_, fmt::format("{:0{}}", frame, digits_)), {}};
  }

 private:
  static constexpr std::string_view kPlain = "%d";
  static constexpr std::string_view kPadded = "%04d";

  std::string text_;
  size_t start_ = 0;
  size_t length_ = 0;
  int digits_ = 1;
};

constexpr std::string_view kAdapters[] = {"cpu", "gpu", "reference"};

void chooseAdapter(const cli::Arguments& arguments) {
  const std::optional<uint32_t> choice = arguments.choice("--adapter", kAdapters);
  if (!choice) return;
  setVariable("WEFT_ADAPTER", std::string(kAdapters[*choice]));
}

/// Where the debug layers of the program, and of its children, note their first errors.
class ErrorFile {
 public:
  ErrorFile() : descriptor_(::memfd_create("weft-errors", MFD_CLOEXEC)) {
    if (descriptor_.get() < 0)
      fail(ErrorCode::Internal, "No file could be made for --strict: {}.", std::strerror(errno));
    setVariable(debug::kErrorFileVariable, path());
  }

  /// Empty if there was none.
  std::string first() const {
    std::ifstream file(path());
    if (!file) fail(ErrorCode::Internal, "--strict cannot read '{}'; it needs /proc.", path());
    std::string line;
    std::getline(file, line);
    return line;
  }

 private:
  std::string path() const { return fmt::format("/proc/{}/fd/{}", ::getpid(), descriptor_.get()); }

  Descriptor descriptor_;
};

struct Outcome {
  int status = cli::kExitSuccess;
  uint64_t frames = 0;
  std::optional<image::Texture> last;
};

Outcome watch(const std::vector<std::string>& words, std::optional<uint32_t> limit,
              const std::optional<SaveName>& name) {
  // With nothing to save, a frame is wanted only as the sign of a program that will not close.
  const uint64_t mostFrames = limit ? uint64_t{*limit} + kGraceFrames : UINT64_MAX;
  Outcome outcome = {.frames = name ? 0 : mostFrames};
  std::optional<Listener> listener;
  if (limit || name) {
    setVariable(kFrameSocketVariable, listener.emplace().path());
    setVariable(kSkippedFramesVariable, std::to_string(outcome.frames));
  }
  Process process(words);
  while (process.waitFor(listener ? listener->descriptor() : -1)) {
    std::optional<image::Texture> frame = listener ? listener->receive() : std::nullopt;
    if (!frame) continue;
    if (++outcome.frames > mostFrames) {
      process.kill();
      std::fprintf(stderr,
                   "weft run: '%s' was stopped, since it still presented %u frames after its window was "
                   "asked to close. It must read its messages, and leave at WM_QUIT.\n",
                   words.front().c_str(), kGraceFrames);
      outcome.status = cli::kExitFailure;
      return outcome;
    }
    if (!name || (limit && outcome.frames > *limit)) continue;
    if (name->isNumbered()) name->output(outcome.frames).write(*frame);
    outcome.last = std::move(frame);
  }
  outcome.status = process.status().value_or(cli::kExitFailure);
  return outcome;
}

int run(const cli::Arguments& arguments) {
  const std::optional<uint32_t> limit = arguments.integer("--frames", 1, UINT32_MAX);
  std::optional<SaveName> name;
  // A bad name is refused before the program starts.
  if (const std::optional<std::string> text = arguments.text("--save")) name.emplace(*text).output(1);
  chooseAdapter(arguments);
  if (limit) setVariable("WEFT_FRAMES", std::to_string(*limit));
  if (!arguments.has("--real-time")) setVariable("WEFT_FIXED_CLOCK", "1");
  if (arguments.has("--headless")) setVariable("WEFT_HEADLESS", "1");

  const std::vector<std::string> words = arguments.list("PROGRAM");
  std::optional<ErrorFile> errors;
  if (arguments.has("--strict")) errors.emplace();
  if (errors || arguments.has("--debug")) setVariable(debug::kDebugVariable, "1");
  Outcome outcome = watch(words, limit, name);
  if (const std::string error = errors ? errors->first() : ""; !error.empty()) {
    // The sentence itself has been printed, unless the program muted it.
    fmt::print(stderr, "weft run: --strict fails the run, since the debug layer found an error in {}.\n",
               error.substr(0, error.find(": ")));
    if (outcome.status == cli::kExitSuccess) outcome.status = cli::kExitFailure;
  }
  if (!name) return outcome.status;
  if (!outcome.last) {
    std::fprintf(stderr, "weft run: Nothing was saved, since '%s' presented no frame.\n",
                 words.front().c_str());
    return outcome.status == cli::kExitSuccess ? cli::kExitFailure : outcome.status;
  }
  if (!name->isNumbered()) name->output(outcome.frames).write(*outcome.last);
  if (limit && outcome.frames < *limit)
    fmt::print(stderr, "weft run: '{}' ended after {} of {} frames.\n", words.front(), outcome.frames,
               *limit);
  return outcome.status;
}

cli::Command describe() {
  return {.name = "run",
          .summary = "Run a program that is linked to Weft, and save what it presents.",
          .options = {{.name = "PROGRAM",
                       .help = "The program and its arguments, after \"--\".",
                       .required = true,
                       .repeated = true},
                      {"--frames", "N", "Close the program's windows once it has presented N frames."},
                      {"--save", "OUT.png",
                       "Save frame N, or else the last. With %d or %04d in the name, save every frame, "
                       "numbered from 1."},
                      cli::Option{"--adapter", "NAME",
                                  "cpu, gpu or reference. By default, a GPU if there is one."}
                          .among(kAdapters),
                      {"--debug", "",
                       "Give every device the debug layer, which explains the program's mistakes."},
                      {"--strict", "", "As --debug, and fail the run if the layer finds an error."},
                      {"--headless", "", "Open no window, even if there is a display."},
                      {"--real-time", "",
                       "Let the program see real time. By default its clocks move 1/60 s with each frame, so "
                       "that animation is repeatable."}},
          .details = R"(The exit status is the program's, or 128 plus the signal that ended it. It is
127 if the program is missing, and 1 if there was no frame to save or --strict
found an error.

Examples:
  weft run --frames 10 --save frame.png -- ./game --level 2
  weft run --frames 60 --save film/%03d.png -- ./game
  weft run --frames 3 --debug --strict -- ./game
)",
          .run = run,
          .takesCommandLine = true};
}

const cli::Registration kRegistration(describe);

}  // namespace
}  // namespace weft::frames
