// A fixture that draws to a row of four integers.
#pragma once

#include "fixture.h"

namespace weft::test {

class RowTest : public Direct3D12Test {
 protected:
  static constexpr UINT kWidth = 4;
  static constexpr DXGI_FORMAT kFormat = DXGI_FORMAT_R32_UINT;
  static constexpr auto kDrawn = D3D12_RESOURCE_STATE_RENDER_TARGET;
  using Row = std::array<uint32_t, kWidth>;

  RowTest() { device->CreateRenderTargetView(target, nullptr, rtv); }

  /// The entry point may use `pointAt(x)`, the position of a pixel, and `corner(id)`, of a triangle over all.
  D3D12_SHADER_BYTECODE code(const std::string& source, const char* entry, const std::string& stage) {
    constexpr char kHelpers[] = R"hlsl(
      float4 pointAt(float x) { return float4((x + 0.5) / 2 - 1, 0, 0.5, 1); }
      float4 corner(uint id) { return float4(id == 1 ? 3 : -1, id == 2 ? -3 : 1, 0.5, 1); }
    )hlsl";
    return CD3DX12_SHADER_BYTECODE(keep(compile(kHelpers + source, entry, (stage + "_5_1").c_str())));
  }

  /// Of the entry points `vs` and `ps`.
  D3D12_GRAPHICS_PIPELINE_STATE_DESC describe(const std::string& root, const std::string& source,
                                              D3D12_PRIMITIVE_TOPOLOGY_TYPE type) {
    return {.pRootSignature = makeRoot(root),
            .VS = code(source, "vs", "vs"),
            .PS = code(source, "ps", "ps"),
            .BlendState = CD3DX12_BLEND_DESC(D3D12_DEFAULT),
            .SampleMask = ~0U,
            .RasterizerState = CD3DX12_RASTERIZER_DESC(D3D12_DEFAULT),
            .PrimitiveTopologyType = type,
            .NumRenderTargets = 1,
            .RTVFormats = {kFormat},
            .SampleDesc = {1, 0}};
  }

  /// Sets all that a draw needs, and returns the pipeline state.
  ID3D12PipelineState* bind(const D3D12_GRAPHICS_PIPELINE_STATE_DESC& desc, D3D_PRIMITIVE_TOPOLOGY topology) {
    const D3D12_VIEWPORT viewport = {0, 0, kWidth, 1, 0, 1};
    const D3D12_RECT scissor = {0, 0, kWidth, 1};
    ID3D12PipelineState* state = makePipeline(desc);
    list->SetPipelineState(state);
    list->SetGraphicsRootSignature(desc.pRootSignature);
    list->IASetPrimitiveTopology(topology);
    list->RSSetViewports(1, &viewport);
    list->RSSetScissorRects(1, &scissor);
    list->OMSetRenderTargets(desc.NumRenderTargets, &rtv, FALSE, nullptr);
    return state;
  }

  Row drawn() { return runAndRead<Row>(target, kDrawn); }

  ID3D12Resource* target =
      create(Shape::Tex2D(kFormat, kWidth, 1, 1, 1, 1, 0, D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET), kDrawn);
  D3D12_CPU_DESCRIPTOR_HANDLE rtv = at(makeHeap(D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 1), 0);
};

constexpr auto kPoints = D3D12_PRIMITIVE_TOPOLOGY_TYPE_POINT;
constexpr auto kTriangles = D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE;

}  // namespace weft::test
