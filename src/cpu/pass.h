// Runs draws that share their targets: geometry on all workers, then tiles on all workers.
#pragma once

#include <span>
#include <vector>

#include "cpu/workers.h"

namespace weft::cpu {

class PassRunner {
 public:
  explicit PassRunner(Workers& workers) : workers_(workers) {}

  /// Applies the framebuffer's clears, then draws the chunks in order. Their routines are compiled.
  void run(Framebuffer framebuffer, std::span<const Chunk> chunks);
  /// Of all the passes so far.
  const pipeline::Counters& counters() const { return counters_; }

 private:
  /// Consecutive chunks that are worth a worker's while together.
  struct alignas(64) Job {
    std::span<const Chunk> chunks;
    std::vector<Segment> segments;
  };

  void planJobs(std::span<const Chunk> chunks);
  size_t runGeometry(std::span<Job> jobs, TileGrid grid);
  void sortSegments(std::span<const Job> jobs, TileGrid grid);
  void runTiles(const Framebuffer& framebuffer);

  Workers& workers_;
  pipeline::Counters counters_;
  std::vector<Job> jobs_;
  size_t jobCount_ = 0;
  std::vector<const Segment*> segments_;  ///< By tile, then in the order of drawing.
  std::vector<uint32_t> tileEnds_;        ///< Where each tile's segments end.
  std::vector<uint32_t> busyTiles_;
};

}  // namespace weft::cpu
