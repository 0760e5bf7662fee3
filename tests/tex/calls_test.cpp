// weft-tex's calls, flags and failures, on textures made here.
#include <DDSTextureLoader.h>
#include <DirectXTex.h>
#include <ScreenGrab.h>
#include <WICTextureLoader.h>
#include <gmock/gmock.h>

#include <filesystem>

#include "tex/images.h"

namespace {

using namespace DirectX;
using testing::ElementsAre;
using weft::test::bytes;
using weft::test::check;
using weft::test::ComPtr;
using weft::test::kRgba;
using weft::test::Octets;
using weft::test::toDds;
using weft::test::top;

constexpr DXGI_FORMAT kSrgba = DXGI_FORMAT_R8G8B8A8_UNORM_SRGB;

/// `pattern` repeats over all the images.
ScratchImage make(const TexMetadata& metadata, const Octets& pattern) {
  ScratchImage image;
  check(image.Initialize(metadata));
  for (size_t i = 0; i < image.GetPixelsSize(); ++i) image.GetPixels()[i] = pattern[i % pattern.size()];
  return image;
}

ScratchImage make(DXGI_FORMAT format, size_t width, size_t height, const Octets& pattern) {
  return make({width, height, 1, 1, 1, 0, 0, format, TEX_DIMENSION_TEXTURE2D}, pattern);
}

const Octets kNoise = {3, 250, 17, 99, 128, 64, 201, 7, 42, 180, 255, 1, 77};

Octets bytes(const Image& image) { return {image.pixels, image.pixels + image.slicePitch}; }

auto shape(const TexMetadata& m) {
  return std::tuple(m.width, m.height, m.depth, m.arraySize, m.mipLevels, m.miscFlags, m.format, m.dimension);
}

Blob toPng(const ScratchImage& image, WIC_FLAGS flags = WIC_FLAGS_NONE) {
  Blob blob;
  check(SaveToWICMemory(top(image), flags, GUID_ContainerFormatPng, blob));
  return blob;
}

ScratchImage fromWic(const Blob& blob, WIC_FLAGS flags = WIC_FLAGS_NONE) {
  ScratchImage image;
  check(LoadFromWICMemory(blob.GetBufferPointer(), blob.GetBufferSize(), flags, nullptr, image));
  return image;
}

Octets converted(const ScratchImage& image, DXGI_FORMAT format,
                 TEX_FILTER_FLAGS filter = TEX_FILTER_DEFAULT) {
  ScratchImage result;
  check(Convert(top(image), format, filter, TEX_THRESHOLD_DEFAULT, result));
  return bytes(result);
}

TEST(Formats, AnswerAsDirectXTexDoes) {
  EXPECT_EQ(BitsPerPixel(DXGI_FORMAT_BC1_UNORM), 4U);
  EXPECT_EQ(BitsPerPixel(DXGI_FORMAT_R1_UNORM), 1U);
  EXPECT_EQ(BitsPerPixel(DXGI_FORMAT_R32G32B32_FLOAT), 96U);
  EXPECT_EQ(BitsPerColor(DXGI_FORMAT_B5G6R5_UNORM), 6U);
  EXPECT_EQ(MakeSRGB(DXGI_FORMAT_BC7_UNORM), DXGI_FORMAT_BC7_UNORM_SRGB);
  EXPECT_EQ(MakeSRGB(DXGI_FORMAT_R8_UNORM), DXGI_FORMAT_R8_UNORM);
  EXPECT_EQ(MakeSRGB(DXGI_FORMAT_B5G6R5_UNORM), DXGI_FORMAT_B5G6R5_UNORM);
  EXPECT_EQ(MakeTypelessFLOAT(DXGI_FORMAT_R32_TYPELESS), DXGI_FORMAT_R32_FLOAT);
  EXPECT_EQ(MakeTypelessUNORM(DXGI_FORMAT_R16_TYPELESS), DXGI_FORMAT_R16_UNORM);
  EXPECT_TRUE(IsTypeless(DXGI_FORMAT_R24_UNORM_X8_TYPELESS));
  EXPECT_FALSE(IsTypeless(DXGI_FORMAT_R24_UNORM_X8_TYPELESS, false));
  EXPECT_TRUE(IsBGR(DXGI_FORMAT_B4G4R4A4_UNORM) && !IsBGR(kRgba));
  EXPECT_TRUE(HasAlpha(DXGI_FORMAT_BC1_UNORM) && !HasAlpha(DXGI_FORMAT_B8G8R8X8_UNORM));
  size_t row = 0;
  size_t slice = 0;
  check(ComputePitch(DXGI_FORMAT_BC3_UNORM, 8, 6, row, slice));
  EXPECT_EQ(std::pair(row, slice), std::pair(32UL, 64UL));
  check(ComputePitch(kRgba, 5, 2, row, slice, CP_FLAGS_24BPP | CP_FLAGS_LEGACY_DWORD));
  EXPECT_EQ(std::pair(row, slice), std::pair(16UL, 32UL));
}

TEST(Containers, VolumesLieByLevelThenSlice) {
  ScratchImage image;
  check(image.Initialize3D(kRgba, 4, 2, 4, 0));
  EXPECT_EQ(image.GetImageCount(), 4U + 2 + 1);
  EXPECT_EQ(image.GetImage(1, 0, 1)->pixels, image.GetPixels() + 4 * 32 + 8);
  EXPECT_EQ(image.GetImage(1, 0, 2), nullptr);
  EXPECT_FAILURE(image.Initialize2D(kRgba, 4, 4, 1, 4), E_INVALIDARG, "mip count is 4");
}

TEST(Conversions, FollowDirectXTexBetweenChannelsAndRanges) {
  const ScratchImage green = make(kRgba, 1, 1, {0, 255, 0, 51});
  EXPECT_THAT(converted(green, DXGI_FORMAT_B8G8R8A8_UNORM), ElementsAre(0, 255, 0, 51));
  EXPECT_THAT(converted(green, DXGI_FORMAT_R8_UNORM), ElementsAre(182));
  EXPECT_THAT(converted(green, DXGI_FORMAT_R8_UNORM, TEX_FILTER_RGB_COPY_ALPHA), ElementsAre(51));
  EXPECT_THAT(converted(green, DXGI_FORMAT_R8G8_SNORM), ElementsAre(256 - 127, 127));
  EXPECT_THAT(converted(make(DXGI_FORMAT_R8_UNORM, 1, 1, {9}), kRgba), ElementsAre(9, 9, 9, 255));
  const ScratchImage grey = make(kRgba, 1, 1, {128});
  EXPECT_THAT(converted(grey, kSrgba), ElementsAre(188, 188, 188, 128));
  EXPECT_THAT(converted(grey, kSrgba, TEX_FILTER_SRGB_IN), ElementsAre(128, 128, 128, 128));
}

TEST(Conversions, MipsOfSrgbAreFilteredInLinearLight) {
  for (const auto& [format, filter, grey] : {std::tuple(kRgba, TEX_FILTER_DEFAULT, 127),
                                             {kSrgba, TEX_FILTER_DEFAULT, 187},
                                             {kRgba, TEX_FILTER_SRGB, 187}}) {
    ScratchImage image = make(format, 2, 2, {0, 0, 0, 255, 254, 254, 254, 255});
    check(GenerateMipMaps(top(image), filter, 0, image));
    EXPECT_THAT(bytes(*image.GetImage(1, 0, 0)), ElementsAre(grey, grey, grey, 255));
  }
  ScratchImage volume = make({1, 1, 2, 1, 1, 0, 0, DXGI_FORMAT_R8_UNORM, TEX_DIMENSION_TEXTURE3D}, {10, 30});
  check(GenerateMipMaps3D(volume.GetImages(), 2, TEX_FILTER_DEFAULT, 0, volume));
  EXPECT_THAT(bytes(volume), ElementsAre(10, 30, 20));
}

TEST(Conversions, MoveTexels) {
  const ScratchImage image = make(DXGI_FORMAT_R8_UNORM, 2, 2, {10, 20, 30, 40});
  ScratchImage result;
  check(Resize(top(image), 1, 2, TEX_FILTER_DEFAULT, result));
  EXPECT_THAT(bytes(result), ElementsAre(15, 35));
  check(FlipRotate(top(image), TEX_FR_ROTATE90, result));
  EXPECT_THAT(bytes(result), ElementsAre(30, 10, 40, 20));
  check(CopyRectangle(top(image), {1, 0, 1, 2}, top(result), TEX_FILTER_DEFAULT, 0, 0));
  EXPECT_THAT(bytes(result), ElementsAre(20, 10, 40, 20));
  EXPECT_FAILURE(CopyRectangle(top(image), {0, 0, 2, 2}, top(result), TEX_FILTER_DEFAULT, SIZE_MAX, 0),
                 E_INVALIDARG, "leaves the destination");
}

TEST(Conversions, PremultiplyAndReverse) {
  ScratchImage image = make(kRgba, 1, 1, {255, 100, 0, 51});
  EXPECT_FALSE(image.IsAlphaAllOpaque());
  check(PremultiplyAlpha(top(image), TEX_PMALPHA_DEFAULT, image));
  EXPECT_THAT(bytes(image), ElementsAre(51, 20, 0, 51));
  EXPECT_TRUE(image.GetMetadata().IsPMAlpha());
  check(PremultiplyAlpha(top(image), TEX_PMALPHA_REVERSE, image));
  EXPECT_THAT(bytes(image), ElementsAre(255, 100, 0, 51));
}

TEST(Conversions, CompressionKeepsAFlatColourAtAnOddSize) {
  const ScratchImage image = make(kRgba, 5, 3, {255, 0, 255, 255});
  for (const DXGI_FORMAT format : {DXGI_FORMAT_BC1_UNORM, DXGI_FORMAT_BC2_UNORM, DXGI_FORMAT_BC3_UNORM,
                                   DXGI_FORMAT_BC6H_UF16, DXGI_FORMAT_BC7_UNORM}) {
    ScratchImage result;
    check(Compress(top(image), format, TEX_COMPRESS_PARALLEL, TEX_THRESHOLD_DEFAULT, result));
    EXPECT_EQ(result.GetPixelsSize(), 2 * BytesPerBlock(format));
    check(Decompress(top(result), kRgba, result));
    for (size_t i = 0; i < image.GetPixelsSize(); ++i)
      ASSERT_NEAR(result.GetPixels()[i], image.GetPixels()[i], 1) << format;
  }
}

TEST(Conversions, RefuseWhatIsWrongOrNotBuilt) {
  const ScratchImage image = make(kRgba, 4, 4, kNoise);
  ScratchImage result;
  EXPECT_FAILURE(Convert(top(image), kSrgba, TEX_FILTER_DITHER, 0, result), E_NOTIMPL, "TEX_FILTER_DITHER");
  EXPECT_FAILURE(Compress(top(image), kRgba, TEX_COMPRESS_DEFAULT, 0, result), E_INVALIDARG,
                 "not a compressed");
  EXPECT_FAILURE(
      CompressEx(top(image), DXGI_FORMAT_BC1_UNORM, {}, result, [](size_t, size_t) { return false; }),
      E_ABORT, "callback");
  TexMetadata more = image.GetMetadata();
  more.mipLevels = 2;
  EXPECT_FAILURE(FlipRotate(image.GetImages(), 1, more, TEX_FR_ROTATE90, result), E_INVALIDARG,
                 "more images");
  EXPECT_FAILURE(FlipRotate(Image{4, 4, kRgba, 16, 64, nullptr}, TEX_FR_ROTATE90, result), E_POINTER, "null");
}

TEST(Files, LosslessKindsKeepEveryTexel) {
  const ScratchImage image = make(kRgba, 19, 17, kNoise);
  Blob blob;
  for (const WICCodecs codec : {WIC_CODEC_BMP, WIC_CODEC_PNG, WIC_CODEC_TIFF, WIC_CODEC_WMP}) {
    check(SaveToWICMemory(top(image), WIC_FLAGS_NONE, GetWICCodec(codec), blob));
    EXPECT_EQ(bytes(fromWic(blob, WIC_FLAGS_FORCE_RGB)), bytes(image)) << codec;
  }
  ScratchImage back;
  check(SaveToTGAMemory(top(image), blob));
  check(LoadFromTGAMemory(blob.GetBufferPointer(), blob.GetBufferSize(), nullptr, back));
  EXPECT_EQ(bytes(back), bytes(image));
  check(LoadFromTGAMemory(blob.GetBufferPointer(), blob.GetBufferSize(), TGA_FLAGS_BGR, nullptr, back));
  EXPECT_EQ(bytes(back), converted(image, DXGI_FORMAT_B8G8R8A8_UNORM));
}

TEST(Files, LossyKindsComeClose) {
  const ScratchImage image = make(kRgba, 8, 8, {200, 100, 50, 255});
  Blob blob;
  for (const WICCodecs codec : {WIC_CODEC_JPEG, WIC_CODEC_GIF}) {
    check(SaveToWICMemory(top(image), WIC_FLAGS_NONE, GetWICCodec(codec), blob));
    EXPECT_NEAR(fromWic(blob).GetPixels()[1], 100, 4) << codec;
  }
  ScratchImage back;
  check(SaveToHDRMemory(top(image), blob));
  check(LoadFromHDRMemory(blob.GetBufferPointer(), blob.GetBufferSize(), nullptr, back));
  EXPECT_NEAR(converted(back, kRgba)[1], 100, 1);
}

TEST(Files, FlagsChooseTheFormat) {
  const ScratchImage image = make(kRgba, 2, 2, kNoise);
  EXPECT_EQ(top(fromWic(toPng(image))).format, kRgba);
  const Blob marked = toPng(image, WIC_FLAGS_FORCE_SRGB);
  EXPECT_EQ(top(fromWic(marked)).format, kSrgba);
  EXPECT_EQ(top(fromWic(marked, WIC_FLAGS_IGNORE_SRGB)).format, kRgba);
  Blob blob;
  check(SaveToWICMemory(top(image), WIC_FLAGS_NONE, GUID_ContainerFormatBmp, blob));
  EXPECT_EQ(top(fromWic(blob, WIC_FLAGS_DEFAULT_SRGB)).format, kSrgba);

  blob = toDds(make(DXGI_FORMAT_B8G8R8A8_UNORM, 1, 1, {1, 2, 3, 4}));
  ScratchImage back;
  check(LoadFromDDSMemory(blob.GetBufferPointer(), blob.GetBufferSize(), DDS_FLAGS_FORCE_RGB, nullptr, back));
  EXPECT_THAT(bytes(back), ElementsAre(3, 2, 1, 4));
  EXPECT_EQ(toDds(image, DDS_FLAGS_FORCE_DX10_EXT).GetBufferSize(), toDds(image).GetBufferSize() + 20);
}

TEST(Files, EveryCutOfAFileFailsWithAMessage) {
  const ScratchImage image = make(kRgba, 4, 4, kNoise);
  const Blob blob = toDds(image, DDS_FLAGS_FORCE_DX10_EXT);
  ScratchImage back;
  for (size_t size = 0; size < blob.GetBufferSize(); ++size) {
    EXPECT_FAILURE(FAILED(LoadFromDDSMemory(blob.GetBufferPointer(), size, DDS_FLAGS_NONE, nullptr, back)),
                   true, "LoadFromDDSMemory");
    EXPECT_EQ(back.GetImages(), nullptr);
  }
}

class OnDevice : public testing::Test, public weft::test::Renderer {
 protected:
  OnDevice() : Renderer(gpuOr(weft::test::Adapter::Cpu)) {
    std::string name = testing::TempDir() + "weft-tex-XXXXXX";
    if (!mkdtemp(name.data())) throw std::runtime_error("Cannot make " + name);
    folder = name;
  }
  ~OnDevice() override { std::filesystem::remove_all(folder); }

