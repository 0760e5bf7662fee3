// Draws a scene through Direct3D 11.
#include <cstddef>
#include <cstring>
#include <map>

#include "common/direct3d.h"
#include "direct3d_scene.h"
#include "renderer.h"

namespace weft::bench {
namespace {

using sample::check;
using sample::ComPtr;
using sample::Vertex;

D3D11_FILTER filterOf(Filter filter) {
  if (filter == Filter::Anisotropic) return D3D11_FILTER_ANISOTROPIC;
  return filter == Filter::Trilinear ? D3D11_FILTER_MIN_MAG_MIP_LINEAR
                                     : D3D11_FILTER_MIN_MAG_LINEAR_MIP_POINT;
}

class Direct3D11Renderer final : public Renderer {
 public:
  explicit Direct3D11Renderer(const Scene& scene) : scene_(scene) {
    check(D3D11CreateDevice(nullptr, D3D_DRIVER_TYPE_HARDWARE, nullptr, 0, nullptr, 0, D3D11_SDK_VERSION,
                            &device_, nullptr, &context_),
          "D3D11CreateDevice");
    bindConstants();
    bindSamplers();
    context_->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    for (const sample::Mesh& mesh : scene.meshes) meshes_.push_back(upload(mesh));
    for (uint32_t i = 0; i < scene.textures.size(); ++i)
      textures_.push_back(create(scene.textures[i], scene.usageOf(i)));
    for (const Pass& pass : scene.passes) {
      passes_.push_back(std::visit([&](const auto& kind) { return prepare(kind); }, pass));
    }
    onePixel_ = sample::createSurface(device_.Get(), 1, 1, dxgiFormat(scene.textures[scene.picture].format),
                                      0, D3D11_USAGE_STAGING);
  }

  void submitFrame() override {
    write(frameConstants_.Get(), &scene_.constants);
    for (size_t i = 0; i < passes_.size(); ++i) {
      std::visit([&](const auto& pass) { run(pass, passes_[i]); }, scene_.passes[i]);
    }
  }

  void drawFrame() override {
    submitFrame();
    const D3D11_BOX firstPixel{.right = 1, .bottom = 1, .back = 1};
    context_->CopySubresourceRegion(onePixel_.Get(), 0, 0, 0, 0, picture(), 0, &firstPixel);
    D3D11_MAPPED_SUBRESOURCE mapped;
    check(context_->Map(onePixel_.Get(), 0, D3D11_MAP_READ, 0, &mapped), "Map");
    context_->Unmap(onePixel_.Get(), 0);
  }

  sample::Image readPicture() override { return sample::readBack(device_.Get(), picture()); }

 private:
  struct MeshBuffers {
    ComPtr<ID3D11Buffer> vertices;
    ComPtr<ID3D11Buffer> indices;
  };

  struct TextureViews {
    ComPtr<ID3D11Texture2D> resource;
    ComPtr<ID3D11ShaderResourceView> sampled;
    ComPtr<ID3D11RenderTargetView> color;
    ComPtr<ID3D11DepthStencilView> depth;
    ComPtr<ID3D11UnorderedAccessView> unordered;
  };

  struct Shaders {
    ComPtr<ID3D11InputLayout> layout;
    ComPtr<ID3D11VertexShader> vertex;
    ComPtr<ID3D11PixelShader> pixel;
    ComPtr<ID3D11ComputeShader> compute;
  };

  struct PassObjects {
    Shaders shaders;
    ComPtr<ID3D11RasterizerState> rasterizer;
    ComPtr<ID3D11BlendState> blend;
    MeshBuffers overlay;
  };

  ID3D11Texture2D* picture() const { return textures_[scene_.picture].resource.Get(); }

  ComPtr<ID3D11Buffer> createDynamicBuffer(UINT bindFlags, size_t size) {
    const D3D11_BUFFER_DESC desc{.ByteWidth = static_cast<UINT>(size),
                                 .Usage = D3D11_USAGE_DYNAMIC,
                                 .BindFlags = bindFlags,
                                 .CPUAccessFlags = D3D11_CPU_ACCESS_WRITE};
    ComPtr<ID3D11Buffer> buffer;
    check(device_->CreateBuffer(&desc, nullptr, &buffer), "CreateBuffer");
    return buffer;
  }

