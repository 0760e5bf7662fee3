// Random shaders, layouts, states and queries.
#pragma once

#include "world.h"

namespace weft::test::calls {

/// A shader resource's register is its D3D11_SRV_DIMENSION. No shader loops, so none can take long.
constexpr const char* kShaderSource = R"(
  cbuffer Constants : register(b0) { float4 constants[20]; };
  Buffer<float4> typed : register(t1);
  Texture1DArray strip : register(t3);
  Texture2D image : register(t4);
  Texture2DArray layers : register(t5);
  Texture2DMS<float4> samples : register(t6);
  Texture3D volume : register(t8);
  TextureCube cube : register(t9);
  ByteAddressBuffer raw : register(t11);
  StructuredBuffer<float3> structures : register(t0);
  SamplerState plain : register(s0);
  SamplerComparisonState comparing : register(s1);
  RWByteAddressBuffer words : register(u1);
  RWTexture2D<float4> canvas : register(u2);
  AppendStructuredBuffer<uint> appended : register(u3);
  RWBuffer<uint> counters : register(u4);
  RWTexture3D<uint> cells : register(u5);

  struct Corner { float4 position : SV_Position; float4 color : COLOR; };
  struct Placed { Corner corner; uint layer : SV_RenderTargetArrayIndex; uint viewport : SV_ViewportArrayIndex; };
  struct Factors { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; };

  float4 fetch(int3 at) {
    return typed[at.x] + image.Load(at) + samples.Load(at.xy, at.z) + asfloat(raw.Load4(at.y * 4)) + structures[at.x].xyzz;
  }
  void scribble(uint3 at) {
    words.Store2(at.x * 4, at.yz);
    canvas[at.xy] = 0.5;
    appended.Append(at.x);
    InterlockedAdd(counters[at.y], 1);
    cells[at] = 7;
  }

  Corner generated(uint id : SV_VertexID) {
    Corner corner = {float4(id % 3 == 1 ? 3 : -1, id % 3 == 2 ? -3 : 1, 0.5, 1), constants[id] + id};
    return corner;
  }
  Corner assembled(float2 position : POSITION, float4 color : COLOR, uint id : SV_InstanceID) {
    Corner corner = {float4(position, 0.25, 1), color + typed[id]};
    return corner;
  }

