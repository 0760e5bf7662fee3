// Every public texture file gives its expected values, from the loaders and when a shader reads it.
#include <DDSTextureLoader.h>
#include <DirectXTex.h>
#include <WICTextureLoader.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "image/files/testing/expected.h"
#include "support/renderer.h"

namespace weft::test {
namespace {

using namespace DirectX;
using image::test::ExpectedTexture;
using image::test::Rgba;

std::wstring widePath(const ExpectedTexture& file) { return {file.path.begin(), file.path.end()}; }

HRESULT load(const ExpectedTexture& file, TexMetadata& described, ScratchImage& image) {
  const std::wstring path = widePath(file);
  if (file.name.ends_with(".dds")) {
    EXPECT_EQ(GetMetadataFromDDSFile(path.c_str(), DDS_FLAGS_NONE, described), S_OK);
    return LoadFromDDSFile(path.c_str(), DDS_FLAGS_NONE, nullptr, image);
  }
  if (file.name.ends_with(".tga")) {
    EXPECT_EQ(GetMetadataFromTGAFile(path.c_str(), described), S_OK);
    return LoadFromTGAFile(path.c_str(), nullptr, image);
  }
  if (file.name.ends_with(".hdr")) {
    EXPECT_EQ(GetMetadataFromHDRFile(path.c_str(), described), S_OK);
    return LoadFromHDRFile(path.c_str(), nullptr, image);
  }
  EXPECT_EQ(GetMetadataFromWICFile(path.c_str(), WIC_FLAGS_NONE, described), S_OK);
  return LoadFromWICFile(path.c_str(), WIC_FLAGS_NONE, nullptr, image);
}

Rgba mean(const std::vector<Float4>& texels) {
  Rgba sum = {};
  for (const Float4& texel : texels) {
    for (size_t c = 0; c < sum.size(); ++c) sum[c] += static_cast<double>(texel[c]) / texels.size();
  }
  return sum;
}

void expectValues(const ExpectedTexture& file, const std::vector<Float4>& first,
                  const std::vector<Float4>& last, double slack = 0) {
  const auto expect = [&](const char* what, const Rgba& actual, const Rgba& wanted) {
    const auto isNear = [&](double a, double b) { return std::abs(a - b) <= slack; };
    EXPECT_TRUE(file.matches(actual, wanted) || std::ranges::equal(actual, wanted, isNear))
        << what << " is " << testing::PrintToString(actual) << ", not " << testing::PrintToString(wanted);
  };
  expect("The mean", mean(first), file.mean);
  for (const image::test::Probe& probe : file.probes)
    expect("A probe", mean({first.at(probe.y * file.info.width + probe.x)}), probe.value);
  expect("The last mean", mean(last), file.lastMean);
}

/// An image's stored values, with the channels that its format lacks as a shader gets them.
std::vector<Float4> storedValues(DirectX::Image image) {
  image.format = MakeLinear(image.format);
  ScratchImage floats;
  check(IsCompressed(image.format) ? Decompress(image, DXGI_FORMAT_R32G32B32A32_FLOAT, floats)
                                   : Convert(image, DXGI_FORMAT_R32G32B32A32_FLOAT, TEX_FILTER_DEFAULT,
                                             TEX_THRESHOLD_DEFAULT, floats));
  std::vector<Float4> texels(image.width * image.height);
  std::memcpy(texels.data(), floats.GetPixels(), floats.GetPixelsSize());
  // Convert() spreads a lone red channel over green and blue.
  constexpr DXGI_FORMAT kRedOnly[] = {DXGI_FORMAT_R8_TYPELESS, DXGI_FORMAT_R16_TYPELESS,
                                      DXGI_FORMAT_R32_TYPELESS, DXGI_FORMAT_BC4_TYPELESS};
  if (std::count(std::begin(kRedOnly), std::end(kRedOnly), MakeTypeless(image.format)) != 0) {
    for (Float4& texel : texels) texel[1] = texel[2] = 0;
  }
  return texels;
}

TEST(PublicFiles, GiveTheirValuesFromTheLoaders) {
  const std::vector<ExpectedTexture> files = image::test::expectedTextures();
  if (files.empty()) GTEST_SKIP() << image::test::kNoSharedTextures;
  for (const ExpectedTexture& file : files) {
    SCOPED_TRACE(file.name);
    TexMetadata described = {};
    ScratchImage loaded;
    EXPECT_EQ(load(file, described, loaded), S_OK);
    if (!loaded.GetImages()) continue;
    const image::TextureInfo& info = file.info;
    for (const TexMetadata& got : {described, loaded.GetMetadata()}) {
      EXPECT_EQ((std::array{got.width, got.height, got.depth, got.arraySize, got.mipLevels}),
                (std::array<size_t, 5>{info.width, info.height, info.depth, info.arraySize, info.mipLevels}));
      EXPECT_EQ(got.IsCubemap(), info.cube);
      EXPECT_EQ(got.dimension, TEX_DIMENSION_TEXTURE1D + static_cast<uint32_t>(info.dimension));
      EXPECT_EQ(got.format,
                file.name.ends_with(".dds") ? static_cast<DXGI_FORMAT>(info.format) : described.format);
    }
    expectValues(file, storedValues(*loaded.GetImage(0, 0, 0)),
                 storedValues(loaded.GetImages()[loaded.GetImageCount() - 1]));
  }
}

/// A shader that samples level `mip` of item or slice `layer` at the centre of each texel.
const char* samplingCode(D3D11_SRV_DIMENSION dimension) {
  switch (dimension) {
    case D3D11_SRV_DIMENSION_TEXTURE1D: return "#define TYPE Texture1D\n#define AT uv.x\n";
    case D3D11_SRV_DIMENSION_TEXTURE1DARRAY:
      return "#define TYPE Texture1DArray\n#define AT float2(uv.x, layer)\n";
    case D3D11_SRV_DIMENSION_TEXTURE2DARRAY:
      return "#define TYPE Texture2DArray\n#define AT float3(uv, layer)\n";
    case D3D11_SRV_DIMENSION_TEXTURE3D:
      return "#define TYPE Texture3D\n#define AT float3(uv, (layer + 0.5) / size.z)\n";
    // The first face is +X and the last is -Z.
    case D3D11_SRV_DIMENSION_TEXTURECUBE:
      return "#define TYPE TextureCube\n#define AT layer == 0 ? float3(1, 1 - 2 * uv.yx) : float3(1 - 2 * "
             "uv, -1)\n";
    default: return "#define TYPE Texture2D\n#define AT uv\n";
  }
}

std::vector<Float4> sampleImage(Renderer& renderer, const image::TextureInfo& info, bool last) {
  const uint32_t mip = last ? info.mipLevels - 1 : 0;
  const auto [width, height, depth] =
      std::array{format::mipExtent(info.width, mip), format::mipExtent(info.height, mip),
                 format::mipExtent(info.depth, mip)};
  const uint32_t layer = last ? depth * info.arraySize - 1 : 0;
  renderer.useTarget(width, height);
  renderer.useConstants(std::array<uint32_t, 8>{width, height, depth, mip, layer});
  renderer.fill();
  return renderer.read().all();
}

TEST(PublicFiles, GiveTheirValuesToAShader) {
  const std::vector<ExpectedTexture> files = image::test::expectedTextures();
  if (files.empty()) GTEST_SKIP() << image::test::kNoSharedTextures;
  Renderer renderer(gpuOr(Adapter::Cpu));
  renderer.useStandardPipeline();
  renderer.useSampler(sampling(D3D11_FILTER_MIN_MAG_MIP_POINT));
  for (const ExpectedTexture& file : files) {
    SCOPED_TRACE(file.name);
    ComPtr<ID3D11ShaderResourceView> view;
    EXPECT_EQ(file.name.ends_with(".dds")
                  ? CreateDDSTextureFromFileEx(renderer.device.Get(), widePath(file).c_str(), 0,
                                               D3D11_USAGE_IMMUTABLE, D3D11_BIND_SHADER_RESOURCE, 0, 0,
                                               DDS_LOADER_IGNORE_SRGB, nullptr, &view)
                  : CreateWICTextureFromFileEx(renderer.device.Get(), widePath(file).c_str(), 0,
                                               D3D11_USAGE_IMMUTABLE, D3D11_BIND_SHADER_RESOURCE, 0, 0,
                                               WIC_LOADER_IGNORE_SRGB, nullptr, &view),
              S_OK);
    if (!view) continue;
    D3D11_SHADER_RESOURCE_VIEW_DESC desc;
    view->GetDesc(&desc);
    renderer.usePixelShader(samplingCode(desc.ViewDimension) + std::string(R"(
      TYPE map;
      SamplerState nearest;
      cbuffer Place { uint3 size; uint mip; uint layer; };
      float4 main(float4 position : SV_Position) : SV_Target {
        float2 uv = position.xy / size.xy;
        return map.SampleLevel(nearest, AT, mip);
      })"));
    renderer.context->PSSetShaderResources(0, 1, view.GetAddressOf());
    // Filtering need only be as precise as the format (§7.18.16.2), and GPUs widen these two to 8 bits.
    const bool widened = gpuOr(Adapter::Cpu) == Adapter::Gpu && (desc.Format == DXGI_FORMAT_B5G6R5_UNORM ||
                                                                 desc.Format == DXGI_FORMAT_B5G5R5A1_UNORM);
    expectValues(file, sampleImage(renderer, file.info, false), sampleImage(renderer, file.info, true),
                 widened ? 1.0 / 255 : 0);
  }
}

}  // namespace
}  // namespace weft::test
