// Hull and domain shaders, around the tessellator (§10 to §12).
#include <algorithm>
#include <cmath>
#include <utility>

#include "rendering/geometry_stages.h"
#include "support/fixture.h"

namespace weft::test {
namespace {

using Floats = std::vector<float>;

/// The fixed part of a hull shader.
struct Layout {
  std::string domain;
  std::string partitioning;
  std::string topology;

  /// Declares Factors, Location and the macros HULL(output control points) and DOMAIN.
  std::string prelude() const {
    const std::string inside = domain == "quad"  ? "float inside[2] : SV_InsideTessFactor;"
                               : domain == "tri" ? "float inside[1] : SV_InsideTessFactor;"
                                                 : "";
    const std::string edges = domain == "quad" ? "4" : domain == "tri" ? "3" : "2";
    return "struct Factors { float edges[" + edges + "] : SV_TessFactor; " + inside + " };\n" +
           "typedef float" + (domain == "tri" ? "3" : "2") + " Location;\n" + "#define DOMAIN [domain(\"" +
           domain + "\")]\n" + "#define HULL(n) DOMAIN [partitioning(\"" + partitioning +
           "\")] [outputtopology(\"" + topology +
           "\")] [outputcontrolpoints(n)] [patchconstantfunc(\"constants\")]\n" +
           "struct Point { float4 data : DATA; };\n";
  }
};

/// A patch is two control points: its edge factors, then its inside ones.
const std::string kFactorsFromPatch = R"(
  Factors constants(InputPatch<Point, 2> patch) {
    float all[6] = {patch[0].data, patch[1].data.xy};
    #ifdef TRIANGLE
      all[3] = all[4];
    #endif
    return (Factors)all;
  }
  HULL(2) Point hull(InputPatch<Point, 2> patch, uint i : SV_OutputControlPointID) { return patch[i]; }
)";

class Tessellation : public AdapterTest {
 protected:
  Tessellation() {
    useTarget(8, 8);
    useStandardPipeline();
    useVertexShader("float4 main(float4 data : DATA) : DATA { return data; }",
                    {{"DATA", 0, DXGI_FORMAT_R32G32B32A32_FLOAT}});
  }

  static std::string source(const Layout& layout, const std::string& domainShader) {
    return (layout.domain == "tri" ? "#define TRIANGLE\n" : "") + layout.prelude() + kFactorsFromPatch +
           domainShader;
  }

  void useStreamed(const std::string& shaders, BYTE components) {
    useTessellation(*this, shaders);
    useStreamOutput(*this, compile(shaders, "domain", "ds_5_0"), streamingData(components));
  }

  /// Streams out each vertex's place in the domain.
  void useLocations(const Layout& layout) {
    useStreamed(
        source(layout,
               "DOMAIN Location domain(Factors f, Location at : SV_DomainLocation) : DATA { return at; }"),
        layout.domain == "tri" ? 3 : 2);
  }

  Floats streamPatches(const std::vector<Float4>& points, UINT size = 2) {
    useVertices(0, points, sizeof(Float4));
    return streamDraw(*this, patchList(size), points.size());
  }

  /// A GPU may make a patch's primitives in any order (§11.7.9), so this sorts each of the patches that have
  /// `counts` of them.
  template <size_t kFloats>
  Floats inOrder(const Floats& streamed, std::initializer_list<size_t> counts) const {
    if (GetParam() != Adapter::Gpu) return streamed;
    std::vector<std::array<float, kFloats>> primitives(streamed.size() / kFloats);
    for (size_t i = 0; i < primitives.size(); ++i)
      std::copy_n(&streamed[i * kFloats], kFloats, primitives[i].begin());
    auto patch = primitives.begin();
    for (const size_t count : counts) {
      const auto end = std::ranges::next(patch, count, primitives.end());
      std::sort(std::exchange(patch, end), end);
    }
    Floats sorted;
    for (const auto& primitive : primitives) sorted.insert(sorted.end(), primitive.begin(), primitive.end());
    return sorted;
  }

