// Scenes of several passes, or with other formats and states than the plainest.
#include "scene_frames.h"

#include "scene_parts.h"
#include "textures.h"

namespace weft::bench {
namespace {

constexpr float kYardReach = 16;

/// Jeeps, crates and balls on cobbles, drawn in that order and the ground last.
std::vector<Draw> addYard(Scene& scene, TextureFormat format = TextureFormat::Rgba8) {
  const auto materialOf = [&](const sample::Image& image) {
    return addMaterial(scene, {addTexture(scene, withMips(image, format))});
  };
  sample::Model model = sample::loadJeep();
  const Draw jeep{addMesh(scene, std::move(model.mesh)), materialOf(model.texture)};
  const Draw crate{addMesh(scene, cube()), materialOf(loadPhoto(Photo::Planks, 256, 256))};
  const Draw ball{addMesh(scene, sphere(32, 16)), materialOf(loadPhoto(Photo::Earth, 512, 256))};
  const Draw floor{addMesh(scene, square(6)), materialOf(loadPhoto(Photo::Cobbles, 512, 512))};

  Random random;
  std::vector<Draw> draws;
  const auto scatter = [&](const Draw& kind, uint32_t count, float smallest, float largest, float lift) {
    for (uint32_t i = 0; i < count; ++i) {
      const float size = random.between(smallest, largest);
      const vec3 position = random.between(vec3(-12, size * lift, -12), vec3(12, size * lift, 12));
      const mat4 world = place(position, size, random.between(0, kTurn));
      draws.push_back({kind.mesh, kind.material, {world, vec4(random.between(vec3(0.9F), vec3(1.4F)), 1)}});
    }
  };
  scatter(jeep, 14, 2.5F, 3.5F, 0);
  scatter(crate, 60, 0.2F, 0.7F, 1);
  scatter(ball, 30, 0.25F, 0.8F, 1);
  draws.push_back({floor.mesh, floor.material, {ground(0, kYardReach)}});
  return draws;
}

/// Adds a pass that fills `target` from the textures of `sources`.
void addScreenPass(Scene& scene, const std::string& shader, Material sources, uint32_t target,
                   vec4 parameters) {
  const Draw draw{addMesh(scene, square(1)), addMaterial(scene, std::move(sources)), {.tint = parameters}};
  scene.passes.emplace_back(MeshPass{{.shader = shader, .color = target, .clears = false}, {draw}});
}

/// Squares at all angles in a ball of radius 1.
Mesh bush(uint32_t sprays, Random& random) {
  const Mesh spray = square(1);
  Mesh mesh;
  for (uint32_t i = 0; i < sprays; ++i) {
    const vec3 direction = glm::normalize(random.between(vec3(-1), vec3(1)));
    const vec3 centre = direction * random.between(0.3F, 1);
    const float angle = random.between(0, kTurn);
    const mat4 world = place(centre, 0.3F, angle, random.between(vec3(-1), vec3(1)));
    for (const uint32_t index : spray.indices) mesh.indices.push_back(mesh.vertices.size() + index);
    for (const Vertex& corner : spray.vertices) {
      mesh.vertices.push_back({world * vec4(corner.position, 1), world * vec4(corner.normal, 0), corner.uv});
    }
  }
  return mesh;
}

}  // namespace

Scene shadowScene() {
  constexpr uint32_t kMapEdge = 2048;  // As in shaders/shadowed.hlsl.
  constexpr float kReach = 1.45F * kYardReach;
  Scene scene{.constants = view({-9, 7, 13}, {-1, 0, 3})};
  scene.constants.lightViewProjection = glm::orthoRH_ZO(-kReach, kReach, -kReach, kReach, 0.0F, 50.0F) *
                                        glm::lookAtRH(vec3(scene.constants.lightPositions[0]), vec3(0), kUp);
  const std::vector<Draw> draws = addYard(scene);
  const uint32_t map = addTexture(scene, {TextureFormat::Depth32Float, kMapEdge, kMapEdge});
  for (Material& material : scene.materials) material.push_back(map);
  scene.passes.emplace_back(MeshPass{{.shader = "caster", .depth = map}, draws});
  addOpaquePass(scene, "shadowed", draws);
  return scene;
}

Scene bloomScene() {
  Scene scene{.clearColor = {0.02F, 0.03F, 0.06F, 1}, .constants = view({11, 3.5F, 12}, {2, 0, 2})};
  std::vector<Draw> draws = addYard(scene);
  for (size_t i = 0; i < draws.size(); ++i) draws[i].constants.tint *= vec4(vec3(i % 6 == 5 ? 12 : 0.5F), 1);
  const uint32_t radiance = addSurface(scene, TextureFormat::Rgba16Float);
  scene.passes.emplace_back(
      MeshPass{{"lit", radiance, addSurface(scene, TextureFormat::Depth32Float)}, draws});

  uint32_t glow = addSurface(scene, TextureFormat::Rg11B10Float, 2);
  addScreenPass(scene, "bright", {radiance}, glow, vec4(1));
  Material layers = {radiance};
  for (const uint32_t reduction : {2, 4, 8}) {
    const vec2 step = 1.5F * reduction / vec2(kWidth, kHeight);
    for (const vec2 direction : {vec2(1, 0), vec2(0, 1)}) {
      const uint32_t blurred = addSurface(scene, TextureFormat::Rg11B10Float, reduction);
      addScreenPass(scene, "blur", {glow}, blurred, vec4(step * direction, 0, 0));
      glow = blurred;
    }
    layers.push_back(glow);
  }
  addScreenPass(scene, "tonemap", layers, addPicture(scene), {0.3F, 0.3F, 0.4F, 0.6F});
  return scene;
}

Scene multisampleScene() {
  constexpr uint32_t kSamples = 4;
  Scene scene{.constants = view({3, 9, -17}, {0, 0, -3})};
  const uint32_t color = addSurface(scene, TextureFormat::Rgba8, 1, kSamples);
  const uint32_t depth = addSurface(scene, TextureFormat::Depth32Float, 1, kSamples);
  scene.passes = {MeshPass{{"lit", color, depth}, addYard(scene)}, ResolvePass{color, addPicture(scene)}};
  return scene;
}

Scene srgbScene() {
  Scene scene{.constants = view({-13, 4, -9}, {-3, 0, -2})};
  const uint32_t picture = addPicture(scene, TextureFormat::Rgba8Srgb);
  const uint32_t depth = addSurface(scene, TextureFormat::Depth32Float);
  scene.passes.emplace_back(MeshPass{{"lit", picture, depth}, addYard(scene, TextureFormat::Rgba8Srgb)});
  MeshPass panes{
      {.shader = "pane", .color = picture, .depth = depth, .clears = false, .blends = true, .culls = false}};
  const uint32_t mesh = addMesh(scene, square(1));
  const uint32_t silk = addMaterial(
      scene, {addTexture(scene, withMips(loadPhoto(Photo::Silk, 600, 400), TextureFormat::Rgba8Srgb))});
  for (const vec3 position : {vec3(0, 2, 4), vec3(-2, 2, -6), vec3(-6, 2, -1)}) {
    panes.draws.push_back({mesh, silk, {place(position, 2, 1 + 0.1F * position.z), {0.7F, 0.9F, 1, 0.45F}}});
  }
  scene.passes.emplace_back(panes);
  return scene;
}

Scene bc7Scene() {
  Scene scene{.constants = view({12, 12, 5}, {3, 0, 1})};
  addOpaquePass(scene, "lit", addYard(scene, TextureFormat::Bc7));
  return scene;
}

Scene foliageScene() {
  constexpr uint32_t kBushes = 60;
  constexpr uint32_t kSprays = 100;
  Scene scene{.clearColor = {0.55F, 0.65F, 0.75F, 1}, .constants = view({0, 3, 14}, {0, 1.2F, 0})};
  Random random;
  scene.meshes = {square(24), bush(kSprays, random), bush(kSprays, random)};
  scene.textures = {withMips(loadPhoto(Photo::Gravel, 512, 512)), withMips(leaves(256))};
  scene.materials = {{0}, {1}};
  addOpaquePass(scene, "lit", {{.constants = {ground(0, 60)}}});
  const auto depth = std::get<MeshPass>(scene.passes[0]).stage.depth;
  MeshPass pass{
      {.shader = "leaves", .color = scene.picture, .depth = depth, .clears = false, .culls = false}};
  for (uint32_t i = 0; i < kBushes; ++i) {
    const float size = random.between(1.0F, 2.2F);
    const vec3 position = random.between(vec3(-14, size, -20), vec3(14, size, 8));
    const mat4 world = place(position, size, random.between(0, kTurn));
    pass.draws.push_back({1 + i % 2, 1, {world, vec4(random.between(vec3(0.7F), vec3(1.2F)), 1)}});
  }
  scene.passes.emplace_back(pass);
  return scene;
}

Scene computeScene() {
  Scene scene;
  const uint32_t photo = addTexture(scene, withoutMips(loadPhoto(Photo::Earth, kWidth, kHeight)));
  const uint32_t halfway = addSurface(scene, TextureFormat::Rgba16Float);
  scene.passes = {LinePass{"lineblur", addMaterial(scene, {photo}), halfway, false},
                  LinePass{"lineblur", addMaterial(scene, {halfway}), addPicture(scene), true}};
  return scene;
}

}  // namespace weft::bench
