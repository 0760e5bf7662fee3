// Draws a scene through Direct3D 12.
#include <cstddef>
#include <cstring>

#include "common/canvas12.h"
#include "renderer.h"

namespace weft::bench {
namespace {

using sample::check;
using sample::ComPtr;
using sample::Vertex;

enum RootParameter : UINT { kFrameConstants, kDrawConstants, kMaterial, kRootParameterCount };
constexpr UINT kMaterialSlots = 3;
constexpr size_t kConstantsStride = D3D12_CONSTANT_BUFFER_DATA_PLACEMENT_ALIGNMENT;
static_assert(sizeof(FrameConstants) <= kConstantsStride);

D3D12_FILTER filterOf(Filter filter) {
  if (filter == Filter::Anisotropic) return D3D12_FILTER_ANISOTROPIC;
  return filter == Filter::Trilinear ? D3D12_FILTER_MIN_MAG_MIP_LINEAR
                                     : D3D12_FILTER_MIN_MAG_LINEAR_MIP_POINT;
}

class Direct3D12Renderer final : public Renderer {
 public:
  explicit Direct3D12Renderer(const Scene& scene) : scene_(scene), canvas_(kWidth, kHeight) {
    createRootSignature();
    createPipeline();
    if (scene.compositing == Compositing::DepthTest) createDepthBuffer();
    for (const sample::Mesh& mesh : scene.meshes) upload(mesh);
    for (const Texture& texture : scene.textures) upload(texture);
    createMaterials();
    constants_ = createBuffer(D3D12_HEAP_TYPE_UPLOAD, (1 + scene.draws.size()) * kConstantsStride,
                              D3D12_RESOURCE_STATE_GENERIC_READ);
    check(constants_->Map(0, nullptr, reinterpret_cast<void**>(&mappedConstants_)), "Map");
    onePixel_ = createBuffer(D3D12_HEAP_TYPE_READBACK, D3D12_TEXTURE_DATA_PITCH_ALIGNMENT,
                             D3D12_RESOURCE_STATE_COPY_DEST);
    canvas_.flush();
  }

  void drawFrame() override {
    ID3D12GraphicsCommandList* list = canvas_.list.Get();
    beginFrame();
    const Draw* previous = nullptr;
    size_t slot = 0;
    list->SetGraphicsRootConstantBufferView(kFrameConstants, write(slot++, scene_.constants));
    for (const Draw& draw : scene_.draws) {
      if (!previous || draw.mesh != previous->mesh) {
        list->IASetVertexBuffers(0, 1, &meshes_[draw.mesh].vertices);
        list->IASetIndexBuffer(&meshes_[draw.mesh].indices);
      }
      if (!previous || draw.material != previous->material) {
        list->SetGraphicsRootDescriptorTable(
            kMaterial, CD3DX12_GPU_DESCRIPTOR_HANDLE(materials_->GetGPUDescriptorHandleForHeapStart(),
                                                     draw.material * kMaterialSlots, descriptorSize_));
      }
      list->SetGraphicsRootConstantBufferView(kDrawConstants, write(slot++, draw.constants));
      list->DrawIndexedInstanced(scene_.meshes[draw.mesh].indices.size(), 1, 0, 0, 0);
      previous = &draw;
    }
    copyFirstPixel();
    canvas_.flush();
  }

  sample::Image readPicture() override { return canvas_.finish(); }

 private:
  struct MeshViews {
    D3D12_VERTEX_BUFFER_VIEW vertices;
    D3D12_INDEX_BUFFER_VIEW indices;
  };

  ComPtr<ID3D12Resource> createBuffer(D3D12_HEAP_TYPE heap, size_t size, D3D12_RESOURCE_STATES state) const {
    return canvas_.createResource(heap, CD3DX12_RESOURCE_DESC::Buffer(size), state);
  }

