// A draw whose vertices pass through memory, because it has a stage after the vertex shader, streams out, or
// chooses viewports or layers.
#pragma once

#include <optional>

#include "base/arena.h"
#include "core/query.h"
#include "cpu/geometry/chunk.h"
#include "cpu/geometry/records.h"
#include "cpu/geometry/stream_output.h"

namespace weft::cpu {

/// What a hull shader leaves for a vector of patches: their control points, then their constants.
struct PatchLayout {
  LaneLayout controlPoints;
  LaneLayout constants;

  uint32_t words() const { return controlPoints.words() + constants.words(); }
};

struct TessellationState {
  struct Factor {
    shader::SystemValue value;
    uint32_t offset;  ///< From a patch's first word.
  };

  shader::TessellationLayout layout;
  PatchLayout patches;
  std::vector<Factor> factors;
  uint32_t recordWords = 0;  ///< The domain shader's.
};

struct GeometryShaderState {
  uint32_t instances = 1;
  uint32_t maxVertices = 0;
  uint32_t corners = 0;      ///< Of the primitives that it makes.
  uint32_t recordWords = 0;  ///< With a vector for the tag at the end.

  /// The records that each invocation has room for. A lane that does not emit writes past its last one.
  uint32_t invocationRecords() const { return maxVertices + 1; }
};

/// What a pipeline decides about such draws.
struct StagedState {
  uint32_t vertexRecordWords = 0;
  std::optional<TessellationState> tessellation;
  std::optional<GeometryShaderState> geometryShader;
  StreamOutputPlan streamOutput;
  std::optional<uint32_t> rasterizedStream;

  /// The most vertices that the geometry shader makes of one primitive.
  uint32_t amplification() const {
    return geometryShader ? geometryShader->instances * geometryShader->maxVertices : 1;
  }
};

struct BoundStage {
  StageBindings bindings;
  const jit::Routine* routine = nullptr;
};

struct StagedDraw {
  const StagedState* state = nullptr;
  BoundStage hull;
  BoundStage domain;
  BoundStage geometry;
  const jit::Routine* projection = nullptr;
  StreamTargets streamTargets;
};

/// Where a worker puts what a job makes.
struct GeometryOutput {
  TileGrid grid;
  Arena& arena;
  std::vector<Segment>& segments;
  std::vector<StreamBlock>& streamBlocks;
  core::PipelineStatistics& statistics;  ///< Only for draws that count.
  size_t bytes = 0;                      ///< That all this holds on to.
};

}  // namespace weft::cpu
