// A program for "weft explain" to explain: one textured quad that fills a 32x32 target, cleared to blue.
//
// Its arguments are NAME=VALUE, for the settings in kDefaults. Texel (x, y) of level m of the 64x64 texture
// is (4x, 4y, 32m, 255). In frame n, from 1, u and v run from `shift` to `shift` + n * (`u`, `v`).
#include <d3d11.h>
#include <d3d12.h>
#include <d3dcompiler.h>
#include <d3dx12.h>
#include <dxgi1_4.h>
#include <windows.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <vector>

namespace {

constexpr UINT kTargetSize = 32;
constexpr UINT kTextureSize = 64;
constexpr float kBlue[] = {0, 0, 1, 1};

const std::map<std::string, std::string> kDefaults = {{"api", "11"},
                                                      {"chain", "0"},
                                                      {"frames", "1"},
                                                      {"draws", "1"},
                                                      {"end", "return"},
                                                      {"u", "1"},
                                                      {"v", "1"},
                                                      {"shift", "0"},
                                                      {"mips", "7"},
                                                      {"filled", "7"},
                                                      {"filter", "21"},
                                                      {"address", "3"},
                                                      {"maxlod", "99"},
                                                      {"bias", "0"},
                                                      {"target", "28"},
                                                      {"texture", "28"},
                                                      {"name", "ramps"},
                                                      {"code", ""},
                                                      {"comment", ""},
                                                      {"z", "0.5"},
                                                      // Direct3D 11 alone.
                                                      {"cull", "3"},
                                                      {"blend", "0"},
                                                      {"depth", "-1"},
                                                      {"second", "0"},
                                                      {"resolve", "0"}};
std::map<std::string, std::string> settings = kDefaults;

float real(const char* name) { return std::stof(settings.at(name)); }

template <typename T = UINT>
T whole(const char* name) {
  return static_cast<T>(std::stoi(settings.at(name)));
}

void check(HRESULT result) {
  if (FAILED(result)) std::abort();
}

/// The sample is on line 6.
ID3DBlob* compile(const char* entry, const char* profile) {
  const std::string source = R"(Texture2D ramps : register(t0);
SamplerState rampSampler : register(s0);
struct Pixel { float4 position : SV_Position; float2 uv : TEXCOORD; };
Pixel vertexMain(float3 p : POSITION, float2 uv : TEXCOORD) { Pixel o = {float4(p, 1), uv}; return o; }
float4 pixelMain(Pixel pixel) : SV_Target {
  float4 color = ramps.Sample(rampSampler, pixel.uv);)" +
                             (settings["comment"].empty() ? "" : "// " + settings["comment"]) + "\n" +
                             settings["code"] + "\nreturn color; }";
  ID3DBlob* code = nullptr;
  check(D3DCompile(source.data(), source.size(), "quad.hlsl", nullptr, nullptr, entry, profile, 0, 0, &code,
                   nullptr));
  return code;
}

using Vertex = std::array<float, 5>;
using Quad = std::array<Vertex, 4>;
constexpr uint16_t kIndices[] = {0, 1, 2, 2, 1, 3};

Quad quad(UINT frame) {
  const float z = real("z"), low = real("shift");
  const float u = low + real("u") * frame, v = low + real("v") * frame;
  return {{{-1, 1, z, low, low}, {1, 1, z, u, low}, {-1, -1, z, low, v}, {1, -1, z, u, v}}};
}

std::vector<uint8_t> texels(UINT level) {
  std::vector<uint8_t> bytes;
  for (UINT y = 0; y < kTextureSize >> level; ++y) {
    for (UINT x = 0; x < kTextureSize >> level; ++x) {
      for (const UINT channel : {4 * x, 4 * y, 32 * level, 255U}) bytes.push_back(channel);
    }
  }
  return bytes;
}

UINT filledLevels() { return std::min(whole("mips"), whole("filled")); }

IDXGISwapChain3* createChain(IUnknown* device) {
  if (!whole("chain")) return nullptr;
  const WNDCLASSW windowClass = {.lpfnWndProc = DefWindowProcW, .lpszClassName = L"Quad"};
  RegisterClassW(&windowClass);
  DXGI_SWAP_CHAIN_DESC desc = {
      .BufferDesc = {.Width = kTargetSize, .Height = kTargetSize, .Format = whole<DXGI_FORMAT>("target")},
      .SampleDesc = {1, 0},
      .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
      .BufferCount = 2,
      .OutputWindow =
          CreateWindowExW(0, L"Quad", L"", WS_POPUP, 0, 0, 32, 32, nullptr, nullptr, nullptr, nullptr),
      .Windowed = TRUE,
      .SwapEffect = DXGI_SWAP_EFFECT_FLIP_DISCARD};
  IDXGIFactory4* factory = nullptr;
  IDXGISwapChain* chain = nullptr;
  IDXGISwapChain3* indexed = nullptr;
  check(CreateDXGIFactory2(0, IID_PPV_ARGS(&factory)));
  check(factory->CreateSwapChain(device, &desc, &chain));
  check(chain->QueryInterface(IID_PPV_ARGS(&indexed)));
  return indexed;
}

void setName(ID3D11DeviceChild* object, const std::string& name) {
  check(object->SetPrivateData(WKPDID_D3DDebugObjectName, name.size(), name.data()));
}

class Program11 {
 public:
  Program11() {
    check(D3D11CreateDevice(nullptr, D3D_DRIVER_TYPE_HARDWARE, nullptr, 0, nullptr, 0, D3D11_SDK_VERSION,
                            &device_, nullptr, &context_));
    chain_ = createChain(device_);
    if (chain_) check(chain_->GetBuffer(0, IID_PPV_ARGS(&target_)));
    if (!chain_) target_ = createTarget("first", kTargetSize);
    bindShaders();
    bindTexture();
    bindStates();
  }

