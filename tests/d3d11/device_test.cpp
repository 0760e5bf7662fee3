// Making devices, finding their adapters, and asking what they support.
#include "d3d11/object_fixture.h"

namespace weft::test {
namespace {

HRESULT createDevice(D3D_DRIVER_TYPE type, ID3D11Device** device,
                     const std::vector<D3D_FEATURE_LEVEL>& levels = {}, IDXGIAdapter* adapter = nullptr) {
  return D3D11CreateDevice(adapter, type, nullptr, 0, levels.data(), levels.size(), D3D11_SDK_VERSION, device,
                           nullptr, nullptr);
}

std::wstring adapterName(D3D_DRIVER_TYPE type) {
  ComPtr<ID3D11Device> device;
  ComPtr<IDXGIDevice> dxgi;
  ComPtr<IDXGIAdapter> adapter;
  DXGI_ADAPTER_DESC desc;
  check(createDevice(type, &device));
  check(device.As(&dxgi));
  check(dxgi->GetAdapter(&adapter));
  check(adapter->GetDesc(&desc));
  // Programs take these vendors for WARP, and work round its faults.
  EXPECT_THAT(desc.VendorId, testing::Not(testing::AnyOf(0U, 0x1414U)));
  return desc.Description;
}

TEST(CreateDevice, TheEnvironmentCanForceTheCpuAdapter) {
  const Variable variable("WEFT_ADAPTER", "cpu");
  EXPECT_EQ(adapterName(D3D_DRIVER_TYPE_HARDWARE), L"Weft CPU adapter");
  EXPECT_EQ(adapterName(D3D_DRIVER_TYPE_WARP), L"Weft CPU adapter");
  EXPECT_EQ(adapterName(D3D_DRIVER_TYPE_REFERENCE), L"Weft reference adapter");
}

TEST(CreateDevice, TheEnvironmentCanForceTheReference) {
  const Variable variable("WEFT_ADAPTER", "reference");
  EXPECT_EQ(adapterName(D3D_DRIVER_TYPE_HARDWARE), L"Weft reference adapter");
  EXPECT_EQ(adapterName(D3D_DRIVER_TYPE_WARP), L"Weft reference adapter");
}

TEST(CreateDevice, NamesABadEnvironmentVariable) {
  ComPtr<ID3D11Device> device;
  const Variable adapter("WEFT_ADAPTER", "fast");
  EXPECT_REFUSED(createDevice(D3D_DRIVER_TYPE_HARDWARE, &device), E_INVALIDARG, "WEFT_ADAPTER is \"fast\"");
  const Variable cpuAdapter("WEFT_ADAPTER", "cpu");
  const Variable level("WEFT_CPU", "avx9");
  EXPECT_REFUSED(createDevice(D3D_DRIVER_TYPE_HARDWARE, &device), E_INVALIDARG, "WEFT_CPU is \"avx9\"");
}

TEST(CreateDevice, TakesTheFirstFeatureLevelThatItHas) {
  ComPtr<ID3D11Device> device;
  check(createDevice(D3D_DRIVER_TYPE_REFERENCE, &device));
  EXPECT_EQ(device->GetFeatureLevel(), D3D_FEATURE_LEVEL_11_0);
  check(createDevice(D3D_DRIVER_TYPE_REFERENCE, &device,
                     {D3D_FEATURE_LEVEL_12_0, D3D_FEATURE_LEVEL_10_0, D3D_FEATURE_LEVEL_11_0}));
  EXPECT_EQ(device->GetFeatureLevel(), D3D_FEATURE_LEVEL_10_0);
  EXPECT_REFUSED(createDevice(D3D_DRIVER_TYPE_REFERENCE, &device, {D3D_FEATURE_LEVEL_12_0}),
                 DXGI_ERROR_UNSUPPORTED, "11_1");
  EXPECT_EQ(createDevice(D3D_DRIVER_TYPE_REFERENCE, nullptr), S_FALSE);
}

TEST(CreateDevice, ALowerFeatureLevelHasItsOwnLimits) {
  ComPtr<ID3D11Device> device;
  check(createDevice(D3D_DRIVER_TYPE_REFERENCE, &device, {D3D_FEATURE_LEVEL_10_0}));
  const CD3D11_TEXTURE2D_DESC wide(DXGI_FORMAT_R8_UNORM, 8193, 1);
  EXPECT_REFUSED(device->CreateTexture2D(&wide, nullptr, nullptr), E_INVALIDARG, "8192");
  const auto code = compile("float4 main() : SV_Target { return 1; }", "main", "ps_5_0");
  EXPECT_REFUSED(device->CreatePixelShader(code->GetBufferPointer(), code->GetBufferSize(), nullptr, nullptr),
                 E_INVALIDARG, "up to 4.0");
}

TEST(Dxgi, ADeviceLeadsBackToItsAdapterAndFactory) {
  const Variable variable("WEFT_ADAPTER", "reference");
  ComPtr<IDXGIFactory1> factory;
  ComPtr<IDXGIAdapter> adapter;
  ComPtr<ID3D11Device> device;
  check(CreateDXGIFactory1(IID_PPV_ARGS(&factory)));
  EXPECT_EQ(factory->EnumAdapters(2, &adapter), DXGI_ERROR_NOT_FOUND);
  check(factory->EnumAdapters(0, &adapter));
  EXPECT_REFUSED(createDevice(D3D_DRIVER_TYPE_HARDWARE, &device, {}, adapter.Get()), E_INVALIDARG, "UNKNOWN");
  check(createDevice(D3D_DRIVER_TYPE_UNKNOWN, &device, {}, adapter.Get()));

  ComPtr<IDXGIDevice1> dxgi;
  ComPtr<IDXGIAdapter> parent;
  ComPtr<IDXGIFactory1> grandparent;
  ComPtr<IUnknown> identity;
  check(device.As(&dxgi));
  check(dxgi->GetParent(IID_PPV_ARGS(&parent)));
  check(parent->GetParent(IID_PPV_ARGS(&grandparent)));
  check(dxgi.As(&identity));
  EXPECT_EQ(parent.Get(), adapter.Get());
  EXPECT_EQ(grandparent.Get(), factory.Get());
  EXPECT_EQ(identity.Get(), device.Get());
}

using Support = ObjectTest;

TEST_F(Support, EveryFormatAnswerAgreesWithCreation) {
  constexpr std::pair<UINT, UINT> kUses[] = {{D3D11_FORMAT_SUPPORT_TEXTURE2D, 0},
                                             {D3D11_FORMAT_SUPPORT_SHADER_LOAD, D3D11_BIND_SHADER_RESOURCE},
                                             {D3D11_FORMAT_SUPPORT_RENDER_TARGET, D3D11_BIND_RENDER_TARGET},
                                             {D3D11_FORMAT_SUPPORT_DEPTH_STENCIL, D3D11_BIND_DEPTH_STENCIL}};
  const auto works = [&](DXGI_FORMAT format, UINT bind) {
    const CD3D11_TEXTURE2D_DESC desc(format, 4, 4, 1, 1, bind);
    ComPtr<ID3D11Texture2D> texture;
    if (FAILED(device->CreateTexture2D(&desc, nullptr, &texture))) return false;
    return bind == 0 || SUCCEEDED(device->CreateShaderResourceView(texture.Get(), nullptr, nullptr)) ||
           SUCCEEDED(device->CreateRenderTargetView(texture.Get(), nullptr, nullptr)) ||
           SUCCEEDED(device->CreateDepthStencilView(texture.Get(), nullptr, nullptr));
  };
  messagesOf([&] {
    for (UINT number = 0; number <= DXGI_FORMAT_B4G4R4A4_UNORM; ++number) {
      const auto format = static_cast<DXGI_FORMAT>(number);
      UINT support = ~0U;
      const HRESULT result = device->CheckFormatSupport(format, &support);
      EXPECT_EQ(result, support ? S_OK : E_FAIL);
      for (const auto& [bit, bind] : kUses) {
        const bool promised = (support & bit) && (support & D3D11_FORMAT_SUPPORT_TEXTURE2D);
        EXPECT_EQ(works(format, bind), promised) << "format " << number << ", bind " << bind;
      }
    }
  });
}

TEST_F(Support, MissingFeaturesAreNotAdvertised) {
  UINT value = 0;
  check(device->CheckMultisampleQualityLevels(kColor, 1, &value));
  EXPECT_EQ(value, 1U);
  check(device->CheckMultisampleQualityLevels(kColor, 16, &value));
  EXPECT_EQ(value, 0U);
  D3D11_FEATURE_DATA_THREADING threading = {};
  check(device->CheckFeatureSupport(D3D11_FEATURE_THREADING, &threading, sizeof threading));
  EXPECT_TRUE(threading.DriverConcurrentCreates);
  D3D11_FEATURE_DATA_D3D11_OPTIONS options = {.ExtendedResourceSharing = TRUE};
  check(device->CheckFeatureSupport(D3D11_FEATURE_D3D11_OPTIONS, &options, sizeof options));
  EXPECT_FALSE(options.ExtendedResourceSharing);
  EXPECT_REFUSED(device->CheckFeatureSupport(D3D11_FEATURE_THREADING, &threading, 4), E_INVALIDARG,
                 "8 bytes");
}

TEST_F(Support, MissingFeaturesFailByName) {
  CD3D11_TEXTURE2D_DESC multisampled(kColor, 4, 4, 1, 1, D3D11_BIND_RENDER_TARGET);
  multisampled.SampleDesc = {4, D3D11_CENTER_MULTISAMPLE_PATTERN};
  EXPECT_REFUSED(device->CreateTexture2D(&multisampled, nullptr, nullptr), E_NOTIMPL, "multisampl");
  EXPECT_REFUSED(device->OpenSharedResource(nullptr, IID_IUnknown, nullptr), E_NOTIMPL, "shared resources");
}

TEST_F(Support, EmptyingAnUnusedStageIsSilent) {
  EXPECT_EQ(messagesOf([&] {
              ID3D11UnorderedAccessView* none = nullptr;
              context->GSSetShader(nullptr, nullptr, 0);
              context->CSSetShader(nullptr, nullptr, 0);
              context->CSSetUnorderedAccessViews(0, 1, &none, nullptr);
              context->SOSetTargets(0, nullptr, nullptr);
            }),
            "");
}

}  // namespace
}  // namespace weft::test
