// Cuts a pass's geometry into jobs that are each worth a worker's while, and each make a bounded amount.
#pragma once

#include <span>
#include <vector>

#include "cpu/workers.h"

namespace weft::cpu {

/// The most primitives that a chunk of the draw may have.
uint32_t chunkLimit(const GeometryDraw& draw, TileGrid grid);

/// One of the two is empty.
struct GeometryJob {
  std::span<const Chunk> chunks;
  PatchRange patches;
};

/// Only the hull shader knows what a patch will make. So the planner runs it ahead, on all workers, for as
/// many chunks as fit a few megabytes, and cuts their patches into jobs by their factors.
class JobPlanner {
 public:
  explicit JobPlanner(Workers& workers) : workers_(workers) {}

  void start(std::span<const Chunk> chunks, TileGrid grid);
  bool finished() const { return ready_.empty() && waiting_.empty(); }
  /// The next jobs, in order. Those before them must have run, and the caller holds the workers' turn.
  std::span<const GeometryJob> next();

 private:
  struct HullWork {
    const Chunk* chunk;
    float* words;
    Patch* patches;
  };

  void runHullShaders();
  void addChunks();
  void addPatches();

  Workers& workers_;
  TileGrid grid_;
  std::span<const Chunk> ready_;    ///< Any hull shaders of these have run.
  std::span<const Chunk> waiting_;  ///< The rest.
  Arena arena_{size_t{1} << 20};
  std::vector<HullWork> hullWork_;

  // How far the jobs have got.
  size_t work_ = 0;
  uint32_t patch_ = 0;
  uint32_t part_ = 0;
  std::vector<GeometryJob> jobs_;
};

}  // namespace weft::cpu