  void draw(UINT frame) {
    const Quad vertices = quad(frame);
    ID3D11Buffer* buffer = createBuffer(&vertices, sizeof vertices, D3D11_BIND_VERTEX_BUFFER);
    const UINT stride = sizeof(Vertex), offset = 0;
    context_->IASetVertexBuffers(0, 1, &buffer, &stride, &offset);
    ID3D11Texture2D* drawn = whole("resolve") ? createTarget("samples", kTargetSize, 4) : target_;
    drawTo(drawn, kTargetSize);
    if (drawn != target_) context_->ResolveSubresource(target_, 0, drawn, 0, whole<DXGI_FORMAT>("target"));
    if (whole("second")) drawTo(createTarget("second", kTargetSize / 2), kTargetSize / 2);
    if (chain_) check(chain_->Present(1, 0));
  }

 private:
  ID3D11Texture2D* createTexture(const D3D11_TEXTURE2D_DESC& desc, const std::string& name) {
    ID3D11Texture2D* texture = nullptr;
    check(device_->CreateTexture2D(&desc, nullptr, &texture));
    setName(texture, name);
    return texture;
  }

  ID3D11Texture2D* createTarget(const char* name, UINT size, UINT samples = 1) {
    return createTexture(CD3D11_TEXTURE2D_DESC(whole<DXGI_FORMAT>("target"), size, size, 1, 1,
                                               D3D11_BIND_RENDER_TARGET, D3D11_USAGE_DEFAULT, 0, samples),
                         name);
  }

  ID3D11Buffer* createBuffer(const void* bytes, UINT size, UINT binding) {
    const CD3D11_BUFFER_DESC desc(size, binding);
    const D3D11_SUBRESOURCE_DATA data = {bytes};
    ID3D11Buffer* buffer = nullptr;
    check(device_->CreateBuffer(&desc, &data, &buffer));
    return buffer;
  }

  void bindShaders() {
    ID3DBlob* vertexCode = compile("vertexMain", "vs_5_0");
    ID3DBlob* pixelCode = compile("pixelMain", "ps_5_0");
    ID3D11VertexShader* vertex = nullptr;
    ID3D11PixelShader* pixel = nullptr;
    ID3D11InputLayout* layout = nullptr;
    const D3D11_INPUT_ELEMENT_DESC elements[] = {{"POSITION", 0, DXGI_FORMAT_R32G32B32_FLOAT, 0, 0},
                                                 {"TEXCOORD", 0, DXGI_FORMAT_R32G32_FLOAT, 0, 12}};
    const void* bytes = vertexCode->GetBufferPointer();
    check(device_->CreateVertexShader(bytes, vertexCode->GetBufferSize(), nullptr, &vertex));
    check(device_->CreateInputLayout(elements, 2, bytes, vertexCode->GetBufferSize(), &layout));
    check(device_->CreatePixelShader(pixelCode->GetBufferPointer(), pixelCode->GetBufferSize(), nullptr,
                                     &pixel));
    context_->VSSetShader(vertex, nullptr, 0);
    context_->PSSetShader(pixel, nullptr, 0);
    context_->IASetInputLayout(layout);
    context_->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    context_->IASetIndexBuffer(createBuffer(kIndices, sizeof kIndices, D3D11_BIND_INDEX_BUFFER),
                               DXGI_FORMAT_R16_UINT, 0);
  }

