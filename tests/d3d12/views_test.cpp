// What shaders read through Direct3D 12's descriptors, and when the descriptors themselves are read.
#include <gmock/gmock.h>

#include <algorithm>
#include <array>

#include "fixture.h"

namespace weft::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using View = D3D12_SHADER_RESOURCE_VIEW_DESC;
using Texel = std::array<float, 4>;

constexpr UINT kWidth = 4;
using Row = std::array<Texel, kWidth>;

constexpr UINT kRest = UINT32_MAX;
constexpr float kMark = 9;
constexpr DXGI_FORMAT kFormat = DXGI_FORMAT_R32G32B32A32_FLOAT;
constexpr auto kViews = D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV;
constexpr auto kSamplers = D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER;
constexpr auto kDrawable = D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET;
constexpr auto kDrawn = D3D12_RESOURCE_STATE_RENDER_TARGET;
constexpr auto kRead = D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE;
constexpr UINT kConstantsSlot = 4;  // After t0 to t3 in the table.
constexpr UINT kSamplerCount = D3D12_MAX_SHADER_VISIBLE_SAMPLER_HEAP_SIZE;

constexpr char kVertexShader[] = R"hlsl(
#define ROOT "RootFlags(ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT)," \
  "DescriptorTable(SRV(t0, numDescriptors = 4, flags = DESCRIPTORS_VOLATILE | DATA_VOLATILE)," \
  "                CBV(b0, flags = DESCRIPTORS_VOLATILE | DATA_VOLATILE))," \
  "DescriptorTable(Sampler(s0, flags = DESCRIPTORS_VOLATILE))"
[RootSignature(ROOT)]
void main(uint id : SV_VertexID, float4 given : VALUE, out float4 position : SV_Position,
          nointerpolation out float4 value : VALUE) {
  position = float4(id == 1 ? 3 : -1, id == 2 ? -3 : 1, 0.5, 1);
  value = given;
}
)hlsl";

/// What the textures hold: each texel says where it is.
Texel texel(UINT mip, UINT slice = 0, UINT x = 0, UINT y = 0, UINT z = 0) {
  return {static_cast<float>(x + 10 * y + 100 * z), static_cast<float>(slice), static_cast<float>(mip),
          kMark};
}

Texel all(float value) { return {value, value, value, value}; }

View viewOf(D3D12_SRV_DIMENSION dimension, DXGI_FORMAT format = kFormat) {
  return {format, dimension, D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING};
}

View view2D(UINT firstMip = 0, UINT mipCount = kRest, float clamp = 0) {
  View view = viewOf(D3D12_SRV_DIMENSION_TEXTURE2D);
  view.Texture2D = {firstMip, mipCount, 0, clamp};
  return view;
}

class Views : public Direct3D12Test {
 protected:
  void SetUp() override {
    check(device->CreateRootSignature(0, vs->GetBufferPointer(), vs->GetBufferSize(), IID_PPV_ARGS(&root)));
    views = makeHeap(kViews, 8, true);
    samplers = makeHeap(kSamplers, kSamplerCount, true);
    rtv = at(makeHeap(D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 1), 0);
    target = makeTarget();
    writeSampler(at(samplers, 0), D3D12_TEXTURE_ADDRESS_MODE_CLAMP);
    vertices = {upload({all(1)})->GetGPUVirtualAddress(), sizeof(Texel), 0};
  }

  /// Also makes `rtv` a view of it.
  ID3D12Resource* makeTarget(UINT samples = 1, UINT16 slices = 1) {
    auto* made = create(Shape::Tex2D(kFormat, kWidth, 1, slices, 1, samples, 0, kDrawable), kDrawn);
    device->CreateRenderTargetView(made, nullptr, rtv);
    return made;
  }

  ID3D12Resource* upload(const std::vector<Texel>& texels,
                         UINT64 bytes = D3D12_CONSTANT_BUFFER_DATA_PLACEMENT_ALIGNMENT) {
    return Direct3D12Test::upload(texels, bytes);
  }

