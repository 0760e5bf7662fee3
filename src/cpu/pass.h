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
  struct alignas(64) JobResult {
    std::vector<Segment> segments;
    std::vector<StreamBlock> streamBlocks;
  };

  size_t runRound(Framebuffer& framebuffer, std::span<const GeometryJob> jobs);
  size_t runGeometry(std::span<const GeometryJob> jobs, TileGrid grid);
  void sortSegments(std::span<const JobResult> results, TileGrid grid);
  void runTiles(const Framebuffer& framebuffer);

  Workers& workers_;
  pipeline::Counters counters_;
  JobPlanner planner_;
  std::vector<JobResult> results_;        ///< Of the round's jobs.
  std::vector<const Segment*> segments_;  ///< By tile, then in the order of drawing.
  std::vector<uint32_t> tileEnds_;        ///< Where each tile's segments end.
  std::vector<uint32_t> busyTiles_;
};

}  // namespace weft::cpu
