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
  static constexpr bool kBatched = false;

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
      const auto edge = [&](int i) { return at[i] + coverage.toSamples[sample][i][lane]; };
      return ~(edge(0) | edge(1) | edge(2) | outside) >> 31;
    });
  }

  void addPixels(uint32_t index, int32_t x, int32_t y, simd::Ints covered, uint32_t samples) {
    add(index, x, y, state_.sampleMask & samples, [covered](uint32_t /*sample*/) { return covered; });
  }

  void setLineCoverage(float coverage) { lineCoverage_ = coverage; }

  void finish() {
    if (listed_ != 0) queue_.endQuads(queue_.beginQuads() + listed_);
  }

 private:
  template <typename Covered>
  [[gnu::always_inline]] void add(uint32_t index, int32_t x, int32_t y, uint32_t samples, Covered coveredAt) {
    const Interpolants& primitive = tile_.interpolants[index];
    const simd::Floats depth = block::depth(primitive, x, y);
    const int32_t offset = block::offset(x, y);
    simd::Ints low = {}, high = {}, live = {};
    for (; samples != 0; samples &= samples - 1) {
      const uint32_t sample = std::countr_zero(samples);
      const simd::Ints bit = 1 << (simd::kLaneIndex & 3) << sample % 8 * 4;
      const simd::Ints covered = coveredAt(sample);
      live |= bit & test_(offset + sample * kSampleStride,
                          depth + block::depthToSample(primitive, offsets_[sample]), covered,
                          primitive.frontFacing != 0);
      if (sample < 8) {
        low |= bit & covered;
      } else {
        high |= bit & covered;
      }
    }
    if (state_.shading == Shading::Never) return;

    // Each quad's four lanes become its QuadSamples.
    const simd::Columns parts =
        simd::transposeQuads(low, high, live, simd::asInts(simd::splat(lineCoverage_)));
    const auto quads =
        std::bit_cast<std::array<QuadSamples, block::kQuads>>(parts[0] | parts[1] | parts[2] | parts[3]);
    const uint32_t first = quad::primitive(index) + offset * sizeof(uint32_t);
    if (state_.shadesEachSample) return addEachSample(first, quads);
    const uint32_t pixels = simd::signBits(live != 0);
#pragma GCC unroll 4
    for (int32_t i = 0; i < block::kQuads; ++i) {
      const uint32_t coverage = pixels >> 4 * i & quad::kCoverage;
      queue_.beginQuads()[listed_] = first + i * quad::kNext + coverage;
      queue_.beginSamples()[listed_] = quads[i];
      listed_ += coverage != 0;
    }
  }

  void addEachSample(uint32_t first, const std::array<QuadSamples, block::kQuads>& quads) {
    for (int32_t i = 0; i < block::kQuads; ++i) {
      for (uint32_t waiting = quads[i].live; waiting != 0;) {
        const uint32_t shift = std::countr_zero(waiting) & ~3;
        const uint32_t live = waiting & quad::kCoverage << shift;
        queue_.addQuad(first + i * quad::kNext + (live >> shift), {quads[i].covered, live, lineCoverage_});
        waiting ^= live;
      }
    }
  }

  ShadingQueue& queue_;
  const DepthStencilTest& test_;
  const RasterState& state_;
  const Tile& tile_;
  std::span<const pipeline::SampleOffset> offsets_;
  float lineCoverage_ = 1;
  uint32_t listed_ = 0;
};

}  // namespace weft::cpu
