// One thread's way through the geometry stages.
#pragma once

#include "cpu/geometry/assembler.h"
#include "cpu/geometry/domain_shader.h"
#include "cpu/geometry/geometry_shader.h"
#include "cpu/geometry/tile_feeder.h"

namespace weft::cpu {

class GeometryWorker {
 public:
  /// All the stages, for a draw without tessellation.
  void process(const Chunk& chunk, GeometryOutput& output);

  /// With tessellation, first the stages up to the hull shader, which fills `words` and `patches`...
  void makePatches(const Chunk& chunk, float* words, Patch* patches, core::PipelineStatistics& statistics);
  /// ...and then the rest.
  void process(const PatchRange& range, GeometryOutput& output);

  /// For a GeometryOutput.
  Arena& arena() { return arena_; }
  void release() { arena_.reset(); }

 private:
  static constexpr size_t kArenaBlockBytes = size_t{2} << 20;

  uint32_t shadeVertices(const GeometryDraw& draw, VertexJob& job, core::PipelineStatistics& statistics);
  PrimitiveList makeRecords(const Chunk& chunk, core::PipelineStatistics& statistics);
  void runGeometryShader(const GeometryDraw& draw, const PrimitiveList& input, GeometryOutput& output);
  void finish(const GeometryDraw& draw, uint32_t stream, const PrimitiveList& list, GeometryOutput& output);

  Arena arena_{kArenaBlockBytes};
  Assembler assembler_;
  std::vector<float> records_;
  std::array<uint32_t, kMaxChunkPrimitives> primitiveIds_;
  DomainShaderStage domainShader_;
  GeometryShaderStage geometryShader_;
  TileFeeder feeder_;
};

}  // namespace weft::cpu
