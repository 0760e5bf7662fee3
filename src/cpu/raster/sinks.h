// Where a primitive's coverage goes: through the early test, and into the shading queue. For kernels only.
//
// A sink is given blocks, either as a triangle's edge functions or as the pixels of a point or line, with the
// index of their Interpolants. One that is `kBatched` may take several primitives before it is finished.
#pragma once

#include "cpu/raster/block_list.h"
#include "cpu/raster/shading_queue.h"

namespace weft::cpu {

enum class EarlyTest { None, Depth, Any };

/// For targets with one sample.
template <Shading kShading, EarlyTest kTest>
class BlockSink {
 public:
  static constexpr bool kBatched = kShading != Shading::InOrder;

  BlockSink(ShadingQueue& queue, const DepthStencilTest& test, const RasterState& /*state*/, const Tile& tile)
      : queue_(queue),
        test_(test),
        tile_(tile),
        out_(kShading == Shading::InOrder ? queue.beginQuads() : queue.visible()) {}

  /// `outside` is negative in the lanes that the draw's bounds leave out.
  [[gnu::always_inline]] void addEdges(uint32_t index, int32_t x, int32_t y, const EdgeValues& at,
                                       simd::Ints outside, const TriangleCoverage& /*coverage*/,
                                       uint32_t /*lane*/) {
    addPixels(index, x, y, ~(at[0] | at[1] | at[2] | outside) >> 31, 1);
  }

  /// `covered` is all ones or zero in each lane.
  [[gnu::always_inline]] void addPixels(uint32_t index, int32_t x, int32_t y, simd::Ints covered,
                                        uint32_t /*samples*/) {
    const Interpolants& primitive = tile_.interpolants[index];
    const int32_t offset = block::offset(x, y);
    if constexpr (kTest == EarlyTest::Depth) {
      covered = test_.testDepth(offset, block::depth(primitive, x, y), covered);
    } else if constexpr (kTest == EarlyTest::Any) {
      covered = test_(offset, block::depth(primitive, x, y), covered, primitive.frontFacing != 0);
    }
    passed_ -= covered;

    if constexpr (kShading == Shading::Deferred) {
      const simd::Ints word = simd::splat(static_cast<int32_t>(quad::primitive(index)));
      simd::store(out_ + offset, (covered & word) | (~covered & simd::load(out_ + offset)));
      rows_ |= 1U << static_cast<uint32_t>(y) / block::kHeight;
      columns_ |= 1U << static_cast<uint32_t>(x) / block::kWidth;
    } else if constexpr (kShading == Shading::InOrder) {
      out_ =
          block::listQuads(out_, quad::primitive(index) + offset * sizeof(uint32_t), simd::signBits(covered));
    }
  }

  void finish() {
    queue_.countPassed(passed_);
    if constexpr (kShading == Shading::Deferred) queue_.touch(rows_, columns_);
    if constexpr (kShading == Shading::InOrder) queue_.endQuads(out_);
  }

 private:
  ShadingQueue& queue_;
  const DepthStencilTest& test_;
  const Tile& tile_;
  uint32_t* out_;
  uint32_t rows_ = 0;
  uint32_t columns_ = 0;
  simd::Ints passed_ = {};
};

/// For several samples, and for antialiased lines. Both are always shaded in order.
class MultisampleSink {
 public:
  static constexpr bool kBatched = true;

  MultisampleSink(ShadingQueue& queue, const DepthStencilTest& test, const RasterState& state,
                  const Tile& tile)
      : queue_(queue),
        test_(test),
        state_(state),
        tile_(tile),
        offsets_(pipeline::sampleOffsets(state.sampleCount)) {}

  void addEdges(uint32_t index, int32_t x, int32_t y, const EdgeValues& at, simd::Ints outside,
                const TriangleCoverage& coverage, uint32_t lane) {
    add(index, x, y, state_.sampleMask, [&](uint32_t sample) {
      const auto edge = [&](int i) {
        return at[i] - coverage.edges[i].atOrigin[lane] + coverage.atSamples[sample][i][lane];
      };
      return (edge(0) | edge(1) | edge(2) | outside) > -1;
    });
  }

  void addPixels(uint32_t index, int32_t x, int32_t y, simd::Ints covered, uint32_t samples) {
    add(index, x, y, state_.sampleMask & samples, [covered](uint32_t /*sample*/) { return covered; });
  }

  void setLineCoverage(float coverage) { lineCoverage_ = coverage; }

  void finish() {}

 private:
  template <typename Covered>
  void add(uint32_t index, int32_t x, int32_t y, uint32_t samples, Covered coveredAt) {
    const Interpolants& primitive = tile_.interpolants[index];
    std::array<QuadSamples, block::kQuads> quads = {};
    for (; samples != 0; samples &= samples - 1) {
      const int sample = std::countr_zero(samples);
      const simd::Ints covered = coveredAt(sample);
      const uint32_t coveredBits = simd::signBits(covered);
      if (coveredBits == 0) continue;
      const uint32_t liveBits = simd::signBits(test_(quadOffset(x, y) + sample * kSampleStride,
                                                     block::depth(primitive, x, y, offsets_[sample]), covered,
                                                     primitive.frontFacing != 0));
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
        queue_.addQuad(quad::primitive(index) + quad::position(x, y) + i * quad::kNext + pixelsOf(live),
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
  const Tile& tile_;
  std::span<const pipeline::SampleOffset> offsets_;
  float lineCoverage_ = 1;
};

}  // namespace weft::cpu
