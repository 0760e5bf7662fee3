#include "cpu/geometry/geometry_worker.h"

#include <numeric>

#include "base/bits.h"
#include "cpu/timeout.h"

namespace weft::cpu {
namespace {

const uint32_t* listPrimitiveIds(const Chunk& chunk, uint32_t* ids) {
  uint32_t* next = ids;
  for (const Piece& piece : chunk.pieces) {
    std::iota(next, next + piece.primitiveCount, piece.firstPrimitiveId);
    next += piece.primitiveCount;
  }
  return ids;
}

}  // namespace

void GeometryWorker::process(const Chunk& chunk, GeometryOutput& output) {
  const GeometryDraw& draw = *chunk.draw;
  if (draw.staged != nullptr) return runGeometryShader(draw, makeRecords(chunk, output.statistics), output);

  assembler_.assemble(chunk);
  VertexJob& job = feeder_.prepare(*draw.state, assembler_.vertexCount(), arena_);
  const uint32_t status = shadeVertices(draw, job, output.statistics);
  Segment whole = {.primitives = assembler_.primitives().data(),
                   .primitiveCount = chunk.primitiveCount,
                   .corners = draw.corners};
  if (draw.state->needsPrimitiveIds)
    whole.primitiveIds = listPrimitiveIds(chunk, arena_.allocate<uint32_t>(chunk.primitiveCount));
  if (draw.counting && draw.reachesClipper) output.statistics.clipperInvocations += chunk.primitiveCount;
  feeder_.feed(draw, job, status, whole, nullptr, output);
}

void GeometryWorker::makePatches(const Chunk& chunk, float* words, Patch* patches,
                                 core::PipelineStatistics& statistics) {
  runHullShader(*chunk.draw->staged, makeRecords(chunk, statistics), words, patches);
  if (chunk.draw->counting) statistics.hullInvocations += chunk.primitiveCount;
}

void GeometryWorker::process(const PatchRange& range, GeometryOutput& output) {
  runGeometryShader(*range.draw, domainShader_.run(range, output.statistics), output);
}

uint32_t GeometryWorker::shadeVertices(const GeometryDraw& draw, VertexJob& job,
                                       core::PipelineStatistics& statistics) {
  job.vertexIds = assembler_.vertexIds();
  job.instanceIds = assembler_.instanceIds();
  const uint32_t status = draw.routine->entry<VertexFunction>()(&draw.context, &job);
  checkInTime(status, draw.context.bindings, "vertex");
  if (draw.counting) statistics.vertexInvocations += job.count;
  return status;
}

PrimitiveList GeometryWorker::makeRecords(const Chunk& chunk, core::PipelineStatistics& statistics) {
  const GeometryDraw& draw = *chunk.draw;
  const uint32_t words = draw.staged->state->vertexRecordWords;
  assembler_.assemble(chunk);
  if (const size_t needed = alignUp(assembler_.vertexCount(), kMaxWidth) * words; records_.size() < needed)
    records_.resize(needed);
  VertexJob job = {.count = static_cast<int32_t>(assembler_.vertexCount()), .vertices = records_.data()};
  shadeVertices(draw, job, statistics);
  return {records_.data(),
          words,
          draw.corners,
          {assembler_.indices(), chunk.primitiveCount * draw.corners},
          {listPrimitiveIds(chunk, primitiveIds_.data()), chunk.primitiveCount}};
}

/// If there is none, the input goes on as stream 0.
void GeometryWorker::runGeometryShader(const GeometryDraw& draw, const PrimitiveList& input,
                                       GeometryOutput& output) {
  if (input.count() == 0) return;
  if (!draw.staged->state->geometryShader) return finish(draw, 0, input, output);
  geometryShader_.run(draw, input, output.statistics, [&](uint32_t stream, const PrimitiveList& list) {
    finish(draw, stream, list, output);
  });
}

void GeometryWorker::finish(const GeometryDraw& draw, uint32_t stream, const PrimitiveList& list,
                            GeometryOutput& output) {
  const StagedState& state = *draw.staged->state;
  if (state.streamOutput.takes(stream)) {
    output.bytes +=
        output.streamBlocks.emplace_back(state.streamOutput, draw.staged->streamTargets, stream, list, arena_)
            .bytes();
  }
  if (!draw.reachesClipper || state.rasterizedStream != stream) return;
  if (draw.counting) output.statistics.clipperInvocations += list.count();
  if (!draw.bounds.empty()) feeder_.feed(draw, list, output);
}

}  // namespace weft::cpu
