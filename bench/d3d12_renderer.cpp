// Draws a scene through Direct3D 12.
#include <cstddef>
#include <cstring>
#include <map>
#include <tuple>

#include "common/canvas12.h"
#include "direct3d_scene.h"
#include "renderer.h"

namespace weft::bench {
namespace {

using sample::check;
using sample::ComPtr;
using sample::Vertex;

enum RootParameter : UINT { kFrameConstants, kDrawConstants, kMaterial, kUnordered, kRootParameterCount };

constexpr size_t aligned(size_t size, size_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}
constexpr size_t uploadSize(size_t size) {
  return aligned(size, D3D12_CONSTANT_BUFFER_DATA_PLACEMENT_ALIGNMENT);
}

D3D12_FILTER filterOf(Filter filter) {
  if (filter == Filter::Anisotropic) return D3D12_FILTER_ANISOTROPIC;
  return filter == Filter::Trilinear ? D3D12_FILTER_MIN_MAG_MIP_LINEAR
                                     : D3D12_FILTER_MIN_MAG_LINEAR_MIP_POINT;
}

class Direct3D12Renderer final : public Renderer {
 public:
  explicit Direct3D12Renderer(const Scene& scene) : scene_(scene), canvas_(1, 1), list_(canvas_.list.Get()) {
    createRootSignature();
    const UINT textureCount = scene.textures.size();
    colorViews_ = createHeap(D3D12_DESCRIPTOR_HEAP_TYPE_RTV, textureCount);
    depthViews_ = createHeap(D3D12_DESCRIPTOR_HEAP_TYPE_DSV, textureCount);
    shaderViews_ = createHeap(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, materialStart(scene.materials.size()));
    for (const sample::Mesh& mesh : scene.meshes) upload(mesh);
    for (UINT i = 0; i < textureCount; ++i) createTexture(i);
    createMaterials();
    for (const Pass& pass : scene.passes) {
      pipelines_.push_back(std::visit([&](const auto& kind) { return prepare(kind); }, pass));
    }
    uploads_ = createBuffer(D3D12_HEAP_TYPE_UPLOAD, uploadCapacity_, D3D12_RESOURCE_STATE_GENERIC_READ);
    check(uploads_->Map(0, nullptr, reinterpret_cast<void**>(&mappedUploads_)), "Map");
    onePixel_ = createBuffer(D3D12_HEAP_TYPE_READBACK, D3D12_TEXTURE_DATA_PITCH_ALIGNMENT,
                             D3D12_RESOURCE_STATE_COPY_DEST);
    canvas_.flush();
  }

  void drawFrame() override {
    uploaded_ = 0;
    list_->SetDescriptorHeaps(1, shaderViews_.heap.GetAddressOf());
    list_->SetGraphicsRootSignature(signature_.Get());
    list_->SetComputeRootSignature(signature_.Get());
    const D3D12_GPU_VIRTUAL_ADDRESS frame = write(&scene_.constants);
    list_->SetGraphicsRootConstantBufferView(kFrameConstants, frame);
    list_->SetComputeRootConstantBufferView(kFrameConstants, frame);
    list_->IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    for (size_t i = 0; i < pipelines_.size(); ++i) {
      if (pipelines_[i]) list_->SetPipelineState(pipelines_[i]);
      std::visit([this](const auto& pass) { run(pass); }, scene_.passes[i]);
    }
    copyPicture(onePixel_.Get(), 1, 1, D3D12_TEXTURE_DATA_PITCH_ALIGNMENT);
    void* pixel = nullptr;
    check(onePixel_->Map(0, nullptr, &pixel), "Map");
    onePixel_->Unmap(0, nullptr);
  }

  sample::Image readPicture() override {
    sample::Image image(scene_.width(), scene_.height());
    const size_t pitch = aligned(image.rowPitch(), D3D12_TEXTURE_DATA_PITCH_ALIGNMENT);
    const auto buffer =
        createBuffer(D3D12_HEAP_TYPE_READBACK, pitch * image.height, D3D12_RESOURCE_STATE_COPY_DEST);
    copyPicture(buffer.Get(), image.width, image.height, pitch);
    std::byte* rows = nullptr;
    check(buffer->Map(0, nullptr, reinterpret_cast<void**>(&rows)), "Map");
    for (UINT y = 0; y < image.height; ++y) std::memcpy(&image.at(0, y), rows + y * pitch, image.rowPitch());
    return image;
  }

