#include "cpu/pass.h"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "cpu/jit/float_mode.h"

namespace weft::cpu {
namespace {

// A round of geometry is short, so that the tiles find it in the cache and a huge draw takes bounded memory.
// Where rounds end changes no pixel.

/// More threads need more tiles to share.
size_t shortestRound(uint32_t threads) { return size_t{std::min(2 * threads, 64U)} << 20; }
size_t longestRound(uint32_t threads) { return std::max(shortestRound(threads), size_t{12} << 20); }

/// Each round copies its busy tiles in and out, so the more it touches, the more geometry it should have.
size_t roundFor(const Framebuffer& framebuffer, size_t busyTiles, uint32_t threads) {
  size_t pixelBytes = 0;
  for (const Attachment& each : framebuffer.attachments) pixelBytes += each.texelBytes * each.sampleCount;
  return std::clamp(busyTiles * kTileSize * kTileSize * pixelBytes * 3 / 2, shortestRound(threads),
                    longestRound(threads));
}

// What a tile and each of its segments cost, counted in primitives.
constexpr uint32_t kTileCost = 256;
constexpr uint32_t kSegmentCost = 8;
/// A tile that costs more than this part of a worker's share would hold the others up if it came last.
constexpr uint32_t kHeavyTilesPerWorker = 12;

/// Other processors wrote the segments, so they are asked for this many jobs before they are read.
constexpr size_t kJobsAhead = 4;

}  // namespace

void PassRunner::run(Framebuffer framebuffer, std::span<const Chunk> chunks) {
  const std::lock_guard turn(workers_.turn);
  roundBytes_ = longestRound(workers_.pool.threadCount());
  try {
    planner_.start(chunks, framebuffer.grid);
    do {
      std::span<const GeometryJob> jobs = planner_.next();
      do {
        jobs = jobs.subspan(runRound(framebuffer, jobs));
      } while (!jobs.empty());
    } while (!planner_.finished());
  } catch (...) {
    workers_.discard();
    throw;
  }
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
  const size_t drawnTiles =
      std::ranges::count_if(busyTiles_, [](TileCost each) { return each.cost != kTileCost; });
  roundBytes_ = roundFor(framebuffer, drawnTiles, workers_.pool.threadCount());
  for (Attachment& attachment : framebuffer.attachments) attachment.clear.reset();
  return results.size();
}

/// Jobs are taken in order, so none has begun but those that it counts, and none runs twice.
size_t PassRunner::runGeometry(std::span<const GeometryJob> jobs, TileGrid grid) {
  const uint32_t threads = workers_.pool.threadCount();
  const size_t limit = roundBytes_;
  // A worker keeps its memory, so none may make much more than its share.
  const size_t ownLimit = longestRound(threads) * 3 / 2 / threads;
  struct alignas(64) {
    std::atomic<size_t> bytes = 0;
    std::atomic<size_t> taken = 0;
  } round;
  workers_.pool.forEach(std::min<size_t>(jobs.size(), threads), [&](uint32_t /*item*/, uint32_t worker) {
    const jit::FloatMode mode;
    Workers::Scratch& scratch = workers_.scratch(worker);
    while (scratch.roundBytes < ownLimit && round.bytes.load(std::memory_order_relaxed) < limit) {
      const size_t index = round.taken.fetch_add(1, std::memory_order_relaxed);
      if (index >= jobs.size()) return;
      const size_t bytes = runJob(jobs[index], grid, scratch, results_[index]);
      scratch.roundBytes += bytes;
      round.bytes.fetch_add(bytes, std::memory_order_relaxed);
    }
  });
  return std::min<size_t>(round.taken, jobs.size());
}

/// Returns the memory that the result holds on to.
size_t PassRunner::runJob(const GeometryJob& job, TileGrid grid, Workers::Scratch& scratch,
                          JobResult& result) {
  scratch.segments.clear();
  result.streamBlocks.clear();
  GeometryOutput output = {grid, scratch.geometry.arena(), scratch.segments, result.streamBlocks,
                           scratch.counters.statistics};
  for (const Chunk& chunk : job.chunks) scratch.geometry.process(chunk, output);
  if (!job.patches.patches.empty()) scratch.geometry.process(job.patches, output);

  const size_t count = scratch.segments.size();
  result.segments = output.arena.copy<Segment>(scratch.segments).data();
  result.keys = {output.arena.allocate<TileCost>(count), count};
  std::ranges::transform(scratch.segments, result.keys.begin(), [](const Segment& segment) {
    return TileCost{segment.tile, segment.primitiveCount + kSegmentCost};
  });
  return output.bytes + result.keys.size_bytes();
}

void PassRunner::sortSegments(std::span<const JobResult> results, TileGrid grid) {
  tileEnds_.assign(grid.count(), 0);
  tileCosts_.assign(grid.count(), kTileCost);
  size_t total = 0;
  for (size_t job = 0; job < results.size(); ++job) {
    if (job + kJobsAhead < results.size()) __builtin_prefetch(results[job + kJobsAhead].keys.data());
    for (const TileCost& key : results[job].keys) {
      ++tileEnds_[key.tile];
      tileCosts_[key.tile] += key.cost;
    }
    total += results[job].keys.size();
  }
  std::exclusive_scan(tileEnds_.begin(), tileEnds_.end(), tileEnds_.begin(), 0U);
  segments_.resize(total);
  for (const JobResult& result : results) {
    const Segment* segment = result.segments;
    for (const TileCost& key : result.keys) segments_[tileEnds_[key.tile]++] = segment++;
  }
}

/// The heavy ones come first, longest first, and it returns their number. The rest stay in rows.
uint32_t PassRunner::listBusyTiles(bool all) {
  busyTiles_.clear();
  uint64_t total = 0;
  for (uint32_t tile = 0; tile < tileCosts_.size(); ++tile) {
    if (!all && tileCosts_[tile] == kTileCost) continue;
    busyTiles_.push_back({tile, tileCosts_[tile]});
    total += tileCosts_[tile];
  }
  const uint32_t threads = workers_.pool.threadCount();
  if (threads == 1) return 0;
  const uint64_t heavy = total / (threads * kHeavyTilesPerWorker);
  const auto light = std::stable_partition(busyTiles_.begin(), busyTiles_.end(),
                                           [heavy](TileCost each) { return each.cost > heavy; });
  std::sort(busyTiles_.begin(), light,
            [](TileCost a, TileCost b) { return a.cost != b.cost ? a.cost > b.cost : a.tile < b.tile; });
  return light - busyTiles_.begin();
}

void PassRunner::runTiles(const Framebuffer& framebuffer) {
  const auto segmentsOf = [this](uint32_t tile) {
    return std::span(segments_).first(tileEnds_[tile]).subspan(tile == 0 ? 0 : tileEnds_[tile - 1]);
  };
  const bool clears = std::any_of(framebuffer.attachments.begin(), framebuffer.attachments.end(),
                                  [](const Attachment& attachment) { return attachment.clear.has_value(); });
  const uint32_t heavy = listBusyTiles(clears);
  workers_.pool.forEachInStretches(busyTiles_.size(), heavy, [&](uint32_t index, uint32_t worker) {
    const jit::FloatMode mode;
    Workers::Scratch& scratch = workers_.scratch(worker);
    const uint32_t tile = busyTiles_[index].tile;
    scratch.tiles->render(framebuffer, tile, segmentsOf(tile), scratch.counters);
  });
}

}  // namespace weft::cpu
