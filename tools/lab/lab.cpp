// weft lab: checks the command line, and hands over to weft-lab, which alone needs Direct3D and a window.
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "base/error.h"
#include "lab/settings.h"

namespace weft::lab {
namespace {

std::vector<cli::Option> allOptions() {
  std::vector<cli::Option> options = settingOptions();
  options.insert(options.begin() + 1,
                 {{"--output", "OUT.png", "Save the picture, and open no window.", "-o"},
                  {"--measure", "", "Print each filter's memory, time and error, and open no window."},
                  {"--explain", "X,Y", "Print how this pixel got its colour, and open no window."}});
  return options;
}

int run(const cli::Arguments& arguments) {
  readPixel(arguments, "--explain", readSettings(arguments));
  std::string program =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/weft/weft-lab";
  std::vector<std::string> words;
  for (const cli::Option& option : allOptions()) {
    if (const std::optional<std::string> value = arguments.text(option.name))
      words.push_back(option.name + "=" + *value);
  }
  std::vector<char*> pointers = {program.data()};
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  ::execv(program.c_str(), pointers.data());
  fail(
      ErrorCode::NotFound,
      "Cannot start '{}': {}. It is built only where Dear ImGui, Assimp and GLM are found; \"./dev install\" "
      "and \"./dev build weft-lab\" see to that.",
      program, std::strerror(errno));
}

cli::Command describe() {
  return {.name = "lab",
          .summary = "Try two samplers side by side, in a window or a picture.",
          .options = allOptions(),
          .details = R"(An option marked [/..] takes one value for both sides, or LEFT/RIGHT. One number
stands for all of a pair or a colour.

Examples:
  weft lab wall.png
  weft lab wall.png --filter trilinear --lod-bias 0/-2 --motion slide
  weft lab --shape quad --uv-scale 3 --address mirror/border --blend -o out.png
  weft lab wall.png --model teapot.obj --projection spherical --view steps
  weft lab --filter ripmap/supersample --measure
)",
          .run = run};
}

const cli::Registration kRegistration(describe);

}  // namespace
}  // namespace weft::lab
