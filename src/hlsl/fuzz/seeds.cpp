// Small shaders of every stage. They share names, so that a statement of one often compiles in another.
#include <fmt/core.h>

#include <algorithm>

#include "hlsl/fuzz/input.h"

namespace weft::hlsl::fuzzing {
namespace {

/// Goes into a function of each stage that has float4s a and b, an int n, and a struct S.
struct Snippet {
  std::string_view globals;
  std::string_view body;
  std::string_view stages = "vhdgpc";  ///< By their first letters.
  std::string_view models = "4_0 4_1 5_0 5_1";
  uint8_t flags = 0;
};

constexpr std::string_view kModel5 = "5_0 5_1";

constexpr Snippet kSnippets[] = {
    {"", "a = a * b + n; a.xy -= b.zw / 2; n = n % 3 << 1; a = a > b ? -a : abs(b); a.w = !n || ~n ^ 5;"},
    {"",
     "a = lerp(saturate(a), max(a, b), 0.5); a.x = dot(a, b) + length(b.xyz); sincos(a.y, a.z, b.w); a += "
     "pow(b, 3);"},
    {"",
     "a.xyz = cross(a.xyz, b.xyz) + refract(a.xyz, b.xyz, 0.5); a = modf(a, b) + atan2(a, b) + "
     "f16tof32(f32tof16(b));"},
    {"row_major float4x3 c; float2x2 v[2];",
     "a.xyz = mul(a, c); float2x2 t = transpose(v[n]) * float2x2(b); t._m00 = determinant(t); t[n][1] = 2; a "
     "+= float4(t);"},
    {"cbuffer C : register(b1) { float4 c : packoffset(c1); S s[3] : packoffset(c2); bool2 t : "
     "packoffset(c0.y); }",
     "a += c + s[n].v[1].x + t.y;"},
    {"tbuffer C { float4 c[4]; S s; } uniform float3 t = {1, 2, 3};", "a += c[n] + s.n + t.x;"},
    {"static const float2 c[] = {1, 2, {3, 4}, 5, 6}; static int t = 2;",
     "float v[8] = {a, b}; v[n] = c[n].y; S s[5] = (S[5])0; s[n].v[t] = b.xy; a = v[t++] + s[a.x].v[0].x;"},
    {"",
     "[loop] for (int i = 0; i < n; ++i) { if (a.x > i) continue; a += b; if (a.y < 0) break; } while (a.z < "
     "4) a.z++;"},
    {"",
     "[unroll] for (int i = 0; i < 3; ++i) { [branch] if (b[i] > 0) a[i] = 1; else { do a *= 2; while (a.x < "
     "b.x); } }"},
    {"",
     "switch (n) { case 0: case 1: a = b; break; case 2: [flatten] if (a.x) { a = 1; break; } break; "
     "default: a = 0; }"},
    {"float f(float x, out int i, inout float2 v, float c = 2) { i = x; if (x > 1) return c; v = v.yx; "
     "return x; }"
     "int f(int x) { static int t; return t += x; }",
     "a.x = f(a.y, n, b.zw) + f(n); a += b;"},
    {"struct E {}; struct B { float x; static const int c = 2; static float t; float f() { return x++ * c; } "
     "};"
     "class D : B { E e; struct N { int i; } s; float g(); }; float D::g() { return f() + B::t; } float B::t "
     "= 1;"
     "namespace m { typedef vector<float, 2> V[2]; static V v; }",
     "D s = (D)a.x; m::v[n] = s.g(); struct L { int f() { return 1; } } t; a = m::v[0].x + t.f();"},
    {"interface I { float f(float x); }; class A : I { float c; float f(float x) { return x * c; } };"
     "float g(I i, float x) { return i.f(x); }",
     "A s = {b.x}; I v[2] = {s, s}; a = g(s, a.x) + v[1].f(2);"},
    {"interface I { float f(inout float x); }; class A : I { float c; float f(inout float x) { return x *= "
     "c; } };"
     "class B : A { Texture2D t; sampler s; float f(inout float x) { return t.SampleLevel(s, x, 0).x; } }; I "
     "i, v[2]; A c; B t;",
     "a = i.f(b.x) + v[n].f(a.y);", "vdgpc", "5_0"},
    {"double2 c; static const double t = 1.0 / 3;",
     "double4 v = a * t + c.x; if (v.x > 2.5L) v = fma(v, v, 1) / 3; uint2 i; asuint(v.y, i.x, i.y); a = v + "
     "asdouble(i.y, i.x);",
     "vhdgpc", kModel5},
    {"", "a = countbits(n) + firstbithigh(n) + reversebits(n) + msad4(n, a.xy, b);", "vhdgpc", kModel5},
    {"Texture2D<float4> t[2] : register(t1); SamplerState s : register(s1) { Filter = LINEAR; }; "
     "SamplerComparisonState c;",
     "for (int i = 0; i < 2; ++i) a += t[i].SampleLevel(s, a.xy, 0, int2(i, 1)); a += t[0].SampleGrad(s, "
     "a.xy, b.xy, b.zw);"
     "a += t[1].SampleCmpLevelZero(c, a.xy, b.x) + t[1].mips[n][a.xy]; t[0].GetDimensions(1, a.x, a.y, "
     "a.z);"},
    {"Texture2DArray t; TextureCube c; SamplerState s;",
     "if (a.x > 0) a = t.Sample(s, a.xyz * 2) + ddx(a); a += c.SampleBias(s, b.xyz, 1); clip(a); if (n) "
     "discard;",
     "p"},
    {"Texture2D t; Texture2DMS<float4, 4> v; SamplerState s; SamplerComparisonState c;",
     "a += t.GatherRed(s, a.xy, int2(b.xy)) + t.GatherCmp(c, a.xy, 1) + v.Load(a.xy, n) + "
     "v.GetSamplePosition(n).x;"
     "a += t.CalculateLevelOfDetail(s, a.xy) + GetRenderTargetSampleCount() + EvaluateAttributeAtSample(b, "
     "n);",
     "p", kModel5},
    {"Buffer<uint2> t; StructuredBuffer<S> s; ByteAddressBuffer v; struct M { Texture1D t; float x; }; M "
     "c[2];",
     "a += t[n].x + s[n].v[n].x + asfloat(v.Load4(n)) + c[1].t.Load(0) * c[0].x; "},
    {"RWTexture2D<float4> t : register(u2); RWStructuredBuffer<S> s; RWByteAddressBuffer v; "
     "AppendStructuredBuffer<S> c; RWBuffer<uint> i;",
     "t[a.xy] += b; s[s.IncrementCounter()].v[n] = a.xy; v.Store2(n, v.Load2(4)); c.Append(s[0]);"
     "InterlockedAdd(i[n], 1, n); InterlockedCompareExchange(s[n].n, 1, 2, n); v.InterlockedMax(0, n); "
     "s.GetDimensions(a.x, n);",
     "pc", kModel5},
    {"groupshared S s[4]; groupshared float4 v;",
     "s[n].v[1] = a.xy; v.yz = b.x; GroupMemoryBarrierWithGroupSync(); a = v + s[0].n;", "c"},
    {"Texture2D t[] : register(t0, space1); SamplerState s[4]; ConstantBuffer<S> c[2] : register(b0, space1);"
     "float4 f(Texture2D v, float2 x) { return v.SampleLevel(s[x.x], x, 0); }",
     "a = f(t[NonUniformResourceIndex(n)], c[n].v[n]);", "vhdgpc", "5_1"},
    {"sampler2D s = sampler_state { Texture = <t>; }; float4 c < string n = \"x\"; >; technique T { pass P "
     "{} }",
     "c += a; a = tex2D(s, c.xy) + tex2Dlod(s, b);", "p", "4_0 5_0 5_1", kLegacy},
    {"\n#include \"1\"\n#include <1>\n#if defined(J) && (2 << 3) % 5 == 1 ? 'a' : 0\n#define V(f, ...) "
     "f(__VA_ARGS__)\n#elif 0\n"
     "#error no\n#else\n#endif\n#line 7 \"x\"\n#pragma pack_matrix(row_major)\n#pragma warning(disable : "
     "3206)\n",
     "a.x = V(max, J(b, .x), GIVEN(__LINE__)) + \\\n b; printf(Q(a \"b\") __FILE__, a); /* c */ // d\n#undef "
     "V\n",
     "vp", "4_0 5_0", kPreprocess},
};

constexpr std::string_view kHeader = "#pragma once\n#define J(x, y) x##y\n#define Q(x) #x\n";

/// Each calls `float4 run(float4 a, float4 b, int n)`.
std::string_view entryPoint(char stage) {
  switch (stage) {
    case 'v':
      return "struct V { float4 a : SV_Position; float2 c : SV_ClipDistance; float2x2 t : B1; };\n"
             "V main(float4 a : A, float4 b[2] : B1, uint n : SV_VertexID, uniform float c) { V v = (V)c; "
             "v.a = run(a, b[1], n); return v; }";
    case 'h':
      return "struct V { float4 a : A; }; struct P { float t[3] : SV_TessFactor; float i : "
             "SV_InsideTessFactor; float2 c : B1; };\n"
             "P patch(InputPatch<V, 3> v, OutputPatch<V, 4> s) { P t = (P)s[1].a.x; float3 c;"
             " ProcessTriTessFactorsAvg(v[0].a.xyz, 1, c, t.i, t.c.x); return t; }\n"
             "[domain(\"tri\")] [partitioning(\"integer\")] [outputtopology(\"triangle_cw\")] "
             "[outputcontrolpoints(4)]"
             " [patchconstantfunc(\"patch\")] [maxtessfactor(8)]\n"
             "V main(InputPatch<V, 3> v, uint n : SV_OutputControlPointID) { V t = {run(v[n].a, v[0].a, n)}; "
             "return t; }";
    case 'd':
      return "struct V { float4 a : A; };\n[domain(\"quad\")] float4 main(const OutputPatch<V, 4> v, float2 "
             "c : SV_DomainLocation,"
             " float t[4] : SV_TessFactor, uint n : SV_PrimitiveID) : SV_Position { return run(v[n].a, "
             "c.xyxy * t[1], n); }";
    case 'g':
      return "struct V { float4 a : SV_Position; uint i : SV_RenderTargetArrayIndex; };\n[maxvertexcount(4)]"
             " void main(triangle float4 v[3] : A, uint n : SV_PrimitiveID, inout TriangleStream<V> s) {"
             " V t = {run(v[n], v[1], n), n}; s.Append(t); s.RestartStrip(); }";
    case 'p':
      return "float4 main(float4 a : SV_Position, centroid float4 b : B1, int n : A, out float c : SV_Depth) "
             ": SV_Target {"
             " c = b.x; return run(a, b, n); }";
    default:
      return "RWStructuredBuffer<float4> result;\n[numthreads(4, 2, 1)] void main(uint3 v : "
             "SV_DispatchThreadID, uint n : SV_GroupIndex) {"
             " result[n] = run(v.xyzx, result[0], n); }";
  }
}

constexpr std::string_view kRootSignatures[] = {
    "RootFlags(ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT | DENY_HULL_SHADER_ROOT_ACCESS), "
    "RootConstants(num32BitConstants = 4, b0),"
    " CBV(b1, space = 1), SRV(t0, visibility = SHADER_VISIBILITY_PIXEL), UAV(u0)",
    "DescriptorTable(CBV(b0, numDescriptors = 2), UAV(u1, offset = 8), SRV(t0, numDescriptors = "
    "unbounded)),\" \""
    " DescriptorTable(Sampler(s1), visibility = SHADER_VISIBILITY_ALL)",
    "StaticSampler(s0, filter = FILTER_COMPARISON_MIN_MAG_MIP_LINEAR, addressU = TEXTURE_ADDRESS_CLAMP, "
    "mipLODBias = -0.5,"
    " maxAnisotropy = 4, comparisonFunc = COMPARISON_LESS, borderColor = STATIC_BORDER_COLOR_OPAQUE_BLACK, "
    "maxLOD = 8)",
};

std::string input(std::string_view target, uint8_t flags, std::string_view source) {
  const auto number = static_cast<char>(std::ranges::find(kTargets, target) - std::begin(kTargets));
  return std::string{number, static_cast<char>(flags)}.append(source);
}

std::vector<std::string> makeSeeds() {
  std::vector<std::string> seeds;
  // Each snippet gets two of the targets that it suits, in turn.
  size_t turn = 0;
  for (const Snippet& snippet : kSnippets) {
    std::vector<std::string_view> suited;
    for (const std::string_view target : kTargets) {
      if (snippet.stages.find(target[0]) != std::string_view::npos &&
          snippet.models.find(target.substr(3, 3)) != std::string_view::npos)
        suited.push_back(target);
    }
    for (int i = 0; i < 2; ++i) {
      const std::string_view target = suited[(turn += 7) % suited.size()];
      std::string source = fmt::format(
          "struct S {{ int n; float2 v[2]; }};\n{}\nfloat4 run(float4 a, float4 b, int n) {{\n{}\nreturn a; "
          "}}\n{}\n",
          snippet.globals, snippet.body, entryPoint(target[0]));
      if ((snippet.flags & kPreprocess) != 0) source.append(1, kNextFile).append(kHeader);
      seeds.push_back(input(target, snippet.flags, source));
    }
  }
  for (const std::string_view signature : kRootSignatures) {
    seeds.push_back(input("rootsig_1_0", 0, fmt::format("#define main \"{}\"\n", signature)));
    seeds.push_back(input("vs_5_1", 0, fmt::format("[RootSignature(\"{}\")] void main() {{}}", signature)));
  }
  seeds.push_back(input("rootsig_1_1", 0,
                        "#define main \"CBV(b0, flags = DATA_STATIC), DescriptorTable(SRV(t0, flags = "
                        "DESCRIPTORS_VOLATILE))\""));
  seeds.push_back(
      input("vs_4_0_level_9_1", kLegacy,
            "float4 c; [clipplanes(c)] float4 main(float4 a : POSITION) : POSITION { return a; }"));
  seeds.push_back(input("ps_4_0_level_9_3", kLegacy,
                        "float4 main(float2 a : VPOS, float b : VFACE) : COLOR { return a.x * b; }"));
  seeds.push_back(
      input("gs_5_0", 0,
            "struct V { float a : A; }; [maxvertexcount(2)] [instance(2)] void main(InputPatch<V, 2> v, uint "
            "n : SV_GSInstanceID,"
            " inout PointStream<V> s, inout PointStream<V> t) { s.Append(v[n]); t.Append(v[0]); }"));
  seeds.push_back(
      input("hs_5_0", 0,
            "struct V { float a : A; }; void f(out float t[2] : SV_TessFactor) { t[0] = t[1] = 2; }"
            " [domain(\"isoline\")] [partitioning(\"pow2\")] [outputtopology(\"line\")] "
            "[outputcontrolpoints(2)] [patchconstantfunc(\"f\")]"
            " V main(InputPatch<V, 2> v, uint n : SV_OutputControlPointID) { return v[n]; }"));
  std::string wide = "\xFF\xFE";
  for (const char c : std::string_view("void main() {}\r\n")) wide += {c, '\0'};
  seeds.push_back(input("vs_4_1", 0, wide));
  return seeds;
}

}  // namespace

const std::vector<std::string>& seedInputs() {
  static const std::vector<std::string> seeds = makeSeeds();
  return seeds;
}

}  // namespace weft::hlsl::fuzzing
