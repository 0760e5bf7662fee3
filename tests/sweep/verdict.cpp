#include "sweep/verdict.h"

#include <fmt/format.h>

#include <bit>

#include "sweep/bounds.h"
#include "sweep/sampler_device.h"

namespace weft::test::sweep {
namespace {

constexpr size_t kShownFaults = 3;
constexpr size_t kShownTexels = 18;

using Values = std::array<double, 4>;

Values valuesOf(const Case& test, const Uint4& bits) {
  Values values;
  for (size_t c = 0; c < values.size(); ++c) {
    values[c] = std::bit_cast<float>(bits[c]);
    if (test.format->view.number == Number::Uint) values[c] = bits[c];
    if (test.format->view.number == Number::Sint) values[c] = static_cast<int32_t>(bits[c]);
  }
  return values;
}

double fullScale(const Case& test, const Texture& texture) {
  double scale = 1;
  if (test.compares() || test.texels == Texels::Levels) return scale;
  for (const Subresource& image : texture) {
    for (const Ranges& texel : image.texels) {
      for (const Range& channel : texel) scale = std::max(scale, std::abs(channel.middle()));
    }
  }
  return scale;
}

double excess(const Ranges& bounds, const Values& values) {
  double largest = 0;
  for (size_t c = 0; c < values.size(); ++c) largest = std::max(largest, bounds[c].excess(values[c]));
  return largest;
}

void add(Faults& faults, const Faults& more) {
  faults = {faults.count + more.count, std::max(faults.largest, more.largest)};
}

std::string describeSample(const Case& test, const Operands& operands, size_t pixel,
                           const std::array<const Results*, 3>& results) {
  Trace trace;
  const Ranges bounds = allowedResult(test, operands, pixel, &trace);
  const Input& input = operands.inputs[pixel];
  std::string text =
      fmt::format("  pixel ({}, {}): at ({}), scalar {}, dx ({}), dy ({}), whole ({})\n",
                  pixel % kTargetWidth, pixel / kTargetWidth, fmt::join(input.at, ", "), input.scalar,
                  fmt::join(input.dx, ", "), fmt::join(input.dy, ", "), fmt::join(input.whole, ", "));
  if (trace.lod.width() >= 0)
    text += fmt::format("    LOD       {:.5f} to {:.5f}\n", trace.lod.low, trace.lod.high);
  text += "    allowed  ";
  for (const Range& range : bounds) text += fmt::format(" [{:.9g}, {:.9g}]", range.low, range.high);
  constexpr const char* kNames[] = {"CPU", "judge", "reference"};
  for (size_t i = 0; i < results.size(); ++i) {
    const Uint4& bits = (*results[i])[pixel];
    const Values values = valuesOf(test, bits);
    text += fmt::format("\n    {:<9} {:.9g} ({:08x}){}", kNames[i], fmt::join(values, " "),
                        fmt::join(bits, " "), excess(bounds, values) > 0 ? " OUTSIDE" : "");
  }
  size_t shown = 0;
  for (const std::string& texel : trace.texels) {
    if (shown++ < kShownTexels) text += "\n      " + texel;
  }
  if (shown > kShownTexels) text += fmt::format("\n      and {} more", shown - kShownTexels);
  return text + "\n";
}

}  // namespace

Tally& Tally::operator+=(const Tally& other) {
  samples += other.samples;
  identical += other.identical;
  within += other.within;
  differenceSum += other.differenceSum;
  largestDifference = std::max(largestDifference, other.largestDifference);
  widthSum += other.widthSum;
  add(cpu, other.cpu);
  add(judge, other.judge);
  add(reference, other.reference);
  return *this;
}

Verdict judgeResults(const Case& test, const Operands& operands, const Results& cpu, const Results& judge,
                     const Results& reference) {
  const double scale = fullScale(test, operands.texture);
  Verdict verdict;
  std::vector<Tally> samples;
  for (size_t pixel = 0; pixel < kSamples; ++pixel) {
    const Ranges bounds = allowedResult(test, operands, pixel);
    const auto faultOf = [&](const Results& results) {
      const double distance = excess(bounds, valuesOf(test, results[pixel])) / scale;
      return Faults{distance > 0 ? 1U : 0U, distance};
    };
    Tally sample{.samples = 1, .cpu = faultOf(cpu), .judge = faultOf(judge), .reference = faultOf(reference)};
    const Values ours = valuesOf(test, cpu[pixel]);
    Ranges exactlyOurs;
    for (size_t c = 0; c < ours.size(); ++c) {
      exactlyOurs[c] = Range::around(ours[c]);
      sample.widthSum = std::max(sample.widthSum, bounds[c].width() / scale);
    }
    sample.largestDifference = sample.differenceSum =
        excess(exactlyOurs, valuesOf(test, judge[pixel])) / scale;
    sample.identical = ours == valuesOf(test, judge[pixel]) ? 1 : 0;
    sample.within = sample.cpu.count + sample.judge.count == 0 ? 1 : 0;
    verdict.tally += samples.emplace_back(sample);
  }

  // The CPU adapter's faults come first. With none on any adapter, the largest difference is shown.
  const auto badness = [&](size_t pixel) {
    const Tally& sample = samples[pixel];
    return std::array{sample.cpu.largest, sample.judge.largest, sample.reference.largest,
                      sample.largestDifference};
  };
  std::vector<size_t> order(kSamples);
  for (size_t pixel = 0; pixel < kSamples; ++pixel) order[pixel] = pixel;
  std::ranges::partial_sort(order, order.begin() + kShownFaults, std::greater(), badness);
  for (size_t i = 0; i < kShownFaults && (i == 0 || samples[order[i]].within == 0); ++i) {
    verdict.worstSamples += describeSample(test, operands, order[i], {&cpu, &judge, &reference});
  }
  return verdict;
}

std::string describe(const Case& test) {
  constexpr const char* kModes[] = {"", "WRAP", "MIRROR", "CLAMP", "BORDER", "MIRROR_ONCE"};
  std::string text = fmt::format(
      "case {} ({}): {} {}.{}, {} with {} levels and {} layers, viewed from level {} and layer {}",
      test.number, test.group, test.format->name, textureType(test), instruction(test),
      fmt::join(test.size, "x"), test.levels, test.layers, test.firstLevel, test.firstLayer);
  if (test.operation == Operation::Load) return text;
  const D3D11_SAMPLER_DESC& sampler = test.sampler;
  return text + fmt::format(
                    "; filter {:#x}, {} {} {}, border ({}), bias {}, LOD {:g} to {:g}, resource clamp {}, "
                    "anisotropy {}, comparison {}",
                    static_cast<int>(sampler.Filter), kModes[sampler.AddressU], kModes[sampler.AddressV],
                    kModes[sampler.AddressW], fmt::join(sampler.BorderColor, ", "), sampler.MipLODBias,
                    sampler.MinLOD, sampler.MaxLOD, test.resourceClamp, sampler.MaxAnisotropy,
                    static_cast<int>(sampler.ComparisonFunc));
}

}  // namespace weft::test::sweep
