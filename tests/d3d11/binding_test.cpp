// The context's setters and getters, hazards between inputs and outputs, and draws that cannot run.
#include "d3d11/object_fixture.h"

namespace weft::test {
namespace {

using Binding = ObjectTest;

TEST_F(Binding, EveryStageKeepsItsOwnSlots) {
  using Context = ID3D11DeviceContext;
  const std::pair<decltype(&Context::VSSetConstantBuffers), decltype(&Context::VSGetConstantBuffers)>
      stages[] = {{&Context::VSSetConstantBuffers, &Context::VSGetConstantBuffers},
                  {&Context::HSSetConstantBuffers, &Context::HSGetConstantBuffers},
                  {&Context::DSSetConstantBuffers, &Context::DSGetConstantBuffers},
                  {&Context::GSSetConstantBuffers, &Context::GSGetConstantBuffers},
                  {&Context::PSSetConstantBuffers, &Context::PSGetConstantBuffers},
                  {&Context::CSSetConstantBuffers, &Context::CSGetConstantBuffers}};
  std::vector<ComPtr<ID3D11Buffer>> buffers;
  for (const auto& [set, get] : stages) {
    buffers.push_back(makeBuffer(D3D11_BIND_CONSTANT_BUFFER, Float4{}));
    (context.Get()->*set)(13, 1, buffers.back().GetAddressOf());
  }
  for (size_t i = 0; i < buffers.size(); ++i) {
    ComPtr<ID3D11Buffer> got;
    (context.Get()->*stages[i].second)(13, 1, &got);
    EXPECT_EQ(got.Get(), buffers[i].Get());
    EXPECT_EQ(references(got.Get()), 2U);
  }
}

TEST_F(Binding, InputAssemblerGettersReturnWhatWasSet) {
  const auto buffer = makeBuffer(D3D11_BIND_VERTEX_BUFFER | D3D11_BIND_INDEX_BUFFER, Float4{});
  UINT stride = 12;
  UINT offset = 4;
  context->IASetVertexBuffers(31, 1, buffer.GetAddressOf(), &stride, &offset);
  context->IASetIndexBuffer(buffer.Get(), DXGI_FORMAT_R16_UINT, 2);
  ComPtr<ID3D11Buffer> got;
  DXGI_FORMAT format{};
  context->IAGetVertexBuffers(30, 1, &got, &stride, &offset);
  EXPECT_EQ(std::tuple(got.Get(), stride, offset), std::tuple(nullptr, 0U, 0U));
  context->IAGetVertexBuffers(31, 1, &got, &stride, &offset);
  EXPECT_EQ(std::tuple(got.Get(), stride, offset), std::tuple(buffer.Get(), 12U, 4U));
  context->IAGetIndexBuffer(&got, &format, &offset);
  EXPECT_EQ(std::tuple(got.Get(), format, offset), std::tuple(buffer.Get(), DXGI_FORMAT_R16_UINT, 2U));
}

TEST_F(Binding, TheViewportGetterCountsAndPadsWithZeros) {
  useViewport(CD3D11_VIEWPORT(1.0F, 2.0F, 3.0F, 4.0F));
  UINT count = 0;
  context->RSGetViewports(&count, nullptr);
  EXPECT_EQ(count, 1U);
  D3D11_VIEWPORT viewports[2] = {{}, {9, 9, 9, 9}};
  count = 2;
  context->RSGetViewports(&count, viewports);
  EXPECT_EQ(count, 1U);
  EXPECT_EQ(viewports[0].Height, 4);
  EXPECT_EQ(viewports[1].Height, 0);
}

TEST_F(Binding, ClearStateRestoresTheDefaults) {
  useTarget(4, 4);
  useStandardPipeline();
  useState(blending(D3D11_BLEND_ONE, D3D11_BLEND_ONE), {0, 0, 0, 0}, 1);
  context->ClearState();

  ComPtr<ID3D11BlendState> blend;
  ComPtr<ID3D11VertexShader> shader;
  ComPtr<ID3D11RenderTargetView> view;
  Float4 factor{};
  UINT mask = 0;
  UINT viewportCount = 1;
  D3D11_PRIMITIVE_TOPOLOGY topology = D3D11_PRIMITIVE_TOPOLOGY_LINELIST;
  context->OMGetBlendState(&blend, factor.data(), &mask);
  context->VSGetShader(&shader, nullptr, nullptr);
  context->OMGetRenderTargets(1, &view, nullptr);
  context->RSGetViewports(&viewportCount, nullptr);
  context->IAGetPrimitiveTopology(&topology);
  EXPECT_FALSE(blend || shader || view);
  EXPECT_EQ(factor, (Float4{1, 1, 1, 1}));
  EXPECT_EQ(mask, ~0U);
  EXPECT_EQ(viewportCount, 0U);
  EXPECT_EQ(topology, D3D11_PRIMITIVE_TOPOLOGY_UNDEFINED);
}

TEST_F(Binding, MistakesAreReportedAndBindNothing) {
  const auto vertices = makeBuffer(D3D11_BIND_VERTEX_BUFFER, Float4{});
  EXPECT_REPORTED(context->VSSetConstantBuffers(14, 1, vertices.GetAddressOf()), "only 14");
  EXPECT_REPORTED(context->VSSetConstantBuffers(0, 1, vertices.GetAddressOf()), "BIND_CONSTANT_BUFFER");
  ComPtr<ID3D11Buffer> got;
  context->VSGetConstantBuffers(0, 1, &got);
  EXPECT_FALSE(got);

  Renderer other(Adapter::Reference);
  const Target foreign = other.makeTarget(1, 1);
  EXPECT_REPORTED(context->PSSetShaderResources(0, 1, foreign.shaderView.GetAddressOf()), "another device");
  EXPECT_FALSE(boundToPixelStage());
}

TEST_F(Binding, ACallThatIsRefusedAtItsSecondSlotLeavesTheFirst) {
  Renderer other(Adapter::Reference);
  const Target own = makeTarget(1, 1);
  const Target foreign = other.makeTarget(1, 1);
  ID3D11ShaderResourceView* const views[] = {own.shaderView.Get(), foreign.shaderView.Get()};
  EXPECT_REPORTED(context->PSSetShaderResources(0, 2, views), "another device");
  EXPECT_FALSE(boundToPixelStage());

  const auto vertices = makeBuffer(D3D11_BIND_VERTEX_BUFFER, Float4{});
  useVertices(0, Float4{}, 16);
  ID3D11Buffer* const buffers[] = {nullptr, vertices.Get()};
  EXPECT_REPORTED(context->IASetVertexBuffers(0, 2, buffers, nullptr, nullptr), "strides");
  ComPtr<ID3D11Buffer> bound;
  context->IAGetVertexBuffers(0, 1, &bound, nullptr, nullptr);
  EXPECT_TRUE(bound);
}

TEST_F(Binding, AnotherDevicesTargetIsShownButNeverDrawnTo) {
  useTarget(1, 1);
  useStandardPipeline();
  Renderer other(Adapter::Reference);
  other.useTarget(1, 1);
  EXPECT_REPORTED(context->OMSetRenderTargets(1, other.target.view.GetAddressOf(), nullptr),
                  "another device");
  fill();
  ComPtr<ID3D11RenderTargetView> bound;
  context->OMGetRenderTargets(1, &bound, nullptr);
  EXPECT_EQ(bound, other.target.view);
  EXPECT_EQ(picture() + other.picture(), "..");
}

TEST_F(Binding, TargetsThatDoNotGoTogetherLeaveTheOldOnes) {
  useTarget(4, 4);
  const Target small = makeTarget(2, 2);
  ID3D11RenderTargetView* const twice[] = {small.view.Get(), small.view.Get()};
  ID3D11RenderTargetView* const unequal[] = {small.view.Get(), target.view.Get()};
  EXPECT_REPORTED(context->OMSetRenderTargets(2, twice, nullptr), "share a subresource");
  EXPECT_REPORTED(context->OMSetRenderTargets(2, unequal, nullptr), "one size");
  ComPtr<ID3D11RenderTargetView> got;
  context->OMGetRenderTargets(1, &got, nullptr);
  EXPECT_EQ(got.Get(), target.view.Get());
}

using Hazard = ObjectTest;

TEST_F(Hazard, AnOutputUnbindsItsReadersAndKeepsThemOut) {
  const Target texture = makeTarget(4, 4);
  context->PSSetShaderResources(127, 1, texture.shaderView.GetAddressOf());
  context->CSSetShaderResources(0, 1, texture.shaderView.GetAddressOf());
  context->OMSetRenderTargets(1, texture.view.GetAddressOf(), nullptr);
  ComPtr<ID3D11ShaderResourceView> compute;
  context->CSGetShaderResources(0, 1, &compute);
  EXPECT_FALSE(compute || boundToPixelStage(127));

  context->PSSetShaderResources(0, 1, texture.shaderView.GetAddressOf());
  context->OMSetRenderTargets(0, nullptr, nullptr);
  EXPECT_FALSE(boundToPixelStage());
}

TEST_F(Hazard, OtherSubresourcesStayReadable) {
  const auto texture = makeTexture(CD3D11_TEXTURE2D_DESC(kColor, 8, 8, 4, 4, kReadAndWritten));
  const CD3D11_SHADER_RESOURCE_VIEW_DESC middle(D3D11_SRV_DIMENSION_TEXTURE2DARRAY, kColor, 1, 2, 1, 2);
  const auto reader = makeView(texture.Get(), &middle);
  for (UINT mip = 0; mip < 4; ++mip) {
    for (UINT slice = 0; slice < 4; ++slice) {
      context->ClearState();
      context->PSSetShaderResources(0, 1, reader.GetAddressOf());
      context->OMSetRenderTargets(1, targetView(texture.Get(), mip, slice).GetAddressOf(), nullptr);
      const bool inside = (mip == 1 || mip == 2) && (slice == 1 || slice == 2);
      EXPECT_EQ(!boundToPixelStage(), inside) << "mip " << mip << ", slice " << slice;
    }
  }
}

TEST_F(Hazard, AReadOnlyPlaneStaysReadableAndUnwritten) {
  const auto texture = makeTexture(CD3D11_TEXTURE2D_DESC(
      DXGI_FORMAT_R24G8_TYPELESS, 4, 4, 1, 1, D3D11_BIND_DEPTH_STENCIL | D3D11_BIND_SHADER_RESOURCE));
  const CD3D11_SHADER_RESOURCE_VIEW_DESC depth(D3D11_SRV_DIMENSION_TEXTURE2D,
                                               DXGI_FORMAT_R24_UNORM_X8_TYPELESS);
  const CD3D11_SHADER_RESOURCE_VIEW_DESC stencil(D3D11_SRV_DIMENSION_TEXTURE2D,
                                                 DXGI_FORMAT_X24_TYPELESS_G8_UINT);
  const CD3D11_DEPTH_STENCIL_VIEW_DESC readOnly(D3D11_DSV_DIMENSION_TEXTURE2D, DXGI_FORMAT_D24_UNORM_S8_UINT,
                                                0, 0, 1, D3D11_DSV_READ_ONLY_DEPTH);
  ComPtr<ID3D11DepthStencilView> view;
  check(device->CreateDepthStencilView(texture.Get(), &readOnly, &view));
  useTarget(4, 4);
  useTexture(texture.Get(), 0, &depth);
  useTexture(texture.Get(), 1, &stencil);
  context->OMSetRenderTargets(1, target.view.GetAddressOf(), view.Get());
  EXPECT_TRUE(boundToPixelStage(0));
  EXPECT_FALSE(boundToPixelStage(1));

  CD3D11_DEPTH_STENCIL_DESC always{CD3D11_DEFAULT()};
  always.DepthFunc = D3D11_COMPARISON_ALWAYS;
  useStandardPipeline();
  useState(always);
  fill();
  EXPECT_EQ(picture(), "1111 1111 1111 1111");
  EXPECT_EQ(read(texture.Get()).at<uint32_t>(0), 0U);
}

using BadDraw = ObjectTest;

TEST_F(BadDraw, IsReportedAndSkippedAndTheNextOneRuns) {
  useTarget(2, 1);
  EXPECT_REPORTED(context->Draw(3, 0), "Draw: No vertex shader is bound");
  useStandardPipeline();
  EXPECT_REPORTED(draw({{}, {}, {}}, D3D11_PRIMITIVE_TOPOLOGY_UNDEFINED), "topology");
  context->IASetInputLayout(nullptr);
  EXPECT_REPORTED(fill(), "POSITION");
  EXPECT_EQ(picture(), "..");

  useStandardPipeline();
  useIndices(Uint4{}, DXGI_FORMAT_R32_FLOAT);
  fill();
  EXPECT_REPORTED(context->DrawIndexed(3, 0, 0), "R32_FLOAT");
  EXPECT_EQ(picture(), "11");
}

}  // namespace
}  // namespace weft::test
