// Model 5.1's ranges and indexing, root signatures, and multisampled textures.
#include <limits>

#include "hlsl/test_support.h"

namespace weft::hlsl::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

std::string assembly(const std::string& globals, const std::string& body, const char* target = "ps_5_1") {
  return shader::listing(build(pixelShader(globals, body), target));
}

TEST(Model51, DeclaresWholeRangesInTheirSpaces) {
  const shader::Program program = build(
      pixelShader(R"(
    Texture2D many[] : register(t3, space2); Texture2D few[4] : register(t200); Texture2D unused[2] : register(t0);
    Texture2D rest[]; Texture2D placed[3]; SamplerState s : register(s20, space1);
    cbuffer C : register(b30, space7) { float4 c; })",
                  "return many[9].Sample(s, a.xy) + few[1][b.xy] + rest[0][b.xy] + placed[0][b.xy] + c;"),
      "ps_5_1");
  const auto rangeOf = [](const shader::Binding& b) { return std::array{b.id, b.space, b.reg, b.count}; };
  using Range = std::array<uint32_t, 4>;
  ASSERT_EQ(program.resources.size(), 4U);
  EXPECT_EQ(rangeOf(program.resources[0]), (Range{0, 0, 2, 3}));
  EXPECT_EQ(rangeOf(program.resources[1]), (Range{1, 0, 200, 4}));
  EXPECT_EQ(rangeOf(program.resources[2]), (Range{2, 0, 204, ~0U}));
  EXPECT_EQ(rangeOf(program.resources[3]), (Range{3, 2, 3, ~0U}));
  EXPECT_EQ(rangeOf(program.samplers.at(0)), (Range{0, 1, 20, 1}));
  EXPECT_EQ(rangeOf(program.constantBuffers.at(0)), (Range{0, 7, 30, 1}));
  EXPECT_THAT(shader::listing(program), testing::AllOf(HasSubstr("t3[12]"), HasSubstr("t1[201]"),
                                                       HasSubstr("s0[20]"), HasSubstr("cb0[30][0]")));
  const shader::ReflectedBinding& many = program.reflection->bindings.at(4);
  EXPECT_EQ(many.name, "many");
  EXPECT_EQ((Range{many.id, many.space, many.reg, many.count}), (Range{3, 2, 3, 0}));
}

/// The register of a pixel shader's last t# operand, when `a` is (1, 2, 3, 4). The program is cut short
/// there, and made to write the operand's index instead.
uint32_t registerRead(const std::string& body) {
  shader::Program program = build(pixelShader(R"(
    Texture2D grid[5][3] : register(t10); Texture2D open[][2] : register(t100); SamplerState s;
    float4 read(Texture2D t) { return t.Sample(s, 0); }
    float4 readRow(Texture2D row[3], int i) { return read(row[i]); })",
                                              body),
                                  "ps_5_1");
  const auto read =
      std::ranges::find(program.instructions, shader::Opcode::Sample, &shader::Instruction::opcode);
  const shader::Index index = read->src[1].index[1];
  *read = {shader::Opcode::Mov,
           {shader::Operand::make(shader::RegisterType::Output, {0}).masked(1)},
           {index.relative ? *index.relative : shader::Operand::immediate(0)}};
  program.instructions.erase(read + 1, program.instructions.end() - 1);
  program.resources.clear();
  return index.offset + runQuad(program, {Float4{1, 2, 3, 4}})[0].outputs[0][0];
}

TEST(Model51, IndicesReachTheRightRegister) {
  EXPECT_EQ(registerRead("return read(grid[4][1]);"), 10U + 4 * 3 + 1);
  EXPECT_EQ(registerRead("return read(grid[a.z][1]);"), 10U + 3 * 3 + 1);
  EXPECT_EQ(registerRead("return read(grid[a.w][a.y]);"), 10U + 4 * 3 + 2);
  EXPECT_EQ(registerRead("return readRow(grid[a.y], a.x);"), 10U + 2 * 3 + 1);
  EXPECT_EQ(registerRead("Texture2D t = open[a.w * 100][1]; return read(t);"), 100U + 400 * 2 + 1);
  EXPECT_EQ(registerRead("int i = 7; if (a.x > 0) i = a.z; return read(open[i][a.x]);"), 100U + 3 * 2 + 1);
}

TEST(Model51, MarksOnlyNonUniformIndices) {
  const shader::Program program =
      build(pixelShader("Texture2D t[]; SamplerState s[4]; uint u;",
                        "return t[NonUniformResourceIndex(a.x) + 1].Sample(s[u], b.xy);"),
            "ps_5_1");
  const auto read =
      std::ranges::find(program.instructions, shader::Opcode::Sample, &shader::Instruction::opcode);
  EXPECT_TRUE(read->src[1].nonUniform);
  EXPECT_FALSE(read->src[2].nonUniform);
  ASSERT_TRUE(read->src[2].index[1].relative);
  EXPECT_EQ(read->src[2].index[1].relative->type, shader::RegisterType::Temp);
}

