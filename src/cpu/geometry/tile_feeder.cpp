#include "cpu/geometry/tile_feeder.h"

#include <algorithm>
#include <bit>

#include "base/bits.h"

namespace weft::cpu {
namespace {

float* allocateVertices(size_t words, Arena& arena) {
  constexpr size_t kCacheLine = 64;
  return static_cast<float*>(arena.allocate(words * sizeof(float), kCacheLine));
}

/// The leading vertex chooses, and an index that is out of range chooses the first (§15.8.1, §15.15).
Route routeOf(const GeometryDraw& draw, const float* leading) {
  const auto read = [leading](std::optional<uint32_t> word) {
    return word ? std::bit_cast<uint32_t>(leading[*word]) : 0;
  };
  const uint32_t layer = read(draw.state->linkage.layerWord);
  return {static_cast<uint16_t>(pipeline::chosenViewport(read(draw.state->linkage.viewportWord))),
          static_cast<uint16_t>(layer < draw.layers ? layer : 0)};
}

}  // namespace

VertexJob& TileFeeder::prepare(const GeometryState& state, uint32_t count, Arena& arena) {
  job_.count = static_cast<int32_t>(count);
  job_.vertices = allocateVertices(alignUp(count, kMaxWidth) * state.vertexWords, arena);
  return job_;
}

void TileFeeder::feed(const GeometryDraw& draw, const VertexJob& job, uint32_t status, Segment& whole,
                      const Route* routes, GeometryOutput& output) {
  const GeometryState& state = *draw.state;
  const size_t shadedWords = static_cast<size_t>(job.count) * state.vertexWords;
  output.bytes += shadedWords * sizeof(float);
  if (draw.bounds.empty()) return;

  whole.draw = draw.raster;
  whole.vertices = {job.vertices, state.vertexWords};
  uint32_t survivors = whole.primitiveCount;
  if (status != 0 || state.rasterizer.fill == core::FillMode::Wireframe) {
    clipStage_.run(draw, job, whole, routes);
    survivors = clipStage_.survivors();
    whole.primitives = clipStage_.primitives().data();
    whole.primitiveCount = clipStage_.primitives().size();
    whole.corners = clipStage_.corners();
    if (const std::span<const float> added = clipStage_.newVertices(); !added.empty()) {
      float* all = allocateVertices(shadedWords + added.size(), output.arena);
      std::copy(added.begin(), added.end(), std::copy_n(job.vertices, shadedWords, all));
      whole.vertices.data = all;
      output.bytes += (shadedWords + added.size()) * sizeof(float);
    }
  }
  if (draw.counting) output.statistics.clipperPrimitives += survivors;
  if (draw.raster == nullptr) return;

  const size_t firstSegment = output.segments.size();
  const size_t binned = binner_.bin(draw, whole, routes, output.grid, output.arena, output.segments);
  output.bytes += binned * sizeof(Primitive) + (output.segments.size() - firstSegment) * sizeof(Segment);
}

void TileFeeder::feed(const GeometryDraw& draw, const PrimitiveList& list, GeometryOutput& output) {
  for (uint32_t first = 0; first < list.count(); first += kMaxChunkPrimitives) {
    const uint32_t count = std::min(list.count() - first, kMaxChunkPrimitives);
    PrimitiveList part = list;
    part.indices = list.indices.subspan(first * list.corners, count * list.corners);
    part.ids = list.ids.subspan(first, count);
    feedChunk(draw, part, output);
  }
}

void TileFeeder::feedChunk(const GeometryDraw& draw, const PrimitiveList& list, GeometryOutput& output) {
  const GeometryState& state = *draw.state;
  const bool routed = state.linkage.viewportWord || state.linkage.layerWord;
  Segment whole = {.primitives = primitives_.data(), .corners = list.corners};
  vertexCount_ = 0;
  for (uint32_t i = 0; i < list.count(); ++i) {
    const uint32_t* corners = &list.indices[i * list.corners];
    uint32_t viewport = 0;
    if (routed) {
      routes_[i] = routeOf(draw, list.record(corners[0]));
      viewport = routes_[i].viewport;
      if (draw.viewports != nullptr && draw.viewports[viewport].bounds.empty()) continue;
    }
    Primitive primitive = {{}, static_cast<uint16_t>(i)};
    for (uint32_t corner = 0; corner < list.corners; ++corner)
      primitive.vertices[corner] = place(corners[corner], viewport);
    primitives_[whole.primitiveCount++] = primitive;
  }
  if (vertexCount_ == 0) return;
  std::fill_n(&records_[vertexCount_], kMaxWidth, records_[vertexCount_ - 1]);
  std::fill_n(&viewports_[vertexCount_], kMaxWidth, viewports_[vertexCount_ - 1]);

  VertexJob& job = prepare(state, vertexCount_, output.arena);
  job.records = list.records;
  job.vertexIds = records_.data();
  job.viewports = viewports_.data();
  const uint32_t status = draw.staged->projection->entry<VertexFunction>()(&draw.context, &job);
  if (state.needsPrimitiveIds) whole.primitiveIds = output.arena.copy(list.ids).data();
  feed(draw, job, status, whole, routed ? routes_.data() : nullptr, output);
}

uint16_t TileFeeder::place(uint32_t record, uint32_t viewport) {
  uint16_t& recent = recent_[record % recent_.size()];
  if (recent >= vertexCount_ || records_[recent] != record || viewports_[recent] != viewport) {
    recent = vertexCount_++;
    records_[recent] = record;
    viewports_[recent] = viewport;
  }
  return recent;
}

}  // namespace weft::cpu
