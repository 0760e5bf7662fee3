// Which pixels a primitive covers: fill rules, culling, clipping, viewport and scissor (§3.4, §15).
#include <cmath>
#include <numbers>

#include "support/fixture.h"
#include "support/random.h"

namespace weft::test {
namespace {

constexpr D3D11_PRIMITIVE_TOPOLOGY kPoints = D3D11_PRIMITIVE_TOPOLOGY_POINTLIST;
constexpr D3D11_PRIMITIVE_TOPOLOGY kLines = D3D11_PRIMITIVE_TOPOLOGY_LINELIST;
constexpr D3D11_PRIMITIVE_TOPOLOGY kStrip = D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP;
constexpr Float4 kOne = {1, 1, 1, 1};
constexpr const char* kEmpty = "........ ........ ........ ........";
constexpr const char* kFull = "11111111 11111111 11111111 11111111";

/// Counts how often each pixel of an 8x4 target is covered.
class Rasterizer : public AdapterTest {
 protected:
  Rasterizer() {
    useTarget(8, 4);
    useStandardPipeline();
    useAddition();
  }

  std::string drawn(const std::vector<Vertex>& vertices,
                    D3D11_PRIMITIVE_TOPOLOGY topology = D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST) {
    clear();
    draw(vertices, topology);
    return picture();
  }
  std::string rectangle(float left, float top, float right, float bottom) {
    return drawn({at(left, top), at(right, top), at(left, bottom), at(right, bottom)}, kStrip);
  }
  std::string line(float x0, float y0, float x1, float y1) { return drawn({at(x0, y0), at(x1, y1)}, kLines); }

  void expectEveryPixelOnce() {
    const Image image = read();
    for (UINT y = 0; y < image.height; ++y) {
      for (UINT x = 0; x < image.width; ++x) ASSERT_NEAR(image.at(x, y)[0], 1, 1e-3) << x << ", " << y;
    }
  }

