// Models through Assimp.
#include "common/model.h"

#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <unistd.h>

#include <algorithm>
#include <assimp/Importer.hpp>
#include <glm/common.hpp>
#include <span>
#include <stdexcept>

namespace sample {
namespace {

glm::vec3 toVector(const aiVector3D& vector) { return {vector.x, vector.y, vector.z}; }

void append(const aiMesh& part, Mesh& mesh) {
  const auto firstVertex = static_cast<uint32_t>(mesh.vertices.size());
  for (uint32_t i = 0; i < part.mNumVertices; ++i) {
    mesh.vertices.push_back(
        {toVector(part.mVertices[i]), toVector(part.mNormals[i]), toVector(part.mTextureCoords[0][i])});
  }
  for (const aiFace& face : std::span(part.mFaces, part.mNumFaces)) {
    for (const uint32_t index : std::span(face.mIndices, face.mNumIndices)) {
      mesh.indices.push_back(firstVertex + index);
    }
  }
}

void standOnOrigin(Mesh& mesh) {
  glm::vec3 low = mesh.vertices.front().position;
  glm::vec3 high = low;
  for (const Vertex& vertex : mesh.vertices) {
    low = glm::min(low, vertex.position);
    high = glm::max(high, vertex.position);
  }
  const glm::vec3 size = high - low;
  const glm::vec3 foot = low + glm::vec3(size.x / 2, 0, size.z / 2);
  const float longestSide = std::max({size.x, size.y, size.z});
  for (Vertex& vertex : mesh.vertices) vertex.position = (vertex.position - foot) / longestSide;
}

Mesh loadMesh(const std::string& path) {
  Assimp::Importer importer;
  const aiScene* scene =
      importer.ReadFile(path, aiProcess_Triangulate | aiProcess_PreTransformVertices | aiProcess_FlipUVs |
                                  aiProcess_JoinIdenticalVertices | aiProcess_ImproveCacheLocality);
  if (!scene) throw std::runtime_error("Cannot read the model " + path + ": " + importer.GetErrorString());
  Mesh mesh;
  for (const aiMesh* part : std::span(scene->mMeshes, scene->mNumMeshes)) {
    if (part->HasNormals() && part->HasTextureCoords(0)) append(*part, mesh);
  }
  if (mesh.indices.empty()) throw std::runtime_error("The model " + path + " has no textured triangles.");
  standOnOrigin(mesh);
  return mesh;
}

}  // namespace

std::string assetPath(const std::string& name) {
  std::string path = WEFT_ASSET_DIR "/" + name;
  if (access(path.c_str(), R_OK) != 0) {
    throw std::runtime_error("Cannot read " + path + ". Debian's package assimp-testmodels provides it.");
  }
  return path;
}

Model loadJeep() { return {loadMesh(assetPath("MS3D/jeep1.ms3d")), loadImage(assetPath("MS3D/jeep1.jpg"))}; }

}  // namespace sample
