// The values that expressions, statements and intrinsics compute.
#include <cmath>
#include <limits>

#include "hlsl/test_support.h"

namespace weft::hlsl::test {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

TEST(Language, FollowsTheRulesThatOtherCompilersGetWrong) {
  expectResults({
      {"float2x2 m = float2x2(a); return float4(m * m);", {1, 4, 9, 16}},
      {"return float4((float2x2)1);", {1, 1, 1, 1}},
      {"int i = 0, j = 0, k = 0; bool r = (a.x < 0 && ++i) || ++j; r = a.x > 0 || ++j; a.x > 0 ? k++ : k++;"
       "return float4(i, j, k, r);",
       {1, 2, 2, 1}},
      {"return float4(fmod(-b.x, a.z), -(int)b.x % (int)a.z, -b.x % a.z, (int)b.x % -3);", {-2, -2, -2, 2}},
      {"return float4(sign(a.x) / 2, sign(-a.y), sign(a.x - 1), sign((int)a.z));", {0, -1, 0, 1}},
      {"int i = a.z; i *= 0.5; return i;", {1, 1, 1, 1}},
      {"count += a.x; return float4(count, next(), next(), table[a.y]);",
       {1, 1, 2, 0},
       "static float count; static float table[9]; int next() { static int n; return ++n; }"},
      {"for (int i = 0; i < a.z; ++i) {} int first = i; for (int i = 0; i < a.w; ++i) {} return "
       "float4(first, i, 0, 0);",
       {3, 4, 0, 0}},
      {"unsigned int u = -(int)a.x; unsigned int2 v = u >> 30; return v.xyxy;", {3, 3, 3, 3}},
      {"float2x2 m = 0; m._m01_m10 = a.xy; m._22 = a.z; return float4(m);", {0, 1, 2, 3}},
      {"S s[] = {a, b.xy, {b.z, b.w}}; return float4(s[0].v[2], s[1].n, s[1].v[0], s[1].v[2]);",
       {4, 5, 6, 8},
       "struct S { int n; float v[3]; };"},
      {"float f[4] = (float[4])a; float2 g[2] = (float2[2])b; return float4(f[3], f[0], g[1]);",
       {4, 1, 7, 8}},
  });
}

TEST(Language, ConvertsAndPromotes) {
  expectResults({
      {"return float4((int)a.z / 2, -(int)b.z / 2, (uint)b.z / 3, (uint)b.z % 4);", {1, -3, 2, 3}},
      {"return float4((int)(-a.z / 2), (bool)a.y, (a.x < a.y) + true, !a.x);", {-1, 1, 2, 0}},
      {"return float4(-(int)a.x < 1u, -(int)b.w >> 1, ~(int)a.x, (int)a.z << 33);", {0, -4, -2, 6}},
      {"return float4(0x10, 010, 1e1, -2147483648 < 0);", {16, 8, 10, 1}},
      {"return float4(1.xx, .5h, 2.f);", {1, 1, 0.5, 2}},
      {"return a > 2 ? a : -b;", {-5, -6, 3, 4}},
      {"float3x3 m = {a, b, 9}; return float4((float2x2)m);", {1, 2, 4, 5}},
      {"S s = (S)a.y; S t = (S)0; t = a.x > 0 ? s : t; return float4(t.n, t.v, t.on);",
       {2, 2, 2, 1},
       "struct S { int n; float2 v; bool on; };"},
      {"vector<int, 2> v = a.xy; matrix<float, 1, 2> m = b.xy; P p = (vector<float, 2>(v)); return float4(p, "
       "m);",
       {1, 2, 5, 6},
       "typedef float2 P;"},
      {R"(printf("%f" "!", ++a.x); errorf("?"); abort(); return a;)", {2, 2, 3, 4}},
      {"a.wx = a.xw; a.yz += a.zy; return a;", {4, 5, 5, 1}},
      {"int i = a.x; int j = i++; int k = --i; k <<= 2; k |= 1; return float4(i, j, k, (i = 7, i + 1));",
       {1, 1, 5, 8}},
  });
}

TEST(Language, CallsFunctions) {
  expectResults({
      {"return float4(f(a.x), f((int)a.x), f(a.xy), f(1u));",
       {1, 2, 3, 2},
       "int f(float x) { return 1; } int f(int x) { return 2; } int f(float2 x) { return 3; }"},
      {"D d = {a.xy}; d.bump(); float k = 0; return float4(f(d), d.sum(), ::k, k);",
       {2, 5, 9, 0},
       "struct B { float x; void bump() { ++x; } }; struct D : B { float y; float sum() { bump(); return x + "
       "y; } };"
       "float f(B b) { return b.x; } static const float k = 9;"},
      {"int n; f(a.x, n, a.zw); return float4(a.x, n, a.zw);",
       {1, 2, 4, 3},
       "void f(float x, out float y, inout float2 z) { x += 1.5; y = x; z = z.yx; }"},
      {"return float4(f(a.x), f(a.x, 2), g(a.y), 0);",
       {11, 3, 4, 0},
       "float f(float x, float y = 10); float g(float x) { return f(x, x); } float f(float x, float y) { "
       "return x + y; }"},
      {"return float4(f(a.x), f(a.y), f(a.z), f(a.w));",
       {10, 3, 20, 8},
       "float f(float x) { if (x < 2) return 10; if (x > 2) { if (x == 3) return 20; x += 3; } return x + 1; "
       "}"},
      {"C c = {a.y}; c.add(a.z); return float4(c.twice(), n::m::k, n::f(), lerp(c, c, 1));",
       {10, 7, 8, 5},
       "struct C { float v; float twice() { return get() * 2; } float get() { return v; } void add(float x) "
       "{ v += x; } };"
       "namespace n { namespace m { static const int k = 7; } int f() { return m::k + 1; } }"
       "float lerp(C x, C y, float t) { return x.v; }"},
  });
}

TEST(Language, StructsHaveStaticAndNestedMembers) {
  expectResults({
      {"S s = {a.xy}; S::count += 2; return float4(s.sum(), S::twice(a.z), s.N + s.twice(1), S::count);",
       {16, 6, 4, 13},
       "struct S { static const int N = 2; static float count; float v[N]; static float twice(float x);"
       "  float sum() { return v[0] + v[N - 1] + (count -= 1) + 1; } };"
       "float S::count = 11; float S::twice(float x) { if (x == 1) count += 1; return x * N; }"},
      {"A::In x = {a.y}; B b2 = {a.z}; return float4(x.get(), b2.inner.get(), b2.get(), 0);",
       {7, -3, -6, 0},
       "struct A { static const float k = 5; struct In { float v; float get() { return v + k; } }; };"
       "struct B { struct In { float v; float get() { return -v; } } inner; float get() { return inner.get() "
       "* 2; } };"},
      {"float sum = 0; for (int i = 0; i < a.z; ++i) { const int k = 10; struct L { float v; float f() { "
       "return v * k; } };"
       "  L l = {i}; sum += l.f(); } return sum;",
       {30, 30, 30, 30}},
      {"D d = {a.y}; return float4(d.f(), g((min16int)a.x), g((int)a.x), 0);",
       {12, 1, 2, 0},
       "struct B { float x; float f() { return x; } }; struct D : B { float f() { return B::f() + 10; } };"
       "int g(min16int x) { return 1; } int g(int x) { return 2; }"},
  });
  EXPECT_THAT(messages(pixelShader("", "struct L { float f() { return a.x; } }; return 0;")),
              testing::HasSubstr("X3004"));
}

TEST(Language, CallsThroughInterfacesWhoseClassIsKnown) {
  const std::string classes =
      "interface I { float f(float x); }; static float calls;"
      "class Scale : I { float k; float f(float x) { ++calls; return x * k; } };"
      "class Shifted : Scale { float d; float f(float x) { return x * k + d; } };"
      "class Same : I { float f(float x) { return x; } }; class Heir : Scale { float unused; };"
      "float apply(I each, float x) { return each.f(x); }";
  expectResults({
      {"Scale s = {a.y}; Shifted t = {a.zw}; Same u; Heir h = {b.xy};"
       "return float4(apply(s, 10), apply(t, 10), apply(u, 10), ((I)h).f(10));",
       {20, 34, 10, 50},
       classes.c_str()},
      {"Scale s = {a.y}; Same u; I all[] = {s, u, s}; float x = 1; [loop] for (int i = 0; i < 3; ++i) x = "
       "all[i].f(x);"
       "for (int j = 0; j < a.z; ++j) all[0].f(0); return float4(x, calls, 0, 0);",
       {4, 5, 0, 0},
       classes.c_str()},
  });
  EXPECT_THAT(messages(pixelShader(classes + "class Lazy : I { float g() { return 0; } };", "return a;")),
              testing::HasSubstr("'Lazy' does not implement 'I::f'"));
}

// 2^-30 is lost when it is added to a float near 1, and kept by a double.
TEST(Doubles, KeepWhatAFloatLoses) {
  expectResults({
      {"double4 d = a + (double)(1.0 / (1 << 30)); return (d - a) * b * (1 << 30);", {5, 6, 7, 8}},
      {"uint2 low, high; asuint(double2(0.1, -1.0 / 3) * a.x, low, high);"
       "return uint4(low, high) == uint4(0x9999999A, 0x55555555, 0x3FB99999, 0xBFD55555);",
       {1, 1, 1, 1}},
      {"return float4(asdouble(0, 0x40080000 * (uint)a.x), (double)(int)-a.z / 2, (int)(-2.75L * a.x), "
       "(uint)(double)(uint)b.w);",
       {3, -1.5, -2, 8}},
      {"double x = a.y, y = -b.x; return float4(abs(y), min(x, y), saturate(x) + rcp(x), fma(x, y, 1));",
       {5, -5, 1.5, -9}},
      {"double2 x = a.xy; return float4(x < 2, sign(-x.y), (x.x == 1 ? x.y : 0) + (double)(x.y >= 2) + "
       "(bool)x.x);",
       {1, 0, -1, 4}},
      {"double sum = 0, step = 1; for (int i = 0; i < b.w * 5; ++i) { if (i % 2) sum += step; step *= 2; }"
       "return (sum * 3 + 2) / step;",
       {2, 2, 2, 2}},
      {"S s[6] = (S[6])0; s[a.z].d[a.x] = twice(b.x); s[a.z].n = 7; S t = s[3];"
       "return float4(t.d, t.n, k[a.x] + dot(t.d, mul(double2x2(a), t.d)));",
       {0, 10, 7, 400.5},
       "struct S { int n; double2 d; }; static const double k[] = {0.25, 0.5}; double twice(double x) { "
       "return x + x; }"},
  });
}

TEST(Doubles, AreDeclaredAndNeedModel5) {
  EXPECT_EQ(build(pixelShader("double d;", "return d * a;")).globalFlags,
            shader::kRefactoringAllowed | shader::kEnableDoubles);
  EXPECT_NE(build(pixelShader("double d;", "return a / d;")).globalFlags & shader::kEnableDoubleExtensions,
            0U);
  EXPECT_THAT(messages(pixelShader("double d;", "return d;"), "ps_4_1"),
              testing::HasSubstr("needs shader model 5.0"));
}

TEST(Language, IndexesAtRunTime) {
  expectResults({
      {"return float4(b[a.x], b.wzx[a.y], k[a.z].y, k[a.w][a.x - 1]);",
       {6, 5, 7, 8},
       "static const int N = 2; static const float2 k[N * 2 + 1] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};"},
      {"float2x2 m = float2x2(b); m[a.x][a.x - 1] = 0; b[a.y] = 1; return float4(m[a.x], b.zw);",
       {0, 8, 1, 8}},
      {"float v[8] = {b.wxzy, a.zwxy};"
       "[loop] for (int i = 0; i < 8; ++i) [loop] for (int j = 0; j < 7 - i; ++j)"
       "  if (v[j] > v[j + 1]) { float t = v[j]; v[j] = v[j + 1]; v[j + 1] = t; }"
       "return float4(v[0], v[3], v[a.w], v[7]);",
       {1, 4, 5, 8}},
      {"S s[6] = (S[6])0; s[a.z].v[a.x].y = b.x; s[a.z].n++; s[a.w] = s[a.z]; return float4(s[4].v[1], "
       "s[4].n, s[2].n);",
       {0, 5, 1, 0},
       "struct S { int n; float2 v[2]; };"},
      {"int g[3][5]; [loop] for (int i = 0; i < 15; ++i) g[i / 5][i % 5] = i; return float4(g[a.y][a.z], "
       "g[1][a.w], g[a.x][0], 0);",
       {13, 9, 5, 0}},
  });
}

TEST(Language, LoopsAndSwitches) {
  expectResults({
      {"float x = a.x, y = a.y; for (int i = 0; i < a.z; ++i) { float t = x; x = y; y = t; } return "
       "float4(x, y, 0, 0);",
       {2, 1, 0, 0}},
      {"int n = 0; do { ++n; if (n == 2) continue; a.x += n; } while (n < a.w); return a.x;", {9, 9, 9, 9}},
      {"int n = 0; [unroll(3)] while (n < b.w) ++n; return n;", {3, 3, 3, 3}},
      {"int n = 0; [unroll] for (int i = 0; i < 200; ++i) { if (i == b.z * 20) break; n += 2; } return n;",
       {280, 280, 280, 280}},
      {"return float4(f(a.x), f(a.y), f(a.z), f(a.w));",
       {5, 5, 9, 7},
       "int f(int x) { int r = 0; switch (x) { case 1: case 2: r = 4; break; default: return 9; case 4: r = "
       "6; } return r + 1; }"},
  });
}

TEST(Intrinsics, TranscendentalsAgreeWithTheCLibrary) {
  const std::pair<const char*, double (*)(double)> functions[] = {
      {"sin", std::sin},     {"cos", std::cos},     {"tan", std::tan},    {"asin", std::asin},
      {"acos", std::acos},   {"atan", std::atan},   {"sinh", std::sinh},  {"cosh", std::cosh},
      {"tanh", std::tanh},   {"exp", std::exp},     {"exp2", std::exp2},  {"log", std::log},
      {"log2", std::log2},   {"log10", std::log10}, {"sqrt", std::sqrt},  {"ceil", std::ceil},
      {"floor", std::floor}, {"trunc", std::trunc}, {"round", std::rint}, {"abs", std::fabs}};
  for (const auto& [name, function] : functions) {
    const Float4 inputs = std::isnan(function(-0.5)) ? Float4{0.25, 0.9, 3, 50}
                          : std::isnan(function(2))  ? Float4{-1, -0.4, 0.1, 0.95}
                                                     : Float4{-2.5, -0.4, 0.7, 2.5};
    Float4 expected;
    for (size_t i = 0; i < inputs.size(); ++i) expected[i] = static_cast<float>(function(inputs[i]));
    const std::string body = fmt::format("return {}(a);", name);
    expectResults({{.body = body.c_str(), .expected = expected, .a = inputs, .tolerance = 1e-5}});
  }
  expectResults({{"return atan2(a, b);",
                  {std::atan2(1.0F, -3.0F), std::atan2(-4.0F, -1.0F), std::atan2(-1.0F, 0.0F), 0},
                  "",
                  {1, -4, -1, 0},
                  {-3, -1, 0, 0},
                  1e-5}});
}

TEST(Intrinsics, ComputeTheirDefinitions) {
  std::vector<Case> cases = {
      {"return float4(dot(a, b), dot(int2(a.xy), int2(b.xy)), length(a.zw), distance(a, b));",
       {70, 17, 5, 8}},
      {"return float4(cross(a.xyz, b.xyz), normalize(a.zw).x);", {-4, 8, -4, 0.6}},
      {"return float4(lerp(a.x, b.x, 0.25), smoothstep(1, 5, a.y), step(a.yz, 2));", {2, 0.15625, 1, 0}},
      {"return float4(saturate(a.y - 1.5), saturate(-a.x), clamp(a.w, 0, 3), clamp((int)-a.w, -2, 2));",
       {0.5, 0, 3, -2}},
      {"return float4(pow(a.y, 0.5 * a.w), pow(-a.z, 3), ldexp(a.z, a.y), rsqrt(a.w) + rcp(a.y));",
       {4, -27, 12, 1}},
      {"float i, e; float f = modf(-b.x / 4, i), m = frexp(b.y, e); return float4(f, i, m, e);",
       {-0.25, -1, 0.75, 3}},
      {"float s, c; sincos(radians(30 * a.x), s, c); return float4(s, c * c, degrees(a.x), frac(-a.x / 4));",
       {0.5, 0.75, 57.29578, 0.75}},
      {"return float4(reflect(a.xy, float2(0, 1)), faceforward(a.xy, a.xy, b.xy));", {1, -2, -1, -2}},
      {"float2 i = float2(a.w, -a.z) / 5, n = float2(0, 1); return float4(refract(i, n, 0.75), refract(i, n, "
       "2));",
       {0.6, -0.8, 0, 0}},
      {"return lit(a.x, a.y, a.z) + lit(-a.x, a.y, a.z);", {2, 1, 8, 2}},
      {"return dst(a, b);", {1, 12, 3, 8}},
      {"return float4(any(a > 3), all(a > 1), all(a), any(a - a));", {1, 0, 1, 0}},
      {"return float4(min(a.x, b.x), max((uint)a.x, ~0u) >> 31, abs(-(int)a.z), mad((int)a.y, 3, 1));",
       {1, 1, 3, 7}},
      {"return D3DCOLORtoUBYTE4(a / 255);", {3, 2, 1, 4}},
      {"return float4(countbits(b.z), firstbitlow(b.y), firstbithigh((uint)b.y), reversebits(a.x) >> 28);",
       {3, 1, 2, 8}},
      {"return firstbithigh(int4(a - 2) * 8);", {2, -1, 3, 4}},
      {"return msad4(0x00030201, uint2(0x04030201 * (uint)a.x, 0x08070605), a);", {1, 5, 9, 13}},
      {"return float4(asuint(a.x) >> 23, asfloat(asint(a.y) + (1 << 23)), 0, 0);", {127, 4, 0, 0}},
      {"return isnan(a) + 2 * isinf(a) + 4 * isfinite(a);",
       {1, 2, 2, 4},
       "",
       {std::nanf(""), kInfinity, -kInfinity, 3}},
  };
  for (Case& each : cases) each.tolerance = 1e-5;
  expectResults(cases);
}

TEST(Intrinsics, MultiplyMatrices) {
  expectResults({
      {"return float4(mul(float2x2(a), float2x2(b)));", {19, 22, 43, 50}},
      {"return float4(mul(a.xy, float2x2(b)), mul(float2x2(b), a.xy));", {19, 22, 17, 23}},
      {"return float4(mul(int2(a.xy), int2x3(b, a.xy)), mul(a, b));", {21, 8, 11, 70}},
      {"float3x2 t = transpose(float2x3(a, b.xy)); return float4(t[2], mul(2, t)[0]);", {3, 6, 2, 8}},
      {"return float4(determinant(float2x2(a)), determinant(float3x3(a, b, 10)),"
       "  determinant(float4x4(a, b, 2, 6, 4, 8, 3, 1, 1, 2)), 0);",
       {-2, -3, 72, 0}},
  });
}

TEST(Intrinsics, ConvertHalvesInEveryModel) {
  for (const char* target : {"ps_4_0", "ps_5_0"}) {
    expectResults({
        {"return f32tof16(a);",
         {0x3C00, 0xC100, 0x0003, 0x7C00},
         "",
         {1.0009F, -2.5, 0x3p-24F, kInfinity},
         {},
         0,
         target},
        {"return f32tof16(a);",
         {0x7BFF, 0, 0x0400, 0xFBFF},
         "",
         {1e6, 1e-9, 0x1p-14F, -65504},
         {},
         0,
         target},
        {"return f16tof32(a);",
         {1, -2.5, 0x3p-24F, kInfinity},
         "",
         {0x13C00, 0xC100, 0x0003, 0x7C00},
         {},
         0,
         target},
    });
  }
}

TEST(Derivatives, AreTakenBeforeAQuadDiverges) {
  const std::array<Float4, 4> inputs = {{{1}, {3}, {7}, {9}}};
  for (const char* body :
       {"if (a.x > 2) return 0; return float4(ddx(a.x * 2), ddy(a.x * 2), fwidth(-a.x), 0);",
        "float4 r = 0; [branch] if (a.x < 2) { for (int i = 0; i < a.x; ++i) r.w += b.x;"
        "  r.xyz = float3(ddx(a.x * 2), ddy(a.x * 2), fwidth(-a.x)); } return r;"}) {
    EXPECT_EQ(colorOf(runQuad(build(pixelShader("", body)), inputs)[0]), (Float4{4, 12, 8, 0})) << body;
  }
}

TEST(Derivatives, SurviveALoopThatPixelsLeaveAtDifferentTimes) {
  const shader::Program program =
      build(pixelShader("Texture2D t; SamplerState s;",
                        "float4 r = 0; for (int i = 0; i < 4; ++i) { r += t.Sample(s, a.xy + r.xy); if (r.w "
                        "> 1) break; } return r;"));
  EXPECT_FALSE(program.uses(shader::Opcode::Loop) || program.uses(shader::Opcode::If))
      << shader::listing(program);
}

TEST(Discard, KillsOnlyThePixelsThatReachIt) {
  const Quad quad =
      runQuad(build(pixelShader("", "if (a.x > 0) clip(a.yz); else if (a.y > 0) discard; return 1;")),
              {{{1, 1, -1}, {1, 0, 0}, {0, 1}, {0, -1}}});
  EXPECT_THAT((std::array{quad[0].discarded, quad[1].discarded, quad[2].discarded, quad[3].discarded}),
              testing::ElementsAre(true, false, true, false));
}

}  // namespace
}  // namespace weft::hlsl::test
