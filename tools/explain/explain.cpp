// weft explain.
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "base/file.h"
#include "base/frame_message.h"
#include "cli/command.h"
#include "cli/output.h"
#include "explain/report.h"
#include "frames/listener.h"
#include "frames/process.h"

namespace weft::explain {
namespace {

namespace fs = std::filesystem;

using frames::setVariable;

/// A private temporary folder for the records, which goes when this does.
class Folder {
 public:
  Folder() {
    const char* variable = std::getenv("TMPDIR");
    path_ = std::string(variable && variable[0] == '/' ? variable : "/tmp") + "/weft-explain-XXXXXX";
    if (!::mkdtemp(path_.data())) throw FileError("create", path_, errno);
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

Question readQuestion(const cli::Arguments& arguments) {
  const std::string pixel = *arguments.text("--pixel");
  const std::string_view text = pixel;
  const size_t comma = std::min(text.find(','), text.size());
  const uint32_t x = cli::parseInteger(text.substr(0, comma)).value_or(UINT32_MAX);
  const uint32_t y = cli::parseInteger(text.substr(std::min(comma + 1, text.size()))).value_or(UINT32_MAX);
  if (x > INT32_MAX || y > INT32_MAX) {
    throw cli::UsageError(fmt::format(
        "--pixel takes X,Y, two whole numbers counted from 0 at the top left, not \"{}\".", pixel));
  }
  return {x, y, arguments.integer("--frame", 1, INT32_MAX).value_or(1), arguments.text("--target")};
}

/// A page that cannot be written is refused before the program starts.
void checkPagePath(const std::string& path, const std::string& program) {
  if (path.empty()) throw cli::UsageError("--html needs the name of a file.");
  cli::checkOutput(path, {&program, 1});
}

Ending runProgram(const std::vector<std::string>& words, const Question& question, const Folder& folder) {
  setVariable("WEFT_INSPECT",
              fmt::format("{},{},{},{}", question.x, question.y, question.frame, folder.path()));
  setVariable("WEFT_FRAMES", std::to_string(question.frame));
  setVariable("WEFT_FIXED_CLOCK", "1");
  setVariable("WEFT_HEADLESS", "1");
  // A frame is wanted only as the sign of a program that will not close.
  const frames::Listener listener;
  setVariable(kFrameSocketVariable, listener.path());
  setVariable(kSkippedFramesVariable, std::to_string(question.frame + frames::kGraceFrames));
  frames::Process process(words, {.command = "weft explain", .outputToError = true});
  const bool stopped = process.waitFor(listener.descriptor()) && !process.status();
  process.kill();
  return {process.status().value_or(cli::kExitFailure), process.endingSignal(), stopped};
}

std::string readRecords(const Folder& folder) {
  const std::string path = folder.path() + "/trace.jsonl";
  if (!fs::exists(path)) return {};
  const std::vector<std::byte> bytes = readWholeFile(path);
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

int run(const cli::Arguments& arguments) {
  const Question question = readQuestion(arguments);
  const std::vector<std::string> words = arguments.list("PROGRAM");
  const std::optional<std::string> pagePath = arguments.text("--html");
  if (pagePath) checkPagePath(*pagePath, words.front());

  Value report;
  std::string page;
  Ending ending;
  {
    // The folder goes before anything is printed, since a closed pipe ends this process.
    const Folder folder;
    ending = runProgram(words, question, folder);
    report = buildReport(readRecords(folder), question, ending);
    if (pagePath) page = htmlReport(report, folder.path());
  }
  if (pagePath) cli::writeOutput(*pagePath, std::as_bytes(std::span(page)));
  fmt::print("{}", arguments.has("--json") ? jsonReport(report) : textReport(report));
  if (!report.has("problem")) return cli::kExitSuccess;
  return ending.status == frames::kCannotExecute || ending.status == frames::kNotFound ? ending.status
                                                                                       : cli::kExitFailure;
}

cli::Command describe() {
  return {.name = "explain",
          .summary = "Run a program that is linked to Weft, and tell how one pixel got its colour.",
          .options = {{.name = "PROGRAM",
                       .help = "The program and its arguments, after \"--\".",
                       .required = true,
                       .repeated = true},
                      {.name = "--pixel",
                       .value = "X,Y",
                       .help = "The pixel, counted from 0,0 at the top left.",
                       .required = true},
                      {"--frame", "N", "The frame, counted from 1. The default is 1."},
                      {"--target", "NAME",
                       "A render target or depth buffer, by its debug name or its number in the report. The "
                       "default is the back buffer, or without one the target drawn to last."},
                      {"--json", "", "Print JSON instead of text."},
                      {"--html", "OUT.html",
                       "Also write a page with pictures of the frame and the texels read."}},
          .details = R"(The program runs without a window, and its own output goes to standard error.
The exit status is 0 if the pixel was explained, even if the program crashed,
and 1 if there was nothing to explain.

Examples:
  weft explain --pixel 320,240 -- ./game --level 2
  weft explain --pixel 320,240 --frame 30 --html why.html -- ./game
  weft explain --pixel 12,40 --target "shadow map" --json -- ./game
)",
          .run = run,
          .takesCommandLine = true};
}

const cli::Registration kRegistration(describe);

}  // namespace
}  // namespace weft::explain
