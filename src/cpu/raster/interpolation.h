// Generates the interpolation of a pixel shader's inputs (§16.4). Each quad of a vector may belong to a
// primitive of its own, and attributes are read straight from its vertices, so a primitive needs no set-up
// for them.
#pragma once

#include <vector>

#include "cpu/raster/quads.h"

namespace weft::cpu {

class Interpolator {
 public:
  /// Evaluates at `point`, which is relative to the tile. `onePrimitive` promises that all the quads share
  /// one.
  Interpolator(jit::Ptr<const Tile> tile, const Quads& quads, const Point& point, bool onePrimitive);

  /// `index` counts the vertex's varyings.
  jit::Float varying(uint32_t index, VaryingMode mode) const;
  /// A component of SV_Position.
  jit::Float position(uint32_t component) const;
  jit::UInt perQuad(uint32_t Interpolants::* member) const;

 private:
  jit::Float evaluate(Interpolants::Function function) const;
  /// Each gives what spread() takes: the word itself if there is one primitive, or else each quad's four.
  template <typename Address>
  jit::Float words(Address address, uint32_t index) const;
  jit::Float vertexWords(uint32_t corner, uint32_t word) const;

  jit::Ptr<const Tile> tile_;
  Point point_;
  std::vector<jit::Ptr<const Interpolants>> primitives_;
};

}  // namespace weft::cpu