  /// A texture that holds texel() throughout.
  ID3D12Resource* makeTexture(const Shape& shape = Shape::Tex2D(kFormat, 8, 8, 1, 4)) {
    auto* texture = create(shape, D3D12_RESOURCE_STATE_COPY_DEST);
    for (UINT index = 0; index < UINT{shape.MipLevels} * shape.ArraySize(); ++index) {
      const UINT mip = index % shape.MipLevels;
      const UINT width = std::max(static_cast<UINT>(shape.Width) >> mip, 1U);
      const UINT height = std::max(shape.Height >> mip, 1U);
      const UINT depth = std::max(UINT{shape.Depth()} >> mip, 1U);
      std::vector<Texel> texels(size_t{width} * height * depth);
      for (UINT i = 0; i < texels.size(); ++i)
        texels[i] = texel(mip, index / shape.MipLevels, i % width, i / width % height, i / width / height);
      const auto pitch = static_cast<LONG_PTR>(width * sizeof(Texel));
      const D3D12_SUBRESOURCE_DATA data = {texels.data(), pitch, pitch * height};
      auto* staging = upload({}, GetRequiredIntermediateSize(texture, index, 1));
      EXPECT_NE(UpdateSubresources(list.commands.Get(), texture, staging, 0, index, 1, &data), 0U);
    }
    transition(texture, D3D12_RESOURCE_STATE_COPY_DEST, kRead);
    return texture;
  }

  void describe(ID3D12Resource* resource, const View& view) {
    device->CreateShaderResourceView(resource, &view, at(views, 0));
  }

  void writeSampler(D3D12_CPU_DESCRIPTOR_HANDLE handle, D3D12_TEXTURE_ADDRESS_MODE mode) {
    const D3D12_SAMPLER_DESC desc = {.Filter = D3D12_FILTER_MIN_MAG_POINT_MIP_LINEAR,
                                     .AddressU = mode,
                                     .AddressV = mode,
                                     .AddressW = mode,
                                     .BorderColor = {1, 2, 3, 4},
                                     .MaxLOD = D3D12_FLOAT32_MAX};
    device->CreateSampler(&desc, handle);
  }

  /// Binds all that a draw needs, with a pixel shader whose `body` sees `declaration`, s, c and its column,
  /// x.
  void bind(const std::string& declaration, const std::string& body, UINT samples = 1,
            UINT sampleMask = ~0U) {
    const auto ps = compile(declaration + " : register(t0); SamplerState s : register(s0);" +
                                "cbuffer Constants : register(b0) { float4 c; };"
                                "float4 main(float4 p : SV_Position, nointerpolation float4 value : VALUE)"
                                ": SV_Target { uint x = p.x;" +
                                body + "}",
                            "main", "ps_5_1");
    const D3D12_INPUT_ELEMENT_DESC element = {"VALUE", 0, kFormat};
    auto desc = describePipeline(vs.Get(), ps.Get(), kFormat);
    desc.pRootSignature = root.Get();
    desc.SampleMask = sampleMask;
    desc.InputLayout = {&element, 1};
    desc.SampleDesc.Count = samples;
    ComPtr<ID3D12PipelineState> state;
    check(device->CreateGraphicsPipelineState(&desc, IID_PPV_ARGS(&state)));
    const D3D12_VIEWPORT viewport = {0, 0, kWidth, 1, 0, 1};
    const D3D12_RECT scissor = {0, 0, kWidth, 1};
    ID3D12DescriptorHeap* heaps[] = {views, samplers};
    list->SetPipelineState(keep(state));
    list->SetGraphicsRootSignature(root.Get());
    list->SetDescriptorHeaps(2, heaps);
    list->SetGraphicsRootDescriptorTable(0, views->GetGPUDescriptorHandleForHeapStart());
    list->SetGraphicsRootDescriptorTable(
        1, CD3DX12_GPU_DESCRIPTOR_HANDLE(samplers->GetGPUDescriptorHandleForHeapStart(), samplerSlot,
                                         device->GetDescriptorHandleIncrementSize(kSamplers)));
    list->RSSetViewports(1, &viewport);
    list->RSSetScissorRects(1, &scissor);
    list->OMSetRenderTargets(1, &rtv, FALSE, nullptr);
    list->IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    list->IASetVertexBuffers(0, 1, &vertices);
  }

