#include "cpu/pass.h"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "cpu/jit/float_mode.h"

namespace weft::cpu {
namespace {

/// A round of geometry stops when it has made this much, so that the tiles find it in the cache and a huge
/// draw takes bounded memory. Where rounds end changes no pixel.
constexpr size_t kRoundBytes = size_t{12} << 20;

/// What starting a chunk costs, counted in primitives.
constexpr uint32_t kChunkOverhead = 16;

}  // namespace

void PassRunner::run(Framebuffer framebuffer, std::span<const Chunk> chunks) {
  planJobs(chunks);
  std::span<Job> remaining(jobs_.data(), jobCount_);
  const std::lock_guard turn(workers_.turn);
  do {
    const size_t finished = runGeometry(remaining, framebuffer.grid);
    sortSegments(remaining.first(finished), framebuffer.grid);
    runTiles(framebuffer);
    workers_.release();
    remaining = remaining.subspan(finished);
    for (Attachment& attachment : framebuffer.attachments) attachment.clear.reset();
  } while (!remaining.empty());
  counters_ = counters_ + workers_.takeCounters();
}

void PassRunner::planJobs(std::span<const Chunk> chunks) {
  jobCount_ = 0;
  while (!chunks.empty()) {
    size_t count = 0;
    for (uint32_t cost = 0; count < chunks.size() && cost < kMaxChunkPrimitives / 2; ++count) {
      cost += chunks[count].primitiveCount + kChunkOverhead;
    }
    if (jobCount_ == jobs_.size()) jobs_.emplace_back();
    jobs_[jobCount_++].chunks = chunks.first(count);
    chunks = chunks.subspan(count);
  }
}

/// Returns how many jobs, from the first on, are done. No other has begun, so none runs twice.
size_t PassRunner::runGeometry(std::span<Job> jobs, TileGrid grid) {
  std::atomic<size_t> bytes = 0;
  std::atomic<size_t> taken = 0;
  workers_.pool.forEach(jobs.size(), [&](uint32_t /*index*/, uint32_t worker) {
    if (bytes.load(std::memory_order_relaxed) >= kRoundBytes) return;
    Job& job = jobs[taken.fetch_add(1, std::memory_order_relaxed)];
    const jit::FloatMode mode;
    Workers::Scratch& scratch = workers_.scratch(worker);
    size_t made = 0;
    job.segments.clear();
    for (const Chunk& chunk : job.chunks)
      made += scratch.geometry.process(chunk, grid, job.segments, scratch.counters.statistics);
    bytes.fetch_add(made, std::memory_order_relaxed);
  });
  return taken;
}

void PassRunner::sortSegments(std::span<const Job> jobs, TileGrid grid) {
  tileEnds_.assign(grid.count(), 0);
  size_t total = 0;
  for (const Job& job : jobs) {
    for (const Segment& segment : job.segments) ++tileEnds_[segment.tile];
    total += job.segments.size();
  }
  std::exclusive_scan(tileEnds_.begin(), tileEnds_.end(), tileEnds_.begin(), 0U);
  segments_.resize(total);
  for (const Job& job : jobs) {
    for (const Segment& segment : job.segments) segments_[tileEnds_[segment.tile]++] = &segment;
  }
}

void PassRunner::runTiles(const Framebuffer& framebuffer) {
  const auto segmentsOf = [this](uint32_t tile) {
    return std::span(segments_).first(tileEnds_[tile]).subspan(tile == 0 ? 0 : tileEnds_[tile - 1]);
  };
  const bool clears = std::any_of(framebuffer.attachments.begin(), framebuffer.attachments.end(),
                                  [](const Attachment& attachment) { return attachment.clear.has_value(); });
  busyTiles_.clear();
  for (uint32_t tile = 0; tile < framebuffer.grid.count(); ++tile) {
    if (clears || !segmentsOf(tile).empty()) busyTiles_.push_back(tile);
  }
  workers_.pool.forEach(busyTiles_.size(), [&](uint32_t index, uint32_t worker) {
    const jit::FloatMode mode;
    Workers::Scratch& scratch = workers_.scratch(worker);
    scratch.tiles->render(framebuffer, busyTiles_[index], segmentsOf(busyTiles_[index]), scratch.counters);
  });
}

}  // namespace weft::cpu
