// Images into Direct3D 12 textures and back, through the public interfaces alone.
#include "api/tex/d3d12_textures.h"

#include <ScreenGrab.h>
#include <d3dx12.h>

#include "api/com/guard.h"
#include "api/tex/texture_rules.h"

namespace weft::tex {

using namespace DirectX;
using Microsoft::WRL::ComPtr;

namespace {

Resource12 createResource(ID3D12Device* device, D3D12_HEAP_TYPE type, const D3D12_RESOURCE_DESC& desc,
                          D3D12_RESOURCE_STATES state) {
  const CD3DX12_HEAP_PROPERTIES heap(type);
  Resource12 resource;
  check(device->CreateCommittedResource(&heap, D3D12_HEAP_FLAG_NONE, &desc, state, nullptr,
                                        IID_PPV_ARGS(&resource)),
        "CreateCommittedResource");
  return resource;
}

void transition(ID3D12GraphicsCommandList* list, ID3D12Resource* resource, D3D12_RESOURCE_STATES before,
                D3D12_RESOURCE_STATES after) {
  if (before == after) return;
  const auto barrier = CD3DX12_RESOURCE_BARRIER::Transition(resource, before, after);
  list->ResourceBarrier(1, &barrier);
}

void refusePlanes(DXGI_FORMAT format) {
  if (!IsPlanar(format, true)) return;
  throw ResultError(
      HRESULT_FROM_WIN32(ERROR_NOT_SUPPORTED),
      fmt::format(
          "Direct3D 12 keeps {} in planes, which images lack; copy each plane with CopyTextureRegion.",
          formatInfo(format).name));
}

TexMetadata describe(const D3D12_RESOURCE_DESC& desc, bool cube) {
  if (desc.Dimension == D3D12_RESOURCE_DIMENSION_BUFFER)
    failInvalid("The resource is a buffer, not a texture.");
  const bool volume = desc.Dimension == D3D12_RESOURCE_DIMENSION_TEXTURE3D;
  cube &= desc.Dimension == D3D12_RESOURCE_DIMENSION_TEXTURE2D;
  if (cube && desc.DepthOrArraySize % kCubeFaces != 0)
    failInvalid("The texture has {} items, but cube maps need a multiple of 6.", desc.DepthOrArraySize);
  return {.width = desc.Width,
          .height = desc.Height,
          .depth = volume ? desc.DepthOrArraySize : size_t{1},
          .arraySize = volume ? size_t{1} : desc.DepthOrArraySize,
          .mipLevels = desc.MipLevels,
          .miscFlags = cube ? uint32_t{TEX_MISC_TEXTURECUBE} : 0,
          .format = desc.Format,
          .dimension = static_cast<TEX_DIMENSION>(desc.Dimension)};
}

/// A list that is recorded, and then run to its end, once.
class OneShot {
 public:
  OneShot(ID3D12Device* device, ID3D12CommandQueue* queue) : queue_(queue) {
    const D3D12_COMMAND_LIST_TYPE type = queue->GetDesc().Type;
    check(device->CreateCommandAllocator(type, IID_PPV_ARGS(&allocator_)), "CreateCommandAllocator");
    check(device->CreateCommandList(0, type, allocator_.Get(), nullptr, IID_PPV_ARGS(&list_)),
          "CreateCommandList");
    check(device->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(&fence_)), "CreateFence");
  }

  ID3D12GraphicsCommandList* list() const { return list_.Get(); }

  void run() {
    check(list_->Close(), "Close");
    queue_->ExecuteCommandLists(1, CommandListCast(list_.GetAddressOf()));
    check(queue_->Signal(fence_.Get(), 1), "Signal");
    check(fence_->SetEventOnCompletion(1, nullptr), "SetEventOnCompletion");
  }

