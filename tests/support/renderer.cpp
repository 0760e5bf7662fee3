// The Direct3D 11 calls behind the tests' short forms.
#include "support/renderer.h"

#include <d3dcompiler.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace weft::test {
namespace {

constexpr UINT kBlockEdge = 4;

bool isCompressed(DXGI_FORMAT format) {
  return (format >= DXGI_FORMAT_BC1_TYPELESS && format <= DXGI_FORMAT_BC5_SNORM) ||
         (format >= DXGI_FORMAT_BC6H_TYPELESS && format <= DXGI_FORMAT_BC7_UNORM_SRGB);
}

/// The texels, or blocks, along an edge of a subresource.
UINT edgeOf(const D3D11_TEXTURE2D_DESC& desc, UINT topEdge, UINT subresource) {
  const UINT texels = std::max(topEdge >> (subresource % desc.MipLevels), 1U);
  return isCompressed(desc.Format) ? (texels + kBlockEdge - 1) / kBlockEdge : texels;
}

D3D11_BLEND alphaFactor(D3D11_BLEND factor) {
  switch (factor) {
    case D3D11_BLEND_SRC_COLOR: return D3D11_BLEND_SRC_ALPHA;
    case D3D11_BLEND_INV_SRC_COLOR: return D3D11_BLEND_INV_SRC_ALPHA;
    case D3D11_BLEND_DEST_COLOR: return D3D11_BLEND_DEST_ALPHA;
    case D3D11_BLEND_INV_DEST_COLOR: return D3D11_BLEND_INV_DEST_ALPHA;
    default: return factor;
  }
}

}  // namespace

void check(HRESULT result, const char* file, int line) {
  if (SUCCEEDED(result)) return;
  char code[16];
  std::snprintf(code, sizeof code, "%#010x", static_cast<unsigned>(result));
  throw std::runtime_error(std::string(file) + ":" + std::to_string(line) + ": the call returned " + code);
}

ComPtr<ID3DBlob> compile(const std::string& source, const char* entry, const char* profile) {
  ComPtr<ID3DBlob> code;
  ComPtr<ID3DBlob> messages;
  const HRESULT result = D3DCompile(source.data(), source.size(), "test.hlsl", nullptr, nullptr, entry,
                                    profile, 0, 0, &code, &messages);
  if (FAILED(result) && messages) {
    throw std::runtime_error(static_cast<const char*>(messages->GetBufferPointer()) + source);
  }
  check(result);
  return code;
}

const uint8_t* Image::address(UINT x, UINT y, size_t size) const {
  const size_t offset = (size_t{y} * width + x) * texelBytes;
  if (x >= width || offset + size > bytes.size()) throw std::out_of_range("The texel is outside the image.");
  return bytes.data() + offset;
}

UINT texelBytes(DXGI_FORMAT format) {
  // DXGI numbers its formats in runs of one size.
  constexpr std::pair<DXGI_FORMAT, UINT> kLastOfRun[] = {{DXGI_FORMAT_R32G32B32A32_SINT, 16},
                                                         {DXGI_FORMAT_R32G32B32_SINT, 12},
                                                         {DXGI_FORMAT_X32_TYPELESS_G8X24_UINT, 8},
                                                         {DXGI_FORMAT_X24_TYPELESS_G8_UINT, 4},
                                                         {DXGI_FORMAT_R16_SINT, 2},
                                                         {DXGI_FORMAT_R1_UNORM, 1},
                                                         {DXGI_FORMAT_G8R8_G8B8_UNORM, 4},
                                                         {DXGI_FORMAT_BC1_UNORM_SRGB, 8},
                                                         {DXGI_FORMAT_BC3_UNORM_SRGB, 16},
                                                         {DXGI_FORMAT_BC4_SNORM, 8},
                                                         {DXGI_FORMAT_BC5_SNORM, 16},
                                                         {DXGI_FORMAT_B5G5R5A1_UNORM, 2},
                                                         {DXGI_FORMAT_B8G8R8X8_UNORM_SRGB, 4},
                                                         {DXGI_FORMAT_BC7_UNORM_SRGB, 16},
                                                         {DXGI_FORMAT_B4G4R4A4_UNORM, 2}};
  for (const auto& [last, bytes] : kLastOfRun) {
    if (format <= last) return bytes;
  }
  throw std::invalid_argument("The format's size is unknown.");
}

