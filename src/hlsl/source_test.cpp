// Reading source: encodings, the preprocessor, messages, and input that is wrong.
#include <xmmintrin.h>
#include <cfenv>
#include <clocale>
#include <locale>
#include <random>

#include "hlsl/macros.h"
#include "hlsl/preprocessor.h"
#include "hlsl/test_support.h"

namespace weft::hlsl::test {
namespace {

using testing::HasSubstr;

std::string expand(const std::string& source) {
  StringPool pool;
  Warnings warnings;
  std::string text;
  for (const Token& token :
       preprocess({"test.hlsl", source}, {.defines = {{"GIVEN(x)", "x + 1"}}}, pool, warnings)) {
    if (token.kind != TokenKind::End) text.append(text.empty() ? "" : " ").append(token.text);
  }
  return text;
}

TEST(Preprocessor, ExpandsMacrosAsCDoes) {
  EXPECT_EQ(expand("#define A A + B\n#define B A\nA B"), "A + A A + B");
  EXPECT_EQ(expand("#define F(x, y) y x\nF((1, 2), F(a,\nb)) F"), "b a ( 1 , 2 ) F");
  EXPECT_EQ(expand("#define N 3\n#define CAT(a, b) a##b\n#define X(a, b) CAT(a, b)\nCAT(t, N) X(t, N) CAT(, "
                   "u) CAT(v,)"),
            "tN t3 u v");
  EXPECT_EQ(expand("#define S(x) #x\nS(a  \"b\")"), R"("a \"b\"")");
  EXPECT_EQ(expand("#define V(f, ...) f(__VA_ARGS__)\nV(g, 1, 2) V(h)"), "g ( 1 , 2 ) h ( )");
  EXPECT_EQ(expand("#define G F\n#define F(x) [x]\n#define L 1 \\\n + 2\nG(L) GIVEN(__LINE__)\n#undef L\nL"),
            "[ 1 + 2 ] 5 + 1 L");
}

TEST(Preprocessor, ChoosesGroups) {
  EXPECT_EQ(expand("#if defined(GIVEN) && !defined X && (2 << 3) % 5 == 1\nyes\n#else\nno\n#endif"), "yes");
  EXPECT_EQ(
      expand(
          "#if 0\n#if 1/0\n don't @\n#endif\n#elif X\nb\n#elif 0 && 1/0 ? 0 : -1 < 0\nc\n#else\nd\n#endif"),
      "c");
  EXPECT_EQ(expand("#ifndef X // comment\na /* #endif\n */ b\n  #  endif"), "a b");
}

// C11 §6.10.1.
TEST(Preprocessor, AnUnsignedOperandMakesAConditionUnsigned) {
  for (const std::string condition :
       {"-1 > 0u", "-2 / 2u > 0", "~0u >> 63 == 1", "-8 >> 1u == -4", "-7 / 2 == -3", "(1 ? -1 : 0u) > 0",
        "-(0u < 1) < 0", "-1 < 0xFFFFFFFF"}) {
    EXPECT_EQ(expand("#if " + condition + "\nyes\n#endif"), "yes") << condition;
  }
}

TEST(Source, CompilesAlikeInEveryEncoding) {
  const std::string clean =
      "#define K \\\n 2\n// note\nfloat4 main(float4 a : A) : SV_Target { return a * K; }\n";
  const auto bytecode = [](const std::string& source) { return shader::writeDxbc(build(source)); };
  const auto recoded = [&](const std::function<std::string(char)>& encode) {
    std::string text;
    for (const char c : clean) text += encode(c);
    return text;
  };
  const std::string little = recoded([](char c) { return std::string{c, '\0'}; });
  for (const std::string& variant :
       {"\xEF\xBB\xBF" + clean, clean + '\0', "\xFF\xFE" + little, little,
        "\xFE\xFF" + recoded([](char c) { return std::string{'\0', c}; }),
        recoded([](char c) { return c == '\n' ? "\r\n" : std::string(1, c); }),
        recoded([](char c) { return std::string(1, c == '\n' ? '\r' : c); }),
        std::string(clean).replace(clean.find("note"), 4, "\xB1\xDB \x94\x5C")}) {
    EXPECT_EQ(bytecode(variant), bytecode(clean));
  }
}

TEST(Source, CompilesAlikeInEveryFloatingPointModeAndLocale) {
  struct Commas : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\1"; }
  };
  const std::string sources[] = {
      "double d; [RootSignature(\"StaticSampler(s0, mipLODBias = 0.1)\")] float4 main(float4 a : TEXCOORD10) "
      ": SV_Target {"
      "  return a * float4(0.1, 1.0f / 3, round(2.5) + 16777217, 1e-20f * 1e-20f) + d * 0.3 +"
      "         float4(sqrt(-1), 1.0 / 0, pow(1e30, 2), asfloat(1) * 1e30); }",
      "[RootSignature(\"StaticSampler(s0, mipLODBias = 1234.1)\")] void main() {}"};
  const auto outputs = [&] {
    std::vector<std::string> all;
    for (const std::string& source : sources) {
      const Result result = compile({"test.hlsl", source}, {.target = "ps_5_0"});
      const std::vector<uint8_t> bytes = result.program ? bytecodeOf(result) : std::vector<uint8_t>();
      all.push_back(result.messages + std::string(bytes.begin(), bytes.end()));
    }
    return all;
  };
  const std::vector<std::string> usual = outputs();
  ASSERT_THAT(usual, testing::ElementsAre(testing::StartsWith("DXBC"), HasSubstr("is 1234.1,")));

