// Feature levels, the 11.1 states, the DXGI faces of resources, and the info queue.
#include <d3d11_4.h>

#include "d3d11/object_fixture.h"

namespace weft::test {
namespace {

ComPtr<ID3D11Device1> makeDevice(D3D_FEATURE_LEVEL level, UINT flags = 0) {
  ComPtr<ID3D11Device> device;
  ComPtr<ID3D11Device1> extended;
  check(D3D11CreateDevice(nullptr, D3D_DRIVER_TYPE_REFERENCE, nullptr, flags, &level, 1, D3D11_SDK_VERSION,
                          &device, nullptr, nullptr));
  check(device.As(&extended));
  return extended;
}

TEST(FeatureLevels, EachUseOfAFormatStartsAtItsLevel) {
  const struct {
    DXGI_FORMAT format;
    UINT bit;
    D3D_FEATURE_LEVEL first;
  } uses[] = {
      {DXGI_FORMAT_B8G8R8A8_UNORM, D3D11_FORMAT_SUPPORT_DISPLAY, D3D_FEATURE_LEVEL_9_1},
      {DXGI_FORMAT_R32_UINT, D3D11_FORMAT_SUPPORT_IA_INDEX_BUFFER, D3D_FEATURE_LEVEL_9_2},
      {DXGI_FORMAT_R16G16B16A16_FLOAT, D3D11_FORMAT_SUPPORT_BLENDABLE, D3D_FEATURE_LEVEL_9_3},
      {DXGI_FORMAT_R10G10B10A2_UNORM, D3D11_FORMAT_SUPPORT_DISPLAY, D3D_FEATURE_LEVEL_10_0},
      {DXGI_FORMAT_R32G32B32_FLOAT, D3D11_FORMAT_SUPPORT_SO_BUFFER, D3D_FEATURE_LEVEL_10_0},
      {DXGI_FORMAT_R8_SNORM, D3D11_FORMAT_SUPPORT_BLENDABLE, D3D_FEATURE_LEVEL_10_1},
      {DXGI_FORMAT_R8_UNORM, D3D11_FORMAT_SUPPORT_SHADER_GATHER, D3D_FEATURE_LEVEL_10_1},
      {DXGI_FORMAT_BC7_UNORM, D3D11_FORMAT_SUPPORT_TEXTURE2D, D3D_FEATURE_LEVEL_11_0},
      {DXGI_FORMAT_R32_FLOAT, D3D11_FORMAT_SUPPORT_TYPED_UNORDERED_ACCESS_VIEW, D3D_FEATURE_LEVEL_11_0},
  };
  for (const D3D_FEATURE_LEVEL level :
       {D3D_FEATURE_LEVEL_9_1, D3D_FEATURE_LEVEL_9_2, D3D_FEATURE_LEVEL_9_3, D3D_FEATURE_LEVEL_10_0,
        D3D_FEATURE_LEVEL_10_1, D3D_FEATURE_LEVEL_11_0, D3D_FEATURE_LEVEL_11_1}) {
    const auto device = makeDevice(level);
    EXPECT_EQ(device->GetFeatureLevel(), level);
    for (const auto& [format, bit, first] : uses) {
      UINT support = 0;
      device->CheckFormatSupport(format, &support);
      EXPECT_EQ((support & bit) != 0, level >= first) << "format " << format << ", level " << level;
    }
  }
}

TEST(FeatureLevels, ResourcesNameTheLevelThatTheyNeed) {
  const auto device = makeDevice(D3D_FEATURE_LEVEL_9_1);
  const auto texture = [&](const CD3D11_TEXTURE2D_DESC& desc) {
    return device->CreateTexture2D(&desc, nullptr, nullptr);
  };
  const auto cube = [&](UINT edge, UINT faces) {
    return texture(CD3D11_TEXTURE2D_DESC(DXGI_FORMAT_R8_UNORM, edge, edge, faces, 1,
                                         D3D11_BIND_SHADER_RESOURCE, D3D11_USAGE_DEFAULT, 0, 1, 0,
                                         D3D11_RESOURCE_MISC_TEXTURECUBE));
  };
  EXPECT_REFUSED(texture(CD3D11_TEXTURE2D_DESC(DXGI_FORMAT_BC7_UNORM, 4, 4)), E_INVALIDARG,
                 "BC7_UNORM needs feature level 11_0, and the device has 9_1");
  EXPECT_REFUSED(
      texture(CD3D11_TEXTURE2D_DESC(DXGI_FORMAT_R32_UINT, 4, 4, 1, 1, D3D11_BIND_UNORDERED_ACCESS)),
      E_INVALIDARG, "11_0");
  EXPECT_EQ(cube(512, 6), S_FALSE);
  EXPECT_REFUSED(cube(513, 6), E_INVALIDARG, "512");
  EXPECT_REFUSED(cube(4, 12), E_INVALIDARG, "10_1");
  const CD3D11_TEXTURE3D_DESC deep(DXGI_FORMAT_R8_UNORM, 1, 1, 257);
  EXPECT_REFUSED(device->CreateTexture3D(&deep, nullptr, nullptr), E_INVALIDARG, "256");
  const CD3D11_BUFFER_DESC streamed(16, D3D11_BIND_STREAM_OUTPUT);
  EXPECT_REFUSED(device->CreateBuffer(&streamed, nullptr, nullptr), E_INVALIDARG, "10_0");
}

using DeviceRules = ObjectTest;

TEST_F(DeviceRules, UnorderedAccessIsAcceptedExactlyWhereAdvertised) {
  messagesOf([&] {
    for (UINT number = 1; number <= DXGI_FORMAT_B4G4R4A4_UNORM; ++number) {
      const auto format = static_cast<DXGI_FORMAT>(number);
      D3D11_FEATURE_DATA_FORMAT_SUPPORT2 more = {format};
      UINT support = 0;
      device->CheckFormatSupport(format, &support);
      device->CheckFeatureSupport(D3D11_FEATURE_FORMAT_SUPPORT2, &more, sizeof more);
      const CD3D11_TEXTURE2D_DESC desc(format, 4, 4, 1, 1, D3D11_BIND_UNORDERED_ACCESS);
      ComPtr<ID3D11Texture2D> texture;
      const bool works = SUCCEEDED(device->CreateTexture2D(&desc, nullptr, &texture)) &&
                         SUCCEEDED(device->CreateUnorderedAccessView(texture.Get(), nullptr, nullptr));
      EXPECT_EQ(works, (support & D3D11_FORMAT_SUPPORT_TYPED_UNORDERED_ACCESS_VIEW) != 0) << number;
      EXPECT_EQ(works, (more.OutFormatSupport2 & D3D11_FORMAT_SUPPORT2_UAV_TYPED_STORE) != 0) << number;
      EXPECT_EQ(format == DXGI_FORMAT_R32_UINT || format == DXGI_FORMAT_R32_SINT,
                (more.OutFormatSupport2 & D3D11_FORMAT_SUPPORT2_UAV_ATOMIC_ADD) != 0)
          << number;
    }
  });
}

TEST_F(DeviceRules, ContradictorySharingIsAMistakeRatherThanAGap) {
  CD3D11_TEXTURE2D_DESC desc(kColor, 4, 4);
  desc.MiscFlags = D3D11_RESOURCE_MISC_SHARED;
  EXPECT_REFUSED(device->CreateTexture2D(&desc, nullptr, nullptr), E_NOTIMPL, "shared");
  desc.MiscFlags |= D3D11_RESOURCE_MISC_SHARED_KEYEDMUTEX;
  EXPECT_REFUSED(device->CreateTexture2D(&desc, nullptr, nullptr), E_INVALIDARG, "KEYEDMUTEX");
}

TEST(ExtendedStates, AnOldDescriptionGivesTheSameObjectAsItsExtension) {
  const auto device = makeDevice(D3D_FEATURE_LEVEL_11_1);
  D3D11_BLEND_DESC plain = blending(D3D11_BLEND_SRC_ALPHA, D3D11_BLEND_DEST_COLOR);
  for (auto& target : plain.RenderTarget) target.DestBlendAlpha = D3D11_BLEND_ONE;
  ComPtr<ID3D11BlendState> first;
  ComPtr<ID3D11BlendState1> face, second;
  check(device->CreateBlendState(&plain, &first));
  check(first.As(&face));
  D3D11_BLEND_DESC1 extended{};
  face->GetDesc1(&extended);
  EXPECT_EQ(extended.RenderTarget[7].DestBlend, D3D11_BLEND_DEST_COLOR);
  EXPECT_EQ(extended.RenderTarget[7].LogicOp, D3D11_LOGIC_OP_NOOP);
  check(device->CreateBlendState1(&extended, &second));
  EXPECT_EQ(second.Get(), face.Get());

  extended.RenderTarget[0].LogicOpEnable = TRUE;
  EXPECT_REFUSED(device->CreateBlendState1(&extended, nullptr), E_INVALIDARG, "BlendEnable");
  extended.RenderTarget[0].BlendEnable = extended.IndependentBlendEnable = FALSE;
  check(device->CreateBlendState1(&extended, &second));
  EXPECT_NE(second.Get(), face.Get());
  extended.IndependentBlendEnable = TRUE;
  EXPECT_REFUSED(device->CreateBlendState1(&extended, nullptr), E_INVALIDARG, "IndependentBlendEnable");
}

TEST(ExtendedStates, AForcedSampleCountIsAPowerOfTwo) {
  const auto device = makeDevice(D3D_FEATURE_LEVEL_11_1);
  D3D11_RASTERIZER_DESC1 desc = {
      .FillMode = D3D11_FILL_SOLID, .CullMode = D3D11_CULL_FRONT, .ForcedSampleCount = 16};
  ComPtr<ID3D11RasterizerState1> state;
  check(device->CreateRasterizerState1(&desc, &state));
  D3D11_RASTERIZER_DESC old{};
  state->GetDesc(&old);
  EXPECT_EQ(old.CullMode, D3D11_CULL_FRONT);
  desc.ForcedSampleCount = 3;
  EXPECT_REFUSED(device->CreateRasterizerState1(&desc, nullptr), E_INVALIDARG, "ForcedSampleCount is 3");
  state->GetDesc1(&desc);
  EXPECT_EQ(desc.ForcedSampleCount, 16U);
}

TEST_F(DeviceRules, OnlyAFlatTextureOfOneSubresourceIsASurface) {
  ComPtr<IDXGISurface> surface;
  ComPtr<IDXGIResource1> resource;
  const auto buffer = create(CD3D11_BUFFER_DESC(16, D3D11_BIND_VERTEX_BUFFER));
  EXPECT_EQ(buffer.As(&surface), E_NOINTERFACE);
  EXPECT_EQ(buffer.As(&resource), S_OK);
  EXPECT_EQ(makeTexture(CD3D11_TEXTURE2D_DESC(kColor, 4, 4, 1, 2)).As(&surface), E_NOINTERFACE);

  const auto texture = makeTexture(CD3D11_TEXTURE2D_DESC(kColor, 4, 4, 1, 1, kReadAndWritten));
  ComPtr<ID3D11Texture2D> back;
  ComPtr<ID3D11Device> owner;
  DXGI_USAGE usage = 0;
  check(texture.As(&surface));
  check(surface.As(&resource));
  check(resource.As(&back));
  check(surface->GetDevice(IID_PPV_ARGS(&owner)));
  check(resource->GetUsage(&usage));
  check(resource->SetEvictionPriority(DXGI_RESOURCE_PRIORITY_LOW));
  EXPECT_EQ(back.Get(), texture.Get());
  EXPECT_EQ(owner.Get(), device.Get());
  EXPECT_EQ(references(texture.Get()), 4U);
  EXPECT_EQ(usage, UINT{DXGI_USAGE_SHADER_INPUT | DXGI_USAGE_RENDER_TARGET_OUTPUT});
  EXPECT_EQ(texture->GetEvictionPriority(), UINT{DXGI_RESOURCE_PRIORITY_LOW});
}

TEST_F(DeviceRules, ASurfaceMapsItsTexture) {
  const std::vector<uint8_t> texels = {1, 2, 3, 4, 5, 6};
  ComPtr<IDXGISurface> surface;
  check(makeTexture(CD3D11_TEXTURE2D_DESC(DXGI_FORMAT_R8_UINT, 3, 2, 1, 1, 0, D3D11_USAGE_STAGING,
                                          D3D11_CPU_ACCESS_READ),
                    {texels})
            .As(&surface));
  DXGI_SURFACE_DESC desc{};
  check(surface->GetDesc(&desc));
  EXPECT_EQ(desc.Width, 3U);
  DXGI_MAPPED_RECT mapped{};
  EXPECT_REFUSED(surface->Map(&mapped, DXGI_MAP_DISCARD), E_INVALIDARG, "flags");
  check(surface->Map(&mapped, DXGI_MAP_READ));
  EXPECT_EQ(mapped.pBits[mapped.Pitch + 1], 5);
  check(surface->Unmap());
}

class InfoQueue : public testing::Test {
 protected:
  InfoQueue() {
    check(device.As(&queue));
    queue->SetMuteDebugOutput(TRUE);
  }