  Factors factors() { Factors all = {{1, 2, 3}, 2}; return all; }
  [domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")] [outputcontrolpoints(3)]
  [patchconstantfunc("factors")]
  Corner hull(InputPatch<Corner, 3> patch, uint id : SV_OutputControlPointID) { return patch[id]; }
  [domain("tri")] Corner domain(Factors all, float3 at : SV_DomainLocation, const OutputPatch<Corner, 3> patch) {
    Corner corner = {patch[0].position * at.x + patch[1].position * at.y + patch[2].position * at.z, patch[0].color};
    return corner;
  }
  [maxvertexcount(3)]
  void spread(triangle Corner corners[3], uint id : SV_PrimitiveID, inout TriangleStream<Placed> stream) {
    [unroll] for (uint i = 0; i < 3; ++i) { Placed placed = {corners[i], id, id / 2}; stream.Append(placed); }
  }

  float4 colored(Corner corner) : SV_Target { return corner.color; }
  float4 sampled(Corner corner) : SV_Target {
    const float3 at = corner.color.xyz;
    return image.Sample(plain, at.xy) + layers.SampleCmp(comparing, at, 0.5) + volume.Sample(plain, at) +
           cube.Sample(plain, at) + strip.SampleLevel(plain, at.xy, at.z);
  }
  void several(Corner corner, out float4 first : SV_Target0, out uint4 second : SV_Target1, out float depth : SV_Depth) {
    first = fetch(corner.position.xyz);
    second = corner.position;
    depth = constants[1].x;
  }
  float4 scribbling(Corner corner) : SV_Target { scribble(corner.position.xyx); return 1; }

  [numthreads(4, 3, 1)] void writing(uint3 id : SV_DispatchThreadID) { scribble(id * 2 - 2); }
  [numthreads(5, 1, 1)] void reading(uint3 id : SV_DispatchThreadID) { canvas[id.xy] = fetch(id) + constants[id.x * 9]; }
)";

struct Program {
  Kind kind;
  const char* entry;
  ComPtr<ID3DBlob> code;
};

inline const std::vector<Program>& programs() {
  static const std::vector<Program> all = [] {
    using enum Kind;
    constexpr const char* kProfiles[] = {"vs_5_0", "hs_5_0", "ds_5_0", "gs_5_0", "ps_5_0", "cs_5_0"};
    std::vector<Program> list = {
        {VertexShader, "generated"}, {VertexShader, "assembled"}, {HullShader, "hull"},
        {DomainShader, "domain"},    {GeometryShader, "spread"},  {PixelShader, "colored"},
        {PixelShader, "sampled"},    {PixelShader, "several"},    {PixelShader, "scribbling"},
        {ComputeShader, "writing"},  {ComputeShader, "reading"}};
    for (Program& each : list)
      each.code = compile(kShaderSource, each.entry, kProfiles[static_cast<size_t>(each.kind)]);
    return list;
  }();
  return all;
}

/// The program's bytecode, or now and then another's, or only its start.
inline std::vector<uint8_t> bytecodeOf(World& world, const Program& program) {
  ID3DBlob& code = *(world.wild() ? programs()[world.random.below(programs().size())] : program).code.Get();
  const auto* bytes = static_cast<const uint8_t*>(code.GetBufferPointer());
  return {bytes, bytes + (world.wild() ? world.random.below(code.GetBufferSize()) : code.GetBufferSize())};
}

inline void createShader(World& world, const Program& program) {
  const std::vector<uint8_t> code = bytecodeOf(world, program);
  const auto make = [&]<typename Interface>(HRESULT (ID3D11Device::*method)(
                        const void*, SIZE_T, ID3D11ClassLinkage*, Interface**)) {
    world.create<Interface>(program.kind, program.entry, spell("CreateShader", program.entry, code.size()),
                            [&](Interface** output) {
                              return (world.device->*method)(code.data(), code.size(), nullptr, output);
                            });
  };
  switch (program.kind) {
    case Kind::VertexShader: return make(&ID3D11Device::CreateVertexShader);
    case Kind::HullShader: return make(&ID3D11Device::CreateHullShader);
    case Kind::DomainShader: return make(&ID3D11Device::CreateDomainShader);
    case Kind::GeometryShader: return make(&ID3D11Device::CreateGeometryShader);
    case Kind::PixelShader: return make(&ID3D11Device::CreatePixelShader);
    default: return make(&ID3D11Device::CreateComputeShader);
  }
}

inline void createAnyShader(World& world, Context&) {
  createShader(world, programs()[world.random.below(programs().size())]);
}

inline void createStreamingShader(World& world, Context&) {
  Random& random = world.random;
  const std::vector<uint8_t> code = bytecodeOf(world, programs()[random.pick({0, 3, 4})]);
  // For each entry: the stream, the semantic's index, the first component, their count, and the slot.
  std::array<std::array<UINT, 5>, 3> numbers = {
      {{0, 0, 0, 4, 0}, {0, 0, 0, 1 + random.below(3), 0}, {0, 0, 1, 3, random.below(2)}}};
  std::array<UINT, 5> strides = {random.pick({40U, 64U}), 12};
  world.spoil(numbers);
  world.spoil(strides);
  const char* const names[] = {"SV_Position", nullptr, world.wild() ? "MISSING" : "COLOR"};
  std::vector<D3D11_SO_DECLARATION_ENTRY> entries;
  entries.reserve(std::size(numbers));
  for (const auto& [stream, index, first, count, slot] : numbers)
    entries.push_back({stream, names[entries.size()], index, static_cast<BYTE>(first),
                       static_cast<BYTE>(count), static_cast<BYTE>(slot)});
  const UINT strideCount = world.wild() ? random.below(6) : 2;
  const UINT rasterized = world.orWild(random.oneIn(4) ? D3D11_SO_NO_RASTERIZED_STREAM : 0);
  world.create<ID3D11GeometryShader>(
      Kind::GeometryShader, "streaming",
      spell("CreateGeometryShaderWithStreamOutput", code.size(), numbers, strides, strideCount, rasterized),
      [&](ID3D11GeometryShader** output) {
        return world.device->CreateGeometryShaderWithStreamOutput(code.data(), code.size(), entries.data(),
                                                                  entries.size(), strides.data(), strideCount,
                                                                  rasterized, nullptr, output);
      });
}

inline void createLayout(World& world, Context&) {
  Random& random = world.random;
  const std::vector<uint8_t> code = bytecodeOf(world, programs()[1]);
  const UINT instanced = random.below(2);
  // For each element, the fields after its name.
  std::array<std::array<UINT, 6>, 2> numbers = {
      {{0, random.pick({DXGI_FORMAT_R32G32_FLOAT, DXGI_FORMAT_R16G16_SNORM}), 0, 0, 0, 0},
       {0, random.pick({DXGI_FORMAT_R8G8B8A8_UNORM, DXGI_FORMAT_R32G32B32_FLOAT, DXGI_FORMAT_R16_UINT}),
        instanced, D3D11_APPEND_ALIGNED_ELEMENT, instanced, instanced * random.below(3)}}};
  world.spoil(numbers);
  std::array<D3D11_INPUT_ELEMENT_DESC, 2> elements = {
      {{"POSITION"}, {world.wild() ? random.pick<const char*>({"position", "", nullptr}) : "COLOR"}}};
  for (size_t i = 0; i < elements.size(); ++i)
    std::memcpy(
        reinterpret_cast<std::byte*>(&elements[i]) + offsetof(D3D11_INPUT_ELEMENT_DESC, SemanticIndex),
        &numbers[i], sizeof numbers[i]);
  const UINT count = world.wild() ? random.pick({0U, 1U, 33U, ~0U}) : 2;
  world.create<ID3D11InputLayout>(
      Kind::Layout, "layout", spell("CreateInputLayout", numbers, count), [&](ID3D11InputLayout** output) {
        return world.device->CreateInputLayout(elements.data(), count, code.data(), code.size(), output);
      });
}

/// Spoils the description, and makes an object of it or of null.
template <typename Device, typename Desc, typename Interface>
Object* createFrom(World& world, Kind kind, const char* name, Desc desc,
                   HRESULT (Device::*method)(const Desc*, Interface**)) {
  world.spoil(desc);
  const bool described = !(world.wild() && world.random.oneIn(4));
  return world.create<Interface>(
      kind, kind == Kind::Query ? "query" : "state", spell(name, desc, described),
      [&](Interface** output) { return (world.device1()->*method)(described ? &desc : nullptr, output); });
}

inline void createSampler(World& world, Context&) {
  Random& random = world.random;
  D3D11_SAMPLER_DESC desc =
      sampling(random.pick({D3D11_FILTER_MIN_MAG_MIP_POINT, D3D11_FILTER_MIN_MAG_MIP_LINEAR,
                            D3D11_FILTER_ANISOTROPIC, D3D11_FILTER_COMPARISON_MIN_MAG_LINEAR_MIP_POINT}));
  desc.AddressU = desc.AddressV =
      random.fromTo(D3D11_TEXTURE_ADDRESS_WRAP, D3D11_TEXTURE_ADDRESS_MIRROR_ONCE);
  desc.ComparisonFunc = D3D11_COMPARISON_LESS;
  desc.MaxAnisotropy = 4;
  createFrom(world, Kind::Sampler, "CreateSamplerState", desc, &ID3D11Device::CreateSamplerState);
}

inline void createBlendState(World& world, Context&) {
  Random& random = world.random;
  D3D11_BLEND_DESC1 desc = {random.oneIn(6), random.oneIn(4)};
  for (D3D11_RENDER_TARGET_BLEND_DESC1& target : desc.RenderTarget) {
    target = {random.oneIn(2),
              FALSE,
              random.pick({D3D11_BLEND_SRC_ALPHA, D3D11_BLEND_BLEND_FACTOR, D3D11_BLEND_SRC1_COLOR}),
              D3D11_BLEND_ONE,
              D3D11_BLEND_OP_ADD,
              D3D11_BLEND_ONE,
              D3D11_BLEND_ZERO,
              D3D11_BLEND_OP_MAX,
              D3D11_LOGIC_OP_XOR,
              random.pick<UINT8>({15, 15, 5})};
  }
  desc.RenderTarget[0].LogicOpEnable = world.wild();
  world.spoil(desc.RenderTarget[0]);
  createFrom(world, Kind::BlendState, "CreateBlendState1", desc, &ID3D11Device1::CreateBlendState1);
}

inline void createDepthState(World& world, Context&) {
  Random& random = world.random;
  D3D11_DEPTH_STENCIL_DESC desc = CD3D11_DEPTH_STENCIL_DESC(CD3D11_DEFAULT());
  desc.DepthFunc = random.fromTo(D3D11_COMPARISON_LESS, D3D11_COMPARISON_ALWAYS);
  desc.StencilEnable = random.oneIn(2);
  desc.FrontFace.StencilPassOp = random.fromTo(D3D11_STENCIL_OP_KEEP, D3D11_STENCIL_OP_DECR);
  createFrom(world, Kind::DepthState, "CreateDepthStencilState", desc,
             &ID3D11Device::CreateDepthStencilState);
}

inline void createRasterizerState(World& world, Context&) {
  Random& random = world.random;
  const D3D11_RASTERIZER_DESC1 desc = {.FillMode = random.oneIn(5) ? D3D11_FILL_WIREFRAME : D3D11_FILL_SOLID,
                                       .CullMode = D3D11_CULL_NONE,
                                       .DepthClipEnable = random.oneIn(2),
                                       .ScissorEnable = random.oneIn(4),
                                       .MultisampleEnable = random.oneIn(2),
                                       .AntialiasedLineEnable = random.oneIn(2),
                                       .ForcedSampleCount = world.wild() ? 1U << random.below(5) : 0};
  createFrom(world, Kind::RasterizerState, "CreateRasterizerState1", desc,
             &ID3D11Device1::CreateRasterizerState1);
}

inline void createQuery(World& world, Context&) {
  Random& random = world.random;
  const bool predicate = random.oneIn(3);
  const D3D11_QUERY_DESC desc = {
      predicate ? random.pick({D3D11_QUERY_OCCLUSION_PREDICATE, D3D11_QUERY_SO_OVERFLOW_PREDICATE})
                : random.fromTo(D3D11_QUERY_EVENT, D3D11_QUERY_SO_OVERFLOW_PREDICATE_STREAM3)};
  Object* made = predicate
                     ? createFrom(world, Kind::Query, "CreatePredicate", desc, &ID3D11Device::CreatePredicate)
                     : createFrom(world, Kind::Query, "CreateQuery", desc, &ID3D11Device::CreateQuery);
  if (made) as<ID3D11Query>(made)->GetDesc(&made->query);
}

inline void createContextState(World& world, Context&) {
  const UINT flags = world.orWild(0);
  const D3D_FEATURE_LEVEL level = D3D_FEATURE_LEVEL_11_1;
  world.create<ID3DDeviceContextState>(
      Kind::ContextState, "contextState", spell("CreateDeviceContextState", flags),
      [&](ID3DDeviceContextState** output) {
        return world.device1()->CreateDeviceContextState(flags, &level, 1, D3D11_SDK_VERSION,
                                                         __uuidof(ID3D11Device1), nullptr, output);
      });
}

/// What a device says it can do is asked with any numbers, and written only into the room that is given.
inline void askSupport(World& world, Context&) {
  const auto format = static_cast<DXGI_FORMAT>(world.index(DXGI_FORMAT_B4G4R4A4_UNORM + 1));
  const UINT samples = world.index(9);
  const UINT feature = world.index(D3D11_FEATURE_D3D11_OPTIONS5 + 1);
  std::vector<UINT> room(1 + world.random.below(4), format);
  world.call(spell("Check...Support", UINT{format}, samples, feature, room.size()), [&] {
    UINT answer = 0;
    const HRESULT result = world.device->CheckFormatSupport(format, &answer);
    require(SUCCEEDED(result) == (answer != 0), "a format has a use just if it is supported");
    world.device->CheckMultisampleQualityLevels(format, samples, &answer);
    world.device->CheckFeatureSupport(static_cast<D3D11_FEATURE>(feature), room.data(),
                                      room.size() * sizeof(UINT));
  });
}

inline void nameObject(World& world, Context&) {
  const Object* object = world.find([](const Object&) { return true; });
  world.call(Verdict::Valid, spell("SetPrivateData", object), [&] {
    check(
        object->pointer->SetPrivateData(WKPDID_D3DDebugObjectName, object->name.size(), object->name.data()));
  });
}

/// What goes is bound as often as not. A shader is made again, so that draws go on.
inline void releaseObject(World& world, Context& context) {
  const bool bound = world.random.oneIn(2);
  Object* object = world.find([&](const Object& each) {
    const auto holds = [&](const auto& slot) {
      return slot.second.object == &each || slot.second.object->resource == &each;
    };
    return !bound || std::ranges::any_of(context.bindings.slots, holds);
  });
  if (!object) return;
  world.release(*object);
  for (const Program& program : programs()) {
    if (object->name.starts_with(program.entry)) createShader(world, program);
  }
}

}  // namespace weft::test::calls
