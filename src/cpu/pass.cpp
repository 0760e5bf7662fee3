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

}  // namespace

void PassRunner::run(Framebuffer framebuffer, std::span<const Chunk> chunks) {
  const std::lock_guard turn(workers_.turn);
  planner_.start(chunks, framebuffer.grid);
  do {
    std::span<const GeometryJob> jobs = planner_.next();
    do {
      jobs = jobs.subspan(runRound(framebuffer, jobs));
    } while (!jobs.empty());
  } while (!planner_.finished());
  counters_ = counters_ + workers_.takeCounters();
}

/// Returns how many jobs, from the first on, are done.
size_t PassRunner::runRound(Framebuffer& framebuffer, std::span<const GeometryJob> jobs) {
  if (results_.size() < jobs.size()) results_.resize(jobs.size());
  const std::span<const JobResult> results(results_.data(), runGeometry(jobs, framebuffer.grid));
  for (const JobResult& result : results) {
    for (const StreamBlock& block : result.streamBlocks) block.append(counters_);
  }
  sortSegments(results, framebuffer.grid);
  runTiles(framebuffer);
  workers_.release();
  for (Attachment& attachment : framebuffer.attachments) attachment.clear.reset();
  return results.size();
}

/// Jobs are taken in order, so none has begun but those that it counts, and none runs twice.
size_t PassRunner::runGeometry(std::span<const GeometryJob> jobs, TileGrid grid) {
  std::atomic<size_t> bytes = 0;
  std::atomic<size_t> taken = 0;
  workers_.pool.forEach(jobs.size(), [&](uint32_t /*item*/, uint32_t worker) {
    if (bytes.load(std::memory_order_relaxed) >= kRoundBytes) return;
    const size_t index = taken.fetch_add(1, std::memory_order_relaxed);
    const jit::FloatMode mode;
    Workers::Scratch& scratch = workers_.scratch(worker);
    JobResult& result = results_[index];
    result.segments.clear();
    result.streamBlocks.clear();
    GeometryOutput output = {grid, scratch.geometry.arena(), result.segments, result.streamBlocks,
                             scratch.counters.statistics};
    for (const Chunk& chunk : jobs[index].chunks) scratch.geometry.process(chunk, output);
    if (!jobs[index].patches.patches.empty()) scratch.geometry.process(jobs[index].patches, output);
    bytes.fetch_add(output.bytes, std::memory_order_relaxed);
  });
  return taken;
}

void PassRunner::sortSegments(std::span<const JobResult> results, TileGrid grid) {
  tileEnds_.assign(grid.count(), 0);
  size_t total = 0;
  for (const JobResult& result : results) {
    for (const Segment& segment : result.segments) ++tileEnds_[segment.tile];
    total += result.segments.size();
  }
  std::exclusive_scan(tileEnds_.begin(), tileEnds_.end(), tileEnds_.begin(), 0U);
  segments_.resize(total);
  for (const JobResult& result : results) {
    for (const Segment& segment : result.segments) segments_[tileEnds_[segment.tile]++] = &segment;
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
