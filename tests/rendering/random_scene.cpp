// Building the random scenes.
#include "rendering/random_scene.h"

#include <algorithm>
#include <cmath>

#include "rendering/formats.h"
#include "rendering/multisampled.h"
#include "rendering/random_state.h"

namespace weft::test {
namespace {

/// Flat depths are multiples of 1/kDepthLevels, further apart than any bias reaches.
constexpr uint32_t kDepthLevels = 32;

constexpr DXGI_FORMAT kColorFormats[] = {
    DXGI_FORMAT_R8G8B8A8_UNORM,      DXGI_FORMAT_R8G8B8A8_UNORM,     DXGI_FORMAT_B8G8R8A8_UNORM,
    DXGI_FORMAT_R8G8B8A8_UNORM_SRGB, DXGI_FORMAT_R10G10B10A2_UNORM,  DXGI_FORMAT_R16G16B16A16_FLOAT,
    DXGI_FORMAT_R32G32B32A32_FLOAT,  DXGI_FORMAT_R16G16B16A16_SNORM, DXGI_FORMAT_R8_UNORM,
    DXGI_FORMAT_R16G16_UNORM,        DXGI_FORMAT_R32G32B32_FLOAT};
constexpr DXGI_FORMAT kDepthFormats[] = {DXGI_FORMAT_D16_UNORM, DXGI_FORMAT_D24_UNORM_S8_UINT,
                                         DXGI_FORMAT_D32_FLOAT, DXGI_FORMAT_D32_FLOAT_S8X24_UINT};
constexpr D3D11_PRIMITIVE_TOPOLOGY kTopologies[] = {
    D3D11_PRIMITIVE_TOPOLOGY_POINTLIST,        D3D11_PRIMITIVE_TOPOLOGY_LINELIST,
    D3D11_PRIMITIVE_TOPOLOGY_LINESTRIP,        D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST,
    D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST,     D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP,
    D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP,    D3D11_PRIMITIVE_TOPOLOGY_LINELIST_ADJ,
    D3D11_PRIMITIVE_TOPOLOGY_LINESTRIP_ADJ,    D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST_ADJ,
    D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP_ADJ};

/// Blending may round each layer differently by one step of an 8-bit format, and a few such errors add up.
constexpr double kBlendedTolerance = 3 / 255.0;
/// A resolve may add its samples in any order.
constexpr double kSummedTolerance = 1e-6;
constexpr double kFlatDepthTolerance = 1.1 / 65535;
/// Filtering has eight bits of weight; interpolation alone is far closer.
constexpr double kFilteredTolerance = 1.5 / 255;
constexpr double kInterpolatedTolerance = 1e-3;
constexpr double kSlantedDepthTolerance = 2.1 / 65535;

/// Instances are moved by a multiple of w, which keeps z/w exact.
constexpr const char* kFlatVertexShader = R"(
  void main(float4 p : POSITION, float4 c : COLOR, uint instance : SV_InstanceID,
            out float4 position : SV_Position, out float4 color : COLOR) {
    position = p;
    position.x += p.w * (instance * 0.125);
    color = c;
  })";

/// The second target, if there is one, tells exactly which primitive came last, or how many came.
std::string flatPixelShader(bool counting, const std::string& outputs, const std::string& body) {
  return std::string(R"(
    Texture2D other;
    float4 tint;
    void main(float4 p : SV_Position, nointerpolation float4 c : COLOR, uint primitive : SV_PrimitiveID,
              bool front : SV_IsFrontFace, out float4 color : SV_Target0, out float mark : SV_Target1)") +
         outputs +
         ") { color = max(front ? c : c.yzwx, tint / 2); mark = " + (counting ? "1;" : "primitive + c.x;") +
         body + "}";
}

struct Surface {
  UINT width;
  UINT height;
  DXGI_FORMAT format;
  DXGI_FORMAT depthFormat;  ///< UNKNOWN if there is no depth target.
  Target color;
  Target marks;  ///< May be empty.
  DepthTarget depth;
  Target resolved;  ///< If the others are multisampled.
};

struct Material {
  D3D11_RASTERIZER_DESC rasterizer;
  D3D11_DEPTH_STENCIL_DESC depthStencil;
  D3D11_BLEND_DESC blend;
  ComPtr<ID3D11PixelShader> shader;
  UINT sampleMask = ~0U;
};

/// Draws flat primitives to two surfaces, each of which is the other's texture.
class FlatScene {
 public:
  FlatScene(Renderer& renderer, uint32_t seed, UINT samples = 1, bool exact = false)
      : renderer_(renderer),
        context_(renderer.context.Get()),
        random_(seed),
        samples_(samples),
        exact_(exact) {
    renderer_.useVertexShader(kFlatVertexShader,
                              {{"POSITION", 0, DXGI_FORMAT_R32G32B32A32_FLOAT, 0, 0},
                               {"COLOR", 0, DXGI_FORMAT_R32G32B32A32_FLOAT, 0, sizeof(Float4)}});
    counting_ = random_.oneIn(3);
    // The surfaces share formats, and the draws a few materials, as each new pipeline must be compiled.
    const DXGI_FORMAT format = random_.pick(kColorFormats);
    const DXGI_FORMAT depthFormat = random_.oneIn(6) ? DXGI_FORMAT_UNKNOWN : random_.pick(kDepthFormats);
    const bool marked = !random_.oneIn(3);
    for (Surface& surface : surfaces_) surface = makeSurface(format, depthFormat, marked);
    for (Material& material : materials_) material = makeMaterial(format);
    // The commonest state of all, under which an adapter may reorder the most work.
    materials_[0].rasterizer = noCulling();
    materials_[0].depthStencil = {TRUE, D3D11_DEPTH_WRITE_MASK_ALL, D3D11_COMPARISON_LESS_EQUAL};
    materials_[0].blend.RenderTarget[0] = CD3D11_BLEND_DESC(D3D11_DEFAULT).RenderTarget[0];
    tint_ = renderer_.makeBuffer(D3D11_BIND_CONSTANT_BUFFER, Float4());
    context_->PSSetConstantBuffers(0, 1, tint_.GetAddressOf());
    bind();
  }

  Random& random() { return random_; }

  void drawAnything() {
    useRandomState();
    if (exact_) return drawOnGrid(3 + random_.below(40));
    if (random_.oneIn(2))
      return drawFlatTriangles(1 + random_.below(60), random_.pick({0.02F, 0.2F, 0.2F, 2.0F}));
    const float scale = random_.pick({0.01F, 0.1F, 1.0F});
    std::vector<Vertex> vertices(1 + random_.below(40));
    for (size_t i = 0; i < vertices.size(); ++i)
      vertices[i] = wildVertex(vertices[i < 2 ? 0 : i - 1 - random_.below(2)], scale);
    drawAtOneDepth(vertices);
  }

  /// Each triangle has a depth of its own, and reaches at most `radius` from its centre in clip space.
  void drawFlatTriangles(uint32_t count, float radius) {
    useViewport(0, 1);
    std::vector<Vertex> vertices;
    for (uint32_t i = 0; i < count; ++i) {
      const Float4 centre = {random_.between(-1.1F, 1.1F), random_.between(-1.1F, 1.1F), depthLevel()};
      for (int corner = 0; corner < 3; ++corner) {
        const float w = random_.pick({0.5F, 1.0F, 4.0F});
        vertices.push_back({{(centre[0] + random_.between(-radius, radius)) * w,
                             (centre[1] + random_.between(-radius, radius)) * w, centre[2] * w, w},
                            random_.color()});
      }
    }
    renderer_.draw(vertices);
  }

  /// Every vertex is inside the target, on a sixteenth of a pixel, and at the same depth.
  void drawOnGrid(uint32_t count) {
    constexpr uint32_t kSteps = 16;
    const Surface& surface = current();
    renderer_.useViewport(
        {0, 0, static_cast<float>(surface.width), static_cast<float>(surface.height), 0, 1});
    const auto coordinate = [&](UINT size) {
      return static_cast<float>(2 * (1 + random_.below(kSteps * size - 1))) / (kSteps * size) - 1;
    };
    // Depths that are drawn, cleared and written by shaders may be rounded differently, so they never tie.
    const float depth = (random_.below(kDepthLevels) + 0.25F) / kDepthLevels;
    std::vector<Vertex> vertices(count);
    for (Vertex& vertex : vertices)
      vertex = {{coordinate(surface.width), coordinate(surface.height), depth, 1}, random_.color()};
    renderer_.draw(vertices, random_.pick({D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST,
                                           D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP}));
  }

  /// A long run of vertices, each near the one before.
  void drawWalk(uint32_t count) {
    std::vector<Vertex> vertices(count);
    Float4 position = {random_.between(-1, 1), random_.between(-1, 1), 0.5F, 1};
    for (Vertex& vertex : vertices) {
      for (size_t axis = 0; axis < 2; ++axis)
        position[axis] = std::clamp(position[axis] + random_.between(-0.03F, 0.03F), -1.1F, 1.1F);
      vertex = {position, random_.color()};
    }
    drawAtOneDepth(vertices);
  }

  void useRandomState() {
    if (random_.oneIn(2)) material_ = random_.below(materials_.size());
    const Material& material = materials_[material_];
    context_->UpdateSubresource(tint_.Get(), 0, nullptr, random_.color().data(), 0, 0);
    renderer_.useState(material.rasterizer);
    renderer_.useState(material.depthStencil, random_.below(4));
    renderer_.useState(material.blend, random_.color(), material.sampleMask);
    context_->PSSetShader(material.shader.Get(), nullptr, 0);
    const auto edge = [&](UINT size) { return static_cast<LONG>(random_.below(size)); };
    D3D11_RECT scissor = {edge(current().width) - 20, edge(current().height) - 20};
    scissor.right = scissor.left + edge(200);
    scissor.bottom = scissor.top + edge(200);
    context_->RSSetScissorRects(1, &scissor);
  }

  /// Does one thing that is not a draw.
  void interrupt() {
    switch (random_.below(6)) {
      case 0:
        return context_->ClearRenderTargetView(surfaces_[random_.below(2)].color.view.Get(),
                                               random_.color().data());
      case 1: return clearDepthStencil(current(), 1 + random_.below(3));
      case 2: return samples_ > 1 ? bind() : copyRegion();
      case 3: return context_->Flush();
      default: current_ ^= 1; return bind();
    }
  }

  /// Reads the surfaces back before later draws hide what they hold, and opens their depth buffers again.
  void record(std::vector<Outcome>& outcomes) {
    for (const Surface& surface : surfaces_) {
      outcomes.push_back({surface.format, readResolved(renderer_, surface.color), kBlendedTolerance});
      if (surface.marks.texture) {
        outcomes.push_back({DXGI_FORMAT_R32_FLOAT, readResolved(renderer_, surface.marks),
                            exact_ && samples_ > 1 ? kSummedTolerance : 0});
      }
      if (surface.depth.texture && samples_ == 1) {
        outcomes.push_back(
            {surface.depthFormat, renderer_.read(surface.depth.texture.Get()), kFlatDepthTolerance});
      }
      clearDepthStencil(surface, D3D11_CLEAR_DEPTH);
    }
  }

 private:
  Surface& current() { return surfaces_[current_]; }
  float depthLevel() { return static_cast<float>(random_.below(kDepthLevels + 1)) / kDepthLevels; }

  Surface makeSurface(DXGI_FORMAT format, DXGI_FORMAT depthFormat, bool marked) {
    Surface surface = {1 + random_.below(200), 1 + random_.below(150), format, depthFormat};
    const TargetShape shape = {surface.width, surface.height, samples_};
    surface.color = makeSampledTarget(renderer_, shape, format);
    if (marked) surface.marks = makeSampledTarget(renderer_, shape, DXGI_FORMAT_R32_FLOAT);
    if (depthFormat != DXGI_FORMAT_UNKNOWN)
      surface.depth = makeSampledDepthTarget(renderer_, shape, depthFormat);
    if (samples_ > 1) surface.resolved = renderer_.makeTarget(surface.width, surface.height, format);
    clearDepthStencil(surface, D3D11_CLEAR_DEPTH | D3D11_CLEAR_STENCIL);
    return surface;
  }

  Material makeMaterial(DXGI_FORMAT format) {
    Material material = {randomRasterizerState(random_), randomDepthStencilState(random_),
                         blending(D3D11_BLEND_ONE, D3D11_BLEND_ONE)};
    material.blend.IndependentBlendEnable = TRUE;
    const Number number = testFormat(format).number;
    material.blend.RenderTarget[0] = randomBlend(random_, number == Number::Unorm);
    material.blend.RenderTarget[1].BlendEnable = counting_;
    if (samples_ > 1) {
      material.rasterizer.MultisampleEnable = random_.oneIn(2);
      material.blend.AlphaToCoverageEnable = random_.oneIn(4);
      if (random_.oneIn(4)) material.sampleMask = random_.bits();
    }
    if (exact_) {
      material.rasterizer.FillMode = D3D11_FILL_SOLID;
      material.rasterizer.DepthBias = 0;
      material.blend.AlphaToCoverageEnable = FALSE;
      // Vulkan leaves blending into SNORM targets optional.
      if (number == Number::Snorm && onLavapipe()) material.blend.RenderTarget[0].BlendEnable = FALSE;
    }
    switch (random_.below(samples_ > 1 ? 11 : 8)) {
      case 0: return material;
      case 1:
        renderer_.usePixelShader(
            flatPixelShader(counting_, "", "if ((uint(p.x) + uint(p.y) / 3) % 3 == 0) discard;"));
        break;
      case 2:
        renderer_.usePixelShader(
            flatPixelShader(counting_, ", out float z : SV_Depth", "z = floor(c.y * 32) / 32;"));
        break;
      case 3:
      case 4:
        // Texels may differ between adapters by a rounding error, which must not decide coverage.
        material.blend.AlphaToCoverageEnable = FALSE;
        renderer_.usePixelShader(
            flatPixelShader(counting_, "", "color = (color + saturate(other.Load(int3(p.yx, 0)))) / 2;"));
        break;
      case 8:
        renderer_.usePixelShader(flatPixelShader(counting_,
                                                 ", uint covered : SV_Coverage, out uint kept : SV_Coverage",
                                                 "kept = covered ^ primitive; mark += covered;"));
        break;
      case 9:
        renderer_.usePixelShader(flatPixelShader(counting_, ", uint s : SV_SampleIndex",
                                                 "mark += s; if ((uint(p.x) + s) % 5 == 0) discard;"));
        break;
      default: renderer_.usePixelShader(flatPixelShader(counting_, "", "")); break;
    }
    context_->PSGetShader(&material.shader, nullptr, nullptr);
    return material;
  }

  void bind() {
    ID3D11RenderTargetView* views[] = {current().color.view.Get(), current().marks.view.Get()};
    context_->OMSetRenderTargets(2, views, current().depth.view.Get());
    const Surface& other = surfaces_[current_ ^ 1];
    if (samples_ > 1)
      context_->ResolveSubresource(other.resolved.texture.Get(), 0, other.color.texture.Get(), 0,
                                   other.format);
    context_->PSSetShaderResources(0, 1,
                                   (samples_ > 1 ? other.resolved : other.color).shaderView.GetAddressOf());
  }

  void clearDepthStencil(const Surface& surface, UINT flags) {
    float depth = random_.oneIn(2) ? 1 : depthLevel();
    if (exact_ && depth < 1) depth += 0.5F / kDepthLevels;
    if (surface.depth.view)
      context_->ClearDepthStencilView(surface.depth.view.Get(), flags, depth, random_.below(4));
  }

  void copyRegion() {
    const uint32_t from = random_.below(2);
    const Surface& source = surfaces_[from];
    const Surface& destination = surfaces_[from ^ 1];
    const UINT width = 1 + random_.below(std::min(source.width, destination.width));
    const UINT height = 1 + random_.below(std::min(source.height, destination.height));
    const D3D11_BOX box = {source.width - width, source.height - height, 0, source.width, source.height, 1};
    const UINT x = random_.below(destination.width - width + 1);
    context_->CopySubresourceRegion(destination.color.texture.Get(), 0, x, 0, 0, source.color.texture.Get(),
                                    0, &box);
  }

  void useViewport(float minDepth, float maxDepth) {
    D3D11_VIEWPORT viewport = {
        0, 0, static_cast<float>(current().width), static_cast<float>(current().height), minDepth, maxDepth};
    if (random_.oneIn(4)) {
      viewport = {random_.between(-50, 50),
                  random_.between(-50, 50),
                  random_.between(1, 300),
                  random_.between(1, 300),
                  minDepth,
                  maxDepth};
    }
    renderer_.useViewport(viewport);
  }

  Vertex wildVertex(const Vertex& neighbour, float scale) {
    Float4 position = {random_.between(-1.2F, 1.2F), random_.between(-1.2F, 1.2F), random_.between(0, 1), 1};
    const float w = random_.between(0.2F, 5);
    switch (random_.below(16)) {
      case 0: position[random_.below(2)] *= random_.pick({1e2F, 1e4F, 1e8F, 1e30F}); break;
      case 1: position[2] = random_.between(-2, 3); break;
      case 2: position[3] = random_.pick({-1.0F, -0.01F, 0.0F, 1e-6F}); break;
      case 3:
        if (random_.oneIn(3)) position[random_.below(4)] = random_.pick({NAN, INFINITY, -INFINITY});
        break;
      case 4:
      case 5:
        // On a pixel's centre, edge or corner, where the fill rules decide.
        position[0] = static_cast<float>(random_.below(2 * current().width)) / current().width - 1;
        position[1] = static_cast<float>(random_.below(2 * current().height)) / current().height - 1;
        return {position, random_.color()};
      case 6:
      case 7:
      case 8: break;
      default:
        for (size_t axis = 0; axis < 2; ++axis) {
          const float near = neighbour.position[axis] / neighbour.position[3];
          if (std::abs(near) < 2) position[axis] = near + position[axis] * scale;
        }
    }
    for (float& coordinate : position) coordinate *= w;
    return {position, random_.color()};
  }

  /// A viewport with no depth range gives every pixel the same depth, whatever the geometry.
  void drawAtOneDepth(const std::vector<Vertex>& vertices) {
    const float depth = depthLevel();
    useViewport(depth, depth);
    renderer_.useVertices(0, vertices, sizeof(Vertex));
    context_->IASetPrimitiveTopology(random_.pick(kTopologies));
    const UINT instances = random_.pick({1, 1, 3});
    if (random_.oneIn(2)) return context_->DrawInstanced(vertices.size(), instances, 0, 0);

    // Indices mostly advance, but repeat, cut, and at the end leave the buffer.
    const uint32_t cutInterval = random_.pick({8, 5000});
    std::vector<uint32_t> indices(vertices.size() + 1);
    for (uint32_t i = 0; i < indices.size(); ++i)
      indices[i] = random_.oneIn(cutInterval) ? ~0U : i + random_.below(3);
    if (indices.size() < UINT16_MAX - 3 && random_.oneIn(2)) {
      renderer_.useIndices(std::vector<uint16_t>(indices.begin(), indices.end()), DXGI_FORMAT_R16_UINT);
    } else {
      renderer_.useIndices(indices, DXGI_FORMAT_R32_UINT);
    }
    context_->DrawIndexedInstanced(indices.size() - 1, instances, 1, -1, 0);
  }

  Renderer& renderer_;
  ID3D11DeviceContext* context_;
  Random random_;
  UINT samples_;
  bool exact_;
  bool counting_ = false;
  std::array<Surface, 2> surfaces_;
  uint32_t current_ = 0;
  std::array<Material, 4> materials_;
  uint32_t material_ = 0;
  ComPtr<ID3D11Buffer> tint_;
};

/// Binds a full chain of a texture that changes slowly and wraps smoothly.
void useWaves(Renderer& renderer) {
  constexpr UINT kEdge = 64;
  constexpr float kTurn = 6.2831853F / kEdge;
  std::vector<uint8_t> texels;
  for (UINT i = 0; i < kEdge * kEdge; ++i) {
    const UINT x = i % kEdge;
    const UINT y = i / kEdge;
    for (const UINT phase : {x, y, x + y, x + 3 * y}) texels.push_back(128 + 120 * std::sin(kTurn * phase));
  }
  CD3D11_TEXTURE2D_DESC desc(DXGI_FORMAT_R8G8B8A8_UNORM, kEdge, kEdge, 1, 0,
                             D3D11_BIND_SHADER_RESOURCE | D3D11_BIND_RENDER_TARGET);
  desc.MiscFlags = D3D11_RESOURCE_MISC_GENERATE_MIPS;
  const auto texture = renderer.makeTexture(desc);
  renderer.context->UpdateSubresource(texture.Get(), 0, nullptr, texels.data(), 4 * kEdge, 0);
  renderer.context->GenerateMips(renderer.makeView(texture.Get()).Get());
  renderer.useTexture(texture.Get());
}

/// Triangles of all sizes but never thin, so that their gradients are well conditioned.
std::vector<Vertex> smoothTriangles(Random& random, uint32_t count) {
  std::vector<Vertex> vertices;
  for (uint32_t i = 0; i < count; ++i) {
    const Float4 centre = {random.between(-1, 1), random.between(-1, 1), random.between(0, 1),
                           random.between(0.5F, 8)};
    const float radius = random.pick({0.05F, 0.05F, 0.2F, 0.2F, 0.6F, 2.0F});
    const float start = random.between(0, 7);
    for (int corner = 0; corner < 3; ++corner) {
      const float angle = start + 2.1F * corner + random.between(-0.5F, 0.5F);
      const float w = centre[3] * (1 + radius * random.between(0, 1));
      const float z = centre[2] + radius * random.between(-0.5F, 0.5F);
      vertices.push_back(
          {{(centre[0] + radius * std::cos(angle)) * w, (centre[1] + radius * std::sin(angle)) * w, z * w, w},
           random.color()});
    }
  }
  return vertices;
}

/// Colours that run along points, lines and triangles, some of which reach behind the eye or leave the guard
/// band.
void drawClippedGradients(Renderer& renderer, Random& random, std::vector<Outcome>& outcomes) {
  renderer.useStandardPipeline();
  renderer.context->OMSetRenderTargets(1, renderer.target.view.GetAddressOf(), nullptr);
  renderer.useAddition();
  for (const D3D11_FILL_MODE fill : {D3D11_FILL_SOLID, D3D11_FILL_WIREFRAME}) {
    D3D11_RASTERIZER_DESC rasterizer = noCulling();
    rasterizer.FillMode = fill;
    renderer.useState(rasterizer);
    std::vector<Vertex> vertices(24);
    for (Vertex& vertex : vertices) {
      const float w = random.between(-1, 4);
      const float reach = random.pick({3.0F, 3.0F, 1000.0F});
      vertex = {{random.between(-reach, reach), random.between(-3, 3), w - 0.25F, w}, random.color()};
    }
    renderer.clear();
    renderer.draw(vertices);
    renderer.draw(vertices, D3D11_PRIMITIVE_TOPOLOGY_LINESTRIP);
    renderer.draw(vertices, D3D11_PRIMITIVE_TOPOLOGY_POINTLIST);
    outcomes.push_back({DXGI_FORMAT_R32G32B32A32_FLOAT, renderer.read(), kInterpolatedTolerance});
  }
}

std::vector<Outcome> drawMixed(FlatScene& scene) {
  std::vector<Outcome> outcomes;
  for (int step = 1; step <= 48; ++step) {
    if (scene.random().oneIn(4)) scene.interrupt();
    scene.drawAnything();
    if (step % 8 == 0) scene.record(outcomes);
  }
  return outcomes;
}

/// Triangles and their outlines, with colours from the centres, the centroids or the samples.
Outcome drawMultisampledGradients(Renderer& renderer, Random& random, UINT samples) {
  const UINT width = 60 + random.below(80);
  useSampledTarget(renderer, {width, 60 + random.below(20), samples});
  renderer.useStandardPipeline();
  renderer.useAddition();
  const std::string mode = random.pick({"", "centroid", "sample", "noperspective sample"});
  renderer.usePixelShader("float4 main(float4 p : SV_Position, " + mode +
                          " float4 c : COLOR) : SV_Target { return c; }");
  const std::vector<Vertex> triangles = smoothTriangles(random, 30);
  renderer.draw(triangles);
  D3D11_RASTERIZER_DESC outlines = noCulling();
  outlines.FillMode = D3D11_FILL_WIREFRAME;
  outlines.MultisampleEnable = TRUE;
  renderer.useState(outlines);
  renderer.draw(triangles);
  return {DXGI_FORMAT_R32G32B32A32_FLOAT, readResolved(renderer, renderer.target), kInterpolatedTolerance};
}

}  // namespace

std::vector<Outcome> drawMixedScene(Renderer& renderer, uint32_t seed) {
  FlatScene scene(renderer, seed);
  return drawMixed(scene);
}

std::vector<Outcome> drawExactScene(Renderer& renderer, uint32_t seed) {
  FlatScene scene(renderer, seed, 1, true);
  return drawMixed(scene);
}

std::vector<Outcome> drawExactMultisampledScene(Renderer& renderer, uint32_t seed) {
  FlatScene scene(renderer, seed, 4, true);
  return drawMixed(scene);
}

std::vector<Outcome> drawMultisampledScene(Renderer& renderer, uint32_t seed) {
  const UINT samples = 2U << seed % 3;
  FlatScene scene(renderer, seed, samples);
  std::vector<Outcome> outcomes = drawMixed(scene);
  outcomes.push_back(drawMultisampledGradients(renderer, scene.random(), samples));
  return outcomes;
}

std::vector<Outcome> drawCrowdedScene(Renderer& renderer, uint32_t seed) {
  FlatScene scene(renderer, seed);
  scene.useRandomState();
  std::vector<Outcome> outcomes;
  const bool manyDraws = seed % 2 == 0;
  for (int step = 0; step < (manyDraws ? 6000 : 2); ++step) {
    scene.drawFlatTriangles(manyDraws ? 2 : 70000, 0.02F);
    scene.useRandomState();
    scene.drawWalk(manyDraws ? 6 : 40000);
    scene.useRandomState();
  }
  scene.record(outcomes);
  return outcomes;
}

std::vector<Outcome> drawSmoothScene(Renderer& renderer, uint32_t seed) {
  Random random(seed);
  const UINT width = 60 + random.below(140);
  renderer.useTarget(width, 60 + random.below(90));
  renderer.useStandardPipeline();
  useWaves(renderer);
  D3D11_SAMPLER_DESC sampler =
      sampling(random.pick({D3D11_FILTER_MIN_MAG_MIP_LINEAR, D3D11_FILTER_ANISOTROPIC}),
               random.fromTo(D3D11_TEXTURE_ADDRESS_WRAP, D3D11_TEXTURE_ADDRESS_CLAMP));
  sampler.MaxAnisotropy = 1 + random.below(16);
  renderer.useSampler(sampler);
  renderer.usePixelShader(
      std::string("Texture2D t; SamplerState s; float4 main(float4 p : SV_Position, ") +
      random.pick({"", "noperspective"}) +
      " float4 c : COLOR) : SV_Target { return float4(c.zw * 10, t.Sample(s, c.xy).xy); }");
  const std::vector<Vertex> triangles = smoothTriangles(random, 60);
  renderer.draw(triangles);
  std::vector<Outcome> outcomes = {{DXGI_FORMAT_R32G32B32A32_FLOAT, renderer.read(), kFilteredTolerance}};

  // Where surfaces cross, adapters may pick either colour, but the depth that remains is nearly the same.
  const DXGI_FORMAT depthFormat = random.pick(kDepthFormats);
  renderer.useDepthTarget(depthFormat);
  CD3D11_DEPTH_STENCIL_DESC depth(D3D11_DEFAULT);
  depth.DepthFunc =
      random.pick({D3D11_COMPARISON_LESS, D3D11_COMPARISON_LESS_EQUAL, D3D11_COMPARISON_GREATER});
  renderer.useState(depth);
  renderer.context->ClearDepthStencilView(renderer.depthTarget.view.Get(), D3D11_CLEAR_DEPTH,
                                          depth.DepthFunc == D3D11_COMPARISON_GREATER ? 0 : 1, 0);
  D3D11_RASTERIZER_DESC rasterizer = noCulling();
  rasterizer.SlopeScaledDepthBias = random.pick({0.0F, 1.5F, -1.5F});
  rasterizer.DepthClipEnable = random.oneIn(2);
  renderer.useState(rasterizer);
  renderer.draw(triangles);
  outcomes.push_back(
      {depthFormat, renderer.read(renderer.depthTarget.texture.Get()), kSlantedDepthTolerance});
  drawClippedGradients(renderer, random, outcomes);
  return outcomes;
}

}  // namespace weft::test