  void createRootSignature() {
    const CD3DX12_DESCRIPTOR_RANGE maps(D3D12_DESCRIPTOR_RANGE_TYPE_SRV, kMaterialSlots, 0);
    CD3DX12_ROOT_PARAMETER parameters[kRootParameterCount];
    parameters[kFrameConstants].InitAsConstantBufferView(0);
    parameters[kDrawConstants].InitAsConstantBufferView(1);
    parameters[kMaterial].InitAsDescriptorTable(1, &maps, D3D12_SHADER_VISIBILITY_PIXEL);
    CD3DX12_STATIC_SAMPLER_DESC sampler(0, filterOf(scene_.filter));
    sampler.MaxAnisotropy = kMaxAnisotropy;
    signature_ = canvas_.createRootSignature(
        CD3DX12_ROOT_SIGNATURE_DESC(kRootParameterCount, parameters, 1, &sampler,
                                    D3D12_ROOT_SIGNATURE_FLAG_ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT));
  }

  void createPipeline() {
    const D3D12_INPUT_ELEMENT_DESC elements[] = {
        {"POSITION", 0, DXGI_FORMAT_R32G32B32_FLOAT, 0, offsetof(Vertex, position)},
        {"NORMAL", 0, DXGI_FORMAT_R32G32B32_FLOAT, 0, offsetof(Vertex, normal)},
        {"TEXCOORD", 0, DXGI_FORMAT_R32G32_FLOAT, 0, offsetof(Vertex, uv)},
    };
    auto desc = canvas_.describePipeline(signature_.Get(), WEFT_SHADER_DIR "/" + scene_.shader + ".hlsl");
    desc.InputLayout = {elements, std::size(elements)};
    desc.RasterizerState.FrontCounterClockwise = TRUE;
    if (scene_.compositing == Compositing::DepthTest) {
      desc.DepthStencilState = CD3DX12_DEPTH_STENCIL_DESC(D3D12_DEFAULT);
      desc.DSVFormat = DXGI_FORMAT_D32_FLOAT;
    } else {
      D3D12_RENDER_TARGET_BLEND_DESC& blend = desc.BlendState.RenderTarget[0];
      blend.BlendEnable = TRUE;
      blend.SrcBlend = blend.SrcBlendAlpha = D3D12_BLEND_SRC_ALPHA;
      blend.DestBlend = blend.DestBlendAlpha = D3D12_BLEND_INV_SRC_ALPHA;
    }
    pipeline_ = canvas_.createPipeline(desc);
  }

  void createDepthBuffer() {
    auto desc = CD3DX12_RESOURCE_DESC::Tex2D(DXGI_FORMAT_D32_FLOAT, kWidth, kHeight, 1, 1);
    desc.Flags = D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL;
    depth_ = canvas_.createResource(D3D12_HEAP_TYPE_DEFAULT, desc, D3D12_RESOURCE_STATE_DEPTH_WRITE);
    depthHeap_ = canvas_.createHeap(D3D12_DESCRIPTOR_HEAP_TYPE_DSV, 1);
    depthView_ = depthHeap_->GetCPUDescriptorHandleForHeapStart();
    canvas_.device->CreateDepthStencilView(depth_.Get(), nullptr, depthView_);
  }

  void upload(const sample::Mesh& mesh) {
    const auto address = [this](const void* data, UINT size) {
      return buffers_.emplace_back(canvas_.createBuffer(data, size))->GetGPUVirtualAddress();
    };
    const UINT vertexBytes = mesh.vertices.size() * sizeof(Vertex);
    const UINT indexBytes = mesh.indices.size() * sizeof(uint32_t);
    meshes_.push_back({{address(mesh.vertices.data(), vertexBytes), vertexBytes, sizeof(Vertex)},
                       {address(mesh.indices.data(), indexBytes), indexBytes, DXGI_FORMAT_R32_UINT}});
  }

  void upload(const Texture& texture) {
    const DXGI_FORMAT format =
        texture.format == TextureFormat::Bc1 ? DXGI_FORMAT_BC1_UNORM : DXGI_FORMAT_R8G8B8A8_UNORM;
    const auto desc = CD3DX12_RESOURCE_DESC::Tex2D(format, texture.levels[0].width, texture.levels[0].height,
                                                   1, texture.levels.size());
    std::vector<D3D12_SUBRESOURCE_DATA> levels;
    levels.reserve(texture.levels.size());
    for (const MipLevel& level : texture.levels) levels.push_back({level.bytes.data(), level.rowPitch});
    textures_.push_back(
        canvas_.createResource(D3D12_HEAP_TYPE_DEFAULT, desc, D3D12_RESOURCE_STATE_COPY_DEST));
    canvas_.upload(textures_.back().Get(), levels);
  }

