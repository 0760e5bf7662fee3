// From settings to samplers, shaders and draws.
#include "lab/program/renderer.h"

#include <d3dcompiler.h>

#include "format/texel.h"
#include "lab/program/mesh.h"

namespace weft::lab {
namespace {

constexpr char kShaderSource[] =
#include "lab_hlsl.inc"
    ;

/// As in lab.hlsl.
enum class Method : uint8_t { Sample, Compare, Ripmap, Supersample };

struct Constants {
  std::array<float, 16> toClip;
  std::array<float, 2> uvScale, uvOffset;
  std::array<float, 4> border;
  std::array<uint32_t, 2> addressModes, textureSize;
  float gain, lift, reference;
  int samples;
  float lodBias, minLod, maxLod;
  int blend;
  RipLevels ripLevels;
};

ComPtr<ID3DBlob> compile(const char* entryPoint, const char* profile, View view, Method method) {
  const std::string viewText = std::to_string(static_cast<int>(view));
  const std::string methodText = std::to_string(static_cast<int>(method));
  const D3D_SHADER_MACRO macros[] = {{"VIEW", viewText.c_str()}, {"METHOD", methodText.c_str()}, {}};
  ComPtr<ID3DBlob> code;
  ComPtr<ID3DBlob> messages;
  const HRESULT result = D3DCompile(kShaderSource, sizeof kShaderSource - 1, "lab.hlsl", macros, nullptr,
                                    entryPoint, profile, D3DCOMPILE_DEBUG, 0, &code, &messages);
  if (FAILED(result) && messages)
    fail(ErrorCode::Internal, "{}", static_cast<const char*>(messages->GetBufferPointer()));
  check(result, "D3DCompile");
  return code;
}

Method methodOf(const Side& side) {
  if (side.filter == Filter::Ripmap) return Method::Ripmap;
  if (side.filter == Filter::Supersample) return Method::Supersample;
  return side.reduction == Reduction::Comparison ? Method::Compare : Method::Sample;
}

Form formOf(const Side& side) {
  if (methodOf(side) == Method::Ripmap) return Form::Ripmap;
  return methodOf(side) == Method::Compare ? Form::Red : Form::Color;
}

MipFilter mipFilterOf(const Side& side) {
  if (side.filter == Filter::Supersample) return MipFilter::None;
  if (side.filter == Filter::Ripmap) return MipFilter::Linear;
  if (side.mipFilter != MipFilter::Auto) return side.mipFilter;
  return side.filter == Filter::Point || side.filter == Filter::Bilinear ? MipFilter::None
                                                                         : MipFilter::Linear;
}

bool usesMips(const Side& side) { return mipFilterOf(side) != MipFilter::None; }

ComPtr<ID3D11SamplerState> createSampler(ID3D11Device* device, const Side& side, Reduction reduction) {
  const auto typeOf = [&](TexelFilter filter) {
    const bool point =
        filter == TexelFilter::Auto ? side.filter == Filter::Point : filter == TexelFilter::Point;
    return point ? D3D11_FILTER_TYPE_POINT : D3D11_FILTER_TYPE_LINEAR;
  };
  const D3D11_FILTER_TYPE mip =
      mipFilterOf(side) == MipFilter::Linear ? D3D11_FILTER_TYPE_LINEAR : D3D11_FILTER_TYPE_POINT;
  const UINT filter = side.filter == Filter::Anisotropic
                          ? D3D11_FILTER_ANISOTROPIC
                          : typeOf(side.minFilter) << D3D11_MIN_FILTER_SHIFT |
                                typeOf(side.magFilter) << D3D11_MAG_FILTER_SHIFT |
                                mip << D3D11_MIP_FILTER_SHIFT;
  constexpr UINT kReductionStep = D3D11_FILTER_COMPARISON_MIN_MAG_MIP_POINT;
  const D3D11_SAMPLER_DESC desc = {
      .Filter = static_cast<D3D11_FILTER>(filter + static_cast<UINT>(reduction) * kReductionStep),
      .AddressU = static_cast<D3D11_TEXTURE_ADDRESS_MODE>(side.addressOf(0)),
      .AddressV = static_cast<D3D11_TEXTURE_ADDRESS_MODE>(side.addressOf(1)),
      .AddressW = static_cast<D3D11_TEXTURE_ADDRESS_MODE>(side.addressOf(2)),
      .MipLODBias = side.lodBias,
      .MaxAnisotropy = static_cast<UINT>(side.anisotropy),
      .ComparisonFunc = static_cast<D3D11_COMPARISON_FUNC>(side.comparison),
      .BorderColor = {side.border[0], side.border[1], side.border[2], side.border[3]},
      .MinLOD = side.minLod,
      .MaxLOD = side.maxLod};
  ComPtr<ID3D11SamplerState> sampler;
  check(device->CreateSamplerState(&desc, &sampler), "CreateSamplerState");
  return sampler;
}

}  // namespace

Renderer::Renderer() {
  check(D3D11CreateDevice(nullptr, D3D_DRIVER_TYPE_HARDWARE, nullptr, 0, nullptr, 0, D3D11_SDK_VERSION,
                          &device_, nullptr, &context_),
        "D3D11CreateDevice");
  const ComPtr<ID3DBlob> code = compile("vertexMain", "vs_5_0", View::Value, Method::Sample);
  check(device_->CreateVertexShader(code->GetBufferPointer(), code->GetBufferSize(), nullptr, &vertexShader_),
        "CreateVertexShader");
  const D3D11_INPUT_ELEMENT_DESC elements[] = {{"POSITION", 0, DXGI_FORMAT_R32G32B32_FLOAT, 0},
                                               {"TEXCOORD", 0, DXGI_FORMAT_R32G32_FLOAT, 1}};
  check(device_->CreateInputLayout(elements, std::size(elements), code->GetBufferPointer(),
                                   code->GetBufferSize(), &layout_),
        "CreateInputLayout");
  const Constants constants{};
  constants_ = createBuffer(D3D11_BIND_CONSTANT_BUFFER, &constants, sizeof constants);
}

ComPtr<ID3D11Buffer> Renderer::createBuffer(UINT bindFlags, const void* data, size_t bytes) const {
  const D3D11_BUFFER_DESC desc = {.ByteWidth = static_cast<UINT>(bytes), .BindFlags = bindFlags};
  const D3D11_SUBRESOURCE_DATA contents = {.pSysMem = data};
  ComPtr<ID3D11Buffer> buffer;
  check(device_->CreateBuffer(&desc, &contents, &buffer), "CreateBuffer");
  return buffer;
}

void Renderer::prepareMesh(const MeshSettings& settings) {
  if (meshSettings_ == settings) return;
  meshSettings_.reset();
  const Mesh mesh = makeMesh(settings);
  positions_ =
      createBuffer(D3D11_BIND_VERTEX_BUFFER, mesh.positions.data(), std::span(mesh.positions).size_bytes());
  uvs_ = createBuffer(D3D11_BIND_VERTEX_BUFFER, mesh.uvs.data(), std::span(mesh.uvs).size_bytes());
  vertexCount_ = mesh.positions.size();
  closed_ = mesh.closed;
  meshSettings_ = settings;
}

void Renderer::prepareTarget(UINT width, UINT height, bool srgb) {
  if (targetShape_ == std::tuple(width, height, srgb)) return;
  targetShape_ = {};
  const CD3D11_TEXTURE2D_DESC color(DXGI_FORMAT_R8G8B8A8_TYPELESS, width, height, 1, 1,
                                    D3D11_BIND_RENDER_TARGET | D3D11_BIND_SHADER_RESOURCE);
  check(device_->CreateTexture2D(&color, nullptr, &target_), "CreateTexture2D");
  const D3D11_RENDER_TARGET_VIEW_DESC written = {
      srgb ? DXGI_FORMAT_R8G8B8A8_UNORM_SRGB : DXGI_FORMAT_R8G8B8A8_UNORM, D3D11_RTV_DIMENSION_TEXTURE2D};
  check(device_->CreateRenderTargetView(target_.Get(), &written, &targetView_), "CreateRenderTargetView");
  const D3D11_RENDER_TARGET_VIEW_DESC stored = {DXGI_FORMAT_R8G8B8A8_UNORM, D3D11_RTV_DIMENSION_TEXTURE2D};
  check(device_->CreateRenderTargetView(target_.Get(), &stored, &storedView_), "CreateRenderTargetView");
  D3D11_SHADER_RESOURCE_VIEW_DESC read = {DXGI_FORMAT_R8G8B8A8_UNORM, D3D11_SRV_DIMENSION_TEXTURE2D};
  read.Texture2D = {0, 1};
  check(device_->CreateShaderResourceView(target_.Get(), &read, &picture_), "CreateShaderResourceView");

  const CD3D11_TEXTURE2D_DESC depthDesc(DXGI_FORMAT_D32_FLOAT, width, height, 1, 1, D3D11_BIND_DEPTH_STENCIL);
  ComPtr<ID3D11Texture2D> depth;
  check(device_->CreateTexture2D(&depthDesc, nullptr, &depth), "CreateTexture2D");
  check(device_->CreateDepthStencilView(depth.Get(), nullptr, &depthView_), "CreateDepthStencilView");
  targetShape_ = {width, height, srgb};
}

void Renderer::bindPipeline(const Settings& settings, std::optional<Pixel> only) {
  context_->ClearState();
  ID3D11Buffer* const buffers[] = {positions_.Get(), uvs_.Get()};
  const UINT strides[] = {sizeof(DirectX::XMFLOAT3), sizeof(DirectX::XMFLOAT2)};
  const UINT offsets[] = {0, 0};
  context_->IASetVertexBuffers(0, std::size(buffers), buffers, strides, offsets);
  context_->IASetInputLayout(layout_.Get());
  context_->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
  context_->VSSetShader(vertexShader_.Get(), nullptr, 0);
  context_->VSSetConstantBuffers(0, 1, constants_.GetAddressOf());
  context_->PSSetConstantBuffers(0, 1, constants_.GetAddressOf());

  const D3D11_RASTERIZER_DESC rasterizerDesc = {.FillMode = D3D11_FILL_SOLID,
                                                .CullMode = closed_ ? D3D11_CULL_BACK : D3D11_CULL_NONE,
                                                .DepthClipEnable = TRUE,
                                                .ScissorEnable = only.has_value()};
  ComPtr<ID3D11RasterizerState> rasterizer;
  check(device_->CreateRasterizerState(&rasterizerDesc, &rasterizer), "CreateRasterizerState");
  context_->RSSetState(rasterizer.Get());
  if (only) {
    constexpr int kReach = 2;
    const auto [x, y] = *only;
    const D3D11_RECT scissor = {std::max(x - kReach, 0), std::max(y - kReach, 0), x + kReach + 1,
                                y + kReach + 1};
    context_->RSSetScissorRects(1, &scissor);
  }

  D3D11_BLEND_DESC blendDesc = {};
  blendDesc.RenderTarget[0] = {
      .BlendEnable = settings.blend,
      .SrcBlend = D3D11_BLEND_SRC_ALPHA,
      .DestBlend = D3D11_BLEND_INV_SRC_ALPHA,
      .BlendOp = D3D11_BLEND_OP_ADD,
      .SrcBlendAlpha = D3D11_BLEND_ZERO,
      .DestBlendAlpha = D3D11_BLEND_ONE,
      .BlendOpAlpha = D3D11_BLEND_OP_ADD,
      .RenderTargetWriteMask = D3D11_COLOR_WRITE_ENABLE_ALL & ~D3D11_COLOR_WRITE_ENABLE_ALPHA};
  ComPtr<ID3D11BlendState> blend;
  check(device_->CreateBlendState(&blendDesc, &blend), "CreateBlendState");
  context_->OMSetBlendState(blend.Get(), nullptr, D3D11_DEFAULT_SAMPLE_MASK);
}

void Renderer::drawSide(const Settings& settings, const Side& side, View view,
                        const D3D11_VIEWPORT& viewport) {
  const Method method = methodOf(side);
  ComPtr<ID3D11PixelShader>& shader = pixelShaders_[{view, static_cast<int>(method)}];
  if (!shader) {
    const ComPtr<ID3DBlob> code = compile("pixelMain", "ps_5_0", view, method);
    check(device_->CreatePixelShader(code->GetBufferPointer(), code->GetBufferSize(), nullptr, &shader),
          "CreatePixelShader");
  }
  const Constants constants = {
      .toClip = cameraMatrix(settings),
      .uvScale = settings.uvScale,
      .uvOffset = settings.uvOffset,
      .border = side.border,
      .addressModes = {static_cast<uint32_t>(side.addressOf(0)), static_cast<uint32_t>(side.addressOf(1))},
      .textureSize = {textures_->info().width, textures_->info().height},
      .gain = settings.gain,
      .lift = settings.lift,
      .reference = side.reference,
      .samples = side.samples,
      .lodBias = side.lodBias,
      .minLod = side.minLod,
      .maxLod = side.maxLod,
      .blend = settings.blend,
      .ripLevels = textures_->ripLevels()};
  context_->UpdateSubresource(constants_.Get(), 0, nullptr, &constants, 0, 0);

  ID3D11ShaderResourceView* const views[] = {
      textures_->get(formOf(side), usesMips(side)).view.Get(),
      view == View::Mips ? textures_->get(Form::LevelColors, usesMips(side)).view.Get() : nullptr};
  const ComPtr<ID3D11SamplerState> own = createSampler(device(), side, side.reduction);
  const ComPtr<ID3D11SamplerState> standard = createSampler(device(), side, Reduction::Standard);
  ID3D11SamplerState* const samplers[] = {own.Get(), standard.Get()};
  context_->PSSetShader(shader.Get(), nullptr, 0);
  context_->PSSetShaderResources(0, std::size(views), views);
  context_->PSSetSamplers(0, std::size(samplers), samplers);
  const bool showsTexture = view == View::Lookup || view == View::Value;
  context_->OMSetRenderTargets(1, (showsTexture ? targetView_ : storedView_).GetAddressOf(),
                               depthView_.Get());
  context_->RSSetViewports(1, &viewport);
  context_->Draw(vertexCount_, 0);
}

void Renderer::draw(const Settings& settings, std::optional<Pixel> only) {
  if (!textures_ || textures_->settings() != settings.texture)
    textures_ = std::make_unique<Textures>(device(), settings.texture);
  prepareMesh(settings.mesh);
  prepareTarget(settings.pictureWidth(), settings.size[1], textures_->isLinearLight());
  bindPipeline(settings, only);
  float background[] = {0, 0, 0, 1};
  for (size_t c = 0; c < settings.background.size(); ++c)
    background[c] =
        textures_->isLinearLight() ? format::srgbToLinear(settings.background[c]) : settings.background[c];
  context_->ClearRenderTargetView(targetView_.Get(), background);
  context_->ClearDepthStencilView(depthView_.Get(), D3D11_CLEAR_DEPTH, 1, 0);

  const int across = settings.view == View::Steps ? 2 : 1;
  const int width = settings.size[0] / across;
  const int height = settings.size[1] / across;
  for (int place = 0; place * settings.size[0] < settings.pictureWidth(); ++place) {
    const Side& side = settings.sides[settings.shown == Sides::Right ? 1 : place];
    for (int step = 0; step < across * across; ++step) {
      const int left = place * settings.size[0] + step % across * width;
      const int top = step / across * height;
      const bool misses = only && ((*only)[0] < left || (*only)[0] >= left + width || (*only)[1] < top ||
                                   (*only)[1] >= top + height);
      if (misses) continue;
      drawSide(settings, side, across == 1 ? settings.view : static_cast<View>(step),
               CD3D11_VIEWPORT(left, top, width, height));
    }
  }
  context_->OMSetRenderTargets(0, nullptr, nullptr);
}

image::Texture Renderer::readBack() const {
  const auto [width, height, srgb] = targetShape_;
  const CD3D11_TEXTURE2D_DESC desc(DXGI_FORMAT_R8G8B8A8_UNORM, width, height, 1, 1, 0, D3D11_USAGE_STAGING,
                                   D3D11_CPU_ACCESS_READ);
  ComPtr<ID3D11Texture2D> staging;
  check(device_->CreateTexture2D(&desc, nullptr, &staging), "CreateTexture2D");
  context_->CopyResource(staging.Get(), target_.Get());
  const format::Format format = srgb ? format::Format::R8G8B8A8UnormSrgb : format::Format::R8G8B8A8Unorm;
  image::Texture picture({.format = format, .width = width, .height = height});
  D3D11_MAPPED_SUBRESOURCE mapped;
  check(context_->Map(staging.Get(), 0, D3D11_MAP_READ, 0, &mapped), "Map");
  image::copySurface({format, width, height, mapped.RowPitch, static_cast<const std::byte*>(mapped.pData)},
                     picture.surface());
  context_->Unmap(staging.Get(), 0);
  return picture;
}

uint64_t Renderer::textureBytes(const Side& side) {
  return textures_->get(formOf(side), usesMips(side)).bytes;
}

}  // namespace weft::lab
