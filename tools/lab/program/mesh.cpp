// Meshes and the camera. Space is left-handed with y up.
#include "lab/program/mesh.h"

#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <weft/projection.h>

#include <algorithm>
#include <assimp/Importer.hpp>
#include <cmath>
#include <cstring>
#include <functional>
#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>
#include <numbers>

#include "lab/program/direct3d.h"

namespace weft::lab {
namespace {

using glm::vec2;
using glm::vec3;

constexpr float kPi = std::numbers::pi_v<float>;
constexpr int kSegments = 64;
constexpr float kFloorHalfSize = 64;
constexpr float kFloorTileSize = 4;

struct Vertex {
  vec3 position;
  vec2 uv;
};

void append(Mesh& mesh, const Vertex& vertex) {
  mesh.positions.emplace_back(vertex.position.x, vertex.position.y, vertex.position.z);
  mesh.uvs.emplace_back(vertex.uv.x, vertex.uv.y);
}

/// `surface` takes a place from (0, 0), the top left as seen from the front, to (1, 1).
void addGrid(Mesh& mesh, int columns, int rows, const std::function<Vertex(vec2)>& surface) {
  for (int y = 0; y < rows; ++y) {
    for (int x = 0; x < columns; ++x) {
      for (const vec2 corner : {vec2(0, 0), vec2(1, 0), vec2(0, 1), vec2(0, 1), vec2(1, 0), vec2(1, 1)})
        append(mesh, surface((vec2(x, y) + corner) / vec2(columns, rows)));
    }
  }
}

/// The point of the unit circle about y that is `turn` of the way round from the back.
vec3 around(float turn) {
  const float angle = 2 * kPi * (turn - std::floor(turn));
  return {-std::sin(angle), 0, std::cos(angle)};
}

void addSquare(Mesh& mesh, vec3 center, vec3 right, vec3 up, float repeats = 1) {
  addGrid(mesh, 1, 1, [&](vec2 at) {
    return Vertex{center + right * (2 * at.x - 1) + up * (1 - 2 * at.y), (at - 0.5F) * repeats + 0.5F};
  });
}

Mesh makeShape(Shape shape) {
  const vec3 x(1, 0, 0);
  const vec3 y(0, 1, 0);
  const vec3 z(0, 0, 1);
  Mesh mesh{.closed = shape != Shape::Quad && shape != Shape::Floor};
  switch (shape) {
    case Shape::Quad: addSquare(mesh, vec3(0), x, y); break;
    case Shape::Floor:  // The camera's matrix lays it down, so that a planar projection falls on it.
      addSquare(mesh, vec3(0), x, y, 2 * kFloorHalfSize / kFloorTileSize);
      break;
    case Shape::Cube:
      for (const float sign : {-1.0F, 1.0F}) {
        addSquare(mesh, sign * x, sign * z, y);
        addSquare(mesh, sign * y, x, sign * z);
        addSquare(mesh, sign * z, -sign * x, y);
      }
      break;
    case Shape::Sphere:
      addGrid(mesh, kSegments, kSegments / 2, [&](vec2 at) {
        return Vertex{around(at.x) * std::sin(kPi * std::min(at.y, 1 - at.y)) + y * std::cos(kPi * at.y), at};
      });
      break;
    case Shape::Cylinder:
      addGrid(mesh, kSegments, 1, [&](vec2 at) { return Vertex{around(at.x) + y * (1 - 2 * at.y), at}; });
      for (const float sign : {-1.0F, 1.0F}) {
        addGrid(mesh, kSegments, 1, [&](vec2 at) {
          const vec3 point = around(at.x) * (sign > 0 ? at.y : 1 - at.y);
          return Vertex{point + sign * y, vec2(point.x, -sign * point.z) / 2.0F + 0.5F};
        });
      }
      break;
  }
  return mesh;
}

uv::Projector fitProjector(const Mesh& mesh) {
  uv::Projector projector;
  check(uv::FitProjector(mesh.positions.data(), mesh.positions.size(), projector), "FitProjector");
  return projector;
}

void fitToUnitBox(Mesh& mesh) {
  const DirectX::XMFLOAT3 center = fitProjector(mesh).center;
  float reach = 0;
  for (DirectX::XMFLOAT3& point : mesh.positions) {
    point = {point.x - center.x, point.y - center.y, point.z - center.z};
    reach = std::max({reach, std::abs(point.x), std::abs(point.y), std::abs(point.z)});
  }
  if (reach == 0) return;
  for (DirectX::XMFLOAT3& point : mesh.positions) point = {point.x / reach, point.y / reach, point.z / reach};
}

Mesh loadModel(const std::string& path, bool needsUvs) {
  Assimp::Importer importer;
  const aiScene* scene =
      importer.ReadFile(path, aiProcess_ValidateDataStructure | aiProcess_Triangulate |
                                  aiProcess_PreTransformVertices | aiProcess_ConvertToLeftHanded);
  if (!scene) failInvalid("Cannot read the model '{}': {}", path, importer.GetErrorString());
  Mesh mesh;
  bool hasUvs = false;
  for (const aiMesh* part : std::span(scene->mMeshes, scene->mNumMeshes)) {
    hasUvs |= part->HasTextureCoords(0);
    for (const aiFace& face : std::span(part->mFaces, part->mNumFaces)) {
      if (face.mNumIndices != 3) continue;
      for (const uint32_t index : std::span(face.mIndices, face.mNumIndices)) {
        const aiVector3D point = part->mVertices[index];
        const aiVector3D at = part->HasTextureCoords(0) ? part->mTextureCoords[0][index] : aiVector3D();
        append(mesh, {{point.x, point.y, point.z}, {at.x, at.y}});
      }
    }
  }
  if (mesh.positions.empty()) failInvalid("The model '{}' has no triangles.", path);
  if (needsUvs && !hasUvs)
    failInvalid("The model '{}' has no UVs. Give --projection planar, cylindrical or spherical.", path);
  fitToUnitBox(mesh);
  return mesh;
}

/// Cuts every triangle in four until there are enough for UVs at the corners to follow a curved projection.
void subdivide(Mesh& mesh) {
  constexpr size_t kEnoughTriangles = 6000;
  while (mesh.positions.size() < 3 * kEnoughTriangles) {
    const std::vector<DirectX::XMFLOAT3> coarse = std::exchange(mesh.positions, {});
    for (size_t first = 0; first < coarse.size(); first += 3) {
      // Each new corner lies midway between two old ones, which may be the same.
      constexpr int kPairs[][2] = {{0, 0}, {0, 1}, {0, 2}, {0, 1}, {1, 1}, {1, 2},
                                   {0, 2}, {1, 2}, {2, 2}, {0, 1}, {1, 2}, {0, 2}};
      for (const auto& pair : kPairs) {
        const DirectX::XMFLOAT3& a = coarse[first + pair[0]];
        const DirectX::XMFLOAT3& b = coarse[first + pair[1]];
        mesh.positions.emplace_back((a.x + b.x) / 2, (a.y + b.y) / 2, (a.z + b.z) / 2);
      }
    }
  }
  mesh.uvs.resize(mesh.positions.size());
}

}  // namespace

Mesh makeMesh(const MeshSettings& settings) {
  const bool ownUvs = settings.projection == Projection::Mesh;
  Mesh mesh = settings.model.empty() ? makeShape(settings.shape) : loadModel(settings.model, ownUvs);
  if (ownUvs) return mesh;
  uv::Projector projector = fitProjector(mesh);
  if (settings.projection != Projection::Planar) {
    subdivide(mesh);
    const bool spherical = settings.projection == Projection::Spherical;
    projector.projection = spherical ? uv::Projection::Spherical : uv::Projection::Cylindrical;
  }
  check(uv::ProjectTriangles(projector, mesh.positions.data(), mesh.positions.size(), mesh.uvs.data()),
        "ProjectTriangles");
  return mesh;
}

std::array<float, 16> cameraMatrix(const Settings& settings) {
  constexpr float kFocalLength = 2;  // From this far away, the quad is as high as the picture.
  constexpr float kOrbitDegreesPerSecond = 10;
  constexpr float kSlideSeconds = 20;
  constexpr float kNear = 0.1F;
  constexpr float kFar = 4 * kFloorHalfSize;

  const Shape shape = settings.mesh.model.empty() ? settings.mesh.shape : Shape::Sphere;
  float yaw = settings.yaw + (settings.motion == Motion::Orbit ? kOrbitDegreesPerSecond * settings.time : 0);
  float pitch = settings.pitch;
  float distance = kFocalLength;
  glm::mat4 world(1);
  if (shape == Shape::Floor) {
    pitch += 20;
    distance = 4;
    world = glm::scale(glm::rotate(world, kPi / 2, vec3(1, 0, 0)), vec3(kFloorHalfSize));
  } else if (shape != Shape::Quad) {
    yaw += 30;
    pitch += 30;
    distance = shape != Shape::Sphere ? 4.1F : settings.mesh.model.empty() ? 2.5F : 3.4F;
  }
  const float slide =
      settings.motion == Motion::Slide ? std::sin(2 * kPi * settings.time / kSlideSeconds) : 0;

  glm::mat4 view = glm::translate(glm::mat4(1), vec3(-slide / 2, 0, distance));
  view = glm::rotate(view, -glm::radians(pitch), vec3(1, 0, 0));
  view = glm::rotate(view, glm::radians(yaw), vec3(0, 1, 0));
  const float top = kNear / (kFocalLength * settings.zoom);
  const float right = top * settings.size[0] / settings.size[1];
  const glm::mat4 toClip = glm::frustumLH_ZO(-right, right, -top, top, kNear, kFar) * view * world;
  std::array<float, 16> columns{};
  std::memcpy(columns.data(), &toClip, sizeof columns);
  return columns;
}

}  // namespace weft::lab
