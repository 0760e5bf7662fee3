// The scenes of the benchmark.
#include <cmath>
#include <functional>
#include <glm/gtc/constants.hpp>
#include <glm/gtc/matrix_transform.hpp>
#include <random>

#include "scene.h"
#include "textures.h"

namespace weft::bench {
namespace {

using glm::mat4;
using glm::vec2;
using glm::vec3;
using glm::vec4;
using sample::Mesh;
using sample::Vertex;

constexpr float kAspect = float{kWidth} / kHeight;
constexpr float kTurn = glm::two_pi<float>();
constexpr vec3 kUp(0, 1, 0);

/// The same numbers with every standard library, which the standard distributions do not promise.
class Random {
 public:
  float between(float low, float high) {
    return glm::mix(low, high, static_cast<float>(engine_()) / static_cast<float>(std::minstd_rand::max()));
  }
  vec3 between(vec3 low, vec3 high) {
    return {between(low.x, high.x), between(low.y, high.y), between(low.z, high.z)};
  }

 private:
  std::minstd_rand engine_;
};

/// A surface of columns x rows cells, two triangles each. From its front, u runs right and v down.
Mesh grid(uint32_t columns, uint32_t rows, const std::function<Vertex(vec2)>& vertexAt) {
  Mesh mesh;
  for (uint32_t y = 0; y <= rows; ++y) {
    for (uint32_t x = 0; x <= columns; ++x)
      mesh.vertices.push_back(vertexAt(vec2(x, y) / vec2(columns, rows)));
  }
  for (uint32_t y = 0; y < rows; ++y) {
    for (uint32_t x = 0; x < columns; ++x) {
      const uint32_t above = y * (columns + 1) + x;
      const uint32_t below = above + columns + 1;
      mesh.indices.insert(mesh.indices.end(), {above, below, above + 1, above + 1, below, below + 1});
    }
  }
  return mesh;
}

/// The square from -1 to 1 in x and y, facing +z.
Mesh square(float textureRepeats) {
  return grid(
      1, 1, [=](vec2 uv) { return Vertex{{2 * uv.x - 1, 1 - 2 * uv.y, 0}, {0, 0, 1}, uv * textureRepeats}; });
}

Mesh sphere(uint32_t slices, uint32_t stacks) {
  return grid(slices, stacks, [](vec2 uv) {
    const float longitude = uv.x * kTurn;
    const float fromPole = uv.y * kTurn / 2;
    const vec3 normal(std::sin(fromPole) * std::sin(longitude), std::cos(fromPole),
                      std::sin(fromPole) * std::cos(longitude));
    return Vertex{normal, normal, uv};
  });
}

Mesh cube() {
  const Mesh face = square(1);
  Mesh mesh;
  for (const vec3 normal : {vec3(1, 0, 0), vec3(-1, 0, 0), kUp, -kUp, vec3(0, 0, 1), vec3(0, 0, -1)}) {
    const vec3 right(normal.y, normal.z, normal.x);
    const glm::mat3 axes(right, glm::cross(normal, right), normal);
    for (const uint32_t index : face.indices) mesh.indices.push_back(mesh.vertices.size() + index);
    for (const Vertex& corner : face.vertices) {
      mesh.vertices.push_back({axes * corner.position + normal, normal, corner.uv});
    }
  }
  return mesh;
}

mat4 place(vec3 position, float scale, float angle = 0, vec3 axis = kUp) {
  return glm::scale(glm::rotate(glm::translate(mat4(1), position), angle, axis), vec3(scale));
}

/// A camera, a white key light and three coloured ones.
FrameConstants view(vec3 eye, vec3 target, float farPlane = 100) {
  constexpr float kNearPlane = 0.25F;
  return {
      .viewProjection = glm::perspectiveRH_ZO(glm::radians(50.0F), kAspect, kNearPlane, farPlane) *
                        glm::lookAtRH(eye, target, kUp),
      .eye = vec4(eye, 1),
      .lightPositions = {{8, 14, 16, 1}, {-14, 3, 9, 1}, {13, -7, 6, 1}, {-3, -11, 12, 1}},
      .lightColors = {{1, 0.96, 0.9, 0}, {0.25, 0.35, 0.7, 0}, {0.7, 0.35, 0.2, 0}, {0.2, 0.45, 0.25, 0}},
  };
}

Scene layers() {
  constexpr uint32_t kLayers = 8;
  constexpr uint32_t kEdge = 1024;
  Scene scene{.shader = "layers", .compositing = Compositing::AlphaBlend, .filter = Filter::Bilinear};
  scene.meshes = {square(1)};
  scene.textures = {withoutMips(mosaic(kEdge)), withoutMips(loadPhoto(Photo::Earth, kEdge, kEdge)),
                    withoutMips(loadPhoto(Photo::Silk, kEdge, kEdge)),
                    withoutMips(loadPhoto(Photo::Planks, kEdge, kEdge))};
  scene.materials = {{0}, {1}, {2}, {3}};
  for (uint32_t layer = 0; layer < kLayers; ++layer) {
    // Here `world` maps the screen to the texture: every layer has its own angle, and about a texel a pixel.
    const float texelsPerPixel = 0.6F + 0.1F * layer;
    const mat4 toTexture = glm::scale(place(vec3(0.13F * layer), texelsPerPixel, 0.3F * layer, {0, 0, 1}),
                                      vec3(kWidth, kHeight, 0) / float{kEdge});
    const auto material = static_cast<uint32_t>(layer % scene.materials.size());
    scene.draws.push_back({.material = material, .constants = {toTexture, {1, 1, 1, 0.4F}}});
  }
  return scene;
}

Scene horizon(Filter filter, TextureFormat format) {
  constexpr float kReach = 400;
  constexpr float kTextureSpan = 4;
  Scene scene{.shader = "unlit", .filter = filter, .constants = view({0, 0, 0}, {0.35F, 0, -1}, 2 * kReach)};
  scene.meshes = {square(2 * kReach / kTextureSpan)};
  scene.textures = {withMips(mosaic(2048), format)};
  scene.materials = {{0}};
  scene.draws = {{.constants = {place(-kUp, kReach, -kTurn / 4, {1, 0, 0})}},
                 {.constants = {place(kUp, kReach, kTurn / 4, {1, 0, 0})}}};
  return scene;
}

Scene triangles() {
  Scene scene{.shader = "lit", .constants = view({0, -0.25F, 2.1F}, {0, 0, 0})};
  // A rippled sheet that just fits the screen: every triangle is visible, and a little under a pixel in area.
  scene.meshes = {grid(1250, 800, [](vec2 uv) {
    constexpr float kDepth = 0.02F;
    constexpr float kFrequency = 14;
    const vec2 point = vec2(2 * uv.x - 1, 1 - 2 * uv.y) * vec2(kAspect, 1) * 0.92F;
    const vec2 sine = glm::sin(point * kFrequency);
    const vec2 cosine = glm::cos(point * kFrequency);
    const vec2 slope = kDepth * kFrequency * cosine * vec2(sine.y, sine.x);
    return Vertex{vec3(point, kDepth * sine.x * sine.y), glm::normalize(vec3(-slope, 1)), uv};
  })};
  scene.textures = {withMips(loadPhoto(Photo::Earth, 2048, 1024))};
  scene.materials = {{0}};
  scene.draws = {{}};
  return scene;
}

Scene spheres() {
  constexpr uint32_t kSpheres = 100;
  Scene scene{.shader = "mapped", .constants = view({0, 0, 12}, {0, 0, 0})};
  scene.meshes = {sphere(48, 24)};
  scene.textures = {withMips(loadPhoto(Photo::Concrete, 1024, 512)),
                    withMips(normalMap(loadPhoto(Photo::Cobbles, 1024, 512))),
                    withMips(loadPhoto(Photo::Planks, 1024, 512))};
  scene.materials = {{0, 1, 2}};
  Random random;
  for (uint32_t i = 0; i < kSpheres; ++i) {
    const vec3 centre = random.between({-10, -5.5F, -4}, {10, 5.5F, 2});
    const float radius = random.between(1.0F, 1.7F);
    const mat4 world = place(centre, radius, random.between(0, kTurn));
    scene.draws.push_back({.constants = {world, vec4(random.between(vec3(0.3F), vec3(1)), 1)}});
  }
  return scene;
}

Scene smallDraws() {
  constexpr uint32_t kColumns = 125;
  constexpr uint32_t kRows = 80;
  Scene scene{.shader = "lit", .constants = view({0, 0, 12}, {0, 0, 0})};
  scene.meshes = {cube()};
  scene.textures = {withMips(loadPhoto(Photo::Planks, 256, 256))};
  scene.materials = {{0}};
  Random random;
  for (uint32_t row = 0; row < kRows; ++row) {
    for (uint32_t column = 0; column < kColumns; ++column) {
      const vec2 centre =
          ((vec2(column, row) + 0.5F) / vec2(kColumns, kRows) - 0.5F) * vec2(kAspect, 1) * 11.0F;
      const vec3 axis = random.between(vec3(0.1F), vec3(1));
      const mat4 world = place(vec3(centre, 0), 0.045F, random.between(0, kTurn), axis);
      scene.draws.push_back({.constants = {world, vec4(random.between(vec3(0.5F), vec3(1.5F)), 1)}});
    }
  }
  return scene;
}

Scene model() {
  sample::Model jeep = sample::loadJeep();
  Scene scene{.shader = "lit", .constants = view({0, 2.3F, 4.4F}, {0, 0.45F, 0})};
  scene.meshes = {std::move(jeep.mesh)};
  scene.textures = {withMips(jeep.texture)};
  scene.materials = {{0}};
  scene.draws = {{.constants = {place({0, 0, 0}, 5, 0.35F * kTurn), vec4(vec3(1.5F), 1)}}};
  return scene;
}

}  // namespace

const std::vector<SceneRecipe>& sceneRecipes() {
  static const std::vector<SceneRecipe> recipes = {
      {"layers", "eight blended bilinear full-screen layers", layers},
      {"trilinear", "a floor and a ceiling to the horizon, with a 2048x2048 texture",
       [] { return horizon(Filter::Trilinear, TextureFormat::Rgba8); }},
      {"anisotropic", "the same with 16x anisotropic filtering",
       [] { return horizon(Filter::Anisotropic, TextureFormat::Rgba8); }},
      {"bc1", "the same, trilinear, from a BC1 texture",
       [] { return horizon(Filter::Trilinear, TextureFormat::Bc1); }},
      {"triangles", "two million small triangles, textured and lit", triangles},
      {"spheres", "a hundred overlapping spheres with three maps and four lights", spheres},
      {"draws", "ten thousand small cubes, each a draw with new constants", smallDraws},
      {"model", "a textured and lit jeep", model},
  };
  return recipes;
}

}  // namespace weft::bench
