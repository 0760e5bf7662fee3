// Which descriptions the device accepts, and how it completes them.
#include "d3d11/object_fixture.h"

namespace weft::test {
namespace {

class Creation : public ObjectTest {
 protected:
  HRESULT tryCreate(const D3D11_BUFFER_DESC& desc) { return device->CreateBuffer(&desc, nullptr, nullptr); }
  HRESULT tryCreate(const D3D11_TEXTURE2D_DESC& desc) {
    return device->CreateTexture2D(&desc, nullptr, nullptr);
  }
  HRESULT tryView(ID3D11Resource* resource, const D3D11_SHADER_RESOURCE_VIEW_DESC& desc) {
    return device->CreateShaderResourceView(resource, &desc, nullptr);
  }

  static CD3D11_TEXTURE2D_DESC texture(UINT arraySize, UINT bind, UINT misc) {
    return CD3D11_TEXTURE2D_DESC(kColor, 8, 8, arraySize, 0, bind, D3D11_USAGE_DEFAULT, 0, 1, 0, misc);
  }
  static CD3D11_BUFFER_DESC structured(UINT stride, UINT bind = D3D11_BIND_SHADER_RESOURCE) {
    return CD3D11_BUFFER_DESC(48, bind, D3D11_USAGE_DEFAULT, 0, D3D11_RESOURCE_MISC_BUFFER_STRUCTURED,
                              stride);
  }