  void bindTexture() {
    ID3D11Texture2D* texture = createTexture(
        CD3D11_TEXTURE2D_DESC(whole<DXGI_FORMAT>("texture"), kTextureSize, kTextureSize, 1, whole("mips")),
        settings["name"]);
    for (UINT level = 0; level < filledLevels(); ++level)
      context_->UpdateSubresource(texture, level, nullptr, texels(level).data(), 4 * (kTextureSize >> level),
                                  0);
    ID3D11ShaderResourceView* view = nullptr;
    check(device_->CreateShaderResourceView(texture, nullptr, &view));
    if (filledLevels() > 0) context_->PSSetShaderResources(0, 1, &view);

    CD3D11_SAMPLER_DESC desc(D3D11_DEFAULT);
    desc.Filter = whole<D3D11_FILTER>("filter");
    desc.AddressU = desc.AddressV = whole<D3D11_TEXTURE_ADDRESS_MODE>("address");
    desc.MaxAnisotropy = 16;
    desc.MinLOD = 0;
    desc.MaxLOD = real("maxlod");
    desc.MipLODBias = real("bias");
    ID3D11SamplerState* sampler = nullptr;
    check(device_->CreateSamplerState(&desc, &sampler));
    context_->PSSetSamplers(0, 1, &sampler);
  }

  void bindStates() {
    CD3D11_RASTERIZER_DESC rasterizerDesc(D3D11_DEFAULT);
    rasterizerDesc.CullMode = whole<D3D11_CULL_MODE>("cull");
    ID3D11RasterizerState* rasterizer = nullptr;
    check(device_->CreateRasterizerState(&rasterizerDesc, &rasterizer));
    context_->RSSetState(rasterizer);

    CD3D11_BLEND_DESC blendDesc(D3D11_DEFAULT);
    blendDesc.RenderTarget[0].BlendEnable = whole("blend");
    blendDesc.RenderTarget[0].SrcBlend = D3D11_BLEND_SRC_ALPHA;
    blendDesc.RenderTarget[0].DestBlend = D3D11_BLEND_INV_SRC_ALPHA;
    ID3D11BlendState* blend = nullptr;
    check(device_->CreateBlendState(&blendDesc, &blend));
    context_->OMSetBlendState(blend, nullptr, ~0U);
  }

  void drawTo(ID3D11Texture2D* target, UINT size) {
    ID3D11RenderTargetView* view = nullptr;
    ID3D11DepthStencilView* depth = nullptr;
    check(device_->CreateRenderTargetView(target, nullptr, &view));
    if (real("depth") >= 0) {
      const CD3D11_TEXTURE2D_DESC desc(DXGI_FORMAT_D32_FLOAT, size, size, 1, 1, D3D11_BIND_DEPTH_STENCIL);
      check(device_->CreateDepthStencilView(createTexture(desc, "depth"), nullptr, &depth));
      context_->ClearDepthStencilView(depth, D3D11_CLEAR_DEPTH, real("depth"), 0);
    }
    const CD3D11_VIEWPORT viewport(0.0F, 0.0F, size, size);
    context_->RSSetViewports(1, &viewport);
    context_->OMSetRenderTargets(1, &view, depth);
    context_->ClearRenderTargetView(view, kBlue);
    for (UINT i = 0; i < whole("draws"); ++i) context_->DrawIndexed(std::size(kIndices), 0, 0);
  }