  std::wstring path(const wchar_t* name) const { return folder.wstring() + L"/" + name; }

  ScratchImage captured() {
    ScratchImage image;
    check(CaptureTexture(device.Get(), context.Get(), texture.Get(), image));
    return image;
  }

  std::filesystem::path folder;
  ComPtr<ID3D11Resource> texture;
  ComPtr<ID3D11ShaderResourceView> view;
};

TEST_F(OnDevice, CapturingResolvesEachItemOfAMultisampledTexture) {
  CD3D11_TEXTURE2D_DESC desc(DXGI_FORMAT_R8G8B8A8_TYPELESS, 3, 2, 2, 1, D3D11_BIND_RENDER_TARGET);
  desc.SampleDesc.Count = 4;
  texture = makeTexture(desc);
  const CD3D11_RENDER_TARGET_VIEW_DESC secondItem(D3D11_RTV_DIMENSION_TEXTURE2DMSARRAY,
                                                  DXGI_FORMAT_R8G8B8A8_UNORM, 0, 1, 1);
  useTarget(3, 2);
  check(device->CreateRenderTargetView(texture.Get(), &secondItem, &target.view));
  context->OMSetRenderTargets(1, target.view.GetAddressOf(), nullptr);
  useStandardPipeline();
  context->OMSetBlendState(nullptr, nullptr, 0b0100);
  fill({200 / 255.0F, 0, 0, 0});
  const ScratchImage image = captured();
  EXPECT_EQ(image.GetImage(0, 0, 0)->pixels[0], 0);
  EXPECT_EQ(image.GetImage(0, 1, 0)->pixels[0], 50);

  desc.Format = DXGI_FORMAT_R8_UINT;
  ScratchImage integers;
  EXPECT_EQ(CaptureTexture(device.Get(), context.Get(), makeTexture(desc).Get(), integers), E_INVALIDARG);
}

TEST_F(OnDevice, EveryShapeSurvivesAFileAndTheDevice) {
  const std::pair<TexMetadata, D3D11_SRV_DIMENSION> cases[] = {
      {{7, 1, 1, 2, 3, 0, 0, DXGI_FORMAT_R16_UINT, TEX_DIMENSION_TEXTURE1D},
       D3D11_SRV_DIMENSION_TEXTURE1DARRAY},
      {{12, 8, 1, 3, 4, 0, 0, DXGI_FORMAT_BC3_UNORM, TEX_DIMENSION_TEXTURE2D},
       D3D11_SRV_DIMENSION_TEXTURE2DARRAY},
      {{4, 4, 1, 6, 3, TEX_MISC_TEXTURECUBE, 0, kRgba, TEX_DIMENSION_TEXTURE2D},
       D3D11_SRV_DIMENSION_TEXTURECUBE},
      {{4, 4, 1, 12, 2, TEX_MISC_TEXTURECUBE, 0, kSrgba, TEX_DIMENSION_TEXTURE2D},
       D3D11_SRV_DIMENSION_TEXTURECUBEARRAY},
      {{5, 3, 6, 1, 3, 0, 0, kRgba, TEX_DIMENSION_TEXTURE3D}, D3D11_SRV_DIMENSION_TEXTURE3D}};
  for (const auto& [metadata, dimension] : cases) {
    const ScratchImage image = make(metadata, kNoise);
    EXPECT_TRUE(IsSupportedTexture(device.Get(), metadata));
    const Blob blob = toDds(image);
    check(CreateDDSTextureFromMemory(device.Get(), blob.GetBufferPointer(), blob.GetBufferSize(), &texture,
                                     nullptr));
    EXPECT_EQ(shape(captured().GetMetadata()), shape(metadata));
    EXPECT_EQ(bytes(captured()), bytes(image));

    check(CreateShaderResourceView(device.Get(), image.GetImages(), image.GetImageCount(), metadata, &view));
    D3D11_SHADER_RESOURCE_VIEW_DESC desc;
    view->GetDesc(&desc);
    EXPECT_EQ(desc.ViewDimension, dimension);
    view->GetResource(&texture);
    EXPECT_EQ(bytes(captured()), bytes(image));
  }
}

TEST_F(OnDevice, DdsLoaderSkipsLargeLevelsAndGivesTheAlphaMode) {
  const ScratchImage image =
      make({8, 4, 1, 2, 4, 0, TEX_ALPHA_MODE_PREMULTIPLIED, kRgba, TEX_DIMENSION_TEXTURE2D}, kNoise);
  const Blob blob = toDds(image, DDS_FLAGS_FORCE_DX10_EXT_MISC2);
  DDS_ALPHA_MODE alpha = DDS_ALPHA_MODE_UNKNOWN;
  check(CreateDDSTextureFromMemoryEx(device.Get(), blob.GetBufferPointer(), blob.GetBufferSize(), 5,
                                     D3D11_USAGE_DEFAULT, D3D11_BIND_SHADER_RESOURCE, 0, 0, true, &texture,
                                     &view, &alpha));
  EXPECT_EQ(alpha, DDS_ALPHA_MODE_PREMULTIPLIED);
  EXPECT_EQ(shape(captured().GetMetadata()), shape({4, 2, 1, 2, 3, 0, 0, kSrgba, TEX_DIMENSION_TEXTURE2D}));
  EXPECT_EQ(bytes(*captured().GetImage(0, 1, 0)), bytes(*image.GetImage(1, 1, 0)));
}

TEST_F(OnDevice, AContextGeneratesMips) {
  const Blob blob = toPng(make(kRgba, 2, 2, {0, 20, 40, 255, 100, 40, 80, 255}));
  check(CreateWICTextureFromMemory(device.Get(), context.Get(), blob.GetBufferPointer(), blob.GetBufferSize(),
                                   &texture, &view));
  ASSERT_EQ(captured().GetMetadata().mipLevels, 2U);
  EXPECT_THAT(bytes(*captured().GetImage(1, 0, 0)), ElementsAre(50, 30, 60, 255));
}

TEST_F(OnDevice, WicLoaderFitsThePicture) {
  const Blob blob = toPng(make(DXGI_FORMAT_R8_UNORM, 24, 12, {9}));
  for (const auto& [maxsize, flags, width, height] : {std::tuple(10U, WIC_LOADER_DEFAULT, 10UL, 5UL),
                                                      {0, WIC_LOADER_FIT_POW2, 16, 8},
                                                      {0, WIC_LOADER_MAKE_SQUARE, 24, 24}}) {
    check(CreateWICTextureFromMemoryEx(device.Get(), blob.GetBufferPointer(), blob.GetBufferSize(), maxsize,
                                       D3D11_USAGE_DEFAULT, 0, 0, 0, flags | WIC_LOADER_FORCE_RGBA32,
                                       &texture, nullptr));
    EXPECT_EQ(top(captured()).width, width);
    EXPECT_EQ(bytes(captured()), bytes(make(kRgba, width, height, {9, 9, 9, 255})));
  }
}

TEST_F(OnDevice, ScreenGrabSavesATargetAndPicturesLoseAlpha) {
  useTarget(2, 1, kRgba);
  clear({1, 0.2F, 0, 0.4F});
  check(SaveDDSTextureToFile(context.Get(), target.texture.Get(), path(L"a.dds").c_str()));
  check(SaveWICTextureToFile(context.Get(), target.texture.Get(), GUID_ContainerFormatPng,
                             path(L"a.png").c_str()));
  check(CreateDDSTextureFromFile(device.Get(), path(L"a.dds").c_str(), &texture, nullptr));
  EXPECT_THAT(bytes(captured()), ElementsAre(255, 51, 0, 102, 255, 51, 0, 102));
  check(CreateWICTextureFromFile(device.Get(), path(L"a.png").c_str(), &texture, nullptr));
  EXPECT_THAT(bytes(captured()), ElementsAre(255, 51, 0, 255, 255, 51, 0, 255));
}

TEST_F(OnDevice, NeitherSpellingNorExtensionMatters) {
  const ScratchImage image = make(kRgba, 2, 2, kNoise);
  std::filesystem::create_directory(folder / "Textures");
  check(SaveToTGAFile(top(image), path(L"textures\\Größe 石.png").c_str()));
  EXPECT_TRUE(std::filesystem::exists(folder / "Textures/Größe 石.png"));
  check(CreateWICTextureFromFile(device.Get(), path(L"TEXTURES\\größe 石.PNG").c_str(), &texture, &view));
  EXPECT_EQ(bytes(captured()), bytes(image));
}

TEST_F(OnDevice, FailuresNameTheFileAndClearTheOutputs) {
  const std::wstring name = path(L"short.dds");
  EXPECT_FAILURE(CreateDDSTextureFromFile(device.Get(), name.c_str(), &texture, &view),
                 HRESULT_FROM_WIN32(ERROR_FILE_NOT_FOUND), "short.dds");
  check(SaveToDDSFile(top(make(kRgba, 4, 4, kNoise)), DDS_FLAGS_NONE, name.c_str()));
  EXPECT_FAILURE(CreateDDSTextureFromFile(nullptr, name.c_str(), &texture, &view), E_INVALIDARG,
                 "device is null");
  std::filesystem::resize_file(folder / "short.dds", 150);
  auto* stale = reinterpret_cast<ID3D11Resource*>(device.Get());
  EXPECT_FAILURE(CreateDDSTextureFromFile(device.Get(), name.c_str(), &stale, nullptr),
                 HRESULT_FROM_WIN32(ERROR_HANDLE_EOF), "short.dds");
  EXPECT_EQ(stale, nullptr);
}

}  // namespace