 private:
  ID3D12CommandQueue* queue_;
  ComPtr<ID3D12CommandAllocator> allocator_;
  ComPtr<ID3D12GraphicsCommandList> list_;
  ComPtr<ID3D12Fence> fence_;
};

/// Records the averaging of a source in the RESOLVE_SOURCE state, into a texture left in COPY_SOURCE.
Resource12 recordResolve(ID3D12Device* device, ID3D12GraphicsCommandList* list, ID3D12Resource* source) {
  D3D12_RESOURCE_DESC desc = source->GetDesc();
  const DXGI_FORMAT format = typedFormat(desc.Format);
  if (!supports(device, format, D3D12_FORMAT_SUPPORT1_MULTISAMPLE_RESOLVE)) failUnresolvable(desc.Format);
  desc.SampleDesc = {1, 0};
  desc.Alignment = 0;
  desc.Flags = D3D12_RESOURCE_FLAG_NONE;
  Resource12 result =
      createResource(device, D3D12_HEAP_TYPE_DEFAULT, desc, D3D12_RESOURCE_STATE_RESOLVE_DEST);
  for (UINT item = 0; item < desc.DepthOrArraySize; ++item)
    list->ResolveSubresource(result.Get(), item, source, item, format);
  transition(list, result.Get(), D3D12_RESOURCE_STATE_RESOLVE_DEST, D3D12_RESOURCE_STATE_COPY_SOURCE);
  return result;
}

ScratchImage capture(ID3D12CommandQueue* queue, ID3D12Resource* source, bool cube,
                     D3D12_RESOURCE_STATES before, D3D12_RESOURCE_STATES after) {
  requireNonNull(queue, "queue");
  requireNonNull(source, "resource");
  const TexMetadata metadata = describe(source->GetDesc(), cube);
  refusePlanes(metadata.format);
  ScratchImage result;
  check(result.Initialize(metadata), "Allocating the result");
  ComPtr<ID3D12Device> device;
  check(queue->GetDevice(IID_PPV_ARGS(&device)), "GetDevice");

  OneShot work(device.Get(), queue);
  const bool multisampled = source->GetDesc().SampleDesc.Count > 1;
  const auto reading = multisampled ? D3D12_RESOURCE_STATE_RESOLVE_SOURCE : D3D12_RESOURCE_STATE_COPY_SOURCE;
  transition(work.list(), source, before, reading);
  const Resource12 plain =
      multisampled ? recordResolve(device.Get(), work.list(), source) : Resource12(source);

  const D3D12_RESOURCE_DESC desc = plain->GetDesc();
  const auto count = static_cast<UINT>(metadata.arraySize * metadata.mipLevels);
  std::vector<D3D12_PLACED_SUBRESOURCE_FOOTPRINT> places(count);
  std::vector<UINT> rows(count);
  UINT64 size = 0;
  device->GetCopyableFootprints(&desc, 0, count, 0, places.data(), rows.data(), nullptr, &size);
  const Resource12 buffer =
      createResource(device.Get(), D3D12_HEAP_TYPE_READBACK, CD3DX12_RESOURCE_DESC::Buffer(size),
                     D3D12_RESOURCE_STATE_COPY_DEST);
  for (UINT index = 0; index < count; ++index) {
    const CD3DX12_TEXTURE_COPY_LOCATION to(buffer.Get(), places[index]);
    const CD3DX12_TEXTURE_COPY_LOCATION from(plain.Get(), index);
    work.list()->CopyTextureRegion(&to, 0, 0, 0, &from, nullptr);
  }
  transition(work.list(), source, reading, after);
  work.run();

  void* mapped = nullptr;
  check(buffer->Map(0, nullptr, &mapped), "Map");
  for (UINT index = 0; index < count; ++index) {
    const size_t pitch = places[index].Footprint.RowPitch;
    storeSubresource(result, index, static_cast<const std::byte*>(mapped) + places[index].Offset, pitch,
                     pitch * rows[index]);
  }
  const D3D12_RANGE nothingWritten = {};
  buffer->Unmap(0, &nothingWritten);
  return result;
}

}  // namespace

size_t largestEdge12(const TexMetadata& metadata) {
  return metadata.IsVolumemap() ? D3D12_REQ_TEXTURE3D_U_V_OR_W_DIMENSION
                                : D3D12_REQ_TEXTURE2D_U_OR_V_DIMENSION;
}

bool supports(ID3D12Device* device, DXGI_FORMAT format, D3D12_FORMAT_SUPPORT1 wanted) {
  D3D12_FEATURE_DATA_FORMAT_SUPPORT support = {format};
  return SUCCEEDED(device->CheckFeatureSupport(D3D12_FEATURE_FORMAT_SUPPORT, &support, sizeof support)) &&
         (support.Support1 & wanted) == wanted;
}

Resource12 createTexture(ID3D12Device* device, const TexMetadata& metadata,
                         D3D12_RESOURCE_FLAGS resourceFlags, CREATETEX_FLAGS flags) {
  const image::TextureInfo info = toInfo(metadata);
  const D3D12_RESOURCE_DESC desc = {
      .Dimension = static_cast<D3D12_RESOURCE_DIMENSION>(metadata.dimension),
      .Width = info.width,
      .Height = info.height,
      .DepthOrArraySize = static_cast<UINT16>(metadata.IsVolumemap() ? info.depth : info.arraySize),
      .MipLevels = static_cast<UINT16>(info.mipLevels),
      .Format = createdFormat(metadata.format, flags),
      .SampleDesc = {1, 0},
      .Flags = resourceFlags};
  return createResource(device, D3D12_HEAP_TYPE_DEFAULT, desc, D3D12_RESOURCE_STATE_COMMON);
}