  /// Submits the list, and gives the buffer that will receive the target's pixels.
  ID3D12Resource* submit() {
    auto* buffer = readBack(target, kDrawn);
    // So that a draw that is dropped cannot pass for one that gives zeros, or the last draw's pixels.
    device->CreateRenderTargetView(target, nullptr, rtv);
    list->ClearRenderTargetView(rtv, all(-1).data(), 0, nullptr);
    execute();
    return buffer;
  }

  Row run(const std::string& declaration, const std::string& body) {
    device->CreateRenderTargetView(target, nullptr, rtv);
    bind(declaration, body);
    list->DrawInstanced(3, 1, 0, 0);
    return await<Row>(submit());
  }

  Row read(const std::string& type, const std::string& expression) {
    return run(type + " t", "return " + expression + ";");
  }

  /// Draws i + 1 into each sample i of the multisampled target that `rtv` names.
  void numberSamples(UINT samples) {
    for (UINT i = 0; i < samples; ++i) {
      vertices.BufferLocation = upload({all(static_cast<float>(i + 1))})->GetGPUVirtualAddress();
      bind("Texture2D t", "return value;", samples, 1U << i);
      list->DrawInstanced(3, 1, 0, 0);
    }
  }

  ComPtr<ID3DBlob> vs = compile(kVertexShader, "main", "vs_5_1");
  ComPtr<ID3D12RootSignature> root;
  ID3D12DescriptorHeap* views = nullptr;
  ID3D12DescriptorHeap* samplers = nullptr;
  ID3D12Resource* target = nullptr;
  D3D12_CPU_DESCRIPTOR_HANDLE rtv = {};
  D3D12_VERTEX_BUFFER_VIEW vertices = {};
  INT samplerSlot = 0;
};

TEST_P(Views, BuffersAreTypedStructuredOrRaw) {
  auto* buffer = upload({all(1), all(2), all(3), all(4), all(5), all(6)});
  const auto expected = ElementsAre(all(3), all(4), all(5), all(0));
  View view = viewOf(D3D12_SRV_DIMENSION_BUFFER);
  view.Buffer = {2, 3};
  describe(buffer, view);
  EXPECT_THAT(read("Buffer<float4>", "t[x]"), expected);
  view.Format = DXGI_FORMAT_UNKNOWN;
  view.Buffer = {2, 3, sizeof(Texel)};
  describe(buffer, view);
  EXPECT_THAT(read("StructuredBuffer<float4>", "t[x]"), expected);
  view.Format = DXGI_FORMAT_R32_TYPELESS;
  view.Buffer = {8, 12, 0, D3D12_BUFFER_SRV_FLAG_RAW};
  describe(buffer, view);
  EXPECT_THAT(read("ByteAddressBuffer", "asfloat(t.Load4(16 * x))"), expected);
}

TEST_P(Views, LinesAndTheirArraysStartAtTheViewsLevelAndSlice) {
  auto* texture = makeTexture(Shape::Tex1D(kFormat, 8, 5, 2));
  View view = viewOf(D3D12_SRV_DIMENSION_TEXTURE1D);
  view.Texture1D = {1, 1};
  describe(texture, view);
  EXPECT_EQ(read("Texture1D", "t.Sample(s, p.x / 4)")[3], texel(1, 0, 3));
  view = viewOf(D3D12_SRV_DIMENSION_TEXTURE1DARRAY);
  view.Texture1DArray = {1, kRest, 2, 2};
  describe(texture, view);
  EXPECT_THAT(read("Texture1DArray", "t.Sample(s, float2(0.3, x))"),
              ElementsAre(texel(1, 2, 1), texel(1, 3, 1), texel(1, 3, 1), texel(1, 3, 1)));
}