  // The C library has only the locales that are installed.
  const std::locale classic = std::locale::global(std::locale(std::locale(), new Commas));
  for (const char* name : {"tr_TR.UTF-8", "de_DE.UTF-8", "C.UTF-8"}) {
    if (std::setlocale(LC_ALL, name)) break;
  }
  for (const int rounding : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
    constexpr uint32_t kFlushDenormals = 0x8040;
    std::feclearexcept(FE_ALL_EXCEPT);
    std::fesetround(rounding);
    feenableexcept(FE_ALL_EXCEPT);
    const uint32_t mode = _mm_getcsr() | kFlushDenormals;
    _mm_setcsr(mode);
    const std::vector<std::string> found = outputs();
    const std::pair after(_mm_getcsr(), std::fegetround());
    std::fesetenv(FE_DFL_ENV);
    EXPECT_EQ(found, usual);
    EXPECT_EQ(after, std::pair(mode, rounding));
  }
  std::locale::global(classic);
}

TEST(Messages, NameTheFileLineAndColumn) {
  EXPECT_EQ(messages("float4 main() : SV_Target {\n  return missing;\n}"),
            "test.hlsl(2,10): error X3004: undeclared identifier 'missing'\n");
}

TEST(Messages, TruncationIsAWarningUnlessTheOptionsSayOtherwise) {
  const std::string source = pixelShader("", "float2 v = a; return v.xyxy;");
  const Result lenient = compile({"test.hlsl", source}, {.target = "ps_5_0"});
  EXPECT_TRUE(lenient.program);
  EXPECT_EQ(lenient.messages, "test.hlsl(3,12): warning X3206: implicit truncation of vector type\n");
  EXPECT_FALSE(compile({"test.hlsl", source}, {.target = "ps_5_0", .warningsAreErrors = true}).program);
  EXPECT_EQ(messages("#pragma warning(disable : 3206)\n" + source), "");
}

TEST(Messages, ExplainMistakes) {
  const std::array<const char*, 3> cases[] = {
      {"", "return a", "X3000: syntax error: unexpected token '}'; expected ';'"},
      {"", "flaot x; return a;", "X3000: unrecognized identifier 'flaot'"},
      {"", "int x; int x; return a;", "X3003"},
      {"", "return a.xy;", "X3017: cannot implicitly convert from 'float2' to 'float4'"},
      {"", "return float4(1, 2);", "X3014"},
      {"", "return a.xy.z;", "X3018"},
      {"", "if (a) return b; return a;", "X3019"},
      {"float g;", "g = 1; return a;", "X3025"},
      {"", "a.xx = 1; return a;", "X3025"},
      {"", "return a & 1;", "X3082"},
      {"", "return dot(a);", "X3013"},
      {"int n; static float v[n];", "return a;", "X3058"},
      {"", "return a[4];", "X3504"},
      {"", "if (a.x) return b;", "X3507"},
      {"", "break;", "X3518"},
      {"", "for (;;) a += b; return a;", "X3696"},
      {"", "switch (a.x) { case 0: a = b; case 1: break; } return a;", "X3533"},
      {"float f(float x) { return f(x); }", "return f(1);", "X3500"},
      {"float f();", "return f();", "X3510"},
      {"float f(int x, float y) { return 0; } float f(float x, int y) { return 1; }", "return f(1, 1);",
       "X3067"},
      {"Texture2D t[2];", "return t[a.x][b.xy];", "X3512"},
      {"Texture2D t; sampler s;", "return t.Sample(s, a.xy, b.xy);", "X3058"},
      {"Texture2D t; sampler s;", "return t.SampleCmp(s, a.xy, 1);", "needs a SamplerComparisonState"},
      {"Texture2D t : register(t1), u : register(t1);", "return t[a.xy] + u[a.xy];", "X4500"},
      {"sampler s : register(s16); Texture2D t;", "return t.Sample(s, a.xy);", "the last is s15"},
      {"#include \"other.hlsl\"", "", "X1507"},
      {"#error stop here", "", "#error stop here"},
      {"#if 1", "", "X1018"},
      {"/*", "", "X1005"},
  };
  for (const auto& [globals, body, expected] : cases)
    EXPECT_THAT(messages(pixelShader(globals, body)), HasSubstr(expected)) << body;
  EXPECT_THAT(messages("float4 other() : SV_Target { return 0; }"), HasSubstr("X3501"));
  EXPECT_THAT(messages("float4 main(float x) : SV_Target { return 0; }"), HasSubstr("X3502"));
  EXPECT_THAT(messages("float4 main() : COLOR { return 0; }"), HasSubstr("X4502"));
  EXPECT_THAT(messages("", "ps_9_9"), HasSubstr("X3506"));
}

void expectRefusal(const std::string& globals, const std::string& body, const char* expected,
                   const char* target = "ps_5_0") {
  EXPECT_THAT(messages(pixelShader(globals, body + " return a;"), target), HasSubstr(expected))
      << globals << body;
}

TEST(Refusals, ADefaultCannotUseTheVariablesOfAnotherFunction) {
  expectRefusal("", "float v[99]; struct L { float f(float x = v[98]) { return x; } };", "X3058");
}

TEST(Refusals, AnArrayWithoutASizeIsNoValue) {
  expectRefusal("", "a = ((float[])0)[b.x];", "X3059");
  expectRefusal("Texture2D t[];", "a = (b.x ? t : t)[b.y][a.xy];", "X3059", "ps_5_1");
  expectRefusal("struct M { Texture2D t; float x; }; M m[];", "", "X3059", "ps_5_1");
  expectRefusal("typedef float T[]; StructuredBuffer<T> s;", "", "cannot hold");
}

TEST(Refusals, AStructHasNoSizeUntilItsEnd) {
  expectRefusal("struct S { float x; static float v[] = {(S)1}; float y[99]; };", "", "before the end");
  expectRefusal("struct S { float x; float f(S s = {1}); float y; };", "", "before the end");
  expectRefusal("struct S { float x; InputPatch<S, 2> p; };", "", "own definition");
  expectResults({{"S s = (S)0; return s.f();",
                  {2, 2, 2, 2},
                  "struct S { float x; float f(S s = (S)2) { return s.y; } float y; };"}});
}

TEST(Refusals, ADefinitionPassesItsParametersAsDeclared) {
  expectRefusal("float f(out float x); float f(float x) { return x; }", "", "X3003");
  expectRefusal("interface I { void f(out float x); }; class C : I { void f(float x) {} };", "",
                "does not implement");
}

TEST(Refusals, ComeBeforeTheValidators) {
  expectRefusal("RWBuffer<float> u;", "InterlockedExchange(u[0], 1, a.x);", "X3082");
  expectRefusal("RWBuffer<unorm int> u;", "InterlockedAdd(u[0], 1);", "X3082");
  expectRefusal("Texture2D t[4] : register(t0[-4]);", "", "X3530", "ps_5_1");
  expectRefusal("struct M { Buffer<double> t; }; M m;", "a = m.t[0];", "typed buffers of doubles");
  EXPECT_THAT(
      messages(
          "float main(uint c : SV_Coverage) : SV_Target { return EvaluateAttributeCentroid(asfloat(c)); }"),
      HasSubstr("X4532"));
  EXPECT_THAT(messages(R"(struct M { Texture2D t; }; void f(out float t[2] : SV_TessFactor, M m) {}
    [domain("isoline")] [partitioning("pow2")] [outputtopology("line")] [outputcontrolpoints(1)]
    [patchconstantfunc("f")] void main() {})",
                       "hs_5_0"),
              HasSubstr("uniform parameters of a patch constant function"));
}

