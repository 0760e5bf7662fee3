// The depth and stencil tests on a block of pixels (§17.8 to §17.12). For kernels only.
#pragma once

#include "base/bits.h"
#include "cpu/raster/block.h"
#include "cpu/raster/raster_draw.h"

namespace weft::cpu {

/// A comparison chosen at run time, without branches.
class Comparer {
 public:
  Comparer() = default;
  explicit Comparer(core::Comparison comparison) {
    // Counted from Never, the comparisons have a bit each for passing when less, equal and greater.
    const int passes = static_cast<int>(comparison) - static_cast<int>(core::Comparison::Never);
    equal_ = simd::splat(-(passes >> 1 & 1));
    lessDiffers_ = simd::splat(-(passes & 1)) ^ equal_;
    greaterDiffers_ = simd::splat(-(passes >> 2 & 1)) ^ equal_;
  }

  simd::Ints operator()(simd::Ints a, simd::Ints b) const {
    return equal_ ^ ((a < b) & lessDiffers_) ^ ((a > b) & greaterDiffers_);
  }

 private:
  simd::Ints equal_, lessDiffers_, greaterDiffers_;
};

class DepthStencilTest {
 public:
  DepthStencilTest() = default;
  DepthStencilTest(const core::DepthStencilState& state, const RasterDraw& draw, Tile& tile)
      : minDepth_(simd::splat(draw.minDepth + 0.0F)),
        maxDepth_(simd::splat(draw.maxDepth + 0.0F)),
        depthMask_(simd::splat(static_cast<int32_t>(lowBits(draw.state->depthLayout.depthBits)))),
        writeMask_(state.depthWrite ? depthMask_ : simd::Ints{}),
        scale_(simd::toFloats(depthMask_) + 1.0F),
        compareDepth_(state.depthComparison),
        state_(state),
        layout_(draw.state->depthLayout),
        reference_(draw.stencilReference),
        depths_(&tile.planes[planeOffset(kDepthAttachment, 0)]),
        stencils_(&tile.planes[planeOffset(kDepthAttachment, layout_.stencilWord)]) {}

  bool testsDepth() const { return state_.depthTest; }
  bool testsStencil() const { return state_.stencilTest; }

  /// Each of these takes and gives masks that are all ones or zero. `offset` is the block's in a plane.
  simd::Ints operator()(int32_t offset, simd::Floats depth, simd::Ints covered, bool front) const {
    if (state_.stencilTest) return testBoth(offset, depth, covered, front);
    return state_.depthTest ? testDepth(offset, depth, covered) : covered;
  }

  simd::Ints testDepth(int32_t offset, simd::Floats depth, simd::Ints covered) const {
    const simd::Ints stored = simd::load(depths_ + offset);
    const simd::Ints incoming = quantize(depth);
    const simd::Ints passed = covered & compareDepth_(incoming, stored & depthMask_);
    simd::store(depths_ + offset, stored ^ ((stored ^ incoming) & writeMask_ & passed));
    return passed;
  }

  /// For quads that lie anywhere, at `offset(i)`. Two may be at one place, if they cover different pixels.
  template <typename Offset>
  simd::Ints testDepthOfQuads(Offset offset, simd::Floats depth, simd::Ints covered) const {
    using Quad = int32_t __attribute__((vector_size(16)));
    const simd::Ints stored = simd::loadQuads([&](int i) -> const void* { return depths_ + offset(i); });
    const simd::Ints incoming = quantize(depth);
    const simd::Ints passed = covered & compareDepth_(incoming, stored & depthMask_);
    const auto changes =
        std::bit_cast<std::array<Quad, block::kQuads>>((stored ^ incoming) & writeMask_ & passed);
#pragma GCC unroll 4
    for (int i = 0; i < block::kQuads; ++i)
      simd::store(depths_ + offset(i), simd::load<Quad>(depths_ + offset(i)) ^ changes[i]);
    return passed;
  }

 private:
  /// As the buffer would hold it. Floats that are not negative are ordered like their bits.
  simd::Ints quantize(simd::Floats depth) const {
    const simd::Floats clamped = simd::min(simd::max(depth, minDepth_), maxDepth_);
    if (layout_.depthBits == 32) return simd::asInts(clamped);
    // depth * (2^n - 1) would round twice, so round depth * 2^n, which is exact, and then allow for the
    // difference.
    const simd::Floats scaled = clamped * scale_;
    const simd::Ints rounded = simd::roundToInts(scaled);
    return rounded + (scaled - simd::toFloats(rounded) - clamped < -0.5F);
  }

  simd::Ints updated(core::StencilOp op, simd::Ints value) const {
    switch (op) {
      case core::StencilOp::Keep: break;
      case core::StencilOp::Zero: return simd::Ints{};
      case core::StencilOp::Replace: return simd::splat(reference_);
      case core::StencilOp::IncrementSaturate: return simd::min(value + 1, simd::splat(UINT8_MAX));
      case core::StencilOp::DecrementSaturate: return simd::max(value - 1, simd::Ints{});
      case core::StencilOp::Invert: return ~value;
      case core::StencilOp::Increment: return value + 1;
      case core::StencilOp::Decrement: return value - 1;
    }
    return value;
  }

  [[gnu::noinline]] simd::Ints testBoth(int32_t offset, simd::Floats depth, simd::Ints covered,
                                        bool front) const {
    const core::StencilFace& face = front ? state_.front : state_.back;
    const simd::Ints stencil = simd::load(stencils_ + offset) >> layout_.stencilShift & UINT8_MAX;
    const int32_t readMask = state_.stencilReadMask;
    const simd::Ints stencilPassed =
        covered & Comparer(face.comparison)(simd::splat(reference_ & readMask), stencil & readMask);
    const simd::Ints passed = state_.depthTest ? testDepth(offset, depth, stencilPassed) : stencilPassed;

    const simd::Ints failed =
        simd::select(stencilPassed, updated(face.depthFail, stencil), updated(face.fail, stencil));
    const simd::Ints next = simd::select(passed, updated(face.pass, stencil), failed);
    const simd::Ints change = (next ^ stencil) & covered & int32_t{state_.stencilWriteMask};
    simd::store(stencils_ + offset, simd::load(stencils_ + offset) ^ change << layout_.stencilShift);
    return passed;
  }

  simd::Floats minDepth_, maxDepth_;
  simd::Ints depthMask_, writeMask_;
  simd::Floats scale_;
  Comparer compareDepth_;
  core::DepthStencilState state_;
  DepthLayout layout_;
  int32_t reference_;
  uint32_t* depths_;
  uint32_t* stencils_;
};

}  // namespace weft::cpu
