#include "cpu/chunker.h"

#include <algorithm>

#include "base/bits.h"
#include "cpu/geometry/assembler.h"

namespace weft::cpu {

void Chunker::start(const GeometryDraw& draw, const core::DrawArguments& arguments, WorkerPool& pool) {
  const pipeline::IndexStream& indices = draw.indices;
  const Source source = {draw.shape,      indices.data, indices.skipped, indices.available,
                         arguments.count, indices.wide, indices.cut};
  if (source != source_) {
    source_ = source;
    findRuns(draw, arguments.count, pool);
  }
  instanceCount_ = runs_.empty() ? 0 : arguments.instanceCount;
  instance_ = 0;
  run_ = 0;
  takenFromRun_ = 0;
}

void Chunker::count(const GeometryDraw& draw, core::PipelineStatistics& statistics) const {
  for (const Piece& run : runs_) {
    const uint64_t vertices = draw.shape->span + (run.primitiveCount - 1) * draw.shape->step;
    statistics.inputVertices += vertices * instanceCount_;
    statistics.inputPrimitives += uint64_t{run.primitiveCount} * instanceCount_;
  }
}

void Chunker::findRuns(const GeometryDraw& draw, uint32_t count, WorkerPool& pool) {
  constexpr uint64_t kIndicesPerSearch = 1 << 17;
  const uint64_t searched = draw.indices.available;
  const uint64_t searches = divideRoundingUp(searched, kIndicesPerSearch);
  if (cuts_.size() < searches) cuts_.resize(searches);
  const auto search = [&](uint32_t index, uint32_t /*worker*/) {
    cuts_[index].clear();
    findCuts(draw.indices, index * kIndicesPerSearch, std::min((index + 1) * kIndicesPerSearch, searched),
             cuts_[index]);
  };
  if (searches == 1) search(0, 0);
  if (searches > 1) pool.forEach(searches, search);

  runs_.clear();
  Piece run;
  const auto endRun = [&](uint32_t end) {
    run.primitiveCount = run.runPrimitives = draw.shape->primitiveCount(end - run.runStart);
    if (run.primitiveCount != 0) runs_.push_back(run);
    run.firstPrimitiveId += run.primitiveCount;
    run.runStart = end + 1;
  };
  for (size_t i = 0; i < searches; ++i) {
    for (const uint32_t cut : cuts_[i]) endRun(draw.indices.skipped + cut);
  }
  endRun(count);
}

Chunk Chunker::next(const GeometryDraw& draw, uint32_t limit, Arena& arena) {
  if (instanceCount_ == 1 && runs_.size() == 1 && takenFromRun_ == 0 && runs_[0].primitiveCount <= limit) {
    instance_ = 1;
    return {&draw, {arena.create(runs_[0]), 1}, runs_[0].primitiveCount};
  }
  pieces_.clear();
  uint32_t count = 0;
  while (count < limit && !finished()) {
    const Piece& run = runs_[run_];
    const uint32_t taken = std::min(run.primitiveCount - takenFromRun_, limit - count);
    pieces_.push_back({instance_, run.runStart, takenFromRun_, taken, run.firstPrimitiveId + takenFromRun_,
                       run.primitiveCount});
    count += taken;
    takenFromRun_ += taken;
    if (takenFromRun_ < run.primitiveCount) break;
    takenFromRun_ = 0;
    if (++run_ == runs_.size()) {
      run_ = 0;
      ++instance_;
    }
  }
  return {&draw, arena.copy<Piece>(pieces_), count};
}

}  // namespace weft::cpu
