// Draws a scene through Direct3D 11.
#include <cstddef>
#include <cstring>

#include "common/direct3d.h"
#include "renderer.h"

namespace weft::bench {
namespace {

using sample::check;
using sample::ComPtr;
using sample::Vertex;

constexpr DXGI_FORMAT kTargetFormat = DXGI_FORMAT_R8G8B8A8_UNORM;

D3D11_FILTER filterOf(Filter filter) {
  if (filter == Filter::Anisotropic) return D3D11_FILTER_ANISOTROPIC;
  return filter == Filter::Trilinear ? D3D11_FILTER_MIN_MAG_MIP_LINEAR
                                     : D3D11_FILTER_MIN_MAG_LINEAR_MIP_POINT;
}

class Direct3D11Renderer final : public Renderer {
 public:
  explicit Direct3D11Renderer(const Scene& scene) : scene_(scene) {
    check(D3D11CreateDevice(nullptr, D3D_DRIVER_TYPE_WARP, nullptr, 0, nullptr, 0, D3D11_SDK_VERSION,
                            &device_, nullptr, &context_),
          "D3D11CreateDevice");
    bindTargets();
    bindShaders();
    bindConstants();
    bindSampler();
    bindRasterizerAndBlending();
    for (const sample::Mesh& mesh : scene.meshes) meshes_.push_back(upload(mesh));
    for (const Texture& texture : scene.textures) textures_.push_back(upload(texture));
  }

  void drawFrame() override {
    context_->ClearRenderTargetView(targetView_.Get(), &scene_.clearColor.r);
    if (depthView_) context_->ClearDepthStencilView(depthView_.Get(), D3D11_CLEAR_DEPTH, 1, 0);
    write(frameConstants_.Get(), scene_.constants);
    const Draw* previous = nullptr;
    for (const Draw& draw : scene_.draws) {
      if (!previous || draw.mesh != previous->mesh) bind(meshes_[draw.mesh]);
      if (!previous || draw.material != previous->material) bind(scene_.materials[draw.material]);
      write(drawConstants_.Get(), draw.constants);
      context_->DrawIndexed(scene_.meshes[draw.mesh].indices.size(), 0, 0);
      previous = &draw;
    }

    const D3D11_BOX firstPixel{.right = 1, .bottom = 1, .back = 1};
    context_->CopySubresourceRegion(onePixel_.Get(), 0, 0, 0, 0, target_.Get(), 0, &firstPixel);
    D3D11_MAPPED_SUBRESOURCE mapped;
    check(context_->Map(onePixel_.Get(), 0, D3D11_MAP_READ, 0, &mapped), "Map");
    context_->Unmap(onePixel_.Get(), 0);
  }

  sample::Image readPicture() override { return sample::readBack(device_.Get(), target_.Get()); }

 private:
  struct MeshBuffers {
    ComPtr<ID3D11Buffer> vertices;
    ComPtr<ID3D11Buffer> indices;
  };

  void bindTargets() {
    target_ = sample::createSurface(device_.Get(), kWidth, kHeight, kTargetFormat, D3D11_BIND_RENDER_TARGET);
    onePixel_ = sample::createSurface(device_.Get(), 1, 1, kTargetFormat, 0, D3D11_USAGE_STAGING);
    check(device_->CreateRenderTargetView(target_.Get(), nullptr, &targetView_), "CreateRenderTargetView");
    if (scene_.compositing == Compositing::DepthTest) {
      const auto depth = sample::createSurface(device_.Get(), kWidth, kHeight, DXGI_FORMAT_D32_FLOAT,
                                               D3D11_BIND_DEPTH_STENCIL);
      check(device_->CreateDepthStencilView(depth.Get(), nullptr, &depthView_), "CreateDepthStencilView");
    }
    context_->OMSetRenderTargets(1, targetView_.GetAddressOf(), depthView_.Get());
    const D3D11_VIEWPORT viewport{.Width = kWidth, .Height = kHeight, .MaxDepth = 1};
    context_->RSSetViewports(1, &viewport);
  }

