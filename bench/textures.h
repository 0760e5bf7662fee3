// Makes the scenes' textures out of photographs. Every renderer gets these same bytes, mip levels included.
#pragma once

#include "common/image.h"
#include "scene.h"

namespace weft::bench {

enum class Photo { Planks, Cobbles, Concrete, Wood, Gravel, Earth, Silk };

sample::Image loadPhoto(Photo photo, uint32_t width, uint32_t height);

/// A square tiled with photographs at about their own resolution, so that its finest level has real detail.
sample::Image mosaic(uint32_t size);

/// Tangent-space normals of a surface whose height is the image's brightness.
sample::Image normalMap(const sample::Image& heights);

/// A spray of leaves, with an alpha of zero between them.
sample::Image leaves(uint32_t size);

Texture withoutMips(const sample::Image& image);
Texture withMips(const sample::Image& image, TextureFormat format = TextureFormat::Rgba8);

}  // namespace weft::bench