TEST(Model51, IndexingNeedsNoUnrolling) {
  const std::string loop = "[loop] for (int i = 0; i < 3; ++i) a += t[i][b.x]; return a;";
  EXPECT_THAT(assembly("StructuredBuffer<float4> t[3];", loop), HasSubstr("endloop"));
  EXPECT_THAT(assembly("StructuredBuffer<float4> t[3];", loop, "ps_5_0"), Not(HasSubstr("endloop")));
}

TEST(Model51, IsNotNeededToIndexAnArrayOfOne) {
  EXPECT_THAT(assembly("Texture2D t[1] : register(t4);", "return t[a.x][b.xy];", "ps_5_0"),
              HasSubstr("t4.xyzw"));
}

constexpr const char* kMaterial = R"(
  struct M { float x; float2 y; float4 v[3]; float twice() { return 2 * x; } };
  float first(M m) { return m.x; }
  float second(ConstantBuffer<M> m) { return m.y.y; })";

TEST(ConstantBufferTemplate, IsUsedAsTheStructInIt) {
  const std::array<float, 16> words = {10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25};
  for (const char* target : {"ps_5_0", "ps_5_1"}) {
    const shader::Program program = build(
        pixelShader(std::string(kMaterial) + "ConstantBuffer<M> c : register(b2);",
                    "M copy = c; return float4(first(c) + c.twice(), second(c), c.v[a.y].z, copy.v[a.x].x);"),
        target);
    EXPECT_EQ(colorOf(runQuad(program, {Float4{1, 2}}, {}, {{std::as_bytes(std::span(words))}})[0]),
              (Float4{30, 12, 24, 18}));
    EXPECT_EQ(program.reflection->buffers.at(0).variables.at(0).type.name, "M");
  }
}

TEST(ConstantBufferTemplate, ArraysIndexTheBufferAndItsVectors) {
  const std::string globals = std::string(kMaterial) + "ConstantBuffer<M> c[8] : register(b2);";
  EXPECT_THAT(assembly(globals, "return c[3].v[1];"),
              testing::AllOf(HasSubstr("CB0[2:9][3], immediateIndexed"), HasSubstr("cb0[5][2]")));
  EXPECT_THAT(assembly(globals, "return c[a.x].v[a.y];"),
              ContainsRegex(R"(cb0\[r0\.. \+ 2\]\[r0\.. \+ 1\])"));
  EXPECT_THAT(assembly(globals, "return c[3].v[1];", "ps_5_0"),
              testing::AllOf(HasSubstr("cb5[2]"), Not(HasSubstr("CB2"))));
}

TEST(Model51, ReportsMisuse) {
  const std::array<const char*, 4> cases[] = {
      {"Texture2D t[] : register(t0), u : register(t9);", "return t[0][a.xy] + u[a.xy];", "ps_5_1", "X4500"},
      {"Texture2D t[], u[];", "return t[0][a.xy] + u[0][a.xy];", "ps_5_1", "another space"},
      {"Texture2D t[];", "return t[-1][a.xy];", "ps_5_1", "X3504"},
      {"Texture2D t[2];", "return t[1 + 1][a.xy];", "ps_5_1", "X3504"},
      {"Texture2D t, u;", "return (a.x > 0 ? t : u)[a.xy];", "ps_5_1", "X3512"},
      {"struct S { float x; }; ConstantBuffer<S> c;", "c.x = 1; return a;", "ps_5_1", "X3025"},
      {"Texture2D t[];", "return t[0][a.xy];", "ps_5_0", "needs shader model 5.1"},
      {"Texture2D t : register(t0, space1);", "return t[a.xy];", "ps_5_0", "needs shader model 5.1"},
      {"", "return GetRenderTargetSampleCount();", "ps_4_0", "needs shader model 4.1"},
  };
  for (const auto& [globals, body, target, expected] : cases) {
    EXPECT_THAT(messages(pixelShader(globals, body), target), HasSubstr(expected)) << body;
  }
  EXPECT_THAT(messages("float main() : A { return GetRenderTargetSampleCount(); }", "vs_5_0"),
              HasSubstr("only a pixel shader"));
}

TEST(Multisampling, QueriesTexturesAndTheRenderTarget) {
  EXPECT_THAT(assembly("Texture2DMSArray<float4, 4> t;", R"(
      uint w, h, slices, samples; t.GetDimensions(w, h, slices, samples);
      return t.Load(a.xyz, 2) + t.sample[1][a.xyz] + float4(t.GetSamplePosition(3), slices, samples);)",
                       "ps_5_0"),
              testing::AllOf(HasSubstr("texture2dmsarray(4)"), HasSubstr("ldms"), HasSubstr("resinfo"),
                             HasSubstr("sampleinfo"), HasSubstr("samplepos")));
  // vkd3d-compiler 1.2 cannot translate the positions of the rasterizer's samples.
  const Result result = compile(
      {"test.hlsl",
       pixelShader("", "return float4(GetRenderTargetSamplePosition(2), GetRenderTargetSampleCount(), 0);")},
      {.target = "ps_4_1"});
  ASSERT_TRUE(result.program) << result.messages;
  EXPECT_THAT(shader::listing(shader::readDxbc(bytecodeOf(result))),
              testing::AllOf(ContainsRegex(R"(samplepos o0\.xy, rasterizer\.xy.., l\(2\))"),
                             ContainsRegex(R"(sampleinfo_uint r0\.x, rasterizer\.x)")));
}

