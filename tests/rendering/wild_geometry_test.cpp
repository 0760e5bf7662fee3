// Seeded primitives at their worst: NaN, infinite, denormal and huge positions, distances, depths and
// tessellation factors, under extreme viewports, scissors, biases and indices.
#include <algorithm>
#include <cfloat>
#include <cmath>

#include "rendering/geometry_stages.h"
#include "support/fixture.h"
#include "support/random.h"

namespace weft::test {
namespace {

/// Two tiles each way, the second of them partial.
constexpr UINT kWidth = 70, kHeight = 67;
/// The view has the middle two slices.
constexpr UINT kSlices = 4, kFirstSlice = 1, kViewedSlices = 2;
constexpr UINT kViewports = 3;

/// §15.16.1 promises nothing for larger coordinates.
constexpr float kLargestStable = FLT_MAX / 16;

/// A primitive's mark is its number, and then 1 if the specification discards it.
using Mark = std::array<float, 2>;

struct WildVertex {
  Float4 position = {};
  Mark mark = {};
  float clip = 1;
  float cull = 1;
  std::array<uint32_t, 2> route = {};  ///< The viewport and the layer.
};

const std::string kShaders = R"(
  struct Marked {
    float4 position : SV_Position;
    nointerpolation float2 mark : MARK;
  #ifdef DISTANCES
    float clip : SV_ClipDistance;
    float cull : SV_CullDistance;
  #endif
  };
  struct Shaded { Marked marked; uint2 route : ROUTE; };
  struct Routed { Marked marked; uint viewport : SV_ViewportArrayIndex; uint layer : SV_RenderTargetArrayIndex; };
  Shaded shade(float4 position : POSITION, float4 data : DATA, uint2 route : ROUTE) {
    Shaded vertex;
    vertex.marked.position = position;
    vertex.marked.mark = data.xy;
  #ifdef DISTANCES
    vertex.marked.clip = data.z;
    vertex.marked.cull = data.w;
  #endif
    vertex.route = route;
    return vertex;
  }
)";

struct WildDraw {
  UINT corners = 3;
  UINT samples = 1;
  bool distances = false;
  bool routed = false;
  bool blends = true;
  D3D11_RASTERIZER_DESC rasterizer = noCulling();
  std::vector<D3D11_VIEWPORT> viewports = {{0, 0, kWidth, kHeight, 0.25F, 0.75F}};
  std::vector<D3D11_RECT> scissors;
  std::vector<WildVertex> vertices;

  /// §15.7
  bool mayTouch(UINT slice, LONG x, LONG y) const {
    if (slice - kFirstSlice >= (routed ? kViewedSlices : 1)) return false;
    for (size_t i = 0; i < (routed ? viewports.size() : 1); ++i) {
      const D3D11_VIEWPORT& v = viewports[i];
      const bool inViewport = x >= std::floor(v.TopLeftX) && x < std::floor(v.TopLeftX + v.Width) &&
                              y >= std::floor(v.TopLeftY) && y < std::floor(v.TopLeftY + v.Height);
      if (!inViewport) continue;
      if (!rasterizer.ScissorEnable) return true;
      const D3D11_RECT& s = scissors[i];
      if (x >= s.left && x < s.right && y >= s.top && y < s.bottom) return true;
    }
    return false;
  }
};

/// Every slice of the targets, one after another. They start as zeros, at depth 1.
struct Drawn {
  std::vector<Mark> marks;
  std::vector<float> depths;  ///< Empty if there are several samples.
};

void useShaders(Renderer& renderer, const WildDraw& draw) {
  const std::string common = (draw.distances ? "#define DISTANCES\n" : "") + kShaders;
  renderer.useVertexShader(common + R"(
    Shaded main(float4 p : POSITION, float4 data : DATA, uint2 route : ROUTE) { return shade(p, data, route); })",
                           {{"POSITION", 0, DXGI_FORMAT_R32G32B32A32_FLOAT},
                            {"DATA", 0, DXGI_FORMAT_R32G32B32A32_FLOAT, 0, offsetof(WildVertex, mark)},
                            {"ROUTE", 0, DXGI_FORMAT_R32G32_UINT, 0, offsetof(WildVertex, route)}});
  renderer.usePixelShader(common + "float2 main(Marked pixel) : SV_Target { return pixel.mark; }");
  renderer.context->GSSetShader(nullptr, nullptr, 0);
  if (!draw.routed) return;
  constexpr const char* kSignatures[] = {"point Shaded v[1], inout PointStream",
                                         "line Shaded v[2], inout LineStream",
                                         "triangle Shaded v[3], inout TriangleStream"};
  useGeometryShader(renderer, common + "[maxvertexcount(3)] void main(" + kSignatures[draw.corners - 1] +
                                  "<Routed> stream) { for (int i = 0; i < " + std::to_string(draw.corners) +
                                  "; ++i) { Routed r = {v[i].marked, v[i].route}; stream.Append(r); } }");
}

