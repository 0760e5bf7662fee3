// Triangle meshes, and textured models read from files.
#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include <cstdint>
#include <string>
#include <vector>

#include "common/image.h"

namespace sample {

struct Vertex {
  glm::vec3 position;
  glm::vec3 normal;
  glm::vec2 uv;  ///< (0, 0) is the texture's top left corner.
};

/// A triangle list in right-handed space with y up. Front faces run counter-clockwise.
struct Mesh {
  std::vector<Vertex> vertices;
  std::vector<uint32_t> indices;
};

struct Model {
  Mesh mesh;
  Image texture;
};

/// The path of a file in Assimp's collection of models. Throws, naming the package, when it is absent.
std::string assetPath(const std::string& name);

/// Psionic's jeep from that collection. It stands on the origin, and its longest side is 1.
Model loadJeep();

}  // namespace sample
