// The numbers in a GeometryLayout and a TessellationLayout.
#pragma once

#include <array>
#include <cstdint>

namespace weft::shader {

inline constexpr uint32_t kMaxStreams = 4;
inline constexpr uint32_t kMaxControlPoints = 32;

/// D3D_PRIMITIVE_TOPOLOGY, as far as a stream may have it.
enum StreamTopology : uint8_t { kPointList = 1, kLineStrip = 3, kTriangleStrip = 5 };

/// D3D_TESSELLATOR_DOMAIN, _PARTITIONING and _OUTPUT_PRIMITIVE.
enum TessellatorDomain : uint32_t { kIsolineDomain = 1, kTriangleDomain, kQuadDomain };
enum TessellatorPartitioning : uint32_t {
  kIntegerPartitioning = 1,
  kPow2Partitioning,
  kOddPartitioning,
  kEvenPartitioning
};
enum TessellatorOutput : uint32_t {
  kPointOutput = 1,
  kLineOutput,
  kClockwiseOutput,
  kCounterclockwiseOutput
};

/// The D3D_PRIMITIVE of a patch of one control point. The larger ones follow.
inline constexpr uint32_t kFirstPatch = 8;

/// The vertices of a D3D_PRIMITIVE; 0 if there is no such primitive.
constexpr uint32_t vertexCountOf(uint32_t primitive) {
  constexpr std::array<uint32_t, kFirstPatch> kCounts = {0, 1, 2, 3, 0, 0, 4, 6};
  if (primitive < kFirstPatch) return kCounts[primitive];
  return primitive - kFirstPatch < kMaxControlPoints ? primitive - kFirstPatch + 1 : 0;
}

}  // namespace weft::shader
