// The arithmetic with which both APIs complete a view's description.
#pragma once

#include <algorithm>

#include "core/view.h"

namespace weft::core {

constexpr uint32_t kCubeFaces = 6;

/// A count of levels, slices or cubes that takes them as far as the last.
constexpr uint32_t kAllTheRest = UINT32_MAX;

/// `count`, or for kAllTheRest how many of `total` there are from number `first` on.
constexpr uint32_t resolveCount(uint32_t count, uint32_t first, uint32_t total) {
  return count == kAllTheRest ? total - std::min(first, total) : count;
}

/// The kind of resource that has such views.
constexpr Dimension resourceDimension(ViewDimension view) {
  if (view <= ViewDimension::StructuredBuffer) return Dimension::Buffer;
  if (view <= ViewDimension::Texture1DArray) return Dimension::Texture1D;
  return view == ViewDimension::Texture3D ? Dimension::Texture3D : Dimension::Texture2D;
}

/// How a view without a description sees a texture, cubes aside.
inline ViewDimension wholeDimension(const ResourceDesc& texture) {
  using enum ViewDimension;
  const bool array = texture.arraySize > 1;
  if (texture.dimension == Dimension::Texture1D) return array ? Texture1DArray : Texture1D;
  if (texture.dimension == Dimension::Texture3D) return Texture3D;
  if (texture.sampleCount > 1) return array ? Texture2DMSArray : Texture2DMS;
  return array ? Texture2DArray : Texture2D;
}

/// The slices that an output view of one level chooses from: a volume's depth slices, or else the array's.
inline uint32_t slicesOfLevel(const ResourceDesc& texture, uint32_t mip) {
  return texture.dimension == Dimension::Texture3D ? mipExtent(texture, mip).depth : texture.arraySize;
}

}  // namespace weft::core