  void bindConstants() {
    frameConstants_ = createDynamicBuffer(D3D11_BIND_CONSTANT_BUFFER, sizeof(FrameConstants));
    drawConstants_ = createDynamicBuffer(D3D11_BIND_CONSTANT_BUFFER, sizeof(DrawConstants));
    ID3D11Buffer* const buffers[] = {frameConstants_.Get(), drawConstants_.Get()};
    context_->VSSetConstantBuffers(0, std::size(buffers), buffers);
    context_->PSSetConstantBuffers(0, std::size(buffers), buffers);
    context_->CSSetConstantBuffers(0, std::size(buffers), buffers);
  }

  void bindSamplers() {
    const std::pair<D3D11_FILTER, D3D11_TEXTURE_ADDRESS_MODE> modes[] = {
        {filterOf(scene_.filter), D3D11_TEXTURE_ADDRESS_WRAP},
        {D3D11_FILTER_MIN_MAG_LINEAR_MIP_POINT, D3D11_TEXTURE_ADDRESS_CLAMP},
        {D3D11_FILTER_COMPARISON_MIN_MAG_LINEAR_MIP_POINT, D3D11_TEXTURE_ADDRESS_CLAMP}};
    UINT slot = 0;
    for (const auto& [filter, address] : modes) {
      const D3D11_SAMPLER_DESC desc{.Filter = filter,
                                    .AddressU = address,
                                    .AddressV = address,
                                    .AddressW = address,
                                    .MaxAnisotropy = filter == D3D11_FILTER_ANISOTROPIC ? kMaxAnisotropy : 1,
                                    .ComparisonFunc = D3D11_COMPARISON_LESS_EQUAL,
                                    .MaxLOD = D3D11_FLOAT32_MAX};
      ComPtr<ID3D11SamplerState> sampler;
      check(device_->CreateSamplerState(&desc, &sampler), "CreateSamplerState");
      context_->PSSetSamplers(slot++, 1, sampler.GetAddressOf());
    }
  }

  MeshBuffers upload(const sample::Mesh& mesh) {
    return {sample::createImmutableBuffer(device_.Get(), D3D11_BIND_VERTEX_BUFFER, mesh.vertices.data(),
                                          mesh.vertices.size() * sizeof(Vertex)),
            sample::createImmutableBuffer(device_.Get(), D3D11_BIND_INDEX_BUFFER, mesh.indices.data(),
                                          mesh.indices.size() * sizeof(uint32_t))};
  }

