#include "cpu/raster/tile_renderer.h"

#include <algorithm>

#include "cpu/raster/lookahead.h"
#include "cpu/raster/sinks.h"

namespace weft::cpu {
namespace {

using simd::Ints;

class Renderer final : public TileRenderer {
 public:
  explicit Renderer(uint32_t width) : queue_(tile_, width) {}

  void render(const Framebuffer& framebuffer, uint32_t tile, std::span<const Segment* const> segments,
              pipeline::Counters& counters) override {
    queue_.beginTile(counters);
    lookahead_.start(segments);
    const uint32_t row = tile / framebuffer.grid.columns;
    const auto attachment = [&](uint32_t index) {
      Attachment layer = framebuffer.attachments[index];
      layer.texels.data += row / framebuffer.grid.rows * layer.layerPitch;
      return layer;
    };
    tile_.left = static_cast<int32_t>(tile % framebuffer.grid.columns) * kTileSize;
    tile_.top = static_cast<int32_t>(row % framebuffer.grid.rows) * kTileSize;
    const core::Rect area = {tile_.left, tile_.top, std::min(tile_.left + kTileSize, framebuffer.width),
                             std::min(tile_.top + kTileSize, framebuffer.height)};
    uint32_t loaded = 0;
    const auto load = [&](uint32_t wanted) {
      for (uint32_t missing = wanted & ~loaded; missing != 0; missing &= missing - 1) {
        const int index = std::countr_zero(missing);
        loadTile(attachment(index), area, &tile_.planes[planeOffset(index, 0)]);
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
      storeTile(attachment(index), area, &tile_.planes[planeOffset(index, 0)]);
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
    if (draw.state->sampleCount > 1) {
      drawSegment_ = &Renderer::drawSegment<MultisampleSink>;
      return;
    }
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
    const RasterState& state = *segment.draw->state;
    if (segment.corners == 2 && pipeline::antialiasesLines(state.rasterizer)) {
      queue_.setAntialiasedLines(true);
      drawPointsOrLines<MultisampleSink, true>(segment);
      return queue_.setAntialiasedLines(false);
    }
    if (segment.corners != 3) return drawPointsOrLines<Sink, false>(segment);
    TriangleCoverage coverage;
    for (uint32_t first = 0; first < segment.primitiveCount; first += simd::kLanes) {
      const uint32_t count = std::min<uint32_t>(segment.primitiveCount - first, simd::kLanes);
      lookahead_.advance(count);
      const uint32_t index = queue_.reserve();
      setUpTriangles(segment, first, tile_, bounds_, coverage, &tile_.interpolants[index]);
      queue_.commit(count);
      blocks_.start(coverage, state.sampleCount > 1);
      uint32_t lanes = (1U << count) - 1;
      if (state.sampleCount == 1) lanes &= BlockList::mayCover(coverage);
      while (lanes != 0) {
        do {
          blocks_.add(coverage, std::countr_zero(lanes));
          lanes &= lanes - 1;
        } while (Sink::kBatched && lanes != 0 && blocks_.hasRoom());
        Sink sink(queue_, earlyTest_, state, tile_);
        blocks_.visit([&](uint32_t triangle, uint32_t x, uint32_t y,
                          const EdgeValues& at) __attribute__((always_inline)) {
          sink.addEdges(index + triangle, x, y, at,
                        outsideRows_[y / block::kHeight] | outsideColumns_[x / block::kWidth], coverage,
                        triangle);
        });
        sink.finish();
      }
    }
  }

  template <typename Sink, bool kAntialiased>
  void drawPointsOrLines(const Segment& segment) {
    const RasterState& state = *segment.draw->state;
    const core::Rect bounds = {tile_.left + bounds_.left, tile_.top + bounds_.top, tile_.left + bounds_.right,
                               tile_.top + bounds_.bottom};
    for (const Primitive& primitive : std::span(segment.primitives, segment.primitiveCount)) {
      lookahead_.advance(1);
      const uint32_t index = queue_.reserve();
      tile_.interpolants[index] = setUpPointOrLine(segment, primitive, tile_);
      queue_.commit(1);
      const pipeline::ScreenPosition start = segment.vertices.position(primitive.vertices[0]);
      const pipeline::ScreenPosition end = segment.vertices.position(primitive.vertices[segment.corners - 1]);
      const auto drawPixel = [&](int32_t targetX, int32_t targetY, uint32_t samples) {
        const int32_t x = targetX - tile_.left;
        const int32_t y = targetY - tile_.top;
        Sink sink(queue_, earlyTest_, state, tile_);
        if constexpr (kAntialiased)
          sink.setLineCoverage(pipeline::lineCoverage(start, end, targetX, targetY) *
                               (1.0F / pipeline::kSubPixels));
        sink.addPixels(index, x & -block::kWidth, y & -block::kHeight,
                       (block::kX == x % block::kWidth) & (block::kY == y % block::kHeight), samples);
        sink.finish();
      };
      if (segment.corners == 1) {
        pipeline::rasterizePoint(start, state.sampleCount, bounds, std::cref(drawPixel));
      } else {
        pipeline::rasterizeLine(start, end, state.rasterizer, state.sampleCount, bounds,
                                std::cref(drawPixel));
      }
    }
  }

  Tile tile_;
  ShadingQueue queue_;
  Lookahead lookahead_;
  BlockList blocks_;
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
