#include "cpu/raster/quads.h"

#include <bit>

#include "base/bits.h"
#include "pipeline/samples.h"

namespace weft::cpu {
namespace {

using namespace jit;

Point choose(Mask condition, const Point& ifTrue, const Point& ifFalse) {
  return {select(condition, ifTrue.x, ifFalse.x), select(condition, ifTrue.y, ifFalse.y)};
}

}  // namespace

Quads::Quads(Ptr<const uint32_t> words, Ptr<const QuadSamples> samples, const RasterState& state,
             uint32_t width)
    : state_(state), samples_(samples), laneInQuad_(as<UInt>(laneIndices(width)) & 3) {
  for (uint32_t i = 0; i < width / 4; ++i) words_.push_back((words + i).load());
  packed_ = words.load(width / 4);
  covered_[0] = live_ = wordOfLane_ = shuffle(packed_, packed_, width, [](int lane) { return lane / 4; });
  if (state.sampleCount == 1) return;
  for (uint32_t half = 0; half < covered_.size(); ++half) {
    covered_[half] = generate(
        count(), [&](int i) { return splat(((samples + i)[&QuadSamples::covered] + half).load(), 4); });
  }
  live_ = generate(count(), [&](int i) { return splat((samples + i)[&QuadSamples::live].load(), 4); });
}

Mask Quads::shareOnePrimitive() const { return all((packed_ ^ words_[0]) < 1U << quad::kPrimitiveShift); }

Mask Quads::areAdjacent() const {
  return all((packed_ & quad::kPlaneBytes) ==
             (words_[0] & quad::kPlaneBytes) + as<UInt>(laneIndices(count())) * quad::kNext);
}

Mask Quads::maskOf(UInt bits, uint32_t sample) const {
  return as<Int>(bits << (31 - 4 * sample - laneInQuad_)) < 0;
}

std::vector<Mask> Quads::covered() const {
  std::vector<Mask> result(state_.sampleCount);
  for (uint32_t sample = 0; sample < result.size(); ++sample)
    result[sample] = maskOf(covered_[sample / 8], sample % 8);
  return result;
}

std::vector<Mask> Quads::live() const {
  if (state_.forcesSamples()) return covered();
  std::vector<Mask> result(state_.sampleCount);
  for (uint32_t sample = 0; sample < result.size(); ++sample) result[sample] = maskOf(live_, sample);
  return result;
}

Float Quads::lineCoverage() const {
  return generate(count(),
                  [&](int i) { return splat((samples_ + i)[&QuadSamples::lineCoverage].load(), 4); });
}

Int Quads::sampleIndex() const {
  Int index = 0;
  if (!state_.shadesEachSample) return index;
  for (int32_t sample = 1; sample < static_cast<int32_t>(state_.sampleCount); ++sample) {
    index = select((live_ & quad::kCoverage << 4 * sample) != 0, Int(sample), index);
  }
  return index;
}

Point Quads::centre() const {
  return {to<Float>(as<Int>(quad::x(wordOfLane_) | (laneInQuad_ & 1))),
          to<Float>(as<Int>(quad::y(wordOfLane_) | laneInQuad_ >> 1))};
}

Point Quads::atSample(uint32_t sample) const {
  const Point middle = centre();
  if (state_.sampleCount == 1) return middle;
  const pipeline::SampleOffset offset = pipeline::sampleOffsets(state_.sampleCount)[sample];
  constexpr float kStep = 1.0F / pipeline::kSubPixels;
  return {middle.x + offset.x * kStep, middle.y + offset.y * kStep};
}

/// §3.5.5
Point Quads::centroid(const std::vector<Mask>& samples) const {
  const bool masked = state_.sampleMask != lowBits(state_.sampleCount);
  Point point = masked ? atSample(static_cast<uint32_t>(std::countr_zero(state_.sampleMask))) : centre();
  Mask whole = true;
  for (uint32_t sample = samples.size(); sample-- > 0;) {
    point = choose(samples[sample], atSample(sample), point);
    whole = whole & samples[sample];
  }
  return choose(whole, centre(), point);
}

Point Quads::at(VaryingPlace place, const std::vector<Mask>& samples) const {
  if (state_.sampleCount == 1 || place == VaryingPlace::Centre) return centre();
  if (place == VaryingPlace::Centroid) return centroid(samples);
  return state_.shadesEachSample ? atSample(sampleIndex()) : centre();
}

Point Quads::atOffset(Int x, Int y) const {
  const Point middle = centre();
  const auto offset = [](Int sixteenths) { return to<Float>(sixteenths << 28 >> 28) * (1.0F / 16); };
  return {middle.x + offset(x), middle.y + offset(y)};
}

Point Quads::atSample(Int index) const {
  Point point = atSample(0U);
  for (uint32_t sample = 1; sample < state_.sampleCount; ++sample) {
    point = choose(index == static_cast<int32_t>(sample), atSample(sample), point);
  }
  return point;
}

}  // namespace weft::cpu
