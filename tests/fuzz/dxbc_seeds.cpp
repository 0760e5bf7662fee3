// Bytecode to start from: HLSL for each stage and model, and assembly that has every instruction on every
// resource.
#include <algorithm>

#include "base/testing/fuzz.h"
#include "hlsl/compiler.h"
#include "shader/dxbc.h"
#include "shader/linkage.h"
#include "shader/parts.h"
#include "shader/test_assembler.h"
#include "shader/validate.h"
#include "test_stand.h"

namespace weft::fuzz {
namespace {

using namespace shader;
using test::assemble;

constexpr const char* kCommon = R"(
struct Light { float3 direction; uint kind; };
cbuffer Scene { row_major float4x4 transform; Light lights[2]; int count = 3; };
struct Vertex { float4 position : SV_Position; float4 color : COLOR; float2 uv : UV; };
Texture2D image; SamplerState state;
)";

constexpr const char* kVertex = R"(
Vertex main(float4 p : P, float4 c[2] : C, uint id : SV_VertexID, uint instance : SV_InstanceID, out float2 clip : SV_ClipDistance,
            out float cull : SV_CullDistance) {
  static const float2 corners[3] = {{0, 0}, {1, 0}, {0, 1}};
  clip = p.xy;
  cull = lights[instance].direction.x;
  Vertex v = {mul(p, transform), c[id & 1] + image.SampleLevel(state, p.zw, 0), corners[id]};
  return v;
})";

constexpr const char* kPixel = R"(
float4 main(Vertex v, bool front : SV_IsFrontFace, uint id : SV_PrimitiveID, out float depth : SV_Depth) : SV_Target {
  float4 sum = image.Sample(state, v.uv);
  float weights[4] = {v.color};
  [loop] for (int i = 0; i < count; ++i) {
    if (sum.x > i) continue;
    switch (lights[i].kind) { case 0: weights[i] = sum.y; break; case 2: discard; break; default: sum += weights[id]; break; }
  }
  depth = front ? v.position.z : ddx(v.uv.x);
  return sum;
})";

constexpr const char* kSamples = R"(
Texture2DMS<float4> samples; AppendStructuredBuffer<Light> found : register(u2);
[earlydepthstencil] float4 main(centroid float4 p : SV_Position, sample float4 c : COLOR, noperspective float2 uv : UV, uint i : SV_SampleIndex,
            uint covered : SV_Coverage, out uint mask : SV_Coverage) : SV_Target {
  mask = covered >> GetRenderTargetSampleCount();
  found.Append(lights[0]);
  return samples.Load(p.xy, i) + c + EvaluateAttributeAtSample(uv, i).xyxy;
})";

constexpr const char* kGeometry = R"(
[maxvertexcount(4)] void main(triangleadj Vertex v[6], uint id : SV_PrimitiveID, inout TriangleStream<Vertex> stream) {
  [loop] for (int i = 0; i < 3; ++i) stream.Append(v[2 * i + id]);
  stream.RestartStrip();
})";

constexpr const char* kStreams = R"(
struct Point { float4 position : SV_Position; uint layer : SV_RenderTargetArrayIndex; uint viewport : SV_ViewportArrayIndex; };
[instance(2)] [maxvertexcount(3)]
void main(InputPatch<Vertex, 5> v, uint n : SV_GSInstanceID, inout PointStream<Point> first, inout PointStream<Vertex> second) {
  Point p = {v[n].position, n, count};
  first.Append(p);
  second.Append(v[4]);
})";

constexpr const char* kPatches = R"(
struct Factors { float edges[EDGES] : SV_TessFactor; INSIDE float4 extra : EXTRA; };
Factors factors(InputPatch<Vertex, 3> given, OutputPatch<Vertex, 4> made) {
  Factors f = (Factors)2;
  f.extra = given[count].color + made[1].uv.xyxy;
  return f;
}
[domain(DOMAIN)] [partitioning("fractional_odd")] [outputtopology(TOPOLOGY)] [outputcontrolpoints(4)] [patchconstantfunc("factors")] [maxtessfactor(5)]
Vertex hull(InputPatch<Vertex, 3> given, uint i : SV_OutputControlPointID, uint id : SV_PrimitiveID) { return given[i ^ id]; }
[domain(DOMAIN)] Vertex domain(Factors f, OutputPatch<Vertex, 4> made, PLACE at : SV_DomainLocation) {
  Vertex v = made[count];
  v.position.xy += at.xy * f.extra.x * f.edges[1];
  return v;
})";

