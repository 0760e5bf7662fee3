// Cuts a draw into chunks.
#pragma once

#include <vector>

#include "base/arena.h"
#include "base/worker_pool.h"
#include "cpu/geometry/chunk.h"

namespace weft::cpu {

class Chunker {
 public:
  /// Finds the draw's strip cuts, on all workers if it is large.
  void start(const GeometryDraw& draw, const core::DrawArguments& arguments, WorkerPool& pool);
  /// Adds the whole draw's vertices and primitives.
  void count(const GeometryDraw& draw, core::PipelineStatistics& statistics) const;
  bool finished() const { return instance_ == instanceCount_; }
  /// The next primitives, `limit` at most. The pieces go in `arena`.
  Chunk next(const GeometryDraw& draw, uint32_t limit, Arena& arena);

 private:
  void findRuns(const GeometryDraw& draw, uint32_t count, WorkerPool& pool);

  std::vector<Piece> runs_;  ///< Of one instance, whole.
  std::vector<std::vector<uint32_t>> cuts_;
  std::vector<Piece> pieces_;
  uint32_t instanceCount_ = 0;
  uint32_t instance_ = 0;
  size_t run_ = 0;
  uint32_t takenFromRun_ = 0;
};

}  // namespace weft::cpu
