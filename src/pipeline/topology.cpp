// The table of topologies, and index buffers.
#include "pipeline/topology.h"

#include <cstring>

#include "base/error.h"
#include "core/draw_rules.h"
#include "core/pipeline.h"
#include "pipeline/host_resource.h"

namespace weft::pipeline {
namespace {

constexpr TopologyShape kPointList = {1, 1, 1, {{{0}, {0}}}};
constexpr TopologyShape kLineList = {2, 2, 2, {{{0, 1}, {0, 1}}}};
constexpr TopologyShape kLineStrip = {2, 2, 1, {{{0, 1}, {0, 1}}}};
constexpr TopologyShape kTriangleList = {3, 3, 3, {{{0, 1, 2}, {0, 1, 2}}}};
constexpr TopologyShape kTriangleStrip = {3, 3, 1, {{{0, 1, 2}, {0, 2, 1}}}};
constexpr TopologyShape kLineListAdjacency = {2, 4, 4, {{{1, 2}, {1, 2}}}};
constexpr TopologyShape kLineStripAdjacency = {2, 4, 1, {{{1, 2}, {1, 2}}}};
constexpr TopologyShape kTriangleListAdjacency = {3, 6, 6, {{{0, 2, 4}, {0, 2, 4}}}};
constexpr TopologyShape kTriangleStripAdjacency = {3, 6, 2, {{{0, 2, 4}, {0, 4, 2}}}};

constexpr auto kPatchLists = [] {
  std::array<TopologyShape, core::kMaxControlPoints> shapes = {};
  for (uint32_t points = 1; points <= shapes.size(); ++points) shapes[points - 1] = {1, points, points, {}};
  return shapes;
}();

/// Each triangle's neighbours are the triangles before and after it, and at the ends the spare vertices.
uint32_t adjacentStripVertex(uint32_t primitive, uint32_t index, uint32_t primitiveCount) {
  const uint32_t first = 2 * primitive;
  const uint32_t before = primitive == 0 ? 1 : first - 2;
  const uint32_t after = primitive + 1 == primitiveCount ? first + 5 : first + 6;
  const std::array<uint32_t, 6> even = {first, before, first + 2, after, first + 4, first + 3};
  const std::array<uint32_t, 6> odd = {first, first + 3, first + 4, after, first + 2, before};
  return (primitive % 2 == 0 ? even : odd)[index];
}

template <typename Index>
uint32_t readIndex(const std::byte* data, uint32_t position) {
  Index index = 0;
  std::memcpy(&index, data + position * sizeof index, sizeof index);
  return index;
}

std::optional<uint32_t> cutIndex(core::StripCut cut, bool wide) {
  switch (cut) {
    case core::StripCut::Disabled: break;
    case core::StripCut::Ones16: return UINT16_MAX;
    case core::StripCut::Ones32: return UINT32_MAX;
    case core::StripCut::OnesOfIndexFormat: return wide ? UINT32_MAX : UINT16_MAX;
  }
  return std::nullopt;
}

}  // namespace

const TopologyShape& topologyShape(core::Topology topology) {
  switch (topology) {
    case core::Topology::PointList: return kPointList;
    case core::Topology::LineList: return kLineList;
    case core::Topology::LineStrip: return kLineStrip;
    case core::Topology::TriangleList: return kTriangleList;
    case core::Topology::TriangleStrip: return kTriangleStrip;
    case core::Topology::LineListAdjacency: return kLineListAdjacency;
    case core::Topology::LineStripAdjacency: return kLineStripAdjacency;
    case core::Topology::TriangleListAdjacency: return kTriangleListAdjacency;
    case core::Topology::TriangleStripAdjacency: return kTriangleStripAdjacency;
    default: break;
  }
  if (const uint32_t points = core::controlPointCount(topology); points != 0) return kPatchLists[points - 1];
  fail(ErrorCode::Internal, "A draw has the undefined topology {}.", static_cast<int>(topology));
}

uint32_t inputVertex(core::Topology topology, uint32_t primitive, uint32_t index, uint32_t primitiveCount) {
  const TopologyShape& shape = topologyShape(topology);
  if (topology == core::Topology::TriangleStrip) return shape.vertex(primitive, index);
  if (topology == core::Topology::TriangleStripAdjacency)
    return adjacentStripVertex(primitive, index, primitiveCount);
  return primitive * shape.step + index;
}

uint32_t IndexStream::operator[](uint32_t position) const {
  const uint32_t place = position - skipped;
  if (place >= available) return 0;
  return wide ? readIndex<uint32_t>(data, place) : readIndex<uint16_t>(data, place);
}

IndexStream indexStream(const core::Draw& draw) {
  const core::IndexBufferView& view = draw.state->indexBuffer;
  IndexStream stream;
  stream.wide = view.format == core::Format::R32Uint;
  stream.cut = cutIndex(draw.state->pipeline->desc().stripCut, stream.wide);
  const core::HeldIndices held = core::heldIndices(view, draw.arguments.first, draw.arguments.count);
  if (held.count != 0) stream.data = hostAddress(view.range) + (held.first << core::indexShift(view));
  stream.skipped = held.skipped;
  stream.available = held.count;
  return stream;
}

}  // namespace weft::pipeline
