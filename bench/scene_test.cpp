// Heavier copies of scenes, and what passes do with textures.
#include <gtest/gtest.h>

#include "scene_parts.h"

namespace weft::bench {
namespace {

Scene oneSquare() {
  Scene scene{
      .meshes = {square(1)}, .textures = {{TextureFormat::Rgba8, 1, 1, 1, {MipLevel{}}}}, .materials = {{0}}};
  addOpaquePass(scene, "unlit", {Draw{}});
  return scene;
}

TEST(Scaled, CutTrianglesFaceTheSameWayAndCoverTheSameArea) {
  for (uint32_t pieces = 1; pieces <= 17; ++pieces) {
    const Mesh mesh = scaled(oneSquare(), Load::Triangles, pieces).meshes[0];
    ASSERT_EQ(mesh.indices.size(), 6 * pieces);
    const auto corner = [&](size_t i) { return mesh.vertices.at(mesh.indices[i]).position; };
    float total = 0;
    for (size_t i = 0; i < mesh.indices.size(); i += 3) {
      const float area = glm::cross(corner(i + 1) - corner(i), corner(i + 2) - corner(i)).z / 2;
      EXPECT_GT(area, 0);
      total += area;
    }
    EXPECT_NEAR(total, 4, 1e-5) << pieces << " pieces";
  }
}

TEST(Scaled, DrawsAreRepeated) {
  EXPECT_EQ(std::get<MeshPass>(scaled(oneSquare(), Load::Draws, 10).passes[0]).draws.size(), 10U);
}

TEST(Scaled, OnlySurfacesChangeSize) {
  const Scene scene = scaled(oneSquare(), Load::Pixels, 0.01F);
  EXPECT_EQ(scene.width(), 192U);
  EXPECT_EQ(scene.height(), 108U);
  EXPECT_EQ(scene.textures[0].width, 1U);
}

}  // namespace
}  // namespace weft::bench
