// The declarations, signatures and effects of compute, geometry, hull and domain shaders.
#include "hlsl/test_support.h"

namespace weft::hlsl::test {
namespace {

using shader::BindingKind;
using shader::Opcode;
using testing::ElementsAre;
using testing::HasSubstr;

std::string computeShader(const std::string& globals, const std::string& body) {
  return globals +
         "\n[numthreads(4, 2, 1)] void main(uint3 id : SV_DispatchThreadID, uint i : SV_GroupIndex) {\n" +
         body + "\n}\n";
}

shader::Program buildCompute(const std::string& globals, const std::string& body,
                             const char* target = "cs_5_0") {
  return build(computeShader(globals, body), target);
}

ptrdiff_t countOf(const shader::Body& body, Opcode opcode) {
  return std::ranges::count(body.instructions, opcode, &shader::Instruction::opcode);
}

TEST(Compute, DeclaresItsGroupAndTheIdsThatItReads) {
  const shader::Program program = build(
      "RWTexture2D<unorm float2> u; static const int N = 8;"
      "[numthreads(N * 2, 2, 3)] void main(uint3 g : SV_GroupID, uint2 t : SV_GroupThreadID, uint3 d : "
      "SV_DispatchThreadID)"
      "{ u[g.xz] = t.y; }",
      "cs_5_0");
  EXPECT_TRUE(program.inputSignature.empty());
  EXPECT_EQ(program.inputs.size(), 2U);
  expectListing(program,
                {"dcl_uav_typed_texture2d (unorm,unorm,unorm,unorm) u0", "dcl_input vThreadGroupID.xz",
                 "dcl_input vThreadIDInGroup.y", "dcl_thread_group 16, 2, 3", "store_uav_typed u0.xyzw"});
}

TEST(Compute, GroupSharedArraysAreStructuredAndTheRestIsRaw) {
  const shader::Program program = buildCompute(
      "struct S { float3 p; uint n; }; groupshared float unused[9]; groupshared S grid[2][4]; groupshared "
      "uint total;"
      "RWByteAddressBuffer u;",
      "grid[1][2].n = i; GroupMemoryBarrierWithGroupSync(); InterlockedAdd(total, grid[id.y][id.x].n);"
      "AllMemoryBarrierWithGroupSync(); u.Store(4, total); DeviceMemoryBarrier();");
  expectListing(program,
                {"dcl_tgsm_structured g0, 16, 8", "dcl_tgsm_raw g1, 4", "store_structured g0.x, l(6), l(12)",
                 "sync_g_t", "l(12), g0.xxxx", "atomic_iadd g1, l(0)", "sync_uglobal_g_t", "ld_raw",
                 "store_raw u0.x, l(4)", "sync_uglobal\n"});
}

TEST(Compute, InModel4HasOneRawOrStructuredView) {
  const shader::Program program =
      buildCompute("RWStructuredBuffer<float> u; groupshared float s[8];",
                   "s[i] = i; GroupMemoryBarrierWithGroupSync(); u[i] = s[7 - i];", "cs_4_0");
  expectListing(program, {"cs_4_0", "dcl_uav_structured u0, 4", "dcl_tgsm_structured g0, 4, 8"});
  EXPECT_THAT(messages(computeShader("RWBuffer<uint> u;", "u[0] = 1;"), "cs_4_1"),
              HasSubstr("needs shader model 5.0"));
  EXPECT_THAT(messages(computeShader("RWByteAddressBuffer u, v;", "u.Store(0, 1); v.Store(0, 1);"), "cs_4_0"),
              HasSubstr("the last is u0"));
}

TEST(UnorderedViews, AreReflectedByKind) {
  const shader::Program program = buildCompute(
      "RWBuffer<int> typed; RWStructuredBuffer<float3> plain; globallycoherent RWByteAddressBuffer raw : "
      "register(u0);"
      "RWStructuredBuffer<uint> unused, counted; AppendStructuredBuffer<float3> made; "
      "ConsumeStructuredBuffer<float3> used;",
      "uint n, stride; plain.GetDimensions(n, stride); typed[n] = stride; raw.Store(0, "
      "counted.IncrementCounter());"
      "made.Append(used.Consume());");
  EXPECT_EQ(describe(*program.reflection), "raw=0 typed=1 plain=2 counted=3 made=4 used=5 ");
  std::vector<BindingKind> kinds;
  for (const shader::ReflectedBinding& binding : program.reflection->bindings) kinds.push_back(binding.kind);
  EXPECT_THAT(kinds, ElementsAre(BindingKind::RwByteAddress, BindingKind::RwTyped, BindingKind::RwStructured,
                                 BindingKind::RwStructuredWithCounter, BindingKind::AppendStructured,
                                 BindingKind::ConsumeStructured));
  expectListing(program, {"dcl_uav_raw_glc u0", "dcl_uav_structured_opc u3, 4", "dcl_uav_structured u4, 12",
                          "l(12,12,12,12)", "imm_atomic_alloc", "imm_atomic_consume", "ld_structured",
                          "imm_atomic_alloc", "store_structured u4.xyz"});
}

TEST(UnorderedViews, OfAPixelShaderComeAfterItsTargets) {
  const std::string main = "[earlydepthstencil] float4 main() : SV_Target2 { u[0] = 1; return 0; }";
  const shader::Program program = build("RWBuffer<uint> u;" + main);
  EXPECT_EQ(describe(*program.reflection), "u=3 ");
  EXPECT_NE(program.globalFlags & shader::kForceEarlyDepthStencil, 0U);
  EXPECT_THAT(messages("RWBuffer<uint> u : register(u2);" + main), HasSubstr("the first free one is u3"));
}

TEST(UnorderedViews, FormArraysInModel51) {
  const shader::Program program = buildCompute("RWBuffer<uint> u[] : register(u2, space1);",
                                               "InterlockedOr(u[i + 1][0], u[3][1]);", "cs_5_1");
  ASSERT_EQ(program.unorderedViews.size(), 1U);
  EXPECT_EQ(program.unorderedViews[0].space, 1U);
  EXPECT_EQ(program.unorderedViews[0].count, shader::Binding::kUnbounded);
  expectListing(program, {"ld_uav_typed", "0[5]", "atomic_or", " + 2]"});
}

TEST(Atomics, FollowTheSignOfWhatTheyChange) {
  expectListing(
      buildCompute(
          "RWTexture2D<int> s; RWStructuredBuffer<uint2> u; RWByteAddressBuffer r; groupshared float f;",
          "int old; InterlockedMin(s[id.xy], i); InterlockedMax(u[i].y, -1, old); r.InterlockedMax(0, old);"
          "r.InterlockedMin(0, i); InterlockedCompareStore(u[0].x, 1, 2); r.InterlockedCompareExchange(8, 3, "
          "4, old);"
          "float g; InterlockedExchange(f, 2, g); InterlockedXor(s[int2(0, 0)], 1); InterlockedAnd(u[1][i], "
          "5);"),
      {"atomic_imin u0", "imm_atomic_umax", "atomic_imax u2", "atomic_umin u2",
       "atomic_cmp_store u1, l(0, 0, 0, 0), l(1), l(2)", "imm_atomic_cmp_exch", "l(8), l(3), l(4)",
       "imm_atomic_exch", "l(0x40000000)", "atomic_xor", "atomic_and"});
}

TEST(Effects, SurviveOptimisation) {
  const std::string views = "RWStructuredBuffer<uint> u; Texture2D t; SamplerState s;";
  // A second read may see a store, and two increments are not one.
  const shader::Program repeated = buildCompute(
      views, "uint x = u[0]; u[i] = 5; u[1] = x + u[0]; u.IncrementCounter(); u.IncrementCounter();");
  EXPECT_EQ(countOf(repeated, Opcode::LdStructured), 2);
  EXPECT_EQ(countOf(repeated, Opcode::ImmAtomicAlloc), 2);
  expectListing(
      buildCompute(views,
                   "[flatten] if (i == 0) u[0] = 1; for (uint k = 0; k < i; ++k) InterlockedAdd(u[1], 1);"),
      {"if_nz", "store_structured", "endif", "loop", "atomic_iadd", "endloop"});
  // The sample cannot leave the branch, because it depends on what is read there.
  expectListing(
      build(pixelShader(views, "if (a.x > 0) { u[0] = 1; a = t.Sample(s, u[1] * b.xy); } return a;")),
      {"if_nz", "store_structured", "ld_structured", "sample", "endif"});
}

TEST(Effects, WriteOnlyTheWordsThatTheSourceNames) {
  const std::string views = "struct S { float4 v; uint n; void bump() { ++n; } }; RWStructuredBuffer<S> u;";
  expectListing(buildCompute(views, "u[7].v.wxy = float3(1, 2, 3); u[7].bump();"),
                {"u0.xy, l(7), l(0), l(2.000000,3.000000", "u0.x, l(7), l(12), l(1.000000)",
                 "store_structured u0.x, l(7), l(16)"});
  const shader::Program chosen = buildCompute(views, "u[0].v.zyx[i] = 1; u[1].bump();");
  EXPECT_EQ(countOf(chosen, Opcode::StoreStructured), 2);
  EXPECT_EQ(countOf(chosen, Opcode::LdStructured), 1);
}

constexpr const char* kVertex = "struct V { float4 p : SV_Position; float2 uv : UV; };";

TEST(Geometry, TakesEveryPrimitive) {
  const std::array<std::string, 2> cases[] = {{"point V v[1]", "point"},
                                              {"line V v[2]", "line"},
                                              {"triangle V v[3]", "triangle"},
                                              {"lineadj V v[4]", "lineadj"},
                                              {"triangleadj V v[6]", "triangleadj"},
                                              {"InputPatch<V, 5> v", "patch5"}};
  for (const auto& [parameter, primitive] : cases) {
    const std::string source = kVertex + ("[maxvertexcount(2)] void main(" + parameter +
                                          ", inout LineStream<V> s) { s.Append(v[0]); }");
    const Result result = compile({"test.hlsl", source}, {.target = "gs_5_0"});
    ASSERT_TRUE(result.program) << result.messages;
    expectListing(*result.program,
                  {"dcl_inputprimitive " + primitive, "dcl_outputtopology linestrip", "dcl_maxout 2"});
  }
}

TEST(Geometry, WritesItsOutputsBeforeEachEmit) {
  const shader::Program program = build(
      kVertex +
          std::string(
              "struct O { V v; uint layer : SV_RenderTargetArrayIndex; };"
              "void put(inout TriangleStream<O> s, V v, uint layer) { O o = {v, layer}; s.Append(o); }"
              "[maxvertexcount(3)] void main(triangle V v[3], uint id : SV_PrimitiveID, inout "
              "TriangleStream<O> s) {"
              "  [loop] for (int i = 0; i < 3; ++i) if (id != i) put(s, v[i], id); s.RestartStrip(); }"),
      "gs_4_0");
  EXPECT_EQ(describe(program.inputSignature), "SV_Position0=0.xyzw UV0=1.xy SV_PrimitiveID0=-1.x ");
  expectListing(program, {"dcl_input_siv v[3][0].xyzw, position", "dcl_input vPrim",
                          "dcl_output_siv o2.x, rendertarget_array_index", "loop", "if_nz", "v[r",
                          "mov o0.xyzw", "mov o2.x, vPrim", "emit", "endif", "endloop", "cut"});
}

TEST(Geometry, PacksEachStreamByItself) {
  const Result result = compile(
      {"test.hlsl", kVertex + std::string("struct W { uint n : N; }; [maxvertexcount(2)] [instance(4)]"
                                          "void main(point V v[1], uint n : SV_GSInstanceID, inout "
                                          "PointStream<V> a, inout PointStream<W> b)"
                                          "{ b.Append((W)n); a.Append(v[0]); }")},
      {.target = "gs_5_0"});
  ASSERT_TRUE(result.program) << result.messages;
  EXPECT_EQ(describe(result.program->outputSignature), "SV_Position0=0.xyzw UV0=1.xy N0=0.x ");
  EXPECT_EQ(result.program->outputSignature.back().stream, 1U);
  expectListing(*result.program, {"dcl_gsinstances 4", "dcl_stream m0", "dcl_stream m1", "dcl_output o0.x\n",
                                  "mov o0.x, vGSInstanceID", "emit_stream m1", "emit_stream m0"});
}

constexpr const char* kTrianglePatch =
    "struct P { float3 p : P; float2 uv : UV; };"
    "struct C { float e[3] : SV_TessFactor; float i : SV_InsideTessFactor; float3 centre : CENTRE; };";

std::string hullShader(const std::string& domain, const std::string& partitioning,
                       const std::string& function, const std::string& point = "return v[i];") {
  return kTrianglePatch + function +
         fmt::format(R"([domain("{}")] [partitioning("{}")] [outputtopology("point")] [outputcontrolpoints(3)]
                        [patchconstantfunc("f")] [maxtessfactor(9.5)]
                        P main(InputPatch<P, 3> v, uint i : SV_OutputControlPointID) {{ {} }})",
                     domain, partitioning, point);
}

TEST(Tessellation, AHullShaderHasAPhaseForPointsAndOneForConstants) {
  const std::string function =
      "C f(InputPatch<P, 3> given, OutputPatch<P, 3> made, uint id : SV_PrimitiveID) {"
      "  C c = {given[2].uv, id, 4, made[1].p}; return c; }";
  const shader::Program program =
      build(hullShader("tri", "fractional_odd", function, "P p = v[i]; p.p *= 2; return p;"), "hs_5_0");
  EXPECT_EQ(describe(program.inputSignature), "P0=0.xyz UV0=1.xy ");
  EXPECT_EQ(
      describe(program.patchConstantSignature),
      "SV_TessFactor0=0.x CENTRE0=0.yzw SV_TessFactor1=1.x SV_TessFactor2=2.x SV_InsideTessFactor0=3.x ");
  expectListing(program, {"dcl_input_control_point_count 3", "domain_tri", "partitioning_fractional_odd",
                          "output_point", "9.5", "hs_control_point_phase", "dcl_input v[3][0].xyz",
                          "vOutputControlPointID", "hs_fork_phase", "dcl_input vicp[3][1].xy",
                          "dcl_input vocp[3][0].xyz", "o0.x, finalTriUeq0EdgeTessFactor",
                          "o3.x, finalTriInsideTessFactor", "vicp[2][1].x", "vocp[1][0]"});
  EXPECT_EQ(build(hullShader("tri", "integer", function), "hs_5_0").hullPhases.size(), 1U);
}

TEST(Tessellation, ADomainShaderReadsWhereTheHullShaderWrote) {
  const shader::Program program =
      build(kTrianglePatch + std::string(R"([domain("tri")] float4 main(C c, float3 w : SV_DomainLocation,
                const OutputPatch<P, 3> v) : SV_Position { return float4(v[2].p * w.y + c.centre, c.i); })"),
            "ds_5_0");
  EXPECT_EQ(
      describe(program.patchConstantSignature),
      "SV_TessFactor0=0.x CENTRE0=0.yzw SV_TessFactor1=1.x SV_TessFactor2=2.x SV_InsideTessFactor0=3.x ");
  expectListing(program, {"dcl_input_control_point_count 3", "dcl_input vicp[3][0].xyz", "dcl_input vpc0.yzw",
                          "dcl_input_siv vpc3.x, finalTriInsideTessFactor", "dcl_input vDomain.y"});
}

