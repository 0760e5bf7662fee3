// What a pixel shader receives and computes: interpolation, derivatives, control flow and constants (§16).
#include <cmath>

#include "support/fixture.h"

namespace weft::test {
namespace {

class PixelShading : public AdapterTest {
 protected:
  PixelShading() {
    useTarget(8, 8);
    useStandardPipeline();
  }

  void useBody(const std::string& body, const std::string& mode = "", const std::string& globals = "") {
    usePixelShader(globals + "float4 main(float4 p : SV_Position, " + mode +
                   " float4 c : COLOR) : SV_Target {" + body + "}");
  }

  /// A vertex that has the same place on the screen for any w.
  Vertex atDistance(float x, float y, float z, float w, const Float4& color) {
    Vertex vertex = at(x, y, color, z);
    for (float& coordinate : vertex.position) coordinate *= w;
    return vertex;
  }

  /// Draws a triangle whose colour is its barycentric weights, with w = 1, 2, 4, and checks the pixels from
  /// `firstColumn` on. Its screen-space weights are (1 - x/16 - y/16, x/16, y/16).
  void expectWeights(bool perspective, float firstZ = 0.5F, UINT firstColumn = 0) {
    clear();
    draw({atDistance(0, 0, firstZ, 1, {1, 0, 0, 1}), atDistance(16, 0, 0.75F, 2, {0, 1, 0, 1}),
          atDistance(0, 16, firstZ, 4, {0, 0, 1, 1})});
    const Image image = read();
    for (UINT y = 0; y < 7; ++y) {
      for (UINT x = 0; x < 8; ++x) {
        const float second = (x + 0.5F) / 16;
        const float third = (y + 0.5F) / 16;
        Float4 expected = {1 - second - third, second / (perspective ? 2 : 1), third / (perspective ? 4 : 1)};
        const float sum = expected[3] = expected[0] + expected[1] + expected[2];
        for (float& weight : expected) weight = x < firstColumn ? 0 : weight / sum;
        ASSERT_TRUE(near(image.at(x, y), expected, 1e-4F)) << x << ", " << y;
      }
    }
  }
};
WEFT_ON_EVERY_ADAPTER(PixelShading);

// §16.4. With one sample, the centroid and the sample are the pixel's centre.
TEST_P(PixelShading, LinearModesArePerspectiveCorrectEvenWhenClipped) {
  for (const char* mode : {"", "linear", "centroid", "sample"}) {
    SCOPED_TRACE(mode);
    useBody("return c;", mode);
    expectWeights(true);
    expectWeights(true, -0.25F, 4);
  }
}

TEST_P(PixelShading, NoPerspectiveIsLinearOnTheScreenEvenWhenClipped) {
  if (onLavapipe()) {
    GTEST_SKIP()
        << "Mesa's draw_pipe_clip.c divides by zero for noperspective values when it clips an edge that is "
           "vertical on the screen and whose ends differ in w.";
  }
  for (const char* mode : {"noperspective", "noperspective centroid"}) {
    SCOPED_TRACE(mode);
    useBody("return c;", mode);
    expectWeights(false);
    expectWeights(false, -0.25F, 4);
  }
}

TEST_P(PixelShading, NoPerspectiveIsLinearWithinTheViewport) {
  useBody("return c;", "noperspective");
  draw({atDistance(0, 0, 0.5F, 1, {1, 0, 0, 1}), atDistance(8, 0, 0.5F, 2, {0, 1, 0, 1}),
        atDistance(0, 8, 0.5F, 4, {0, 0, 1, 1})});
  EXPECT_TRUE(near(read().at(1, 2), {0.5F, 1.5F / 8, 2.5F / 8, 1}, 1e-4F));
}

TEST_P(PixelShading, NoInterpolationCopiesTheLeadingVertexEvenWhenItIsClippedAway) {
  useTarget(8, 8, DXGI_FORMAT_R32G32B32A32_UINT);
  usePixelShader(
      "uint4 main(float4 p : SV_Position, nointerpolation float4 c : COLOR) : SV_Target { return asuint(c); "
      "}");
  const Uint4 bits = {0x7FC12345, 0x80000000, 1, 0xFF800000};
  Vertex leading = at(0, 0, {}, -0.25F);
  std::memcpy(leading.color.data(), bits.data(), sizeof bits);
  draw({leading, at(16, 0), at(0, 16)});
  EXPECT_EQ(read().at<Uint4>(0, 0), Uint4());
  EXPECT_EQ(read().at<Uint4>(6, 6), bits);
}

TEST_P(PixelShading, ValuesAreInterpolatedAlongLinesAndConstantOnPoints) {
  draw({atDistance(0.5, 0.5, 0.5, 1, {0, 1, 0, 0}), atDistance(4.5, 0.5, 0.5, 4, {1, 0, 0, 0})},
       D3D11_PRIMITIVE_TOPOLOGY_LINELIST);
  draw({atDistance(3.3F, 3.8F, 0.5, 2, {1, 2, 3, 4})}, D3D11_PRIMITIVE_TOPOLOGY_POINTLIST);
  const Image image = read();
  EXPECT_TRUE(near(image.at(0, 0), {0, 1, 0, 0}));
  // Halfway on the screen, the weights are 1/2 and 1/8 before they are normalised.
  EXPECT_TRUE(near(image.at(2, 0), {0.2F, 0.8F, 0, 0}));
  EXPECT_TRUE(near(image.at(3, 3), {1, 2, 3, 4}));
}

// §16.3
TEST_P(PixelShading, PositionHasTheCentreTheViewportDepthAndClipSpaceW) {
  useBody("return p;");
  useViewport({0, 0, 8, 8, 0.5, 0.75});
  draw({atDistance(0, 0, 0, 1, {}), atDistance(16, 0, 1, 2, {}), atDistance(0, 16, 0, 1, {})});
  const float second = 5.5F / 16;
  EXPECT_TRUE(near(read().at(5, 2), {5.5, 2.5, 0.5F + second / 4, 1 / (1 - second + second / 2)}));
}

TEST_P(PixelShading, StagesAreLinkedThroughAllTheirRegisters) {
  const std::string link =
      "struct Link { float4 p : SV_Position; float4 v[30] : V; float2 a : A; float b : B; };";
  useVertexShader(link + R"(
    Link main(float4 p : POSITION) {
      Link link;
      link.p = p;
      [unroll] for (int i = 0; i < 30; ++i) link.v[i] = i + p.x;
      link.a = float2(7, 8);
      link.b = 9;
      return link;
    })",
                  {{"POSITION", 0, DXGI_FORMAT_R32G32B32A32_FLOAT}});
  usePixelShader(link + R"(
    float4 main(Link link) : SV_Target {
      float sum = 0;
      [unroll] for (int i = 0; i < 30; ++i) sum += link.v[i][i % 4];
      return float4(sum, link.a, link.b);
    })");
  fill();
  EXPECT_TRUE(near(read().at(4, 0), {29 * 15 + 30 * 0.125F, 7, 8, 9}, 1e-3F));
}

// §22.5.2 to §22.5.5
TEST_P(PixelShading, FineDerivativesFollowThePixelsRowAndCoarseOnesTheQuad) {
  useBody("float f = p.x * p.y; return float4(ddx_fine(f), ddy_fine(f), ddx_coarse(f), ddy_coarse(f));");
  fill();
  const Image image = read();
  for (UINT y = 0; y < 8; ++y) {
    for (UINT x = 0; x < 8; ++x) {
      const Float4 corner = image.at(x & ~1U, y & ~1U);
      EXPECT_EQ(image.at(x, y), (Float4{y + 0.5F, x + 0.5F, corner[2], corner[3]}));
      EXPECT_EQ(std::abs(corner[2] - ((y & ~1U) + 1)), 0.5F);
      EXPECT_EQ(std::abs(corner[3] - ((x & ~1U) + 1)), 0.5F);
    }
  }
}

// §16.2
TEST_P(PixelShading, HelperPixelsFeedDerivativesButWriteNothing) {
  useBody("return float4(1, ddx(c.x), ddy(c.y), fwidth(c.x + c.y));");
  draw({at(3, 3, {0, 0}), at(4.25, 3, {5, 0}), at(3, 4.25, {0, -10})});
  EXPECT_TRUE(near(read().at(3, 3), {1, 4, -8, 12}, 1e-4F));
  EXPECT_EQ(picture(), "........ ........ ........ ...1.... ........ ........ ........ ........");
}

// §16.13
TEST_P(PixelShading, DiscardedAndHiddenPixelsStillFeedDerivatives) {
  useTarget(4, 2);
  useDepthTarget();
  draw({at(3.5, 0.5, {}, 0), at(2.5, 1.5, {}, 0)}, D3D11_PRIMITIVE_TOPOLOGY_POINTLIST);
  useBody("if (p.x < 1) discard; float f = 2 * p.x + 3 * p.y; return ddx_fine(f) + ddy_fine(f);");
  fill();
  EXPECT_EQ(picture(), ".55. .5.5");
}

TEST_P(PixelShading, CoverageIsOneBitForCoveredPixels) {
  usePixelShader(R"(
    float4 main(uint coverage : SV_Coverage) : SV_Target { return float4(coverage, ddx_fine((float)coverage), 0, 0); })");
  draw({at(2, 2), at(3.25, 2), at(2, 3.25)});
  EXPECT_EQ(read().at(2, 2), (Float4{1, -1, 0, 0}));
}

TEST_P(PixelShading, NeighbouringPixelsTakeTheirOwnPaths) {
  useBody(R"(
    uint n = uint(p.x) + 8 * uint(p.y) + 1;
    float table[4] = {10, 20, 30, 40};
    table[n % 4] = n;
    uint steps = 0;
    [loop] for (uint value = n; value != 1; ++steps) {
      [branch] if (value % 2 == 0) { value /= 2; continue; }
      value = 3 * value + 1;
    }
    [branch] if (n == 9) return -1;
    float kind;
    switch (n % 3) { case 0: kind = 5; break; case 1: kind = 6; break; default: kind = 7; break; }
    return float4(steps, table[n % 4], table[(n + 1) % 4], kind);)");
  fill();
  const std::vector<Float4> pixels = read().all();
  for (uint32_t n = 1; n <= pixels.size(); ++n) {
    float steps = 0;
    for (uint32_t value = n; value != 1; ++steps) value = value % 2 == 0 ? value / 2 : 3 * value + 1;
    const Float4 usual = {steps, static_cast<float>(n), 10.0F + 10 * ((n + 1) % 4), 5.0F + n % 3};
    EXPECT_EQ(pixels[n - 1], n == 9 ? (Float4{-1, -1, -1, -1}) : usual) << n;
  }
}

TEST_P(PixelShading, ConstantsArePackedIntoVectorsAndMatricesByColumns) {
  std::vector<float> words(24);
  for (size_t i = 0; i < words.size(); ++i) words[i] = i;
  useConstants(words, 13);
  useBody(
      "return float4(pair.x, after, mul(float2(1, 100), m));", "",
      "cbuffer C : register(b13) { float3 first; float2 pair; float list[2]; float after; float2x2 m; };");
  fill();
  EXPECT_EQ(read().at(0), (Float4{4, 13, 16 + 1700, 20 + 2100}));
}

// §7.5
TEST_P(PixelShading, ConstantsOutsideTheBoundBufferReadAsZero) {
  useTarget(4, 1);
  useBody("return list[uint(p.x)] + list[3] + unbound + 1;", "",
          "cbuffer A : register(b0) { float4 list[4]; }; cbuffer B : register(b1) { float4 unbound; };");
  useConstants(std::vector<Float4>{{2}, {3}});
  fill();
  EXPECT_EQ(picture(), "3411");
}

}  // namespace
}  // namespace weft::test
