#include "cpu/job_planner.h"

#include <algorithm>

#include "base/bits.h"
#include "cpu/jit/float_mode.h"

namespace weft::cpu {
namespace {

/// What a job may make: as much as the largest patch, or the most instances of the largest geometry shader.
constexpr uint32_t kMaxJobPrimitives = 8192;
/// Each primitive could touch every tile, so jobs are shorter for very large targets.
constexpr uint32_t kMaxJobPlacements = 1 << 22;
/// What starting a chunk costs, counted in primitives.
constexpr uint32_t kChunkOverhead = 16;

/// Short enough that a modest draw's hull shaders are shared between workers.
constexpr uint32_t kMaxChunkPatches = 256;
constexpr size_t kHullBytes = size_t{8} << 20;
constexpr size_t kMaxJobs = 1 << 14;

uint32_t jobLimit(TileGrid grid) {
  return std::min(kMaxJobPrimitives, kMaxJobPlacements / std::max(grid.layerTiles(), 1U));
}

bool tessellates(const GeometryDraw& draw) {
  return draw.staged != nullptr && draw.staged->state->tessellation;
}

uint32_t amplification(const GeometryDraw& draw) {
  return draw.staged != nullptr ? draw.staged->state->amplification() : 1;
}

}  // namespace

uint32_t chunkLimit(const GeometryDraw& draw, TileGrid grid) {
  if (!draw.listsCorners) return std::min(kMaxChunkPrimitives, jobLimit(grid));
  const uint32_t wanted = tessellates(draw) ? kMaxChunkPatches : jobLimit(grid) / amplification(draw);
  return std::clamp(wanted, 1U, std::min(kMaxChunkPrimitives, kMaxChunkVertices / draw.corners));
}

void JobPlanner::start(std::span<const Chunk> chunks, TileGrid grid) {
  grid_ = grid;
  ready_ = {};
  waiting_ = chunks;
}

std::span<const GeometryJob> JobPlanner::next() {
  if (ready_.empty()) runHullShaders();
  jobs_.clear();
  while (!ready_.empty() && jobs_.size() < kMaxJobs) {
    if (tessellates(*ready_.front().draw)) {
      addPatches();
    } else {
      addChunks();
    }
  }
  return jobs_;
}

void JobPlanner::runHullShaders() {
  arena_.reset();
  hullWork_.clear();
  work_ = patch_ = part_ = 0;
  size_t count = 0;
  for (size_t bytes = 0; count < waiting_.size() && bytes < kHullBytes; ++count) {
    const Chunk& chunk = waiting_[count];
    if (!tessellates(*chunk.draw)) continue;
    const size_t words = patchWords(*chunk.draw->staged->state->tessellation, chunk.primitiveCount);
    hullWork_.push_back(
        {&chunk, arena_.allocate<float>(words), arena_.allocate<Patch>(chunk.primitiveCount)});
    bytes += words * sizeof(float) + chunk.primitiveCount * sizeof(Patch);
  }
  ready_ = waiting_.first(count);
  waiting_ = waiting_.subspan(count);
  if (hullWork_.empty()) return;

  workers_.pool.forEach(hullWork_.size(), [this](uint32_t index, uint32_t worker) {
    const jit::FloatMode mode;
    const HullWork& work = hullWork_[index];
    Workers::Scratch& scratch = workers_.scratch(worker);
    scratch.geometry.makePatches(*work.chunk, work.words, work.patches, scratch.counters.statistics);
  });
}

void JobPlanner::addChunks() {
  size_t count = 0;
  for (uint32_t cost = 0;
       count < ready_.size() && cost < kMaxChunkPrimitives / 2 && !tessellates(*ready_[count].draw);
       ++count) {
    cost += ready_[count].primitiveCount * amplification(*ready_[count].draw) + kChunkOverhead;
  }
  jobs_.push_back({.chunks = ready_.first(count)});
  ready_ = ready_.subspan(count);
}

void JobPlanner::addPatches() {
  const Chunk& chunk = ready_.front();
  const auto patches = std::span<const Patch>(hullWork_[work_].patches, chunk.primitiveCount).subspan(patch_);
  const auto costOf = [&](size_t index) { return patches[index].estimate * amplification(*chunk.draw); };
  const uint32_t limit = jobLimit(grid_);
  const uint32_t partCount = std::min(divideRoundingUp(costOf(0), limit), patches[0].estimate);
  uint32_t count = 1;
  for (uint32_t cost = costOf(0); count < patches.size(); ++count) {
    cost += costOf(count);
    if (cost > limit / 2) break;
  }
  jobs_.push_back({.patches = {chunk.draw, patches.first(count), part_, partCount}});

  if (++part_ < partCount) return;
  part_ = 0;
  patch_ += count;
  if (patch_ < chunk.primitiveCount) return;
  patch_ = 0;
  ++work_;
  ready_ = ready_.subspan(1);
}

}  // namespace weft::cpu