  void bindShaders() {
    const std::string path = WEFT_SHADER_DIR "/" + scene_.shader + ".hlsl";
    const ComPtr<ID3DBlob> vertexCode = sample::compileShader(path, "vertexMain", "vs_5_0");
    const ComPtr<ID3DBlob> pixelCode = sample::compileShader(path, "pixelMain", "ps_5_0");
    const D3D11_INPUT_ELEMENT_DESC elements[] = {
        {"POSITION", 0, DXGI_FORMAT_R32G32B32_FLOAT, 0, offsetof(Vertex, position)},
        {"NORMAL", 0, DXGI_FORMAT_R32G32B32_FLOAT, 0, offsetof(Vertex, normal)},
        {"TEXCOORD", 0, DXGI_FORMAT_R32G32_FLOAT, 0, offsetof(Vertex, uv)},
    };
    ComPtr<ID3D11InputLayout> layout;
    ComPtr<ID3D11VertexShader> vertexShader;
    ComPtr<ID3D11PixelShader> pixelShader;
    check(device_->CreateInputLayout(elements, std::size(elements), vertexCode->GetBufferPointer(),
                                     vertexCode->GetBufferSize(), &layout),
          "CreateInputLayout");
    check(device_->CreateVertexShader(vertexCode->GetBufferPointer(), vertexCode->GetBufferSize(), nullptr,
                                      &vertexShader),
          "CreateVertexShader");
    check(device_->CreatePixelShader(pixelCode->GetBufferPointer(), pixelCode->GetBufferSize(), nullptr,
                                     &pixelShader),
          "CreatePixelShader");
    context_->IASetInputLayout(layout.Get());
    context_->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    context_->VSSetShader(vertexShader.Get(), nullptr, 0);
    context_->PSSetShader(pixelShader.Get(), nullptr, 0);
  }

  void bindConstants() {
    D3D11_BUFFER_DESC desc{.ByteWidth = sizeof(FrameConstants),
                           .Usage = D3D11_USAGE_DYNAMIC,
                           .BindFlags = D3D11_BIND_CONSTANT_BUFFER,
                           .CPUAccessFlags = D3D11_CPU_ACCESS_WRITE};
    check(device_->CreateBuffer(&desc, nullptr, &frameConstants_), "CreateBuffer");
    desc.ByteWidth = sizeof(DrawConstants);
    check(device_->CreateBuffer(&desc, nullptr, &drawConstants_), "CreateBuffer");
    ID3D11Buffer* const buffers[] = {frameConstants_.Get(), drawConstants_.Get()};
    context_->VSSetConstantBuffers(0, std::size(buffers), buffers);
    context_->PSSetConstantBuffers(0, std::size(buffers), buffers);
  }

  void bindSampler() {
    const D3D11_SAMPLER_DESC desc{.Filter = filterOf(scene_.filter),
                                  .AddressU = D3D11_TEXTURE_ADDRESS_WRAP,
                                  .AddressV = D3D11_TEXTURE_ADDRESS_WRAP,
                                  .AddressW = D3D11_TEXTURE_ADDRESS_WRAP,
                                  .MaxAnisotropy = scene_.filter == Filter::Anisotropic ? kMaxAnisotropy : 1,
                                  .ComparisonFunc = D3D11_COMPARISON_NEVER,
                                  .MaxLOD = D3D11_FLOAT32_MAX};
    ComPtr<ID3D11SamplerState> sampler;
    check(device_->CreateSamplerState(&desc, &sampler), "CreateSamplerState");
    context_->PSSetSamplers(0, 1, sampler.GetAddressOf());
  }

  void bindRasterizerAndBlending() {
    const D3D11_RASTERIZER_DESC rasterizerDesc{.FillMode = D3D11_FILL_SOLID,
                                               .CullMode = D3D11_CULL_BACK,
                                               .FrontCounterClockwise = TRUE,
                                               .DepthClipEnable = TRUE};
    ComPtr<ID3D11RasterizerState> rasterizer;
    check(device_->CreateRasterizerState(&rasterizerDesc, &rasterizer), "CreateRasterizerState");
    context_->RSSetState(rasterizer.Get());

    if (scene_.compositing != Compositing::AlphaBlend) return;
    const D3D11_BLEND_DESC blendDesc{
        .RenderTarget = {{.BlendEnable = TRUE,
                          .SrcBlend = D3D11_BLEND_SRC_ALPHA,
                          .DestBlend = D3D11_BLEND_INV_SRC_ALPHA,
                          .BlendOp = D3D11_BLEND_OP_ADD,
                          .SrcBlendAlpha = D3D11_BLEND_SRC_ALPHA,
                          .DestBlendAlpha = D3D11_BLEND_INV_SRC_ALPHA,
                          .BlendOpAlpha = D3D11_BLEND_OP_ADD,
                          .RenderTargetWriteMask = D3D11_COLOR_WRITE_ENABLE_ALL}}};
    ComPtr<ID3D11BlendState> blend;
    check(device_->CreateBlendState(&blendDesc, &blend), "CreateBlendState");
    context_->OMSetBlendState(blend.Get(), nullptr, D3D11_DEFAULT_SAMPLE_MASK);
  }