  std::vector<std::string> texts() {
    std::vector<std::string> all;
    for (UINT64 i = 0; i < queue->GetNumStoredMessagesAllowedByRetrievalFilter(); ++i) {
      SIZE_T size = 0;
      check(queue->GetMessage(i, nullptr, &size));
      std::vector<D3D11_MESSAGE> room(size / sizeof(D3D11_MESSAGE) + 1);
      check(queue->GetMessage(i, room.data(), &size));
      all.emplace_back(room[0].pDescription, room[0].DescriptionByteLength - 1);
    }
    return all;
  }

  ComPtr<ID3D11Device1> device = makeDevice(D3D_FEATURE_LEVEL_11_0, D3D11_CREATE_DEVICE_DEBUG);
  ComPtr<ID3D11InfoQueue> queue;
};

TEST_F(InfoQueue, HoldsWhatADebugDeviceReports) {
  EXPECT_REFUSED(device->CreateBuffer(nullptr, nullptr, nullptr), E_INVALIDARG, "null");
  EXPECT_THAT(texts(), testing::ElementsAre("CreateBuffer: The description is null."));
  SIZE_T size = 0;
  EXPECT_REFUSED(queue->GetMessage(1, nullptr, &size), E_INVALIDARG, "The index is 1");
  D3D11_MESSAGE tooSmall{};
  size = sizeof tooSmall;
  EXPECT_REFUSED(queue->GetMessage(0, &tooSmall, &size), E_INVALIDARG, "bytes are needed");
  EXPECT_EQ(makeDevice(D3D_FEATURE_LEVEL_11_0).As(&queue), E_NOINTERFACE);
}

TEST_F(InfoQueue, FiltersStackAndTheLimitDropsTheOldest) {
  D3D11_MESSAGE_SEVERITY severity = D3D11_MESSAGE_SEVERITY_INFO;
  D3D11_INFO_QUEUE_FILTER deny = {.DenyList = {.NumSeverities = 1, .pSeverityList = &severity}};
  check(queue->SetMessageCountLimit(2));
  check(queue->AddApplicationMessage(D3D11_MESSAGE_SEVERITY_INFO, "oldest"));
  check(queue->PushStorageFilter(&deny));
  check(queue->AddApplicationMessage(D3D11_MESSAGE_SEVERITY_INFO, "denied"));
  check(queue->AddApplicationMessage(D3D11_MESSAGE_SEVERITY_WARNING, "warning"));
  std::array<D3D11_INFO_QUEUE_FILTER, 2> copy{};
  SIZE_T size = sizeof copy;
  check(queue->GetStorageFilter(copy.data(), &size));
  ASSERT_EQ(copy[0].DenyList.NumSeverities, 1U);
  EXPECT_EQ(*copy[0].DenyList.pSeverityList, severity);
  queue->PopStorageFilter();
  check(queue->AddApplicationMessage(D3D11_MESSAGE_SEVERITY_INFO, "information"));
  EXPECT_THAT(texts(), testing::ElementsAre("warning", "information"));
  EXPECT_EQ(queue->GetNumMessagesDeniedByStorageFilter(), 1U);
  EXPECT_EQ(queue->GetNumMessagesDiscardedByMessageCountLimit(), 1U);

  D3D11_INFO_QUEUE_FILTER allow = {.AllowList = deny.DenyList};
  check(queue->AddRetrievalFilterEntries(&allow));
  EXPECT_THAT(texts(), testing::ElementsAre("information"));
}

}  // namespace
}  // namespace weft::test
