// Address modes act here on a kernel's position instead of on each of its texels. That gives the same texels
// and weights (§7.18.9), and keeps left and right side by side unless they wrap round.
#include "cpu/texture/paired_kernel.h"

#include "cpu/jit/control.h"
#include "cpu/jit/math.h"
#include "cpu/jit/packed.h"

namespace weft::cpu::texture {
namespace {

using namespace jit;
using core::AddressMode;

constexpr uint32_t kQuad = 4;
constexpr uint32_t kWordBytes = 4;

/// A pair may start a texel before its row and end one after it, which a resource's guard bytes allow for.
/// Offsets count from this far before the view, so that none is negative.
constexpr int32_t kWidestTexel = 8;

uint32_t texelBytes(const Context& context) { return format::info(context.stored).blockBytes; }

Ptr<const uint8_t> origin(const Context& context) {
  return context.view[&ViewData::texels].load() + -kWidestTexel;
}

/// A position modulo `period`, which is a whole number of texels.
Int wrapPosition(Int position, Int period) {
  return wrapIndex(position >> kFractionBits, period >> kFractionBits, false) << kFractionBits |
         (position & kFractionMask);
}

/// From 0 to the last texel; to just short of the next for WRAP; and a texel further each way for BORDER.
Int foldedStart(const Context& context, const Location& location, const Level& level, uint32_t axis) {
  const bool isNear = !context.key.op.hasOffset && !context.key.mixesFilters();
  const Int span = splat(level.span(axis), context.width);
  Int centre = kernelCentre(context, location, level, axis);
  switch (context.key.address[axis]) {
    case AddressMode::Wrap:
      if (isNear) return as<Int>(min(as<UInt>(centre - kHalf), as<UInt>(centre - kHalf + span)));
      return wrapPosition(centre - kHalf, span);
    case AddressMode::Border: return clamp(centre - kHalf, -kOne, span);
    case AddressMode::Mirror:
      if (!isNear) centre = wrapPosition(centre, span + span);
      centre = min(centre, span + span - centre);
      break;
    case AddressMode::MirrorOnce: centre = max(centre, -centre); break;
    default: break;
  }
  return clamp(centre - kHalf, 0, span - kOne);
}

/// The offsets of each lane's upper and lower pair.
using RowLanes = std::array<std::vector<UInt>, 2>;

RowLanes lanesOf(const Context& context, const PairedKernel& kernel) {
  RowLanes lanes;
  for (uint32_t row = 0; row < lanes.size(); ++row) {
    if (kernel.stashedRows[row].handle() == nullptr) lanes[row] = scalars(kernel.rows[row]);
    for (uint32_t lane = lanes[row].size(); lane < context.width; ++lane)
      lanes[row].push_back((kernel.stashedRows[row] + lane).load());
  }
  return lanes;
}

/// What `load` gives for the kernel's pairs. Where any wrap round, `merge` takes the right texels from a
/// second load.
std::vector<UInt> loadWrapping(const Context& context, const PairedKernel& kernel,
                               const std::function<std::vector<UInt>(const RowLanes&)>& load,
                               const std::function<UInt(uint32_t index, UInt left, UInt right)>& merge) {
  std::vector<UInt> words = load(lanesOf(context, kernel));
  if (!kernel.jump.isSet()) return words;
  const std::vector<Variable<uint32_t>> merged(words.begin(), words.end());
  const auto loadRight = [&] {
    const PairedKernel moved = {
        .rows = {kernel.rows[0] + as<UInt>(kernel.jump), kernel.rows[1] + as<UInt>(kernel.jump)}};
    const std::vector<UInt> right = load(lanesOf(context, moved));
    for (uint32_t i = 0; i < words.size(); ++i) merged[i].set(merge(i, words[i], right[i]));
  };
  ifThen(any(kernel.jump < 0), loadRight, Likelihood::Unlikely);
  for (uint32_t i = 0; i < words.size(); ++i) words[i] = merged[i].get();
  return words;
}

/// A word holds a pair.
std::array<TexelWords, 4> loadNarrowTexels(const Context& context, const PairedKernel& kernel) {
  const uint32_t bits = 8 * texelBytes(context), leftMask = (1U << bits) - 1;
  const auto load = [&](const RowLanes& lanes) {
    std::vector<UInt> rows;
    for (const std::vector<UInt>& row : lanes)
      rows.push_back(generate(context.width, [&](int lane) {
        return (origin(context) + row[lane]).cast<const uint32_t>().load();
      }));
    return rows;
  };
  const std::vector<UInt> rows = loadWrapping(context, kernel, load, [&](uint32_t, UInt left, UInt right) {
    return (left & leftMask) | (right & ~leftMask);
  });
  return {{{rows[0]}, {rows[0] >> bits}, {rows[1]}, {rows[1] >> bits}}};
}

/// Four words hold a pair.
std::array<TexelWords, 4> loadWideTexels(const Context& context, const PairedKernel& kernel) {
  const auto load = [&](const RowLanes& lanes) {
    std::vector<UInt> words;
    for (const std::vector<UInt>& row : lanes) {
      std::array<Float, kQuad> pairs;
      for (uint32_t k = 0; k < kQuad; ++k) {
        pairs[k] = generate(context.width / kQuad, [&](int quad) {
          return (origin(context) + row[quad * kQuad + k]).cast<const float>().load(kQuad);
        });
      }
      for (const Float& word : transposeQuads(pairs)) words.push_back(as<UInt>(word));
    }
    return words;
  };
  const std::vector<UInt> words = loadWrapping(
      context, kernel, load, [](uint32_t i, UInt left, UInt right) { return i % kQuad < 2 ? left : right; });
  return {{{words[0], words[1]}, {words[2], words[3]}, {words[4], words[5]}, {words[6], words[7]}}};
}

}  // namespace

bool loadsPairs(const Context& context) {
  return context.shape.coordinates() == 2 && !context.key.isPoint() && texelBytes(context) <= kWidestTexel;
}

Mask PairedKernel::isBorder(uint32_t axis, uint32_t texel) const {
  if (!room[axis].isSet()) return false;
  return texel == 0 ? (start[axis] < 0) | (room[axis] <= -kOne) : (start[axis] <= -kOne) | (room[axis] < 0);
}

PairedKernel placeKernel(const Context& context, const Location& location, const Level& level) {
  PairedKernel kernel;
  std::array<Int, 2> span;
  for (uint32_t axis = 0; axis < span.size(); ++axis) {
    span[axis] = splat(level.span(axis), context.width);
    kernel.start[axis] = foldedStart(context, location, level, axis);
    if (context.key.address[axis] == AddressMode::Border)
      kernel.room[axis] = span[axis] - kOne - kernel.start[axis];
  }

  Int x = kernel.start[0];
  if (context.key.address[0] == AddressMode::Border) x = min(x, span[0] - 1);
  if (context.key.address[0] == AddressMode::Wrap)
    kernel.jump = select(x + kOne > span[0], level.size(0) * -static_cast<int32_t>(texelBytes(context)), 0);
  const UInt column = as<UInt>(x >> kFractionBits) * texelBytes(context) +
                      (level.offset() + kWidestTexel + location.layerOffset);

  for (uint32_t row = 0; row < kernel.rows.size(); ++row) {
    Int y = kernel.start[1] + static_cast<int32_t>(row) * (kOne - 1);
    if (context.key.address[1] == AddressMode::Border) y = clamp(y, 0, span[1] - 1);
    if (context.key.address[1] == AddressMode::Wrap && row == 1)
      y = as<Int>(min(as<UInt>(y), as<UInt>(y - span[1])));
    kernel.rows[row] = column + as<UInt>(y >> kFractionBits) * level.pitch(1);
  }
  return kernel;
}

void KernelStash::put(Int place, const PairedKernel& kernel) {
  stash_.put(place, kernel.rows[0], kernel.rows[1], kernel.jump, kernel.start[0], kernel.start[1],
             kernel.room[0], kernel.room[1]);
}

PairedKernel KernelStash::take(Int place) const {
  PairedKernel kernel = {.stashedRows = {stash_.lanesOf(0, place), stash_.lanesOf(1, place)}};
  stash_.take(place, kernel.rows[0], kernel.rows[1], kernel.jump, kernel.start[0], kernel.start[1],
              kernel.room[0], kernel.room[1]);
  return kernel;
}

void prefetchKernel(const Context& context, const PairedKernel& kernel) {
  // Tiles are shaded from the top down, and a batch spans about four rows of pixels.
  constexpr uint32_t kRowsAhead = 6, kLowerLeftLane = 2;
  for (uint32_t first = 0; first < context.width; first += kQuad) {
    const Ptr<uint32_t> quad = kernel.stashedRows[0] + first;
    prefetch(origin(context) + (quad.load() + ((quad + kLowerLeftLane).load() - quad.load()) * kRowsAhead));
  }
}

WordKernels loadWordKernels(const Context& context, const PairedKernel& kernel) {
  const auto load = [&](const RowLanes& lanes) {
    std::vector<UInt> kernels;
    for (uint32_t k = 0; k < kQuad; ++k) {
      kernels.push_back(as<UInt>(generate(context.width / 2, [&](int i) {
        return (origin(context) + lanes[i % 2][i / 2 * kQuad + k]).cast<const double>().load();
      })));
    }
    return kernels;
  };
  const std::vector<UInt> words = loadWrapping(context, kernel, load, [&](uint32_t, UInt left, UInt right) {
    return shuffle(left, right, context.width, [&](uint32_t i) { return i + i % 2 * context.width; });
  });
  return {as<Float>(words[0]), as<Float>(words[1]), as<Float>(words[2]), as<Float>(words[3])};
}

std::array<TexelWords, 4> loadTexels(const Context& context, const PairedKernel& kernel) {
  if (texelBytes(context) < kWordBytes) return loadNarrowTexels(context, kernel);
  if (texelBytes(context) > kWordBytes) return loadWideTexels(context, kernel);
  const WordKernels texels = transposeQuads(loadWordKernels(context, kernel));
  return {{{as<UInt>(texels[0])}, {as<UInt>(texels[1])}, {as<UInt>(texels[2])}, {as<UInt>(texels[3])}}};
}

}  // namespace weft::cpu::texture