TEST_P(Views, ArraysAndVolumesStartAtTheViewsLevelAndSlice) {
  View view = viewOf(D3D12_SRV_DIMENSION_TEXTURE2DARRAY);
  view.Texture2DArray = {1, 1, 2, kRest};
  describe(makeTexture(Shape::Tex2D(kFormat, 8, 8, 5, 2)), view);
  EXPECT_THAT(read("Texture2DArray", "t.Load(int4(1, 2, x, 0))"),
              ElementsAre(texel(1, 2, 1, 2), texel(1, 3, 1, 2), texel(1, 4, 1, 2), all(0)));
  view = viewOf(D3D12_SRV_DIMENSION_TEXTURE3D);
  view.Texture3D = {1, kRest};
  describe(makeTexture(Shape::Tex3D(kFormat, 8, 8, 8, 3)), view);
  EXPECT_EQ(read("Texture3D", "t.Sample(s, float3(0.3, 0.6, p.x / 4))")[3], texel(1, 0, 1, 2, 3));
}

TEST_P(Views, CubesAreSixSlicesFromTheViewsFirstFace) {
  auto* texture = makeTexture(Shape::Tex2D(kFormat, 2, 2, 14, 2));
  const std::string direction = "float3(x == 0, -float(x == 1), float(x == 2) - float(x == 3))";
  View view = viewOf(D3D12_SRV_DIMENSION_TEXTURECUBE);
  view.TextureCube = {1, 1};
  describe(texture, view);
  EXPECT_THAT(read("TextureCube", "t.Sample(s, " + direction + ")"),
              ElementsAre(texel(1, 0), texel(1, 3), texel(1, 4), texel(1, 5)));
  view = viewOf(D3D12_SRV_DIMENSION_TEXTURECUBEARRAY);
  view.TextureCubeArray = {1, 1, 2, 2};
  describe(texture, view);
  EXPECT_THAT(read("TextureCubeArray", "t.Sample(s, float4(" + direction + ", x))"),
              ElementsAre(texel(1, 2), texel(1, 11), texel(1, 12), texel(1, 13)));
}

TEST_P(Views, LevelsAreCountedFromTheMostDetailedMip) {
  describe(makeTexture(), view2D(1, 2));
  EXPECT_THAT(read("Texture2D", "t.SampleLevel(s, 0, x)"),
              ElementsAre(texel(1), texel(2), texel(2), texel(2)));
  EXPECT_THAT(read("Texture2D", "t.Load(int3(0, 0, x))"), ElementsAre(texel(1), texel(2), all(0), all(0)));
  EXPECT_THAT(run("Texture2D t", "float4 size = 0; t.GetDimensions(0, size.x, size.y, size.z); return size;"),
              Each(Texel{4, 4, 2, 0}));
}

TEST_P(Views, TheLodClampIsCountedFromTheResourcesFirstLevel) {  // §5.8.6
  if (onOldLavapipe()) GTEST_SKIP() << "This lavapipe lacks VK_EXT_image_view_min_lod.";
  auto* texture = makeTexture();
  describe(texture, view2D(1, kRest, 2.5F));
  EXPECT_THAT(read("Texture2D", "t.SampleLevel(s, 0, x).z"),
              ElementsAre(all(2.5F), all(2.5F), all(3), all(3)));
  EXPECT_THAT(read("Texture2D", "t.Sample(s, 0).z"), Each(all(2.5F)));
  EXPECT_THAT(read("Texture2D", "t.Load(int3(0, 0, x))"), ElementsAre(all(0), texel(2), texel(3), all(0)));
  describe(texture, view2D(0, 2, 3));
  EXPECT_THAT(read("Texture2D", "t.Sample(s, 0)"), Each(all(0)));
}

TEST_P(Views, TheMappingPicksComponentsAndConstants) {
  View view = view2D(1);
  view.Shader4ComponentMapping = D3D12_ENCODE_SHADER_4_COMPONENT_MAPPING(
      3, D3D12_SHADER_COMPONENT_MAPPING_FORCE_VALUE_1, D3D12_SHADER_COMPONENT_MAPPING_FORCE_VALUE_0, 0);
  describe(makeTexture(), view);
  EXPECT_EQ(read("Texture2D", "t[uint2(x, 2)]")[3], (Texel{kMark, 1, 0, 23}));
  EXPECT_EQ(read("Texture2D", "t.Sample(s, float2(p.x / 4, 0.6))")[3], (Texel{kMark, 1, 0, 23}));
  EXPECT_THAT(read("Texture2D", "t.GatherAlpha(s, 0.5)"), Each(Texel{21, 22, 12, 11}));
  EXPECT_THAT(read("Texture2D", "t.GatherGreen(s, 0.5)"), Each(all(1)));
  view.ViewDimension = D3D12_SRV_DIMENSION_BUFFER;
  view.Buffer = {0, 1};
  describe(upload({{5, 6, 7, 8}}), view);
  EXPECT_THAT(read("Buffer<float4>", "t[0]"), Each(Texel{8, 1, 0, 5}));
}