 private:
  struct MeshViews {
    D3D12_VERTEX_BUFFER_VIEW vertices;
    D3D12_INDEX_BUFFER_VIEW indices;
  };

  ComPtr<ID3D12Resource> createBuffer(D3D12_HEAP_TYPE heap, size_t size, D3D12_RESOURCE_STATES state) const {
    return canvas_.createResource(heap, CD3DX12_RESOURCE_DESC::Buffer(size), state);
  }

  struct TrackedTexture {
    ComPtr<ID3D12Resource> resource;
    D3D12_RESOURCE_STATES state;
  };

  struct Heap {
    D3D12_CPU_DESCRIPTOR_HANDLE cpu(UINT index) const {
      return {heap->GetCPUDescriptorHandleForHeapStart().ptr + index * step};
    }
    D3D12_GPU_DESCRIPTOR_HANDLE gpu(UINT index) const {
      return {heap->GetGPUDescriptorHandleForHeapStart().ptr + index * step};
    }

    ComPtr<ID3D12DescriptorHeap> heap;
    size_t step = 0;
  };

  Heap createHeap(D3D12_DESCRIPTOR_HEAP_TYPE type, UINT count) const {
    return {canvas_.createHeap(type, count), canvas_.device->GetDescriptorHandleIncrementSize(type)};
  }

  /// Every heap starts with a place for each texture. In the shaders' heap, the materials follow.
  UINT materialStart(UINT material) const { return scene_.textures.size() + material * kMaterialSlots; }

  void createRootSignature() {
    const CD3DX12_DESCRIPTOR_RANGE maps(D3D12_DESCRIPTOR_RANGE_TYPE_SRV, kMaterialSlots, 0);
    const CD3DX12_DESCRIPTOR_RANGE result(D3D12_DESCRIPTOR_RANGE_TYPE_UAV, 1, 0);
    CD3DX12_ROOT_PARAMETER parameters[kRootParameterCount];
    parameters[kFrameConstants].InitAsConstantBufferView(0);
    parameters[kDrawConstants].InitAsConstantBufferView(1);
    parameters[kMaterial].InitAsDescriptorTable(1, &maps);
    parameters[kUnordered].InitAsDescriptorTable(1, &result);
    // The defaults are 16 for anisotropy, and to compare with "less or equal".
    static_assert(kMaxAnisotropy == 16);
    constexpr auto kClamp = D3D12_TEXTURE_ADDRESS_MODE_CLAMP;
    const D3D12_STATIC_SAMPLER_DESC samplers[] = {
        CD3DX12_STATIC_SAMPLER_DESC(0, filterOf(scene_.filter)),
        CD3DX12_STATIC_SAMPLER_DESC(1, D3D12_FILTER_MIN_MAG_LINEAR_MIP_POINT, kClamp, kClamp, kClamp),
        CD3DX12_STATIC_SAMPLER_DESC(2, D3D12_FILTER_COMPARISON_MIN_MAG_LINEAR_MIP_POINT, kClamp, kClamp,
                                    kClamp)};
    signature_ = canvas_.createRootSignature(
        CD3DX12_ROOT_SIGNATURE_DESC(kRootParameterCount, parameters, std::size(samplers), samplers,
                                    D3D12_ROOT_SIGNATURE_FLAG_ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT));
  }

  /// A card would read an upload heap across its bus in every frame.
  D3D12_GPU_VIRTUAL_ADDRESS upload(const void* data, UINT size) {
    const ComPtr<ID3D12Resource> staging = canvas_.createBuffer(data, size);
    ID3D12Resource* buffer =
        buffers_.emplace_back(createBuffer(D3D12_HEAP_TYPE_DEFAULT, size, D3D12_RESOURCE_STATE_COMMON)).Get();
    list_->CopyBufferRegion(buffer, 0, staging.Get(), 0, size);
    canvas_.flush();
    return buffer->GetGPUVirtualAddress();
  }

  void upload(const sample::Mesh& mesh) {
    const UINT vertexBytes = mesh.vertices.size() * sizeof(Vertex);
    const UINT indexBytes = mesh.indices.size() * sizeof(uint32_t);
    meshes_.push_back({{upload(mesh.vertices.data(), vertexBytes), vertexBytes, sizeof(Vertex)},
                       {upload(mesh.indices.data(), indexBytes), indexBytes, DXGI_FORMAT_R32_UINT}});
  }

