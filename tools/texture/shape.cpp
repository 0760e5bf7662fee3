// Selection and joining, as copies of whole surfaces.
#include "texture/shape.h"

#include <algorithm>

#include "base/error.h"

namespace weft::texture {
namespace {

using image::Dimension;
using image::Texture;
using image::TextureInfo;

void checkIndex(const Input& input, const char* name, std::optional<uint32_t> index, uint32_t count) {
  if (index && *index >= count) {
    failInvalid("'{}' has no {} {}: they count from 0, and the last is {}.", input.path, name, *index,
                count - 1);
  }
}

std::vector<uint32_t> selectedItems(const Input& input, const Selection& selection) {
  const TextureInfo& info = input.texture.info();
  if (selection.face && !info.cube) {
    failInvalid("'{}' is a {} texture, but --face needs a cube.", input.path, dimensionName(info));
  }
  if (info.dimension == Dimension::Texture3D) return {0};
  const uint32_t faces = info.cube ? kCubeFaces : 1;
  checkIndex(input, "slice", selection.slice, info.arraySize / faces);
  std::vector<uint32_t> items;
  for (uint32_t item = 0; item < info.arraySize; ++item) {
    if (selection.slice.value_or(item / faces) == item / faces &&
        selection.face.value_or(item % faces) == item % faces) {
      items.push_back(item);
    }
  }
  return items;
}

/// A volume's images are the slices of its top level.
uint32_t imageCount(const TextureInfo& info) { return info.arraySize * info.depth; }

TextureInfo joinedInfo(std::span<const Input> inputs, Shape shape) {
  TextureInfo joined = inputs.front().texture.info();
  uint32_t images = 0;
  for (const Input& input : inputs) {
    const TextureInfo& info = input.texture.info();
    images += imageCount(info);
    joined.cube = joined.cube && info.cube;
    joined.mipLevels =
        std::min(joined.mipLevels, info.dimension == Dimension::Texture3D ? 1 : info.mipLevels);
    if (info.dimension != Dimension::Texture1D) joined.dimension = Dimension::Texture2D;
    if (info.alphaMode != joined.alphaMode) joined.alphaMode = image::AlphaMode::Unknown;
  }
  const bool volume = shape == Shape::Volume;
  joined.arraySize = volume ? 1 : images;
  joined.depth = volume ? images : 1;
  if (shape != Shape::Array) {
    joined.cube = !volume;
    joined.dimension = volume ? Dimension::Texture3D : Dimension::Texture2D;
  }
  if (volume) joined.mipLevels = 1;
  return joined;
}

}  // namespace

void select(Input& input, const Selection& selection) {
  const TextureInfo& whole = input.texture.info();
  if (!selection.mip && !selection.face && !selection.slice && whole.mipLevels <= selection.mostLevels)
    return;
  checkIndex(input, "mip", selection.mip, whole.mipLevels);
  const std::vector<uint32_t> items = selectedItems(input, selection);
  const uint32_t firstMip = selection.mip.value_or(0);

  TextureInfo part = whole;
  part.width = format::mipExtent(whole.width, firstMip);
  part.height = format::mipExtent(whole.height, firstMip);
  part.depth = format::mipExtent(whole.depth, firstMip);
  part.arraySize = items.size();
  part.mipLevels = selection.mip ? 1 : std::min(whole.mipLevels, selection.mostLevels);
  part.cube = whole.cube && !selection.face;
  uint32_t firstSlice = 0;
  if (whole.dimension == Dimension::Texture3D && selection.slice) {
    checkIndex(input, "slice", selection.slice, part.depth);
    firstSlice = *selection.slice;
    part.dimension = Dimension::Texture2D;
    part.depth = part.mipLevels = 1;
  }

  Texture result(part);
  for (uint32_t item = 0; item < part.arraySize; ++item) {
    for (uint32_t mip = 0; mip < part.mipLevels; ++mip) {
      for (uint32_t slice = 0; slice < format::mipExtent(part.depth, mip); ++slice) {
        image::copySurface(input.texture.surface(firstMip + mip, items[item], firstSlice + slice),
                           result.surface(mip, item, slice));
      }
    }
  }
  input.texture = std::move(result);
}

void checkJoin(std::span<const Input> inputs, Shape shape, bool resizing) {
  if (shape == Shape::AsItIs) return;
  const TextureInfo joined = joinedInfo(inputs, shape);
  if (joined.cube && joined.arraySize % kCubeFaces != 0) {
    failInvalid(
        "A cube needs 6 images (+X, -X, +Y, -Y, +Z, -Z), and an array of cubes a multiple of 6, but the "
        "inputs hold {}.",
        joined.arraySize);
  }
  if (resizing) return;
  for (const Input& input : inputs) {
    const TextureInfo& info = input.texture.info();
    if (info.width != joined.width || info.height != joined.height) {
      failInvalid("'{}' is {}x{}, but '{}' is {}x{}. Give them one size with --resize WxH.", input.path,
                  info.width, info.height, inputs.front().path, joined.width, joined.height);
    }
  }
}

Texture join(std::vector<Input> inputs, Shape shape) {
  if (shape == Shape::AsItIs) return std::move(inputs.front().texture);
  checkJoin(inputs, shape, false);
  const TextureInfo joined = joinedInfo(inputs, shape);
  Texture result(joined);
  uint32_t next = 0;
  for (const Input& input : inputs) {
    const TextureInfo& info = input.texture.info();
    for (uint32_t index = 0; index < imageCount(info); ++index, ++next) {
      for (uint32_t mip = 0; mip < joined.mipLevels; ++mip) {
        image::copySurface(input.texture.surface(mip, index / info.depth, index % info.depth),
                           result.surface(mip, next / joined.depth, next % joined.depth));
      }
    }
  }
  return result;
}

}  // namespace weft::texture
