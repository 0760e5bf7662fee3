// What the two programs share.
#include "faults/program.h"

#include <algorithm>
#include <ostream>
#include <utility>

#include "support/renderer.h"

namespace weft::test {
namespace {

constexpr const char* kSource = R"hlsl(
#define ROOT "RootConstants(num32BitConstants = 4, b0), DescriptorTable(SRV(t0)), DescriptorTable(UAV(u1))," \
             "StaticSampler(s0, mipLODBias = 0.3, maxAnisotropy = 3)"
cbuffer Constants : register(b0) { uint chosen; uint limit; float slope; };
Texture2D source : register(t0);
SamplerState filter : register(s0);
RWTexture2D<float4> destination : register(u1);

uint limitOf(uint place) { return place == chosen ? limit : 0; }

// Zero, but only a loop that has ended can know it.
float spin(uint place) {
  uint i = 0;
  [loop] while (i != limitOf(place)) i += 2;
  return i & 1;
}

struct Vertex { float4 position : SV_Position; };
struct Factors { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; };

Vertex vertexMain(uint id : SV_VertexID) {
  Vertex v = {float4(id == 2 ? 3 : -1, id == 1 ? 3 : -1, spin(0), 1)};
  return v;
}

Factors patchMain() {
  Factors factors = {1, 1, 1, 1 + spin(2)};
  return factors;
}

[domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")] [outputcontrolpoints(3)]
[patchconstantfunc("patchMain")]
Vertex hullMain(InputPatch<Vertex, 3> patch, uint id : SV_OutputControlPointID) {
  Vertex v = {patch[id].position + spin(1)};
  return v;
}

[domain("tri")]
Vertex domainMain(Factors factors, float3 at : SV_DomainLocation, const OutputPatch<Vertex, 3> patch) {
  Vertex v = {patch[0].position * at.x + patch[1].position * at.y + patch[2].position * at.z + spin(3)};
  return v;
}

[maxvertexcount(3)] void geometryMain(triangle Vertex corners[3], inout TriangleStream<Vertex> stream) {
  for (int i = 0; i < 3; ++i) {
    Vertex v = {corners[i].position + spin(4)};
    stream.Append(v);
  }
}

float4 pixelMain(Vertex v) : SV_Target {
  // Mesa 25.0's anisotropic filter gives NaN where the derivatives are zero.
  float4 texel = slope != 0 ? source.Sample(filter, 0.5) : source.Load(0);
  return texel + spin(5) + slope * (v.position.x / 3 + v.position.y * 0.1);
}

[numthreads(40, 1, 1)] void computeMain(uint id : SV_GroupIndex) {
  [loop] for (uint i = 0; i != limitOf(7); i += 2) GroupMemoryBarrierWithGroupSync();
  uint sum = 0;
  [loop] for (uint a = 0; a < limitOf(8); ++a)
    [loop] for (uint b = 0; b < limitOf(8); ++b)
      [loop] for (uint c = 0; c < limitOf(8); ++c) sum += 2;
  if (id == 0) destination[uint2(0, 0)] = float4(1, 2, 3, 4) + spin(6) + (sum & 1);
})hlsl";

template <typename Program>
Outcome run(const Scene& scene) {
  Outcome outcome;
  Program program;
  outcome.result = program.run(scene, outcome.frame);
  if (program.device) outcome.reason = program.device->GetDeviceRemovedReason();
  return outcome;
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, Api api) {
  return stream << (api == Api::Direct3D11 ? "Direct3D11" : "Direct3D12");
}

const char* Shaders::source() { return kSource; }

const Shaders& Shaders::get() {
  static const Shaders shaders = {
      compile(kSource, "vertexMain", "vs_5_0"), compile(kSource, "hullMain", "hs_5_0"),
      compile(kSource, "domainMain", "ds_5_0"), compile(kSource, "geometryMain", "gs_5_0"),
      compile(kSource, "pixelMain", "ps_5_0"),  compile(kSource, "computeMain", "cs_5_0"),
      compile(kSource, "ROOT", "rootsig_1_0")};
  return shaders;
}

bool isRight(const Frame& frame, const Scene& scene) {
  // Each draw adds the texel (1, 2, 3, 4).
  Float4 expected = scene.background;
  for (size_t c = 0; c < expected.size(); ++c) expected[c] += (scene.tessellates ? 2.0F : 1.0F) * (c + 1);
  return std::ranges::all_of(frame, [&](const Float4& pixel) { return pixel == expected; });
}

HWND testWindow() {
  static HWND window = [] {
    const Variable headless("WEFT_HEADLESS", "1");
    const WNDCLASSW type = {.lpfnWndProc = DefWindowProcW, .lpszClassName = L"Faults"};
    RegisterClassW(&type);
    return CreateWindowExW(0, L"Faults", L"", WS_POPUP, 0, 0, 8, 8, nullptr, nullptr, nullptr, nullptr);
  }();
  return window;
}

HRESULT makeSwapChain(IUnknown* owner, HWND window, ComPtr<IDXGISwapChain1>& chain) {
  if (!window) return S_OK;
  ComPtr<IDXGIFactory2> factory;
  WEFT_TRY(CreateDXGIFactory1(IID_PPV_ARGS(&factory)));
  const DXGI_SWAP_CHAIN_DESC1 desc = {.Format = DXGI_FORMAT_R8G8B8A8_UNORM,
                                      .SampleDesc = {1, 0},
                                      .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                      .BufferCount = 2,
                                      .SwapEffect = DXGI_SWAP_EFFECT_FLIP_SEQUENTIAL};
  return factory->CreateSwapChainForHwnd(owner, window, &desc, nullptr, nullptr, &chain);
}

Outcome runProgram(Api api, const Scene& scene) {
  return api == Api::Direct3D11 ? run<Program11>(scene) : run<Program12>(scene);
}

Messages::Messages() : original_(std::exchange(stderr, fmemopen(buffer_.data(), buffer_.size() - 1, "w"))) {
  std::setvbuf(stderr, nullptr, _IONBF, 0);
}

Messages::~Messages() { std::fclose(std::exchange(stderr, original_)); }

}  // namespace weft::test
