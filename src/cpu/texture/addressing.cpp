// Mip parameters, range reduction, address modes and texel loads.
#include "cpu/texture/addressing.h"

#include "cpu/jit/math.h"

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

/// The four words that begin at `member` of each lane's level.
std::array<Float, 4> loadLevelWords(const Context& context, Int index, bool sameInQuad,
                                    float LevelData::* member) {
  const auto address = [&](Int level) { return (context.view[&ViewData::levels] + as<UInt>(level))[member]; };
  if (index.isScalar()) {
    const Ptr<const float> words = address(index);
    return {words.load(), (words + 1).load(), (words + 2).load(), (words + 3).load()};
  }
  if (!sameInQuad) {
    const std::vector<Int> levels = scalars(index);
    return loadTransposed(context.width, [&](uint32_t lane) { return address(levels[lane]).load(kQuad); });
  }
  const Float words =
      generate(context.width / kQuad, [&](int quad) { return address(index[quad * kQuad]).load(kQuad); });
  return {quadShuffle(words, 0, 0, 0, 0), quadShuffle(words, 1, 1, 1, 1), quadShuffle(words, 2, 2, 2, 2),
          quadShuffle(words, 3, 3, 3, 3)};
}

/// §7.18.6. NaN becomes 0.
Float reduceRange(const Context& context, uint32_t axis, Float u) {
  const AddressMode mode = context.key.address[axis];
  if (context.shape.cube) return u;
  if (mode == AddressMode::Wrap) return max(u - floor(u), 0.0F);
  if (mode == AddressMode::Mirror) return max(u - 2.0F * floor(u * 0.5F), 0.0F);
  if (mode == AddressMode::Clamp && !context.key.op.hasOffset && !isGather(context.key.op.kind))
    return saturate(u);
  return select(isNan(u), Float(0), clamp(u, -kCoordinateLimit, kCoordinateLimit));
}

}  // namespace

Int Level::span(uint32_t axis) const { return to<Int>(scale[axis]); }

Level loadLevel(const Context& context, Int index, bool sameInQuad) {
  const auto [width, height, rowPitch, offset] =
      loadLevelWords(context, index, sameInQuad, &LevelData::widthInSteps);
  Level level = {.scale = {width, height},
                 .pitch = {format::info(context.stored).blockBytes, as<UInt>(rowPitch)},
                 .offset = as<UInt>(offset)};
  if (context.shape.axes == 3) {
    const std::array<Float, 4> words = loadLevelWords(context, index, sameInQuad, &LevelData::depthInSteps);
    level.scale[2] = words[0];
    level.pitch[2] = as<UInt>(words[1]);
  }
  return level;
}

Int kernelCentre(const Context& context, const Location& location, const Level& level, uint32_t axis) {
  Int centre = roundToInt(reduceRange(context, axis, location.coordinates[axis]) * level.scale[axis]);
  if (location.offset[axis].isSet()) centre = centre + (location.offset[axis] << kFractionBits);
  if (!context.key.mixesFilters()) return centre;
  const Int onFace = context.shape.cube ? min(centre, level.span(axis) - 1) : centre;
  return select(location.linear, centre, (onFace & ~kFractionMask) | kHalf);
}

Int wrapIndex(Int index, Int size, bool isNear) {
  if (isNear) return as<Int>(min(min(as<UInt>(index), as<UInt>(index + size)), as<UInt>(index - size)));
  // Half a texel keeps the quotient far enough from an integer for its rounding not to matter.
  return index - size * to<Int>(floor((to<Float>(index) + 0.5F) / to<Float>(size)));
}

Int applyAddressMode(const Context& context, uint32_t axis, Int index, Int size) {
  const bool isNear = !context.key.op.hasOffset;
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

// Gather instructions are slower than plain loads on AMD's processors and on patched Intel ones.
TexelWords fetchWords(const Context& context, UInt offsets, uint32_t wordCount) {
  const Ptr<const uint8_t> texels = context.view[&ViewData::texels].load();
  const std::vector<UInt> lanes = scalars(splat(offsets, context.width));
  if (wordCount == 1) {
    return {generate(context.width,
                     [&](int lane) { return (texels + lanes[lane]).cast<const uint32_t>().load(); })};
  }
  const auto words = loadTransposed(
      context.width, [&](uint32_t lane) { return (texels + lanes[lane]).cast<const float>().load(kQuad); });
  return {as<UInt>(words[0]), as<UInt>(words[1]), as<UInt>(words[2]), as<UInt>(words[3])};
}

}  // namespace weft::cpu::texture
