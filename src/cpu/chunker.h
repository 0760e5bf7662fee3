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
  /// To be called before indices that have been drawn may change.
  void forget() { source_ = {}; }

 private:
  /// All that decides the runs.
  struct Source {
    const pipeline::TopologyShape* shape = nullptr;
    const std::byte* indices = nullptr;
    uint32_t skipped = 0;
    uint32_t available = 0;
    uint32_t count = 0;
    bool wide = false;
    std::optional<uint32_t> cut;
    bool operator==(const Source&) const = default;
  };

  void findRuns(const GeometryDraw& draw, uint32_t count, WorkerPool& pool);

  Source source_;
  std::vector<Piece> runs_;  ///< Of one instance, whole.
  std::vector<std::vector<uint32_t>> cuts_;
  std::vector<Piece> pieces_;
  uint32_t instanceCount_ = 0;
  uint32_t instance_ = 0;
  size_t run_ = 0;
  uint32_t takenFromRun_ = 0;
};

}  // namespace weft::cpu
