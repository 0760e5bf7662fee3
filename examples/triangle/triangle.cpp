// The smallest useful program: draws one textured triangle, and saves it as a PPM picture.
//
//   g++ triangle.cpp $(pkg-config --cflags --libs weft) -o triangle
//   ./triangle [hardware | warp | reference]
#include <d3d11.h>
#include <d3dcompiler.h>
#include <wrl/client.h>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string_view>

using Microsoft::WRL::ComPtr;

namespace {

constexpr UINT kSize = 256;

constexpr std::string_view kShaders = R"(
Texture2D tiles : register(t0);
SamplerState tileSampler : register(s0);

struct Pixel {
  float4 position : SV_Position;
  float2 uv : TEXCOORD;
};

Pixel vertexMain(float2 position : POSITION, float2 uv : TEXCOORD) {
  Pixel pixel = {float4(position, 0, 1), uv};
  return pixel;
}

float4 pixelMain(Pixel pixel) : SV_Target {
  return tiles.Sample(tileSampler, pixel.uv);
}
)";

void require(bool condition, const char* message) {
  if (condition) return;
  std::fprintf(stderr, "triangle: %s\n", message);
  std::exit(EXIT_FAILURE);
}

#define CHECK(call) require(SUCCEEDED(call), #call " failed.")

ComPtr<ID3DBlob> compile(const char* entryPoint, const char* profile) {
  ComPtr<ID3DBlob> code, messages;
  const HRESULT result = D3DCompile(kShaders.data(), kShaders.size(), "triangle.hlsl", nullptr, nullptr,
                                    entryPoint, profile, 0, 0, &code, &messages);
  require(SUCCEEDED(result), messages ? static_cast<char*>(messages->GetBufferPointer()) : "No shader.");
  return code;
}

D3D11_TEXTURE2D_DESC squareTexture(UINT size, UINT bindFlags) {
  return CD3D11_TEXTURE2D_DESC(DXGI_FORMAT_R8G8B8A8_UNORM, size, size, 1, 1, bindFlags);
}

// The context keeps a reference to whatever is bound to it, so these functions can let go of theirs.
void bindShadersAndVertices(ID3D11Device* device, ID3D11DeviceContext* context) {
  const ComPtr<ID3DBlob> vs = compile("vertexMain", "vs_4_0");
  const ComPtr<ID3DBlob> ps = compile("pixelMain", "ps_4_0");
  ComPtr<ID3D11VertexShader> vertexShader;
  ComPtr<ID3D11PixelShader> pixelShader;
  CHECK(device->CreateVertexShader(vs->GetBufferPointer(), vs->GetBufferSize(), nullptr, &vertexShader));
  CHECK(device->CreatePixelShader(ps->GetBufferPointer(), ps->GetBufferSize(), nullptr, &pixelShader));
  context->VSSetShader(vertexShader.Get(), nullptr, 0);
  context->PSSetShader(pixelShader.Get(), nullptr, 0);

  struct Vertex {
    float x, y, u, v;
  };
  const D3D11_INPUT_ELEMENT_DESC elements[] = {
      {"POSITION", 0, DXGI_FORMAT_R32G32_FLOAT, 0, offsetof(Vertex, x), D3D11_INPUT_PER_VERTEX_DATA, 0},
      {"TEXCOORD", 0, DXGI_FORMAT_R32G32_FLOAT, 0, offsetof(Vertex, u), D3D11_INPUT_PER_VERTEX_DATA, 0}};
  ComPtr<ID3D11InputLayout> layout;
  CHECK(device->CreateInputLayout(elements, std::size(elements), vs->GetBufferPointer(), vs->GetBufferSize(),
                                  &layout));
  context->IASetInputLayout(layout.Get());

  // Clockwise, which is the front by default. The texture repeats four times across and down.
  const Vertex vertices[] = {{0, 0.75F, 2, 0}, {0.75F, -0.75F, 4, 4}, {-0.75F, -0.75F, 0, 4}};
  const CD3D11_BUFFER_DESC desc(sizeof vertices, D3D11_BIND_VERTEX_BUFFER);
  const D3D11_SUBRESOURCE_DATA contents = {vertices, 0, 0};
  ComPtr<ID3D11Buffer> buffer;
  CHECK(device->CreateBuffer(&desc, &contents, &buffer));
  const UINT stride = sizeof(Vertex), offset = 0;
  context->IASetVertexBuffers(0, 1, buffer.GetAddressOf(), &stride, &offset);
  context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
}