  /// A material with fewer maps than the table has slots repeats them.
  void createMaterials() {
    constexpr auto kType = D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV;
    materials_ = canvas_.createHeap(kType, scene_.materials.size() * kMaterialSlots);
    descriptorSize_ = canvas_.device->GetDescriptorHandleIncrementSize(kType);
    CD3DX12_CPU_DESCRIPTOR_HANDLE handle(materials_->GetCPUDescriptorHandleForHeapStart());
    for (const Material& material : scene_.materials) {
      for (UINT slot = 0; slot < kMaterialSlots; ++slot, handle.Offset(1, descriptorSize_)) {
        canvas_.device->CreateShaderResourceView(textures_[material[slot % material.size()]].Get(), nullptr,
                                                 handle);
      }
    }
  }

  void beginFrame() {
    ID3D12GraphicsCommandList* list = canvas_.list.Get();
    canvas_.selectAll(depth_ ? &depthView_ : nullptr);
    canvas_.clear(&scene_.clearColor.r);
    if (depth_) list->ClearDepthStencilView(depthView_, D3D12_CLEAR_FLAG_DEPTH, 1, 0, 0, nullptr);
    list->SetPipelineState(pipeline_.Get());
    list->SetGraphicsRootSignature(signature_.Get());
    list->SetDescriptorHeaps(1, materials_.GetAddressOf());
    list->IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
  }

  void copyFirstPixel() {
    const D3D12_PLACED_SUBRESOURCE_FOOTPRINT footprint = {
        0, {sample::kColorFormat, 1, 1, 1, D3D12_TEXTURE_DATA_PITCH_ALIGNMENT}};
    const CD3DX12_TEXTURE_COPY_LOCATION destination(onePixel_.Get(), footprint);
    const CD3DX12_TEXTURE_COPY_LOCATION source(canvas_.target(), 0);
    const CD3DX12_BOX firstPixel(0, 0, 1, 1);
    canvas_.transition(canvas_.target(), D3D12_RESOURCE_STATE_RENDER_TARGET,
                       D3D12_RESOURCE_STATE_COPY_SOURCE);
    canvas_.list->CopyTextureRegion(&destination, 0, 0, 0, &source, &firstPixel);
    canvas_.transition(canvas_.target(), D3D12_RESOURCE_STATE_COPY_SOURCE,
                       D3D12_RESOURCE_STATE_RENDER_TARGET);
  }

  template <typename Constants>
  D3D12_GPU_VIRTUAL_ADDRESS write(size_t slot, const Constants& constants) {
    std::memcpy(mappedConstants_ + slot * kConstantsStride, &constants, sizeof constants);
    return constants_->GetGPUVirtualAddress() + slot * kConstantsStride;
  }

  const Scene& scene_;
  sample::Canvas12 canvas_;
  ComPtr<ID3D12RootSignature> signature_;
  ComPtr<ID3D12PipelineState> pipeline_;
  ComPtr<ID3D12Resource> depth_;
  ComPtr<ID3D12DescriptorHeap> depthHeap_;
  D3D12_CPU_DESCRIPTOR_HANDLE depthView_ = {};
  std::vector<ComPtr<ID3D12Resource>> buffers_;
  std::vector<MeshViews> meshes_;
  std::vector<ComPtr<ID3D12Resource>> textures_;
  ComPtr<ID3D12DescriptorHeap> materials_;
  UINT descriptorSize_ = 0;
  ComPtr<ID3D12Resource> constants_;
  std::byte* mappedConstants_ = nullptr;
  ComPtr<ID3D12Resource> onePixel_;
};

}  // namespace

std::unique_ptr<Renderer> makeDirect3D12Renderer(const Scene& scene) {
  return std::make_unique<Direct3D12Renderer>(scene);
}

}  // namespace weft::bench