  TextureViews create(const Texture& texture, Usage usage) {
    const bool isDepth = texture.format == TextureFormat::Depth32Float;
    D3D11_TEXTURE2D_DESC desc{.Width = texture.width,
                              .Height = texture.height,
                              .MipLevels = levelCount(texture),
                              .ArraySize = 1,
                              .Format = storageFormat(texture.format, usage),
                              .SampleDesc = {.Count = texture.samples},
                              .Usage = texture.levels.empty() ? D3D11_USAGE_DEFAULT : D3D11_USAGE_IMMUTABLE};
    if (usage.sampled) desc.BindFlags |= D3D11_BIND_SHADER_RESOURCE;
    if (usage.drawnTo) desc.BindFlags |= isDepth ? D3D11_BIND_DEPTH_STENCIL : D3D11_BIND_RENDER_TARGET;
    if (usage.computed) desc.BindFlags |= D3D11_BIND_UNORDERED_ACCESS;
    std::vector<D3D11_SUBRESOURCE_DATA> levels;
    levels.reserve(texture.levels.size());
    for (const MipLevel& level : texture.levels) levels.push_back({level.bytes.data(), level.rowPitch});
    TextureViews views;
    check(device_->CreateTexture2D(&desc, levels.empty() ? nullptr : levels.data(), &views.resource),
          "CreateTexture2D");
    ID3D11Texture2D* resource = views.resource.Get();
    if (usage.sampled) {
      const D3D11_SHADER_RESOURCE_VIEW_DESC view{.Format = sampledFormat(texture.format),
                                                 .ViewDimension = D3D11_SRV_DIMENSION_TEXTURE2D,
                                                 .Texture2D = {.MipLevels = desc.MipLevels}};
      check(device_->CreateShaderResourceView(resource, &view, &views.sampled), "CreateShaderResourceView");
    }
    if (usage.drawnTo && isDepth) {
      const D3D11_DEPTH_STENCIL_VIEW_DESC view{.Format = dxgiFormat(texture.format),
                                               .ViewDimension = texture.samples > 1
                                                                    ? D3D11_DSV_DIMENSION_TEXTURE2DMS
                                                                    : D3D11_DSV_DIMENSION_TEXTURE2D};
      check(device_->CreateDepthStencilView(resource, &view, &views.depth), "CreateDepthStencilView");
    } else if (usage.drawnTo) {
      check(device_->CreateRenderTargetView(resource, nullptr, &views.color), "CreateRenderTargetView");
    }
    if (usage.computed) {
      check(device_->CreateUnorderedAccessView(resource, nullptr, &views.unordered),
            "CreateUnorderedAccessView");
    }
    return views;
  }

  const Shaders& shadersOf(const Stage& stage, const std::array<D3D11_INPUT_ELEMENT_DESC, 3>& elements) {
    Shaders& shaders = shaders_[stage.shader];
    if (shaders.vertex) return shaders;
    ComPtr<ID3DBlob> code = sample::compileShader(hlslPath(stage.shader), "vertexMain", "vs_5_0");
    check(device_->CreateInputLayout(elements.data(), elements.size(), code->GetBufferPointer(),
                                     code->GetBufferSize(), &shaders.layout),
          "CreateInputLayout");
    check(device_->CreateVertexShader(code->GetBufferPointer(), code->GetBufferSize(), nullptr,
                                      &shaders.vertex),
          "CreateVertexShader");
    if (!stage.color) return shaders;
    code = sample::compileShader(hlslPath(stage.shader), "pixelMain", "ps_5_0");
    check(
        device_->CreatePixelShader(code->GetBufferPointer(), code->GetBufferSize(), nullptr, &shaders.pixel),
        "CreatePixelShader");
    return shaders;
  }

  PassObjects prepare(const Stage& stage, const Shaders& shaders, bool scissors) {
    PassObjects objects{shaders};
    const D3D11_RASTERIZER_DESC rasterizerDesc{.FillMode = D3D11_FILL_SOLID,
                                               .CullMode = stage.culls ? D3D11_CULL_BACK : D3D11_CULL_NONE,
                                               .FrontCounterClockwise = TRUE,
                                               .DepthClipEnable = TRUE,
                                               .ScissorEnable = scissors};
    check(device_->CreateRasterizerState(&rasterizerDesc, &objects.rasterizer), "CreateRasterizerState");
    if (!stage.blends) return objects;
    const D3D11_BLEND_DESC blendDesc{
        .RenderTarget = {{.BlendEnable = TRUE,
                          .SrcBlend = D3D11_BLEND_SRC_ALPHA,
                          .DestBlend = D3D11_BLEND_INV_SRC_ALPHA,
                          .BlendOp = D3D11_BLEND_OP_ADD,
                          .SrcBlendAlpha = D3D11_BLEND_SRC_ALPHA,
                          .DestBlendAlpha = D3D11_BLEND_INV_SRC_ALPHA,
                          .BlendOpAlpha = D3D11_BLEND_OP_ADD,
                          .RenderTargetWriteMask = D3D11_COLOR_WRITE_ENABLE_ALL}}};
    check(device_->CreateBlendState(&blendDesc, &objects.blend), "CreateBlendState");
    return objects;
  }

