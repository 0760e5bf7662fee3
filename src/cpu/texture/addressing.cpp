// Mip parameters, range reduction, address modes and texel loads.
#include "cpu/texture/addressing.h"

#include "cpu/jit/math.h"
#include "cpu/jit/records.h"

namespace weft::cpu::texture {
namespace {

using namespace jit;
using core::AddressMode;

constexpr uint32_t kQuad = 4;

/// §7.18.6 stops at 10, which a programmable offset of 32 texels could come back from on a small level.
constexpr float kCoordinateLimit = 64;

/// Word k of each lane, from the four words that `load(lane)` gives.
template <typename Load>
std::array<Float, 4> loadTransposed(uint32_t width, const Load& load) {
  std::array<Float, 4> rows;
  for (uint32_t row = 0; row < kQuad; ++row)
    rows[row] = generate(width / kQuad, [&](int quad) { return load(quad * kQuad + row); });
  return transposeQuads(rows);
}

template <typename Member>
uint32_t wordOf(Member member) {
  static constexpr LevelData kProbe{};
  return (reinterpret_cast<const char*>(&(kProbe.*member)) - reinterpret_cast<const char*>(&kProbe)) /
         sizeof(uint32_t);
}

/// `index` modulo `size`, not negative. The quicker form takes only -size to 2 * size - 1.
Int wrapIndex(Int index, Int size, bool isNear) {
  if (isNear) return as<Int>(min(min(as<UInt>(index), as<UInt>(index + size)), as<UInt>(index - size)));
  // Half a texel keeps the quotient far enough from an integer for its rounding not to matter.
  return index - size * to<Int>(floor((to<Float>(index) + 0.5F) / to<Float>(size)));
}

/// Whether every tap lies within a texel of the reduced coordinate.
bool staysNear(const Context& context) { return !context.key.op.hasOffset && !context.key.anisotropic; }

/// §7.18.6. NaN becomes 0.
Float reduceRange(const Context& context, uint32_t axis, Float u) {
  const AddressMode mode = context.key.address[axis];
  if (context.shape.cube) return u;
  if (mode == AddressMode::Wrap) return max(u - floor(u), 0.0F);
  if (mode == AddressMode::Mirror) return max(u - 2.0F * floor(u * 0.5F), 0.0F);
  if (mode == AddressMode::Clamp && staysNear(context) && !isGather(context.key.op.kind)) return saturate(u);
  return select(isNan(u), Float(0), clamp(u, -kCoordinateLimit, kCoordinateLimit));
}

}  // namespace

Level::Level(const Context& context, Int index, bool sameInQuad)
    : width_(context.width), texelBytes_(format::info(context.stored).blockBytes) {
  const UInt offsets = as<UInt>(index) * sizeof(LevelData);
  const Ptr<const uint8_t> levels = context.view[&ViewData::levels].cast<const uint8_t>();
  const std::vector<UInt> lanes = scalars(offsets);
  for (uint32_t lane = 0; lane < lanes.size(); lane += sameInQuad ? kQuad : 1)
    data_.push_back((levels + lanes[lane]).cast<const LevelData>());
}

template <typename Member>
auto Level::field(Member member, uint32_t element) const {
  const auto address = [&](uint32_t lane) { return ofLane(lane)[member] + element; };
  auto value = address(0).load();
  if (data_.size() == width_) {
    // Four fields at a time; those asked for by other calls share the loads.
    const uint32_t word = wordOf(member) + element;
    const auto load = [&](uint32_t lane) {
      return (ofLane(lane).template cast<const float>() + word / kQuad * kQuad).load(kQuad);
    };
    return as<decltype(value)>(loadTransposed(width_, load)[word % kQuad]);
  }
  for (uint32_t quad = 1; quad < data_.size(); ++quad) {
    value = select(laneIndices(width_) / kQuad == quad, address(quad * kQuad).load(), value);
  }
  return value;
}

Float Level::scale(uint32_t axis) const { return field(&LevelData::scale, axis); }
Int Level::span(uint32_t axis) const { return field(&LevelData::span, axis); }
Int Level::size(uint32_t axis) const { return splat(span(axis), width_) >> kFractionBits; }
Int Level::lastInside(uint32_t axis) const { return field(&LevelData::lastInside, axis); }
UInt Level::rowTexels() const { return field(&LevelData::rowTexels); }
UInt Level::offset() const { return field(&LevelData::offset); }

UInt Level::pitch(uint32_t axis) const {
  return axis == 0 ? texelBytes_ : field(axis == 1 ? &LevelData::rowPitch : &LevelData::slicePitch);
}

Int kernelCentre(const Context& context, const Location& location, const Level& level, uint32_t axis) {
  Int centre = roundToInt(reduceRange(context, axis, location.coordinates[axis]) * level.scale(axis));
  if (location.offset[axis].isSet()) centre = centre + (location.offset[axis] << kFractionBits);
  if (!context.key.mixesFilters()) return centre;
  const Int onFace = context.shape.cube ? min(centre, level.span(axis) - 1) : centre;
  return select(location.linear, centre, (onFace & ~kFractionMask) | kHalf);
}

Int applyAddressMode(const Context& context, uint32_t axis, Int index, Int size) {
  const bool isNear = staysNear(context);
  switch (context.key.address[axis]) {
    case AddressMode::Wrap: return wrapIndex(index, size, isNear);
    case AddressMode::Mirror: {
      const Int inPeriod = wrapIndex(index, size + size, isNear);
      return min(inPeriod, size + size - 1 - inPeriod);
    }
    case AddressMode::MirrorOnce: return min(max(index, ~index), size - 1);
    default: return clamp(index, 0, size - 1);
  }
}

TexelWords fetchWords(const Context& context, UInt offsets, uint32_t wordCount) {
  return gatherWords(context.view[&ViewData::texels].load(), splat(offsets, context.width), wordCount);
}

}  // namespace weft::cpu::texture
