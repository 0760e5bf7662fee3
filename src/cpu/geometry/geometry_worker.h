// One thread's way through the geometry stages: assemble, shade, clip, bin.
#pragma once

#include "cpu/geometry/assembler.h"
#include "cpu/geometry/binner.h"
#include "cpu/geometry/clip_stage.h"

namespace weft::cpu {

class GeometryWorker {
 public:
  /// Appends the chunk's segments, and returns the bytes that they hold on to until release().
  size_t process(const Chunk& chunk, TileGrid grid, std::vector<Segment>& segments,
                 core::PipelineStatistics& statistics);
  void release() { arena_.reset(); }

 private:
  static constexpr size_t kArenaBlockBytes = size_t{2} << 20;
  static constexpr size_t kScratchVertices = Assembler::kMaxVertices + kMaxWidth;

  float* allocateVertices(size_t words);
  const uint32_t* listPrimitiveIds(const Chunk& chunk);

  Arena arena_{kArenaBlockBytes};
  Assembler assembler_;
  ClipStage clipStage_;
  Binner binner_;
  std::array<uint32_t, kScratchVertices> flags_;
  std::array<std::array<float, kScratchVertices>, 4> clipPositions_;
};

}  // namespace weft::cpu
