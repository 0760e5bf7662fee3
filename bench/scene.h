// A frame to draw, as data that belongs to no graphics API.
//
// Space is right-handed with y up, clip-space depth runs from 0 to 1, and front faces run counter-clockwise.
#pragma once

#include <glm/mat4x4.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "common/model.h"

namespace weft::bench {

constexpr uint32_t kWidth = 1920;
constexpr uint32_t kHeight = 1080;
constexpr uint32_t kLightCount = 4;

enum class TextureFormat { Rgba8, Rgba8Srgb, Bc1, Bc7, Rgba16Float, Rg11B10Float, Depth32Float };

struct MipLevel {
  uint32_t width;
  uint32_t height;
  uint32_t rowPitch;  ///< Bytes in a row of texels, or of blocks.
  std::vector<uint8_t> bytes;
};

/// One without levels is a surface, which passes fill.
struct Texture {
  TextureFormat format;
  uint32_t width;
  uint32_t height;
  uint32_t samples = 1;
  std::vector<MipLevel> levels{};
};

/// How textures with levels are sampled, with wrapped coordinates. Surfaces are bilinear and clamped, and
/// those of depth are compared.
enum class Filter { Bilinear, Trilinear, Anisotropic };
constexpr uint32_t kMaxAnisotropy = 16;

/// The twins of these two structures are in shaders/common.hlsl and shaders/common.glsl.
struct FrameConstants {
  glm::mat4 viewProjection{1};
  glm::vec4 eye{};
  glm::vec4 lightPositions[kLightCount]{};
  glm::vec4 lightColors[kLightCount]{};
  glm::mat4 lightViewProjection{1};
};

struct DrawConstants {
  glm::mat4 world{1};
  glm::vec4 tint{1};
};

/// Indices into the scene's textures, for slots 0 and up.
using Material = std::vector<uint32_t>;
constexpr uint32_t kMaterialSlots = 4;

struct Draw {
  uint32_t mesh = 0;
  uint32_t material = 0;
  DrawConstants constants;
};

/// Where a pass draws, and how. A shader's name stands for the twins shaders/NAME.hlsl and shaders/NAME.glsl.
struct Stage {
  std::string shader;
  std::optional<uint32_t> color{};  ///< Without it there is no pixel shader.
  std::optional<uint32_t> depth{};  ///< The nearest surface wins.
  bool clears = true;
  bool blends = false;  ///< By source alpha.
  bool culls = true;    ///< Back faces.

  uint32_t anyTarget() const { return color ? *color : *depth; }
};

struct MeshPass {
  Stage stage;
  std::vector<Draw> draws{};
};

struct OverlayVertex {
  glm::vec2 position;
  glm::vec2 uv;
  uint32_t color;
};

struct OverlayDraw {
  uint32_t material;
  uint32_t indexCount;
  uint32_t firstIndex;
  int32_t baseVertex;
  glm::ivec4 scissor;  ///< Left, top, right and bottom.
};

/// A user interface, whose vertices and indices are uploaded in every frame.
struct OverlayPass {
  Stage stage;
  std::vector<OverlayVertex> vertices{};
  std::vector<uint16_t> indices{};
  std::vector<OverlayDraw> draws{};
};

struct ResolvePass {
  uint32_t source;
  uint32_t target;
};

/// A compute shader whose groups each write kLineGroup texels of a row, or of a column. `tint.xy` is that
/// direction.
struct LinePass {
  std::string shader;
  uint32_t material;
  uint32_t target;
  bool vertical;

  DrawConstants constants() const { return {.tint = {!vertical, vertical, 0, 0}}; }
  glm::uvec2 groups(const Texture& surface) const;
};
constexpr uint32_t kLineGroup = 128;

using Pass = std::variant<MeshPass, OverlayPass, ResolvePass, LinePass>;

/// What the passes do with a texture.
struct Usage {
  bool sampled = false;
  bool drawnTo = false;
  bool computed = false;
};

struct Scene {
  Filter filter = Filter::Trilinear;
  glm::vec4 clearColor{0.2F, 0.24F, 0.32F, 1};
  FrameConstants constants{};
  std::vector<sample::Mesh> meshes{};
  std::vector<Texture> textures{};
  std::vector<Material> materials{};
  std::vector<Pass> passes{};
  double requiredPsnr = 40;  ///< How well, in decibels, the pictures of two renderers must agree.
  uint32_t picture = 0;      ///< The 8-bit RGBA surface that holds the finished frame.

  uint32_t width() const { return textures[picture].width; }
  uint32_t height() const { return textures[picture].height; }
  Usage usageOf(uint32_t texture) const;
};

enum class Load { Triangles, Draws, Pixels };

/// The scene with `factor` times the load: each triangle of its meshes cut into that many, each draw
/// repeated, or each surface of that many times the area. Only the area can shrink; the others take whole
/// numbers.
Scene scaled(const Scene& scene, Load load, float factor);

struct SceneRecipe {
  std::string name;
  std::string description;
  Scene (*build)();
};

/// Every scene of the benchmark, in the order of the report.
const std::vector<SceneRecipe>& sceneRecipes();

}  // namespace weft::bench
