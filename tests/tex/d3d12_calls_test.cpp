// weft-tex's Direct3D 12 calls: what goes in through an upload heap comes back the same.
#include <DDSTextureLoader12.h>
#include <DirectXTex.h>
#include <ScreenGrab12.h>
#include <WICTextureLoader12.h>
#include <d3dx12.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include "tex/images.h"

namespace {

using namespace DirectX;
using testing::ElementsAre;
using weft::test::bytes;
using weft::test::check;
using weft::test::ComPtr;
using weft::test::kRgba;
using weft::test::noise;
using weft::test::Octets;
using weft::test::toDds;

constexpr TEX_DIMENSION k2D = TEX_DIMENSION_TEXTURE2D;
constexpr D3D12_RESOURCE_STATES kCommon = D3D12_RESOURCE_STATE_COMMON;

const TexMetadata kShapes[] = {{7, 1, 1, 2, 3, 0, 0, DXGI_FORMAT_R16_UINT, TEX_DIMENSION_TEXTURE1D},
                               {12, 8, 1, 3, 4, 0, 0, DXGI_FORMAT_BC3_UNORM, k2D},
                               {5, 5, 1, 12, 2, TEX_MISC_TEXTURECUBE, 0, kRgba, k2D},
                               {70, 3, 5, 1, 3, 0, 0, kRgba, TEX_DIMENSION_TEXTURE3D}};

class OnDevice12 : public testing::Test {
 protected:
  OnDevice12() {
    check(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device)));
    const D3D12_COMMAND_QUEUE_DESC desc = {};
    check(device->CreateCommandQueue(&desc, IID_PPV_ARGS(&queue)));
    check(device->CreateCommandAllocator(desc.Type, IID_PPV_ARGS(&allocator)));
    check(device->CreateCommandList(0, desc.Type, allocator.Get(), nullptr, IID_PPV_ARGS(&list)));
  }
  ~OnDevice12() override { std::remove(name.c_str()); }

  ComPtr<ID3D12Resource> create(D3D12_HEAP_TYPE type, const D3D12_RESOURCE_DESC& desc,
                                D3D12_RESOURCE_STATES state) {
    const CD3DX12_HEAP_PROPERTIES heap(type);
    ComPtr<ID3D12Resource> resource;
    check(device->CreateCommittedResource(&heap, D3D12_HEAP_FLAG_NONE, &desc, state, nullptr,
                                          IID_PPV_ARGS(&resource)));
    return resource;
  }

  /// Runs the list, and reads the texture back.
  ScratchImage captured(D3D12_RESOURCE_STATES state, bool cube = false) {
    check(list->Close());
    queue->ExecuteCommandLists(1, CommandListCast(list.GetAddressOf()));
    ScratchImage image;
    check(CaptureTexture(queue.Get(), texture.Get(), cube, image, state, kCommon));
    check(list->Reset(allocator.Get(), nullptr));
    return image;
  }

  ScratchImage uploadedAndCaptured(bool cube = false) {
    const UINT count = subresources.size();
    const auto desc = CD3DX12_RESOURCE_DESC::Buffer(GetRequiredIntermediateSize(texture.Get(), 0, count));
    upload = create(D3D12_HEAP_TYPE_UPLOAD, desc, D3D12_RESOURCE_STATE_GENERIC_READ);
    EXPECT_NE(UpdateSubresources(list.Get(), texture.Get(), upload.Get(), 0, 0, count, subresources.data()),
              0U);
    return captured(D3D12_RESOURCE_STATE_COPY_DEST, cube);
  }

  void saveDds(const ScratchImage& image) {
    check(SaveToDDSFile(image.GetImages(), image.GetImageCount(), image.GetMetadata(), DDS_FLAGS_NONE,
                        path.c_str()));
  }

  const std::string name = testing::TempDir() + "weft-tex12-" + std::to_string(getpid());
  const std::wstring path{name.begin(), name.end()};
  ComPtr<ID3D12Device> device;
  ComPtr<ID3D12CommandQueue> queue;
  ComPtr<ID3D12CommandAllocator> allocator;
  ComPtr<ID3D12GraphicsCommandList> list;
  ComPtr<ID3D12Resource> texture, upload;
  std::unique_ptr<uint8_t[]> data;
  std::vector<D3D12_SUBRESOURCE_DATA> subresources;
};

