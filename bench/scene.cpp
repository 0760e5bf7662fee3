// Questions about a scene, and heavier copies of one.
#include "scene.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>

namespace weft::bench {
namespace {

using sample::Mesh;
using sample::Vertex;

const Stage* stageOf(const Pass& pass) {
  if (const auto* meshes = std::get_if<MeshPass>(&pass)) return &meshes->stage;
  const auto* overlay = std::get_if<OverlayPass>(&pass);
  return overlay ? &overlay->stage : nullptr;
}

Vertex mix(const Vertex& from, const Vertex& to, uint32_t step, uint32_t steps) {
  const float t = step == 0 ? 0 : static_cast<float>(step) / steps;
  return {glm::mix(from.position, to.position, t), glm::mix(from.normal, to.normal, t),
          glm::mix(from.uv, to.uv, t)};
}

/// Adds rows of similar triangles from corner `a` down. The one at the corner is a fan, which makes up the
/// count.
void cutTriangle(const Vertex& a, const Vertex& b, const Vertex& c, uint32_t pieces, Mesh& mesh) {
  const auto rows = static_cast<uint32_t>(std::sqrt(pieces));
  const uint32_t corner = mesh.vertices.size();
  for (uint32_t row = 0; row <= rows; ++row) {
    for (uint32_t i = 0; i <= row; ++i)
      mesh.vertices.push_back(mix(mix(a, b, row, rows), mix(a, c, row, rows), i, row));
  }
  for (uint32_t row = 1; row < rows; ++row) {
    for (uint32_t i = 0; i <= row; ++i) {
      const uint32_t above = corner + row * (row + 1) / 2 + i;
      const uint32_t below = above + row + 1;
      mesh.indices.insert(mesh.indices.end(), {above, below, below + 1});
      if (i < row) mesh.indices.insert(mesh.indices.end(), {above, below + 1, above + 1});
    }
  }
  const uint32_t blades = pieces - rows * rows + 1;
  uint32_t left = corner + 1;
  for (uint32_t blade = 1; blade < blades; ++blade) {
    const uint32_t right = mesh.vertices.size();
    mesh.vertices.push_back(mix(mesh.vertices[corner + 1], mesh.vertices[corner + 2], blade, blades));
    mesh.indices.insert(mesh.indices.end(), {corner, left, right});
    left = right;
  }
  mesh.indices.insert(mesh.indices.end(), {corner, left, corner + 2});
}

Mesh cutTriangles(const Mesh& mesh, uint32_t pieces) {
  Mesh finer;
  const auto vertex = [&](size_t i) { return mesh.vertices[mesh.indices[i]]; };
  for (size_t i = 0; i < mesh.indices.size(); i += 3)
    cutTriangle(vertex(i), vertex(i + 1), vertex(i + 2), pieces, finer);
  return finer;
}

template <typename Item>
void repeat(std::vector<Item>& items, uint32_t times) {
  const std::vector<Item> once = items;
  for (uint32_t i = 1; i < times; ++i) items.insert(items.end(), once.begin(), once.end());
}

void enlargeSurfaces(Scene& scene, float scale) {
  for (Texture& texture : scene.textures) {
    if (!texture.levels.empty()) continue;
    texture.width = std::lround(texture.width * scale);
    texture.height = std::lround(texture.height * scale);
  }
  for (Pass& pass : scene.passes) {
    if (auto* overlay = std::get_if<OverlayPass>(&pass)) {
      for (OverlayDraw& draw : overlay->draws) draw.scissor = glm::round(glm::vec4(draw.scissor) * scale);
    }
  }
}

}  // namespace

glm::uvec2 LinePass::groups(const Texture& surface) const {
  const uint32_t length = vertical ? surface.height : surface.width;
  return {(length + kLineGroup - 1) / kLineGroup, vertical ? surface.width : surface.height};
}

Usage Scene::usageOf(uint32_t texture) const {
  Usage usage{.sampled = !textures[texture].levels.empty()};
  for (const Material& material : materials)
    usage.sampled |= std::count(material.begin(), material.end(), texture) != 0;
  for (const Pass& pass : passes) {
    if (const Stage* stage = stageOf(pass))
      usage.drawnTo |= stage->color == texture || stage->depth == texture;
    if (const auto* line = std::get_if<LinePass>(&pass)) usage.computed |= line->target == texture;
  }
  return usage;
}

Scene scaled(const Scene& scene, Load load, float factor) {
  Scene heavier = scene;
  switch (load) {
    case Load::Triangles:
      for (Mesh& mesh : heavier.meshes) mesh = cutTriangles(mesh, factor);
      break;
    case Load::Draws:
      for (Pass& pass : heavier.passes) {
        if (auto* meshes = std::get_if<MeshPass>(&pass)) repeat(meshes->draws, factor);
        if (auto* overlay = std::get_if<OverlayPass>(&pass)) repeat(overlay->draws, factor);
      }
      break;
    case Load::Pixels: enlargeSurfaces(heavier, std::sqrt(factor)); break;
  }
  return heavier;
}

}  // namespace weft::bench