  void drawPatches(const std::vector<Float4>& points) {
    useVertices(0, points, sizeof(Float4));
    context->IASetPrimitiveTopology(patchList(2));
    context->Draw(points.size(), 0);
  }
};
WEFT_ON_EVERY_ADAPTER(Tessellation);

/// The distinct values of one coordinate, among the points that have `value` in another.
Floats valuesWhere(const Floats& points, size_t size, size_t wanted, size_t fixed, float value) {
  Floats found;
  for (size_t i = 0; i < points.size(); i += size) {
    if (points[i + fixed] == value) found.push_back(points[i + wanted]);
  }
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

Floats evenly(UINT segments) {
  Floats values;
  for (UINT i = 0; i <= segments; ++i) values.push_back(static_cast<float>(i) / segments);
  return values;
}

TEST_P(Tessellation, EachOfAQuadsFactorsDividesItsOwnEdgeOrAxis) {
  useLocations({"quad", "integer", "point"});
  const Floats points = streamPatches({{1, 2, 3.5F, 8}, {16, 4}});
  EXPECT_EQ(valuesWhere(points, 2, 1, 0, 0), evenly(1));
  EXPECT_EQ(valuesWhere(points, 2, 0, 1, 0), evenly(2));
  EXPECT_EQ(valuesWhere(points, 2, 1, 0, 1), evenly(4));
  EXPECT_EQ(valuesWhere(points, 2, 0, 1, 1), evenly(8));
  EXPECT_EQ(valuesWhere(points, 2, 1, 0, 1 / 16.0F), (Floats{0.25F, 0.5F, 0.75F}));
  EXPECT_EQ(points.size() / 2, 1 + 2 + 4 + 8 + 15 * 3U);
}

TEST_P(Tessellation, EachOfATrianglesFactorsDividesTheEdgeWhereItsCoordinateIsZero) {
  useLocations({"tri", "fractional_even", "point"});
  const Floats points = streamPatches({{3, 4, 8}, {2}});
  EXPECT_EQ(valuesWhere(points, 3, 1, 0, 0), (Floats{0, 0.375F, 0.5F, 0.625F, 1}));
  EXPECT_EQ(valuesWhere(points, 3, 2, 1, 0), evenly(4));
  EXPECT_EQ(valuesWhere(points, 3, 0, 2, 0), evenly(8));
  ASSERT_EQ(points.size() / 3, 4 + 4 + 8 + 1U);
  for (size_t i = 0; i < points.size(); i += 3) EXPECT_EQ(points[i] + points[i + 1] + points[i + 2], 1);
}

TEST_P(Tessellation, IsolinesTakeTheirDensityThenTheirDetail) {
  useLocations({"isoline", "integer", "line"});
  const Floats points = streamPatches({{2, 4}, {}});
  EXPECT_EQ(points.size() / 4, 8U);
  EXPECT_EQ(valuesWhere(points, 2, 1, 0, 0), (Floats{0, 0.5F}));
  EXPECT_EQ(valuesWhere(points, 2, 0, 1, 0.5F), evenly(4));
}

TEST_P(Tessellation, CulledPatchesRunOnlyTheHullShader) {
  useLocations({"quad", "fractional_odd", "point"});
  const auto counted =
      measure<D3D11_QUERY_DATA_PIPELINE_STATISTICS>(*this, D3D11_QUERY_PIPELINE_STATISTICS, [&] {
        const Floats points = streamPatches({{3, 3, 3, 0},
                                             {3, 3},
                                             {3, NAN, 3, 3},
                                             {3, 3},
                                             {1, 1, 1, 1},
                                             {NAN, -1},
                                             {-2, 3, 3, 3},
                                             {3, 3},
                                             {3, 3, 3, 3},
                                             {3, 3}});
        EXPECT_EQ(points.size() / 2, 4 + 16U);
      });
  EXPECT_EQ(counted.IAPrimitives, 5U);
  EXPECT_EQ(counted.HSInvocations, 5U);
  EXPECT_EQ(counted.DSInvocations, 20U);
}

TEST_P(Tessellation, TheFinestPatchesKeepTheirOrder) {
  useStreamed(source({"quad", "integer", "triangle_cw"},
                     "DOMAIN float domain(Factors f, uint id : SV_PrimitiveID) : DATA { return id; }"),
              1);
  std::vector<Float4> patches;
  Floats expected;
  for (UINT id = 0; id < 12; ++id) {
    const float factor = id % 2 == 0 ? 1000 : id;
    patches.insert(patches.end(), 2, {factor, factor, factor, factor});
    const auto segments = static_cast<size_t>(std::min(factor, 64.0F));
    expected.insert(expected.end(), 6 * segments * segments, id);
  }
  EXPECT_TRUE(streamPatches(patches) == expected);
}

TEST_P(Tessellation, PhasesSeeInputAndOutputControlPointsAndTheDomainShaderSeesTheirResults) {
  useStreamed(Layout{"isoline", "integer", "point"}.prelude() + R"(
    struct Constants { Factors factors; float sum : SUM; float2 picked : PICKED; };
    Constants constants(InputPatch<Point, 3> given, OutputPatch<Point, 5> made, uint id : SV_PrimitiveID) {
      Constants c;
      c.factors.edges[0] = 1;
      c.factors.edges[1] = 4;
      c.sum = 0;
      for (uint i = 0; i < 5; ++i) c.sum += made[i].data.x;
      c.picked = float2(given[id + 1].data.x, c.sum * 2);
      return c;
    }
    HULL(5) Point hull(InputPatch<Point, 3> given, uint i : SV_OutputControlPointID, uint id : SV_PrimitiveID) {
      Point p = {given[i % 3].data + 10 * i + 100 * id};
      return p;
    }
    DOMAIN float4 domain(Constants c, float2 at : SV_DomainLocation, const OutputPatch<Point, 5> patch) : DATA {
      return float4(patch[at.x * 4].data.x, c.sum, c.picked + c.factors.edges[1]);
    })",
              4);
  Floats expected;
  for (const float point : {1, 12, 23, 31, 42}) expected.insert(expected.end(), {point, 109, 2 + 4, 218 + 4});
  for (const float point : {104, 115, 126, 134, 145})
    expected.insert(expected.end(), {point, 624, 6 + 4, 1248 + 4});
  EXPECT_EQ(inOrder<4>(streamPatches({{1}, {2}, {3}, {4}, {5}, {6}}, 3), {5, 5}), expected);
}

const std::string kFillingQuad = R"(
  DOMAIN void domain(Factors f, float2 at : SV_DomainLocation, const OutputPatch<Point, 2> patch,
                     out float4 position : SV_Position, out float4 color : COLOR) {
    position = float4(lerp(patch[1].data.z, patch[1].data.w, at.x), 1 - 2 * at.y, 0, 1);
    color = 1;
  })";