TEST(Tessellation, IsolinesHaveTheirDensityFirst) {
  expectListing(build(hullShader("isoline", "integer",
                                 "void f(out float e[2] : SV_TessFactor) { e[0] = 1; e[1] = 2; }"),
                      "hs_5_0"),
                {"o0.x, finalLineDensityTessFactor", "o1.x, finalLineDetailTessFactor"});
}

/// The four edges, and the rounded and unrounded inside factors, that `call` makes.
std::vector<float> processed(const std::string& partitioning, const std::string& call) {
  const shader::Program program =
      build(hullShader("quad", partitioning,
                       "struct Q { float e[4] : SV_TessFactor; float i[2] : SV_InsideTessFactor; };"
                       "Q f(out float u[2] : U) { float4 e = 0; float2 i = 0, raw = 0;" +
                           call + "; u = raw; Q q = {e, i}; return q; }"),
            "hs_5_0");
  std::vector<float> values;
  for (const char* name : {"SV_TessFactor", "SV_InsideTessFactor", "U"}) {
    for (uint32_t i = 0; const auto* element = shader::findElement(program.patchConstantSignature, name, i);
         ++i) {
      for (const shader::Instruction& instruction : program.hullPhases.back().instructions) {
        if (!instruction.dst.empty() && instruction.dst[0].reg() == element->reg)
          values.push_back(std::bit_cast<float>(instruction.src[0].value[0]));
      }
    }
  }
  return values;
}

