// What goes into the geometry stages, and what comes out of them.
#pragma once

#include <array>
#include <cstring>
#include <span>

#include "cpu/geometry/vertex_routine.h"
#include "pipeline/topology.h"

namespace weft::cpu {

constexpr int32_t kTileShift = 6;
constexpr int32_t kTileSize = 1 << kTileShift;

/// Few enough that a chunk's vertices, with all that clipping and wireframe can add, are counted in 16 bits.
constexpr uint32_t kMaxChunkPrimitives = 1536;
constexpr uint32_t kMaxChunkVertices = 3 * kMaxChunkPrimitives;

struct TileGrid {
  uint32_t columns = 0;
  uint32_t rows = 0;
  uint32_t layers = 1;
  uint32_t layerTiles() const { return columns * rows; }
  uint32_t count() const { return layerTiles() * layers; }
};

/// What a pipeline decides about the geometry stages.
struct GeometryState {
  RasterLinkage linkage;
  uint32_t vertexWords = 0;
  core::RasterizerState rasterizer;
  core::Format depthFormat = core::Format::Unknown;
  bool needsPrimitiveIds = false;
  uint32_t sampleCount = 1;
  bool vertexShaderWrites = false;  ///< To unordered views, so it may not run for vertices that are not used.
};

struct RasterDraw;
struct StagedDraw;

/// A draw as it goes through one viewport.
struct ViewportDraw {
  core::Rect bounds;
  const RasterDraw* raster = nullptr;
};

/// The viewport and the layer that a primitive has chosen.
struct Route {
  uint16_t viewport;
  uint16_t layer;
  bool operator==(const Route&) const = default;
};

struct GeometryDraw {
  VertexContext context;
  const jit::Routine* routine = nullptr;
  const GeometryState* state = nullptr;
  const StagedDraw* staged = nullptr;  ///< Null if `routine` is the only one.
  const pipeline::TopologyShape* shape = nullptr;
  pipeline::IndexStream indices;
  core::Topology topology = core::Topology::Undefined;
  bool indexed = false;
  bool counting = false;
  bool listsCorners = false;  ///< Whether the assembler makes a list of indices, and no Primitives.
  bool reachesClipper = false;
  uint32_t corners = 0;  ///< The vertices of each primitive that the stage after the vertex shader gets.
  uint32_t layers = 1;   ///< Those that primitives can choose from.
  core::Rect bounds;     ///< Round all the viewports. Empty if no primitive gets past the clipper.
  const RasterDraw* raster = nullptr;       ///< Null if nothing is rasterized.
  const ViewportDraw* viewports = nullptr;  ///< Null unless primitives choose theirs.
};

/// Consecutive primitives of one instance with no cut between them.
struct Piece {
  uint32_t instance = 0;
  uint32_t runStart = 0;        ///< Where the vertices since the last cut begin, among the draw's.
  uint32_t firstPrimitive = 0;  ///< Counted from `runStart`.
  uint32_t primitiveCount = 0;
  uint32_t firstPrimitiveId = 0;
  uint32_t runPrimitives = 0;  ///< All those from `runStart` to the next cut.
};

/// The part of a draw that one worker takes through the geometry stages at once.
struct Chunk {
  const GeometryDraw* draw = nullptr;
  std::span<const Piece> pieces;
  uint32_t primitiveCount = 0;
};

/// A point, line or triangle of a chunk.
struct alignas(8) Primitive {
  /// Leading vertex first. In place of a third, a line has 1 if it is an edge of a back-facing triangle.
  std::array<uint16_t, 3> vertices;
  uint16_t index;  ///< Of the input primitive, within the chunk.
};

/// A chunk's shaded vertices.
struct Vertices {
  const float* data = nullptr;
  uint32_t words = 0;

  const float* operator[](uint32_t index) const { return data + static_cast<size_t>(index) * words; }
  pipeline::ScreenPosition position(uint32_t index) const {
    pipeline::ScreenPosition result;
    std::memcpy(&result, (*this)[index], sizeof result);
    return result;
  }
};

/// The primitives of one chunk that may touch one tile, in order.
struct Segment {
  const RasterDraw* draw = nullptr;
  Vertices vertices;
  const uint32_t* primitiveIds = nullptr;  ///< By Primitive::index; null unless the pipeline needs them.
  const Primitive* primitives = nullptr;
  uint32_t primitiveCount = 0;
  uint32_t corners = 0;
  uint32_t tile = 0;
};

}  // namespace weft::cpu
