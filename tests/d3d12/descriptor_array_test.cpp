// Model 5.1 shaders that choose descriptors as they run, through Direct3D 12 and on every adapter.
#include <d3dcompiler.h>
#include <gmock/gmock.h>

#include <array>
#include <string>
#include <thread>
#include <vector>

#include "fixture.h"

namespace weft::test {
namespace {

using testing::Each;
using testing::ElementsAre;

constexpr UINT kWidth = 8;
constexpr UINT kHeapSize = 100000;
constexpr UINT kTextureSize = 4;
constexpr auto kReadable = D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE;
constexpr auto kDrawable = D3D12_RESOURCE_STATE_RENDER_TARGET;

/// The table's first two descriptors are in space 1, and all the rest in space 0.
constexpr const char* kPrelude = R"hlsl(
#define LAYOUT "RootConstants(num32BitConstants = 1, b0), " \
               "StaticSampler(s0, filter = FILTER_MIN_MAG_MIP_LINEAR), DescriptorTable(" \
               "SRV(t0, space = 1, numDescriptors = 2), SRV(t0, numDescriptors = unbounded), " \
               "CBV(b0, space = 1, numDescriptors = 4, offset = 2))"
cbuffer Root : register(b0) { uint chosen; };
struct Material { float value; };
ConstantBuffer<Material> materials[4] : register(b0, space1);
Texture2D textures[] : register(t0);
Texture2D pair[] : register(t0, space1);
Texture2DMS<float> samples[] : register(t0);
Texture2DMSArray<float> layers : register(t1, space1);
SamplerState filtering : register(s0);
[RootSignature(LAYOUT)]
float4 vs(uint id : SV_VertexID) : SV_Position { return float4(id == 1 ? 3 : -1, id == 2 ? -3 : 1, 0, 1); }
)hlsl";
constexpr UINT kFirstTexture = 2;

class DescriptorArrays : public Direct3D12Test {
 protected:
  static D3D12_RESOURCE_DESC drawable(UINT width, UINT height) {
    return CD3DX12_RESOURCE_DESC::Tex2D(DXGI_FORMAT_R32_FLOAT, width, height, 1, 1, 1, 0,
                                        D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET);
  }

  template <typename T>
  ID3D12Resource* uploadOne(T value) {
    return upload<T>({value}, D3D12_TEXTURE_DATA_PITCH_ALIGNMENT);
  }

  D3D12_CPU_DESCRIPTOR_HANDLE targetView(ID3D12Resource* texture) const {
    device->CreateRenderTargetView(texture, nullptr, targetHeap->GetCPUDescriptorHandleForHeapStart());
    return targetHeap->GetCPUDescriptorHandleForHeapStart();
  }

  void fill(ID3D12Resource* texture, float value) const {
    const float color[4] = {value};
    transition(texture, kReadable, kDrawable);
    list->ClearRenderTargetView(targetView(texture), color, 0, nullptr);
    transition(texture, kDrawable, kReadable);
  }

  ID3D12Resource* addTexture(UINT index, float value) {
    ID3D12Resource* texture = create(drawable(kTextureSize, kTextureSize), kReadable);
    device->CreateShaderResourceView(texture, nullptr, at(heap, index));
    fill(texture, value);
    return texture;
  }

  /// Pixel `x` becomes the value of `expression`.
  void use(const std::string& expression, const std::string& functions = "") {
    const std::string source = kPrelude + functions +
                               ("float ps(float4 position : SV_Position) : SV_Target {"
                                "uint x = position.x; return " +
                                expression + "; }");
    constexpr UINT kFlags = D3DCOMPILE_ENABLE_UNBOUNDED_DESCRIPTOR_TABLES;
    const auto vertex = compile(source, "vs", "vs_5_1", kFlags);
    const auto pixel = compile(source, "ps", "ps_5_1", kFlags);
    check(device->CreateRootSignature(0, vertex->GetBufferPointer(), vertex->GetBufferSize(),
                                      IID_PPV_ARGS(&signature)));
    auto desc = describePipeline(vertex.Get(), pixel.Get(), DXGI_FORMAT_R32_FLOAT);
    desc.pRootSignature = signature.Get();
    check(device->CreateGraphicsPipelineState(&desc, IID_PPV_ARGS(&pipeline)));

    const D3D12_VIEWPORT viewport = {0, 0, kWidth, 1, 0, 1};
    const D3D12_CPU_DESCRIPTOR_HANDLE view = targetView(target);
    list->SetPipelineState(pipeline.Get());
    list->SetGraphicsRootSignature(signature.Get());
    list->SetDescriptorHeaps(1, &heap);
    list->SetGraphicsRootDescriptorTable(1, heap->GetGPUDescriptorHandleForHeapStart());
    list->RSSetViewports(1, &viewport);
    list->OMSetRenderTargets(1, &view, FALSE, nullptr);
    list->IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
  }