Drawn render(Renderer& renderer, const WildDraw& draw) {
  ID3D11Device& device = *renderer.device.Get();
  ID3D11DeviceContext& context = *renderer.context.Get();
  const bool multisampled = draw.samples > 1;
  const auto makeTexture = [&](DXGI_FORMAT format, UINT bindFlags, UINT samples) {
    return renderer.makeTexture(CD3D11_TEXTURE2D_DESC(format, kWidth, kHeight, kSlices, 1, bindFlags,
                                                      D3D11_USAGE_DEFAULT, 0, samples));
  };
  const auto colors = makeTexture(DXGI_FORMAT_R32G32_FLOAT, D3D11_BIND_RENDER_TARGET, draw.samples);
  const auto depths = makeTexture(DXGI_FORMAT_D32_FLOAT, D3D11_BIND_DEPTH_STENCIL, draw.samples);
  ComPtr<ID3D11RenderTargetView> colorView;
  ComPtr<ID3D11DepthStencilView> depthView;
  const auto makeViews = [&](UINT first, UINT count) {
    const CD3D11_RENDER_TARGET_VIEW_DESC color(
        multisampled ? D3D11_RTV_DIMENSION_TEXTURE2DMSARRAY : D3D11_RTV_DIMENSION_TEXTURE2DARRAY,
        DXGI_FORMAT_UNKNOWN, 0, first, count);
    const CD3D11_DEPTH_STENCIL_VIEW_DESC depth(
        multisampled ? D3D11_DSV_DIMENSION_TEXTURE2DMSARRAY : D3D11_DSV_DIMENSION_TEXTURE2DARRAY,
        DXGI_FORMAT_UNKNOWN, 0, first, count);
    check(device.CreateRenderTargetView(colors.Get(), &color, &colorView));
    check(device.CreateDepthStencilView(depths.Get(), &depth, &depthView));
  };
  makeViews(0, kSlices);
  context.ClearRenderTargetView(colorView.Get(), Float4().data());
  context.ClearDepthStencilView(depthView.Get(), D3D11_CLEAR_DEPTH, 1, 0);
  makeViews(kFirstSlice, kViewedSlices);
  context.OMSetRenderTargets(1, colorView.GetAddressOf(), depthView.Get());

  useShaders(renderer, draw);
  renderer.useState(draw.rasterizer);
  renderer.useState(D3D11_DEPTH_STENCIL_DESC{TRUE, D3D11_DEPTH_WRITE_MASK_ALL, D3D11_COMPARISON_ALWAYS});
  draw.blends ? renderer.useAddition() : context.OMSetBlendState(nullptr, nullptr, ~0U);
  context.RSSetViewports(draw.viewports.size(), draw.viewports.data());
  context.RSSetScissorRects(draw.scissors.size(), draw.scissors.data());
  constexpr D3D11_PRIMITIVE_TOPOLOGY kLists[] = {D3D11_PRIMITIVE_TOPOLOGY_POINTLIST,
                                                 D3D11_PRIMITIVE_TOPOLOGY_LINELIST,
                                                 D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST};
  context.IASetPrimitiveTopology(kLists[draw.corners - 1]);
  renderer.useVertices(0, draw.vertices, sizeof(WildVertex));
  context.Draw(draw.vertices.size(), 0);

  const auto resolved = multisampled ? makeTexture(DXGI_FORMAT_R32G32_FLOAT, 0, 1) : colors;
  Drawn drawn;
  const auto append = [](auto& all, const auto& more) { all.insert(all.end(), more.begin(), more.end()); };
  for (UINT slice = 0; slice < kSlices; ++slice) {
    if (multisampled)
      context.ResolveSubresource(resolved.Get(), slice, colors.Get(), slice, DXGI_FORMAT_R32G32_FLOAT);
    append(drawn.marks, renderer.read(resolved.Get(), slice).all<Mark>());
    if (!multisampled) append(drawn.depths, renderer.read(depths.Get(), slice).all<float>());
  }
  return drawn;
}