  PassObjects prepare(const MeshPass& pass) {
    return prepare(pass.stage, shadersOf(pass.stage, kMeshElements<D3D11_INPUT_ELEMENT_DESC>), false);
  }

  PassObjects prepare(const OverlayPass& pass) {
    PassObjects objects =
        prepare(pass.stage, shadersOf(pass.stage, kOverlayElements<D3D11_INPUT_ELEMENT_DESC>), true);
    objects.overlay = {
        createDynamicBuffer(D3D11_BIND_VERTEX_BUFFER, pass.vertices.size() * sizeof(OverlayVertex)),
        createDynamicBuffer(D3D11_BIND_INDEX_BUFFER, pass.indices.size() * sizeof(uint16_t))};
    return objects;
  }

  static PassObjects prepare(const ResolvePass&) { return {}; }

  PassObjects prepare(const LinePass& pass) {
    Shaders& shaders = shaders_[pass.shader];
    if (!shaders.compute) {
      const ComPtr<ID3DBlob> code = sample::compileShader(hlslPath(pass.shader), "computeMain", "cs_5_0");
      check(device_->CreateComputeShader(code->GetBufferPointer(), code->GetBufferSize(), nullptr,
                                         &shaders.compute),
            "CreateComputeShader");
    }
    return {shaders};
  }

  void begin(const Stage& stage, const PassObjects& objects) {
    ID3D11ShaderResourceView* const none[kMaterialSlots] = {};
    context_->PSSetShaderResources(0, kMaterialSlots, none);
    ID3D11RenderTargetView* color = stage.color ? textures_[*stage.color].color.Get() : nullptr;
    ID3D11DepthStencilView* depth = stage.depth ? textures_[*stage.depth].depth.Get() : nullptr;
    context_->OMSetRenderTargets(color ? 1 : 0, &color, depth);
    if (stage.clears && color) context_->ClearRenderTargetView(color, &scene_.clearColor.r);
    if (stage.clears && depth) context_->ClearDepthStencilView(depth, D3D11_CLEAR_DEPTH, 1, 0);
    const Texture& target = scene_.textures[stage.anyTarget()];
    const D3D11_VIEWPORT viewport{.Width = static_cast<float>(target.width),
                                  .Height = static_cast<float>(target.height),
                                  .MaxDepth = 1};
    context_->RSSetViewports(1, &viewport);
    context_->RSSetState(objects.rasterizer.Get());
    context_->OMSetBlendState(objects.blend.Get(), nullptr, D3D11_DEFAULT_SAMPLE_MASK);
    context_->IASetInputLayout(objects.shaders.layout.Get());
    context_->VSSetShader(objects.shaders.vertex.Get(), nullptr, 0);
    context_->PSSetShader(objects.shaders.pixel.Get(), nullptr, 0);
  }

  void run(const MeshPass& pass, const PassObjects& objects) {
    begin(pass.stage, objects);
    const Draw* previous = nullptr;
    for (const Draw& draw : pass.draws) {
      if (!previous || draw.mesh != previous->mesh)
        bind(meshes_[draw.mesh], sizeof(Vertex), DXGI_FORMAT_R32_UINT);
      if (pass.stage.color && (!previous || draw.material != previous->material)) bindMaterial(draw.material);
      write(drawConstants_.Get(), &draw.constants);
      context_->DrawIndexed(scene_.meshes[draw.mesh].indices.size(), 0, 0);
      previous = &draw;
    }
  }

  void run(const OverlayPass& pass, const PassObjects& objects) {
    begin(pass.stage, objects);
    write(objects.overlay.vertices.Get(), pass.vertices.data(), pass.vertices.size());
    write(objects.overlay.indices.Get(), pass.indices.data(), pass.indices.size());
    bind(objects.overlay, sizeof(OverlayVertex), DXGI_FORMAT_R16_UINT);
    for (const OverlayDraw& draw : pass.draws) {
      const D3D11_RECT scissor{draw.scissor.x, draw.scissor.y, draw.scissor.z, draw.scissor.w};
      context_->RSSetScissorRects(1, &scissor);
      bindMaterial(draw.material);
      context_->DrawIndexed(draw.indexCount, draw.firstIndex, draw.baseVertex);
    }
  }

