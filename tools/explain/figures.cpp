// Draws the frame, and a sample's footprint and taps over the texture's mips.
#include "explain/figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/file.h"
#include "explain/words.h"
#include "image/files/files.h"

namespace weft::explain {
namespace {

using Point = std::array<double, 2>;

/// In CSS pixels.
constexpr double kCloseUpSide = 320;

std::string base64(std::span<const std::byte> bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += 3) {
    const size_t count = std::min<size_t>(3, bytes.size() - at);
    uint32_t bits = 0;
    for (size_t i = 0; i < count; ++i) bits |= std::to_integer<uint32_t>(bytes[at + i]) << (16 - 8 * i);
    for (size_t i = 0; i < 4; ++i) text += i <= count ? kDigits[bits >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

/// Opaque, since alpha often holds no coverage. Empty if the file is missing or was cut off.
std::string encodePng(const std::string& folder, const Value& image) {
  constexpr double kLargest = 16384;
  const std::string& name = image["file"].text();
  const double width = image["width"].number(), height = image["height"].number();
  if (name.find('/') != std::string::npos ||
      !(width >= 1 && width <= kLargest && height >= 1 && height <= kLargest))
    return {};
  try {
    std::vector<std::byte> bytes = readWholeFile(folder + "/" + name);
    if (bytes.size() != 4 * width * height) return {};
    for (size_t alpha = 3; alpha < bytes.size(); alpha += 4) bytes[alpha] = std::byte{0xFF};
    const image::Texture texture({.format = format::Format::R8G8B8A8UnormSrgb,
                                  .width = static_cast<uint32_t>(width),
                                  .height = static_cast<uint32_t>(height)},
                                 std::move(bytes));
    return base64(image::encodeTexture(texture, image::FileKind::Png));
  } catch (const Error&) {
    return {};
  }
}

std::string figure(Point size, const std::string& content, const std::string& caption, const char* kind) {
  return fmt::format(
      R"(<figure class="{3}"><svg role="img" aria-label="{4}" width="{0:.0f}" height="{1:.0f}" )"
      R"(viewBox="0 0 {0:.0f} {1:.0f}">{2}</svg><figcaption>{4}</figcaption></figure>)",
      size[0], size[1], content, kind, caption);
}

std::string square(const char* kind, Point corner, double side, const std::string& fill = "none") {
  return fmt::format(
      R"(<rect class="{0}" x="{1:.2f}" y="{2:.2f}" width="{3:.2f}" height="{3:.2f}" fill="{4}"/>)", kind,
      corner[0], corner[1], side, fill);
}

std::string circle(const char* kind, Point centre, double radius) {
  return fmt::format(R"(<circle class="{}" cx="{:.2f}" cy="{:.2f}" r="{:.2f}"/>)", kind, centre[0], centre[1],
                     radius);
}

Point pointOf(const Value& list) { return {list.at(0).number(), list.at(1).number()}; }
Point sizeOf(const Value& object) { return {object["width"].number(), object["height"].number()}; }
bool isFinite(Point point) { return std::isfinite(point[0]) && std::isfinite(point[1]); }

/// The pixel's square as the texture sees it. `scale` is from level-0 texels to the figure.
std::string footprint(const Value& sample, Point centre, Point scale) {
  const Point x = pointOf(sample["footprint"]["x"]), y = pointOf(sample["footprint"]["y"]);
  std::string dot = circle("centre", centre, 3);
  if (!sample.has("footprint") || !isFinite(x) || !isFinite(y)) return dot;
  std::string points;
  for (const Point corner : {Point{-0.5, -0.5}, Point{0.5, -0.5}, Point{0.5, 0.5}, Point{-0.5, 0.5}}) {
    for (size_t i = 0; i < 2; ++i)
      points += fmt::format("{:.2f} ", centre[i] + (corner[0] * x[i] + corner[1] * y[i]) * scale[i]);
  }
  return fmt::format(R"(<polygon class="halo" points="{0}"/><polygon class="footprint" points="{0}"/>{1})",
                     points, dot);
}

std::vector<const Value*> texelsOn(const Value& sample, const Value& level) {
  std::vector<const Value*> texels;
  for (const Value& texel : sample["texels"].items()) {
    if (texel["level"].number() == level["level"].number()) texels.push_back(&texel);
  }
  return texels;
}

}  // namespace

std::string cssColor(const Value& color, bool linear) {
  std::string text = "#";
  for (size_t i = 0; i < 3; ++i) {
    double value = std::fmin(std::fmax(color.at(i).number(), 0), 1);
    if (linear) value = value <= 0.0031308 ? 12.92 * value : 1.055 * std::pow(value, 1 / 2.4) - 0.055;
    text += fmt::format("{:02x}", std::lround(255 * value));
  }
  return text;
}

std::string Figures::place(const Value& image, double x, double y, double width, double height) {
  if (image.isNull()) return {};
  const auto [entry, isNew] = numbers_.try_emplace(image["file"].text(), numbers_.size());
  if (const std::string png = isNew ? encodePng(folder_, image) : ""; !png.empty()) {
    images_ += fmt::format(
        R"(<image id="i{}" width="1" height="1" preserveAspectRatio="none" href="data:image/png;base64,{}"/>)",
        entry->second, png);
  }
  return fmt::format(R"svg(<use href="#i{}" transform="matrix({:.3f} 0 0 {:.3f} {:.3f} {:.3f})"/>)svg",
                     entry->second, width, height, x, y);
}

std::string Figures::definitions() const {
  return R"(<svg width="0" height="0" aria-hidden="true"><defs>)" + images_ + "</defs></svg>";
}

std::string Figures::frame(const Value& report) {
  constexpr double kWidest = 640;
  constexpr double kPixelsAcross = 15;
  constexpr double kRingRadius = 12;
  const Value& image = report["image"];
  if (image.isNull()) return {};
  const Point size = sizeOf(report["target"]), pixel = pointOf(report["pixel"]);
  const double scale = std::min(kWidest / size[0], kCloseUpSide / size[1]);
  const Point shown = {std::max(1.0, size[0] * scale), std::max(1.0, size[1] * scale)};
  const Point centre = {(pixel[0] + 0.5) * scale, (pixel[1] + 0.5) * scale};
  const double radius = std::max(kRingRadius, scale);
  const std::string whole = place(image, 0, 0, shown[0], shown[1]) + circle("halo", centre, radius) +
                            circle("footprint", centre, radius);
  const double zoom = kCloseUpSide / kPixelsAcross, middle = (kCloseUpSide - zoom) / 2;
  const std::string near =
      place(image, middle - pixel[0] * zoom, middle - pixel[1] * zoom, size[0] * zoom, size[1] * zoom) +
      square("halo", {middle, middle}, zoom) + square("footprint", {middle, middle}, zoom);
  return R"(<div class="row">)" + figure(shown, whole, "Frame " + numbers(report["frame"]), "frame") +
         figure({kCloseUpSide, kCloseUpSide}, near, "Around pixel " + numbers(report["pixel"]), "frame") +
         "</div>";
}

std::string Figures::overview(const Value& sample, const Value& level) {
  constexpr double kLargestSide = 160;
  constexpr double kSmallestSide = 40;
  constexpr double kShrinking = 0.75;
  const Point size = sizeOf(level), top = sizeOf(sample["view"]);
  const double side = std::max(kSmallestSide, kLargestSide * std::pow(kShrinking, level["level"].number()));
  const double scale = side / std::max(size[0], size[1]);
  const Point shown = {std::max(8.0, size[0] * scale), std::max(8.0, size[1] * scale)};
  std::string content = place(level["image"], 0, 0, shown[0], shown[1]);
  const std::vector<const Value*> texels = texelsOn(sample, level);
  for (const Value* texel : texels) {
    if ((*texel)["border"].flag()) continue;
    content += square(
        "tap", {(*texel)["x"].number() * shown[0] / size[0], (*texel)["y"].number() * shown[1] / size[1]},
        scale);
  }
  Point centre = pointOf(sample["texel_position"]);
  for (size_t i = 0; i < 2; ++i) {
    const Value& address = sample["address"].at(i);
    centre[i] = shown[i] * (address.isNull() ? centre[i] / top[i] : address["after"].number());
  }
  if (isFinite(centre)) content += footprint(sample, centre, {shown[0] / top[0], shown[1] / top[1]});
  return figure(shown, content, fmt::format("{}: {}", numbers(level["level"]), sizeText(level)),
                texels.empty() ? "level" : "level read");
}

/// It shows the plane before addressing, so that taps lie side by side even across an edge.
std::string Figures::closeUp(const Value& sample, const Value& level) {
  constexpr double kFarthest = 24;
  constexpr double kLabelledCell = 34;
  const std::vector<const Value*> texels = texelsOn(sample, level);
  const Point size = sizeOf(level), top = sizeOf(sample["view"]),
              position = pointOf(sample["texel_position"]);
  const Point centre = {position[0] * size[0] / top[0], position[1] * size[1] / top[1]};
  if (texels.empty() || !isFinite(centre)) return {};
  double reach = std::fmax(1.5, sample["footprint"]["major"].number() * size[0] / top[0] * 0.7), weight = 0;
  for (const Value* texel : texels) {
    const Point at = pointOf((*texel)["unwrapped"]);
    reach = std::max({reach, std::abs(at[0] + 0.5 - centre[0]), std::abs(at[1] + 0.5 - centre[1])});
    weight += (*texel)["weight"].number();
  }
  reach = std::min(reach, kFarthest) + 1;
  const double cell = kCloseUpSide / (2 * reach);
  const auto toFigure = [&](Point at) {
    return Point{(at[0] - centre[0] + reach) * cell, (at[1] - centre[1] + reach) * cell};
  };

  // The copies of the texture that the address modes lay along each axis: where each starts, and its length.
  std::array<std::vector<Point>, 2> copies;
  for (size_t i = 0; i < 2; ++i) {
    const Value& mode = sample["address"].at(i)["mode"];
    const int each = static_cast<int>(std::ceil(reach / size[i]));
    for (int step = -each; step <= each; ++step) {
      const double copy = std::floor(centre[i] / size[i]) + step;
      if (copy != 0 && !mode.is("wrap") && !mode.is("mirror") && !(mode.is("mirror_once") && copy == -1))
        continue;
      const bool flipped = !mode.is("wrap") && std::fmod(copy, 2) != 0;
      copies[i].push_back({(flipped ? copy + 1 : copy) * size[i], flipped ? -size[i] : size[i]});
    }
  }
  std::string content;
  for (const Point& across : copies[0]) {
    for (const Point& down : copies[1]) {
      const Point corner = toFigure({across[0], down[0]});
      content += place(level["image"], corner[0], corner[1], across[1] * cell, down[1] * cell);
    }
  }
  std::string labels;
  for (const Value* texel : texels) {
    const Point corner = toFigure(pointOf((*texel)["unwrapped"]));
    content += square("tap", corner, cell, cssColor((*texel)["value"], sample["view"]["srgb"].flag()));
    if (cell < kLabelledCell) continue;
    labels += fmt::format(R"(<text x="{:.1f}" y="{:.1f}">{:.0f}%</text>)", corner[0] + cell / 2,
                          corner[1] + cell / 2, 100 * (*texel)["weight"].number());
  }
  content += footprint(sample, toFigure(centre), {cell * size[0] / top[0], cell * size[1] / top[1]}) + labels;
  return figure({kCloseUpSide, kCloseUpSide}, content,
                fmt::format("Level {}: {}, weight {:.0f}%", numbers(level["level"]),
                            counted(texels.size(), "texel"), 100 * weight),
                "taps");
}

std::string Figures::sample(const Value& sample) {
  std::string chain, closeUps;
  for (const Value& level : sample["view"]["levels"].items()) {
    if (!(level["width"].number() >= 1 && level["height"].number() >= 1)) continue;
    chain += overview(sample, level);
    closeUps += closeUp(sample, level);
  }
  if (chain.empty()) return {};
  return fmt::format(
      R"(<div class="row">{}</div><div class="row">{}</div><p class="key">Yellow: the pixel's )"
      R"(footprint. Red dot: the coordinate. White squares: the texels read.</p>)",
      chain, closeUps);
}

}  // namespace weft::explain
