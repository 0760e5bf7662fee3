// Where a primitive's coverage goes: through the early test, and into the shading queue. For kernels only.
//
// A sink lives for one primitive. It is given blocks, either as a triangle's edge functions or as the pixels
// of a point or line, and then a box that holds them all.
#pragma once

#include "cpu/raster/setup.h"
#include "cpu/raster/shading_queue.h"

namespace weft::cpu {

/// The three edge functions at the centres of a block's pixels.
using EdgeValues = std::array<simd::Ints, 3>;

enum class EarlyTest { None, Depth, Any };

/// For targets with one sample.
template <Shading kShading, EarlyTest kTest>
class BlockSink {
 public:
  BlockSink(ShadingQueue& queue, const DepthStencilTest& test, const RasterState& /*state*/,
            const Interpolants& interpolants, uint32_t index)
      : queue_(queue),
        test_(test),
        interpolants_(interpolants),
        primitive_(quad::primitive(index)),
        out_(kShading == Shading::InOrder ? queue.beginQuads() : queue.visible()) {}

  /// `outside` is negative in the lanes that the draw's bounds leave out.
  void addEdges(int32_t x, int32_t y, const EdgeValues& at, simd::Ints outside,
                const TriangleCoverage& /*coverage*/, uint32_t /*lane*/) {
    addPixels(x, y, (at[0] | at[1] | at[2] | outside) > -1, 1);
  }

  /// `covered` is all ones or zero in each lane.
  void addPixels(int32_t x, int32_t y, simd::Ints covered, uint32_t /*samples*/) {
    const int32_t offset = quadOffset(x, y);
    if constexpr (kTest == EarlyTest::Depth) {
      covered = test_.testDepth(offset, block::depth(interpolants_, x, y), covered);
    } else if constexpr (kTest == EarlyTest::Any) {
      covered = test_(offset, block::depth(interpolants_, x, y), covered, interpolants_.frontFacing != 0);
    }
    passed_ -= covered;

    if constexpr (kShading == Shading::Deferred) {
      const simd::Ints primitive = simd::splat(static_cast<int32_t>(primitive_));
      simd::store(out_ + offset, simd::select(covered, primitive, simd::load(out_ + offset)));
    } else if constexpr (kShading == Shading::InOrder) {
      const uint32_t bits = simd::signBits(covered);
#pragma GCC unroll 4
      for (int32_t i = 0; i < block::kQuads; ++i) {
        const uint32_t coverage = bits >> 4 * i & quad::kCoverage;
        *out_ = primitive_ + quad::position(x + 2 * i, y) + coverage;
        out_ += coverage != 0;
      }
    }
  }

  void finish(int32_t firstX, int32_t firstY, int32_t lastX, int32_t lastY) {
    queue_.countPassed(passed_);
    if constexpr (kShading == Shading::Deferred)
      queue_.touch(quadSpan(firstY, lastY), quadSpan(firstX, lastX));
    if constexpr (kShading == Shading::InOrder) queue_.endQuads(out_);
  }

 private:
  /// A bit for each row, or column, of quads from the one that holds pixel `first` to the one that holds
  /// `last`.
  static uint32_t quadSpan(int32_t first, int32_t last) { return (2U << last / 2) - (1U << first / 2); }

  ShadingQueue& queue_;
  const DepthStencilTest& test_;
  const Interpolants interpolants_;
  uint32_t primitive_;
  uint32_t* out_;
  simd::Ints passed_ = {};
};

/// For several samples, and for antialiased lines. Both are always shaded in order.
class MultisampleSink {
 public:
  MultisampleSink(ShadingQueue& queue, const DepthStencilTest& test, const RasterState& state,
                  const Interpolants& interpolants, uint32_t index)
      : queue_(queue),
        test_(test),
        state_(state),
        interpolants_(interpolants),
        offsets_(pipeline::sampleOffsets(state.sampleCount)),
        primitive_(quad::primitive(index)) {}

  void addEdges(int32_t x, int32_t y, const EdgeValues& at, simd::Ints outside,
                const TriangleCoverage& coverage, uint32_t lane) {
    add(x, y, state_.sampleMask, [&](uint32_t sample) {
      const auto edge = [&](int i) {
        return at[i] - coverage.edges[i].atOrigin[lane] + coverage.atSamples[sample][i][lane];
      };
      return (edge(0) | edge(1) | edge(2) | outside) > -1;
    });
  }

  void addPixels(int32_t x, int32_t y, simd::Ints covered, uint32_t samples) {
    add(x, y, state_.sampleMask & samples, [covered](uint32_t /*sample*/) { return covered; });
  }

  void setLineCoverage(float coverage) { lineCoverage_ = coverage; }

  void finish(int32_t /*firstX*/, int32_t /*firstY*/, int32_t /*lastX*/, int32_t /*lastY*/) {}

 private:
  template <typename Covered>
  void add(int32_t x, int32_t y, uint32_t samples, Covered coveredAt) {
    std::array<QuadSamples, block::kQuads> quads = {};
    for (; samples != 0; samples &= samples - 1) {
      const int sample = std::countr_zero(samples);
      const simd::Ints covered = coveredAt(sample);
      const uint32_t coveredBits = simd::signBits(covered);
      if (coveredBits == 0) continue;
      const uint32_t liveBits = simd::signBits(test_(quadOffset(x, y) + sample * kSampleStride,
                                                     block::depth(interpolants_, x, y, offsets_[sample]),
                                                     covered, interpolants_.frontFacing != 0));
      for (int32_t i = 0; i < block::kQuads; ++i) {
        quads[i].covered[sample / 8] |= (coveredBits >> 4 * i & quad::kCoverage) << sample % 8 * 4;
        quads[i].live |= (liveBits >> 4 * i & quad::kCoverage) << sample % 8 * 4;
      }
    }
    if (state_.shading == Shading::Never) return;
    for (int32_t i = 0; i < block::kQuads; ++i) {
      for (uint32_t waiting = quads[i].live; waiting != 0;) {
        const uint32_t live =
            state_.shadesEachSample ? waiting & quad::kCoverage << (std::countr_zero(waiting) & ~3) : waiting;
        queue_.addQuad(primitive_ + quad::position(x + 2 * i, y) + pixelsOf(live),
                       {quads[i].covered, live, lineCoverage_});
        waiting ^= live;
      }
    }
  }

  /// The pixels that have any of the samples.
  static uint32_t pixelsOf(uint32_t samples) {
    samples |= samples >> 16;
    samples |= samples >> 8;
    return (samples | samples >> 4) & quad::kCoverage;
  }

  ShadingQueue& queue_;
  const DepthStencilTest& test_;
  const RasterState& state_;
  const Interpolants& interpolants_;
  std::span<const pipeline::SampleOffset> offsets_;
  uint32_t primitive_;
  float lineCoverage_ = 1;
};

}  // namespace weft::cpu