constexpr const char* kCompute = R"(
RWStructuredBuffer<Light> results; ByteAddressBuffer words; groupshared Light near[20];
[numthreads(5, 4, 1)] void main(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID, uint3 at : SV_GroupThreadID, uint n : SV_GroupIndex) {
  near[n].kind = words.Load(4 * id.x) + group.x;
  [loop] for (uint step = 1; step < 8; step *= 2) {
    GroupMemoryBarrierWithGroupSync();
    near[n].direction += near[n ^ step].kind;
  }
  results[id.y] = near[at.x];
})";

constexpr const char* kArrays = R"hlsl(
Texture2D images[] : register(t0, space1); SamplerState states[2] : register(s1); ConstantBuffer<Light> more[3] : register(b2);
RWByteAddressBuffer sums[2] : register(u0);
[RootSignature("DescriptorTable(SRV(t0, space=1, numDescriptors=unbounded)), DescriptorTable(Sampler(s1, numDescriptors=2)),"
               "DescriptorTable(CBV(b0, numDescriptors=5), UAV(u0, numDescriptors=2))")]
float4 main(Vertex v) : SV_Target {
  uint i = NonUniformResourceIndex(v.color.x);
  sums[i].InterlockedAdd(4, more[i].kind);
  return images[i].Sample(states[count], v.uv) + images[1].Load(count);
})hlsl";

Bytes compile(const std::string& source, const char* target, const char* entry = "main") {
  const hlsl::Result result =
      hlsl::compile({"seed.hlsl", kCommon + source}, {.entryPoint = entry, .target = target});
  if (!result.succeeded())
    fail(ErrorCode::Internal, "A seed does not compile for {}: {}", target, result.messages);
  return bytecodeOf(result);
}

void addCompiled(std::vector<Bytes>& all) {
  all.insert(all.end(), {compile(kVertex, "vs_4_0"), compile(kPixel, "ps_4_1"), compile(kSamples, "ps_5_0"),
                         compile(kGeometry, "gs_4_0"), compile(kStreams, "gs_5_0"),
                         compile(kCompute, "cs_5_0"), compile(kArrays, "ps_5_1")});
  all.push_back(strip(compile(kVertex, "vs_5_1"), kStripReflection | kStripDebugInfo));
  all.push_back(markLevel9(compile("float4 main(Vertex v) : SV_Target { return v.color; }", "ps_4_0"), 3));
  for (const char* domain : {"#define DOMAIN \"tri\"\n#define EDGES 3\n#define INSIDE float inside : "
                             "SV_InsideTessFactor;\n#define TOPOLOGY \"triangle_cw\"\n#define PLACE float3",
                             "#define DOMAIN \"isoline\"\n#define EDGES 2\n#define INSIDE\n#define TOPOLOGY "
                             "\"line\"\n#define PLACE float2"}) {
    all.push_back(compile(domain + std::string(kPatches), "hs_5_0", "hull"));
    all.push_back(compile(domain + std::string(kPatches), "ds_5_0", "domain"));
  }
}

/// One use of an instruction, which feeds the next. `index` follows each binding's name.
std::string spell(const OpcodeInfo& row, const std::string& resource = "", const std::string& index = "") {
  std::string text(row.name);
  uint32_t reg = 0;
  for (const char kind : row.destinations)
    text += kind == 'r' ? fmt::format(" {}{},", resource, index) : fmt::format(" r{},", reg++);
  reg = 0;
  for (const char kind : row.sources) {
    text += kind == 'r' || kind == 't' ? fmt::format(" {}{},", resource, index)
            : kind == 's'              ? fmt::format(" s0{},", index)
                                       : fmt::format(" r{},", reg++ % 4);
  }
  text.back() = ';';
  return text;
}

Program pixelProgram(const std::string& code) {
  return assemble("mov r0, v1; mov r1, v2; mov r2, cb0[1]; mov r3, v3;" + code +
                  "mov o0, r0; mov o1, r1; ret");
}