TEST(Tessellation, FactorsAreClampedRoundedAndReduced) {
  EXPECT_THAT(processed("integer", "ProcessQuadTessFactorsAvg(float4(0, 2.5, 4, 6.5), 0.5, e, i, raw)"),
              ElementsAre(1, 3, 4, 7, 2, 2, 1.75, 1.75));
  EXPECT_THAT(
      processed("pow2", "Process2DQuadTessFactorsMax(float4(3, 4, 5, 99), float2(0.25, 2), e, i, raw)"),
      ElementsAre(4, 4, 8, 64, 32, 8, 24.75, 5));
  EXPECT_THAT(
      processed("fractional_even", "ProcessTriTessFactorsMin(float3(1, 2.5, 70), 1, e.xyz, i.x, raw.x)"),
      ElementsAre(2, 2.5, 64, 0, 2, 0, 2, 0));
  EXPECT_THAT(
      processed("fractional_odd", "ProcessQuadTessFactorsMax(float4(1, 2, 8, 70), 1.0 / 35, e, i, raw)"),
      ElementsAre(1, 2, 8, 63, 3, 3, 2, 2));
  EXPECT_THAT(processed("integer", "ProcessIsolineTessFactors(2.5, 99, e.x, e.y)"),
              ElementsAre(3, 64, 0, 0, 0, 0, 0, 0));
}

