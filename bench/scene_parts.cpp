// Shapes, cameras and surfaces.
#include "scene_parts.h"

#include <cmath>

namespace weft::bench {
namespace {

template <typename Item>
uint32_t append(std::vector<Item>& items, Item item) {
  items.push_back(std::move(item));
  return items.size() - 1;
}

}  // namespace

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

mat4 place(vec3 position, float scale, float angle, vec3 axis) {
  return glm::scale(glm::rotate(glm::translate(mat4(1), position), angle, axis), vec3(scale));
}

FrameConstants view(vec3 eye, vec3 target, float farPlane) {
  constexpr float kNearPlane = 0.25F;
  return {
      .viewProjection = glm::perspectiveRH_ZO(glm::radians(50.0F), kAspect, kNearPlane, farPlane) *
                        glm::lookAtRH(eye, target, kUp),
      .eye = vec4(eye, 1),
      .lightPositions = {{8, 14, 16, 1}, {-14, 3, 9, 1}, {13, -7, 6, 1}, {-3, -11, 12, 1}},
      .lightColors = {{1, 0.96, 0.9, 0}, {0.25, 0.35, 0.7, 0}, {0.7, 0.35, 0.2, 0}, {0.2, 0.45, 0.25, 0}},
  };
}

mat4 ground(float height, float reach) { return place(kUp * height, reach, -kTurn / 4, {1, 0, 0}); }

uint32_t addMesh(Scene& scene, Mesh mesh) { return append(scene.meshes, std::move(mesh)); }
uint32_t addMaterial(Scene& scene, Material material) { return append(scene.materials, std::move(material)); }
uint32_t addTexture(Scene& scene, Texture texture) { return append(scene.textures, std::move(texture)); }

uint32_t addSurface(Scene& scene, TextureFormat format, uint32_t reduction, uint32_t samples) {
  return addTexture(scene, {format, kWidth / reduction, kHeight / reduction, samples});
}

uint32_t addPicture(Scene& scene, TextureFormat format) { return scene.picture = addSurface(scene, format); }

void addOpaquePass(Scene& scene, const std::string& shader, std::vector<Draw> draws) {
  scene.passes.emplace_back(MeshPass{
      {shader, addPicture(scene), addSurface(scene, TextureFormat::Depth32Float)}, std::move(draws)});
}

}  // namespace weft::bench