  void createTexture(UINT index) {
    const Texture& texture = scene_.textures[index];
    const Usage usage = scene_.usageOf(index);
    const bool isDepth = texture.format == TextureFormat::Depth32Float;
    auto desc = CD3DX12_RESOURCE_DESC::Tex2D(storageFormat(texture.format, usage), texture.width,
                                             texture.height, 1, levelCount(texture), texture.samples);
    if (usage.drawnTo)
      desc.Flags |=
          isDepth ? D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL : D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET;
    if (usage.computed) desc.Flags |= D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS;
    const auto state = texture.levels.empty() ? D3D12_RESOURCE_STATE_COMMON : D3D12_RESOURCE_STATE_COPY_DEST;
    textures_.push_back({canvas_.createResource(D3D12_HEAP_TYPE_DEFAULT, desc, state), state});
    ID3D12Resource* resource = textures_.back().resource.Get();
    if (usage.drawnTo && isDepth) {
      const D3D12_DEPTH_STENCIL_VIEW_DESC view{.Format = dxgiFormat(texture.format),
                                               .ViewDimension = texture.samples > 1
                                                                    ? D3D12_DSV_DIMENSION_TEXTURE2DMS
                                                                    : D3D12_DSV_DIMENSION_TEXTURE2D};
      canvas_.device->CreateDepthStencilView(resource, &view, depthViews_.cpu(index));
    } else if (usage.drawnTo) {
      canvas_.device->CreateRenderTargetView(resource, nullptr, colorViews_.cpu(index));
    }
    if (usage.computed)
      canvas_.device->CreateUnorderedAccessView(resource, nullptr, nullptr, shaderViews_.cpu(index));
    if (texture.levels.empty()) return;
    std::vector<D3D12_SUBRESOURCE_DATA> levels;
    levels.reserve(texture.levels.size());
    for (const MipLevel& level : texture.levels) levels.push_back({level.bytes.data(), level.rowPitch});
    canvas_.upload(resource, levels);
    textures_.back().state = D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE;
  }

  /// A material with fewer maps than the table has slots repeats them.
  void createMaterials() {
    UINT place = materialStart(0);
    for (const Material& material : scene_.materials) {
      for (UINT slot = 0; slot < kMaterialSlots; ++slot) {
        const uint32_t index = material[slot % material.size()];
        const D3D12_SHADER_RESOURCE_VIEW_DESC view{
            .Format = sampledFormat(scene_.textures[index].format),
            .ViewDimension = D3D12_SRV_DIMENSION_TEXTURE2D,
            .Shader4ComponentMapping = D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING,
            .Texture2D = {.MipLevels = levelCount(scene_.textures[index])}};
        canvas_.device->CreateShaderResourceView(textures_[index].resource.Get(), &view,
                                                 shaderViews_.cpu(place++));
      }
    }
  }

  ID3D12PipelineState* prepare(const Stage& stage, const std::array<D3D12_INPUT_ELEMENT_DESC, 3>& elements) {
    const auto formatOf = [this](std::optional<uint32_t> target) {
      return target ? dxgiFormat(scene_.textures[*target].format) : DXGI_FORMAT_UNKNOWN;
    };
    const UINT samples = scene_.textures[stage.anyTarget()].samples;
    auto& pipeline = graphicsPipelines_[{stage.shader, formatOf(stage.color), formatOf(stage.depth), samples,
                                         stage.blends, stage.culls}];
    if (pipeline) return pipeline.Get();
    auto desc = canvas_.describePipeline(signature_.Get(), hlslPath(stage.shader), "vertexMain",
                                         stage.color ? "pixelMain" : nullptr);
    desc.InputLayout = {elements.data(), static_cast<UINT>(elements.size())};
    desc.RasterizerState.FrontCounterClockwise = TRUE;
    desc.RasterizerState.CullMode = stage.culls ? D3D12_CULL_MODE_BACK : D3D12_CULL_MODE_NONE;
    desc.RTVFormats[0] = formatOf(stage.color);
    desc.DSVFormat = formatOf(stage.depth);
    desc.SampleDesc.Count = samples;
    if (stage.depth) desc.DepthStencilState = CD3DX12_DEPTH_STENCIL_DESC(D3D12_DEFAULT);
    if (stage.blends) {
      D3D12_RENDER_TARGET_BLEND_DESC& blend = desc.BlendState.RenderTarget[0];
      blend.BlendEnable = TRUE;
      blend.SrcBlend = blend.SrcBlendAlpha = D3D12_BLEND_SRC_ALPHA;
      blend.DestBlend = blend.DestBlendAlpha = D3D12_BLEND_INV_SRC_ALPHA;
    }
    pipeline = canvas_.createPipeline(desc);
    return pipeline.Get();
  }

