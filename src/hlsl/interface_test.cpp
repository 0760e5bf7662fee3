// What a compiled shader presents to its application: buffers, registers, signatures and resources.
#include <cstring>
#include <numeric>

#include "hlsl/test_support.h"
#include "pipeline/host_resource.h"

namespace weft::hlsl::test {
namespace {

using core::ViewDimension;
using testing::HasSubstr;
using testing::Not;

std::string offsets(const std::string& globals, Options options = {}) {
  const shader::Program program = build(pixelShader(globals, "return x;"), "ps_5_0", std::move(options));
  std::string text;
  for (const shader::ReflectedVariable& variable : program.reflection->buffers.at(0).variables) {
    text += fmt::format("{}@{} ", variable.name, variable.offset);
  }
  return text + std::to_string(program.reflection->buffers[0].size);
}

std::string registers(const std::string& globals, const std::string& body) {
  return describe(*build(pixelShader(globals, body)).reflection);
}

TEST(Packing, FollowsTheRulesOfConstantBuffers) {
  EXPECT_EQ(offsets("float v[2]; float x;"), "v@0 x@20 32");
  EXPECT_EQ(offsets("float3x3 m; float x;"), "m@0 x@44 48");
  EXPECT_EQ(offsets("float x; float3 v; float2 w; float3 u;"), "x@0 v@4 w@16 u@32 48");
  EXPECT_EQ(offsets("struct S { float2 v; }; float y; S s; float x;"), "y@0 s@16 x@24 32");
  EXPECT_EQ(offsets("const float k = 2; static const float hidden = 3; float x;"), "k@0 x@4 16");
  EXPECT_EQ(offsets("cbuffer C { float2 v : packoffset(c2.z); float x : packoffset(c0.y); }"), "v@40 x@4 48");
  EXPECT_EQ(offsets("float4 v : register(c3); float x;"), "v@48 x@64 80");
}

TEST(Packing, OfMatricesFollowsTheFlagThePragmaAndTheModifier) {
  EXPECT_EQ(offsets("float2x3 m; float x;"), "m@0 x@40 48");
  EXPECT_EQ(offsets("float2x3 m; float x;", {.rowMajor = true}), "m@0 x@28 32");
  EXPECT_EQ(
      offsets("float2x3 m;\n#pragma pack_matrix(row_major)\nfloat2x3 n; column_major float2x3 o; float x;"),
      "m@0 n@48 o@80 x@120 128");
}

TEST(Packing, DecidesWhichWordsAShaderReads) {
  std::array<float, 128> words;
  std::iota(words.begin(), words.end(), 0.0F);
  const auto read = [&](const std::string& globals, const std::string& body) {
    const Float4 a = {1, 2, 3, 4};
    return colorOf(
        runQuad(build(pixelShader(globals, body)), {a, a, a, a}, {}, {{std::as_bytes(std::span(words))}})[0]);
  };
  EXPECT_EQ(read("float2x2 m; row_major float2x2 n;", "return float4(m[0], n[a.x]);"),
            (Float4{0, 4, 12, 13}));
  EXPECT_EQ(read("float4x4 m[3];", "return m[a.y][a.x];"), (Float4{33, 37, 41, 45}));
  EXPECT_EQ(read("float4x4 m;", "return mul(a, m);"), (Float4{20, 60, 100, 140}));
  EXPECT_EQ(read("float4x4 m;", "return mul(m, a);"), (Float4{80, 90, 100, 110}));
  EXPECT_EQ(read("float2x2 m;", "return float4(m * a.y + 1);"), (Float4{1, 9, 3, 11}));
  EXPECT_EQ(read("bool2 on;", "return float4(on, on.y == true, on.y + 1);"), (Float4{0, 1, 1, 2}));
  EXPECT_EQ(read("struct L { float3 p; float r; float2 q; }; L lights[8]; float4 f(L all[8], int i) { return "
                 "float4(all[i].p.z, all[i].r, all[i].q); }",
                 "return f(lights, a.z);"),
            (Float4{26, 27, 28, 29}));
}

TEST(Registers, GoToUsedBindingsAroundThoseAskedFor) {
  EXPECT_EQ(
      registers(
          "cbuffer A { float p; } cbuffer B : register(b0) { float q; } cbuffer Idle { float r; } float g;",
          "return p + q + g;"),
      "B=0 $Globals=1 A=2 ");
  EXPECT_EQ(registers("Texture2D idle, t, u : register(t0), pair[2]; SamplerState s : register(vs, s1) : "
                      "register(ps, s5);",
                      "float4 dead = idle[a.xy]; return t.Sample(s, a.xy) + u[a.xy] + pair[1][a.xy];"),
            "s=5 u=0 t=1 pair=2 ");
}

TEST(Signatures, PackLikeElementsTogether) {
  const std::string varyings =
      "struct V { float4 p : SV_Position; float2 a : T0; float3 b : T1; float2 c : T2; uint d : U; float e : "
      "T3;"
      "  nointerpolation float f : F; float g[2] : G; float h : SV_ClipDistance; };";
  const std::string packed =
      "SV_Position0=0.xyzw T0=1.xy T2=1.zw T1=2.xyz T3=2.w U0=3.x F0=3.y G0=4.x G1=5.x SV_ClipDistance0=6.x ";
  const shader::Program vertex = build(
      varyings + "V main(float2 p : P, float3x2 m : M4, uint i : SV_VertexID) { return (V)p.x; }", "vs_4_0");
  EXPECT_EQ(describe(vertex.inputSignature), "P0=0.xy M4=1.xyz M5=2.xyz SV_VertexID0=3.x ");
  EXPECT_EQ(describe(vertex.outputSignature), packed);
  const shader::Program pixel = build(varyings +
                                          "float2 main(V v, bool front : SV_IsFrontFace, out float z : "
                                          "SV_Depth, out uint4 id : SV_Target0) : SV_Target2 {"
                                          "  z = v.p.z; id = v.d + front; return v.c; }",
                                      "ps_4_0");
  EXPECT_EQ(describe(pixel.inputSignature), packed + "SV_IsFrontFace0=7.x ");
  EXPECT_EQ(describe(pixel.outputSignature), "SV_Target0=0.xyzw SV_Target2=2.xy SV_Depth0=-1.x ");
}

TEST(Signatures, FillTheEmptiestRegisterAndNumberDistancesFromZero) {
  EXPECT_EQ(
      describe(
          build("struct V { float3 a : A; float2 b : B; float c : C; float3 d : SV_ClipDistance1;"
                "  float3 e : SV_CullDistance1; float f : SV_ClipDistance2; }; V main() { return (V)0; }",
                "vs_4_0")
              .outputSignature),
      "A0=0.xyz B0=1.xy C0=1.z SV_ClipDistance0=2.xyz SV_ClipDistance1=2.w SV_CullDistance0=3.xyz ");
}

TEST(Signatures, AnUnreadSampleIndexIsNotDeclared) {
  const shader::Program program = build("float4 main(uint i : SV_SampleIndex) : SV_Target { return 1; }");
  EXPECT_EQ(describe(program.inputSignature), "SV_SampleIndex0=0.x ");
  EXPECT_TRUE(program.inputs.empty());
}

TEST(Packing, AlignsDoublesToEightBytes) {
  EXPECT_EQ(offsets("float x; double d; float y; double2 e; float z; double3 f; float w;"),
            "x@0 d@8 y@16 e@32 z@48 f@64 w@88 96");
  EXPECT_EQ(build(pixelShader("struct S { double d; float x; }; StructuredBuffer<S> s;", "return s[0].x;"))
                .resources.at(0)
                .stride,
            16U);
}

TEST(Registers, GoToEachObjectInAUniformStruct) {
  EXPECT_EQ(registers("struct M { Texture2D maps[2]; float4 tint; SamplerState s; }; M unused; M m[2];",
                      "return m[1].maps[1].Sample(m[0].s, a.xy) * m[1].tint;"),
            "m[0].s=0 m[1].maps=0 $Globals=0 ");
}

TEST(Registers, GoToAConstantBufferInAUniformStruct) {
  const shader::Program program =
      build(pixelShader("struct S { ConstantBuffer<float4> c; float y; }; S s;", "return s.c + s.y;"));
  EXPECT_EQ(describe(*program.reflection), "s.c=0 $Globals=1 ");
  EXPECT_EQ(program.reflection->buffers.at(0).variables.at(0).name, "s.c");
}

TEST(Reflection, GivesNoDefaultToAStructThatHoldsObjects) {
  const shader::Program program =
      build(pixelShader("struct S { float x; sampler s; }; S s = (S)1;", "return s.x;"));
  EXPECT_THAT(program.reflection->buffers.at(0).variables.at(0).defaultValue, testing::IsEmpty());
}

TEST(Reflection, NamesMinimumPrecisionTypes) {
  const shader::Program program =
      build(pixelShader("row_major min16float2x2 m; min16uint u;", "return m[0].x + u;"));
  const auto& variables = program.reflection->buffers.at(0).variables;
  EXPECT_EQ(variables.at(0).type.name, "min16float2x2");
  EXPECT_EQ(variables.at(0).type.variableClass, shader::VariableClass::MatrixRows);
  EXPECT_EQ(variables.at(1).type.type, shader::VariableType::Min16Uint);
}

TEST(Compatibility, GivesEachDirect3D9SamplerATexture) {
  const std::string source = R"(
    texture image < string name = "a.dds"; >;
    sampler2D flat : register(s3) = sampler_state { Texture = <image>; };
    samplerCUBE cube; sampler unused : register(s0);
    float4 tint;
    float4 main(float4 uv : TEXCOORD, float face : VFACE) : COLOR {
      tint *= face;
      return tex2D(flat, uv.xy) + tex2Dproj(flat, uv) + tex2Dbias(flat, uv) + texCUBElod(cube, uv) * tint;
    })";
  const shader::Program program = build(source, "ps_4_0", {.legacySemantics = true});
  EXPECT_EQ(describe(*program.reflection), "cube=1 flat=3 cube=0 flat=3 $Globals=0 ");
  expectListing(program, {"texturecube", "v1.x, is_front_face", "sample ", "t3.xyzw, s3", "div ", "sample_b ",
                          "v0.w", "sample_l "});
  EXPECT_THAT(messages(pixelShader("sampler2D s;", "return tex2D(s, a.xy);")),
              HasSubstr("BACKWARDS_COMPATIBILITY"));
  EXPECT_THAT(compile({"test.hlsl", source}, {.target = "ps_4_0", .strict = true}).messages,
              HasSubstr("strict mode"));
}

TEST(Compatibility, LetsAShaderWriteToItsGlobals) {
  const Float4 words = {3, 0, 0, 0};
  const Float4 a = {4};
  const shader::Program program = build(
      pixelShader("float n; void twice() { n *= 2; }", "for (int i = 0; i < a.x; ++i) twice(); return n;"),
      "ps_5_0", {.legacySemantics = true});
  EXPECT_EQ(colorOf(runQuad(program, {a, a, a, a}, {}, {{std::as_bytes(std::span(words))}})[0])[0], 48);
}

TEST(Flags, ChangeTheCode) {
  const std::string source = pixelShader("", "if (a.x > 0) a = a * b + b; return a;");
  EXPECT_FALSE(build(source).uses(shader::Opcode::If));
  EXPECT_TRUE(
      build(source, "ps_5_0", {.flowControl = Options::FlowControl::Prefer}).uses(shader::Opcode::If));
  const shader::Program strict = build(source, "ps_5_0", {.ieeeStrictness = true, .skipOptimisation = true});
  EXPECT_FALSE(strict.uses(shader::Opcode::Mad));
  EXPECT_EQ(strict.globalFlags, shader::kSkipOptimization);
}

TEST(Signatures, CarryInterpolationModes) {
  const std::string text =
      shader::listing(build("float4 main(float4 p : SV_Position, centroid float a : A, noperspective float b "
                            ": B, sample float c : C, int d : D) : SV_Target {"
                            "  return p.x + a + b + c + d; }"));
  for (const char* declaration : {"linear noperspective v0.x, position", "linear centroid v1.x",
                                  "linear noperspective v2.x", "linear sample v3.x", "constant v4.x"}) {
    EXPECT_THAT(text, HasSubstr(declaration));
  }
}

/// Runs shaders on a 4x4 texture of two levels and on a buffer. Word i of level l holds 100 l + i.
class Resources : public testing::Test {
 protected:
  Resources() {
    for (uint32_t level = 0; level < 2; ++level) {
      const uint32_t side = 4 >> level;
      const core::Texels texels = texture_.texels(level);
      for (uint32_t i = 0; i < side * side * 2; ++i) {
        const auto value = static_cast<float>(100 * level + i);
        std::memcpy(texels.data + i / (side * 2) * texels.rowPitch + i % (side * 2) * sizeof value, &value,
                    sizeof value);
      }
    }
    std::array<float, 32> words;
    std::iota(words.begin(), words.end(), 0.0F);
    std::memcpy(buffer_.texels(0).data, words.data(), sizeof words);
  }