  template <typename Desc, typename Object>
  static Desc describe(const ComPtr<Object>& object) {
    Desc desc;
    object->GetDesc(&desc);
    return desc;
  }
};

TEST_F(Creation, UsageDecidesCpuAccessAndBindFlags) {
  constexpr UINT kVertices = D3D11_BIND_VERTEX_BUFFER;
  constexpr UINT kWrite = D3D11_CPU_ACCESS_WRITE;
  EXPECT_EQ(tryCreate(CD3D11_BUFFER_DESC(16, 0)), S_FALSE);
  EXPECT_EQ(tryCreate(CD3D11_BUFFER_DESC(16, kVertices, D3D11_USAGE_DYNAMIC, kWrite)), S_FALSE);
  EXPECT_REFUSED(tryCreate(CD3D11_BUFFER_DESC(16, kVertices, D3D11_USAGE_DEFAULT, kWrite)), E_INVALIDARG,
                 "CPUAccessFlags");
  EXPECT_REFUSED(tryCreate(CD3D11_BUFFER_DESC(16, kVertices, D3D11_USAGE_IMMUTABLE)), E_INVALIDARG,
                 "initial data");
  EXPECT_REFUSED(tryCreate(CD3D11_BUFFER_DESC(16, kVertices, D3D11_USAGE_DYNAMIC)), E_INVALIDARG,
                 "CPU_ACCESS_WRITE");
  EXPECT_REFUSED(tryCreate(CD3D11_BUFFER_DESC(16, 0, D3D11_USAGE_DYNAMIC, kWrite)), E_INVALIDARG,
                 "BindFlags");
  EXPECT_REFUSED(tryCreate(CD3D11_BUFFER_DESC(16, kVertices, D3D11_USAGE_STAGING, kWrite)), E_INVALIDARG,
                 "BindFlags");
  EXPECT_REFUSED(tryCreate(CD3D11_BUFFER_DESC(16, 0, D3D11_USAGE_STAGING)), E_INVALIDARG, "CPUAccessFlags");
}

TEST_F(Creation, BuffersHaveSizeRules) {
  EXPECT_REFUSED(tryCreate(CD3D11_BUFFER_DESC(0, D3D11_BIND_VERTEX_BUFFER)), E_INVALIDARG, "0 bytes");
  EXPECT_REFUSED(tryCreate(CD3D11_BUFFER_DESC(~0U, D3D11_BIND_VERTEX_BUFFER)), E_OUTOFMEMORY, "4294967295");
  EXPECT_REFUSED(tryCreate(CD3D11_BUFFER_DESC(20, D3D11_BIND_CONSTANT_BUFFER)), E_INVALIDARG,
                 "multiple of 16");
  EXPECT_EQ(tryCreate(structured(12)), S_FALSE);
  for (const UINT stride : {0, 6, 20})
    EXPECT_REFUSED(tryCreate(structured(stride)), E_INVALIDARG, "StructureByteStride");
  EXPECT_REFUSED(tryCreate(structured(12, D3D11_BIND_VERTEX_BUFFER)), E_INVALIDARG, "structured");
  EXPECT_REFUSED(device->CreateBuffer(nullptr, nullptr, nullptr), E_INVALIDARG,
                 "CreateBuffer: The description is null.");
}

TEST_F(Creation, TextureOptionsHaveTheirNeeds) {
  EXPECT_EQ(tryCreate(texture(7, 0, D3D11_RESOURCE_MISC_TEXTURECUBE)), S_FALSE);
  EXPECT_REFUSED(tryCreate(texture(5, 0, D3D11_RESOURCE_MISC_TEXTURECUBE)), E_INVALIDARG, "cube");
  EXPECT_REFUSED(tryCreate(texture(1, D3D11_BIND_SHADER_RESOURCE, D3D11_RESOURCE_MISC_GENERATE_MIPS)),
                 E_INVALIDARG, "RENDER_TARGET");
  EXPECT_REFUSED(tryCreate(texture(1, D3D11_BIND_VERTEX_BUFFER, 0)), E_INVALIDARG, "BindFlags");
  EXPECT_REFUSED(tryCreate(texture(1, 0, D3D11_RESOURCE_MISC_SHARED)), E_NOTIMPL, "shared");
  EXPECT_REFUSED(tryCreate(CD3D11_TEXTURE2D_DESC(kColor, 8, 8, 1, 2, D3D11_BIND_SHADER_RESOURCE,
                                                 D3D11_USAGE_DYNAMIC, D3D11_CPU_ACCESS_WRITE)),
                 E_INVALIDARG, "MipLevels is 2");
}

TEST_F(Creation, ZeroMipLevelsMeansAFullChain) {
  EXPECT_EQ(describe<D3D11_TEXTURE2D_DESC>(makeTexture(CD3D11_TEXTURE2D_DESC(kColor, 20, 3))).MipLevels, 5U);
  const CD3D11_TEXTURE3D_DESC desc(kColor, 2, 2, 8);
  ComPtr<ID3D11Texture3D> volume;
  check(device->CreateTexture3D(&desc, nullptr, &volume));
  EXPECT_EQ(describe<D3D11_TEXTURE3D_DESC>(volume).MipLevels, 4U);
}

TEST_F(Creation, AViewWithoutADescriptionShowsEverything) {
  const auto view = [&](ID3D11Resource* resource) {
    return describe<D3D11_SHADER_RESOURCE_VIEW_DESC>(makeView(resource));
  };
  auto desc = view(makeTexture(texture(3, kReadAndWritten, 0)).Get());
  EXPECT_EQ(desc.Format, kColor);
  EXPECT_EQ(desc.ViewDimension, D3D11_SRV_DIMENSION_TEXTURE2DARRAY);
  EXPECT_EQ(desc.Texture2DArray.MipLevels, 4U);
  EXPECT_EQ(desc.Texture2DArray.ArraySize, 3U);
  EXPECT_EQ(
      view(makeTexture(texture(6, kReadAndWritten, D3D11_RESOURCE_MISC_TEXTURECUBE)).Get()).ViewDimension,
      D3D11_SRV_DIMENSION_TEXTURECUBE);
  desc = view(makeTexture(texture(13, kReadAndWritten, D3D11_RESOURCE_MISC_TEXTURECUBE)).Get());
  EXPECT_EQ(desc.ViewDimension, D3D11_SRV_DIMENSION_TEXTURECUBEARRAY);
  EXPECT_EQ(desc.TextureCubeArray.NumCubes, 2U);
  EXPECT_EQ(view(create(structured(12)).Get()).Buffer.NumElements, 4U);
}

TEST_F(Creation, MinusOneMeansAllTheRest) {
  const CD3D11_SHADER_RESOURCE_VIEW_DESC given(D3D11_SRV_DIMENSION_TEXTURE2DARRAY, DXGI_FORMAT_UNKNOWN, 1,
                                               ~0U, 3, ~0U);
  const auto desc = describe<D3D11_SHADER_RESOURCE_VIEW_DESC>(
      makeView(makeTexture(texture(5, kReadAndWritten, 0)).Get(), &given));
  EXPECT_EQ(desc.Texture2DArray.MipLevels, 3U);
  EXPECT_EQ(desc.Texture2DArray.ArraySize, 2U);
}

TEST_F(Creation, AViewMustFitItsResource) {
  using Desc = CD3D11_SHADER_RESOURCE_VIEW_DESC;
  const auto array = makeTexture(texture(6, D3D11_BIND_SHADER_RESOURCE, 0));
  EXPECT_REFUSED(tryView(array.Get(), Desc(D3D11_SRV_DIMENSION_TEXTURE3D)), E_INVALIDARG, "ViewDimension");
  EXPECT_REFUSED(tryView(array.Get(), Desc(D3D11_SRV_DIMENSION_TEXTURECUBE)), E_INVALIDARG,
                 "MISC_TEXTURECUBE");
  EXPECT_REFUSED(tryView(array.Get(), Desc(D3D11_SRV_DIMENSION_TEXTURE2D, kColor, 4)), E_INVALIDARG, "mip");
  EXPECT_REFUSED(tryView(array.Get(), Desc(D3D11_SRV_DIMENSION_TEXTURE2D, DXGI_FORMAT_R32_FLOAT)),
                 E_INVALIDARG, "R32_FLOAT");
  EXPECT_REFUSED(device->CreateRenderTargetView(array.Get(), nullptr, nullptr), E_INVALIDARG,
                 "BIND_RENDER_TARGET");
  // The memory behind this buffer is larger than the buffer.
  const auto buffer = makeBuffer(D3D11_BIND_SHADER_RESOURCE, Float4{}, D3D11_USAGE_DYNAMIC);
  EXPECT_EQ(tryView(buffer.Get(), Desc(D3D11_SRV_DIMENSION_BUFFER, DXGI_FORMAT_R32_FLOAT, 1, 3)), S_FALSE);
  EXPECT_REFUSED(tryView(buffer.Get(), Desc(D3D11_SRV_DIMENSION_BUFFER, DXGI_FORMAT_R32_FLOAT, 1, 4)),
                 E_INVALIDARG, "has 16");
}

TEST_F(Creation, SamplersThatActAlikeAreOneObject) {
  D3D11_SAMPLER_DESC desc = sampling(D3D11_FILTER_MIN_MAG_MIP_POINT);
  ComPtr<ID3D11SamplerState> first;
  ComPtr<ID3D11SamplerState> second;
  check(device->CreateSamplerState(&desc, &first));
  desc.MaxAnisotropy = 8;
  desc.ComparisonFunc = D3D11_COMPARISON_LESS;
  desc.BorderColor[0] = 0.5F;
  check(device->CreateSamplerState(&desc, &second));
  EXPECT_EQ(first.Get(), second.Get());
  EXPECT_EQ(references(first.Get()), 2U);
  const auto normal = describe<D3D11_SAMPLER_DESC>(second);
  EXPECT_EQ(normal.MaxAnisotropy, 0U);
  EXPECT_EQ(normal.ComparisonFunc, D3D11_COMPARISON_NEVER);
  EXPECT_EQ(normal.BorderColor[0], 0);
  desc.AddressW = D3D11_TEXTURE_ADDRESS_BORDER;
  check(device->CreateSamplerState(&desc, &second));
  EXPECT_NE(first.Get(), second.Get());
}

TEST_F(Creation, DisabledStateTakesItsDefaults) {
  D3D11_BLEND_DESC blend = {};
  blend.RenderTarget[0].RenderTargetWriteMask = D3D11_COLOR_WRITE_ENABLE_RED;
  ComPtr<ID3D11BlendState> blendState;
  check(device->CreateBlendState(&blend, &blendState));
  blend = describe<D3D11_BLEND_DESC>(blendState);
  EXPECT_EQ(blend.RenderTarget[7].SrcBlend, D3D11_BLEND_ONE);
  EXPECT_EQ(blend.RenderTarget[7].RenderTargetWriteMask, D3D11_COLOR_WRITE_ENABLE_RED);

  D3D11_DEPTH_STENCIL_DESC depth = {};
  ComPtr<ID3D11DepthStencilState> depthState;
  check(device->CreateDepthStencilState(&depth, &depthState));
  depth = describe<D3D11_DEPTH_STENCIL_DESC>(depthState);
  EXPECT_EQ(depth.DepthFunc, D3D11_COMPARISON_LESS);
  EXPECT_EQ(depth.StencilReadMask, 0xFF);
  EXPECT_EQ(depth.BackFace.StencilFunc, D3D11_COMPARISON_ALWAYS);
}

TEST_F(Creation, StateWithAnUnknownEnumeratorIsRefused) {
  D3D11_RASTERIZER_DESC desc = noCulling();
  const UINT lowByteIsValid = 0x100 + D3D11_CULL_BACK;
  std::memcpy(&desc.CullMode, &lowByteIsValid, sizeof lowByteIsValid);
  EXPECT_REFUSED(device->CreateRasterizerState(&desc, nullptr), E_INVALIDARG, "259");
}

TEST_F(Creation, ADeviceHas4096StatesOfAKind) {
  std::vector<ComPtr<ID3D11RasterizerState>> states(4096);
  D3D11_RASTERIZER_DESC desc = noCulling();
  for (auto& state : states) {
    check(device->CreateRasterizerState(&desc, &state));
    ++desc.DepthBias;
  }
  EXPECT_REFUSED(device->CreateRasterizerState(&desc, nullptr), D3D11_ERROR_TOO_MANY_UNIQUE_STATE_OBJECTS,
                 "4096");
  states.pop_back();
  EXPECT_EQ(device->CreateRasterizerState(&desc, nullptr), S_FALSE);
}

TEST_F(Creation, ShadersAndLayoutsAreCheckedAgainstTheBytecode) {
  const auto code = compile("float4 main(float4 p : POSITION) : SV_Position { return p; }", "main", "vs_4_0");
  const void* bytes = code->GetBufferPointer();
  const SIZE_T size = code->GetBufferSize();
  D3D11_INPUT_ELEMENT_DESC element = {"position", 0, DXGI_FORMAT_R32G32_FLOAT};
  EXPECT_EQ(device->CreateInputLayout(&element, 1, bytes, size, nullptr), S_FALSE);
  element.SemanticIndex = 1;
  EXPECT_REFUSED(device->CreateInputLayout(&element, 1, bytes, size, nullptr), E_INVALIDARG, "POSITION");
  EXPECT_REFUSED(device->CreatePixelShader(bytes, size, nullptr, nullptr), E_INVALIDARG, "vertex");
  EXPECT_REFUSED(device->CreateVertexShader(bytes, size - 1, nullptr, nullptr), E_INVALIDARG,
                 "CreateVertexShader");
}

}  // namespace
}  // namespace weft::test