TEST_P(Views, PlaneSliceChoosesDepthOrStencil) {
  auto* depth = create(Shape::Tex2D(DXGI_FORMAT_R32G8X24_TYPELESS, kWidth, 1, 1, 1, 1, 0,
                                    D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL),
                       D3D12_RESOURCE_STATE_DEPTH_WRITE);
  const auto dsv = at(makeHeap(D3D12_DESCRIPTOR_HEAP_TYPE_DSV, 1), 0);
  const D3D12_DEPTH_STENCIL_VIEW_DESC desc = {DXGI_FORMAT_D32_FLOAT_S8X24_UINT,
                                              D3D12_DSV_DIMENSION_TEXTURE2D};
  device->CreateDepthStencilView(depth, &desc, dsv);
  list->ClearDepthStencilView(dsv, D3D12_CLEAR_FLAG_DEPTH | D3D12_CLEAR_FLAG_STENCIL, 0.25F, 77, 0, nullptr);
  transition(depth, D3D12_RESOURCE_STATE_DEPTH_WRITE, kRead);
  View view = view2D();
  view.Format = DXGI_FORMAT_R32_FLOAT_X8X24_TYPELESS;
  describe(depth, view);
  EXPECT_THAT(read("Texture2D", "t[uint2(x, 0)].r"), Each(all(0.25F)));
  view.Format = DXGI_FORMAT_X32_TYPELESS_G8X24_UINT;
  EXPECT_THAT(printedBy([&] { describe(depth, view); }), HasSubstr("PlaneSlice is 0"));
  view.Texture2D.PlaneSlice = 1;
  view.Shader4ComponentMapping = D3D12_ENCODE_SHADER_4_COMPONENT_MAPPING(
      1, 1, D3D12_SHADER_COMPONENT_MAPPING_FORCE_VALUE_0, D3D12_SHADER_COMPONENT_MAPPING_FORCE_VALUE_1);
  describe(depth, view);
  EXPECT_THAT(read("Texture2D<uint4>", "t[uint2(x, 0)]"), Each(Texel{77, 77, 0, 1}));
}

TEST_P(Views, NullDescriptorsReadAsZeros) {
  describe(makeTexture(), view2D());
  describe(nullptr, view2D());
  device->CreateConstantBufferView(nullptr, at(views, kConstantsSlot));
  EXPECT_THAT(read("Texture2D", "t.Sample(s, 0) + t[uint2(0, 0)] + c + 5"), Each(all(5)));
  EXPECT_THAT(run("Texture2D t", "float4 size = 5; t.GetDimensions(0, size.x, size.y, size.z); return size;"),
              Each(Texel{0, 0, 0, 5}));
}

TEST_P(Views, RayTracingAndDeniedResourcesAreRefused) {
  const View rays = viewOf(D3D12_SRV_DIMENSION_RAYTRACING_ACCELERATION_STRUCTURE, DXGI_FORMAT_UNKNOWN);
  EXPECT_THAT(printedBy([&] { describe(nullptr, rays); }), HasSubstr("ray tracing"));
  auto* depth =
      create(Shape::Tex2D(DXGI_FORMAT_R32_TYPELESS, kWidth, 1, 1, 1, 1, 0,
                          D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL | D3D12_RESOURCE_FLAG_DENY_SHADER_RESOURCE),
             D3D12_RESOURCE_STATE_DEPTH_WRITE);
  View view = view2D();
  describe(makeTexture(), view);
  view.Format = DXGI_FORMAT_R32_FLOAT;
  EXPECT_THAT(printedBy([&] { describe(depth, view); }), HasSubstr("DENY_SHADER_RESOURCE"));
  EXPECT_THAT(read("Texture2D", "t[uint2(x, 0)] + 5"), Each(all(5)));
}