TEST_P(Tessellation, TheOutputTopologyDecidesWhichWayTrianglesFace) {
  useTarget(4, 1);
  usePixelShader(
      "float4 main(float4 p : SV_Position, float4 c : COLOR, uint id : SV_PrimitiveID, bool front : "
      "SV_IsFrontFace)"
      " : SV_Target { return id + (front ? 1 : 5); }");
  // With v downward, as on the screen.
  const std::vector<Float4> patches = {{1, 1, 1, 1}, {1, 1, -1, 0}, {3, 4, 5, 6}, {7, 8, 0, 1}};
  useTessellation(*this, source({"quad", "integer", "triangle_cw"}, kFillingQuad));
  drawPatches(patches);
  EXPECT_EQ(picture(), "1122");
  useTessellation(*this, source({"quad", "integer", "triangle_ccw"}, kFillingQuad));
  drawPatches(patches);
  EXPECT_EQ(picture(), "5566");
}

TEST_P(Tessellation, NeighboursThatShareACurvedEdgeCoverEachPixelOnce) {
  useTarget(128, 128);
  useAddition();
  for (const char* partitioning : {"integer", "fractional_odd", "fractional_even"}) {
    // The second patch is the first turned half round, so their shared edge, u = 1, runs both ways.
    useTessellation(*this, source({"quad", partitioning, "triangle_cw"}, R"(
      DOMAIN void domain(Factors f, float2 at : SV_DomainLocation, uint id : SV_PrimitiveID,
                         out float4 position : SV_Position, out float4 color : COLOR) {
        float y = 1 - 2 * at.y;
        float x = lerp(-1, 0, at.x) + at.x * y * (1 - y * y) / 16;
        position = float4(float2(x, y) * (id == 0 ? 1 : -1), 0, 1);
        color = 1;
      })"));
    clear();
    drawPatches({{1.3F, 2.9F, 9.4F, 5}, {3.2F, 6.7F}, {12.1F, 1, 9.4F, 7.7F}, {4.6F, 11.3F}});
    EXPECT_EQ(std::ranges::count(read().all(), Float4{1, 1, 1, 1}), 128 * 128) << partitioning;
  }
}

TEST_P(Tessellation, AGeometryShaderGetsEachPrimitiveWithThePatchsId) {
  const std::string shaders =
      source({"isoline", "integer", "line"},
             "DOMAIN float4 domain(Factors f, float2 at : SV_DomainLocation) : DATA { return at.x; }");
  useTessellation(*this, shaders);
  useStreamOutput(*this,
                  compile(R"(
    struct Point { float4 data : DATA; };
    [maxvertexcount(1)] void main(line Point v[2], uint id : SV_PrimitiveID, inout PointStream<Point> s) {
      Point middle = {(v[0].data + v[1].data) / 2 + id};
      s.Append(middle);
    })",
                          "main", "gs_5_0"),
                  streamingData(1));
  EXPECT_EQ(inOrder<1>(streamPatches({{1, 2}, {}, {0, 2}, {}, {1, 4}, {}}), {2, 4}),
            (Floats{0.25F, 0.75F, 2.125F, 2.375F, 2.625F, 2.875F}));
}

TEST_P(Tessellation, ADomainShaderMayChooseTheViewport) {
  useTarget(4, 1);
  const D3D11_VIEWPORT viewports[] = {{3, 0, 1, 1, 0, 1}, {0, 0, 2, 1, 0, 1}};
  context->RSSetViewports(2, viewports);
  useTessellation(*this, source({"quad", "integer", "triangle_cw"}, R"(
    DOMAIN void domain(Factors f, float2 at : SV_DomainLocation, uint id : SV_PrimitiveID, out float4 position : SV_Position,
                       out float4 color : COLOR, out uint viewport : SV_ViewportArrayIndex) {
      position = float4(2 * at - 1, 0, 1);
      color = id + 1;
      viewport = id;
    })"));
  drawPatches({{2, 2, 2, 2}, {2, 2}, {3, 3, 3, 3}, {3, 3}});
  EXPECT_EQ(picture(), "22.1");
}

}  // namespace
}  // namespace weft::test