  /// `a.xy` is the centre of texel (1, 1) and moves by a texel a pixel; `b` is (1, 2, 3, 4).
  Float4 run(const std::string& globals, const std::string& body, const core::ShaderView& view) {
    core::SamplerDesc point = {core::Filter::Point, core::Filter::Point, core::Filter::Point};
    const std::array<Float4, 4> inputs = {{{0.375, 0.375}, {0.625, 0.375}, {0.375, 0.625}, {0.625, 0.625}}};
    return colorOf(
        runQuad(build(pixelShader(globals, body)), inputs, {1, 2, 3, 4}, {{}, {&view}, {&point}})[0]);
  }

  Float4 onTexture(const std::string& body) {
    return run(
        "Texture2D<float2> t; SamplerState s; float2 at(Texture2D<float2> u, sampler p, float2 c) { return "
        "u.Sample(p, c); }",
        body, core::ShaderView(texture_, {.format = core::Format::R32G32Float, .mipCount = 2}));
  }

  Float4 onBuffer(const std::string& globals, const std::string& body, const core::ShaderViewDesc& desc) {
    return run(globals, body, core::ShaderView(buffer_, desc));
  }

 private:
  pipeline::HostResource texture_{{core::Dimension::Texture2D, core::Format::R32G32Float, 4, 4, 1, 1, 2}, {}};
  pipeline::HostResource buffer_{{core::Dimension::Buffer, core::Format::Unknown, 128}, {}};
};

TEST_F(Resources, AreSampled) {
  EXPECT_EQ(onTexture("return float4(at(t, s, a.xy).yx, t.Sample(s, a.xy, int2(1, -1)));"),
            (Float4{11, 10, 4, 5}));
  EXPECT_EQ(
      onTexture(
          "return float4(t.SampleLevel(s, a.xy, b.x).x, t.SampleBias(s, a.xy, b.x).y,"
          "  t.SampleGrad(s, a.xy, float2(0.5, 0), 0).x, t.CalculateLevelOfDetailUnclamped(s, a.xy * 8));"),
      (Float4{100, 101, 100, 3}));
  EXPECT_EQ(
      onTexture("float sum = 0; [loop] for (int y = -1; y <= 1; ++y) [loop] for (int x = 0; x <= y; ++x)"
                "  sum += t.Sample(s, a.xy, int2(x, y)).x; return sum;"),
      (Float4{48, 48, 48, 48}));
}

TEST_F(Resources, AreGathered) {
  EXPECT_EQ(onTexture("return t.Gather(s, a.xy + 0.125);"), (Float4{18, 20, 12, 10}));
  EXPECT_EQ(onTexture("return t.GatherGreen(s, a.xy + 0.125, int2(b.x, 0));"), (Float4{21, 23, 15, 13}));
  EXPECT_EQ(onTexture("return t.GatherRed(s, a.xy + 0.125, 0, 1, -1, int2(1, 0));"), (Float4{18, 30, 2, 12}));
}

TEST_F(Resources, AreLoadedAndMeasured) {
  EXPECT_EQ(onTexture("return float4(t[b.zy].y, t.Load(int3(b.x, 0, b.x)).x, t.Load(int3(b.xx, 0), int2(1, "
                      "0)).x, t.mips[1][b.xx].x);"),
            (Float4{23, 102, 12, 106}));
  EXPECT_EQ(onTexture("uint w, h, n; t.GetDimensions(b.x, w, h, n); t.GetDimensions(a.x, a.y); return "
                      "float4(w, h, n, a.y);"),
            (Float4{2, 2, 2, 4}));
  EXPECT_EQ(onTexture("return t.Length.xyxy;"), (Float4{4, 4, 4, 4}));
}

TEST_F(Resources, BuffersAreRead) {
  EXPECT_EQ(
      onBuffer("StructuredBuffer<float3> v;",
               "uint n, stride; v.GetDimensions(n, stride); return float4(v[b.y].zx, n, stride);",
               {.dimension = ViewDimension::StructuredBuffer, .elementCount = 10, .structureStride = 12}),
      (Float4{8, 6, 10, 12}));
  EXPECT_EQ(
      onBuffer("struct S { float x; float2x2 m; float2 v[2]; }; StructuredBuffer<S> s;",
               "return float4(s[b.x].m[0], s.Load(2).v[b.x]);",
               {.dimension = ViewDimension::StructuredBuffer, .elementCount = 3, .structureStride = 36}),
      (Float4{10, 12, 25, 26}));
  EXPECT_EQ(onBuffer("ByteAddressBuffer r;", "return asfloat(uint4(r.Load3(b.w), r.Load(20)));",
                     {.dimension = ViewDimension::RawBuffer, .elementCount = 32}),
            (Float4{1, 2, 3, 5}));
  const core::ShaderViewDesc typed{
      .dimension = ViewDimension::TypedBuffer, .format = core::Format::R32G32B32A32Float, .elementCount = 8};
  EXPECT_EQ(onBuffer("Buffer<float4> v;", "return v[b.y] + v.Load(0);", typed), (Float4{8, 10, 12, 14}));
  EXPECT_EQ(onBuffer("tbuffer T { float x; float2 v[3]; }", "return float4(v[b.y], v[0]);", typed),
            (Float4{12, 13, 4, 5}));
}

TEST(Bytecode, OfEveryTextureTypeIsAcceptedByVkd3d) {
  if (!haveVkd3d())
    GTEST_SKIP() << "Skipped: vkd3d-compiler is absent, so no outside reader checked any shader";
  const std::array<std::string, 3> cases[] = {
      {"Texture1D", "t.Sample(s, a.x, 1) + t.Load(a.xy) + t.SampleCmp(c, a.x, b.x)", "sample_c"},
      {"Texture1DArray", "t.SampleGrad(s, a.xy, b.x, b.y) + t[a.xy]", "sample_d"},
      {"Texture2D<float>", "t.SampleCmpLevelZero(c, a.xy, b.x, int2(-8, 7)) + t.GatherCmp(c, a.xy, b.y)",
       "(-8,7,0)"},
      {"Texture2D<uint2>", "t.GatherGreen(s, a.xy) + t[a.xy].y", "(uint,uint,uint,uint)"},
      {"Texture2DArray<unorm float4>", "t.SampleBias(s, a.xyz, b.x) + t.GatherCmpRed(c, a.xyz, b.x, b.yz)",
       "gather4_po_c"},
      {"Texture2DMS<float4, 4>", "t.Load(a.xy, b.x) + t.sample[1][a.xy] + t.GetSamplePosition(1).x", "ldms"},
      {"Texture2DMSArray<int>", "t.Load(a.xyz, 2, int2(1, 1))", "texture2dmsarray"},
      {"Texture3D", "t.SampleLevel(s, a.xyz, b.x, int3(1, 2, 3)) + t.Load(a)", "(1,2,3)"},
      {"TextureCube", "t.Sample(s, a.xyz) + t.CalculateLevelOfDetail(s, a.xyz) + t.Gather(s, b.xyz)", "lod"},
      // vkd3d 1.2 aborts on SampleGrad from any cube, so that is left out.
      {"TextureCubeArray", "t.SampleCmp(c, a, b.x) + t.SampleLevel(s, a, b.x)", "texturecubearray"},
  };
  for (const auto& [type, expression, expected] : cases) {
    const shader::Program program = build(
        pixelShader(type + " t; SamplerState s; SamplerComparisonState c;", "return " + expression + ";"));
    EXPECT_THAT(shader::listing(program), HasSubstr(expected));
  }
}

TEST(Bytecode, OfATransformIsFourDotProducts) {
  const shader::Program program = build(
      "float4x4 m; float4 f(float4 p) { float4 q = p; return mul(q, m); }\n"
      "float4 main(float4 p : P) : SV_Position { float4 unused = sin(p); return f(p * 1); }",
      "vs_4_0_level_9_1");
  ASSERT_EQ(program.instructions.size(), 5U) << shader::listing(program);
  EXPECT_EQ(shader::listing(program, program.instructions[2]), "dp4 o0.z, v0.xyzw, cb0[2].xyzw");
  EXPECT_EQ(program.tempCount, 0U);
}

TEST(Bytecode, FusesAMultiplyAndAnAddUnlessPrecise) {
  EXPECT_THAT(shader::listing(build(pixelShader("", "return saturate(a * -abs(b) + a);"))),
              HasSubstr("mad_sat o0.xyzw, v0.xyzw, -|v1.xyzw|, v0.xyzw"));
  EXPECT_THAT(shader::listing(build(pixelShader("", "precise float4 r = a * b + a; return r;"))),
              Not(HasSubstr("mad")));
}

TEST(Bytecode, InstructionsCarryTheirLines) {
  const shader::Program program = build(
      "float f(float x) {\n return sqrt(x);\n}\nfloat main(float x : X) : SV_Target {\n#line 40 "
      "\"other.hlsl\"\n return frac(f(x));\n}");
  const auto where = [&](size_t i) {
    return fmt::format("{}:{}", program.sourceFiles.at(program.instructions[i].location.file),
                       program.instructions[i].location.line);
  };
  EXPECT_EQ(where(0), "test.hlsl:2");
  EXPECT_EQ(where(1), "other.hlsl:40");
}

}  // namespace
}  // namespace weft::hlsl::test