TEST_P(Views, UnorderedViewsNeedOnlyTheResourcesFlag) {
  constexpr auto kFlag = D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS;
  const auto unordered = [&](const Shape& shape, const D3D12_UNORDERED_ACCESS_VIEW_DESC* desc = nullptr) {
    auto* resource = create(shape, D3D12_RESOURCE_STATE_COMMON);
    return printedBy([&] { device->CreateUnorderedAccessView(resource, nullptr, desc, at(views, 0)); });
  };
  D3D12_UNORDERED_ACCESS_VIEW_DESC structured = {DXGI_FORMAT_UNKNOWN, D3D12_UAV_DIMENSION_BUFFER};
  structured.Buffer = {1, 3, sizeof(Texel)};
  EXPECT_EQ(unordered(Shape::Buffer(sizeof(Row), kFlag), &structured), "");
  EXPECT_EQ(unordered(Shape::Tex1D(kFormat, 4, 2, 1, kFlag)), "");
  EXPECT_EQ(unordered(Shape::Tex2D(kFormat, 4, 4, 1, 1, 1, 0, kFlag)), "");
  EXPECT_EQ(unordered(Shape::Tex3D(kFormat, 4, 4, 4, 1, kFlag)), "");
  EXPECT_THAT(unordered(Shape::Tex2D(kFormat, 4, 4)), HasSubstr("ALLOW_UNORDERED_ACCESS"));
}

TEST_P(Views, CopiedRangesNeedNotLineUp) {
  auto* texture = makeTexture();
  auto* staging = makeHeap(kViews, 4);
  for (UINT mip = 0; mip < 4; ++mip) {
    const View view = view2D(mip);
    device->CreateShaderResourceView(texture, &view, at(staging, mip));
  }
  const D3D12_CPU_DESCRIPTOR_HANDLE to[] = {at(views, 2), at(views, 0)};
  const D3D12_CPU_DESCRIPTOR_HANDLE from[] = {at(staging, 1), at(staging, 2), at(staging, 0)};
  const UINT toSizes[] = {2, 2};
  const UINT fromSizes[] = {3, 0, 1};
  device->CopyDescriptors(2, to, toSizes, 3, from, fromSizes, kViews);
  device->CreateShaderResourceView(texture, nullptr, at(staging, 1));
  EXPECT_THAT(
      run("Texture2D t[4]", "return float4(t[0].Load(0).z, t[1].Load(0).z, t[2].Load(0).z, t[3].Load(0).z);"),
      Each(Texel{3, 0, 1, 2}));
}

TEST_P(Views, SamplersComeFromAnywhereInTheirHeap) {
  describe(makeTexture(), view2D(1, 1));
  auto* staging = makeHeap(kSamplers, 3);
  writeSampler(at(staging, 0), D3D12_TEXTURE_ADDRESS_MODE_WRAP);
  writeSampler(at(staging, 1), D3D12_TEXTURE_ADDRESS_MODE_MIRROR);
  writeSampler(at(staging, 2), D3D12_TEXTURE_ADDRESS_MODE_BORDER);
  device->CopyDescriptorsSimple(3, at(samplers, kSamplerCount - 3), at(staging, 0), kSamplers);
  samplerSlot = kSamplerCount - 3;
  for (const Texel& expected : {texel(1, 0, 1), texel(1, 0, 2), Texel{1, 2, 3, 4}}) {
    EXPECT_THAT(read("Texture2D", "t.Sample(s, float2(1.3, 0.1))"), Each(expected));
    ++samplerSlot;
  }
}

