#include "cpu/raster/shading_queue.h"

#include <algorithm>
#include <utility>

#include "cpu/timeout.h"

namespace weft::cpu {
namespace {

using simd::Ints;

/// Enough to make a call to the pixel routine cheap.
constexpr uint32_t kQuadsWorthShading = 256;

/// `value` with each quad's lanes rotated by `kSteps`.
template <int kSteps>
Ints rotate(Ints value) {
  return simd::shuffleQuads<kSteps, (kSteps + 1) % 4, (kSteps + 2) % 4, (kSteps + 3) % 4>(value, value);
}

/// Judges by a few places in the list. The answer changes only speed.
bool hasLargePrimitives(const uint32_t* quads, uint32_t count) {
  constexpr uint32_t kProbes = 8;
  constexpr uint32_t kReach = 7;
  if (count < 4 * kProbes) return false;
  const uint32_t step = (count - kReach) / kProbes;
  uint32_t changes = 0;
  for (uint32_t i = 0; i < kProbes; ++i)
    changes += (quads[i * step] ^ quads[i * step + kReach]) >> quad::kPrimitiveShift != 0;
  return changes <= kProbes / 4;
}

}  // namespace

ShadingQueue::ShadingQueue(Tile& tile, uint32_t width) : tile_(tile), group_(width / 4) {
  run_.reserve(kMaxRunDraws);
}

void ShadingQueue::beginDraw(const RasterDraw& draw) {
  // A run of deferred draws goes on past those that write no colour.
  const RasterState& state = *draw.state;
  if (quadCount_ != 0 || state.shading == Shading::InOrder || run_.size() == kMaxRunDraws) drain();
  draw_ = &draw;
  countsEarly_ = state.countsEarly;
  if (state.testsLate()) lateTest_ = DepthStencilTest(state.lateTest, draw, tile_);
}

void ShadingQueue::commit(uint32_t count) {
  if (draw_->state->shading == Shading::Never) return;
  if (draw_->state->shading == Shading::Deferred) {
    if (run_.empty() || run_.back() != draw_) run_.push_back(draw_);
    std::fill_n(&placeInRun_[used_], simd::kLanes, run_.size() - 1);
  }
  used_ += count;
}

void ShadingQueue::endQuads(const uint32_t* end) {
  const uint32_t first = std::exchange(quadCount_, end - quads_.data());
  if ((first & (group_ - 1)) != 0 && (draw_->state->blends || draw_->state->testsLate()))
    separateOverlap(first);
  if (quadCount_ >= kQuadsWorthShading) shade(*draw_, quads_.data(), std::exchange(quadCount_, 0));
}

/// The quads of a group read their target together, so no two may blend into or test the same pixel. If a
/// primitive's first quads would, they move to the next group.
void ShadingQueue::separateOverlap(uint32_t first) {
  const uint32_t groupStart = first & ~(group_ - 1);
  const uint32_t groupEnd = groupStart + group_;
  bool overlap = false;
  for (uint32_t later = first; later < std::min(groupEnd, quadCount_); ++later) {
    for (uint32_t earlier = groupStart; earlier < first; ++earlier) {
      overlap = overlap || (((quads_[earlier] ^ quads_[later]) & quad::kPlaneBytes) == 0 &&
                            (quads_[earlier] & quads_[later] & quad::kCoverage) != 0);
    }
  }
  if (!overlap) return;
  std::copy_backward(&quads_[first], &quads_[quadCount_], &quads_[quadCount_ + groupEnd - first]);
  std::fill(&quads_[first], &quads_[groupEnd], quads_[first - 1] & ~quad::kCoverage);
  if (draw_->state->sampleCount > 1 || antialiasedLines_)
    std::copy_backward(&samples_[first], &samples_[quadCount_], &samples_[quadCount_ + groupEnd - first]);
  std::fill(&samples_[first], &samples_[groupEnd], QuadSamples{});
  quadCount_ += groupEnd - first;
}

void ShadingQueue::drain() {
  if (quadCount_ != 0) shade(*draw_, quads_.data(), std::exchange(quadCount_, 0));
  if (!run_.empty()) shadeVisible();
  run_.clear();
  used_ = 1;
}

void ShadingQueue::shadeVisible() {
  const uint32_t count = listVisibleQuads();
  if (run_.size() == 1) {
    shade(*run_[0], quads_.data(), count);
    return;
  }

  // A counting sort by draw, with room after each for its padding.
  const std::span<const uint32_t> quads(quads_.data(), count);
  std::array<uint32_t, kMaxRunDraws> counts;
  std::array<uint32_t*, kMaxRunDraws> ends;
  std::fill_n(counts.begin(), run_.size(), 0);
  for (const uint32_t word : quads) ++counts[placeInRun_[quad::primitiveIndex(word)]];
  uint32_t* next = quadsByDraw_.data();
  for (size_t i = 0; i < run_.size(); ++i) {
    ends[i] = next;
    next += counts[i] + kMaxGroup;
  }
  for (const uint32_t word : quads) *ends[placeInRun_[quad::primitiveIndex(word)]]++ = word;
  for (size_t i = 0; i < run_.size(); ++i) shade(*run_[i], ends[i] - counts[i], counts[i]);
}

/// Lists each quad once for each primitive that is visible in it, and leaves nothing visible.
uint32_t ShadingQueue::listVisibleQuads() {
  if (touchedRows_ == 0) return 0;
  const int32_t left = block::kWidth * std::countr_zero(touchedColumns_);
  const auto right = static_cast<int32_t>(block::kWidth * std::bit_width(touchedColumns_));
  const Ints own = 1 << (simd::kLaneIndex & 3);
  const Ints quadInBlock = (simd::kLaneIndex >> 2) * static_cast<int32_t>(quad::kNext);
  uint32_t* out = quads_.data();
  for (uint32_t rows = touchedRows_; rows != 0; rows &= rows - 1) {
    const int32_t y = block::kHeight * std::countr_zero(rows);
    for (int32_t x = left; x < right; x += block::kWidth) {
      uint32_t* address = &visible_[block::offset(x, y)];
      const Ints primitives = simd::load(address);
      simd::store(address, Ints{});
      // Each lane finds the lanes that show its primitive, and the first of them speaks for all.
      const Ints covered = own | ((primitives == rotate<1>(primitives)) & rotate<1>(own)) |
                           ((primitives == rotate<2>(primitives)) & rotate<2>(own)) |
                           ((primitives == rotate<3>(primitives)) & rotate<3>(own));
      const Ints speaks = ((covered & (own - 1)) == 0) & ~(primitives == 0);
      const Ints position = block::offset(x, y) * 4 + quadInBlock;
      out = simd::storeCompressed(out, primitives | position | covered, simd::signBits(speaks));
    }
  }
  touchedRows_ = touchedColumns_ = 0;
  return out - quads_.data();
}

void ShadingQueue::shade(const RasterDraw& draw, uint32_t* quads, uint32_t count) {
  if (count == 0) return;
  std::fill_n(quads + count, kMaxGroup, quads[count - 1] & ~quad::kCoverage);
  if (draw.state->sampleCount > 1) std::fill_n(&samples_[count], kMaxGroup, QuadSamples{});
  if (draw.state->counts && draw.state->hasShader) {
    for (const uint32_t word : std::span(quads, count))
      counters_->statistics.pixelInvocations += std::popcount(word & quad::kCoverage);
  }
  const PixelJob job = {quads,
                        samples_.data(),
                        static_cast<int32_t>(count),
                        antialiasedLines_,
                        hasLargePrimitives(quads, count),
                        &counters_->samplesPassed,
                        testLate,
                        this};
  checkInTime(draw.routine->entry<PixelFunction>()(&draw, &tile_, &job), draw.bindings, "pixel");
}

uint32_t ShadingQueue::testDepthLate(const uint32_t* quads, uint32_t sample, pipeline::SampleOffset offset,
                                     const float* depths, uint32_t covered) const {
  if (covered == 0) return 0;
  const auto term = [&](std::array<float, 4> Interpolants::* member) {
    const Ints functions =
        simd::loadQuads([&](int i) -> const void* { return &(interpolantsOf(quads[i]).*member); });
    constexpr int kDepth = Interpolants::kDepth;
    return simd::asFloats(simd::shuffleQuads<kDepth, kDepth, kDepth, kDepth>(functions, functions));
  };
  simd::Floats depth;
  if (depths != nullptr) {
    depth = simd::load<simd::Floats>(depths);
  } else {
    const Ints loaded = simd::loadQuads([&](int i) -> const void* { return quads + i; });
    const Ints words = simd::shuffleQuads<0, 0, 0, 0>(loaded, loaded);
    const simd::Floats perX = term(&Interpolants::perX);
    const simd::Floats perY = term(&Interpolants::perY);
    depth = block::plane(perX, perY, term(&Interpolants::atOrigin), quad::x(words) + (block::kX & 1),
                         quad::y(words) + (block::kY & 1)) +
            block::toSample(perX, perY, offset);
  }
  const auto place = [&](int i) {
    return (quads[i] & quad::kPlaneBytes) / sizeof(uint32_t) + sample * kSampleStride;
  };
  return simd::signBits(lateTest_.testDepthOfQuads(
      place, depth, (static_cast<int32_t>(covered) & (1 << simd::kLaneIndex)) != 0));
}

uint32_t ShadingQueue::testLate(void* tester, const uint32_t* quads, uint32_t count, uint32_t sample,
                                const float* depths, uint32_t covered) {
  const auto& self = *static_cast<const ShadingQueue*>(tester);
  const pipeline::SampleOffset offset = pipeline::sampleOffsets(self.draw_->state->sampleCount)[sample];
  if (!self.lateTest_.testsStencil() && count == block::kQuads)
    return self.testDepthLate(quads, sample, offset, depths, covered);
  uint32_t passed = 0;
  for (uint32_t i = 0; i < count; ++i) {
    const uint32_t bits = covered >> 4 * i & quad::kCoverage;
    if (bits == 0) continue;
    const Interpolants& primitive = self.interpolantsOf(quads[i]);
    const int32_t x = static_cast<int32_t>(quad::x(quads[i])) & -block::kWidth;
    const int32_t y = static_cast<int32_t>(quad::y(quads[i])) & -block::kHeight;
    const uint32_t firstLane = quads[i] / quad::kNext % block::kQuads * 4;
    const simd::Floats depth =
        depths != nullptr
            ? simd::asFloats(simd::loadQuads([&](int) -> const void* { return depths + 4 * i; }))
            : block::depth(primitive, x, y) + block::depthToSample(primitive, offset);
    const Ints lanes = (static_cast<int32_t>(bits << firstLane) & (1 << simd::kLaneIndex)) != 0;
    const Ints survivors =
        self.lateTest_(quadOffset(x, y) + sample * kSampleStride, depth, lanes, primitive.frontFacing != 0);
    passed |= simd::signBits(survivors) >> firstLane << 4 * i;
  }
  return passed;
}

}  // namespace weft::cpu