std::string placeOf(size_t pixel) {
  return "(" + std::to_string(pixel % kWidth) + ", " + std::to_string(pixel / kWidth % kHeight) +
         ") of slice " + std::to_string(pixel / kWidth / kHeight);
}

testing::AssertionResult haveTheSameMarks(const Drawn& actual, const Drawn& expected) {
  const auto [got, wanted] = std::ranges::mismatch(actual.marks, expected.marks);
  if (got == actual.marks.end()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << placeOf(got - actual.marks.begin()) << " is " << (*got)[0] << ", not "
                                     << (*wanted)[0];
}

testing::AssertionResult obeysTheRules(const WildDraw& draw, const Drawn& drawn) {
  for (size_t pixel = 0; pixel < drawn.marks.size(); ++pixel) {
    const auto [number, discarded] = drawn.marks[pixel];
    const auto failure = [&](const char* what) {
      return testing::AssertionFailure() << placeOf(pixel) << what;
    };
    if (discarded != 0) return failure(" shows a primitive that must be discarded");
    if (number != 0 && !draw.mayTouch(pixel / kWidth / kHeight, pixel % kWidth, pixel / kWidth % kHeight))
      return failure(" is outside the view, the viewports or the scissors");
    if (drawn.depths.empty()) continue;
    const float depth = drawn.depths[pixel];
    if (number == 0 ? depth != 1 : !(depth >= 0.25F && depth <= 0.75F))
      return failure(" has a wrong depth: ") << depth;
  }
  return testing::AssertionSuccess();
}

float flushed(float value) { return std::abs(value) < FLT_MIN ? 0 : value; }

Float4 tamePosition(Random& random) {
  return {random.between(-1.2F, 1.2F), random.between(-1.2F, 1.2F), random.between(0, 1), 1};
}

float anyMagnitude(Random& random) {
  const int exponent = static_cast<int>(random.below(250)) - 130;
  return std::ldexp(random.between(-1, 1), exponent);
}

Float4 wildPosition(Random& random) {
  Float4 position = tamePosition(random);
  const uint32_t axis = random.below(4);
  switch (random.below(8)) {
    case 0: position[axis] = random.wildFloat(); break;
    case 1: position[axis] = anyMagnitude(random); break;
    case 2: position[axis] *= random.pick({-1.0F, 100.0F, 600.0F, 1e5F}); break;
    case 3: {
      const float scale = std::abs(anyMagnitude(random));
      for (float& coordinate : position) coordinate *= scale;
      break;
    }
    case 4:
      for (float& coordinate : position)
        coordinate = random.oneIn(4) ? random.wildFloat() : anyMagnitude(random);
      break;
    default: break;
  }
  return position;
}

D3D11_VIEWPORT wildViewport(Random& random) {
  const auto side = [&](float size) -> std::array<float, 2> {
    if (random.oneIn(2)) return {0, size};
    const float start = random.pick({-32768.0F, -5000.25F, -3.5F, -1e-40F, 0.99999994F, 17.75F, size - 1});
    return {start, random.pick({32767 - start, 2 * std::abs(start) * 0.9999F, size, 6e-8F, 1e-40F, 0.0F})};
  };
  const auto [left, width] = side(kWidth);
  const auto [top, height] = side(kHeight);
  return {left, top, width, height, 0.25F, random.pick({0.25F, 0.75F, 0.75F})};
}

D3D11_RECT wildScissor(Random& random) {
  const auto edge = [&](UINT least) {
    return static_cast<LONG>(random.oneIn(4) ? random.wildNumber() : least + random.below(30));
  };
  if (random.oneIn(4)) return {INT32_MIN, INT32_MIN, INT32_MAX, INT32_MAX};
  return {edge(0), edge(0), edge(kWidth - 25), edge(kHeight - 25)};
}

/// The seed's remainders go through the kinds of primitive, with one sample and with several.
WildDraw drawWithState(uint32_t seed, Random& random) {
  WildDraw draw = {.corners = std::min(1 + seed % 4, 3U), .samples = seed % 3 == 0 ? 4U : 1U};
  draw.blends = random.oneIn(2);
  draw.rasterizer.FillMode = random.oneIn(4) ? D3D11_FILL_WIREFRAME : D3D11_FILL_SOLID;
  draw.rasterizer.DepthClipEnable = random.oneIn(2);
  draw.rasterizer.MultisampleEnable = random.oneIn(3);
  draw.rasterizer.AntialiasedLineEnable = random.oneIn(4);
  return draw;
}

WildDraw drawWithWildPositions(uint32_t seed, bool stable) {
  Random random(seed);
  WildDraw draw = drawWithState(seed, random);
  D3D11_RASTERIZER_DESC& state = draw.rasterizer;
  const auto number = [&] {
    const float value = random.wildFloat();
    return std::isnan(value) ? 0 : value;
  };
  state.CullMode = random.oneIn(2) ? D3D11_CULL_NONE : random.fromTo(D3D11_CULL_FRONT, D3D11_CULL_BACK);
  state.ScissorEnable = random.oneIn(2);
  if (random.oneIn(2)) {
    state.DepthBias = static_cast<INT>(random.wildNumber());
    state.DepthBiasClamp = number();
    state.SlopeScaledDepthBias = number();
  }
  draw.routed = random.oneIn(3);
  draw.viewports.clear();
  for (UINT i = 0; i < kViewports; ++i) {
    draw.viewports.push_back(wildViewport(random));
    draw.scissors.push_back(wildScissor(random));
  }

  const auto index = [&] { return random.oneIn(3) ? random.wildNumber() : random.below(kViewports + 1); };
  for (UINT primitive = 1; primitive <= 100 / draw.corners / draw.corners + 15; ++primitive) {
    std::vector<Float4> positions(draw.corners);
    bool anyNan = false, allBehind = true;
    for (Float4& position : positions) {
      position = wildPosition(random);
      for (float& coordinate : position) {
        if (stable && std::isfinite(coordinate))
          coordinate = std::clamp(coordinate, -kLargestStable, kLargestStable);
        anyNan |= std::isnan(coordinate);
      }
      allBehind &= flushed(position[3]) <= 0;
    }
    const Mark mark = {static_cast<float>(primitive), anyNan || allBehind ? 1.0F : 0};  // §15.4
    for (const Float4& position : positions)
      draw.vertices.push_back({.position = position, .mark = mark, .route = {index(), index()}});
  }
  return draw;
}

TEST(CpuAgainstReference, WildPrimitivesStayInBoundsAndCoverTheSamePixels) {
  Renderer reference(Adapter::Reference), cpu(Adapter::Cpu);
  for (const uint32_t seed : seeds(36)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const bool stable = seed % 5 != 0;
    const WildDraw draw = drawWithWildPositions(seed, stable);
    const Drawn expected = render(reference, draw), actual = render(cpu, draw);
    EXPECT_TRUE(obeysTheRules(draw, expected));
    EXPECT_TRUE(obeysTheRules(draw, actual));
    if (stable) {
      EXPECT_TRUE(haveTheSameMarks(actual, expected));
    }
  }
}

class WildGeometry : public AdapterTest {
 protected:
  /// The depth that a triangle over the whole target leaves in its middle, or 1 if it is not drawn.
  float depthOfCover(float z, float w, WildDraw draw = {}) {
    for (const auto& [x, y] : {std::pair(-1.0F, 1.0F), {3, 1}, {-1, -3}})
      draw.vertices.push_back({{x * w, y * w, z, w}, {1, 0}});
    return render(*this, draw).depths[(kFirstSlice * kHeight + kHeight / 2) * kWidth + kWidth / 2];
  }
};
WEFT_ON_EVERY_ADAPTER(WildGeometry);

constexpr const char* kLeftToTheDriver = "Vulkan leaves what is not finite to the driver.";

// This much holds on a GPU too, whatever its driver makes of such primitives.
TEST_P(WildGeometry, NoPrimitiveReachesASliceOutsideTheView) {
  for (const uint32_t seed : seeds(12)) {
    const Drawn drawn = render(*this, drawWithWildPositions(seed, false));
    for (size_t pixel = 0; pixel < drawn.marks.size(); ++pixel) {
      if (pixel / kWidth / kHeight - kFirstSlice < kViewedSlices) continue;
      ASSERT_TRUE(drawn.marks[pixel] == Mark() && (drawn.depths.empty() || drawn.depths[pixel] == 1))
          << placeOf(pixel) << ", seed " << seed;
    }
  }
}

// §15.4.1 and §15.4.2
TEST_P(WildGeometry, DistancesKeepOrDropWholePrimitivesByTheirSigns) {
  if (GetParam() == Adapter::Gpu) GTEST_SKIP() << kLeftToTheDriver;
  for (const uint32_t seed : seeds(6)) {
    Random random(seed);
    WildDraw wild = drawWithState(seed, random);
    WildDraw survivors = wild;
    wild.distances = true;
    for (UINT primitive = 1; primitive <= 24; ++primitive) {
      const float clip = random.wildFloat();
      std::vector<WildVertex> corners(wild.corners);
      for (WildVertex& corner : corners) {
        corner = {tamePosition(random),
                  {static_cast<float>(primitive), 0},
                  random.oneIn(12) ? NAN : clip,
                  random.wildFloat()};
      }
      wild.vertices.insert(wild.vertices.end(), corners.begin(), corners.end());
      if (std::ranges::all_of(corners, [](const WildVertex& v) { return flushed(v.clip) >= 0; }) &&
          std::ranges::any_of(corners, [](const WildVertex& v) { return flushed(v.cull) >= 0; }))
        survivors.vertices.insert(survivors.vertices.end(), corners.begin(), corners.end());
    }
    survivors.vertices.emplace_back();  // At w = 0. No buffer may be empty.
    EXPECT_TRUE(haveTheSameMarks(render(*this, wild), render(*this, survivors))) << "seed " << seed;
  }
}

// §15.4 and §15.16.1
TEST_P(WildGeometry, ADepthThatOverflowsTakesTheNearestLimitOfTheViewport) {
  if (GetParam() == Adapter::Gpu) GTEST_SKIP() << kLeftToTheDriver;
  WildDraw unclipped;
  unclipped.rasterizer.DepthClipEnable = FALSE;
  EXPECT_EQ(depthOfCover(1e30F, 1e-15F, unclipped), 0.75F);
  EXPECT_EQ(depthOfCover(-1e30F, 1e-15F, unclipped), 0.25F);
  unclipped.viewports[0].MaxDepth = 0.25F;
  EXPECT_EQ(depthOfCover(1e30F, 1e-15F, unclipped), 0.25F);
}

// §3.1.3
TEST_P(WildGeometry, ADenormalBeforeTheNearPlaneIsOnIt) { EXPECT_EQ(depthOfCover(-1e-40F, 1), 0.25F); }

// §17.11
TEST_P(WildGeometry, ADepthFromTheShaderIsClampedAndNanIsTheNearest) {
  const std::vector<float> written = {NAN, -NAN, INFINITY, -INFINITY, 3e38F, -3e38F, 1e-40F, 0.5F};
  useTarget(written.size(), 1);
  useDepthTarget();
  useStandardPipeline();
  useViewport({0, 0, static_cast<float>(written.size()), 1, 0.25F, 0.75F});
  useTexture(makeTexture(written.size(), 1, DXGI_FORMAT_R32_FLOAT, written).Get());
  usePixelShader("Texture2D<float> t; float main(float4 p : SV_Position) : SV_Depth { return t[p.xy]; }");
  fill();
  EXPECT_EQ(read(depthTarget.texture.Get()).all<float>(),
            (std::vector{0.25F, 0.25F, 0.75F, 0.25F, 0.75F, 0.25F, 0.25F, 0.5F}));
}

// §11.7.11 and §11.7.12
TEST_P(WildGeometry, TessellationFactorsAreClampedOrCullTheirPatch) {
  struct Domain {
    std::string name;
    UINT edges;
    std::string inside;
  };
  const Domain domains[] = {{"isoline", 2, ""},
                            {"tri", 3, "float inside : SV_InsideTessFactor;"},
                            {"quad", 4, "float inside[2] : SV_InsideTessFactor;"}};
  const std::string partitionings[] = {"integer", "pow2", "fractional_odd", "fractional_even"};
  useVertexShader("float main(float factor : DATA) : DATA { return factor; }",
                  {{"DATA", 0, DXGI_FORMAT_R32_FLOAT}});
  const auto stream = [&](const std::vector<float>& factors) {
    useVertices(0, factors, sizeof(float));
    return streamDraw(*this, patchList(6), factors.size());
  };
  for (const uint32_t seed : seeds(6)) {
    const Domain& domain = domains[seed % 3];
    const std::string shaders = "struct Factors { float edges[" + std::to_string(domain.edges) +
                                "] : SV_TessFactor; " + domain.inside + "};\n#define DOMAIN [domain(\"" +
                                domain.name + "\")]\n#define PARTITIONING \"" + partitionings[seed % 4] + R"("
        struct Point { float factor : DATA; };
        Factors constants(InputPatch<Point, 6> p) {
          float all[6] = {p[0], p[1], p[2], p[3], p[4], p[5]};
          return (Factors)all;
        }
        DOMAIN [partitioning(PARTITIONING)] [outputtopology("point")] [outputcontrolpoints(6)]
        [patchconstantfunc("constants")]
        Point hull(InputPatch<Point, 6> p, uint i : SV_OutputControlPointID) { return p[i]; }
        DOMAIN float2 domain(Factors f, float2 at : SV_DomainLocation) : DATA { return at; })";
    useTessellation(*this, shaders);
    useStreamOutput(*this, compile(shaders, "domain", "ds_5_0"), streamingData(2));

    Random random(seed);
    std::vector<float> wild(6, 1), tamed = wild;
    for (int patch = 0; patch < 8; ++patch) {
      std::array<float, 6> factors;
      for (float& factor : factors)
        factor = random.oneIn(2) ? random.wildFloat() : random.pick({1e-30F, 2.5F, 3.0F});
      wild.insert(wild.end(), factors.begin(), factors.end());
      if (!std::all_of(factors.begin(), factors.begin() + domain.edges,
                       [](float f) { return flushed(f) > 0; }))
        continue;
      for (const float factor : factors) tamed.push_back(factor > 1 ? std::min(factor, 64.0F) : 1);
    }
    const std::vector<float> expected = stream(tamed);
    EXPECT_FALSE(expected.empty());
    EXPECT_TRUE(stream(wild) == expected) << "seed " << seed;
  }
}

}  // namespace
}  // namespace weft::test
