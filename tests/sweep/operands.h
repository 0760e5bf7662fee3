// A case's texels and coordinates, made from its number.
#pragma once

#include "sweep/case.h"

namespace weft::test::sweep {

struct Subresource {
  uint32_t rowPitch = 0;
  uint32_t slicePitch = 0;
  std::vector<uint8_t> bytes;
  std::vector<Ranges> texels;
};

/// Layer by layer, and in each level by level, as Direct3D numbers them.
using Texture = std::vector<Subresource>;

struct Operands {
  Texture texture;
  std::vector<Input> inputs;
};

/// For a format that needs the judge: a load of each texel of the blocks that `test` is built from.
Case paletteCase(const Case& test);
Operands paletteOperands(const Case& palette);

/// `palette` is the judge's results for paletteCase(), if the format needs them.
Operands makeOperands(const Case& test, const Results& palette);

}  // namespace weft::test::sweep