  void run(const ResolvePass& pass, const PassObjects&) {
    context_->ResolveSubresource(textures_[pass.target].resource.Get(), 0,
                                 textures_[pass.source].resource.Get(), 0,
                                 dxgiFormat(scene_.textures[pass.target].format));
  }

  void run(const LinePass& pass, const PassObjects& objects) {
    const DrawConstants constants = pass.constants();
    write(drawConstants_.Get(), &constants);
    ID3D11ShaderResourceView* const none[kMaterialSlots] = {};
    context_->CSSetShaderResources(0, kMaterialSlots, none);
    context_->CSSetUnorderedAccessViews(0, 1, textures_[pass.target].unordered.GetAddressOf(), nullptr);
    bindMaterial(pass.material, &ID3D11DeviceContext::CSSetShaderResources);
    context_->CSSetShader(objects.shaders.compute.Get(), nullptr, 0);
    const glm::uvec2 groups = pass.groups(scene_.textures[pass.target]);
    context_->Dispatch(groups.x, groups.y, 1);
  }

  void bind(const MeshBuffers& mesh, UINT stride, DXGI_FORMAT indexFormat) {
    const UINT offset = 0;
    context_->IASetVertexBuffers(0, 1, mesh.vertices.GetAddressOf(), &stride, &offset);
    context_->IASetIndexBuffer(mesh.indices.Get(), indexFormat, 0);
  }

  using SetResources = decltype(&ID3D11DeviceContext::PSSetShaderResources);
  void bindMaterial(uint32_t index, SetResources set = &ID3D11DeviceContext::PSSetShaderResources) {
    const Material& material = scene_.materials[index];
    for (UINT slot = 0; slot < material.size(); ++slot) {
      (context_.Get()->*set)(slot, 1, textures_[material[slot]].sampled.GetAddressOf());
    }
  }

  template <typename Element>
  void write(ID3D11Buffer* buffer, const Element* elements, size_t count = 1) {
    D3D11_MAPPED_SUBRESOURCE mapped;
    check(context_->Map(buffer, 0, D3D11_MAP_WRITE_DISCARD, 0, &mapped), "Map");
    std::memcpy(mapped.pData, elements, count * sizeof(Element));
    context_->Unmap(buffer, 0);
  }

  const Scene& scene_;
  ComPtr<ID3D11Device> device_;
  ComPtr<ID3D11DeviceContext> context_;
  ComPtr<ID3D11Texture2D> onePixel_;
  ComPtr<ID3D11Buffer> frameConstants_;
  ComPtr<ID3D11Buffer> drawConstants_;
  std::vector<MeshBuffers> meshes_;
  std::vector<TextureViews> textures_;
  std::map<std::string, Shaders> shaders_;
  std::vector<PassObjects> passes_;
};

}  // namespace

std::string direct3DAdapterName() {
  ComPtr<ID3D11Device> device;
  check(D3D11CreateDevice(nullptr, D3D_DRIVER_TYPE_HARDWARE, nullptr, 0, nullptr, 0, D3D11_SDK_VERSION,
                          &device, nullptr, nullptr),
        "D3D11CreateDevice");
  ComPtr<IDXGIDevice> dxgiDevice;
  check(device.As(&dxgiDevice), "QueryInterface");
  ComPtr<IDXGIAdapter> adapter;
  check(dxgiDevice->GetAdapter(&adapter), "GetAdapter");
  DXGI_ADAPTER_DESC desc;
  check(adapter->GetDesc(&desc), "GetDesc");
  std::string name;
  for (const WCHAR* letter = desc.Description; *letter != 0; ++letter) name += static_cast<char>(*letter);
  return name;
}

std::unique_ptr<Renderer> makeDirect3D11Renderer(const Scene& scene) {
  return std::make_unique<Direct3D11Renderer>(scene);
}

}  // namespace weft::bench
