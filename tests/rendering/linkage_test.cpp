// What passes from vertex buffers through the stages to the targets, where the two ends do not agree.
#include "rendering/geometry_stages.h"
#include "rendering/multisampled.h"
#include "support/fixture.h"

namespace weft::test {
namespace {

using Floats = std::vector<float>;

class Linkage : public AdapterTest {
 protected:
  Linkage() {
    useTarget(4, 1);
    useStandardPipeline();
    context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_POINTLIST);
  }

  /// Vertex i is a point on pixel i.
  void usePoints(const std::string& parameters, const std::string& body,
                 const std::vector<D3D11_INPUT_ELEMENT_DESC>& elements = {}) {
    useVertexShader("void main(out float4 position : SV_Position, " + parameters +
                        ", uint id : SV_VertexID) { position = float4((id + 0.5) / 2 - 1, 0, 0.5, 1); " +
                        body + "}",
                    elements);
  }

  void useColor(const std::string& inputs, const std::string& color) {
    usePixelShader("float4 main(float4 p : SV_Position, " + inputs + ") : SV_Target { return " + color +
                   "; }");
  }
};
WEFT_ON_EVERY_ADAPTER(Linkage);

// §8.19.4
TEST_P(Linkage, VerticesOverlapWhenTheStrideIsShorterThanTheirElements) {
  usePoints("float3 v : V, out float4 color : COLOR", "color = float4(v, 1);",
            {{"V", 0, DXGI_FORMAT_R32G32B32_FLOAT}});
  const Floats words = {1, 2, 3, 4, 5, 6};
  for (const UINT step : {1, 3, 2}) {
    useVertices(0, words, step * sizeof(float));
    context->Draw(2, 0);
    EXPECT_EQ(read().at(1), (Float4{words[step], words[step + 1], words[step + 2], 1})) << step;
  }
}

TEST_P(Linkage, AnAttributeKeepsItsFormatsTypeWhateverTheSignatureSays) {
  usePoints("float a : A, uint b : B, float4 c : C, out float4 color : COLOR",
            "color = float4(asint(a), asfloat(b), c.x, c.w);",
            {{"A", 0, DXGI_FORMAT_R32_SINT, 0, 0},
             {"B", 0, DXGI_FORMAT_R32_FLOAT, 0, 4},
             {"C", 0, DXGI_FORMAT_B8G8R8X8_UNORM, 0, 8}});
  useVertices(0, std::vector<uint32_t>{0x40000000, 0x40400000, 0x00FF0000}, 12);
  context->Draw(1, 0);
  EXPECT_EQ(read().at(0), (Float4{0x40000000, 3, 1, 1}));
}

TEST_P(Linkage, InputsThatTheStageBeforeDoesNotWriteReadZero) {
  usePoints("out float2 a : A", "a = float2(3, 4);");
  useColor("float4 a : A, float4 b : B", "a + b + 1");
  context->Draw(1, 0);
  EXPECT_EQ(read().at(0), (Float4{4, 5, 1, 1}));
}

TEST_P(Linkage, RegistersAreIndexedAtRunTime) {
  usePoints("float v[3] : V, out float list[4] : LIST",
            "for (uint i = 0; i < 4; ++i) list[i] = v[(id + i) % 3];",
            {{"V", 0, DXGI_FORMAT_R32_FLOAT, 0, 0},
             {"V", 1, DXGI_FORMAT_R32_FLOAT, 0, 4},
             {"V", 2, DXGI_FORMAT_R32_FLOAT, 0, 8}});
  useVertices(0, Floats{5, 6, 7}, 0);
  useColor("nointerpolation float list[4] : LIST", "list[uint(p.x)]");
  context->Draw(4, 0);
  EXPECT_EQ(picture(), "5765");
}

TEST_P(Linkage, PartOfARegisterIsStreamedWhileAllOfItIsInterpolated) {
  const std::string source = R"(
    void main(uint id : SV_VertexID, out float4 position : SV_Position, out float4 data : DATA) {
      position = float4(-0.75, 0, 0.5, 1);
      data = float4(1, 2, 3, 4);
    })";
  useVertexShader(source);
  useStreamOutput(*this, compile(source, "main", "vs_5_0"),
                  {{{0, "DATA", 0, 1, 2, 0}, {0, "SV_Position", 0, 0, 1, 0}}, {12}, 0});
  useColor("float4 data : DATA", "data");
  EXPECT_EQ(streamDraw(*this, D3D11_PRIMITIVE_TOPOLOGY_POINTLIST, 1), (Floats{2, 3, -0.75F}));
  EXPECT_EQ(read().at(0), (Float4{1, 2, 3, 4}));
}

TEST_P(Linkage, AGeometryShaderReadsAnyControlPointOfASmallPatch) {
  useVertexShader("float3 main(uint id : SV_VertexID) : DATA { return id + float3(0, 100, 200); }");
  for (const UINT size : {1, 4, 5, 6, 7}) {
    useStreamOutput(*this,
                    compile("static const uint n = " + std::to_string(size) + R"(;
      struct Point { float3 data : DATA; };
      [maxvertexcount(1)] void main(InputPatch<Point, n> patch, uint id : SV_PrimitiveID, inout PointStream<Point> s) {
        s.Append(patch[(n - 1 + id) % n]);
      })",
                            "main", "gs_5_0"),
                    streamingData(3));
    const float next = size;
    EXPECT_EQ(streamDraw(*this, patchList(size), 2 * size),
              (Floats{next - 1, next + 99, next + 199, next, next + 100, next + 200}));
  }
}

// §3.2.3.13
TEST_P(Linkage, IntegersAreClampedToTheTargetsRange) {
  useTarget(1, 1, DXGI_FORMAT_R8G8B8A8_SINT);
  usePixelShader("int4 main() : SV_Target { return int4(-300, -5, 127, 256); }");
  fill();
  EXPECT_EQ((read().at<std::array<int8_t, 4>>(0)), (std::array<int8_t, 4>{-128, -5, 127, 127}));
  useTarget(1, 1, DXGI_FORMAT_R10G10B10A2_UINT);
  usePixelShader("uint4 main() : SV_Target { return uint4(1024, 5, 0, 4); }");
  fill();
  EXPECT_EQ(read().at<uint32_t>(0), 1023 | 5U << 10 | 3U << 30);
}

// §3.5.4.1.1
TEST_P(Linkage, PositionStaysAtTheCentreWhileSamplesAreShaded) {
  useSampledTarget(*this, {4, 4, 4});
  context->OMSetBlendState(nullptr, nullptr, 0b0010);
  useColor("float4 c : COLOR, uint index : SV_SampleIndex", "4 * index * p");
  draw({at(0, 0, {}, 0), at(16, 0, {}, 1), at(0, 16, {}, 0)});
  EXPECT_TRUE(near(readResolved(*this, target).at(2, 1), {2.5F, 1.5F, 2.5F / 16, 1}, 1e-4F));
}

}  // namespace
}  // namespace weft::test
