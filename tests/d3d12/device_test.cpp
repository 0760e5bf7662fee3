// The Direct3D 12 device's own rules: layouts, addresses, descriptor heaps and fences. Nothing here draws.
#include <array>

#include "fixture.h"

namespace weft::test {
namespace {

constexpr UINT64 kPage = 65536;

class Direct3D12Device : public Direct3D12Test {};

TEST_P(Direct3D12Device, FootprintsOfCompressedMipsAreWholeBlocks) {
  const auto desc = Shape::Tex2D(DXGI_FORMAT_BC1_UNORM, 136, 12, 1, 4);
  std::array<D3D12_PLACED_SUBRESOURCE_FOOTPRINT, 4> layouts{};
  std::array<UINT, 4> rows{};
  std::array<UINT64, 4> sizes{};
  UINT64 total = 0;
  device->GetCopyableFootprints(&desc, 0, 4, 512, layouts.data(), rows.data(), sizes.data(), &total);
  // The levels are 34x3, 17x2, 9x1 and 5x1 blocks of 8 bytes.
  EXPECT_EQ(rows, (std::array<UINT, 4>{3, 2, 1, 1}));
  EXPECT_EQ(sizes, (std::array<UINT64, 4>{272, 136, 72, 40}));
  EXPECT_EQ(layouts[0].Footprint.RowPitch, 512U);
  EXPECT_EQ(layouts[1].Offset, 512U + 1536);
  EXPECT_EQ(layouts[3].Footprint.Width, 20U);
  EXPECT_EQ(layouts[3].Footprint.Height, 4U);
  EXPECT_EQ(total, 1536U + 512 + 512 + 40);
}

TEST_P(Direct3D12Device, DepthAndStencilHaveAFootprintEach) {
  const auto desc = Shape::Tex2D(DXGI_FORMAT_D24_UNORM_S8_UINT, 128, 2, 1, 1);
  std::array<D3D12_PLACED_SUBRESOURCE_FOOTPRINT, 2> layouts{};
  std::array<UINT64, 2> sizes{};
  device->GetCopyableFootprints(&desc, 0, 2, 0, layouts.data(), nullptr, sizes.data(), nullptr);
  EXPECT_EQ(layouts[0].Footprint.Format, DXGI_FORMAT_R32_TYPELESS);
  EXPECT_EQ(layouts[1].Footprint.Format, DXGI_FORMAT_R8_TYPELESS);
  EXPECT_EQ(layouts[1].Offset, 1024U);
  EXPECT_EQ(sizes, (std::array<UINT64, 2>{512, 128}));

  UINT64 total = 0;
  EXPECT_REPORTS(device->GetCopyableFootprints(&desc, 2, 1, 0, nullptr, nullptr, nullptr, &total),
                 "the resource has 2");
  EXPECT_EQ(total, UINT64_MAX);
}

TEST_P(Direct3D12Device, OnlySmallTexturesGetTheSmallAlignment) {
  auto desc = Shape::Tex2D(DXGI_FORMAT_R8G8B8A8_UNORM, 32, 32, 1, 1);
  EXPECT_EQ(device->GetResourceAllocationInfo(0, 1, &desc).SizeInBytes, kPage);
  desc.Alignment = D3D12_SMALL_RESOURCE_PLACEMENT_ALIGNMENT;
  EXPECT_EQ(device->GetResourceAllocationInfo(0, 1, &desc).SizeInBytes, 32U * 32 * 4);
  desc.Width = 1024;
  EXPECT_EQ(device->GetResourceAllocationInfo(0, 1, &desc).Alignment, kPage);
}

TEST_P(Direct3D12Device, EveryCommonFormatMakesATextureAndItsDefaultView) {
  const auto heap = tryMakeHeap(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 1);
  for (UINT number = 1; number <= DXGI_FORMAT_B4G4R4A4_UNORM; ++number) {
    D3D12_FEATURE_DATA_FORMAT_SUPPORT query = {static_cast<DXGI_FORMAT>(number)};
    device->CheckFeatureSupport(D3D12_FEATURE_FORMAT_SUPPORT, &query, sizeof query);
    if ((query.Support1 & D3D12_FORMAT_SUPPORT1_TEXTURE2D) == 0) continue;
    SCOPED_TRACE(number);
    const auto texture = tryCreate(Shape::Tex2D(query.Format, 8, 8));
    ASSERT_TRUE(texture);
    EXPECT_EQ(texture->GetDesc().MipLevels, 4);
    if ((query.Support1 & D3D12_FORMAT_SUPPORT1_SHADER_LOAD) == 0) continue;
    EXPECT_SILENT(
        device->CreateShaderResourceView(texture.Get(), nullptr, heap->GetCPUDescriptorHandleForHeapStart()));
  }
}

TEST_P(Direct3D12Device, HeapsRefuseWhatTheyCannotHold) {
  const CD3DX12_HEAP_PROPERTIES uploads(D3D12_HEAP_TYPE_UPLOAD);
  const auto buffer = Shape::Buffer(16);
  EXPECT_REPORTS(tryCreate(Shape::Tex2D(DXGI_FORMAT_R8_UNORM, 4, 4), uploads), "hold only buffers");
  EXPECT_REPORTS(tryCreate(buffer, uploads, D3D12_RESOURCE_STATE_COPY_DEST), "GENERIC_READ");
  EXPECT_REPORTS(tryCreate(Shape::Buffer(UINT64{1} << 32)), "4294967296");
  void* data = nullptr;
  EXPECT_REPORTS(tryCreate(buffer)->Map(0, nullptr, &data), "cannot reach");
}

TEST_P(Direct3D12Device, PlacedBuffersShareTheirHeapsBytesAndAddresses) {
  const CD3DX12_HEAP_DESC heapDesc(2 * kPage, D3D12_HEAP_TYPE_UPLOAD);
  ComPtr<ID3D12Heap> heap;
  ASSERT_EQ(device->CreateHeap(&heapDesc, IID_PPV_ARGS(&heap)), S_OK);
  const auto place = [&](UINT64 offset, UINT64 bytes) {
    const auto desc = Shape::Buffer(bytes);
    ComPtr<ID3D12Resource> buffer;
    device->CreatePlacedResource(heap.Get(), offset, &desc, D3D12_RESOURCE_STATE_GENERIC_READ, nullptr,
                                 IID_PPV_ARGS(&buffer));
    return buffer;
  };
  const auto whole = place(0, 2 * kPage);
  const auto half = place(kPage, kPage);
  EXPECT_REPORTS(place(kPage, kPage + 1), "the heap has 131072");
  EXPECT_REPORTS(place(256, 16), "multiple");
  heap.Reset();
  void* wholeBytes = nullptr;
  void* halfBytes = nullptr;
  ASSERT_EQ(whole->Map(0, nullptr, &wholeBytes), S_OK);
  ASSERT_EQ(half->Map(0, nullptr, &halfBytes), S_OK);
  EXPECT_EQ(static_cast<char*>(wholeBytes) + kPage, halfBytes);
  EXPECT_EQ(whole->GetGPUVirtualAddress() + kPage, half->GetGPUVirtualAddress());
}

TEST_P(Direct3D12Device, TheProcessorWritesAndReadsATextureInACustomHeap) {
  const auto texture = tryCreate(Shape::Tex2D(DXGI_FORMAT_R8_UINT, 6, 4, 1, 2),
                                 device->GetCustomHeapProperties(0, D3D12_HEAP_TYPE_UPLOAD));
  ASSERT_EQ(texture->Map(1, nullptr, nullptr), S_OK);
  const std::array<UINT8, 5> written = {1, 2, 99, 3, 4};
  const CD3DX12_BOX box(1, 0, 3, 2);
  ASSERT_EQ(texture->WriteToSubresource(1, &box, written.data(), 3, 0), S_OK);
  std::array<UINT8, 6> read{};
  ASSERT_EQ(texture->ReadFromSubresource(read.data(), 3, 0, 1, nullptr), S_OK);
  EXPECT_EQ(read, (std::array<UINT8, 6>{0, 1, 2, 0, 3, 4}));
}

TEST_P(Direct3D12Device, BadHandlesAndAddressesAreReported) {
  constexpr auto kType = D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV;
  auto heap = tryMakeHeap(kType, 2);
  const D3D12_CPU_DESCRIPTOR_HANDLE start = heap->GetCPUDescriptorHandleForHeapStart();
  const SIZE_T step = device->GetDescriptorHandleIncrementSize(kType);
  auto buffer = tryCreate(Shape::Buffer(256));
  const D3D12_CONSTANT_BUFFER_VIEW_DESC view = {buffer->GetGPUVirtualAddress(), 256};
  EXPECT_SILENT(device->CreateConstantBufferView(&view, {start.ptr + step}));
  EXPECT_REPORTS(device->CreateConstantBufferView(&view, {start.ptr + 2 * step}), "the heap has 2");
  EXPECT_REPORTS(device->CreateConstantBufferView(&view, {start.ptr + 1}),
                 "GetDescriptorHandleIncrementSize");
  EXPECT_REPORTS(device->CopyDescriptorsSimple(1, start, start, D3D12_DESCRIPTOR_HEAP_TYPE_RTV),
                 "of type RTV");
  buffer.Reset();
  EXPECT_REPORTS(device->CreateConstantBufferView(&view, start), "no buffer that is alive");
  heap.Reset();
  EXPECT_REPORTS(device->CreateConstantBufferView(nullptr, start), "no heap that is alive");
}

TEST_P(Direct3D12Device, ShaderVisibleHeapsHaveLimits) {
  EXPECT_TRUE(tryMakeHeap(D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER, 2048, true));
  EXPECT_TRUE(tryMakeHeap(D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER, 2049));
  EXPECT_REPORTS(tryMakeHeap(D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER, 2049, true), "1 to 2048");
  EXPECT_REPORTS(tryMakeHeap(D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 1, true), "cannot be shader-visible");
}

TEST_P(Direct3D12Device, ATypedTextureMayBeCastButNotBetweenFloatAndInteger) {
  const auto heap = tryMakeHeap(D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 1);
  const auto view = [&](DXGI_FORMAT own, DXGI_FORMAT as) {
    const auto texture =
        tryCreate(Shape::Tex2D(own, 4, 4, 1, 1, 1, 0, D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET));
    const D3D12_RENDER_TARGET_VIEW_DESC desc = {as, D3D12_RTV_DIMENSION_TEXTURE2D};
    device->CreateRenderTargetView(texture.Get(), &desc, heap->GetCPUDescriptorHandleForHeapStart());
  };
  EXPECT_SILENT(view(DXGI_FORMAT_R8G8B8A8_UNORM, DXGI_FORMAT_R8G8B8A8_UNORM_SRGB));
  EXPECT_SILENT(view(DXGI_FORMAT_R32_TYPELESS, DXGI_FORMAT_R32_UINT));
  EXPECT_REPORTS(view(DXGI_FORMAT_R32_FLOAT, DXGI_FORMAT_R32_UINT), "create it as R32_TYPELESS");
  EXPECT_REPORTS(view(DXGI_FORMAT_R8G8B8A8_UNORM, DXGI_FORMAT_R32_FLOAT), "cannot be viewed");
}

TEST_P(Direct3D12Device, AnEventWaitsForAnyOrAllOfSeveralFences) {
  auto* first = makeFence();
  auto* second = makeFence();
  ID3D12Fence* const fences[] = {first, second};
  const UINT64 values[] = {1, 2};
  HANDLE any = CreateEventW(nullptr, FALSE, FALSE, nullptr);
  HANDLE all = CreateEventW(nullptr, FALSE, FALSE, nullptr);
  ASSERT_EQ(
      device->SetEventOnMultipleFenceCompletion(fences, values, 2, D3D12_MULTIPLE_FENCE_WAIT_FLAG_ANY, any),
      S_OK);
  ASSERT_EQ(
      device->SetEventOnMultipleFenceCompletion(fences, values, 2, D3D12_MULTIPLE_FENCE_WAIT_FLAG_ALL, all),
      S_OK);
  second->Signal(2);
  EXPECT_EQ(WaitForSingleObject(any, 0), DWORD{WAIT_OBJECT_0});
  EXPECT_EQ(WaitForSingleObject(all, 0), DWORD{WAIT_TIMEOUT});
  first->Signal(1);
  EXPECT_EQ(WaitForSingleObject(any, 0), DWORD{WAIT_TIMEOUT});
  EXPECT_EQ(WaitForSingleObject(all, 0), DWORD{WAIT_OBJECT_0});
  CloseHandle(any);
  CloseHandle(all);
}

// The target is large enough to be unmapped when freed, so a write to it would fault.
TEST_P(Direct3D12Device, AReleasedTargetOutlivesQueuedWorkAndItsViewTurnsNull) {
  auto* fence = makeFence();
  auto target = tryCreate(Shape::Tex2D(DXGI_FORMAT_R8G8B8A8_UNORM, 1024, 1024, 1, 1, 1, 0,
                                       D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET));
  const auto heap = tryMakeHeap(D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 1);
  device->CreateRenderTargetView(target.Get(), nullptr, heap->GetCPUDescriptorHandleForHeapStart());
  const auto clear = [&] {
    constexpr float kWhite[] = {1, 1, 1, 1};
    list->ClearRenderTargetView(heap->GetCPUDescriptorHandleForHeapStart(), kWhite, 0, nullptr);
    EXPECT_EQ(list->Close(), S_OK);
    ID3D12CommandList* const lists[] = {list.commands.Get()};
    queue->ExecuteCommandLists(1, lists);
  };
  queue->Wait(fence, 1);
  clear();
  EXPECT_EQ(target.Reset(), 0U);
  queue->Signal(fence, 2);
  fence->Signal(1);
  ASSERT_EQ(fence->SetEventOnCompletion(2, nullptr), S_OK);

  ASSERT_EQ(list.allocator->Reset(), S_OK);
  ASSERT_EQ(list->Reset(list.allocator.Get(), nullptr), S_OK);
  clear();
  queue->Signal(fence, 3);
  ASSERT_EQ(fence->SetEventOnCompletion(3, nullptr), S_OK);
  EXPECT_EQ(device->GetDeviceRemovedReason(), S_OK);
}

WEFT_ON_BOTH_ADAPTERS(Direct3D12Device);

}  // namespace
}  // namespace weft::test
