// The 2x2 kernels of 2D images, each row of which is one load of two texels.
#pragma once

#include "cpu/texture/addressing.h"
#include "cpu/texture/batch.h"

namespace weft::cpu::texture {

/// Whether the routine filters such kernels: linearly, in 2D, from texels of at most 8 bytes.
bool loadsPairs(const Context& context);

/// A kernel in each lane, with the address modes applied. A texel of weight zero on the right may be
/// anything; a lower row of weight zero is the upper one.
struct PairedKernel {
  std::array<jit::UInt, 2> rows;  ///< The byte offsets of the upper and the lower pair.
  /// If the pair wraps round, the bytes to the pair that ends with its right texel; else 0. Set only for
  /// WRAP.
  jit::Int jump;
  std::array<jit::Int, 2> start;  ///< In fixed point. Its fraction weights the second texel.
  std::array<jit::Int, 2> room;   ///< How far the start is before the last texel. Set only for BORDER.
  /// The rows' lanes in memory, from which they are quicker to read. Set only by a KernelStash.
  std::array<jit::Ptr<uint32_t>, 2> stashedRows;

  /// Whether the first (0) or second (1) texel along an axis is the border.
  jit::Mask isBorder(uint32_t axis, uint32_t texel) const;
};

PairedKernel placeKernel(const Context& context, const Location& location, const Level& level);

/// Asks for the texels that the pixels below these stashed kernels are likely to need.
void prefetchBelow(const Context& context, const PairedKernel& kernel);

/// Kernels that are placed and wait to be loaded.
class KernelStash {
 public:
  explicit KernelStash(uint32_t capacity) : stash_(capacity) {}

  void put(jit::Int place, const PairedKernel& kernel);
  PairedKernel take(jit::Int place) const;

 private:
  Stash stash_;
};

/// The left and the right texel of the upper (0) or lower (1) row.
std::array<TexelWords, 2> loadRow(const Context& context, const PairedKernel& kernel, uint32_t row);

/// For texels of one word. Element k holds the kernels of every quad's lane k: upper left, upper right, lower
/// left, lower right.
using WordKernels = std::array<jit::Float, 4>;
WordKernels loadWordKernels(const Context& context, const PairedKernel& kernel);

}  // namespace weft::cpu::texture
