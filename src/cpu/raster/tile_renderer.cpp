#include "cpu/raster/tile_renderer.h"

#include <algorithm>

#include "cpu/raster/setup.h"
#include "cpu/raster/shading_queue.h"
#include "pipeline/line.h"

namespace weft::cpu {
namespace {

using simd::Floats;
using simd::Ints;

/// A bit for each row, or column, of quads from the one that holds pixel `first` to the one that holds
/// `last`.
uint32_t quadSpan(int32_t first, int32_t last) { return (2U << last / 2) - (1U << first / 2); }

enum class EarlyTest { None, Depth, Any };

/// Takes one primitive's blocks through the early test, and queues the pixels that pass.
template <Shading kShading, EarlyTest kTest>
class BlockSink {
 public:
  BlockSink(ShadingQueue& queue, const DepthStencilTest& test, const Interpolants& interpolants,
            uint32_t index)
      : queue_(queue),
        test_(test),
        interpolants_(interpolants),
        primitive_(quad::primitive(index)),
        out_(kShading == Shading::InOrder ? queue.beginQuads() : queue.visible()) {}

  /// `covered` is all ones or zero in each lane.
  void add(int32_t x, int32_t y, Ints covered) {
    const int32_t offset = quadOffset(x, y);
    if constexpr (kTest == EarlyTest::Depth) {
      covered = test_.testDepth(offset, block::depth(interpolants_, x, y), covered);
    } else if constexpr (kTest == EarlyTest::Any) {
      covered = test_(offset, block::depth(interpolants_, x, y), covered, interpolants_.frontFacing != 0);
    }

    if constexpr (kShading == Shading::Deferred) {
      const Ints primitive = simd::splat(static_cast<int32_t>(primitive_));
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

  /// The box holds all that was added.
  void finish(int32_t firstX, int32_t firstY, int32_t lastX, int32_t lastY) {
    if constexpr (kShading == Shading::Deferred)
      queue_.touch(quadSpan(firstY, lastY), quadSpan(firstX, lastX));
    if constexpr (kShading == Shading::InOrder) queue_.endQuads(out_);
  }

 private:
  ShadingQueue& queue_;
  const DepthStencilTest& test_;
  const Interpolants interpolants_;
  uint32_t primitive_;
  uint32_t* out_;
};

class Renderer final : public TileRenderer {
 public:
  explicit Renderer(uint32_t width) : queue_(tile_, width) {}

  void render(const Framebuffer& framebuffer, uint32_t tile,
              std::span<const Segment* const> segments) override {
    tile_.left = static_cast<int32_t>(tile % framebuffer.grid.columns) * kTileSize;
    tile_.top = static_cast<int32_t>(tile / framebuffer.grid.columns) * kTileSize;
    const core::Rect area = {tile_.left, tile_.top, std::min(tile_.left + kTileSize, framebuffer.width),
                             std::min(tile_.top + kTileSize, framebuffer.height)};
    uint32_t loaded = 0;
    const auto load = [&](uint32_t wanted) {
      for (uint32_t missing = wanted & ~loaded; missing != 0; missing &= missing - 1) {
        const int index = std::countr_zero(missing);
        loadTile(framebuffer.attachments[index], area, &tile_.planes[planeOffset(index, 0)]);
      }
      loaded |= wanted;
    };

    uint32_t written = 0;
    const RasterDraw* draw = nullptr;
    for (const Segment* segment : segments) {
      if (segment->draw != draw) {
        load(segment->draw->state->usedAttachments);
        written |= segment->draw->state->writtenAttachments;
        beginDraw(*segment->draw, draw);
        draw = segment->draw;
      }
      (this->*drawSegment_)(*segment);
    }
    queue_.drain();

    for (uint32_t index = 0; index < kAttachmentCount; ++index) {
      if ((written >> index & 1) == 0 && !framebuffer.attachments[index].clear) continue;
      load(1U << index);
      storeTile(framebuffer.attachments[index], area, &tile_.planes[planeOffset(index, 0)]);
    }
  }

 private:
  using SegmentFunction = void (Renderer::*)(const Segment&);

  void beginDraw(const RasterDraw& draw, const RasterDraw* previous) {
    queue_.beginDraw(draw);
    setBounds({std::max(draw.bounds.left - tile_.left, 0), std::max(draw.bounds.top - tile_.top, 0),
               std::min(draw.bounds.right - tile_.left, kTileSize),
               std::min(draw.bounds.bottom - tile_.top, kTileSize)});
    if (previous != nullptr && previous->state == draw.state && previous->minDepth == draw.minDepth &&
        previous->maxDepth == draw.maxDepth && previous->stencilReference == draw.stencilReference) {
      return;
    }
    earlyTest_ = DepthStencilTest(draw.state->earlyTest, draw, tile_);
    switch (draw.state->shading) {
      case Shading::Never: drawSegment_ = segmentFunction<Shading::Never>(); break;
      case Shading::Deferred: drawSegment_ = segmentFunction<Shading::Deferred>(); break;
      case Shading::InOrder: drawSegment_ = segmentFunction<Shading::InOrder>(); break;
    }
  }

  template <Shading kShading>
  SegmentFunction segmentFunction() const {
    if (earlyTest_.testsStencil()) return &Renderer::drawSegment<BlockSink<kShading, EarlyTest::Any>>;
    if (earlyTest_.testsDepth()) return &Renderer::drawSegment<BlockSink<kShading, EarlyTest::Depth>>;
    return &Renderer::drawSegment<BlockSink<kShading, EarlyTest::None>>;
  }

  void setBounds(const core::Rect& bounds) {
    if (std::memcmp(&bounds, &bounds_, sizeof bounds) == 0) return;
    bounds_ = bounds;
    for (int32_t x = 0; x < kTileSize; x += block::kWidth) {
      outsideColumns_[x / block::kWidth] = (x + block::kX < bounds.left) | (x + block::kX >= bounds.right);
    }
    for (int32_t y = 0; y < kTileSize; y += block::kHeight) {
      outsideRows_[y / block::kHeight] = (y + block::kY < bounds.top) | (y + block::kY >= bounds.bottom);
    }
  }

  template <typename Sink>
  void drawSegment(const Segment& segment) {
    if (segment.corners != 3) return drawPointsOrLines<Sink>(segment);
    TriangleCoverage coverage;
    for (uint32_t first = 0; first < segment.primitiveCount; first += simd::kLanes) {
      const uint32_t count = std::min<uint32_t>(segment.primitiveCount - first, simd::kLanes);
      const uint32_t index = queue_.reserve();
      setUpTriangles(segment, first, tile_, bounds_, coverage, &tile_.interpolants[index]);
      queue_.commit(count);
      for (uint32_t lane = 0; lane < count; ++lane) {
        walk(coverage, lane, Sink(queue_, earlyTest_, tile_.interpolants[index + lane], index + lane));
      }
    }
  }

  /// Visits every block of a triangle's box. Skipping the empty ones would cost more in mispredicted
  /// branches.
  template <typename Sink>
  [[gnu::always_inline]] void walk(const TriangleCoverage& coverage, uint32_t lane, Sink sink) {
    const int32_t firstX = coverage.boxes.firstX[lane] & -block::kWidth;
    const int32_t firstY = coverage.boxes.firstY[lane] & -block::kHeight;
    const int32_t lastX = coverage.boxes.lastX[lane];
    const int32_t lastY = coverage.boxes.lastY[lane];
    std::array<Ints, 3> row, stepX, stepY;
#pragma GCC unroll 3
    for (int i = 0; i < 3; ++i) {
      const EdgeFunctions& edge = coverage.edges[i];
      const Ints perX = simd::splat(edge.perX[lane]);
      const Ints perY = simd::splat(edge.perY[lane]);
      row[i] = edge.atOrigin[lane] + perX * (firstX + block::kX) + perY * (firstY + block::kY);
      stepX[i] = perX * block::kWidth;
      stepY[i] = perY * block::kHeight;
    }
    for (int32_t y = firstY; y <= lastY; y += block::kHeight) {
      std::array<Ints, 3> at = row;
      const Ints outsideRow = outsideRows_[static_cast<uint32_t>(y) / block::kHeight];
      for (int32_t x = firstX; x <= lastX; x += block::kWidth) {
        const Ints outside =
            at[0] | at[1] | at[2] | outsideRow | outsideColumns_[static_cast<uint32_t>(x) / block::kWidth];
        sink.add(x, y, outside > -1);
        at = {at[0] + stepX[0], at[1] + stepX[1], at[2] + stepX[2]};
      }
      row = {row[0] + stepY[0], row[1] + stepY[1], row[2] + stepY[2]};
    }
    sink.finish(firstX, firstY, lastX, lastY);
  }

  template <typename Sink>
  void drawPointsOrLines(const Segment& segment) {
    const core::Rect bounds = {tile_.left + bounds_.left, tile_.top + bounds_.top, tile_.left + bounds_.right,
                               tile_.top + bounds_.bottom};
    for (const Primitive& primitive : std::span(segment.primitives, segment.primitiveCount)) {
      const uint32_t index = queue_.reserve();
      tile_.interpolants[index] = setUpPointOrLine(segment, primitive, tile_);
      queue_.commit(1);
      const auto drawPixel = [this, index](int32_t targetX, int32_t targetY) {
        const int32_t x = targetX - tile_.left;
        const int32_t y = targetY - tile_.top;
        Sink sink(queue_, earlyTest_, tile_.interpolants[index], index);
        sink.add(x & -block::kWidth, y & -block::kHeight,
                 (block::kX == x % block::kWidth) & (block::kY == y % block::kHeight));
        sink.finish(x, y, x, y);
      };
      const pipeline::ScreenPosition start = segment.vertices.position(primitive.vertices[0]);
      if (segment.corners == 1) {
        drawPixel(pixelOfPoint(start.x), pixelOfPoint(start.y));
      } else {
        pipeline::rasterizeLine(start, segment.vertices.position(primitive.vertices[1]), bounds, drawPixel);
      }
    }
  }

  Tile tile_;
  ShadingQueue queue_;
  DepthStencilTest earlyTest_;
  SegmentFunction drawSegment_ = nullptr;
  core::Rect bounds_;  ///< The draw's, in the tile's pixels.
  std::array<Ints, kTileSize / block::kWidth> outsideColumns_;
  std::array<Ints, kTileSize / block::kHeight> outsideRows_;
};

}  // namespace

std::unique_ptr<TileRenderer> TileRenderer::create(uint32_t width) {
  return std::make_unique<Renderer>(width);
}

}  // namespace weft::cpu
