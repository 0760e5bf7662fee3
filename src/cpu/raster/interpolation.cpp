// These functions generate shared terms anew for each use, and leave it to LLVM to merge them.
#include "cpu/raster/interpolation.h"

#include "cpu/jit/math.h"

namespace weft::cpu {
namespace {

using namespace jit;

constexpr uint32_t kInverseWOfVertex = offsetof(pipeline::ScreenPosition, inverseW) / sizeof(float);

/// One of each quad's four words, in all its lanes.
Float spread(Float words, uint32_t index) {
  const auto lane = static_cast<int>(index);
  return quadShuffle(words, lane, lane, lane, lane);
}

}  // namespace

Interpolator::Interpolator(Ptr<const Tile> tile, const Quads& quads, const Point& point, bool onePrimitive)
    : tile_(tile), point_(point) {
  const Ptr<const std::byte> bytes = tile[&Tile::interpolants].cast<const std::byte>();
  for (uint32_t i = 0; i < (onePrimitive ? 1 : quads.count()); ++i) {
    primitives_.push_back((bytes + (quads.word(i) >> quad::kPrimitiveShift)).cast<const Interpolants>());
  }
}

template <typename Address>
Float Interpolator::words(Address address, uint32_t index) const {
  if (primitives_.size() == 1) return (address(primitives_[0]) + index).load();
  return generate(primitives_.size(), [&](int i) { return address(primitives_[i]).load(4); });
}

Float Interpolator::evaluate(Interpolants::Function function) const {
  const auto term = [&](std::array<float, 4> Interpolants::* member) {
    return spread(words([&](Ptr<const Interpolants> primitive) { return primitive[member]; }, function),
                  function);
  };
  return mulAdd(term(&Interpolants::perX), point_.x,
                mulAdd(term(&Interpolants::perY), point_.y, term(&Interpolants::atOrigin)));
}

Float Interpolator::vertexWords(uint32_t corner, uint32_t word) const {
  const auto address = [&](Ptr<const Interpolants> primitive) {
    return (primitive[&Interpolants::vertices] + corner).load() + word / 4 * 4;
  };
  return words(address, word % 4);
}

Float Interpolator::varying(uint32_t index, VaryingMode mode) const {
  const uint32_t offset = kVertexHeaderWords + index;
  const Float leading = vertexWords(0, offset);
  Float value = spread(leading, index % 4);
  if (mode == VaryingMode::Flat) return value;

  for (uint32_t corner = 1; corner < 3; ++corner) {
    const Float divisor = mode == VaryingMode::Perspective
                              ? evaluate(Interpolants::kInverseW)
                              : spread(vertexWords(corner, kInverseWOfVertex), kInverseWOfVertex);
    const Float share =
        evaluate(corner == 1 ? Interpolants::kShare1 : Interpolants::kShare2) * (1.0F / divisor);
    value = mulAdd(share, spread(vertexWords(corner, offset) - leading, index % 4), value);
  }
  return value;
}

Float Interpolator::position(uint32_t component) const {
  const auto corner = [this](int32_t Tile::* member) {
    return to<Float>(splat(tile_[member].load(), point_.x.lanes())) + 0.5F;
  };
  switch (component) {
    case 0: return corner(&Tile::left) + point_.x;
    case 1: return corner(&Tile::top) + point_.y;
    case 2: return evaluate(Interpolants::kDepth);
    default: return 1.0F / evaluate(Interpolants::kInverseW);
  }
}

UInt Interpolator::perQuad(uint32_t Interpolants::* member) const {
  if (primitives_.size() == 1) return primitives_[0][member].load();
  return generate(primitives_.size(), [&](int i) { return splat(primitives_[i][member].load(), 4); });
}

}  // namespace weft::cpu