Renderer::Renderer(Adapter adapter) {
  const Variable choice("WEFT_ADAPTER", settingOf(adapter));
  const D3D_DRIVER_TYPE type =
      adapter == Adapter::Reference ? D3D_DRIVER_TYPE_REFERENCE : D3D_DRIVER_TYPE_HARDWARE;
  const D3D_FEATURE_LEVEL level = D3D_FEATURE_LEVEL_11_1;
  check(
      D3D11CreateDevice(nullptr, type, nullptr, 0, &level, 1, D3D11_SDK_VERSION, &device, nullptr, &context));
}

Renderer::~Renderer() = default;

ComPtr<ID3D11Buffer> Renderer::makeBuffer(UINT bindFlags, Bytes contents, D3D11_USAGE usage) {
  D3D11_BUFFER_DESC desc = {.ByteWidth = contents.size, .Usage = usage, .BindFlags = bindFlags};
  if (usage == D3D11_USAGE_DYNAMIC) desc.CPUAccessFlags = D3D11_CPU_ACCESS_WRITE;
  if (usage == D3D11_USAGE_STAGING) desc.CPUAccessFlags = D3D11_CPU_ACCESS_READ | D3D11_CPU_ACCESS_WRITE;
  const D3D11_SUBRESOURCE_DATA data = {.pSysMem = contents.data};
  ComPtr<ID3D11Buffer> buffer;
  check(device->CreateBuffer(&desc, &data, &buffer));
  return buffer;
}

ComPtr<ID3D11Texture2D> Renderer::makeTexture(const D3D11_TEXTURE2D_DESC& desc,
                                              const std::vector<Bytes>& subresources) {
  std::vector<D3D11_SUBRESOURCE_DATA> data;
  for (UINT i = 0; i < subresources.size(); ++i) {
    const UINT pitch = edgeOf(desc, desc.Width, i) * texelBytes(desc.Format);
    if (subresources[i].size < pitch * edgeOf(desc, desc.Height, i)) {
      throw std::invalid_argument("There are too few texels for subresource " + std::to_string(i));
    }
    data.push_back({subresources[i].data, pitch, 0});
  }
  ComPtr<ID3D11Texture2D> texture;
  check(device->CreateTexture2D(&desc, data.empty() ? nullptr : data.data(), &texture));
  return texture;
}

ComPtr<ID3D11Texture2D> Renderer::makeTexture(UINT width, UINT height, DXGI_FORMAT format, Bytes texels) {
  return makeTexture(CD3D11_TEXTURE2D_DESC(format, width, height, 1, 1), {texels});
}

ComPtr<ID3D11ShaderResourceView> Renderer::makeView(ID3D11Resource* resource,
                                                    const D3D11_SHADER_RESOURCE_VIEW_DESC* desc) {
  ComPtr<ID3D11ShaderResourceView> view;
  check(device->CreateShaderResourceView(resource, desc, &view));
  return view;
}

Target Renderer::makeTarget(UINT width, UINT height, DXGI_FORMAT format) {
  Target made;
  made.texture = makeTexture(CD3D11_TEXTURE2D_DESC(format, width, height, 1, 1,
                                                   D3D11_BIND_RENDER_TARGET | D3D11_BIND_SHADER_RESOURCE));
  check(device->CreateRenderTargetView(made.texture.Get(), nullptr, &made.view));
  made.shaderView = makeView(made.texture.Get());
  context->ClearRenderTargetView(made.view.Get(), Float4().data());
  return made;
}

DepthTarget Renderer::makeDepthTarget(UINT width, UINT height, DXGI_FORMAT format) {
  DepthTarget made;
  made.texture = makeTexture(CD3D11_TEXTURE2D_DESC(format, width, height, 1, 1, D3D11_BIND_DEPTH_STENCIL));
  check(device->CreateDepthStencilView(made.texture.Get(), nullptr, &made.view));
  context->ClearDepthStencilView(made.view.Get(), D3D11_CLEAR_DEPTH | D3D11_CLEAR_STENCIL, 1, 0);
  return made;
}

void Renderer::useTarget(UINT width, UINT height, DXGI_FORMAT format) {
  target = makeTarget(width, height, format);
  width_ = width;
  height_ = height;
  context->OMSetRenderTargets(1, target.view.GetAddressOf(), nullptr);
  useViewport({0, 0, static_cast<float>(width), static_cast<float>(height), 0, 1});
}

void Renderer::useDepthTarget(DXGI_FORMAT format) {
  depthTarget = makeDepthTarget(width_, height_, format);
  context->OMSetRenderTargets(1, target.view.GetAddressOf(), depthTarget.view.Get());
}