TEST_F(OnDevice12, EveryShapeSurvivesEachWayIn) {
  for (const TexMetadata& shape : kShapes) {
    SCOPED_TRACE(shape.width);
    const ScratchImage image = noise(shape);
    EXPECT_TRUE(IsSupportedTexture(device.Get(), shape));
    check(CreateTexture(device.Get(), shape, &texture));
    check(PrepareUpload(device.Get(), image.GetImages(), image.GetImageCount(), shape, subresources));
    const ScratchImage back = uploadedAndCaptured(shape.IsCubemap());
    EXPECT_EQ(bytes(back), bytes(image));
    EXPECT_EQ(back.GetMetadata().dimension, shape.dimension);
    EXPECT_EQ(back.GetMetadata().IsCubemap(), shape.IsCubemap());

    saveDds(image);
    bool cube = !shape.IsCubemap();
    check(
        LoadDDSTextureFromFile(device.Get(), path.c_str(), &texture, data, subresources, 0, nullptr, &cube));
    EXPECT_EQ(cube, shape.IsCubemap());
    EXPECT_EQ(bytes(uploadedAndCaptured()), bytes(image));

    const Blob file = toDds(image);
    check(LoadDDSTextureFromMemory(device.Get(), file.GetBufferPointer(), file.GetBufferSize(), &texture,
                                   subresources));
    EXPECT_EQ(subresources[0].pData, static_cast<const uint8_t*>(file.GetBufferPointer()) +
                                         file.GetBufferSize() - image.GetPixelsSize());
    EXPECT_EQ(bytes(uploadedAndCaptured()), bytes(image));

    check(CreateDDSTextureFromFile12(device.Get(), list.Get(), path.c_str(), texture, upload));
    EXPECT_EQ(bytes(captured(D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE)), bytes(image));
  }
}

TEST_F(OnDevice12, MaxsizeLeavesOutTheLargeLevelsOfEachItem) {
  const ScratchImage image = noise({4, 4, 1, 2, 3, 0, TEX_ALPHA_MODE_PREMULTIPLIED, kRgba, k2D});
  const Blob file = toDds(image);
  DDS_ALPHA_MODE alpha = DDS_ALPHA_MODE_UNKNOWN;
  check(LoadDDSTextureFromMemory(device.Get(), file.GetBufferPointer(), file.GetBufferSize(), &texture,
                                 subresources, 1, &alpha));
  EXPECT_EQ(alpha, DDS_ALPHA_MODE_PREMULTIPLIED);
  Octets expected;
  for (const size_t item : {0, 1}) {
    const uint8_t* texel = image.GetImage(2, item, 0)->pixels;
    expected.insert(expected.end(), texel, texel + 4);
  }
  EXPECT_EQ(bytes(uploadedAndCaptured()), expected);
}

TEST_F(OnDevice12, ATextureThatEndsInPartialBlocksIsDecompressed) {
  ScratchImage image;
  check(image.Initialize2D(DXGI_FORMAT_BC1_UNORM, 2, 1, 1, 1));
  const uint8_t redBlock[8] = {0, 0xF8};
  std::memcpy(image.GetPixels(), redBlock, sizeof redBlock);
  EXPECT_FALSE(IsSupportedTexture(device.Get(), image.GetMetadata()));
  const Blob file = toDds(image);
  check(CreateDDSTextureFromMemory12(device.Get(), list.Get(), file.GetBufferPointer(), file.GetBufferSize(),
                                     texture, upload));
  EXPECT_THAT(bytes(captured(D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE)),
              ElementsAre(255, 0, 0, 255, 255, 0, 0, 255));
}

