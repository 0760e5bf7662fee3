// Which vertices make each primitive of a draw (§8.10 to §8.15).
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "core/commands.h"

namespace weft::pipeline {

/// How a topology's drawn vertices, leading vertex first, lie in a run of vertices with no cut in it.
struct TopologyShape {
  uint32_t corners;                               ///< 1, 2 or 3.
  uint32_t span;                                  ///< The vertices that the first primitive needs.
  uint32_t step;                                  ///< The vertices that each further one needs.
  std::array<std::array<uint8_t, 3>, 2> offsets;  ///< For even and for odd primitives.

  uint32_t primitiveCount(uint32_t runLength) const {
    return runLength < span ? 0 : (runLength - span) / step + 1;
  }
  uint32_t vertex(uint32_t primitive, uint32_t corner) const {
    return primitive * step + offsets[primitive & 1][corner];
  }
};

/// A patch has one corner here; see inputVertex.
const TopologyShape& topologyShape(core::Topology topology);

/// Where vertex `index` of such a primitive lies in a run of `primitiveCount` primitives (§8.15).
uint32_t inputVertex(core::Topology topology, uint32_t primitive, uint32_t index, uint32_t primitiveCount);

/// The indices of one indexed draw, counted from its start index.
struct IndexStream {
  // Only `available` of them, after the first `skipped`, lie in the buffer. The rest read as 0 (§8.19.2).
  const std::byte* data = nullptr;
  uint32_t skipped = 0;
  uint32_t available = 0;
  bool wide = false;  ///< 32 bits each, not 16.
  std::optional<uint32_t> cut;

  uint32_t operator[](uint32_t position) const;
};

IndexStream indexStream(const core::Draw& draw);

}  // namespace weft::pipeline