TEST_P(Views, DescriptorsAndMemoryAreReadWhenTheListRuns) {
  auto* texture = makeTexture();
  auto* memory = upload({all(0), all(0)});
  describe(texture, view2D());
  const D3D12_CONSTANT_BUFFER_VIEW_DESC constants = {memory->GetGPUVirtualAddress(), 256};
  vertices.BufferLocation = constants.BufferLocation + sizeof(Texel);
  bind("Texture2D t", "return float4(t.Sample(s, float2(1.3, 0.1)).xz, c.x, value.x);");
  list->DrawInstanced(3, 1, 0, 0);
  auto* gate = makeFence();
  check(queue->Wait(gate, 1));
  auto* pixels = submit();
  describe(texture, view2D(1));
  writeSampler(at(samplers, 0), D3D12_TEXTURE_ADDRESS_MODE_MIRROR);
  device->CreateConstantBufferView(&constants, at(views, kConstantsSlot));
  map<Texel>(memory)[0] = all(30);
  map<Texel>(memory)[1] = all(40);
  check(gate->Signal(1));
  EXPECT_THAT(await<Row>(pixels), Each(Texel{2, 1, 30, 40}));
}

TEST_P(Views, TargetAndVertexViewsAreCopiedWhenRecorded) {
  auto* first = makeTarget();
  bind("Texture2D t", "return value;");
  auto* second = makeTarget();
  vertices.BufferLocation = upload({all(2)})->GetGPUVirtualAddress();
  list->DrawInstanced(3, 1, 0, 0);
  transition(first, kDrawn, kRead);
  transition(second, kDrawn, kRead);
  device->CreateShaderResourceView(first, nullptr, at(views, 0));
  device->CreateShaderResourceView(second, nullptr, at(views, 1));
  EXPECT_THAT(run("Texture2D t[2]", "return float4(t[0][uint2(x, 0)].xy, t[1][uint2(x, 0)].x, value.x);"),
              Each(Texel{1, 1, 0, 2}));
}

TEST_P(Views, SamplesAreLoadedSinglyAndResolvedToTheirMean) {
  for (const UINT samples : {2U, 4U, 8U}) {
    SCOPED_TRACE(samples);
    D3D12_FEATURE_DATA_MULTISAMPLE_QUALITY_LEVELS levels = {kFormat, samples};
    check(device->CheckFeatureSupport(D3D12_FEATURE_MULTISAMPLE_QUALITY_LEVELS, &levels, sizeof levels));
    // §19.2.5 asks for no other count with texels of 128 bits.
    if (GetParam() == Adapter::Gpu && samples != 4 && levels.NumQualityLevels == 0) continue;
    auto* texture = makeTarget(samples);
    numberSamples(samples);
    transition(texture, kDrawn, kRead | D3D12_RESOURCE_STATE_RESOLVE_SOURCE);
    describe(texture, viewOf(D3D12_SRV_DIMENSION_TEXTURE2DMS));
    const auto count = static_cast<float>(samples);
    EXPECT_THAT(run("Texture2DMS<float4> t",
                    "uint w, h, n; t.GetDimensions(w, h, n);"
                    "return float4(t.Load(int2(x, 0), 0).x, t.Load(int2(x, 0), n - 1).x, w, n);"),
                Each(Texel{1, count, kWidth, count}));
    transition(target, kDrawn, D3D12_RESOURCE_STATE_RESOLVE_DEST);
    list->ResolveSubresource(target, 0, texture, 0, kFormat);
    transition(target, D3D12_RESOURCE_STATE_RESOLVE_DEST, kDrawn);
    EXPECT_THAT(await<Row>(submit()), Each(all((count + 1) / 2)));
  }
}

TEST_P(Views, MultisampledArraysStartAtTheViewsSlice) {
  auto* texture = makeTarget(4, 3);
  D3D12_RENDER_TARGET_VIEW_DESC last = {kFormat, D3D12_RTV_DIMENSION_TEXTURE2DMSARRAY};
  last.Texture2DMSArray = {2, 1};
  device->CreateRenderTargetView(texture, &last, rtv);
  numberSamples(4);
  transition(texture, kDrawn, kRead);
  View view = viewOf(D3D12_SRV_DIMENSION_TEXTURE2DMSARRAY);
  view.Texture2DMSArray = {1, 2};
  describe(texture, view);
  EXPECT_THAT(read("Texture2DMSArray<float4>", "t.Load(int3(x, 0, x > 0), x)"),
              ElementsAre(all(0), all(2), all(3), all(4)));
}

WEFT_ON_BOTH_ADAPTERS(Views);

}  // namespace
}  // namespace weft::test
