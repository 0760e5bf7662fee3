// A frame to draw, as data that belongs to no graphics API.
//
// Space is right-handed with y up, clip-space depth runs from 0 to 1, and front faces run counter-clockwise.
#pragma once

#include <glm/mat4x4.hpp>

#include <cstdint>
#include <string>
#include <vector>

#include "common/model.h"

namespace weft::bench {

constexpr uint32_t kWidth = 1920;
constexpr uint32_t kHeight = 1080;
constexpr uint32_t kLightCount = 4;

enum class TextureFormat { Rgba8, Bc1 };

struct MipLevel {
  uint32_t width;
  uint32_t height;
  uint32_t rowPitch;  ///< Bytes in a row of texels, or of blocks.
  std::vector<uint8_t> bytes;
};

struct Texture {
  TextureFormat format;
  std::vector<MipLevel> levels;
};

/// Every filter wraps its coordinates.
enum class Filter { Bilinear, Trilinear, Anisotropic };
constexpr uint32_t kMaxAnisotropy = 16;

/// The twins of these two structures are in shaders/common.hlsl and shaders/common.glsl.
struct FrameConstants {
  glm::mat4 viewProjection{1};
  glm::vec4 eye{};
  glm::vec4 lightPositions[kLightCount]{};
  glm::vec4 lightColors[kLightCount]{};
};

struct DrawConstants {
  glm::mat4 world{1};
  glm::vec4 tint{1};
};

/// Indices into the scene's textures, for slots 0 and up.
using Material = std::vector<uint32_t>;

struct Draw {
  uint32_t mesh = 0;
  uint32_t material = 0;
  DrawConstants constants;
};

enum class Compositing {
  DepthTest,   ///< Opaque, with a 32-bit float depth buffer that the nearest surface wins.
  AlphaBlend,  ///< Blended by source alpha, with no depth buffer.
};

/// Back faces are culled. The target has 8-bit RGBA, and is cleared in every frame, as is the depth buffer.
struct Scene {
  std::string shader;  ///< Names the twins shaders/NAME.hlsl and shaders/NAME.glsl.
  Compositing compositing = Compositing::DepthTest;
  Filter filter = Filter::Trilinear;
  glm::vec4 clearColor{0.2F, 0.24F, 0.32F, 1};
  FrameConstants constants;
  std::vector<sample::Mesh> meshes;
  std::vector<Texture> textures;
  std::vector<Material> materials;
  std::vector<Draw> draws;
};

struct SceneRecipe {
  std::string name;
  std::string description;
  Scene (*build)();
};

/// Every scene of the benchmark, in the order of the report.
const std::vector<SceneRecipe>& sceneRecipes();

}  // namespace weft::bench