TEST(Messages, SayWhatTheProfileLacks) {
  const std::string start = "Texture2D t; sampler s; float4 main(float2 p : P) : ";
  EXPECT_THAT(messages(start + "SV_Position { return t.Sample(s, p); }", "vs_5_0"),
              HasSubstr("(1,74): error X4532"));
  EXPECT_EQ(messages(start + "SV_Position { return t.SampleLevel(s, p, 0); }", "vs_4_0"), "");
  EXPECT_THAT(messages(start + "SV_Target { return t.Gather(s, p); }", "ps_4_0"),
              HasSubstr("needs shader model 4.1"));
}

TEST(OtherStages, DoNotStopAPixelShaderAndGapsAreNamed) {
  const std::string others = R"(
    struct V { float4 p : SV_Position; };
    RWTexture2D<float4> image; RWStructuredBuffer<uint> counts; AppendStructuredBuffer<V> list; groupshared uint cache[64];
    [numthreads(8, 8, 1)] void cs(uint3 id : SV_DispatchThreadID) {
      cache[id.x] = 1; GroupMemoryBarrierWithGroupSync(); image[id.xy] = 1; InterlockedAdd(counts[0], 1); list.Append((V)0);
    }
    [maxvertexcount(3)] void gs(triangle V v[3], inout TriangleStream<V> stream) { stream.Append(v[0]); stream.RestartStrip(); }
    [domain("tri")] V ds(const OutputPatch<V, 3> patch, float3 w : SV_DomainLocation) { return patch[0]; }
    SamplerState s { Filter = ANISOTROPIC; };
    SamplerState pair[2] { { Filter = ANISOTROPIC; }, { AddressU = WRAP; } };
    GeometryShader out0 = ConstructGSWithSO(CompileShader(gs_4_0, gs()), "SV_Position.xyzw"), none = NULL;
    technique11 T < string script = "x"; > { pass P { SetPixelShader(CompileShader(ps_5_0, main())); } })";
  EXPECT_EQ(messages(pixelShader(others, "return a;")), "");
  const Result tiled = compile({"test.hlsl", pixelShader(others, "return CheckAccessFullyMapped(a.x);")},
                               {.target = "ps_5_0"});
  EXPECT_TRUE(tiled.needsMissingFeature);
  EXPECT_THAT(tiled.messages, HasSubstr("does not implement tiled resources"));
}