std::vector<D3D12_SUBRESOURCE_DATA> prepareUpload(const Source& source) {
  source.surfaces();
  refusePlanes(source.metadata.format);
  std::vector<D3D12_SUBRESOURCE_DATA> all;
  for (const Image* level : firstSlices(source))
    all.push_back(
        {level->pixels, static_cast<LONG_PTR>(level->rowPitch), static_cast<LONG_PTR>(level->slicePitch)});
  return all;
}

Resource12 recordUpload(ID3D12Device* device, ID3D12GraphicsCommandList* list, ID3D12Resource* texture,
                        const std::vector<D3D12_SUBRESOURCE_DATA>& subresources,
                        D3D12_RESOURCE_STATES after) {
  const auto count = static_cast<UINT>(subresources.size());
  const auto desc = CD3DX12_RESOURCE_DESC::Buffer(GetRequiredIntermediateSize(texture, 0, count));
  Resource12 buffer = createResource(device, D3D12_HEAP_TYPE_UPLOAD, desc, D3D12_RESOURCE_STATE_GENERIC_READ);
  // The copy promotes the texture from COMMON, so a failure leaves nothing in the list.
  if (UpdateSubresources(list, texture, buffer.Get(), 0, 0, count, subresources.data()) == 0)
    throw ResultError(E_FAIL, "UpdateSubresources failed.");
  transition(list, texture, D3D12_RESOURCE_STATE_COPY_DEST, after);
  return buffer;
}

}  // namespace weft::tex

namespace DirectX {

using namespace weft::tex;

bool IsSupportedTexture(ID3D12Device* device, const TexMetadata& metadata) noexcept {
  if (!device || !isPossible(metadata, largestEdge12(metadata))) return false;
  auto shape = metadata.IsCubemap() ? D3D12_FORMAT_SUPPORT1_TEXTURECUBE : D3D12_FORMAT_SUPPORT1_TEXTURE2D;
  if (metadata.dimension == TEX_DIMENSION_TEXTURE1D) shape = D3D12_FORMAT_SUPPORT1_TEXTURE1D;
  if (metadata.IsVolumemap()) shape = D3D12_FORMAT_SUPPORT1_TEXTURE3D;
  return supports(device, metadata.format, shape) && !endsInPartialBlocks(metadata);
}

HRESULT CreateTexture(ID3D12Device* device, const TexMetadata& metadata, ID3D12Resource** texture) noexcept {
  return CreateTextureEx(device, metadata, D3D12_RESOURCE_FLAG_NONE, CREATETEX_DEFAULT, texture);
}

HRESULT CreateTextureEx(ID3D12Device* device, const TexMetadata& metadata, D3D12_RESOURCE_FLAGS resourceFlags,
                        CREATETEX_FLAGS flags, ID3D12Resource** texture) noexcept {
  weft::com::clearOutput(texture);
  return guard("CreateTexture", [&] {
    requireNonNull(device, "device");
    requireNonNull(texture, "pointer for the texture");
    *texture = createTexture(device, metadata, resourceFlags, flags).Detach();
  });
}

HRESULT PrepareUpload(ID3D12Device* device, const Image* images, size_t count, const TexMetadata& metadata,
                      std::vector<D3D12_SUBRESOURCE_DATA>& subresources) noexcept {
  subresources.clear();
  return guard(__func__, [&] {
    requireNonNull(device, "device");
    subresources = prepareUpload({images, count, metadata});
  });
}

HRESULT CaptureTexture(ID3D12CommandQueue* queue, ID3D12Resource* source, bool isCubeMap,
                       ScratchImage& result, D3D12_RESOURCE_STATES before,
                       D3D12_RESOURCE_STATES after) noexcept {
  return guard(__func__, [&] { result = capture(queue, source, isCubeMap, before, after); });
}

HRESULT SaveDDSTextureToFile(ID3D12CommandQueue* queue, ID3D12Resource* source, const wchar_t* path,
                             D3D12_RESOURCE_STATES before, D3D12_RESOURCE_STATES after) noexcept {
  return guard(__func__, [&] { saveScreenDds(capture(queue, source, false, before, after), path); });
}

HRESULT SaveWICTextureToFile(ID3D12CommandQueue* queue, ID3D12Resource* source, REFGUID container,
                             const wchar_t* path, D3D12_RESOURCE_STATES before, D3D12_RESOURCE_STATES after,
                             const GUID* pixelFormat, const SetProperties& setProperties,
                             bool forceSRGB) noexcept {
  return guard(__func__, [&] {
    saveScreenPicture(capture(queue, source, false, before, after), container, path, pixelFormat,
                      setProperties, forceSRGB);
  });
}

}  // namespace DirectX