void addArithmetic(std::vector<Bytes>& all) {
  constexpr size_t kPerProgram = 16;
  std::vector<std::string> codes;
  size_t count = 0;
  for (const OpcodeInfo& row : allOpcodes()) {
    if (row.destinations.empty() || (row.traits & ~(kDouble | kPixelOnly)) != 0) continue;
    if (count++ % kPerProgram == 0) codes.emplace_back();
    codes.back() += spell(row);
  }
  for (const std::string& code : codes) all.push_back(writeDxbc(pixelProgram(code)));
}

/// Every instruction that the resource takes.
Bytes usesOf(const std::string& resource, ResourceDimension dimension, bool indexed) {
  const auto build = [&](const std::string& code) {
    Program program = assemble("mov r0, v1; mov r1, v2;" + code + "mov o0, r0; ret");
    const bool unordered = resource == "u0";
    const ReturnType type = unordered ? ReturnType::Uint : ReturnType::Float;
    program.minorVersion = indexed ? 1 : 0;
    (unordered ? program.unorderedViews : program.resources) = {{{.count = indexed ? 2U : 1U},
                                                                 dimension,
                                                                 {type, type, type, type},
                                                                 0,
                                                                 isUntyped(dimension) ? 12U : 0U}};
    return program;
  };
  std::string code;
  size_t atomics = 0;
  for (const OpcodeInfo& row : allOpcodes()) {
    if ((std::string(row.destinations) + std::string(row.sources)).find_first_of("rt") == std::string::npos)
      continue;
    // The atomic operations are much alike, so each dimension has only some.
    if (row.name.find("atomic") != std::string::npos && (atomics++ + static_cast<size_t>(dimension)) % 3 != 0)
      continue;
    const std::string use = spell(row, resource, indexed ? "[r1.x + 0]" : "");
    if (accepts([&] { validate(build(use)); })) code += use;
  }
  return writeDxbc(build(code));
}

void addResources(std::vector<Bytes>& all) {
  for (uint8_t number = 1; number <= static_cast<uint8_t>(ResourceDimension::StructuredBuffer); ++number) {
    const auto dimension = static_cast<ResourceDimension>(number);
    all.push_back(usesOf("t0", dimension, number % 4 == 0));
    if (!isCube(dimension) && !isMultisampled(dimension))
      all.push_back(usesOf("u0", dimension, number % 4 == 1));
  }
}

Program sharedMemoryProgram() {
  Program program = assemble(R"(
    mov r0, v0; store_raw g0, r0.x, r0; store_structured g1, r0.x, r0.y, r0; mov x0[r0.x], r0; sync
    imm_atomic_cmp_exch r1.x, g0, r0.x, r0.y, l(1); atomic_umax g1, r0, r1.x; retc_z r1.x; sync
    ld_raw r1, r1.x, g0; ld_structured r2.xy, r1.x, l(0), g1; store_raw u0, r2.x, x0[r2.y]; ret)");
  program.stage = Stage::Compute;
  program.inputs = {{RegisterType::InputThreadIdInGroup, 0, 0b111}};
  program.outputs.clear();
  program.instructions[0].src[0] = Operand::make(RegisterType::InputThreadIdInGroup).swizzled();
  for (Instruction& instruction : program.instructions)
    instruction.syncFlags = instruction.opcode == Opcode::Sync ? kSyncThreads | kSyncShared : 0;
  program.instructions[1].dst[0] = program.instructions[1].dst[0].masked(0b11);
  program.instructions[2].dst[0] = program.instructions[2].dst[0].masked(1);
  program.threadGroupSize = {16, 2, 1};
  program.sharedMemory = {{0, 0, 64}, {1, 8, 64}};
  program.unorderedViews = {{{}, ResourceDimension::RawBuffer}};
  return program;
}