TEST(Source, ThatIsDamagedGivesAProgramOrAnError) {
  const std::string source = R"(
    #define SCALE(x) ((x) * 2)
    struct L { float3 p; int n; float2x2 m; float get() { return p.x; } };
    cbuffer C : register(b1) { L lights[3]; uint count; } Texture2D t[2]; SamplerState s; static const int k[] = {1, 2, 3};
    float f(L l, inout float2 v, float w = 1) { v = mul(v, l.m); if (l.n > 2) return w; return SCALE(l.get()); }
    float4 main(float4 a : A, out float z : SV_Depth) : SV_Target {
      float v[5] = {a, 1}; z = 0;
      for (uint i = 0; i < count; ++i) { switch (k[i]) { case 1: continue; default: v[i] += f(lights[i], a.xy); } }
      return t[1].Sample(s, a.xy, int2(1, 0)) * (a > 0 ? v[count] : lerp(a, 1, (float)count));
    })";
  ASSERT_EQ(messages(source), "");
  StringPool pool;
  const std::vector<Token> tokens = tokenize(source, "", pool);
  std::mt19937 random(1);
  for (int trial = 0; trial < 3000; ++trial) {
    std::vector<Token> damaged = tokens;
    Token& victim = damaged[random() % tokens.size()];
    victim.text = trial % 4 == 0 ? "" : tokens[random() % tokens.size()].text;
    std::string text;
    for (const Token& token : damaged)
      text.append(token.startsLine ? "\n" : token.spaceBefore ? " " : "").append(token.text);
    const Result result = compile({"test.hlsl", text}, {.target = "ps_5_0"});
    ASSERT_EQ(result.program.has_value(), result.messages.find("error X") == std::string::npos) << text;
  }
}

}  // namespace
}  // namespace weft::hlsl::test
