// The list of scenes, and those of one pass, which each load one part of the pipeline.
#include "scene_frames.h"
#include "scene_parts.h"
#include "textures.h"

namespace weft::bench {
namespace {

Scene layers() {
  constexpr uint32_t kLayers = 8;
  constexpr uint32_t kEdge = 1024;
  Scene scene{.filter = Filter::Bilinear};
  scene.meshes = {square(1)};
  scene.textures = {withoutMips(mosaic(kEdge)), withoutMips(loadPhoto(Photo::Earth, kEdge, kEdge)),
                    withoutMips(loadPhoto(Photo::Silk, kEdge, kEdge)),
                    withoutMips(loadPhoto(Photo::Planks, kEdge, kEdge))};
  scene.materials = {{0}, {1}, {2}, {3}};
  MeshPass pass{{.shader = "layers", .color = addPicture(scene), .blends = true}};
  for (uint32_t layer = 0; layer < kLayers; ++layer) {
    // Here `world` maps the screen to the texture: every layer has its own angle, and about a texel a pixel.
    const float texelsPerPixel = 0.6F + 0.1F * layer;
    const mat4 toTexture = glm::scale(place(vec3(0.13F * layer), texelsPerPixel, 0.3F * layer, {0, 0, 1}),
                                      vec3(kWidth, kHeight, 0) / float{kEdge});
    const auto material = static_cast<uint32_t>(layer % scene.materials.size());
    pass.draws.push_back({.material = material, .constants = {toTexture, {1, 1, 1, 0.4F}}});
  }
  scene.passes = {pass};
  return scene;
}

Scene horizon(Filter filter, TextureFormat format) {
  constexpr float kReach = 400;
  constexpr float kTextureSpan = 4;
  Scene scene{.filter = filter, .constants = view({0, 0, 0}, {0.35F, 0, -1}, 2 * kReach)};
  // Neither API fixes the taps or the weights of an anisotropic filter.
  if (filter == Filter::Anisotropic) scene.requiredPsnr = 35;
  scene.meshes = {square(2 * kReach / kTextureSpan)};
  scene.textures = {withMips(mosaic(2048), format)};
  scene.materials = {{0}};
  addOpaquePass(
      scene, "unlit",
      {{.constants = {ground(-1, kReach)}}, {.constants = {place(kUp, kReach, kTurn / 4, {1, 0, 0})}}});
  return scene;
}

Scene triangles() {
  Scene scene{.constants = view({0, -0.25F, 2.1F}, {0, 0, 0})};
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
  addOpaquePass(scene, "lit", {Draw{}});
  return scene;
}

Scene spheres() {
  constexpr uint32_t kSpheres = 100;
  Scene scene{.constants = view({0, 0, 12}, {0, 0, 0})};
  scene.meshes = {sphere(48, 24)};
  scene.textures = {withMips(loadPhoto(Photo::Concrete, 1024, 512)),
                    withMips(normalMap(loadPhoto(Photo::Cobbles, 1024, 512))),
                    withMips(loadPhoto(Photo::Planks, 1024, 512))};
  scene.materials = {{0, 1, 2}};
  Random random;
  std::vector<Draw> draws;
  for (uint32_t i = 0; i < kSpheres; ++i) {
    const vec3 centre = random.between({-10, -5.5F, -4}, {10, 5.5F, 2});
    const float radius = random.between(1.0F, 1.7F);
    const mat4 world = place(centre, radius, random.between(0, kTurn));
    draws.push_back({.constants = {world, vec4(random.between(vec3(0.3F), vec3(1)), 1)}});
  }
  addOpaquePass(scene, "mapped", std::move(draws));
  return scene;
}

Scene smallDraws() {
  constexpr uint32_t kColumns = 125;
  constexpr uint32_t kRows = 80;
  Scene scene{.constants = view({0, 0, 12}, {0, 0, 0})};
  scene.meshes = {cube()};
  scene.textures = {withMips(loadPhoto(Photo::Planks, 256, 256))};
  scene.materials = {{0}};
  Random random;
  std::vector<Draw> draws;
  for (uint32_t row = 0; row < kRows; ++row) {
    for (uint32_t column = 0; column < kColumns; ++column) {
      const vec2 centre =
          ((vec2(column, row) + 0.5F) / vec2(kColumns, kRows) - 0.5F) * vec2(kAspect, 1) * 11.0F;
      const vec3 axis = random.between(vec3(0.1F), vec3(1));
      const mat4 world = place(vec3(centre, 0), 0.045F, random.between(0, kTurn), axis);
      draws.push_back({.constants = {world, vec4(random.between(vec3(0.5F), vec3(1.5F)), 1)}});
    }
  }
  addOpaquePass(scene, "lit", std::move(draws));
  return scene;
}

Scene model() {
  sample::Model jeep = sample::loadJeep();
  Scene scene{.constants = view({0, 2.3F, 4.4F}, {0, 0.45F, 0})};
  scene.meshes = {std::move(jeep.mesh)};
  scene.textures = {withMips(jeep.texture)};
  scene.materials = {{0}};
  addOpaquePass(scene, "lit", {{.constants = {place({0, 0, 0}, 5, 0.35F * kTurn), vec4(vec3(1.5F), 1)}}});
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
      {"shadows", "a yard under a 2048x2048 shadow map, with nine comparisons a pixel", shadowScene},
      {"bloom", "an RGBA16F scene, a bright pass, six R11G11B10 blurs at three sizes, tone mapping",
       bloomScene},
      {"msaa", "the yard with four samples a pixel, and a resolve", multisampleScene},
      {"srgb", "the yard from sRGB textures to an sRGB target, behind blended panes", srgbScene},
      {"bc7", "the yard from BC7 textures", bc7Scene},
      {"foliage", "six thousand two-sided, alpha-tested sprays of leaves", foliageScene},
      {"imgui", "six windows of Dear ImGui: scissors, 16-bit indices, dynamic buffers, blending", imguiScene},
      {"compute", "a 15-tap blur in two dispatches, through group-shared memory", computeScene},
  };
  return recipes;
}

}  // namespace weft::bench