Result signatureOf(const std::string& text, const char* target = "rootsig_1_1") {
  return compile({"test.hlsl", "#define RS \"" + text + "\""}, {.entryPoint = "RS", .target = target});
}

TEST(RootSignatureText, GivesEveryKindOfParameter) {
  using namespace shader;
  const Result result = signatureOf(
      "RootFlags(ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT | deny_hull_shader_root_access), "
      "CBV(b0, space = 1, flags = DATA_STATIC), srv(t4), UAV(visibility = SHADER_VISIBILITY_PIXEL, u2), "
      "RootConstants(num32BitConstants = 3, b10), \" \""
      "DescriptorTable(CBV(b1), visibility = SHADER_VISIBILITY_VERTEX, "
      "  SRV(t5, numDescriptors = unbounded, offset = 7, flags = DESCRIPTORS_VOLATILE | DATA_VOLATILE)), "
      "DescriptorTable(Sampler(s0, space = 2, numDescriptors = 4)), StaticSampler(s1), "
      "StaticSampler(s2, filter = FILTER_COMPARISON_MIN_MAG_LINEAR_MIP_POINT, addressV = "
      "TEXTURE_ADDRESS_BORDER, "
      "  mipLODBias = -1.5f, maxAnisotropy = 2, comparisonFunc = COMPARISON_GREATER, minLOD = 1, maxLOD = "
      "2.5, "
      "  borderColor = STATIC_BORDER_COLOR_OPAQUE_BLACK, space = 3, visibility = SHADER_VISIBILITY_PIXEL)");
  const RootSignature expected{
      .flags = 5,
      .parameters = {{.type = RootParameterType::Cbv, .space = 1, .flags = 8},
                     {.type = RootParameterType::Srv, .reg = 4},
                     {.type = RootParameterType::Uav, .visibility = Visibility::Pixel, .reg = 2},
                     {.type = RootParameterType::Constants, .reg = 10, .constantCount = 3},
                     {.visibility = Visibility::Vertex,
                      .ranges = {{RangeType::Cbv, 1, 1}, {RangeType::Srv, ~0U, 5, 0, 3, 7}}},
                     {.ranges = {{RangeType::Sampler, 4, 0, 2}}}},
      .staticSamplers = {{0x55, 1, 1, 1, 0, 16, 4, 2, 0, std::numeric_limits<float>::max(), 1},
                         {0x94, 1, 4, 1, -1.5F, 2, 5, 1, 1, 2.5F, 2, 3, Visibility::Pixel}}};
  EXPECT_EQ(result.rootSignature, expected) << result.messages;
  EXPECT_EQ(signatureOf("", "rootsig_1_0").rootSignature, RootSignature{RootSignatureVersion::V10});
}

TEST(RootSignatureText, OnlyTheEntryPointsAttributeIsStored) {
  const std::string source =
      "[RootSignature(\"nonsense\")] void other() {}\n"
      "[RootSignature(\"CBV(b\" \"3)\")] float main() : SV_Target { return 1; }";
  const Result result = compile({"test.hlsl", source}, {.target = "ps_5_0"});
  ASSERT_TRUE(result.program) << result.messages;
  EXPECT_EQ(shader::readRootSignature(bytecodeOf(result)).parameters.at(0).reg, 3U);
  EXPECT_EQ(build(source).stage, shader::Stage::Pixel);
}

TEST(RootSignatureText, ReportsFaults) {
  const std::pair<const char*, const char*> cases[] = {
      {"CBV(t0)", "a register such as b0"},
      {"CBV(space = 1)", "a register such as b0"},
      {"CBV(b0, space = 1, space = 2)", "unexpected 'space'"},
      {"CBV(b0) SRV(t0)", "expected ','"},
      {"Sampler(s0)", "unexpected 'Sampler'"},
      {"DescriptorTable(SRV(t0", "unexpected end"},
      {"RootConstants(b0)", "num32BitConstants"},
      {"StaticSampler(s0, filter = LINEAR)", "FILTER_MIN_MAG_MIP_POINT"},
      {"SRV(t0, space = 4294967296)", "32 bits"},
      {"CBV(b0), CBV(b0)", "bound by both"},
  };
  for (const auto& [text, expected] : cases) {
    EXPECT_THAT(signatureOf(text).messages, testing::AllOf(HasSubstr("X4612"), HasSubstr(expected)));
  }
  EXPECT_THAT(signatureOf("CBV(b0, flags = DATA_STATIC)", "rootsig_1_0").messages, HasSubstr("version 1.1"));
  EXPECT_THAT(messages("", "rootsig_1_1"), HasSubstr("'main': macro not found"));
}

}  // namespace
}  // namespace weft::hlsl::test
