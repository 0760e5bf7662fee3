// Collects a tile's covered pixels as quads, so that the pixel routines always get full vectors, and shades
// them. For kernels only.
#pragma once

#include <vector>

#include "cpu/raster/depth_stencil.h"
#include "cpu/raster/pixel_routine.h"
#include "pipeline/counters.h"

namespace weft::cpu {

class ShadingQueue {
 public:
  /// `width` is that of the pixel routines.
  ShadingQueue(Tile& tile, uint32_t width);

  void beginTile(pipeline::Counters& counters) { counters_ = &counters; }
  void beginDraw(const RasterDraw& draw);
  /// Shades all that is waiting.
  void drain();
  /// Between a call with true and one with false, all quads have QuadSamples.
  void setAntialiasedLines(bool on) {
    drain();
    antialiasedLines_ = on;
  }

  /// The index of the first of a vector's worth of free Interpolants. commit() keeps some for the current
  /// draw.
  uint32_t reserve() {
    if (used_ + simd::kLanes > kMaxInterpolants) drain();
    return used_;
  }
  void commit(uint32_t count);

  /// For deferred shading: each pixel's quad::primitive(), laid out as a plane; 0 where nothing waits.
  uint32_t* visible() { return visible_.data(); }
  /// A bit for each row of blocks that has changed there, and the same for columns.
  void touch(uint32_t rows, uint32_t columns) {
    touchedRows_ |= rows;
    touchedColumns_ |= columns;
  }

  /// Takes the pixels of one primitive that passed the early test, counted by lane.
  void countPassed(simd::Ints lanes) {
    if (!countsEarly_) [[likely]]
      return;
    uint32_t total = 0;
    for (int lane = 0; lane < simd::kLanes; ++lane) total += lanes[lane];
    counters_->samplesPassed += total;
    if (draw_->state->hasShader) counters_->statistics.pixelInvocations += total;
  }

  /// For shading in order: where one primitive's quads go, then the end of them.
  uint32_t* beginQuads() { return &quads_[quadCount_]; }
  QuadSamples* beginSamples() { return &samples_[quadCount_]; }
  void endQuads(const uint32_t* end);
  /// The same for one multisampled quad.
  void addQuad(uint32_t word, QuadSamples samples) {
    samples_[quadCount_] = samples;
    *beginQuads() = word;
    endQuads(beginQuads() + 1);
  }

 private:
  static constexpr uint32_t kMaxRunDraws = 256;
  static constexpr uint32_t kMaxGroup = kMaxWidth / 4;

  void shadeVisible();
  uint32_t listVisibleQuads();
  void shade(const RasterDraw& draw, uint32_t* quads, uint32_t count);
  void separateOverlap(uint32_t first);
  static LateTestFunction testLate;
  /// The same for one vector of quads, and no stencil.
  uint32_t testDepthLate(const uint32_t* quads, uint32_t sample, pipeline::SampleOffset offset,
                         const float* depths, uint32_t covered) const;
  const Interpolants& interpolantsOf(uint32_t word) const {
    return *reinterpret_cast<const Interpolants*>(
        reinterpret_cast<const std::byte*>(tile_.interpolants.data()) + (word >> quad::kPrimitiveShift));
  }

  Tile& tile_;
  uint32_t group_;  ///< The quads that a routine shades at once.
  const RasterDraw* draw_ = nullptr;
  pipeline::Counters* counters_ = nullptr;
  bool countsEarly_ = false;
  bool antialiasedLines_ = false;
  DepthStencilTest lateTest_;
  uint32_t used_ = 1;  ///< The first Interpolants stands for none.

  std::vector<const RasterDraw*> run_;  ///< The deferred draws that have pixels waiting.
  std::array<uint8_t, kMaxInterpolants + simd::kLanes> placeInRun_;
  alignas(64) std::array<uint32_t, kTilePixels> visible_ = {};
  uint32_t touchedRows_ = 0;
  uint32_t touchedColumns_ = 0;

  std::array<uint32_t, kTilePixels + kMaxWidth> quads_;
  std::array<QuadSamples, kTilePixels + kMaxWidth> samples_;  ///< Parallel to `quads_`, if there are several.
  uint32_t quadCount_ = 0;
  std::array<uint32_t, kTilePixels + kMaxRunDraws * kMaxGroup> quadsByDraw_;
};

}  // namespace weft::cpu
