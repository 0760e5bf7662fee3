// Takes parts out of textures and joins textures together. Texels keep their bits.
#pragma once

#include <optional>

#include "texture/common.h"

namespace weft::texture {

/// What is left empty is kept whole.
struct Selection {
  std::optional<uint32_t> mip;
  std::optional<uint32_t> face;
  std::optional<uint32_t> slice;  ///< Of an array, where a cube is one slice, or of a volume.
  uint32_t mostLevels = UINT32_MAX;
};

/// Throws Error, naming the file, if the texture lacks the part.
void select(Input& input, const Selection& selection);

enum class Shape : uint8_t { AsItIs, Array, Cube, Volume };

/// The inputs have one format. Throws Error, naming the files, if they do not make that shape.
image::Texture join(std::vector<Input> inputs, Shape shape);

/// Throws as join() would, but for a difference in size if `resizing`.
void checkJoin(std::span<const Input> inputs, Shape shape, bool resizing);

}  // namespace weft::texture
