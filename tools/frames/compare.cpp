// weft compare.
#include <fmt/core.h>

#include <cmath>

#include "base/error.h"
#include "cli/command.h"
#include "cli/json.h"
#include "image/process/process.h"
#include "texture/common.h"

namespace weft::frames {
namespace {

using image::Color;

/// Differences are counted in the steps of an 8-bit channel.
constexpr double kSteps = 255;
/// More than the error of a code that has been through a float, and less than a 16-bit step.
constexpr double kRounding = 1e-4;

struct Summary {
  uint64_t pixels = 0;
  uint64_t differing = 0;
  double largest = 0;
  uint32_t x = 0;  ///< Of the first pixel with the largest difference.
  uint32_t y = 0;
};

std::vector<Color> readPixels(const texture::Input& input, uint32_t top) {
  std::vector<Color> colors = image::readColors(input.texture.surface().band(top, image::kBandRows));
  if (input.isGreyPicture()) {
    for (Color& color : colors) color[1] = color[2] = color[0];
  }
  return colors;
}

double difference(const Color& a, const Color& b, uint32_t channels) {
  double largest = 0;
  for (uint32_t c = 0; c < channels; ++c) {
    if (a[c] == b[c] || (std::isnan(a[c]) && std::isnan(b[c]))) continue;
    const double steps = std::abs(double{a[c]} - b[c]) * kSteps;
    largest = std::isnan(steps) ? INFINITY : std::max(largest, steps);
  }
  return std::round(largest / kRounding) * kRounding;
}

/// Red beyond the tolerance, blue within it, and a dim grey copy of the picture where there is no difference.
Color markOf(const Color& color, double steps, bool differs) {
  constexpr float kDimming = 0.25F / 3;
  if (differs) return {1, 0, 0, 1};
  if (steps > 0) return {0, 0, 1, 1};
  float grey = 0;
  for (uint32_t c = 0; c < texture::kAlpha; ++c) grey += std::clamp(color[c], 0.0F, 1.0F) * kDimming;
  return {grey, grey, grey, 1};
}

Summary compare(const texture::Input& a, const texture::Input& b, double tolerance, uint32_t channels,
                image::Texture* marks) {
  const image::TextureInfo& info = a.texture.info();
  const size_t markBytes = format::info(format::Format::R8G8B8A8Unorm).blockBytes;
  Summary summary;
  for (uint32_t top = 0; top < info.height; top += image::kBandRows) {
    const std::vector<Color> first = readPixels(a, top);
    const std::vector<Color> second = readPixels(b, top);
    for (size_t i = 0; i < first.size(); ++i, ++summary.pixels) {
      const double steps = difference(first[i], second[i], channels);
      const bool differs = steps > tolerance + kRounding;
      summary.differing += differs;
      if (steps > summary.largest) {
        summary.largest = steps;
        summary.x = i % info.width;
        summary.y = top + i / info.width;
      }
      if (marks)
        format::packTexel(marks->info().format, format::toTexel(markOf(first[i], steps, differs)),
                          &marks->bytes()[summary.pixels * markBytes]);
    }
  }
  return summary;
}

void printJson(const Summary& summary, bool match) {
  cli::JsonObject json;
  json.setFlag("match", match);
  json.set("pixels", summary.pixels);
  json.set("differing_pixels", summary.differing);
  json.setReal("max_difference", summary.largest);
  fmt::print("{}\n", json.text());
}

void printText(const Summary& summary, bool match, double tolerance) {
  if (summary.largest == 0) return fmt::print("The pictures are identical.\n");
  fmt::print(
      "The pictures {}: {} of {} pixels differ by more than {:g}. The largest difference is {:g}, at ({}, "
      "{}).\n",
      match ? "match" : "differ", summary.differing, summary.pixels, tolerance, summary.largest, summary.x,
      summary.y);
}

int run(const cli::Arguments& arguments) {
  const double tolerance = arguments.real("--tolerance", 0, kSteps).value_or(0);
  const uint32_t allowed = arguments.integer("--max-pixels", 0, UINT32_MAX).value_or(0);
  const std::string paths[] = {arguments.text("A").value_or(""), arguments.text("B").value_or("")};
  std::optional<texture::Output> output;
  if (const std::optional<std::string> path = arguments.text("--diff")) output.emplace(*path, paths);

  const texture::Input a = texture::loadInput(paths[0]);
  const texture::Input b = texture::loadInput(paths[1]);
  const image::TextureInfo& size = a.texture.info();
  const image::TextureInfo& other = b.texture.info();
  if (size.width != other.width || size.height != other.height) {
    failInvalid("The pictures differ in size: '{}' is {}x{} and '{}' is {}x{}.", a.path, size.width,
                size.height, b.path, other.width, other.height);
  }
  image::Texture marks;
  if (output)
    marks =
        image::Texture({.format = format::Format::R8G8B8A8Unorm, .width = size.width, .height = size.height});
  const uint32_t channels = arguments.has("--ignore-alpha") ? texture::kAlpha : texture::kAlpha + 1;
  const Summary summary = compare(a, b, tolerance, channels, output ? &marks : nullptr);
  if (output) output->write(marks, {.colorTag = image::ColorTag::Srgb});

  const bool match = summary.differing <= allowed;
  if (arguments.has("--json")) {
    printJson(summary, match);
  } else {
    printText(summary, match, tolerance);
  }
  return match ? cli::kExitSuccess : cli::kExitFailure;
}

cli::Command describe() {
  return {.name = "compare",
          .summary = "Compare two pictures, for golden-image tests.",
          .options =
              {{.name = "A",
                .help = "A picture, in any kind of file that \"weft texture\" reads.",
                .required = true},
               {.name = "B", .help = "Another of the same size.", .required = true},
               {"--tolerance", "T",
                "A pixel differs if a channel is off by more than T, in 255ths. The default is 0.", "-t"},
               {"--max-pixels", "N", "Let up to N pixels differ. The default is 0."},
               {"--ignore-alpha", "", "Compare only red, green and blue."},
               {"--diff", "OUT.png",
                "Draw the pixels that differ in red, and those within the tolerance in blue, over a dim copy "
                "of A."},
               {"--json", "",
                "Print one JSON object, with the keys match, pixels, differing_pixels and max_difference."}},
          .details = R"(The exit status is 0 if the pictures match, and 1 if they differ or cannot be
read.

Examples:
  weft compare before.png after.png
  weft compare golden.png frame.png --tolerance 2 --diff diff.png
)",
          .run = run};
}

const cli::Registration kRegistration(describe);

}  // namespace
}  // namespace weft::frames