  /// Covers the pixels from `left` on.
  void draw(UINT chosen, LONG left = 0) const {
    const D3D12_RECT scissor = {left, 0, kWidth, 1};
    list->RSSetScissorRects(1, &scissor);
    list->SetGraphicsRoot32BitConstant(0, chosen, 0);
    list->DrawInstanced(3, 1, 0, 0);
  }

  std::array<float, kWidth> run() { return runAndRead<std::array<float, kWidth>>(target, kDrawable); }

  ID3D12DescriptorHeap* heap = makeHeap(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, kHeapSize, true);
  ID3D12DescriptorHeap* targetHeap = makeHeap(D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 1);
  ID3D12Resource* target = create(drawable(kWidth, 1), kDrawable);
  ComPtr<ID3D12RootSignature> signature;
  ComPtr<ID3D12PipelineState> pipeline;
};

TEST_P(DescriptorArrays, EachPixelChoosesItsTextureUpToTheEndOfTheHeap) {
  for (UINT i = 0; i < 5; ++i) addTexture(kHeapSize - 5 + i, 1.0F + i);
  use("textures[NonUniformResourceIndex(chosen + x)].Sample(filtering, 0.5).r");
  draw(kHeapSize - kFirstTexture - 6);
  EXPECT_THAT(run(), ElementsAre(0, 1, 2, 3, 4, 5, 0, 0));
}

TEST_P(DescriptorArrays, AnUnboundedArrayEndsWithItsRange) {
  for (UINT i = 0; i < 4; ++i) addTexture(i, 1.0F + i);
  use("pair[NonUniformResourceIndex(x)].Load(0).r");
  draw(0);
  EXPECT_THAT(run(), ElementsAre(1, 2, 0, 0, 0, 0, 0, 0));
}

TEST_P(DescriptorArrays, ARootConstantChoosesEachDrawsTextureAmongDestroyedOnes) {
  for (UINT i = kWidth; i < 2 * kWidth; ++i) {
    ID3D12Resource* texture = create(drawable(1, 1), kReadable);
    device->CreateShaderResourceView(texture, nullptr, at(heap, kFirstTexture + i));
    release(texture);
  }
  for (UINT i = 0; i < kWidth; ++i) addTexture(kFirstTexture + i, 1.0F + i);
  use("textures[chosen].Sample(filtering, position.xy).r");
  for (UINT x = 0; x < kWidth; ++x) draw(kWidth - 1 - x, static_cast<LONG>(x));
  EXPECT_THAT(run(), ElementsAre(8, 7, 6, 5, 4, 3, 2, 1));
}

TEST_P(DescriptorArrays, ElementsThatNoShaderChoosesMayBeRewrittenMeanwhile) {
  addTexture(kFirstTexture, 5);
  ID3D12Resource* other = create(drawable(1, 1), kReadable);
  const D3D12_CONSTANT_BUFFER_VIEW_DESC constants = {uploadOne(1.0F)->GetGPUVirtualAddress(),
                                                     D3D12_CONSTANT_BUFFER_DATA_PLACEMENT_ALIGNMENT};
  constexpr UINT kFirstUnused = 16;
  constexpr UINT kUnused = 64;
  const std::jthread writer([&](const std::stop_token& stop) {
    for (UINT turn = 0; !stop.stop_requested(); ++turn) {
      const D3D12_CPU_DESCRIPTOR_HANDLE handle = at(heap, kFirstUnused + turn % kUnused);
      if (turn / kUnused % 2 == 0) {
        device->CreateShaderResourceView(other, nullptr, handle);
      } else {
        device->CreateConstantBufferView(&constants, handle);
      }
    }
  });
  use("textures[chosen].Load(0).r");
  draw(0);
  EXPECT_THAT(run(), Each(5));
}

TEST_P(DescriptorArrays, AClearReachesOnlyLaterDraws) {
  ID3D12Resource* texture = addTexture(kFirstTexture + 1, 1);
  use("textures[chosen].Sample(filtering, 0.5).r");
  draw(1);
  fill(texture, 2);
  draw(1, kWidth / 2);
  fill(texture, 3);
  EXPECT_THAT(run(), ElementsAre(1, 1, 1, 1, 2, 2, 2, 2));
}

TEST_P(DescriptorArrays, ACopyOfCompressedBlocksReachesOnlyLaterDraws) {
  ID3D12Resource* texture = create(
      CD3DX12_RESOURCE_DESC::Tex2D(DXGI_FORMAT_BC4_UNORM, kTextureSize, kTextureSize, 1, 1), kReadable);
  device->CreateShaderResourceView(texture, nullptr, at(heap, kFirstTexture + 1));
  // A block's low byte is the value of the texels whose index is 0.
  const auto write = [&](uint64_t block) {
    const CD3DX12_TEXTURE_COPY_LOCATION to(texture, 0);
    const CD3DX12_TEXTURE_COPY_LOCATION from(
        uploadOne(block),
        {0, {DXGI_FORMAT_BC4_UNORM, kTextureSize, kTextureSize, 1, D3D12_TEXTURE_DATA_PITCH_ALIGNMENT}});
    transition(texture, kReadable, D3D12_RESOURCE_STATE_COPY_DEST);
    list->CopyTextureRegion(&to, 0, 0, 0, &from, nullptr);
    transition(texture, D3D12_RESOURCE_STATE_COPY_DEST, kReadable);
  };
  use("round(255 * textures[chosen].Load(0).r)");
  write(10);
  draw(1);
  write(20);
  draw(1, kWidth / 2);
  write(30);
  EXPECT_THAT(run(), ElementsAre(10, 10, 10, 10, 20, 20, 20, 20));
}

TEST_P(DescriptorArrays, EachPipelineSeesItsOwnRangeOfOneHeapUntilTheHeapChanges) {
  for (UINT i = 0; i < 4; ++i) addTexture(i, 1.0F + i);
  LONG left = 0;
  for (const char* expression :
       {"textures[chosen].Load(0).r", "pair[chosen].Load(0).r", "10 * textures[chosen].Load(0).r"}) {
    use(expression);
    keep(pipeline);
    keep(signature);
    draw(1, left++);
  }
  EXPECT_THAT(run(), ElementsAre(4, 2, 40, 40, 40, 40, 40, 40));
  addTexture(kFirstTexture + 1, 5);
  use("textures[chosen].Load(0).r");
  draw(1);
  EXPECT_THAT(run(), Each(5));
}

TEST_P(DescriptorArrays, AMultisampledDeclarationReadsATextureOfOneSample) {
  for (const UINT count : {1, 4}) {
    D3D12_RESOURCE_DESC shape = drawable(kTextureSize, kTextureSize);
    shape.SampleDesc.Count = count;
    ID3D12Resource* texture = create(shape, kReadable);
    const D3D12_SHADER_RESOURCE_VIEW_DESC view = {shape.Format, D3D12_SRV_DIMENSION_TEXTURE2DMS,
                                                  D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING};
    device->CreateShaderResourceView(texture, &view, at(heap, kFirstTexture + count));
    fill(texture, 2.0F + count);
  }
  // The digits are the texel, one that an offset takes out of bounds, the width, and the number of samples.
  use("describe(x)", R"hlsl(
      float describe(uint index) {
        uint width, height, count;
        samples[NonUniformResourceIndex(index)].GetDimensions(width, height, count);
        return 1000 * samples[NonUniformResourceIndex(index)].Load(int2(4, 3), 0, int2(-1, 0)) +
               100 * samples[NonUniformResourceIndex(index)].Load(int2(3, 3), 0, int2(0, 1)) + 10 * width + count;
      })hlsl");
  draw(0);
  EXPECT_THAT(run(), ElementsAre(0, 3041, 0, 0, 6044, 0, 0, 0));
}

TEST_P(DescriptorArrays, AMultisampledArrayDeclarationReadsSlicesOfOneSample) {
  D3D12_RESOURCE_DESC shape = drawable(kTextureSize, kTextureSize);
  shape.DepthOrArraySize = 3;
  ID3D12Resource* texture = create(shape, kReadable);
  D3D12_SHADER_RESOURCE_VIEW_DESC view = {shape.Format, D3D12_SRV_DIMENSION_TEXTURE2DMSARRAY,
                                          D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING};
  view.Texture2DMSArray = {1, 2};
  device->CreateShaderResourceView(texture, &view, at(heap, 1));
  fill(texture, 7);
  use("layers.Load(int3(1, 2, x), chosen)");
  draw(0);
  EXPECT_THAT(run(), ElementsAre(7, 7, 0, 0, 0, 0, 0, 0));
}

TEST_P(DescriptorArrays, ALiteralChoosesAnElement) {
  addTexture(kFirstTexture, 1);
  addTexture(kFirstTexture + 9, 20);
  use("textures[0].Sample(filtering, 0.5).r + textures[9].Sample(filtering, 0.5).r");
  draw(0);
  EXPECT_THAT(run(), Each(21));
}

TEST_P(DescriptorArrays, EachPixelChoosesItsConstantBuffer) {
  for (UINT i = 0; i < 5; ++i) {
    const D3D12_CONSTANT_BUFFER_VIEW_DESC view = {uploadOne(1.0F + i)->GetGPUVirtualAddress(),
                                                  D3D12_CONSTANT_BUFFER_DATA_PLACEMENT_ALIGNMENT};
    device->CreateConstantBufferView(&view, at(heap, kFirstTexture + i));
  }
  use("materials[NonUniformResourceIndex(x)].value + 10 * materials[chosen].value");
  draw(2);
  EXPECT_THAT(run(), ElementsAre(31, 32, 33, 34, 30, 30, 30, 30));
}

WEFT_ON_BOTH_ADAPTERS(DescriptorArrays);

}  // namespace
}  // namespace weft::test
