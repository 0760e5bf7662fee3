// weft-lab, which "weft lab" starts with one word NAME=VALUE for each option that it was given.
#include <cstdio>

#include "base/environment.h"
#include "cli/output.h"
#include "lab/program/explanation.h"
#include "lab/program/measure.h"
#include "lab/program/window.h"
#include "texture/common.h"

namespace weft::lab {
namespace {

void requireDisplay() {
  // "weft run" sets WEFT_FRAMES, which closes the window.
  if (isSet("WEFT_FRAMES") || isSet("DISPLAY") || isSet("WAYLAND_DISPLAY")) return;
  fail(ErrorCode::NotFound, "There is no display for a window. Give -o OUT.png to save the picture instead.");
}

int run(const cli::Arguments& arguments) {
  const Settings settings = readSettings(arguments);
  const std::string inputs[] = {settings.texture.path, settings.mesh.model};
  std::optional<texture::Output> output;
  if (const std::optional<std::string> path = arguments.text("--output")) output.emplace(*path, inputs);
  const std::optional<Pixel> only = readPixel(arguments, kOnlyPixel, settings);
  const std::optional<Pixel> explained = readPixel(arguments, "--explain", settings);

  Renderer renderer;
  renderer.draw(settings, only);
  const image::Texture picture = renderer.readBack();
  // Whatever the texture's encoding, the numbers are meant for a screen.
  if (output) output->write(picture, {.colorTag = image::ColorTag::Srgb});
  if (arguments.has("--measure")) fmt::print("{}", measureFilters(renderer, settings));
  if (explained) {
    Explanation explanation(settings, *explained);
    explanation.read(true);
    std::fputs(explanation.text().c_str(), explanation.succeeded() ? stdout : stderr);
    return explanation.succeeded() ? cli::kExitSuccess : cli::kExitFailure;
  }
  if (!output && !only && !arguments.has("--measure")) {
    requireDisplay();
    runWindow(renderer, settings);
  }
  return cli::kExitSuccess;
}

}  // namespace
}  // namespace weft::lab

int main(int argc, char** argv) {
  using namespace weft;
  return cli::runAndReport("weft lab", [&] {
    cli::Arguments arguments;
    for (int i = 1; i < argc; ++i) {
      const std::string word = argv[i];
      const size_t equals = word.find('=');
      if (equals == std::string::npos) throw cli::UsageError("Start this program as \"weft lab\".");
      arguments.add(word.substr(0, equals), word.substr(equals + 1));
    }
    return lab::run(arguments);
  });
}
