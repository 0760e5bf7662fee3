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

/// The address of one lane's upper (0) or lower (1) pair.
using PairAddress = std::function<Ptr<const uint8_t>(uint32_t row, uint32_t lane)>;

PairAddress addressesOf(const Context& context, const PairedKernel& kernel) {
  const Ptr<const uint8_t> base = origin(context);
  // Offsets that are read only when they are needed do not crowd the registers.
  if (kernel.stashedRows[0].handle() != nullptr)
    return [base, rows = kernel.stashedRows](uint32_t row, uint32_t lane) {
      return base + (rows[row] + lane).load();
    };
  return [base, rows = std::array{scalars(kernel.rows[0]), scalars(kernel.rows[1])}](
             uint32_t row, uint32_t lane) { return base + rows[row][lane]; };
}

/// What `load` gives for the kernel's pairs. Where any wrap round, `merge` takes the right texels from a
/// second load.
std::vector<UInt> loadWrapping(const Context& context, const PairedKernel& kernel,
                               const std::function<std::vector<UInt>(const PairAddress&)>& load,
                               const std::function<UInt(uint32_t index, UInt left, UInt right)>& merge) {
  std::vector<UInt> words = load(addressesOf(context, kernel));
  if (!kernel.jump.isSet()) return words;
  const std::vector<Variable<uint32_t>> merged(words.begin(), words.end());
  const auto loadRight = [&] {
    const PairedKernel moved = {
        .rows = {kernel.rows[0] + as<UInt>(kernel.jump), kernel.rows[1] + as<UInt>(kernel.jump)}};
    const std::vector<UInt> right = load(addressesOf(context, moved));
    for (uint32_t i = 0; i < words.size(); ++i) merged[i].set(merge(i, words[i], right[i]));
  };
  ifThen(any(kernel.jump < 0), loadRight, Likelihood::Unlikely);
  for (uint32_t i = 0; i < words.size(); ++i) words[i] = merged[i].get();
  return words;
}

/// The words of a row's left texel, and then those of its right one.
std::vector<UInt> loadPairs(const Context& context, const PairAddress& address, uint32_t row) {
  const uint32_t width = context.width, bytes = texelBytes(context);
  if (bytes < kWordBytes) {
    const UInt pairs =
        generate(width, [&](int lane) { return address(row, lane).cast<const uint32_t>().load(); });
    return {pairs, pairs >> 8 * bytes};
  }
  if (bytes == kWordBytes) {
    const auto twoOfEachQuad = [&](int first) {
      return as<UInt>(generate(width / 2, [&](int i) {
        return address(row, i / 2 * kQuad + first + i % 2).cast<const double>().load();
      }));
    };
    const UInt upperLanes = twoOfEachQuad(0), lowerLanes = twoOfEachQuad(2);
    const auto side = [&](uint32_t right) {
      return shuffle(upperLanes, lowerLanes, width,
                     [&](uint32_t i) { return i / kQuad * kQuad + i % 2 * 2 + right + (i & 2 ? width : 0); });
    };
    return {side(0), side(1)};
  }
  std::array<Float, kQuad> pairs;
  for (uint32_t k = 0; k < kQuad; ++k)
    pairs[k] = generate(width / kQuad, [&](int quad) {
      return address(row, quad * kQuad + k).cast<const float>().load(kQuad);
    });
  pairs = transposeQuads(pairs);
  return {as<UInt>(pairs[0]), as<UInt>(pairs[1]), as<UInt>(pairs[2]), as<UInt>(pairs[3])};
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

void prefetchBelow(const Context& context, const PairedKernel& kernel) {
  // Tiles are shaded from the top down, and a batch spans about four rows of pixels.
  constexpr uint32_t kRowsAhead = 6, kLowerLeftLane = 2;
  for (uint32_t first = 0; first < context.width; first += kQuad) {
    const Ptr<uint32_t> quad = kernel.stashedRows[0] + first;
    prefetch(origin(context) + (quad.load() + ((quad + kLowerLeftLane).load() - quad.load()) * kRowsAhead));
  }
}

WordKernels loadWordKernels(const Context& context, const PairedKernel& kernel) {
  const auto load = [&](const PairAddress& address) {
    std::vector<UInt> kernels;
    kernels.reserve(kQuad);
    for (uint32_t k = 0; k < kQuad; ++k) {
      kernels.push_back(as<UInt>(generate(context.width / 2, [&](int i) {
        return address(i % 2, i / 2 * kQuad + k).cast<const double>().load();
      })));
    }
    return kernels;
  };
  const std::vector<UInt> words = loadWrapping(context, kernel, load, [&](uint32_t, UInt left, UInt right) {
    return shuffle(left, right, context.width, [&](uint32_t i) { return i + i % 2 * context.width; });
  });
  return {as<Float>(words[0]), as<Float>(words[1]), as<Float>(words[2]), as<Float>(words[3])};
}

std::array<TexelWords, 2> loadRow(const Context& context, const PairedKernel& kernel, uint32_t row) {
  const uint32_t count = texelWordCount(context.stored);
  const std::vector<UInt> words = loadWrapping(
      context, kernel, [&](const PairAddress& address) { return loadPairs(context, address, row); },
      [&](uint32_t i, UInt left, UInt right) { return i < count ? left : right; });
  std::array<TexelWords, 2> texels;
  for (uint32_t i = 0; i < words.size(); ++i) texels[i / count][i % count] = words[i];
  return texels;
}

}  // namespace weft::cpu::texture
