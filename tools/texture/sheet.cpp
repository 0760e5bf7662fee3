// weft texture sheet: shrinks each image, maps its values to what a screen can show, and draws it.
#include <fmt/core.h>

#include <cmath>

#include "cli/command.h"
#include "image/process/process.h"
#include "texture/canvas.h"
#include "texture/common.h"
#include "texture/formats.h"
#include "texture/sheet_layout.h"

namespace weft::texture {
namespace {

using format::NumericType;
using image::AlphaMode;
using image::Color;
using image::kBandRows;

constexpr Rgb kBackground = {32, 34, 38};
constexpr Rgb kFrame = {88, 92, 100};
constexpr Rgb kLabel = {200, 204, 210};
constexpr Rgb kTitle = {255, 255, 255};
constexpr Rgb kNotANumber = {255, 0, 255};
constexpr std::array kCheckerShades = {0.8F, 0.6F};
constexpr uint32_t kCheckerCell = 8;
constexpr uint32_t kTitleScale = 2;
constexpr size_t kLongestName = 80;
/// Negative values this much smaller than the positive ones are taken for an encoder's noise.
constexpr float kNoiseRatio = 16;

/// A tile's texels, averaged, with straight alpha.
struct Samples {
  uint32_t width = 0;
  uint32_t height = 0;
  std::vector<Color> colors;
};

/// How values become what is shown.
struct Display {
  AlphaMode alphaMode = AlphaMode::Opaque;  ///< Straight, Premultiplied or Opaque.
  uint32_t channels = 4;
  uint32_t greyChannel = 0;  ///< Where a format with one channel has it.
  float black = 0;
  float white = 1;
  float opaque = 1;
  bool toneMapped = false;
  bool encodeSrgb = false;
  std::string legend;
};

Display channelsToShow(const image::TextureInfo& info, bool ignoreAlpha) {
  const format::FormatInfo& row = typedInfo(info.format);
  Display display{.channels = channelCount(row), .encodeSrgb = row.srgb};
  if (display.channels == 1) {
    while (!row.channels[display.greyChannel].present()) ++display.greyChannel;
  }
  const bool coverage = info.alphaMode != AlphaMode::Opaque && info.alphaMode != AlphaMode::Custom;
  if (display.channels > kAlpha && coverage && !ignoreAlpha) {
    display.alphaMode = info.alphaMode == AlphaMode::Premultiplied ? info.alphaMode : AlphaMode::Straight;
  }
  return display;
}

/// Makes the rows of samples that cover texel rows `top` to `bottom`.
void shrinkRows(const Tile& tile, uint32_t top, uint32_t bottom, AlphaMode alphaMode, Samples& samples) {
  struct Sum {
    std::array<double, 4> color{};
    double weight = 0;
    uint32_t count = 0;
  };
  const uint32_t width = tile.surface.width;
  std::vector<Sum> sums(size_t{(bottom - top + tile.shrink - 1) / tile.shrink} * samples.width);
  for (uint32_t y = top; y < bottom; y += kBandRows) {
    const std::vector<Color> band = image::readColors(tile.surface.band(y, kBandRows), image::Light::Linear);
    for (uint32_t i = 0; i < band.size(); ++i) {
      Sum& sum = sums[(y - top + i / width) / tile.shrink * samples.width + i % width / tile.shrink];
      const double alpha = std::max(band[i][kAlpha], 0.0F);
      for (uint32_t c = 0; c < kAlpha; ++c)
        sum.color[c] += band[i][c] * (alphaMode == AlphaMode::Straight ? alpha : 1);
      sum.color[kAlpha] += band[i][kAlpha];
      sum.weight += alphaMode == AlphaMode::Opaque ? 1 : alpha;
      ++sum.count;
    }
  }
  Color* out = &samples.colors[top / tile.shrink * samples.width];
  for (const Sum& sum : sums) {
    for (uint32_t c = 0; c < kAlpha; ++c) (*out)[c] = sum.weight > 0 ? sum.color[c] / sum.weight : 0;
    (*out++)[kAlpha] = sum.color[kAlpha] / sum.count;
  }
}

std::vector<Samples> shrinkAll(const std::vector<Tile>& tiles, AlphaMode alphaMode, WorkerPool& pool) {
  struct Job {
    uint32_t tile, top, bottom;
  };
  std::vector<Samples> all;
  std::vector<Job> jobs;
  for (uint32_t index = 0; index < tiles.size(); ++index) {
    const Tile& tile = tiles[index];
    const uint32_t width = (tile.surface.width + tile.shrink - 1) / tile.shrink;
    const uint32_t height = (tile.surface.height + tile.shrink - 1) / tile.shrink;
    all.push_back({width, height, std::vector<Color>(size_t{width} * height)});
    const uint32_t rows = std::max(tile.shrink, kBandRows);
    for (uint32_t top = 0; top < tile.surface.height; top += rows) {
      jobs.push_back({index, top, std::min(top + rows, tile.surface.height)});
    }
  }
  pool.forEach(jobs.size(), [&](uint32_t index, uint32_t) {
    const Job& job = jobs[index];
    shrinkRows(tiles[job.tile], job.top, job.bottom, alphaMode, all[job.tile]);
  });
  return all;
}

Color shownChannels(const Color& color, const Display& display) {
  const float grey = color[display.greyChannel];
  return display.channels == 1 ? Color{grey, grey, grey, 1} : color;
}

/// One range serves the whole sheet, so that its pictures can be compared.
void fitRange(const format::FormatInfo& row, const std::vector<Samples>& all, Display& display) {
  if (row.type() == NumericType::Unorm) return;
  float lowest = 0, highest = 0, highestAlpha = 1;
  for (const Samples& samples : all) {
    for (const Color& stored : samples.colors) {
      const Color color = shownChannels(stored, display);
      for (uint32_t c = 0; c < kAlpha; ++c) {
        if (!std::isfinite(color[c])) continue;
        lowest = std::min(lowest, color[c]);
        highest = std::max(highest, color[c]);
      }
      highestAlpha = std::max(highestAlpha, color[kAlpha]);
    }
  }
  if (row.isInteger()) {
    display.black = lowest;
    display.white = std::max(highest, 1.0F);
    display.opaque = highestAlpha;
  } else if (row.type() == NumericType::Snorm || -lowest * kNoiseRatio > highest) {
    display.white = std::max({highest, -lowest, 1.0F});
    display.black = -display.white;
  } else {
    display.white = std::max(highest, 1.0F);
    display.encodeSrgb = display.channels >= kAlpha;
    display.toneMapped = display.encodeSrgb && highest > 1;
  }
  display.legend =
      fmt::format("\n{:.6g} is shown as black and {:.6g} as white{}", display.black, display.white,
                  display.toneMapped   ? ", tone mapped"
                  : display.encodeSrgb ? ", through the sRGB curve"
                                       : "");
}

Rgb shade(const Color& stored, const Display& display, float behind) {
  const Color color = shownChannels(stored, display);
  const float alpha = display.alphaMode == AlphaMode::Opaque ? 1 : color[kAlpha] / display.opaque;
  Rgb shown{};
  for (uint32_t c = 0; c < kAlpha; ++c) {
    if (std::isnan(color[c]) || std::isnan(alpha)) return kNotANumber;
    const double value = std::clamp(color[c], display.black, display.white);
    const double white = display.white;
    // Equation 4 of Reinhard and others, "Photographic Tone Reproduction for Digital Images".
    float level = display.toneMapped ? value * (1 + value / (white * white)) / (1 + value)
                                     : (value - display.black) / (white - display.black);
    if (display.encodeSrgb) level = format::linearToSrgb(level);
    shown[c] = std::lround(std::lerp(behind, level, std::clamp(alpha, 0.0F, 1.0F)) * UINT8_MAX);
  }
  return shown;
}

void drawPicture(Canvas& canvas, uint32_t left, uint32_t top, const Tile& tile, const Samples& samples,
                 const Display& display) {
  canvas.fill(left - 1, top - 1, tile.width + 2, tile.height + 2, kFrame);
  for (uint32_t y = 0; y < tile.height; ++y) {
    const Color* row = &samples.colors[y * samples.height / tile.height * samples.width];
    for (uint32_t x = 0; x < tile.width; ++x) {
      const float behind = kCheckerShades[(x / kCheckerCell + y / kCheckerCell) % 2];
      canvas.fill(left + x, top + y, 1, 1, shade(row[x * samples.width / tile.width], display, behind));
    }
  }
}

std::string titleOf(const Input& input) {
  const image::TextureInfo& info = input.texture.info();
  const std::string name = input.path.substr(input.path.find_last_of("/\\") + 1, kLongestName);
  const uint32_t slices = info.arraySize / (info.cube ? kCubeFaces : 1);
  return fmt::format("{}\n{} {}{}, {}, {} mip level{}", name, sizeText(info), dimensionName(info),
                     slices > 1 ? fmt::format(" array of {}", slices) : "", format::info(info.format).name,
                     info.mipLevels, info.mipLevels > 1 ? "s" : "");
}

image::Texture drawSheet(const Input& input, bool ignoreAlpha) {
  WorkerPool pool(configuredThreadCount());
  const SheetLayout layout = layOutSheet(input.texture);
  Display display = channelsToShow(input.texture.info(), ignoreAlpha);
  const std::vector<Samples> samples = shrinkAll(layout.tiles, display.alphaMode, pool);
  fitRange(typedInfo(input.texture.info().format), samples, display);

  const std::string title = titleOf(input) + display.legend;
  const uint32_t left = SheetLayout::kMargin;
  const uint32_t top = 2 * SheetLayout::kMargin + Canvas::textHeight(title) * kTitleScale;
  Canvas canvas(std::max(layout.width, Canvas::textWidth(title) * kTitleScale) + 2 * SheetLayout::kMargin,
                top + layout.height + SheetLayout::kMargin, kBackground);
  canvas.drawText(left, SheetLayout::kMargin, title, kTitleScale, kTitle);
  pool.forEach(layout.tiles.size(), [&](uint32_t index, uint32_t) {
    const Tile& tile = layout.tiles[index];
    canvas.drawText(left + tile.x, top + tile.labelY, tile.label, layout.textScale, kLabel);
    drawPicture(canvas, left + tile.x, top + tile.y, tile, samples[index], display);
  });
  return std::move(canvas).takeTexture();
}

int run(const cli::Arguments& arguments) {
  const Output output(*arguments.text("--output"), arguments.list("FILE"));
  const Input input = loadInput(*arguments.text("FILE"));
  output.write(drawSheet(input, arguments.has("--ignore-alpha")), {.colorTag = image::ColorTag::Srgb});
  return cli::kExitSuccess;
}

cli::Command describe() {
  return {
      .name = "texture sheet",
      .summary = "Draw all of a texture's mips, faces and slices in one labelled picture.",
      .options = {{.name = "FILE", .help = "Any file that \"weft texture info\" reads.", .required = true},
                  {.name = "--output",
                   .value = "OUT.png",
                   .help = "The picture to write. Its extension sets its kind.",
                   .shortName = "-o",
                   .required = true},
                  {"--ignore-alpha", "", "Show colour even where the texture is transparent."}},
      .details = R"(Large images are shrunk and small ones enlarged; each label gives the true size.
A checkerboard shows through alpha, a lone channel is grey, and NaN is magenta.
For signed, integer and float formats the title says which values are black and
white; colour above 1 is tone mapped.

Examples:
  weft texture sheet sky.dds -o sky-sheet.png
  weft texture sheet leaves.dds -o leaves-colour.png --ignore-alpha
)",
      .run = run};
}

const cli::Registration kRegistration(describe);

}  // namespace
}  // namespace weft::texture