void Renderer::useViewport(const D3D11_VIEWPORT& viewport) { context->RSSetViewports(1, &viewport); }

void Renderer::useVertexShader(const std::string& source,
                               const std::vector<D3D11_INPUT_ELEMENT_DESC>& elements) {
  const ComPtr<ID3DBlob> code = compile(source, "main", "vs_5_0");
  ComPtr<ID3D11VertexShader> shader;
  check(device->CreateVertexShader(code->GetBufferPointer(), code->GetBufferSize(), nullptr, &shader));
  context->VSSetShader(shader.Get(), nullptr, 0);
  ComPtr<ID3D11InputLayout> layout;
  if (!elements.empty()) {
    check(device->CreateInputLayout(elements.data(), elements.size(), code->GetBufferPointer(),
                                    code->GetBufferSize(), &layout));
  }
  context->IASetInputLayout(layout.Get());
}

void Renderer::usePixelShader(const std::string& source) {
  const ComPtr<ID3DBlob> code = compile(source, "main", "ps_5_0");
  ComPtr<ID3D11PixelShader> shader;
  check(device->CreatePixelShader(code->GetBufferPointer(), code->GetBufferSize(), nullptr, &shader));
  context->PSSetShader(shader.Get(), nullptr, 0);
}

void Renderer::useStandardPipeline() {
  useVertexShader(R"(
    void main(float4 p : POSITION, float4 c : COLOR, out float4 position : SV_Position, out float4 color : COLOR) {
      position = p;
      color = c;
    })",
                  {{"POSITION", 0, DXGI_FORMAT_R32G32B32A32_FLOAT, 0, offsetof(Vertex, position)},
                   {"COLOR", 0, DXGI_FORMAT_R32G32B32A32_FLOAT, 0, offsetof(Vertex, color)}});
  usePixelShader("float4 main(float4 p : SV_Position, float4 c : COLOR) : SV_Target { return c; }");
  context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
  useState(noCulling());
}

void Renderer::useState(const D3D11_RASTERIZER_DESC& desc) {
  ComPtr<ID3D11RasterizerState> state;
  check(device->CreateRasterizerState(&desc, &state));
  context->RSSetState(state.Get());
}

void Renderer::useState(const D3D11_DEPTH_STENCIL_DESC& desc, UINT stencilReference) {
  ComPtr<ID3D11DepthStencilState> state;
  check(device->CreateDepthStencilState(&desc, &state));
  context->OMSetDepthStencilState(state.Get(), stencilReference);
}

void Renderer::useState(const D3D11_BLEND_DESC& desc, const Float4& factor, UINT sampleMask) {
  ComPtr<ID3D11BlendState> state;
  check(device->CreateBlendState(&desc, &state));
  context->OMSetBlendState(state.Get(), factor.data(), sampleMask);
}

void Renderer::useAddition() { useState(blending(D3D11_BLEND_ONE, D3D11_BLEND_ONE)); }

void Renderer::useVertices(UINT slot, Bytes contents, UINT stride, UINT offset) {
  const ComPtr<ID3D11Buffer> buffer = makeBuffer(D3D11_BIND_VERTEX_BUFFER, contents);
  context->IASetVertexBuffers(slot, 1, buffer.GetAddressOf(), &stride, &offset);
}

void Renderer::useIndices(Bytes contents, DXGI_FORMAT format, UINT offset) {
  context->IASetIndexBuffer(makeBuffer(D3D11_BIND_INDEX_BUFFER, contents).Get(), format, offset);
}

void Renderer::useConstants(Bytes contents, UINT slot) {
  const ComPtr<ID3D11Buffer> buffer = makeBuffer(D3D11_BIND_CONSTANT_BUFFER, contents);
  context->VSSetConstantBuffers(slot, 1, buffer.GetAddressOf());
  context->PSSetConstantBuffers(slot, 1, buffer.GetAddressOf());
}

void Renderer::useTexture(ID3D11Resource* resource, UINT slot, const D3D11_SHADER_RESOURCE_VIEW_DESC* desc) {
  const ComPtr<ID3D11ShaderResourceView> view = makeView(resource, desc);
  context->VSSetShaderResources(slot, 1, view.GetAddressOf());
  context->PSSetShaderResources(slot, 1, view.GetAddressOf());
}

void Renderer::useSampler(const D3D11_SAMPLER_DESC& desc, UINT slot) {
  ComPtr<ID3D11SamplerState> sampler;
  check(device->CreateSamplerState(&desc, &sampler));
  context->VSSetSamplers(slot, 1, sampler.GetAddressOf());
  context->PSSetSamplers(slot, 1, sampler.GetAddressOf());
}

