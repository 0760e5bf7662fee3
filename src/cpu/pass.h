// Runs draws that share their targets: geometry on all workers, then tiles on all workers.
#pragma once

#include <span>
#include <vector>

#include "cpu/job_planner.h"

namespace weft::cpu {

class PassRunner {
 public:
  explicit PassRunner(Workers& workers) : workers_(workers), planner_(workers) {}

  /// Applies the framebuffer's clears, then draws the chunks in order. Their routines are compiled.
  void run(Framebuffer framebuffer, std::span<const Chunk> chunks);
  /// Of all the passes so far.
  const pipeline::Counters& counters() const { return counters_; }

 private:
  /// The cost is a guess at the time that drawing takes, counted in primitives.
  struct TileCost {
    uint32_t tile;
    uint32_t cost;
  };

  struct alignas(64) JobResult {
    const Segment* segments = nullptr;
    std::span<TileCost>
        keys;  ///< One for each segment, so that the one thread that sorts has little to read.
    std::vector<StreamBlock> streamBlocks;
  };

  size_t runRound(Framebuffer& framebuffer, std::span<const GeometryJob> jobs);
  size_t runGeometry(std::span<const GeometryJob> jobs, TileGrid grid);
  static size_t runJob(const GeometryJob& job, TileGrid grid, Workers::Scratch& scratch, JobResult& result);
  void sortSegments(std::span<const JobResult> results, TileGrid grid);
  uint32_t listBusyTiles(bool all);
  void runTiles(const Framebuffer& framebuffer);

  Workers& workers_;
  pipeline::Counters counters_;
  JobPlanner planner_;
  size_t roundBytes_ = 0;                 ///< What the next round's geometry may make.
  std::vector<JobResult> results_;        ///< Of the round's jobs.
  std::vector<const Segment*> segments_;  ///< By tile, then in the order of drawing.
  std::vector<uint32_t> tileEnds_;        ///< Where each tile's segments end.
  std::vector<uint32_t> tileCosts_;
  std::vector<TileCost> busyTiles_;
};

}  // namespace weft::cpu
