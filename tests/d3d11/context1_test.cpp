// What Direct3D 11.1 adds to a context, and the rarer copies and views.
#include "context_fixture.h"

namespace weft::test {
namespace {

class Context1 : public ContextTest {
 protected:
  Context1() {
    useTarget(4, 2);
    useStandardPipeline();
  }
};
WEFT_ON_EVERY_ADAPTER(Context1);

TEST_P(Context1, AShaderSeesOnlyItsRangeOfConstants) {
  std::vector<Float4> vectors(64);
  for (size_t i = 0; i < vectors.size(); ++i) vectors[i][0] = static_cast<float>(i);
  const auto buffer = makeBuffer(D3D11_BIND_CONSTANT_BUFFER, vectors);
  usePixelShader("float4 v[32]; float4 main() : SV_Target { return float4(v[1].x, v[17].x, 0, 0); }");
  const auto seen = [&](UINT first, UINT count) {
    context1->PSSetConstantBuffers1(0, 1, buffer.GetAddressOf(), &first, &count);
    fill();
    return read().at(0);
  };
  EXPECT_EQ(seen(16, 32), (Float4{17, 33}));
  EXPECT_EQ(seen(16, 16), (Float4{17, 0}));
  EXPECT_EQ(seen(1U << 28, 32), Float4{});
  EXPECT_EQ(seen(48, 4096), (Float4{49, 0}));
  EXPECT_REPORTED(EXPECT_EQ(seen(8, 16), (Float4{49, 0})), "multiples of 16");

  const CD3D11_BOX part(49 * 16, 0, 0, 49 * 16 + 4, 1, 1);
  for (const UINT flags : {0U, UINT{D3D11_COPY_NO_OVERWRITE}, UINT{D3D11_COPY_DISCARD}}) {
    const auto value = static_cast<float>(100 + flags);
    context1->UpdateSubresource1(buffer.Get(), 0, &part, &value, 0, 0, flags);
    EXPECT_EQ(seen(48, 16)[0], value);
  }
  context->PSSetConstantBuffers(0, 1, buffer.GetAddressOf());
  UINT first = 1;
  UINT count = 0;
  context1->PSGetConstantBuffers1(0, 1, nullptr, &first, &count);
  EXPECT_EQ(std::pair(first, count), std::pair(0U, 4096U));
}

TEST_P(Context1, APartialUpdateReachesOnlyLaterDraws) {
  const auto buffer = makeBuffer(D3D11_BIND_CONSTANT_BUFFER, Float4{});
  usePixelShader("float4 v; float4 main() : SV_Target { return v.y; }");
  context->PSSetConstantBuffers(0, 1, buffer.GetAddressOf());
  const CD3D11_BOX second(4, 0, 0, 8, 1, 1);
  for (const float value : {1.0F, 2.0F, 3.0F, 4.0F}) {
    context1->UpdateSubresource1(buffer.Get(), 0, &second, &value, 0, 0, 0);
    useViewport({value - 1, 0, 1, 2, 0, 1});
    fill();
  }
  EXPECT_EQ(picture(), "1234 1234");
}

TEST_P(Context1, ARegionIsCopiedBetweenKindsOfTexture) {
  const Words words = {1, 2, 3};
  const CD3D11_TEXTURE1D_DESC desc(DXGI_FORMAT_R32_UINT, 3, 1, 1);
  const D3D11_SUBRESOURCE_DATA data = {words.data()};
  ComPtr<ID3D11Texture1D> line;
  check(device->CreateTexture1D(&desc, &data, &line));
  const auto square = makeTexture(2, 2, DXGI_FORMAT_R32_UINT, Words(4));
  const CD3D11_BOX box(1, 0, 0, 3, 1, 1);
  context->CopySubresourceRegion(square.Get(), 0, 0, 1, 0, line.Get(), 0, &box);
  EXPECT_EQ(read(square.Get()).all<uint32_t>(), (Words{0, 0, 2, 3}));
}

TEST_P(Context1, ACopyMayOverlapItself) {
  const Words words = {1, 2, 3, 4};
  const auto buffer = makeWords(words, 0);
  const auto texture = makeTexture(4, 1, DXGI_FORMAT_R32_UINT, words);
  const CD3D11_BOX bytes(0, 0, 0, 12, 1, 1);
  const CD3D11_BOX texels(1, 0, 0, 4, 1, 1);
  context1->CopySubresourceRegion1(buffer.Get(), 0, 4, 0, 0, buffer.Get(), 0, &bytes, 0);
  context1->CopySubresourceRegion1(texture.Get(), 0, 0, 0, 0, texture.Get(), 0, &texels, 0);
  EXPECT_REPORTED(context1->CopySubresourceRegion1(buffer.Get(), 0, 4, 0, 0, buffer.Get(), 0, &bytes, 3),
                  "CopyFlags");
  EXPECT_EQ(wordsOf(buffer), (Words{1, 1, 2, 3}));
  EXPECT_EQ(read(texture.Get()).all<uint32_t>(), (Words{2, 3, 4, 4}));
}

TEST_P(Context1, ClearViewTakesRectangles) {
  const D3D11_RECT rects[] = {{-5, -5, 1, 1}, {2, 1, 99, 99}, {3, 0, 1, 1}};
  context1->ClearView(target.view.Get(), Float4{3}.data(), rects, 3);
  context1->DiscardView1(target.view.Get(), &rects[2], 1);
  EXPECT_EQ(picture(), "3... ..33");
  const DepthTarget depth = makeDepthTarget(2, 1, DXGI_FORMAT_D32_FLOAT);
  context1->ClearView(depth.view.Get(), Float4{0.25F}.data(), rects, 1);
  EXPECT_EQ(read(depth.texture.Get()).all<float>(), (std::vector{0.25F, 1.0F}));
  EXPECT_REPORTED(context1->ClearView(target.shaderView.Get(), Float4{}.data(), nullptr, 0),
                  "render target view");
}

TEST_P(Context1, ABufferCanBeARenderTarget) {
  const auto buffer = makeWords(Words(5), D3D11_BIND_RENDER_TARGET);
  D3D11_RENDER_TARGET_VIEW_DESC desc = {DXGI_FORMAT_R8G8B8A8_UNORM, D3D11_RTV_DIMENSION_BUFFER};
  desc.Buffer.FirstElement = 1;
  desc.Buffer.NumElements = 3;
  ComPtr<ID3D11RenderTargetView> view;
  check(device->CreateRenderTargetView(buffer.Get(), &desc, &view));
  context->ClearRenderTargetView(view.Get(), Float4{1}.data());
  context->OMSetRenderTargets(1, view.GetAddressOf(), nullptr);
  useViewport({1, 0, 8, 8, 0, 1});
  fill({0, 1});
  EXPECT_EQ(wordsOf(buffer), (Words{0, 0xFF, 0xFF00, 0xFF00, 0}));
}

TEST_P(Context1, AStateKeepsItsBindingsAndFeatureLevel) {
  ComPtr<ID3D11Device1> device1;
  check(device.As(&device1));
  const D3D_FEATURE_LEVEL level = D3D_FEATURE_LEVEL_10_1;
  ComPtr<ID3DDeviceContextState> other;
  check(device1->CreateDeviceContextState(0, &level, 1, D3D11_SDK_VERSION, __uuidof(ID3D11Device), nullptr,
                                          &other));
  EXPECT_REFUSED(device1->CreateDeviceContextState(0, &level, 1, D3D11_SDK_VERSION, __uuidof(ID3D10Device),
                                                   nullptr, nullptr),
                 E_NOTIMPL, "Direct3D 10");

  ComPtr<ID3DDeviceContextState> original;
  context1->SwapDeviceContextState(other.Get(), &original);
  EXPECT_EQ(device->GetFeatureLevel(), level);
  EXPECT_REPORTED(context->Draw(3, 0), "No vertex shader");
  context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_LINESTRIP);

  ComPtr<ID3DDeviceContextState> previous;
  context1->SwapDeviceContextState(original.Get(), &previous);
  EXPECT_EQ(previous, other);
  EXPECT_EQ(device->GetFeatureLevel(), D3D_FEATURE_LEVEL_11_1);
  context1->SwapDeviceContextState(original.Get(), nullptr);
  fill();
  EXPECT_EQ(picture(), "1111 1111");

  context1->SwapDeviceContextState(other.Get(), nullptr);
  D3D11_PRIMITIVE_TOPOLOGY topology{};
  context->IAGetPrimitiveTopology(&topology);
  EXPECT_EQ(topology, D3D11_PRIMITIVE_TOPOLOGY_LINESTRIP);
}

}  // namespace
}  // namespace weft::test
