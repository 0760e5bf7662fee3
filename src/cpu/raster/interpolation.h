// Generates the interpolation of a pixel shader's inputs (§16.4). Each quad of a vector may belong to a
// primitive of its own, and attributes are read straight from its vertices, so a primitive needs no set-up
// for them.
#pragma once

#include <vector>

#include "cpu/jit/memory.h"
#include "cpu/raster/tile.h"

namespace weft::cpu {

/// The quads in one vector.
class Quads {
 public:
  Quads(jit::Ptr<const uint32_t> words, uint32_t width);

  uint32_t count() const { return words_.size(); }
  jit::UInt word(uint32_t index) const { return words_[index]; }
  jit::Mask covered() const;
  /// Each lane's pixel in the tile.
  jit::Int x() const;
  jit::Int y() const;

 private:
  std::vector<jit::UInt> words_;
  jit::UInt wordOfLane_;
  jit::UInt laneInQuad_;
};

class Interpolator {
 public:
  Interpolator(jit::Ptr<const Tile> tile, const Quads& quads);

  /// `index` counts the vertex's varyings.
  jit::Float varying(uint32_t index, VaryingMode mode) const;
  /// A component of SV_Position.
  jit::Float position(uint32_t component) const;
  jit::UInt perQuad(uint32_t Interpolants::* member) const;

 private:
  jit::Float evaluate(Interpolants::Function function) const;
  /// Each quad's four words at `offset` in one of its vertices.
  jit::Float vertexWords(uint32_t corner, uint32_t offset) const;

  jit::Ptr<const Tile> tile_;
  const Quads& quads_;
  std::vector<jit::Ptr<const Interpolants>> primitives_;
};

}  // namespace weft::cpu