TEST(Attributes, AreEvaluatedFromTheirInputRegisters) {
  const Result result =
      compile({"test.hlsl",
               pixelShader("",
                           "return float4(EvaluateAttributeCentroid(a.zy), EvaluateAttributeAtSample(b.w, 2),"
                           "  EvaluateAttributeSnapped(b.x, int2(-8, 7)));")},
              {.target = "ps_5_0"});
  ASSERT_TRUE(result.program) << result.messages;
  expectListing(*result.program, {"eval_centroid o0.xy, v0.zy", "eval_sample_index o0.z, v1.wwww, l(2)",
                                  "eval_snapped o0.w, v1.xxxx"});
}

TEST(Attributes, ClipPlanesBecomeDistances) {
  const shader::Program program =
      build("float4 p[2]; [clipplanes(p[1], p[0])] float4 main(float4 v : V) : SV_Position { return v; }",
            "vs_4_0");
  EXPECT_EQ(describe(program.outputSignature), "SV_Position0=0.xyzw SV_ClipDistance0=1.xy ");
  expectListing(program, {"dp4 o1.x, v0.xyzw, cb0[1]", "dp4 o1.y, v0.xyzw, cb0[0]"});
}

TEST(Stages, ReportWhatIsWrong) {
  const std::string stream = kVertex + std::string("[maxvertexcount(200)] void main(");
  const std::array<std::string, 3> cases[] = {
      {"cs_5_0", "void main() {}", "needs the attribute [numthreads]"},
      {"cs_5_0", "[numthreads(32, 32, 2)] void main() {}", "2048 threads"},
      {"cs_4_0", "[numthreads(1, 1, 2)] void main() {}", "not between 1 and 1"},
      {"cs_5_0", "[numthreads(1, 1)] void main() {}", "takes 3 numbers"},
      {"cs_5_0", "[numthreads(1, 1, 1)] void main(float x : X) {}", "invalid cs_5_0 input semantic 'X'"},
      {"cs_5_0", computeShader("groupshared float4 s[2049];", "s[i] = 1;"), "32784 bytes"},
      {"cs_5_0", computeShader("", "uint x; InterlockedAdd(x, 1);"), "needs a groupshared variable"},
      {"cs_5_0", computeShader("RWBuffer<float> u;", "InterlockedAdd(u[0], 1);"),
       "needs a scalar int or uint"},
      {"cs_5_0", computeShader("RWBuffer<float2> u;", "u[0].x = 1;"), "must write all the components"},
      {"cs_5_0", computeShader("AppendStructuredBuffer<float> u;", "u[0] = 1;"), "cannot be indexed"},
      {"ps_5_0", pixelShader("groupshared float s;", "return s;"), "only a compute shader"},
      {"ps_5_0", pixelShader("", "GroupMemoryBarrier(); return a;"), "only in compute shaders"},
      {"ps_4_1", pixelShader("RWByteAddressBuffer u;", "return u.Load(0);"), "needs shader model 5.0"},
      {"ps_5_0", pixelShader("", "return EvaluateAttributeCentroid(a + b);"), "needs an input"},
      {"gs_5_0", stream + "line V v[3]) {}", "the input primitive has 2"},
      {"gs_5_0", stream + "V v[3]) {}", "marked point, line"},
      {"gs_5_0", stream + "point V v[1], inout PointStream<V> s) {}", "more than 1024 components"},
      {"hs_5_0", hullShader("quad", "integer", "C f() { return (C)1; }"), "'SV_TessFactor' as a float[4]"},
      {"hs_5_0", hullShader("tri", "odd", "C f() { return (C)1; }"), "\"fractional_odd\""},
      {"hs_5_0", hullShader("tri", "integer", ""), "'f': entrypoint not found"},
      {"hs_5_0", hullShader("tri", "integer", "C f(OutputPatch<P, 4> v) { return (C)1; }"),
       "has 4 control points"},
      {"hs_4_0", "", "X3506"},
  };
  for (const auto& [target, source, expected] : cases)
    EXPECT_THAT(messages(source, target), HasSubstr(expected)) << source;
}

}  // namespace
}  // namespace weft::hlsl::test
