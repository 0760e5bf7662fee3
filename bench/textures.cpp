// Photographs from Assimp's collection, resized and compressed by stb.
#include "textures.h"

#include <stb_dxt.h>
#include <stb_image_resize.h>

#include <algorithm>
#include <array>
#include <glm/geometric.hpp>
#include <new>

#include "common/model.h"

namespace weft::bench {
namespace {

using sample::Image;
using sample::Rgba;

const char* fileOf(Photo photo) {
  switch (photo) {
    case Photo::Planks: return "3DS/IMAGE2.jpg";
    case Photo::Cobbles: return "IRRMesh/crackedground_1-6.jpg";
    case Photo::Concrete: return "3DS/CWALL02.jpg";
    case Photo::Wood: return "OBJ/drkwood2.jpg";
    case Photo::Gravel: return "IRRMesh/brownground_1-1.jpg";
    case Photo::Earth: return "LWO/LWO2/MappingModes/earthSpherical.jpg";
    case Photo::Silk: return "Ogre/TheThing/Wrinkles.jpg";
  }
  return "";
}

const uint8_t* bytesOf(const Rgba* pixels) { return reinterpret_cast<const uint8_t*>(pixels); }

Image resize(const Image& image, uint32_t width, uint32_t height, stbir_filter filter) {
  Image resized(width, height);
  if (!stbir_resize_uint8_generic(bytesOf(image.pixels.data()), image.width, image.height, 0,
                                  reinterpret_cast<uint8_t*>(resized.pixels.data()), width, height, 0,
                                  sizeof(Rgba), STBIR_ALPHA_CHANNEL_NONE, 0, STBIR_EDGE_CLAMP, filter,
                                  STBIR_COLORSPACE_LINEAR, nullptr)) {
    throw std::bad_alloc();
  }
  return resized;
}

MipLevel rgbaLevel(const Image& image) {
  const uint8_t* bytes = bytesOf(image.pixels.data());
  return {image.width, image.height, image.rowPitch(), {bytes, bytes + image.pixels.size() * sizeof(Rgba)}};
}

MipLevel bc1Level(const Image& image) {
  constexpr uint32_t kBlockEdge = 4;
  constexpr uint32_t kBlockBytes = 8;
  MipLevel level{image.width, image.height, (image.width + kBlockEdge - 1) / kBlockEdge * kBlockBytes, {}};
  for (uint32_t top = 0; top < image.height; top += kBlockEdge) {
    for (uint32_t left = 0; left < image.width; left += kBlockEdge) {
      std::array<Rgba, size_t{kBlockEdge} * kBlockEdge> texels;
      for (uint32_t i = 0; i < texels.size(); ++i) {
        texels[i] = image.at((left + i % kBlockEdge) % image.width, (top + i / kBlockEdge) % image.height);
      }
      std::array<uint8_t, kBlockBytes> block;
      stb_compress_dxt_block(block.data(), bytesOf(texels.data()), 0, STB_DXT_NORMAL);
      level.bytes.insert(level.bytes.end(), block.begin(), block.end());
    }
  }
  return level;
}

}  // namespace

Image loadPhoto(Photo photo, uint32_t width, uint32_t height) {
  return resize(sample::loadImage(sample::assetPath(fileOf(photo))), width, height, STBIR_FILTER_CATMULLROM);
}

Image mosaic(uint32_t size) {
  constexpr uint32_t kTileEdge = 512;
  std::vector<Image> tiles;
  for (const Photo photo : {Photo::Planks, Photo::Cobbles, Photo::Concrete, Photo::Wood, Photo::Gravel}) {
    tiles.push_back(loadPhoto(photo, kTileEdge, kTileEdge));
  }
  Image image(size, size);
  for (uint32_t y = 0; y < size; ++y) {
    for (uint32_t x = 0; x < size; ++x) {
      const Image& tile = tiles[(x / kTileEdge + 2 * (y / kTileEdge)) % tiles.size()];
      image.at(x, y) = tile.at(x % kTileEdge, y % kTileEdge);
    }
  }
  return image;
}

Image normalMap(const Image& heights) {
  constexpr float kSlopePerStep = 1.0F / 96;
  const auto heightAt = [&](uint32_t x, uint32_t y) {
    return heights.at(x % heights.width, y % heights.height).g * kSlopePerStep;
  };
  Image normals(heights.width, heights.height);
  for (uint32_t y = 0; y < heights.height; ++y) {
    for (uint32_t x = 0; x < heights.width; ++x) {
      const glm::vec3 normal(heightAt(x, y) - heightAt(x + 1, y), heightAt(x, y) - heightAt(x, y + 1), 1);
      const glm::vec<3, uint8_t> encoded(glm::normalize(normal) * 127.5F + 128.0F);
      normals.at(x, y) = {encoded.x, encoded.y, encoded.z};
    }
  }
  return normals;
}

Texture withoutMips(const Image& image) { return {TextureFormat::Rgba8, {rgbaLevel(image)}}; }

Texture withMips(const Image& image, TextureFormat format) {
  Texture texture{format, {}};
  Image level = image;
  while (true) {
    texture.levels.push_back(format == TextureFormat::Bc1 ? bc1Level(level) : rgbaLevel(level));
    if (level.pixels.size() == 1) return texture;
    level = resize(level, std::max(level.width / 2, 1U), std::max(level.height / 2, 1U), STBIR_FILTER_BOX);
  }
}

}  // namespace weft::bench
