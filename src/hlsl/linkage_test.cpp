// Interfaces that the application fills: the bytecode is read back, specialised for some instances, and run.
#include "shader/linkage.h"

#include <numeric>

#include "hlsl/test_support.h"

namespace weft::hlsl::test {
namespace {

using shader::BoundInstance;
using testing::HasSubstr;

constexpr const char* kClasses = R"(
  interface I { float f(float x, out int kind); };
  static float calls;
  class Same : I { float f(float x, out int kind) { kind = 1; return x; } };
  class Scale : I { float k; float f(float x, out int kind) { kind = 2; ++calls; return x * k; } };
  class Table : Scale { float4 rows[2]; float f(float x, out int kind) { kind = 3; return x < 0 ? k : rows[x].y; } };
  cbuffer Instances : register(b1) { float first; Scale scales[2]; Table table; }
  Same same;
  I unused, one, many[3];)";

shader::Program link(const std::string& source) {
  const Result result = compile({"test.hlsl", source}, {.target = "ps_5_0"});
  if (!result.program) throw std::runtime_error(result.messages);
  return shader::readLinkableDxbc(bytecodeOf(result));
}

/// Word i of the one constant buffer holds i.
Float4 run(const shader::Program& program, const std::vector<BoundInstance>& instances, const Float4& a) {
  std::array<float, 24> words;
  std::iota(words.begin(), words.end(), 0.0F);
  return colorOf(runQuad(shader::specialise(program, instances), {a, a, a, a}, {},
                         {{std::as_bytes(std::span(words))}})[0]);
}

TEST(Linkage, RunsTheMethodOfTheBoundClassOnItsMembers) {
  const shader::Program program =
      link(pixelShader(kClasses, "int kind; float r = one.f(a.x, kind); return float4(r, kind, calls, 0);"));
  EXPECT_EQ(run(program, {{"Same"}}, {5}), (Float4{5, 1, 0, 0}));
  EXPECT_EQ(run(program, {{"Scale", 1, 2}}, {5}), (Float4{40, 2, 1, 0}));
  EXPECT_EQ(run(program, {{"Table", 1, 3}}, {1}), (Float4{21, 3, 0, 0}));
  EXPECT_EQ(run(program, {{"Table", 1, 3}}, {-1}), (Float4{12, 3, 0, 0}));
}

TEST(Linkage, IndexesArraysOfInterfacesAtRunTime) {
  const shader::Program program =
      link(pixelShader(kClasses,
                       "int kind; float x = one.f(1, kind); for (int i = 0; i < a.x; ++i) x = many[i].f(x, "
                       "kind); return float4(x, kind, calls, 0);"));
  const std::vector<BoundInstance> instances = {{"Same"}, {"Table", 1, 3}, {"Scale", 1, 1}, {"Scale", 1, 2}};
  EXPECT_EQ(run(program, instances, {1}), (Float4{21, 3, 0, 0}));
  EXPECT_EQ(run(program, instances, {3}), (Float4{21 * 4 * 8, 2, 2, 0}));
  EXPECT_TRUE(program.linkage->interfaces.at(1).dynamicallyIndexed);
  const shader::ReflectedBuffer& slots = program.reflection->buffers.at(0);
  EXPECT_EQ(slots.name, "$ThisPointer");
  ASSERT_EQ(slots.variables.size(), 2U);
  EXPECT_EQ(std::pair(slots.variables[1].offset, slots.variables[1].size), std::pair(1U, 3U));
}

TEST(Linkage, ListsWhereEachInstanceIs) {
  const shader::Program program = link(pixelShader(
      kClasses + std::string(
                     "class Map : I { Texture2D t[2]; SamplerState s; float f(float x, out int kind) {"
                     "  kind = 4; return t[1].Sample(s, x).x; } }; Texture1D other : register(t0); Map map;"),
      "int kind; return one.f(a.x, kind);"));
  std::string text;
  for (const shader::Linkage::Instance& each : program.linkage->instances) {
    const shader::Linkage::Class& type = program.linkage->classes[each.type];
    text += fmt::format("{} {}[{}] {}:{}+{} t{}+{}; ", type.name, each.name, each.count,
                        static_cast<int16_t>(each.constantBuffer), static_cast<int16_t>(each.vectorOffset),
                        type.vectorStride, static_cast<int16_t>(each.firstTexture), type.textureCount);
  }
  EXPECT_EQ(text,
            "Scale scales[2] 1:1+1 t-1+0; Table table[1] 1:3+3 t-1+0; Same same[1] -1:-1+0 t-1+0; Map map[1] "
            "-1:-1+0 t1+2; ");
  expectListing(shader::specialise(program, std::array{BoundInstance{"Map", 0, 0, 5, 3}}), {"t6.", "s3"});
}

TEST(Linkage, NeedsModel50AndAClass) {
  EXPECT_THAT(messages(pixelShader(kClasses, "int kind; return one.f(1, kind);"), "ps_5_1"),
              HasSubstr("needs shader model 5.0"));
  EXPECT_THAT(messages(pixelShader("interface J { float g(); }; J j;", "return j.g();")),
              HasSubstr("no class implements 'J'"));
}

}  // namespace
}  // namespace weft::hlsl::test
