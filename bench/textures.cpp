// Photographs from Assimp's collection, resized by stb, and compressed by it or, to BC7, by weft-tex.
#include "textures.h"

#include <DirectXTex.h>
#include <stb_dxt.h>
#include <stb_image_resize.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/geometric.hpp>
#include <new>

#include "common/direct3d.h"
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

MipLevel bc7Level(Image image) {
  const DirectX::Image source{image.width,
                              image.height,
                              DXGI_FORMAT_R8G8B8A8_UNORM,
                              image.rowPitch(),
                              image.pixels.size() * sizeof(Rgba),
                              reinterpret_cast<uint8_t*>(image.pixels.data())};
  DirectX::ScratchImage blocks;
  sample::check(DirectX::Compress(source, DXGI_FORMAT_BC7_UNORM, DirectX::TEX_COMPRESS_BC7_QUICK, 0, blocks),
                "Compress");
  return {image.width,
          image.height,
          static_cast<uint32_t>(blocks.GetImages()->rowPitch),
          {blocks.GetPixels(), blocks.GetPixels() + blocks.GetPixelsSize()}};
}

MipLevel encode(const Image& image, TextureFormat format) {
  if (format == TextureFormat::Bc7) return bc7Level(image);
  return format == TextureFormat::Bc1 ? bc1Level(image) : rgbaLevel(image);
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

Image leaves(uint32_t size) {
  constexpr int kLeaves = 7;
  constexpr float kLength = 0.46F;
  constexpr float kHalfWidth = 0.085F;
  Image image = loadPhoto(Photo::Gravel, size, size);
  for (uint32_t y = 0; y < size; ++y) {
    for (uint32_t x = 0; x < size; ++x) {
      const glm::vec2 point = glm::vec2(x, y) / static_cast<float>(size) - 0.5F;
      float depthInside = -1;
      for (int leaf = 0; leaf < kLeaves; ++leaf) {
        const glm::vec2 axis(std::cos(0.9F * leaf), std::sin(0.9F * leaf));
        const float along = glm::dot(point, axis) / kLength;
        const float across = std::abs(point.x * axis.y - point.y * axis.x);
        depthInside = std::max(depthInside, 4 * kHalfWidth * along * (1 - along) - across);
      }
      Rgba& texel = image.at(x, y);
      texel = {static_cast<uint8_t>(30 + texel.r / 4), static_cast<uint8_t>(80 + texel.g / 2),
               static_cast<uint8_t>(texel.b / 4),
               static_cast<uint8_t>(255 * std::clamp(0.5F + depthInside * size / 4, 0.0F, 1.0F))};
    }
  }
  return image;
}

Texture withoutMips(const Image& image) {
  return {TextureFormat::Rgba8, image.width, image.height, 1, {rgbaLevel(image)}};
}

Texture withMips(const Image& image, TextureFormat format) {
  Texture texture{format, image.width, image.height};
  Image level = image;
  while (true) {
    texture.levels.push_back(encode(level, format));
    if (level.pixels.size() == 1) return texture;
    level = resize(level, std::max(level.width / 2, 1U), std::max(level.height / 2, 1U), STBIR_FILTER_BOX);
  }
}

}  // namespace weft::bench