Vertex Renderer::at(float x, float y, const Float4& color, float z) const {
  return {{2 * x / width_ - 1, 1 - 2 * y / height_, z, 1}, color};
}

void Renderer::draw(const std::vector<Vertex>& vertices, D3D11_PRIMITIVE_TOPOLOGY topology) {
  useVertices(0, vertices, sizeof(Vertex));
  context->IASetPrimitiveTopology(topology);
  context->Draw(vertices.size(), 0);
}

void Renderer::fill(const Float4& color, float z) {
  draw({{{-1, 1, z, 1}, color}, {{3, 1, z, 1}, color}, {{-1, -3, z, 1}, color}});
}

void Renderer::clear(const Float4& color) { context->ClearRenderTargetView(target.view.Get(), color.data()); }

Image Renderer::read(ID3D11Resource* resource, UINT subresource) {
  Image image;
  ComPtr<ID3D11Resource> staging;
  D3D11_RESOURCE_DIMENSION dimension;
  resource->GetType(&dimension);
  if (dimension == D3D11_RESOURCE_DIMENSION_BUFFER) {
    D3D11_BUFFER_DESC desc;
    static_cast<ID3D11Buffer*>(resource)->GetDesc(&desc);
    image = {desc.ByteWidth, 1, 1};
    staging = makeBuffer(0, std::vector<uint8_t>(desc.ByteWidth), D3D11_USAGE_STAGING);
  } else {
    D3D11_TEXTURE2D_DESC desc;
    static_cast<ID3D11Texture2D*>(resource)->GetDesc(&desc);
    image = {edgeOf(desc, desc.Width, subresource), edgeOf(desc, desc.Height, subresource),
             texelBytes(desc.Format)};
    staging =
        makeTexture(CD3D11_TEXTURE2D_DESC(desc.Format, desc.Width, desc.Height, desc.ArraySize,
                                          desc.MipLevels, 0, D3D11_USAGE_STAGING, D3D11_CPU_ACCESS_READ));
  }
  context->CopyResource(staging.Get(), resource);

  D3D11_MAPPED_SUBRESOURCE mapped;
  check(context->Map(staging.Get(), subresource, D3D11_MAP_READ, 0, &mapped));
  const size_t rowBytes = size_t{image.width} * image.texelBytes;
  image.bytes.resize(rowBytes * image.height);
  for (size_t y = 0; y < image.height; ++y) {
    std::memcpy(&image.bytes[y * rowBytes], static_cast<const uint8_t*>(mapped.pData) + y * mapped.RowPitch,
                rowBytes);
  }
  context->Unmap(staging.Get(), subresource);
  return image;
}

std::string Renderer::picture() {
  const Image image = read();
  std::string text;
  for (UINT y = 0; y < image.height; ++y) {
    if (y != 0) text += ' ';
    for (UINT x = 0; x < image.width; ++x) {
      const float red = image.at(x, y)[0];
      const float whole = std::round(red);
      const bool isDigit = whole >= 0 && whole <= 9 && std::abs(red - whole) < 1e-3F;
      text += isDigit ? ".123456789"[static_cast<int>(whole)] : '?';
    }
  }
  return text;
}

D3D11_RASTERIZER_DESC noCulling() {
  return {.FillMode = D3D11_FILL_SOLID, .CullMode = D3D11_CULL_NONE, .DepthClipEnable = TRUE};
}

D3D11_BLEND_DESC blending(D3D11_BLEND source, D3D11_BLEND destination, D3D11_BLEND_OP op) {
  D3D11_BLEND_DESC desc = {};
  std::fill(std::begin(desc.RenderTarget), std::end(desc.RenderTarget),
            D3D11_RENDER_TARGET_BLEND_DESC{TRUE, source, destination, op, alphaFactor(source),
                                           alphaFactor(destination), op, D3D11_COLOR_WRITE_ENABLE_ALL});
  return desc;
}

D3D11_SAMPLER_DESC sampling(D3D11_FILTER filter, D3D11_TEXTURE_ADDRESS_MODE mode) {
  return {.Filter = filter,
          .AddressU = mode,
          .AddressV = mode,
          .AddressW = mode,
          .ComparisonFunc = D3D11_COMPARISON_NEVER,
          .MaxLOD = D3D11_FLOAT32_MAX};
}

}  // namespace weft::test
