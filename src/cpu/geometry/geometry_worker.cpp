#include "cpu/geometry/geometry_worker.h"

#include <algorithm>
#include <numeric>

#include "base/bits.h"
#include "cpu/timeout.h"

namespace weft::cpu {

size_t GeometryWorker::process(const Chunk& chunk, TileGrid grid, std::vector<Segment>& segments,
                               core::PipelineStatistics& statistics) {
  const GeometryDraw& draw = *chunk.draw;
  const GeometryState& state = *draw.state;
  assembler_.assemble(chunk);

  const VertexJob job = {
      .vertexIds = assembler_.vertexIds(),
      .instanceIds = assembler_.instanceIds(),
      .count = static_cast<int32_t>(assembler_.vertexCount()),
      .vertices = allocateVertices(alignUp(assembler_.vertexCount(), kMaxWidth) * state.vertexWords),
      .flags = flags_.data(),
      .clipPositions = {clipPositions_[0].data(), clipPositions_[1].data(), clipPositions_[2].data(),
                        clipPositions_[3].data()},
  };
  const uint32_t status = draw.routine->entry<VertexFunction>()(&draw.context, &job);
  if (status == kTimedOut) failTimedOut("vertex");

  const size_t shadedWords = assembler_.vertexCount() * state.vertexWords;
  size_t words = shadedWords;
  std::span<const Primitive> primitives = assembler_.primitives();
  Segment whole = {
      .draw = draw.raster, .vertices = {job.vertices, state.vertexWords}, .corners = draw.shape->corners};
  uint32_t survivors = primitives.size();
  if (status != 0 || state.rasterizer.fill == core::FillMode::Wireframe) {
    clipStage_.run(draw, job, primitives);
    primitives = clipStage_.primitives();
    whole.corners = clipStage_.corners();
    survivors = clipStage_.survivors();
    if (const std::span<const float> added = clipStage_.newVertices(); !added.empty()) {
      float* all = allocateVertices(shadedWords + added.size());
      std::copy(added.begin(), added.end(), std::copy_n(job.vertices, shadedWords, all));
      whole.vertices.data = all;
      words += shadedWords + added.size();
    }
  }
  if (draw.counting) {
    statistics.vertexInvocations += job.count;
    statistics.clipperInvocations += chunk.primitiveCount;
    statistics.clipperPrimitives += survivors;
  }
  if (draw.raster == nullptr) return words * sizeof(float);
  whole.primitives = primitives.data();
  whole.primitiveCount = primitives.size();
  if (state.needsPrimitiveIds) whole.primitiveIds = listPrimitiveIds(chunk);

  const size_t firstSegment = segments.size();
  const size_t binned = binner_.bin(draw, whole, grid, arena_, segments);
  return words * sizeof(float) + binned * sizeof(Primitive) +
         (segments.size() - firstSegment) * sizeof(Segment);
}

float* GeometryWorker::allocateVertices(size_t words) {
  constexpr size_t kCacheLine = 64;
  return static_cast<float*>(arena_.allocate(words * sizeof(float), kCacheLine));
}

const uint32_t* GeometryWorker::listPrimitiveIds(const Chunk& chunk) {
  auto* ids = arena_.allocate<uint32_t>(chunk.primitiveCount);
  uint32_t* next = ids;
  for (const Piece& piece : chunk.pieces) {
    std::iota(next, next + piece.primitiveCount, piece.firstPrimitiveId);
    next += piece.primitiveCount;
  }
  return ids;
}

}  // namespace weft::cpu