  ID3D12PipelineState* prepare(const MeshPass& pass) {
    uploadCapacity_ += pass.draws.size() * uploadSize(sizeof(DrawConstants));
    return prepare(pass.stage, kMeshElements<D3D12_INPUT_ELEMENT_DESC>);
  }

  ID3D12PipelineState* prepare(const OverlayPass& pass) {
    uploadCapacity_ += uploadSize(pass.vertices.size() * sizeof(OverlayVertex)) +
                       uploadSize(pass.indices.size() * sizeof(uint16_t));
    return prepare(pass.stage, kOverlayElements<D3D12_INPUT_ELEMENT_DESC>);
  }

  static ID3D12PipelineState* prepare(const ResolvePass&) { return nullptr; }

  ID3D12PipelineState* prepare(const LinePass& pass) {
    uploadCapacity_ += uploadSize(sizeof(DrawConstants));
    auto& pipeline = computePipelines_[pass.shader];
    if (pipeline) return pipeline.Get();
    const ComPtr<ID3DBlob> code = sample::compileShader(hlslPath(pass.shader), "computeMain", "cs_5_1");
    const D3D12_COMPUTE_PIPELINE_STATE_DESC desc{signature_.Get(), CD3DX12_SHADER_BYTECODE(code.Get())};
    check(canvas_.device->CreateComputePipelineState(&desc, IID_PPV_ARGS(&pipeline)),
          "CreateComputePipelineState");
    return pipeline.Get();
  }

  /// Brings a texture into a state.
  ID3D12Resource* use(uint32_t index, D3D12_RESOURCE_STATES state) {
    TrackedTexture& texture = textures_[index];
    if (texture.state != state) canvas_.transition(texture.resource.Get(), texture.state, state);
    texture.state = state;
    return texture.resource.Get();
  }

  D3D12_GPU_DESCRIPTOR_HANDLE useMaterial(
      uint32_t material, D3D12_RESOURCE_STATES state = D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE) {
    for (const uint32_t texture : scene_.materials[material]) use(texture, state);
    return shaderViews_.gpu(materialStart(material));
  }

  void begin(const Stage& stage) {
    const D3D12_CPU_DESCRIPTOR_HANDLE color = colorViews_.cpu(stage.color.value_or(0));
    const D3D12_CPU_DESCRIPTOR_HANDLE depth = depthViews_.cpu(stage.depth.value_or(0));
    if (stage.color) use(*stage.color, D3D12_RESOURCE_STATE_RENDER_TARGET);
    if (stage.depth) use(*stage.depth, D3D12_RESOURCE_STATE_DEPTH_WRITE);
    list_->OMSetRenderTargets(stage.color ? 1 : 0, &color, FALSE, stage.depth ? &depth : nullptr);
    if (stage.clears && stage.color) list_->ClearRenderTargetView(color, &scene_.clearColor.r, 0, nullptr);
    if (stage.clears && stage.depth)
      list_->ClearDepthStencilView(depth, D3D12_CLEAR_FLAG_DEPTH, 1, 0, 0, nullptr);
    const Texture& target = scene_.textures[stage.anyTarget()];
    const CD3DX12_VIEWPORT viewport(0.0F, 0.0F, target.width, target.height);
    const CD3DX12_RECT scissor(0, 0, target.width, target.height);
    list_->RSSetViewports(1, &viewport);
    list_->RSSetScissorRects(1, &scissor);
  }

  void bind(const MeshViews& mesh) {
    list_->IASetVertexBuffers(0, 1, &mesh.vertices);
    list_->IASetIndexBuffer(&mesh.indices);
  }

  void run(const MeshPass& pass) {
    begin(pass.stage);
    const Draw* previous = nullptr;
    for (const Draw& draw : pass.draws) {
      if (!previous || draw.mesh != previous->mesh) bind(meshes_[draw.mesh]);
      if (pass.stage.color && (!previous || draw.material != previous->material)) {
        list_->SetGraphicsRootDescriptorTable(kMaterial, useMaterial(draw.material));
      }
      list_->SetGraphicsRootConstantBufferView(kDrawConstants, write(&draw.constants));
      list_->DrawIndexedInstanced(scene_.meshes[draw.mesh].indices.size(), 1, 0, 0, 0);
      previous = &draw;
    }
  }

