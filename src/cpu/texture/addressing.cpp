// Mip parameters, range reduction, address modes and texel loads.
#include "cpu/texture/addressing.h"

#include "cpu/jit/math.h"
#include "cpu/jit/packed.h"
#include "cpu/jit/records.h"

namespace weft::cpu::texture {
namespace {

using namespace jit;
using core::AddressMode;

constexpr uint32_t kQuad = 4;

/// §7.18.6 stops at 10, which a programmable offset of 32 texels could come back from on a small level.
constexpr float kCoordinateLimit = 64;

/// Whether every tap lies within a texel of the reduced coordinate.
bool staysNear(const Context& context) { return !context.key.op.hasOffset; }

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
    : width_(context.width),
      texelBytes_(format::info(context.stored).blockBytes),
      tables_(context.view[&ViewData::levels]),
      index_(sameInQuad && context.width == kQuad ? index[0] : index) {}

template <typename T>
Value<T> Level::entryOf(Ptr<const T> table) const {
  static_assert(kMaxLevels == kSmallTable);
  return as<Value<T>>(lookUp(table.template cast<const uint32_t>(), index_));
}

Float Level::scale(uint32_t axis) const {
  return index_.isScalar() ? entryOf(tables_[&LevelTables::scale] + axis * kMaxLevels)
                           : to<Float>(span(axis));
}
Int Level::span(uint32_t axis) const { return entryOf(tables_[&LevelTables::span] + axis * kMaxLevels); }
Int Level::size(uint32_t axis) const { return splat(span(axis), width_) >> kFractionBits; }
UInt Level::offset() const { return entryOf(tables_[&LevelTables::offset]); }

UInt Level::pitch(uint32_t axis) const {
  return axis == 0 ? texelBytes_
                   : entryOf(tables_[axis == 1 ? &LevelTables::rowPitch : &LevelTables::slicePitch]);
}

Int wrapIndex(Int index, Int size, bool isNear) {
  if (isNear) return as<Int>(min(min(as<UInt>(index), as<UInt>(index + size)), as<UInt>(index - size)));
  // Half a texel keeps the quotient far enough from an integer for its rounding not to matter.
  return index - size * to<Int>(floor((to<Float>(index) + 0.5F) / to<Float>(size)));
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
