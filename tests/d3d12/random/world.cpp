// Choosing arguments, and the shaders, which read and write wherever their constants say.
#include "world.h"

namespace weft::test {
namespace {

/// Every array starts at the table's first descriptor, so each descriptor is read as every kind.
constexpr char kShaders[] = R"hlsl(
#define ROOT "RootFlags(ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT | ALLOW_STREAM_OUTPUT), " \
    "RootConstants(num32BitConstants = 4, b0), CBV(b1), SRV(t0), UAV(u1), UAV(u2), DescriptorTable(" \
    "SRV(t0, space = 1, numDescriptors = unbounded, offset = 0), " \
    "SRV(t0, space = 2, numDescriptors = unbounded, offset = 0), " \
    "SRV(t0, space = 3, numDescriptors = unbounded, offset = 0), " \
    "UAV(u0, space = 1, numDescriptors = unbounded, offset = 0), " \
    "UAV(u0, space = 2, numDescriptors = unbounded, offset = 0), " \
    "UAV(u0, space = 3, numDescriptors = unbounded, offset = 0), " \
    "CBV(b0, space = 1, numDescriptors = 8, offset = 0)), " \
    "DescriptorTable(Sampler(s0, numDescriptors = unbounded))"
cbuffer Picks : register(b0) { uint descriptor, word, value, other; };
cbuffer Rooted : register(b1) { uint4 rooted[256]; };
StructuredBuffer<uint2> pairs : register(t0);
RWByteAddressBuffer written : register(u1);
RWByteAddressBuffer alarm : register(u2);
Texture2D textures[] : register(t0, space1);
ByteAddressBuffer raws[] : register(t0, space2);
Buffer<uint> typed[] : register(t0, space3);
RWStructuredBuffer<uint> counted[] : register(u0, space1);
RWTexture2D<float4> images[] : register(u0, space2);
RWBuffer<uint> words[] : register(u0, space3);
struct Block { uint4 rows[256]; };
ConstantBuffer<Block> blocks[8] : register(b0, space1);
SamplerState samplers[] : register(s0);

uint4 readRoot(uint id) {
  return uint4(rooted[word + 16 * id].x, pairs[word / 2 + id], raws[1].Load(4 * (word + id)));
}
uint4 readTable(uint id) {
  uint i = descriptor + id, at = word + id;
  return uint4(raws[i].Load(4 * at), typed[i][at], blocks[i].rows[other + 16 * id].y,
               asuint(textures[i].SampleLevel(samplers[other], asfloat(value), id).x));
}
void watch(uint4 read) { if (any(read == CANARY)) alarm.Store(0, CANARY); }
void work(uint id) {
  uint i = descriptor + id, at = word + id, old;
  watch(readRoot(id));
  watch(readTable(id));
  written.InterlockedAdd(4 * at, 1, old);
  watch(uint4(old, counted[i][at], words[i][at], counted[i].IncrementCounter()));
  counted[i][at] = value;
  words[i][at] = value;
  images[i][uint2(at, other)] = id;
}

struct Vertex { float4 position : SV_Position; nointerpolation uint4 read : READ; };
[RootSignature(ROOT)] Vertex vs(uint4 attribute : ATTRIBUTE, uint instanced : INSTANCED, uint id : SV_VertexID) {
  Vertex vertex = {float4(id % 3 == 1 ? 3 : -0.9, id % 3 == 2 ? -3 : 0.9, 0.5, 1), attribute};
  if (instanced == CANARY || id == CANARY) vertex.read = CANARY;
  return vertex;
}
struct Factors { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; };
Factors factors() { Factors f = {2, 2, 2, 2}; return f; }
[domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")] [outputcontrolpoints(3)]
[patchconstantfunc("factors")]
Vertex hs(InputPatch<Vertex, 3> patch, uint id : SV_OutputControlPointID) { return patch[id]; }
[domain("tri")] Vertex ds(Factors f, float3 at : SV_DomainLocation, OutputPatch<Vertex, 3> patch) {
  Vertex vertex = {at.x * patch[0].position + at.y * patch[1].position + at.z * patch[2].position, readRoot(0)};
  return vertex;
}
uint4 plain(Vertex vertex) : SV_Target {
  uint id = vertex.position.x;
  return uint(vertex.position.y) % 2 ? vertex.read : id % 2 ? readRoot(id) : readTable(id / 2);
}
uint4 writing(Vertex vertex) : SV_Target {
  watch(vertex.read);
  work(vertex.position.x);
  alarm.Store(4, 1);
  return value;
}
[numthreads(16, 1, 1)] void cs(uint id : SV_DispatchThreadID) { work(id); }
)hlsl";

struct Shaders {
  static ComPtr<ID3DBlob> make(const char* entry, const char* profile) {
    return compile("#define CANARY " + hexOf(kCanary) + "u\n" + kShaders, entry, profile);
  }
  ComPtr<ID3DBlob> vs = make("vs", "vs_5_1");
  ComPtr<ID3DBlob> hs = make("hs", "hs_5_1");
  ComPtr<ID3DBlob> ds = make("ds", "ds_5_1");
  ComPtr<ID3DBlob> plain = make("plain", "ps_5_1");
  ComPtr<ID3DBlob> writing = make("writing", "ps_5_1");
  ComPtr<ID3DBlob> cs = make("cs", "cs_5_1");
};

const Shaders& shaders() {
  static const Shaders kCompiled;
  return kCompiled;
}

}  // namespace

D3D12_SHADER_BYTECODE usualRootSignature() { return CD3DX12_SHADER_BYTECODE(shaders().vs.Get()); }

D3D12_GRAPHICS_PIPELINE_STATE_DESC describeDraw(Program program, ID3D12RootSignature* root) {
  static constexpr D3D12_INPUT_ELEMENT_DESC kElements[] = {
      {"ATTRIBUTE", 0, DXGI_FORMAT_R32G32B32A32_UINT},
      {"INSTANCED", 0, DXGI_FORMAT_R32_UINT, 1, 0, D3D12_INPUT_CLASSIFICATION_PER_INSTANCE_DATA, 1}};
  static constexpr D3D12_SO_DECLARATION_ENTRY kStreamed = {0, "READ", 0, 0, 4};
  const Shaders& code = shaders();
  auto desc = describePipeline(code.vs.Get(), (program == kWritingDraw ? code.writing : code.plain).Get(),
                               kTargetFormat);
  desc.pRootSignature = root;
  desc.InputLayout = {kElements, std::size(kElements)};
  desc.RasterizerState.CullMode = D3D12_CULL_MODE_NONE;
  desc.DepthStencilState = CD3DX12_DEPTH_STENCIL_DESC(D3D12_DEFAULT);
  desc.DepthStencilState.DepthFunc = D3D12_COMPARISON_FUNC_ALWAYS;
  desc.DSVFormat = kDepthFormat;
  if (program == kStreamingDraw) desc.StreamOutput = {&kStreamed, 1};
  if (program == kPatchDraw) {
    desc.HS = CD3DX12_SHADER_BYTECODE(code.hs.Get());
    desc.DS = CD3DX12_SHADER_BYTECODE(code.ds.Get());
    desc.PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_PATCH;
  }
  return desc;
}

D3D12_COMPUTE_PIPELINE_STATE_DESC describeDispatch(ID3D12RootSignature* root) {
  return {root, CD3DX12_SHADER_BYTECODE(shaders().cs.Get())};
}

UINT World::mostly(UINT value) {
  if (!random.oneIn(10)) return value;
  return random.oneIn(2) ? random.wildNumber() : value + random.pick({1U, 4U, ~0U});
}

UINT64 World::mostly64(UINT64 value) {
  if (!random.oneIn(20)) return mostly(value);
  return random.pick({value + (UINT64{1} << 32), value + (UINT64{1} << 63), ~value, 0 - value});
}

UINT World::reach(UINT elementBytes) {
  if (random.oneIn(2)) return random.below(8);
  if (random.oneIn(3)) return random.wildNumber();
  const UINT pages = 1 + random.below(2);
  return pages * kPage / elementBytes - random.below(8);
}

D3D12_GPU_VIRTUAL_ADDRESS World::address(UINT alignment) {
  Stretch near = oneOf(random.oneIn(40) ? handles : addresses);
  if (!buffers.all.empty() && !random.oneIn(8)) {
    ID3D12Resource* alive = oneOf(buffers.all).Get();
    near = {alive->GetGPUVirtualAddress(), alive->GetDesc().Width};
  }
  const UINT64 beforeEnd = near.size - std::min<UINT64>(near.size, random.below(300));
  const UINT64 offset = random.pick<UINT64>({0, random.below(near.size), beforeEnd, beforeEnd, near.size});
  const UINT64 chosen = random.oneIn(30) ? 0 : near.start + mostly64(offset / alignment * alignment);
  const auto holds = [chosen](const ComPtr<ID3D12Resource>& each) {
    return chosen - each->GetGPUVirtualAddress() < kPage;
  };
  return std::ranges::any_of(canaries, holds) || holds(records) || holds(alarm) ? 0 : chosen;
}

UINT64 World::handleIn(UINT type, bool forShaders) {
  ID3D12DescriptorHeap* heap = scene.heaps[type].Get();
  const UINT step = device->GetDescriptorHandleIncrementSize(static_cast<D3D12_DESCRIPTOR_HEAP_TYPE>(type));
  Stretch near = {forShaders ? heap->GetGPUDescriptorHandleForHeapStart().ptr
                             : heap->GetCPUDescriptorHandleForHeapStart().ptr,
                  heap->GetDesc().NumDescriptors};
  if (random.oneIn(8)) near = oneOf(handles);
  const UINT64 index = mostly(random.oneIn(2) ? 0 : random.below(near.size));
  return near.start + (random.oneIn(4) ? mostly64(index * step) : index * step);
}

D3D12_CPU_DESCRIPTOR_HANDLE World::handle(UINT type) { return {handleIn(type, false)}; }

D3D12_BOX World::box(const D3D12_RESOURCE_DESC& desc) {
  const bool volume = desc.Dimension == D3D12_RESOURCE_DIMENSION_TEXTURE3D;
  const UINT right = 1 + random.below(desc.Width);
  const UINT bottom = 1 + random.below(desc.Height);
  const UINT back = 1 + random.below(volume ? desc.DepthOrArraySize : 1);
  return spoilt(
      D3D12_BOX{random.below(right), random.below(bottom), random.below(back), right, bottom, back});
}

std::vector<D3D12_RECT> World::rects() {
  const auto edge = [&] { return static_cast<LONG>(mostly(random.below(12))); };
  std::vector<D3D12_RECT> all(random.below(3));
  for (D3D12_RECT& rect : all) rect = {edge() / 2, edge() / 2, edge(), edge()};
  return all;
}

ComPtr<ID3D12Resource> World::resourceWith(D3D12_RESOURCE_FLAGS flag) {
  ComPtr<ID3D12Resource> found;
  for (int tries = 0; tries < 4 && !(found && (found->GetDesc().Flags & flag) == flag); ++tries)
    found = resource();
  return found;
}

void World::spoil(void* data, size_t bytes) {
  const uint32_t word = random.oneIn(2) ? random.wildNumber() : random.below(random.pick({4U, 12U, 130U}));
  std::memcpy(static_cast<std::byte*>(data) + sizeof word * random.below(bytes / sizeof word), &word,
              sizeof word);
}

UINT64 World::heard() const {
  return Journal::heard() + (messages ? messages->GetNumMessagesAllowedByStorageFilter() : 0);
}

void* World::checkCreation(HRESULT result, void* output, UINT64 heardBefore) {
  Journal::note("  = " + (result == S_OK ? textOf(output) : hexOf(static_cast<uint32_t>(result))));
  if (result == S_OK) {
    ++tally.created;
    EXPECT_TRUE(output != nullptr && output != this);
    return output != this ? output : nullptr;
  }
  ++tally.notCreated;
  EXPECT_TRUE(result == E_INVALIDARG || result == E_NOTIMPL || result == E_OUTOFMEMORY) << result;
  EXPECT_EQ(output, nullptr);
  EXPECT_GT(heard(), heardBefore) << "A creation failed without a message.";
  return nullptr;
}

}  // namespace weft::test
