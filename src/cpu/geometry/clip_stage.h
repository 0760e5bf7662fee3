// The scalar detour for a chunk whose primitives cannot all be drawn as they are: it rejects and clips them,
// and turns triangles into lines for wireframe.
#pragma once

#include <vector>

#include "cpu/geometry/chunk.h"
#include "pipeline/clipper.h"

namespace weft::cpu {

class ClipStage {
 public:
  /// `job` has been shaded. New vertices are numbered from `job.count` on. `routes`, by Primitive::index, may
  /// be null.
  void run(const GeometryDraw& draw, const VertexJob& job, const Segment& input, const Route* routes);

  std::span<const Primitive> primitives() const { return primitives_; }
  uint32_t corners() const { return wireframe_ ? 2 : corners_; }
  /// The primitives that left the clipper, before wireframe made lines of them.
  uint32_t survivors() const { return survivors_; }
  std::span<const float> newVertices() const { return newVertices_; }

 private:
  void clip(const Primitive& primitive);
  uint16_t addClippedVertex(const Primitive& primitive, const pipeline::ClippedVertex& clipped);
  void addEdges(const Primitive& triangle, std::array<bool, 3> visible);
  uint16_t addCopy(uint16_t original, uint16_t leading);
  float* vertex(uint32_t index);
  pipeline::ScreenPosition position(uint32_t index);

  const GeometryDraw* draw_ = nullptr;
  const VertexJob* job_ = nullptr;
  const pipeline::ViewportTransform* viewport_ = nullptr;  ///< Of the primitive being clipped.
  uint32_t corners_ = 0;
  bool wireframe_ = false;
  uint32_t survivors_ = 0;
  std::vector<Primitive> primitives_;
  std::vector<float> newVertices_;
};

}  // namespace weft::cpu
