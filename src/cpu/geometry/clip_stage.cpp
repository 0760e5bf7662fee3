#include "cpu/geometry/clip_stage.h"

#include "pipeline/depth_bias.h"

namespace weft::cpu {

using pipeline::ScreenPosition;

// A triangle may add a polygon's vertices, and in wireframe three more for each triangle of its fan.
static_assert(kMaxChunkVertices + kMaxChunkPrimitives * (pipeline::kMaxClippedVertices +
                                                         3 * (pipeline::kMaxClippedVertices - 2)) <=
              UINT16_MAX);

void ClipStage::run(const GeometryDraw& draw, const VertexJob& job, const Segment& input,
                    const Route* routes) {
  const uint32_t corners = corners_ = input.corners;
  draw_ = &draw;
  job_ = &job;
  wireframe_ = corners == 3 && draw.state->rasterizer.fill == core::FillMode::Wireframe;
  survivors_ = 0;
  primitives_.clear();
  newVertices_.clear();

  for (const Primitive& primitive : std::span(input.primitives, input.primitiveCount)) {
    uint32_t anyFlags = 0;
    uint32_t sharedFlags = ~0U;
    for (uint32_t corner = 0; corner < corners; ++corner) {
      anyFlags |= job.flags[primitive.vertices[corner]];
      sharedFlags &= job.flags[primitive.vertices[corner]];
    }
    if (sharedFlags != 0 || (anyFlags & pipeline::kClipInvalid) != 0) continue;
    if (anyFlags % kFirstDistanceFlag != 0) {
      viewport_ = draw.context.viewports + (routes != nullptr ? routes[primitive.index].viewport : 0);
      clip(primitive);
      continue;
    }
    ++survivors_;
    if (wireframe_) {
      addEdges(primitive, {true, true, true});
    } else {
      primitives_.push_back(primitive);
    }
  }
}

void ClipStage::clip(const Primitive& primitive) {
  const uint32_t corners = corners_;
  std::array<pipeline::ClipPosition, 3> positions = {};
  for (uint32_t corner = 0; corner < corners; ++corner) {
    for (uint32_t axis = 0; axis < 4; ++axis)
      positions[corner][axis] = job_->clipPositions[axis][primitive.vertices[corner]];
  }
  const pipeline::ClippedPrimitive clipped =
      pipeline::clip({positions.data(), corners}, *viewport_, draw_->state->rasterizer.depthClip);
  if (clipped.count < corners) return;
  survivors_ += clipped.count - corners + 1;

  std::array<uint16_t, pipeline::kMaxClippedVertices> places = {};
  for (uint32_t i = 0; i < clipped.count; ++i) places[i] = addClippedVertex(primitive, clipped.vertices[i]);
  if (corners == 2) primitives_.push_back({{places[0], places[1], 0}, primitive.index});
  for (uint32_t i = 1; i + 1 < clipped.count; ++i) {
    const Primitive triangle = {{places[0], places[i], places[i + 1]}, primitive.index};
    if (wireframe_) {
      addEdges(triangle, clipped.visibleEdges(i));
    } else {
      primitives_.push_back(triangle);
    }
  }
}

uint16_t ClipStage::addClippedVertex(const Primitive& primitive, const pipeline::ClippedVertex& clipped) {
  if (clipped.source >= 0) return addCopy(primitive.vertices[clipped.source], primitive.vertices[0]);

  const uint16_t place = addCopy(primitive.vertices[0], primitive.vertices[0]);
  const ScreenPosition projected = pipeline::project(clipped.position, *viewport_);
  std::memcpy(vertex(place), &projected, sizeof projected);
  const std::vector<Varying>& varyings = draw_->state->linkage.varyings;
  for (size_t i = 0; i < varyings.size(); ++i) {
    if (varyings[i].mode == VaryingMode::Flat) continue;
    // As differences from the first vertex, so that a constant stays exactly what it is.
    const auto& weights = varyings[i].mode == VaryingMode::Screen ? clipped.screenWeights : clipped.weights;
    const double first = vertex(primitive.vertices[0])[kVertexHeaderWords + i];
    double value = first;
    for (uint32_t corner = 1; corner < corners_; ++corner) {
      value += weights[corner] * (vertex(primitive.vertices[corner])[kVertexHeaderWords + i] - first);
    }
    vertex(place)[kVertexHeaderWords + i] = static_cast<float>(value);
  }
  return place;
}

/// An edge keeps its triangle's facing, flat values and depth bias (§15.13).
void ClipStage::addEdges(const Primitive& triangle, std::array<bool, 3> visible) {
  const core::RasterizerState& rasterizer = draw_->state->rasterizer;
  std::array<ScreenPosition, 3> at = {position(triangle.vertices[0]), position(triangle.vertices[1]),
                                      position(triangle.vertices[2])};
  const int64_t area =
      int64_t{at[1].x - at[0].x} * (at[2].y - at[0].y) - int64_t{at[2].x - at[0].x} * (at[1].y - at[0].y);
  const bool front = rasterizer.frontCounterClockwise ? area < 0 : area > 0;
  if (rasterizer.cull == (front ? core::CullMode::Front : core::CullMode::Back)) return;

  const float bias = pipeline::depthBias(rasterizer, draw_->state->depthFormat, at);
  std::array<uint16_t, 3> places = {};
  for (uint32_t corner = 0; corner < 3; ++corner) {
    places[corner] = addCopy(triangle.vertices[corner], triangle.vertices[0]);
    at[corner].z += bias;
    std::memcpy(vertex(places[corner]), &at[corner], sizeof(ScreenPosition));
  }
  for (uint32_t edge = 0; edge < 3; ++edge) {
    if (visible[edge])
      primitives_.push_back({{places[edge], places[(edge + 1) % 3], !front}, triangle.index});
  }
}

/// A new vertex like `original`, with the flat values of `leading`.
uint16_t ClipStage::addCopy(uint16_t original, uint16_t leading) {
  const GeometryState& state = *draw_->state;
  const auto place = static_cast<uint16_t>(job_->count + newVertices_.size() / state.vertexWords);
  newVertices_.resize(newVertices_.size() + state.vertexWords);
  float* copy = vertex(place);
  std::memcpy(copy, vertex(original), state.vertexWords * sizeof(float));
  for (size_t i = 0; i < state.linkage.varyings.size(); ++i) {
    if (state.linkage.varyings[i].mode == VaryingMode::Flat)
      copy[kVertexHeaderWords + i] = vertex(leading)[kVertexHeaderWords + i];
  }
  return place;
}

float* ClipStage::vertex(uint32_t index) {
  const size_t words = draw_->state->vertexWords;
  const auto shaded = static_cast<uint32_t>(job_->count);
  return index < shaded ? job_->vertices + index * words : newVertices_.data() + (index - shaded) * words;
}

ScreenPosition ClipStage::position(uint32_t index) { return Vertices{vertex(index), 0}.position(0); }

}  // namespace weft::cpu
