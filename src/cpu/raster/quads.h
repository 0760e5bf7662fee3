// The quads in one vector of a pixel routine: where their pixels and samples are, and which are covered.
#pragma once

#include <vector>

#include "cpu/jit/memory.h"
#include "cpu/raster/raster_draw.h"

namespace weft::cpu {

/// A place in a tile for each lane. The centre of pixel (x, y) is (x, y).
struct Point {
  jit::Float x;
  jit::Float y;
};

class Quads {
 public:
  Quads(jit::Ptr<const uint32_t> words, jit::Ptr<const QuadSamples> samples, const RasterState& state,
        uint32_t width);

  uint32_t count() const { return words_.size(); }
  jit::UInt word(uint32_t index) const { return words_[index]; }

  // Each is a scalar.
  jit::Mask shareOnePrimitive() const;
  /// Whether the quads follow one another in a plane.
  jit::Mask areAdjacent() const;

  /// For each sample, as in QuadSamples.
  std::vector<jit::Mask> covered() const;
  std::vector<jit::Mask> live() const;
  jit::Float lineCoverage() const;
  /// The sample that a lane shades, if the shader runs for each.
  jit::Int sampleIndex() const;

  /// `samples` is what clip distances leave of covered(), which decides the centroid.
  Point at(VaryingPlace place, const std::vector<jit::Mask>& samples) const;
  Point atSample(uint32_t sample) const;
  /// An index past the last gives the first.
  Point atSample(jit::Int index) const;
  /// The low four bits of each are a signed number of sixteenths of a pixel from its centre.
  Point atOffset(jit::Int x, jit::Int y) const;

 private:
  jit::Mask maskOf(jit::UInt bits, uint32_t sample) const;
  Point centre() const;
  Point centroid(const std::vector<jit::Mask>& samples) const;

  const RasterState& state_;
  jit::Ptr<const QuadSamples> samples_;
  std::vector<jit::UInt> words_;
  jit::UInt packed_;  ///< `words_` as a vector.
  jit::UInt laneInQuad_;
  // Each lane has its quad's.
  jit::UInt wordOfLane_;
  std::array<jit::UInt, 2> covered_;
  jit::UInt live_;
};

}  // namespace weft::cpu