/// Instances of a fork phase that index its outputs, and a join phase that reads them.
Program phasesProgram() {
  const auto code = [](const char* text, const Operand& source) {
    std::vector<Instruction> instructions = test::Assembler(text).instructions();
    instructions[0].src[0] = source;
    return instructions;
  };
  HullPhase fork = {{.inputs = {{RegisterType::InputForkInstanceId, 0, 1}},
                     .tempCount = 1,
                     .instructions = code("mov r0.x, r0.x; mov o[r0.x + 0].x, l(3.0); ret",
                                          Operand::make(RegisterType::InputForkInstanceId).scalar())},
                    HullPhase::Kind::Fork,
                    6};
  for (uint32_t reg = 0; reg < fork.instanceCount; ++reg)
    fork.outputs.push_back(
        {RegisterType::Output, reg, 1,
         static_cast<SystemValue>(static_cast<uint32_t>(SystemValue::FirstTessFactor) + reg)});
  fork.indexRanges = {{{RegisterType::Output, 0, 1}, fork.instanceCount}};
  const HullPhase join = {
      {.inputs = {{RegisterType::InputPatchConstant, 2, 1}},
       .outputs = {{RegisterType::Output, 0, 0b10}},
       .instructions =
           code("mov o0.y, r0; ret", Operand::make(RegisterType::InputPatchConstant, {2}).selected(0))},
      HullPhase::Kind::Join};
  Program program;
  program.stage = Stage::Hull;
  program.tessellation = {2, 2, 3, 1, 1};
  program.hullPhases = {fork, join};
  return program;
}

Program interfacesProgram() {
  Program program = assemble(R"(
    ftou r1.x, v1.x; fcall fp0[r1.x][0]; mov r0, this[r1.x]; mov o1, cb[r0.x][r0.y]; ret
    label fb0; mov r0.xy, this[r1.x].xyxx; mov o0, cb[r0.x][r0.y + 1]; ret
    label fb1; mov r0.zw, this[r1.x]; sample o0, v0, t[r0.z + 1], s[r0.w]; ret)");
  describeChosenResource(program.instructions[11].src[1], {.dimension = ResourceDimension::TextureCube});
  program.linkage = std::make_shared<Linkage>(Linkage{.functionBodies = {0, 1},
                                                      .functionTables = {{0, {0}}, {1, {1}}},
                                                      .interfaces = {{0, 2, 1, true, {0, 1}}},
                                                      .classes = {{"Flat", 2}, {"Textured", 0, 2, 1}},
                                                      .instances = {{"walls", 0, 3, 0, 4}},
                                                      .slots = {{2, {0, 1}, {0, 1}}}});
  const ReflectedType surface = {.variableClass = VariableClass::InterfaceClass, .name = "Surface"};
  const ReflectedType flat = {.variableClass = VariableClass::Struct,
                              .name = "Flat",
                              .baseClass = {surface},
                              .interfaces = {surface}};
  const ReflectedType pointer = {.variableClass = VariableClass::InterfacePointer, .subType = {surface}};
  program.reflection = {
      .buffers = {{.name = "Classes",
                   .variables = {{.name = "walls", .type = flat}, {.name = "chosen", .type = pointer}}}}};
  return program;
}

}  // namespace

std::vector<Input> seeds() {
  std::vector<Bytes> all;
  addCompiled(all);
  addArithmetic(all);
  addResources(all);
  for (const Program& program :
       {pixelProgram("eval_snapped r0, v[r2.x + 1], r1; eval_centroid r1, -v2; sampleinfo r1.x, rasterizer; "
                     "samplepos r1.y, rasterizer, r0.x;"
                     "mov o[r1.x + 1], icb[x0[r0.x].y]; add_sat x0[r1.y + 1].xz, -|cb0[r0.y]|, v[r0.z];"),
        assemble("loop; switch v1.x; case l(1); case l(2); continuec_z r0.x; default; callc_nz v2.x, l3; "
                 "break; endswitch;"
                 "if_z r0.x; break; else; retc_nz r0.y; endif; discard_nz v1.y; breakc_z cb0[0].x; call l3; "
                 "endloop; mov o0, r0; ret;"
                 "label l3; iadd r0, r0, v1; retc_z r0.z; nop; ret"),
        sharedMemoryProgram(), phasesProgram(), interfacesProgram()}) {
    all.push_back(writeDxbc(program));
  }
  std::vector<Input> inputs;
  for (const Bytes& bytes : all) {
    const auto view = std::as_bytes(std::span(bytes));
    inputs.emplace_back(view.begin(), view.end());
  }
  return inputs;
}

}  // namespace weft::fuzz