  MeshBuffers upload(const sample::Mesh& mesh) {
    return {sample::createImmutableBuffer(device_.Get(), D3D11_BIND_VERTEX_BUFFER, mesh.vertices.data(),
                                          mesh.vertices.size() * sizeof(Vertex)),
            sample::createImmutableBuffer(device_.Get(), D3D11_BIND_INDEX_BUFFER, mesh.indices.data(),
                                          mesh.indices.size() * sizeof(uint32_t))};
  }

  ComPtr<ID3D11ShaderResourceView> upload(const Texture& texture) {
    const D3D11_TEXTURE2D_DESC desc{
        .Width = texture.levels[0].width,
        .Height = texture.levels[0].height,
        .MipLevels = static_cast<UINT>(texture.levels.size()),
        .ArraySize = 1,
        .Format = texture.format == TextureFormat::Bc1 ? DXGI_FORMAT_BC1_UNORM : DXGI_FORMAT_R8G8B8A8_UNORM,
        .SampleDesc = {.Count = 1},
        .Usage = D3D11_USAGE_IMMUTABLE,
        .BindFlags = D3D11_BIND_SHADER_RESOURCE};
    std::vector<D3D11_SUBRESOURCE_DATA> levels;
    levels.reserve(texture.levels.size());
    for (const MipLevel& level : texture.levels) levels.push_back({level.bytes.data(), level.rowPitch});
    ComPtr<ID3D11Texture2D> resource;
    ComPtr<ID3D11ShaderResourceView> view;
    check(device_->CreateTexture2D(&desc, levels.data(), &resource), "CreateTexture2D");
    check(device_->CreateShaderResourceView(resource.Get(), nullptr, &view), "CreateShaderResourceView");
    return view;
  }

  void bind(const MeshBuffers& mesh) {
    const UINT stride = sizeof(Vertex);
    const UINT offset = 0;
    context_->IASetVertexBuffers(0, 1, mesh.vertices.GetAddressOf(), &stride, &offset);
    context_->IASetIndexBuffer(mesh.indices.Get(), DXGI_FORMAT_R32_UINT, 0);
  }

  void bind(const Material& material) {
    for (UINT slot = 0; slot < material.size(); ++slot) {
      context_->PSSetShaderResources(slot, 1, textures_[material[slot]].GetAddressOf());
    }
  }

  template <typename Constants>
  void write(ID3D11Buffer* buffer, const Constants& constants) {
    D3D11_MAPPED_SUBRESOURCE mapped;
    check(context_->Map(buffer, 0, D3D11_MAP_WRITE_DISCARD, 0, &mapped), "Map");
    std::memcpy(mapped.pData, &constants, sizeof constants);
    context_->Unmap(buffer, 0);
  }

  const Scene& scene_;
  ComPtr<ID3D11Device> device_;
  ComPtr<ID3D11DeviceContext> context_;
  ComPtr<ID3D11Texture2D> target_;
  ComPtr<ID3D11Texture2D> onePixel_;
  ComPtr<ID3D11RenderTargetView> targetView_;
  ComPtr<ID3D11DepthStencilView> depthView_;
  ComPtr<ID3D11Buffer> frameConstants_;
  ComPtr<ID3D11Buffer> drawConstants_;
  std::vector<MeshBuffers> meshes_;
  std::vector<ComPtr<ID3D11ShaderResourceView>> textures_;
};

}  // namespace

std::unique_ptr<Renderer> makeDirect3D11Renderer(const Scene& scene) {
  return std::make_unique<Direct3D11Renderer>(scene);
}

}  // namespace weft::bench
