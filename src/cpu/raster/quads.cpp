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
    : state_(state), laneInQuad_(as<UInt>(laneIndices(width)) & 3) {
  for (uint32_t i = 0; i < width / 4; ++i) words_.push_back((words + i).load());
  const UInt packed = words.load(width / 4);
  covered_ = live_ = wordOfLane_ = shuffle(packed, packed, width, [](int lane) { return lane / 4; });
  if (state.sampleCount == 1) return;
  covered_ = generate(count(), [&](int i) { return splat((samples + i)[&QuadSamples::covered].load(), 4); });
  live_ = generate(count(), [&](int i) { return splat((samples + i)[&QuadSamples::live].load(), 4); });
}

std::vector<Mask> Quads::masks(UInt bits) const {
  std::vector<Mask> result(state_.sampleCount);
  for (uint32_t sample = 0; sample < result.size(); ++sample) {
    result[sample] = as<Int>(bits << (31 - 4 * sample - laneInQuad_)) < 0;
  }
  return result;
}

Int Quads::sampleIndex() const {
  Int index = 0;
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
  Point point = masked ? atSample(std::countr_zero(state_.sampleMask)) : centre();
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
  const Int index = sampleIndex();
  Point point = atSample(0);
  for (uint32_t sample = 1; sample < state_.sampleCount; ++sample) {
    point = choose(index == static_cast<int32_t>(sample), atSample(sample), point);
  }
  return point;
}

}  // namespace weft::cpu