  void run(const OverlayPass& pass) {
    begin(pass.stage);
    const UINT vertexBytes = pass.vertices.size() * sizeof(OverlayVertex);
    const UINT indexBytes = pass.indices.size() * sizeof(uint16_t);
    bind({{write(pass.vertices.data(), pass.vertices.size()), vertexBytes, sizeof(OverlayVertex)},
          {write(pass.indices.data(), pass.indices.size()), indexBytes, DXGI_FORMAT_R16_UINT}});
    for (const OverlayDraw& draw : pass.draws) {
      const D3D12_RECT scissor{draw.scissor.x, draw.scissor.y, draw.scissor.z, draw.scissor.w};
      list_->RSSetScissorRects(1, &scissor);
      list_->SetGraphicsRootDescriptorTable(kMaterial, useMaterial(draw.material));
      list_->DrawIndexedInstanced(draw.indexCount, 1, draw.firstIndex, draw.baseVertex, 0);
    }
  }

  void run(const ResolvePass& pass) {
    list_->ResolveSubresource(use(pass.target, D3D12_RESOURCE_STATE_RESOLVE_DEST), 0,
                              use(pass.source, D3D12_RESOURCE_STATE_RESOLVE_SOURCE), 0,
                              dxgiFormat(scene_.textures[pass.target].format));
  }

  void run(const LinePass& pass) {
    const DrawConstants constants = pass.constants();
    use(pass.target, D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
    list_->SetComputeRootConstantBufferView(kDrawConstants, write(&constants));
    list_->SetComputeRootDescriptorTable(
        kMaterial, useMaterial(pass.material, D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE));
    list_->SetComputeRootDescriptorTable(kUnordered, shaderViews_.gpu(pass.target));
    const glm::uvec2 groups = pass.groups(scene_.textures[pass.target]);
    list_->Dispatch(groups.x, groups.y, 1);
  }

  /// Copies the picture's top left corner, and waits for it.
  void copyPicture(ID3D12Resource* buffer, UINT width, UINT height, UINT pitch) {
    const D3D12_PLACED_SUBRESOURCE_FOOTPRINT footprint = {
        0, {dxgiFormat(scene_.textures[scene_.picture].format), width, height, 1, pitch}};
    const CD3DX12_TEXTURE_COPY_LOCATION destination(buffer, footprint);
    const CD3DX12_TEXTURE_COPY_LOCATION source(use(scene_.picture, D3D12_RESOURCE_STATE_COPY_SOURCE), 0);
    const CD3DX12_BOX corner(0, 0, width, height);
    list_->CopyTextureRegion(&destination, 0, 0, 0, &source, &corner);
    canvas_.flush();
  }

  template <typename Element>
  D3D12_GPU_VIRTUAL_ADDRESS write(const Element* elements, size_t count = 1) {
    const size_t start = uploaded_;
    uploaded_ += uploadSize(count * sizeof(Element));
    std::memcpy(mappedUploads_ + start, elements, count * sizeof(Element));
    return uploads_->GetGPUVirtualAddress() + start;
  }

  const Scene& scene_;
  sample::Canvas12 canvas_;
  ID3D12GraphicsCommandList* list_;
  ComPtr<ID3D12RootSignature> signature_;
  std::map<std::tuple<std::string, DXGI_FORMAT, DXGI_FORMAT, UINT, bool, bool>, ComPtr<ID3D12PipelineState>>
      graphicsPipelines_;
  std::map<std::string, ComPtr<ID3D12PipelineState>> computePipelines_;
  std::vector<ID3D12PipelineState*> pipelines_;  ///< One for each pass.
  Heap colorViews_;
  Heap depthViews_;
  Heap shaderViews_;
  std::vector<ComPtr<ID3D12Resource>> buffers_;
  std::vector<MeshViews> meshes_;
  std::vector<TrackedTexture> textures_;
  ComPtr<ID3D12Resource> uploads_;  ///< What one frame writes: constants and overlays.
  size_t uploadCapacity_ = uploadSize(sizeof(FrameConstants));
  size_t uploaded_ = 0;
  std::byte* mappedUploads_ = nullptr;
  ComPtr<ID3D12Resource> onePixel_;
};

}  // namespace

std::unique_ptr<Renderer> makeDirect3D12Renderer(const Scene& scene) {
  return std::make_unique<Direct3D12Renderer>(scene);
}

}  // namespace weft::bench
