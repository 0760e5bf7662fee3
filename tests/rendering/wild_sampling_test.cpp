// Seeded wild operands for a pixel shader's texture instructions. Nothing outside a view may reach a result.
//
// src/cpu/texture/sampling_property_test.cpp takes the compiled routines through many more states.
#include "rendering/any_texture.h"
#include "support/fixture.h"
#include "support/random.h"

namespace weft::test {
namespace {

constexpr UINT kEdge = 16, kPixels = kEdge * kEdge;

struct Shape {
  const char* type;
  D3D11_SRV_DIMENSION dimension;
  UINT axes;
  UINT coordinates;  ///< Without the array index.
  bool array = false;

  bool isCube() const { return coordinates > axes; }
};

constexpr Shape kShapes[] = {{"Texture1D", D3D11_SRV_DIMENSION_TEXTURE1D, 1, 1},
                             {"Texture1DArray", D3D11_SRV_DIMENSION_TEXTURE1DARRAY, 1, 1, true},
                             {"Texture2D", D3D11_SRV_DIMENSION_TEXTURE2D, 2, 2},
                             {"Texture2DArray", D3D11_SRV_DIMENSION_TEXTURE2DARRAY, 2, 2, true},
                             {"Texture3D", D3D11_SRV_DIMENSION_TEXTURE3D, 3, 3},
                             {"TextureCube", D3D11_SRV_DIMENSION_TEXTURECUBE, 2, 3},
                             {"TextureCubeArray", D3D11_SRV_DIMENSION_TEXTURECUBEARRAY, 2, 3, true}};

/// A sum of every instruction that the shape has. The bits are summed, so that no NaN hides the rest.
std::string shaderFor(const Shape& shape, bool compares) {
  const auto first = [](const char* vector, UINT count) {
    return vector + ("." + std::string("xyzw", count));
  };
  const std::string at = first("at", shape.coordinates + shape.array);
  const std::string offset = shape.isCube() ? "" : ", " + first("int3(-8, 7, 3)", shape.axes);
  std::string body = "USE(t.Sample(s, " + at + ")); USE(t.SampleBias(s, " + at + ", dx.w" + offset + "));" +
                     "USE(t.SampleLevel(s, " + at + ", dy.w));" + "USE(t.SampleGrad(s, " + at + ", " +
                     first("dx", shape.coordinates) + ", " + first("dy", shape.coordinates) + "));";
  if (compares && shape.axes < 3) body += "USE(t.SampleCmp(c, " + at + ", dx.w));";
  if (shape.axes == 2) body += "USE(t.Gather(s, " + at + (shape.isCube() ? "" : ", n.zw") + "));";
  if (!shape.isCube()) body += "USE(t.Load(" + first("n", shape.axes + shape.array + 1) + offset + "));";
  return shape.type + std::string(R"( t : register(t0);
    Texture2D operands : register(t1);
    Texture2D<int4> integers : register(t2);
    SamplerState s : register(s0);
    SamplerComparisonState c : register(s1);
    #define USE(value) sum = sum * 31 + asuint(value)
    uint4 main(float4 p : SV_Position) : SV_Target {
      float4 at = operands[p.xy], dx = operands[p.xy + float2(0, 16)], dy = operands[p.xy + float2(0, 32)];
      int4 n = integers[p.xy];
      uint4 sum = 0;)") +
         body + "return sum; }";
}

D3D11_SAMPLER_DESC randomSampler(Random& random, bool compares) {
  const UINT filter = random.pick({D3D11_FILTER_MIN_MAG_MIP_POINT, D3D11_FILTER_MIN_POINT_MAG_MIP_LINEAR,
                                   D3D11_FILTER_MIN_MAG_MIP_LINEAR, D3D11_FILTER_ANISOTROPIC});
  D3D11_SAMPLER_DESC desc = sampling(
      static_cast<D3D11_FILTER>(filter | (compares ? D3D11_FILTER_COMPARISON_MIN_MAG_MIP_POINT : 0)));
  for (D3D11_TEXTURE_ADDRESS_MODE* mode : {&desc.AddressU, &desc.AddressV, &desc.AddressW})
    *mode = random.fromTo(D3D11_TEXTURE_ADDRESS_WRAP, D3D11_TEXTURE_ADDRESS_MIRROR_ONCE);
  desc.MaxAnisotropy = 16;
  desc.ComparisonFunc = D3D11_COMPARISON_LESS;
  desc.MinLOD = -D3D11_FLOAT32_MAX;
  return desc;
}

class WildSampling : public AdapterTest {
 protected:
  WildSampling() {
    useTarget(kEdge, kEdge, DXGI_FORMAT_R32G32B32A32_UINT);
    useStandardPipeline();
  }

  /// Binds `operands` and `integers`, and returns the latter.
  std::vector<Uint4> useWildOperands(Random& random) {
    std::vector<float> floats(size_t{3} * 4 * kPixels);
    for (float& value : floats) value = random.oneIn(4) ? random.wildFloat() : random.between(-1.5F, 2.5F);
    std::vector<Uint4> integers(kPixels);
    for (Uint4& vector : integers) {
      for (uint32_t& value : vector)
        value = random.oneIn(6) ? random.wildNumber() : random.below(random.oneIn(3) ? 12 : 3);
    }
    useTexture(makeTexture(kEdge, 3 * kEdge, DXGI_FORMAT_R32G32B32A32_FLOAT, floats).Get(), 1);
    useTexture(makeTexture(kEdge, kEdge, DXGI_FORMAT_R32G32B32A32_SINT, integers).Get(), 2);
    return integers;
  }
};
WEFT_ON_EVERY_ADAPTER(WildSampling);

TEST_P(WildSampling, OtherMipsAndSlicesNeverReachAResult) {
  for (const uint32_t seed : seeds(std::size(kShapes))) {
    Random random(seed);
    const Shape& shape = kShapes[seed % std::size(kShapes)];
    const DXGI_FORMAT format =
        random.pick({DXGI_FORMAT_R8G8B8A8_UNORM, DXGI_FORMAT_B8G8R8A8_UNORM_SRGB, DXGI_FORMAT_R8_UNORM,
                     DXGI_FORMAT_R16_UNORM, DXGI_FORMAT_R32_FLOAT, DXGI_FORMAT_R16G16B16A16_FLOAT,
                     DXGI_FORMAT_R32G32B32A32_FLOAT, DXGI_FORMAT_R9G9B9E5_SHAREDEXP, DXGI_FORMAT_R16G16_SINT,
                     shape.axes > 1 ? DXGI_FORMAT_BC1_UNORM : DXGI_FORMAT_R11G11B10_FLOAT});
    SCOPED_TRACE("seed " + std::to_string(seed) + ", " + shape.type + " of format " + std::to_string(format));
    // On a GPU, a view that does not suit its shader reads 0 throughout.
    const bool onGpu = GetParam() == Adapter::Gpu;
    if (onGpu && format == DXGI_FORMAT_R16G16_SINT) continue;
    const bool compares = !onGpu || format == DXGI_FORMAT_R16_UNORM || format == DXGI_FORMAT_R32_FLOAT;

    // The view leaves out the first and the last level, and of an array a slice at each end.
    const UINT viewedSlices = (shape.isCube() ? 6 : 1) * (shape.array ? 2 : 1);
    const UINT firstSlice = shape.array ? 1 : 0;
    AnyTexture texture = {.axes = shape.axes,
                          .format = format,
                          .slices = shape.axes == 3 ? 1 : firstSlice + viewedSlices + 1,
                          .mips = 4,
                          .blockEdge = format == DXGI_FORMAT_BC1_UNORM ? 4U : 1U,
                          .miscFlags = shape.isCube() ? UINT{D3D11_RESOURCE_MISC_TEXTURECUBE} : 0};
    for (UINT axis = 0; axis < shape.axes; ++axis)
      texture.size[axis] = axis == 1 && shape.isCube() ? texture.size[0] : random.pick({8U, 12U, 16U, 32U});
    const CD3D11_SHADER_RESOURCE_VIEW_DESC view(shape.dimension, format, 1, 2, firstSlice, 2);
    std::vector<uint8_t> bytes(texture.start(texture.subresources()));
    // These make no NaN, whose payload could vary.
    for (uint8_t& byte : bytes) byte = random.bits() & 0x3B;

    useWildOperands(random);
    useSampler(randomSampler(random, false));
    useSampler(randomSampler(random, true), 1);
    usePixelShader(shaderFor(shape, compares));
    const auto results = [&] {
      useTexture(texture.make(*this, D3D11_BIND_SHADER_RESOURCE, bytes.data()).Get(), 0, &view);
      fill();
      return read().bytes;
    };
    const auto repaint = [&](bool inside) {
      for (UINT i = 0; i < texture.subresources(); ++i) {
        if (inside == (i % texture.mips - 1 < 2 && i / texture.mips - firstSlice < viewedSlices))
          std::fill(bytes.data() + texture.start(i), bytes.data() + texture.start(i + 1), 0xFF);
      }
    };
    const std::vector<uint8_t> expected = results();
    repaint(false);
    EXPECT_TRUE(results() == expected);
    repaint(true);
    EXPECT_FALSE(results() == expected);
  }
}

// §22.4.7 leaves the result undefined.
TEST_P(WildSampling, ALoadOutsideAMultisampledViewGivesZero) {
  constexpr UINT kSize = 4, kSlices = 4;
  usePixelShader(R"(
    Texture2DMSArray<uint> t : register(t0);
    Texture2D<int4> integers : register(t2);
    uint4 main(float4 p : SV_Position) : SV_Target { int4 n = integers[p.xy]; return t.Load(n.xyz, n.w); })");
  for (const uint32_t seed : seeds(3)) {
    Random random(seed);
    const UINT samples = 2U << seed % 3;
    UINT levels = 0;
    check(device->CheckMultisampleQualityLevels(DXGI_FORMAT_R32_UINT, samples, &levels));
    if (levels == 0 && GetParam() == Adapter::Gpu) continue;
    const ComPtr<ID3D11Texture2D> texture = makeTexture(CD3D11_TEXTURE2D_DESC(
        DXGI_FORMAT_R32_UINT, kSize, kSize, kSlices, 1, D3D11_BIND_RENDER_TARGET | D3D11_BIND_SHADER_RESOURCE,
        D3D11_USAGE_DEFAULT, 0, samples));
    for (UINT slice = 0; slice < kSlices; ++slice) {
      const CD3D11_RENDER_TARGET_VIEW_DESC desc(D3D11_RTV_DIMENSION_TEXTURE2DMSARRAY, DXGI_FORMAT_UNKNOWN, 0,
                                                slice, 1);
      ComPtr<ID3D11RenderTargetView> view;
      check(device->CreateRenderTargetView(texture.Get(), &desc, &view));
      context->ClearRenderTargetView(view.Get(), Float4{10.0F + slice}.data());
    }
    const CD3D11_SHADER_RESOURCE_VIEW_DESC middle(D3D11_SRV_DIMENSION_TEXTURE2DMSARRAY, DXGI_FORMAT_R32_UINT,
                                                  0, 1, 1, 2);
    useTexture(texture.Get(), 0, &middle);
    const std::vector<Uint4> addresses = useWildOperands(random);
    fill();
    const std::vector<Uint4> results = read().all<Uint4>();
    for (UINT i = 0; i < kPixels; ++i) {
      const auto [x, y, slice, sample] = addresses[i];
      ASSERT_EQ(results[i][0], x < kSize && y < kSize && slice < 2 && sample < samples ? 11 + slice : 0)
          << "seed " << seed << " at " << testing::PrintToString(addresses[i]);
    }
  }
}

}  // namespace
}  // namespace weft::test
