// What the scenes are built of: shapes, cameras and surfaces.
#pragma once

#include <functional>
#include <glm/gtc/constants.hpp>
#include <glm/gtc/matrix_transform.hpp>
#include <random>

#include "scene.h"

namespace weft::bench {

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
Mesh grid(uint32_t columns, uint32_t rows, const std::function<Vertex(vec2)>& vertexAt);
/// The square from -1 to 1 in x and y, facing +z.
Mesh square(float textureRepeats);
Mesh sphere(uint32_t slices, uint32_t stacks);
Mesh cube();

mat4 place(vec3 position, float scale, float angle = 0, vec3 axis = kUp);
/// Lays a square() flat at a height, facing up.
mat4 ground(float height, float reach);

/// A camera, a white key light and three coloured ones.
FrameConstants view(vec3 eye, vec3 target, float farPlane = 100);

/// These return the index of what they add.
uint32_t addMesh(Scene& scene, Mesh mesh);
uint32_t addMaterial(Scene& scene, Material material);
uint32_t addTexture(Scene& scene, Texture texture);
/// The screen's size, divided by `reduction`.
uint32_t addSurface(Scene& scene, TextureFormat format, uint32_t reduction = 1, uint32_t samples = 1);
uint32_t addPicture(Scene& scene, TextureFormat format = TextureFormat::Rgba8);

/// Adds the picture, a depth buffer, and a pass that draws to both.
void addOpaquePass(Scene& scene, const std::string& shader, std::vector<Draw> draws);

}  // namespace weft::bench
