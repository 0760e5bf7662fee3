// Unordered access views: formats, shapes, bounds, atomic operations, counters, and the graphics stages
// (§5.3.9, §22.4.8 to §22.4.13, §22.17.8 to §22.17.28).
#include <algorithm>
#include <cmath>

#include "rendering/any_texture.h"
#include "rendering/formats.h"
#include "rendering/geometry_stages.h"
#include "rendering/old_lavapipe.h"
#include "rendering/unordered.h"

namespace weft::test {
namespace {

class UnorderedAccess : public UnorderedTest {
 protected:
  /// Beside `target`, from u1 on.
  void useForDraws(const Unordered& unordered) {
    const UINT count = 0;
    context->OMSetRenderTargetsAndUnorderedAccessViews(1, target.view.GetAddressOf(), nullptr, 1, 1,
                                                       unordered.view.GetAddressOf(), &count);
  }

  uint32_t counterOf(const Unordered& unordered) {
    const ComPtr<ID3D11Buffer> buffer = makeBuffer(D3D11_BIND_VERTEX_BUFFER, ~0U);
    context->CopyStructureCount(buffer.Get(), 0, unordered.view.Get());
    return read(buffer.Get()).at<uint32_t>(0);
  }

  Words sorted(const Unordered& unordered) {
    Words words = contents(unordered);
    std::ranges::sort(words);
    return words;
  }
};
WEFT_ON_EVERY_ADAPTER(UnorderedAccess);

TEST_P(UnorderedAccess, EveryFormatIsLoadedAndStored) {
  constexpr UINT kWidth = 19, kHeight = 2, kTexels = kWidth * kHeight;
  Random random(1);
  uint32_t formatCount = 0;
  for (const TestFormat& format : testFormats()) {
    UINT support = 0;
    device->CheckFormatSupport(format.format, &support);
    if ((support & D3D11_FORMAT_SUPPORT_TYPED_UNORDERED_ACCESS_VIEW) == 0) continue;
    SCOPED_TRACE(format.format);
    ++formatCount;
    const std::vector<uint8_t> texels = format.randomTexels(random, kTexels);
    const Unordered copy = makeImage(kWidth, kHeight, format.format);
    const Unordered loaded = makeElements(std::vector<Float4>(kTexels), sizeof(Float4));
    dispatch("RWTexture2D<" + format.hlslType() +
                 "> a, b; RWStructuredBuffer<float4> o; [numthreads(32, 1, 1)]"
                 "void main(uint2 p : SV_DispatchThreadID) { b[p] = a[p]; if (p.x < 19) o[p.y * 19 + p.x] = "
                 "a[p]; }",
             {makeImage(kWidth, kHeight, format.format, {texels}), copy, loaded}, {1, kHeight, 1});
    const std::vector<uint8_t> stored = contents<uint8_t>(copy);
    const std::vector<Float4> values = contents<Float4>(loaded);
    for (UINT n = 0; n < kTexels; ++n) {
      const std::array<double, 4> expected = format.decode(&texels[n * texelBytes(format.format)]);
      ASSERT_EQ(format.decode(&stored[n * texelBytes(format.format)]), expected) << n;
      for (size_t c = 0; c < 4; ++c)
        ASSERT_NEAR(values[n][c], expected[c], std::abs(expected[c]) * 1e-6) << n;
    }
  }
  EXPECT_GE(formatCount, 38U);
}

TEST_P(UnorderedAccess, TypedStoresClampAndRound) {
  const Unordered unorm = makeElements(Words(1), 4, DXGI_FORMAT_R8G8B8A8_UNORM);
  const Unordered sint = makeElements(Words(1), 4, DXGI_FORMAT_R8G8B8A8_SINT);
  dispatch(
      "RWBuffer<unorm float4> a; RWBuffer<int4> b; [numthreads(1, 1, 1)] void main() {"
      "a[0] = float4(-1, 0.25, 0.75, 9); b[0] = int4(-500, -2, 5, 500); }",
      {unorm, sint});
  EXPECT_EQ(contents(unorm), Words{0xFFBF4000});
  EXPECT_EQ(contents(sint), Words{0x7F05FE80});
}

TEST_P(UnorderedAccess, AViewOfAnArrayReachesOnlyItsLevelAndSlices) {
  const ComPtr<ID3D11Texture2D> texture =
      makeTexture(CD3D11_TEXTURE2D_DESC(DXGI_FORMAT_R32_UINT, 6, 4, 4, 2, D3D11_BIND_UNORDERED_ACCESS));
  D3D11_UNORDERED_ACCESS_VIEW_DESC desc = {DXGI_FORMAT_R32_UINT, D3D11_UAV_DIMENSION_TEXTURE2DARRAY};
  desc.Texture2DArray = {1, 1, 2};
  const Unordered array = makeUnordered(texture.Get(), &desc);
  dispatch(
      "RWTexture2DArray<uint> u; [numthreads(8, 4, 5)] void main(int3 p : SV_GroupThreadID) { p -= 1; uint3 "
      "s;"
      "u.GetDimensions(s.x, s.y, s.z); u[p] = dot(s, uint3(100, 10, 1)); InterlockedAdd(u[p], 1000 * dot(p, "
      "int3(1, 3, 6))); }",
      {array});
  for (UINT part = 0; part < 8; ++part) {
    const bool viewed = part == 3 || part == 5;
    EXPECT_EQ(contents(array, part),
              tabulate(part % 2 == 0 ? 24 : 6,
                       [&](uint32_t n) { return viewed ? 322 + 1000 * (n + (part - 3) * 3) : 0; }))
        << part;
  }
}

TEST_P(UnorderedAccess, AViewOfAVolumeReachesOnlyItsLevelAndSlices) {
  const auto expectReached = [&](const AnyTexture& shape, const D3D11_TEX3D_UAV& part) {
    // Mesa 25.0 treats a storage view of one slice as a plane, and ignores the third coordinate.
    if (part.WSize == 1 && onOldLavapipe(*this)) return;
    Words expected(shape.start(shape.mips) / 4, 7);
    D3D11_UNORDERED_ACCESS_VIEW_DESC view = {shape.format, D3D11_UAV_DIMENSION_TEXTURE3D};
    view.Texture3D = part;
    const Unordered slices =
        makeUnordered(shape.make(*this, D3D11_BIND_UNORDERED_ACCESS, expected.data()).Get(), &view);
    dispatch(R"(RWTexture3D<uint> u;
      [numthreads(128, 1, 1)] void main(uint z : SV_GroupIndex) {
        uint3 size; u.GetDimensions(size.x, size.y, size.z); u[uint3(0, 0, z)] += 1000 * size.z + 10 * z;
      })",
             {slices});
    const size_t area = size_t{shape.edge(0, part.MipSlice)} * shape.edge(1, part.MipSlice);
    for (UINT z = 0; z < part.WSize; ++z)
      expected[shape.start(part.MipSlice) / 4 + (part.FirstWSlice + z) * area] += 1000 * part.WSize + 10 * z;
    Words actual(expected.size());
    shape.read(*this, slices.resource.Get(), actual.data());
    EXPECT_TRUE(actual == expected) << testing::PrintToString(shape.size) << ": " << part.WSize
                                    << " slices from " << part.FirstWSlice << " of level " << part.MipSlice;
  };
  // How a card lays a volume out depends on its size.
  for (const auto& size : {std::array{1U, 1U, 8U}, {70U, 5U, 8U}, {140U, 9U, 10U}, {33U, 40U, 70U}}) {
    const AnyTexture shape = {.axes = 3, .size = size, .mips = 3};
    for (UINT level = 0; level < shape.mips; ++level) {
      expectReached(shape, {level, 0, 1});
      expectReached(shape, {level, 1, 1});
      expectReached(shape, {level, 1, shape.edge(2, level) - 1});
    }
  }
}

TEST_P(UnorderedAccess, VolumesAndLinesAreAddressedByAllTheirCoordinates) {
  ComPtr<ID3D11Texture3D> volume;
  const D3D11_TEXTURE3D_DESC volumeDesc = {
      3, 2, 4, 1, DXGI_FORMAT_R16_UINT, D3D11_USAGE_DEFAULT, D3D11_BIND_UNORDERED_ACCESS};
  check(device->CreateTexture3D(&volumeDesc, nullptr, &volume));
  ComPtr<ID3D11Texture1D> lines;
  const D3D11_TEXTURE1D_DESC linesDesc = {
      6, 1, 4, DXGI_FORMAT_R8_UINT, D3D11_USAGE_DEFAULT, D3D11_BIND_UNORDERED_ACCESS};
  check(device->CreateTexture1D(&linesDesc, nullptr, &lines));
  D3D11_UNORDERED_ACCESS_VIEW_DESC back = {DXGI_FORMAT_R16_UINT, D3D11_UAV_DIMENSION_TEXTURE3D};
  back.Texture3D = {0, 1, 3};
  const std::string declarations =
      "RWTexture3D<uint> v; RWTexture1DArray<uint> l; RWStructuredBuffer<uint> o;"
      "[numthreads(3, 2, 4)] void main(uint3 p : SV_GroupThreadID, uint i : SV_GroupIndex) { uint2 q = "
      "uint2(i % 6, i / 6);";
  dispatch(declarations + "v[p] = i + 1; l[q] = i; }",
           {makeUnordered(volume.Get(), &back), makeUnordered(lines.Get())});
  const Unordered results = makeWords(Words(24));
  dispatch(declarations + "o[i] = 100 * v[p] + l[q]; }",
           {makeUnordered(volume.Get()), makeUnordered(lines.Get()), results});
  EXPECT_EQ(contents(results), tabulate(24, [](uint32_t i) { return (i < 6 ? 0 : 100 * (i - 5)) + i; }));
}

TEST_P(UnorderedAccess, RawAccessEndsWordByWordAndEmptySlotsReadZero) {
  const Unordered raw = makeRaw({1, 2, 3, 4, 5, 6}), results = makeRaw(Words(8, 9));
  dispatch(
      "RWByteAddressBuffer u : register(u0), o : register(u1); RWTexture2D<uint4> none : register(u5);"
      "[numthreads(1, 1, 1)] void main() { o.Store4(0, u.Load4(16)); u.Store4(12, uint4(7, 8, 9, 10));"
      "u.Store(-4, 0); none[uint2(0, 0)] = 3; o.Store4(16, none[uint2(0, 0)]); }",
      {raw, results});
  EXPECT_EQ(contents(results), (Words{5, 6, 0, 0, 0, 0, 0, 0}));
  EXPECT_EQ(contents(raw), (Words{1, 2, 3, 7, 8, 9}));
}

TEST_P(UnorderedAccess, AtomicOperationsOfManyGroupsAreNotLost) {
  const Unordered words = makeRaw({0, ~0U, 0, 0, 0, 0, 0, ~0U, 0, 0, 0});
  dispatch(
      "RWByteAddressBuffer u; [numthreads(50, 1, 1)] void main(uint t : SV_DispatchThreadID) {"
      "u.InterlockedAdd(0, t); u.InterlockedAnd(4, ~(1u << t % 20)); u.InterlockedOr(8, 1u << t % 9);"
      "u.InterlockedXor(12, t + 1); u.InterlockedMax(16, int(t) - 1000); u.InterlockedMin(20, int(t) - 1000);"
      "u.InterlockedMax(24, t - 1000); u.InterlockedMin(28, t + 5); u.InterlockedAdd(32 + t % 2 * 4, 1);"
      "uint seen = 0, was; [allow_uav_condition] while (true) { u.InterlockedCompareExchange(40, seen, seen "
      "+ 3, was);"
      "if (was == seen) break; seen = was; } }",
      {words}, {80, 1, 1});
  EXPECT_EQ(contents(words),
            (Words{3999 * 2000, 0xFFF00000, 0x1FF, 4000, 2999, -1000U, ~0U, 5, 2000, 2000, 12000}));
}

TEST_P(UnorderedAccess, ExchangesHandOnEveryValueOnce) {
  const Unordered words = makeWords(Words(301));
  dispatch(
      "RWStructuredBuffer<uint> u; [numthreads(30, 1, 1)] void main(uint t : SV_DispatchThreadID) { uint was;"
      "InterlockedExchange(u[300], t + 1, was); u[t] = was; }",
      {words}, {10, 1, 1});
  EXPECT_EQ(sorted(words), tabulate(301, [](uint32_t n) { return n; }));
}

TEST_P(UnorderedAccess, AppendAndConsumeMoveEachElementOnce) {
  const Unordered first = makeWords(Words(100), D3D11_BUFFER_UAV_FLAG_APPEND),
                  second = makeWords(Words(100), D3D11_BUFFER_UAV_FLAG_APPEND);
  dispatch(
      "AppendStructuredBuffer<uint> u; [numthreads(30, 1, 1)] void main(uint t : SV_DispatchThreadID) {"
      "if (t % 3 == 0) u.Append(t); }",
      {first}, {10, 1, 1});
  EXPECT_EQ(counterOf(first), 100U);
  dispatch(
      "ConsumeStructuredBuffer<uint> a; AppendStructuredBuffer<uint> b; [numthreads(25, 1, 1)] void main() {"
      "b.Append(a.Consume() + 1); }",
      {first, second}, {4, 1, 1}, ~0U);
  EXPECT_EQ(counterOf(first), 0U);
  EXPECT_EQ(sorted(second), tabulate(100, [](uint32_t n) { return 3 * n + 1; }));
}

TEST_P(UnorderedAccess, DispatchesAndDrawsSeeOneAnothersResults) {
  useTarget(4, 1);
  useStandardPipeline();
  const Unordered image = makeImage(4, 1, DXGI_FORMAT_R32G32B32A32_FLOAT);
  ComPtr<ID3D11RenderTargetView> asTarget;
  check(device->CreateRenderTargetView(image.resource.Get(), nullptr, &asTarget));
  context->ClearRenderTargetView(asTarget.Get(), Float4{2, 0, 0, 0}.data());
  usePixelShader("Texture2D t; float4 main(float4 p : SV_Position) : SV_Target { return t[p.xy]; }");
  useAddition();
  for (int round = 0; round < 2; ++round) {
    dispatch(
        "RWTexture2D<float4> u; [numthreads(4, 1, 1)] void main(uint2 p : SV_GroupThreadID) { u[p] += p.x % "
        "2; }",
        {image});
    useTexture(image.resource.Get());
    fill();
  }
  EXPECT_EQ(picture(), "4747");
}

// §16.13
TEST_P(UnorderedAccess, HelpersAndDiscardedPixelsWriteNothing) {
  useTarget(8, 8);
  useStandardPipeline();
  const Unordered words = makeWords(Words(66));
  useForDraws(words);
  usePixelShader(
      "RWStructuredBuffer<uint> u : register(u1); float4 main(float4 p : SV_Position) : SV_Target {"
      "uint n = uint(p.y) * 8 + uint(p.x); u[n] = 1; if (n % 3 == 0) discard; u[n] = 2; "
      "InterlockedAdd(u[64], 1);"
      "uint seen = 0, was; [allow_uav_condition] while (true) { InterlockedCompareExchange(u[65], seen, seen "
      "+ 1, was);"
      "if (was == seen && was != 1000) break; seen = was; } return ddx(p.x); }");
  draw({at(0, 0), at(7.25F, 0), at(0, 7.25F)});
  Words expected = tabulate(66, [](uint32_t n) { return n % 8 + n / 8 > 6 ? 0U : n % 3 == 0 ? 1U : 2U; });
  expected[64] = expected[65] = std::ranges::count(expected, 2U);
  EXPECT_EQ(contents(words), expected);
}

TEST_P(UnorderedAccess, AShaderThatSamplesWritesOnce) {
  useTarget(8, 8);
  useStandardPipeline();
  useTexture(makeTexture(1, 1, DXGI_FORMAT_R32_FLOAT, 3.0F).Get());
  const Unordered words = makeWords(Words(2), D3D11_BUFFER_UAV_FLAG_COUNTER);
  useForDraws(words);
  usePixelShader(
      "RWStructuredBuffer<uint> u : register(u1); Texture2D t; SamplerState s;"
      "float4 main(float4 p : SV_Position) : SV_Target { InterlockedAdd(u[0], 1); u.IncrementCounter();"
      "float4 c = t.Sample(s, p.xy); InterlockedAdd(u[1], uint(c.x)); return c; }");
  fill();
  EXPECT_EQ(contents(words), (Words{64, 192}));
  EXPECT_EQ(counterOf(words), 64U);
}

TEST_P(UnorderedAccess, EveryStageWritesOnceForEachInvocation) {
  useTarget(4, 4);
  const Unordered words = makeWords(Words(5));
  useForDraws(words);
  const std::string common =
      "RWStructuredBuffer<uint> u : register(u1); struct V { float4 p : SV_Position; };";
  useVertexShader(common + "V main(uint i : SV_VertexID) { InterlockedAdd(u[0], 1 << i); return (V)0; }");
  useTessellation(
      *this,
      common +
          "struct F { float e[2] : SV_TessFactor; }; F factors() { InterlockedAdd(u[1], 1); return (F)1; }"
          "[domain(\"isoline\")] [partitioning(\"integer\")] [outputtopology(\"line\")] "
          "[outputcontrolpoints(3)]"
          "[patchconstantfunc(\"factors\")] V hull(InputPatch<V, 1> v, uint i : SV_OutputControlPointID) {"
          "InterlockedAdd(u[2], 1 + i); return v[0]; } [domain(\"isoline\")] V domain(F f, OutputPatch<V, 3> "
          "v,"
          "float2 at : SV_DomainLocation) { InterlockedOr(u[3], 1 + uint(at.x)); return v[0]; }");
  useGeometryShader(*this, common +
                               "[maxvertexcount(1)] void main(line V v[2], inout PointStream<V> s) { "
                               "InterlockedAdd(u[4], 1); s.Append(v[0]); }");
  context->IASetPrimitiveTopology(patchList(1));
  context->Draw(5, 0);
  EXPECT_EQ(contents(words), (Words{31, 5, 30, 3, 5}));
}

}  // namespace
}  // namespace weft::test