TEST_F(OnDevice12, APictureLoadsWithItsFlagsAndScreenGrabSavesIt) {
  const ScratchImage image = noise({9, 4, 1, 1, 1, 0, 0, kRgba, k2D});
  check(SaveToWICFile(*image.GetImages(), WIC_FLAGS_NONE, GUID_ContainerFormatPng, path.c_str()));
  subresources.resize(1);
  check(LoadWICTextureFromFileEx(device.Get(), path.c_str(), 0, D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET,
                                 WIC_LOADER_FORCE_SRGB | WIC_LOADER_MIP_RESERVE, &texture, data,
                                 subresources[0]));
  EXPECT_EQ(texture->GetDesc().Format, DXGI_FORMAT_R8G8B8A8_UNORM_SRGB);
  EXPECT_EQ(texture->GetDesc().MipLevels, 4);
  EXPECT_EQ(texture->GetDesc().Flags, D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET);

  check(LoadWICTextureFromFile(device.Get(), path.c_str(), &texture, data, subresources[0]));
  EXPECT_EQ(bytes(uploadedAndCaptured()), bytes(image));

  ScratchImage saved;
  check(SaveDDSTextureToFile(queue.Get(), texture.Get(), path.c_str(), kCommon, kCommon));
  check(LoadFromDDSFile(path.c_str(), DDS_FLAGS_NONE, nullptr, saved));
  EXPECT_EQ(bytes(saved), bytes(image));
  check(SaveWICTextureToFile(queue.Get(), texture.Get(), GUID_ContainerFormatPng, path.c_str(), kCommon,
                             kCommon, &GUID_WICPixelFormat32bppRGBA));
  check(LoadFromWICFile(path.c_str(), WIC_FLAGS_FORCE_RGB, nullptr, saved));
  EXPECT_EQ(bytes(saved), bytes(image));
}

TEST_F(OnDevice12, AMultisampledTargetIsResolved) {
  const auto desc =
      CD3DX12_RESOURCE_DESC::Tex2D(kRgba, 1, 1, 1, 1, 4, 0, D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET);
  texture = create(D3D12_HEAP_TYPE_DEFAULT, desc, D3D12_RESOURCE_STATE_RENDER_TARGET);
  const D3D12_DESCRIPTOR_HEAP_DESC heapDesc = {D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 1};
  ComPtr<ID3D12DescriptorHeap> heap;
  check(device->CreateDescriptorHeap(&heapDesc, IID_PPV_ARGS(&heap)));
  device->CreateRenderTargetView(texture.Get(), nullptr, heap->GetCPUDescriptorHandleForHeapStart());
  const float color[] = {0.2F, 0.4F, 0.6F, 1};
  list->ClearRenderTargetView(heap->GetCPUDescriptorHandleForHeapStart(), color, 0, nullptr);
  EXPECT_THAT(bytes(captured(D3D12_RESOURCE_STATE_RENDER_TARGET)), ElementsAre(51, 102, 153, 255));
}

TEST_F(OnDevice12, FailuresNameTheirCauseAndLeaveNoTexture) {
  EXPECT_FAILURE(CreateDDSTextureFromFile12(device.Get(), list.Get(), path.c_str(), texture, upload),
                 HRESULT_FROM_WIN32(ERROR_FILE_NOT_FOUND), name);
  saveDds(noise(kShapes[1]));
  EXPECT_FAILURE(CreateDDSTextureFromFile12(device.Get(), nullptr, path.c_str(), texture, upload),
                 E_INVALIDARG, "command list is null");
  EXPECT_FAILURE(LoadDDSTextureFromFile(nullptr, path.c_str(), &texture, data, subresources), E_INVALIDARG,
                 "device is null");
  EXPECT_EQ(texture.Get(), nullptr);

  ScratchImage image;
  check(CreateTexture(device.Get(), kShapes[1], &texture));
  EXPECT_FAILURE(CaptureTexture(queue.Get(), texture.Get(), true, image, kCommon, kCommon), E_INVALIDARG,
                 "multiple of 6");
  texture = create(D3D12_HEAP_TYPE_DEFAULT, CD3DX12_RESOURCE_DESC::Buffer(4), kCommon);
  EXPECT_FAILURE(CaptureTexture(queue.Get(), texture.Get(), false, image, kCommon, kCommon), E_INVALIDARG,
                 "is a buffer");
  image = noise({4, 4, 1, 1, 1, 0, 0, DXGI_FORMAT_D24_UNORM_S8_UINT, k2D});
  EXPECT_FAILURE(PrepareUpload(device.Get(), image.GetImages(), 1, image.GetMetadata(), subresources),
                 HRESULT_FROM_WIN32(ERROR_NOT_SUPPORTED), "planes");
}

}  // namespace
