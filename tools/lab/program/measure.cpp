// Times each filter, and compares its picture with the most finely supersampled one.
#include "lab/program/measure.h"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace weft::lab {
namespace {

/// A filter at its defaults, with the addressing of `side`.
Side withFilter(const Side& side, Filter filter) {
  return {.filter = filter, .address = side.address, .axes = side.axes, .border = side.border};
}

image::Texture render(Renderer& renderer, Settings settings, const Side& side) {
  settings.sides[0] = side;
  renderer.draw(settings);
  return renderer.readBack();
}

image::Texture renderTruth(Renderer& renderer, const Settings& settings, const Side& side) {
  Side truth = withFilter(side, Filter::Supersample);
  truth.samples = kMaxSamples;
  return render(renderer, settings, truth);
}

/// The root of the mean squared difference of red, green and blue, in 255ths. Alpha is 1 in both.
double rmsError(const image::Texture& a, const image::Texture& b) {
  double sum = 0;
  const std::span<const std::byte> first = a.bytes();
  const std::span<const std::byte> second = b.bytes();
  for (size_t i = 0; i < first.size(); ++i) {
    const int difference = std::to_integer<int>(first[i]) - std::to_integer<int>(second[i]);
    sum += difference * difference;
  }
  return std::sqrt(sum / (3.0 * a.info().width * a.info().height));
}

std::string measure(Renderer& renderer, const Settings& settings, std::string_view name, const Side& side,
                    const image::Texture& truth) {
  using Clock = std::chrono::steady_clock;
  constexpr int kRounds = 3;
  // The first draw also compiles.
  const double error = rmsError(render(renderer, settings, side), truth);
  Clock::duration best = Clock::duration::max();
  for (int round = 0; round < kRounds; ++round) {
    const Clock::time_point start = Clock::now();
    render(renderer, settings, side);
    best = std::min(best, Clock::now() - start);
  }
  return fmt::format("{:<12}{:>12}{:>10.2f}{:>11.2f}\n", name, renderer.textureBytes(side),
                     std::chrono::duration<double, std::milli>(best).count(), error);
}

}  // namespace

std::string measureFilters(Renderer& renderer, Settings settings) {
  settings.view = View::Value;
  settings.shown = Sides::Left;
  const Side& left = settings.sides[0];
  const Side& right = settings.sides[1];
  const image::Texture truth = renderTruth(renderer, settings, left);
  std::string table = fmt::format("{:<12}{:>12}{:>10}{:>11}\n", "Filter", "Bytes", "ms", "RMS error");
  for (size_t i = 0; i < kFilterNames.size(); ++i)
    table += measure(renderer, settings, kFilterNames[i], withFilter(left, static_cast<Filter>(i)), truth);
  table += measure(renderer, settings, "left", left, truth);
  return table + measure(renderer, settings, "right", right, renderTruth(renderer, settings, right));
}

}  // namespace weft::lab