void bindTexture(ID3D11Device* device, ID3D11DeviceContext* context) {
  const uint8_t texels[2][2][4] = {{{230, 60, 50, 255}, {250, 200, 60, 255}},
                                   {{60, 170, 90, 255}, {50, 110, 220, 255}}};
  const D3D11_TEXTURE2D_DESC desc = squareTexture(2, D3D11_BIND_SHADER_RESOURCE);
  const D3D11_SUBRESOURCE_DATA contents = {texels, sizeof texels[0], 0};
  ComPtr<ID3D11Texture2D> texture;
  ComPtr<ID3D11ShaderResourceView> view;
  CHECK(device->CreateTexture2D(&desc, &contents, &texture));
  CHECK(device->CreateShaderResourceView(texture.Get(), nullptr, &view));
  context->PSSetShaderResources(0, 1, view.GetAddressOf());

  CD3D11_SAMPLER_DESC samplerDesc(D3D11_DEFAULT);
  samplerDesc.Filter = D3D11_FILTER_MIN_MAG_MIP_POINT;
  samplerDesc.AddressU = samplerDesc.AddressV = D3D11_TEXTURE_ADDRESS_WRAP;
  ComPtr<ID3D11SamplerState> sampler;
  CHECK(device->CreateSamplerState(&samplerDesc, &sampler));
  context->PSSetSamplers(0, 1, sampler.GetAddressOf());
}

// The CPU cannot read a render target, only a staging copy. Map waits until the drawing is done.
void save(ID3D11Device* device, ID3D11DeviceContext* context, ID3D11Texture2D* target) {
  D3D11_TEXTURE2D_DESC desc = squareTexture(kSize, 0);
  desc.Usage = D3D11_USAGE_STAGING;
  desc.CPUAccessFlags = D3D11_CPU_ACCESS_READ;
  ComPtr<ID3D11Texture2D> staging;
  CHECK(device->CreateTexture2D(&desc, nullptr, &staging));
  context->CopyResource(staging.Get(), target);
  D3D11_MAPPED_SUBRESOURCE mapped;
  CHECK(context->Map(staging.Get(), 0, D3D11_MAP_READ, 0, &mapped));

  std::ofstream file("triangle.ppm", std::ios::binary);
  file << "P6\n" << kSize << ' ' << kSize << "\n255\n";
  for (size_t y = 0; y < kSize; ++y) {
    const char* row = static_cast<const char*>(mapped.pData) + y * mapped.RowPitch;
    for (size_t x = 0; x < kSize; ++x) file.write(row + 4 * x, 3);
  }
  context->Unmap(staging.Get(), 0);
  require(file.flush().good(), "Cannot write triangle.ppm in the current folder.");
  std::puts("Wrote triangle.ppm");
}

D3D_DRIVER_TYPE driverType(std::string_view name) {
  if (name == "warp") return D3D_DRIVER_TYPE_WARP;
  if (name == "reference") return D3D_DRIVER_TYPE_REFERENCE;
  require(name == "hardware", "The driver type must be hardware, warp or reference.");
  return D3D_DRIVER_TYPE_HARDWARE;
}

}  // namespace

int main(int argc, char** argv) {
  ComPtr<ID3D11Device> device;
  ComPtr<ID3D11DeviceContext> context;
  CHECK(D3D11CreateDevice(nullptr, driverType(argc > 1 ? argv[1] : "hardware"), nullptr, 0, nullptr, 0,
                          D3D11_SDK_VERSION, &device, nullptr, &context));

  const D3D11_TEXTURE2D_DESC desc = squareTexture(kSize, D3D11_BIND_RENDER_TARGET);
  ComPtr<ID3D11Texture2D> target;
  ComPtr<ID3D11RenderTargetView> targetView;
  CHECK(device->CreateTexture2D(&desc, nullptr, &target));
  CHECK(device->CreateRenderTargetView(target.Get(), nullptr, &targetView));
  context->OMSetRenderTargets(1, targetView.GetAddressOf(), nullptr);
  const D3D11_VIEWPORT viewport = {0, 0, kSize, kSize, 0, 1};
  context->RSSetViewports(1, &viewport);

  bindShadersAndVertices(device.Get(), context.Get());
  bindTexture(device.Get(), context.Get());

  const float grey[] = {0.2F, 0.2F, 0.2F, 1};
  context->ClearRenderTargetView(targetView.Get(), grey);
  context->Draw(3, 0);
  save(device.Get(), context.Get(), target.Get());
}