  D3D11_RASTERIZER_DESC state = noCulling();
};
WEFT_ON_EVERY_ADAPTER(Rasterizer);

// §3.4.2.1
TEST_P(Rasterizer, ACentreOnAnEdgeBelongsToTopAndLeftEdges) {
  EXPECT_EQ(rectangle(1.5, 0.5, 4.5, 2.5), ".111.... .111.... ........ ........");
  EXPECT_EQ(rectangle(4.5, 0.5, 1.5, 2.5), ".111.... .111.... ........ ........");
  EXPECT_EQ(drawn({at(0.5, 0.5), at(3.5, 0.5), at(3.5, 3.5)}), "111..... .11..... ..1..... ........");
  EXPECT_EQ(drawn({at(0.5, 0.5), at(3.5, 3.5), at(0.5, 3.5)}), "........ 1....... 11...... ........");
  EXPECT_EQ(drawn({at(3.5, 0.5), at(6.5, 3.5), at(0.5, 3.5)}), "........ ..11.... .1111... ........");
}

// §3.4.1
TEST_P(Rasterizer, PositionsSnapToEightFractionBits) {
  constexpr float kRoundsDown = 0.3F / 256;
  constexpr float kRoundsUp = 0.7F / 256;
  EXPECT_EQ(rectangle(0.5F + kRoundsDown, 0.5F + kRoundsDown, 2, 2), "11...... 11...... ........ ........");
  EXPECT_EQ(rectangle(0.5F + kRoundsUp, 0.5F + kRoundsUp, 2, 2), "........ .1...... ........ ........");
  EXPECT_EQ(rectangle(0, 0, 1.5F + kRoundsDown, 1.5F + kRoundsUp), "1....... 1....... ........ ........");
}

TEST_P(Rasterizer, SevenBlendedTrianglesAroundAVertexTouchEachPixelOnce) {
  useTarget(16, 16);
  for (const float centre : {8.5F, 8.0F, 5.37F}) {
    const auto rim = [&](int i) {
      const float angle = 2 * std::numbers::pi_v<float> * (i % 7) / 7;
      return at(centre + 40 * std::cos(angle), centre + 40 * std::sin(angle));
    };
    std::vector<Vertex> fan;
    for (int i = 0; i < 7; ++i) fan.insert(fan.end(), {at(centre, centre), rim(i), rim(i + 1)});
    clear();
    draw(fan);
    expectEveryPixelOnce();
  }
}

TEST_P(Rasterizer, AMeshIsWatertightAcrossALargeTarget) {
  useTarget(203, 139);
  constexpr int kCells = 24;
  Random random(5);
  std::vector<Vertex> grid;
  for (int i = 0; i < (kCells + 1) * (kCells + 1); ++i) {
    const int row = i / (kCells + 1);
    const float x = 10.0F * (i % (kCells + 1)) - 10 + 0.5F * random.below(5);
    Vertex vertex = at(x, 10.0F * row - 10 + 0.5F * random.below(5));
    const float w = random.between(0.5F, 4);
    for (float& coordinate : vertex.position) coordinate *= w;
    grid.push_back(vertex);
  }
  std::vector<Vertex> mesh;
  for (int cell = 0; cell < kCells * kCells; ++cell) {
    const int corner = cell + cell / kCells;
    for (const int step : {0, 1, kCells + 1, 1, kCells + 2, kCells + 1}) mesh.push_back(grid[corner + step]);
  }
  draw(mesh);
  expectEveryPixelOnce();
}

TEST_P(Rasterizer, TheFarCornersOfTheLargestTargetsAreReached) {
  for (const bool wide : {true, false}) {
    useTarget(wide ? 16384 : 2, wide ? 2 : 16384);
    fill();
    expectEveryPixelOnce();
  }
}

// §15.11
TEST_P(Rasterizer, FacingDecidesCullingAndIsFrontFace) {
  usePixelShader("float4 main(bool front : SV_IsFrontFace) : SV_Target { return front ? 1 : 2; }");
  useTarget(2, 1);
  const std::vector clockwiseThenNot = {at(0, 0), at(1.2F, 0), at(0, 2), at(1, 0), at(1, 2), at(2.2F, 0)};
  const auto culled = [&](D3D11_CULL_MODE mode, BOOL frontCounterClockwise) {
    state.CullMode = mode;
    state.FrontCounterClockwise = frontCounterClockwise;
    useState(state);
    return drawn(clockwiseThenNot);
  };
  EXPECT_EQ(culled(D3D11_CULL_NONE, FALSE), "12");
  EXPECT_EQ(culled(D3D11_CULL_NONE, TRUE), "21");
  EXPECT_EQ(culled(D3D11_CULL_BACK, FALSE), "1.");
  EXPECT_EQ(culled(D3D11_CULL_BACK, TRUE), ".1");
  EXPECT_EQ(culled(D3D11_CULL_FRONT, FALSE), ".2");
  EXPECT_EQ(culled(D3D11_CULL_FRONT, TRUE), "2.");
  EXPECT_EQ(drawn({at(0.5, 0.5)}, kPoints), "1.");
  EXPECT_EQ(line(1.5, 0.5, 0.5, 0.5), ".1");
  context->RSSetState(nullptr);
  EXPECT_EQ(drawn(clockwiseThenNot), "1.");
}

TEST_P(Rasterizer, TrianglesWithoutAreaCoverNothing) {
  EXPECT_EQ(drawn({at(0.5, 0.5), at(3.5, 3.5), at(1.5, 1.5), at(2.5, 2.5), at(2.5, 2.5), at(2.5, 2.5)}),
            kEmpty);
}

// §3.4.6
TEST_P(Rasterizer, APointIsAUnitSquareUnderTheTriangleRule) {
  EXPECT_EQ(drawn({at(0.5, 0.5), at(3, 2), at(5.1F, 2.9F), at(7.9F, 3.1F)}, kPoints),
            "1....... ..1..... .....1.. .......1");
  EXPECT_EQ(drawn({at(1, 1, kOne, -0.1F), at(2, 2, kOne, 1.1F), at(-3, 1), {{0, 0, 0, -1}}}, kPoints),
            kEmpty);
}

// §3.4.3
TEST_P(Rasterizer, ALineLightsThePixelsWhoseDiamondsItLeaves) {
  EXPECT_EQ(line(1.5, 1.5, 5.5, 1.5), "........ .1111... ........ ........");
  EXPECT_EQ(line(5.5, 1.5, 1.5, 1.5), "........ ..1111.. ........ ........");
  EXPECT_EQ(line(1.5, 3.5, 1.5, 0.5), "........ .1...... .1...... .1......");
  EXPECT_EQ(line(0.5, 0.5, 3.5, 3.5), "1....... .1...... ..1..... ........");
  EXPECT_EQ(line(0.5, 0.5, 6.5, 2.5), "11...... ..111... .....1.. ........");
  EXPECT_EQ(line(1.3F, 1.5, 1.7F, 1.5), kEmpty);
  EXPECT_EQ(line(1.9F, 1.5, 2.1F, 1.5), "........ .1...... ........ ........");
}

TEST_P(Rasterizer, ALineBetweenPixelsLightsThoseAboveOrToItsLeft) {
  EXPECT_EQ(line(1, 2, 5, 2), "........ .1111... ........ ........");
  EXPECT_EQ(line(3, 1, 3, 3), "........ ..1..... ..1..... ........");
}

TEST_P(Rasterizer, AClosedLineStripTouchesItsCornersOnce) {
  EXPECT_EQ(drawn({at(1.5, 0.5), at(5.5, 0.5), at(5.5, 3.5), at(1.5, 3.5), at(1.5, 0.5)},
                  D3D11_PRIMITIVE_TOPOLOGY_LINESTRIP),
            ".11111.. .1...1.. .1...1.. .11111..");
}

// §15.13
TEST_P(Rasterizer, WireframeDrawsTheEdgesOfTrianglesThatSurviveCulling) {
  state.FillMode = D3D11_FILL_WIREFRAME;
  state.CullMode = D3D11_CULL_BACK;
  useState(state);
  EXPECT_EQ(drawn({at(3.5, 0.5), at(6.5, 3.5), at(0.5, 3.5)}), "...1.... ..1.1... .1...1.. 1111111.");
  EXPECT_EQ(drawn({at(3.5, 0.5), at(0.5, 3.5), at(6.5, 3.5)}), kEmpty);
}

TEST_P(Rasterizer, WireframeHidesTheEdgesThatClippingMakes) {
  state.FillMode = D3D11_FILL_WIREFRAME;
  useState(state);
  // The far plane cuts the apex off at y = 2.17, which is in the third row.
  const std::string text = drawn({at(3.5, 0.5, kOne, 2.25F), at(6.5, 3.5, kOne, 0), at(0.5, 3.5, kOne, 0)});
  EXPECT_EQ(text.substr(0, 17), "........ ........");
  EXPECT_EQ(text.substr(27), "1111111.");
  if (onCard()) GTEST_SKIP() << "Vulkan has no way to hide the edges that a card's clipper makes.";
  EXPECT_EQ(text.substr(20, 3), "...");
}

// §15.4
TEST_P(Rasterizer, TheNearAndFarPlanesClipUnlessDepthClipIsOff) {
  const std::vector ramp = {at(0, 0, kOne, -0.5), at(8, 0, kOne, 1.5), at(0, 4, kOne, -0.5),
                            at(8, 4, kOne, 1.5)};
  const std::vector rampLine = {at(-4, 1.5, kOne, -1.5), at(12, 1.5, kOne, 2.5)};
  EXPECT_EQ(drawn(ramp, kStrip), "..1111.. ..1111.. ..1111.. ..1111..");
  EXPECT_EQ(drawn(rampLine, kLines).substr(9, 8), "..1111..");
  state.DepthClipEnable = FALSE;
  useState(state);
  EXPECT_EQ(drawn(ramp, kStrip), kFull);
  EXPECT_EQ(drawn(rampLine, kLines).substr(9, 8), "11111111");
}

TEST_P(Rasterizer, TheNearAndFarPlanesThemselvesAreInside) {
  fill(kOne, 0);
  fill(kOne, 1);
  EXPECT_EQ(picture(), "22222222 22222222 22222222 22222222");
}

TEST_P(Rasterizer, AFloorThatPassesBehindTheEyeEndsAtTheHorizon) {
  const auto floor = [](float x, float w) { return Vertex{{x, -1, w - 0.5F, w}}; };
  const std::vector quad = {floor(-500, 100), floor(500, 100), floor(-500, -100), floor(500, -100)};
  EXPECT_EQ(drawn(quad, kStrip), "........ ........ 11111111 11111111");
  EXPECT_EQ(drawn({floor(-5, -1), floor(5, -1), floor(0, -9)}), kEmpty);
  state.DepthClipEnable = FALSE;
  useState(state);
  EXPECT_EQ(drawn(quad, kStrip), "........ ........ 11111111 11111111");
  EXPECT_EQ(drawn({floor(-5, -1), floor(5, -1), floor(0, -9)}), kEmpty);
}

TEST_P(Rasterizer, HugePrimitivesKeepTheirVisibleEdges) {
  for (const float far : {1e3F, 1e5F, 1e7F}) {
    EXPECT_EQ(drawn({{{-far, 0, 0, 1}}, {{0, far, 0, 1}}, {{far, 0, 0, 1}}}),
              "11111111 11111111 ........ ........")
        << far;
    // lavapipe loses the longer lines, and Vulkan sets no precision for clipping.
    if (far > 1e3F && onLavapipe()) continue;
    EXPECT_EQ(line(-far, 2.5, far, 2.5), "........ ........ 11111111 ........") << far;
  }
}

TEST_P(Rasterizer, ANanPositionDropsOnlyItsPrimitive) {
  for (size_t component = 0; component < 4; ++component) {
    std::vector vertices = {at(0, 0), at(20, 0), at(0, 20), at(0, 0), at(20, 0), at(0, 20)};
    vertices[1].position[component] = NAN;
    EXPECT_EQ(drawn(vertices), kFull) << component;
    EXPECT_EQ(drawn({at(0.5, 0.5), vertices[1]}, kLines), kEmpty) << component;
  }
}

// §15.4.1 to §15.4.3
TEST_P(Rasterizer, ClipDistancesCutPrimitivesAndCullDistancesDropThemWhole) {
  useVertexShader(R"(
    void main(float4 p : POSITION, float4 c : COLOR, out float4 position : SV_Position, out float4 color : COLOR,
              out float2 clipping : SV_ClipDistance, out float culling : SV_CullDistance) {
      position = p;
      color = 1;
      clipping = p.xy + c.xy;
      culling = c.z;
    })",
                  {{"POSITION", 0, DXGI_FORMAT_R32G32B32A32_FLOAT, 0, 0},
                   {"COLOR", 0, DXGI_FORMAT_R32G32B32A32_FLOAT, 0, 16}});
  const auto with = [&](const Float4& first, const Float4& others) {
    return drawn({at(0, 0, first), at(20, 0, others), at(0, 20, others)});
  };
  EXPECT_EQ(with({0.5, 0}, {0.5, 0}), "..111111 ..111111 ........ ........");
  EXPECT_EQ(with({99, 99, 1}, {99, 99, -1}), kFull);
  EXPECT_EQ(with({99, 99, NAN}, {99, 99, -1}), kEmpty);
  EXPECT_EQ(with({NAN, 99}, {99, 99}), kEmpty);
  EXPECT_EQ(drawn({at(0.5, 0.5, {}), at(7.5, 0.5, {})}, kLines).substr(0, 8), "....111.");
}

// §15.6, §15.7
TEST_P(Rasterizer, TheViewportMapsAndScissors) {
  useViewport({2, 1, 4, 2, 0, 1});
  EXPECT_EQ(rectangle(0, 0, 4, 2), "........ ..11.... ........ ........");
  EXPECT_EQ(rectangle(-50, -50, 50, 50), "........ ..1111.. ..1111.. ........");
  useViewport({-8, -4, 32, 16, 0, 1});
  EXPECT_EQ(rectangle(0, 0, 3, 1.5), "1111.... 1111.... ........ ........");
  useViewport({0.75, 0, 4, 1, 0, 1});
  EXPECT_EQ(rectangle(0, 0, 8, 4), ".111.... ........ ........ ........");
  useViewport({100, 100, 4, 4, 0, 1});
  EXPECT_EQ(rectangle(0, 0, 8, 4), kEmpty);
  context->RSSetViewports(0, nullptr);
  EXPECT_EQ(rectangle(0, 0, 8, 4), kEmpty);
}

TEST_P(Rasterizer, TheScissorActsOnlyWhenEnabled) {
  const auto scissored = [&](const D3D11_RECT& rect) {
    context->RSSetScissorRects(1, &rect);
    return rectangle(0, 0, 8, 4);
  };
  EXPECT_EQ(scissored({1, 1, 4, 3}), kFull);
  state.ScissorEnable = TRUE;
  useState(state);
  EXPECT_EQ(scissored({1, 1, 4, 3}), "........ .111.... .111.... ........");
  EXPECT_EQ(line(0.5, 1.5, 7.5, 1.5), "........ .111.... ........ ........");
  EXPECT_EQ(scissored({INT32_MIN, 3, INT32_MAX, INT32_MAX}), "........ ........ ........ 11111111");
  EXPECT_EQ(scissored({4, 0, 2, 4}), kEmpty);
  context->RSSetScissorRects(0, nullptr);
  EXPECT_EQ(rectangle(0, 0, 8, 4), kEmpty);
}

}  // namespace
}  // namespace weft::test