  ID3D11Device* device_ = nullptr;
  ID3D11DeviceContext* context_ = nullptr;
  IDXGISwapChain3* chain_ = nullptr;
  ID3D11Texture2D* target_ = nullptr;
};

class Program12 {
 public:
  Program12() {
    const D3D12_COMMAND_QUEUE_DESC queueDesc = {};
    check(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device_)));
    check(device_->CreateCommandQueue(&queueDesc, IID_PPV_ARGS(&queue_)));
    check(device_->CreateCommandAllocator(queueDesc.Type, IID_PPV_ARGS(&allocator_)));
    check(device_->CreateCommandList(0, queueDesc.Type, allocator_, nullptr, IID_PPV_ARGS(&list_)));
    check(device_->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(&fence_)));
    const D3D12_DESCRIPTOR_HEAP_DESC targets = {D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 1};
    const D3D12_DESCRIPTOR_HEAP_DESC views = {D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 1,
                                              D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE};
    check(device_->CreateDescriptorHeap(&targets, IID_PPV_ARGS(&targets_)));
    check(device_->CreateDescriptorHeap(&views, IID_PPV_ARGS(&views_)));
    chain_ = createChain(queue_);
    auto desc = CD3DX12_RESOURCE_DESC::Tex2D(whole<DXGI_FORMAT>("target"), kTargetSize, kTargetSize, 1, 1);
    desc.Flags = D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET;
    if (!chain_) target_ = createResource(D3D12_HEAP_TYPE_DEFAULT, desc, D3D12_RESOURCE_STATE_COMMON);
    createPipeline();
    uploadTexture();
  }

  void draw(UINT frame) {
    if (chain_) check(chain_->GetBuffer(chain_->GetCurrentBackBufferIndex(), IID_PPV_ARGS(&target_)));
    const D3D12_CPU_DESCRIPTOR_HANDLE view = targets_->GetCPUDescriptorHandleForHeapStart();
    device_->CreateRenderTargetView(target_, nullptr, view);
    const Quad corners = quad(frame);
    const D3D12_VERTEX_BUFFER_VIEW vertices = {upload(&corners, sizeof corners), sizeof corners,
                                               sizeof(Vertex)};
    const D3D12_INDEX_BUFFER_VIEW indices = {upload(kIndices, sizeof kIndices), sizeof kIndices,
                                             DXGI_FORMAT_R16_UINT};
    const D3D12_VIEWPORT viewport = {0, 0, kTargetSize, kTargetSize, 0, 1};
    const D3D12_RECT scissor = {0, 0, kTargetSize, kTargetSize};
    transition(target_, D3D12_RESOURCE_STATE_COMMON, D3D12_RESOURCE_STATE_RENDER_TARGET);
    list_->ClearRenderTargetView(view, kBlue, 0, nullptr);
    list_->OMSetRenderTargets(1, &view, FALSE, nullptr);
    list_->RSSetViewports(1, &viewport);
    list_->RSSetScissorRects(1, &scissor);
    list_->SetPipelineState(pipeline_);
    list_->SetGraphicsRootSignature(signature_);
    list_->SetDescriptorHeaps(1, &views_);
    list_->SetGraphicsRootDescriptorTable(0, views_->GetGPUDescriptorHandleForHeapStart());
    list_->IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    list_->IASetVertexBuffers(0, 1, &vertices);
    list_->IASetIndexBuffer(&indices);
    for (UINT i = 0; i < whole("draws"); ++i) list_->DrawIndexedInstanced(std::size(kIndices), 1, 0, 0, 0);
    transition(target_, D3D12_RESOURCE_STATE_RENDER_TARGET, D3D12_RESOURCE_STATE_COMMON);
    check(list_->Close());
    queue_->ExecuteCommandLists(1, CommandListCast(&list_));
    if (chain_) check(chain_->Present(1, 0));
    check(queue_->Signal(fence_, frame));
    check(fence_->SetEventOnCompletion(frame, nullptr));
    check(list_->Reset(allocator_, nullptr));
  }

 private:
  ID3D12Resource* createResource(D3D12_HEAP_TYPE type, const D3D12_RESOURCE_DESC& desc,
                                 D3D12_RESOURCE_STATES state) {
    const CD3DX12_HEAP_PROPERTIES heap(type);
    ID3D12Resource* resource = nullptr;
    check(device_->CreateCommittedResource(&heap, D3D12_HEAP_FLAG_NONE, &desc, state, nullptr,
                                           IID_PPV_ARGS(&resource)));
    return resource;
  }

  ID3D12Resource* createUploadBuffer(UINT64 size) {
    return createResource(D3D12_HEAP_TYPE_UPLOAD, CD3DX12_RESOURCE_DESC::Buffer(size),
                          D3D12_RESOURCE_STATE_GENERIC_READ);
  }

  D3D12_GPU_VIRTUAL_ADDRESS upload(const void* bytes, size_t size) {
    ID3D12Resource* buffer = createUploadBuffer(size);
    void* mapped = nullptr;
    check(buffer->Map(0, nullptr, &mapped));
    std::memcpy(mapped, bytes, size);
    return buffer->GetGPUVirtualAddress();
  }

  void transition(ID3D12Resource* resource, D3D12_RESOURCE_STATES before, D3D12_RESOURCE_STATES after) {
    const auto barrier = CD3DX12_RESOURCE_BARRIER::Transition(resource, before, after);
    list_->ResourceBarrier(1, &barrier);
  }

  void createPipeline() {
    const auto address = whole<D3D12_TEXTURE_ADDRESS_MODE>("address");
    CD3DX12_STATIC_SAMPLER_DESC sampler(0, whole<D3D12_FILTER>("filter"), address, address, address,
                                        real("bias"));
    sampler.MaxLOD = real("maxlod");
    const CD3DX12_DESCRIPTOR_RANGE range(D3D12_DESCRIPTOR_RANGE_TYPE_SRV, 1, 0);
    CD3DX12_ROOT_PARAMETER table;
    table.InitAsDescriptorTable(1, &range);
    const CD3DX12_ROOT_SIGNATURE_DESC root(1, &table, 1, &sampler,
                                           D3D12_ROOT_SIGNATURE_FLAG_ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT);
    ID3DBlob* blob = nullptr;
    check(D3D12SerializeRootSignature(&root, D3D_ROOT_SIGNATURE_VERSION_1, &blob, nullptr));
    check(device_->CreateRootSignature(0, blob->GetBufferPointer(), blob->GetBufferSize(),
                                       IID_PPV_ARGS(&signature_)));
    const D3D12_INPUT_ELEMENT_DESC elements[] = {{"POSITION", 0, DXGI_FORMAT_R32G32B32_FLOAT, 0, 0},
                                                 {"TEXCOORD", 0, DXGI_FORMAT_R32G32_FLOAT, 0, 12}};
    const D3D12_GRAPHICS_PIPELINE_STATE_DESC desc = {
        .pRootSignature = signature_,
        .VS = CD3DX12_SHADER_BYTECODE(compile("vertexMain", "vs_5_1")),
        .PS = CD3DX12_SHADER_BYTECODE(compile("pixelMain", "ps_5_1")),
        .BlendState = CD3DX12_BLEND_DESC(D3D12_DEFAULT),
        .SampleMask = D3D12_DEFAULT_SAMPLE_MASK,
        .RasterizerState = CD3DX12_RASTERIZER_DESC(D3D12_DEFAULT),
        .InputLayout = {elements, 2},
        .PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE,
        .NumRenderTargets = 1,
        .RTVFormats = {whole<DXGI_FORMAT>("target")},
        .SampleDesc = {1, 0}};
    check(device_->CreateGraphicsPipelineState(&desc, IID_PPV_ARGS(&pipeline_)));
  }

  void uploadTexture() {
    ID3D12Resource* texture =
        createResource(D3D12_HEAP_TYPE_DEFAULT,
                       CD3DX12_RESOURCE_DESC::Tex2D(whole<DXGI_FORMAT>("texture"), kTextureSize, kTextureSize,
                                                    1, whole("mips")),
                       D3D12_RESOURCE_STATE_COPY_DEST);
    check(texture->SetName(std::wstring(settings["name"].begin(), settings["name"].end()).c_str()));
    for (UINT level = 0; level < filledLevels(); ++level) {
      const std::vector<uint8_t> bytes = texels(level);
      const D3D12_SUBRESOURCE_DATA data = {bytes.data(), 4 * LONG_PTR{kTextureSize >> level}, 0};
      UpdateSubresources(list_, texture, createUploadBuffer(GetRequiredIntermediateSize(texture, level, 1)),
                         0, level, 1, &data);
    }
    transition(texture, D3D12_RESOURCE_STATE_COPY_DEST, D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE);
    device_->CreateShaderResourceView(texture, nullptr, views_->GetCPUDescriptorHandleForHeapStart());
  }

  ID3D12Device* device_ = nullptr;
  ID3D12CommandQueue* queue_ = nullptr;
  ID3D12CommandAllocator* allocator_ = nullptr;
  ID3D12GraphicsCommandList* list_ = nullptr;
  ID3D12Fence* fence_ = nullptr;
  ID3D12DescriptorHeap* targets_ = nullptr;
  ID3D12DescriptorHeap* views_ = nullptr;
  ID3D12RootSignature* signature_ = nullptr;
  ID3D12PipelineState* pipeline_ = nullptr;
  IDXGISwapChain3* chain_ = nullptr;
  ID3D12Resource* target_ = nullptr;
};

/// It reads no messages, and releases nothing.
template <typename Program>
void run() {
  Program program;
  for (UINT frame = 1; frame <= whole("frames"); ++frame) program.draw(frame);
}

}  // namespace

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    const std::string word = argv[i];
    settings.at(word.substr(0, word.find('='))) = word.substr(word.find('=') + 1);
  }
  std::puts("The program's own output.");
  std::fflush(stdout);
  whole("api") == 11 ? run<Program11>() : run<Program12>();
  if (settings["end"] == "crash") std::raise(SIGKILL);
  if (settings["end"] == "exit") std::_Exit(3);
  return EXIT_SUCCESS;
}
