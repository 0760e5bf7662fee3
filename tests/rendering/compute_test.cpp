// Compute shaders: thread numbers, group-shared memory, barriers (§18, §22.17.7), and doubles (§22.14).
#include <algorithm>
#include <cmath>

#include "rendering/geometry_stages.h"
#include "rendering/unordered.h"
#include "support/random.h"

namespace weft::test {
namespace {

using std::to_string;

class Compute : public UnorderedTest {
 protected:
  /// Runs `body` in groups of `size` threads, and gives what each left in `r`. It starts as the thread's
  /// number in the dispatch; `i` is that in its group, `g` the group's, and `N` the size.
  Words run(uint32_t size, uint32_t groups, const std::string& globals, const std::string& body) {
    const Unordered results = makeWords(Words(size * groups));
    dispatch(
        "#define N " + to_string(size) + "\n#define SYNC GroupMemoryBarrierWithGroupSync();\n" + globals +
            "RWStructuredBuffer<uint> results; [numthreads(N, 1, 1)] void main(uint i : SV_GroupThreadID,"
            "uint g : SV_GroupID, uint t : SV_DispatchThreadID) { uint r = t;" +
            body + "results[t] = r; }",
        {results}, {groups, 1, 1});
    return contents(results);
  }
};
WEFT_ON_EVERY_ADAPTER(Compute);

// §18.6.4
TEST_P(Compute, EveryThreadRunsOnceAndKnowsItsNumbers) {
  using Sizes = std::array<UINT, 3>;
  for (const auto& [x, y, z] : {Sizes{1, 1, 1}, {32, 2, 1}, {1, 32, 2}, {8, 4, 3}, {3, 5, 2}, {4, 4, 4}}) {
    const uint32_t size = x * y * z;
    const Unordered results = makeElements(std::vector<Uint4>(size * 12), sizeof(Uint4));
    dispatch(
        "RWStructuredBuffer<uint4> o; uint pack(uint3 v) { return v.x + 256 * v.y + 65536 * v.z; }"
        "[numthreads(" +
            to_string(x) + "," + to_string(y) + "," + to_string(z) +
            ")] void main(uint3 g : SV_GroupID, uint3 l : SV_GroupThreadID, uint3 t : SV_DispatchThreadID,"
            "uint i : SV_GroupIndex) { uint n = (g.x + 2 * g.y + 6 * g.z) * " +
            to_string(size) +
            "+ i; o[n].xyz = uint3(pack(g), pack(l), pack(t)); InterlockedAdd(o[n].w, 1); }",
        {results}, {2, 3, 2});
    const Sizes sizes = {x, y, z};
    EXPECT_EQ(contents<Uint4>(results),
              tabulate(size * 12,
                       [&](uint32_t n) {
                         const uint32_t group = n / size, i = n % size;
                         const Sizes g = {group % 2, group / 2 % 3, group / 6};
                         const Sizes l = {i % sizes[0], i / sizes[0] % sizes[1], i / sizes[0] / sizes[1]};
                         Uint4 expected = {0, 0, 0, 1};
                         for (uint32_t axis = 0; axis < 3; ++axis) {
                           expected[0] += g[axis] << 8 * axis;
                           expected[1] += l[axis] << 8 * axis;
                           expected[2] += (g[axis] * sizes[axis] + l[axis]) << 8 * axis;
                         }
                         return expected;
                       }))
        << x << ", " << y << ", " << z;
  }
}

TEST_P(Compute, InvocationsAreCounted) {
  const auto statistics = measure<D3D11_QUERY_DATA_PIPELINE_STATISTICS>(
      *this, D3D11_QUERY_PIPELINE_STATISTICS, [&] { run(5, 7, "", ""); });
  EXPECT_EQ(statistics.CSInvocations, 35U);
}

TEST_P(Compute, ABarrierShowsEachThreadWhatTheOthersWrote) {
  for (const uint32_t size : {3U, 37U, 64U, 1024U}) {
    EXPECT_EQ(
        run(size, 3, "groupshared uint s[N];", "s[i] = r * 3; SYNC r = s[N - 1 - i] + r;"),
        tabulate(3 * size, [&](uint32_t t) { return 3 * (t / size * size + size - 1 - t % size) + t; }));
  }
}

TEST_P(Compute, BarriersInALoopGiveAPrefixSum) {
  EXPECT_EQ(run(100, 2, "groupshared uint s[N];",
                "r = i; [loop] for (uint step = 1; step < N; step *= 2) { s[i] = r; SYNC "
                "if (i >= step) r += s[i - step]; SYNC }"),
            tabulate(200, [](uint32_t t) { return t % 100 * (t % 100 + 1) / 2; }));
}

TEST_P(Compute, GroupsTakeTheirOwnWaysThroughBarriers) {
  const Words results = run(
      40, 5,
      "groupshared uint s[N]; void rotate(inout uint r, uint i) { s[i] = r; SYNC r = s[(i + 1) % N]; SYNC }",
      "uint kept[4] = {0, 0, 0, 0}; kept[i % 4] = 1000 * i; r = i; if (g == 4) return;"
      "[loop] for (uint a = 0; ; ++a) { if (a > g) break; if (a == 1) continue;"
      "  [loop] for (uint b = 0; b <= a; ++b) { rotate(r, i); if (i % 2 == 0) continue; kept[i % 4] += "
      "100000; } }"
      "[branch] if (g == 2) rotate(r, i); r += kept[i % 4];");
  EXPECT_EQ(results, tabulate(200, [](uint32_t t) {
              constexpr uint32_t kInLoops[] = {1, 1, 4, 8};
              const uint32_t g = t / 40, i = t % 40;
              return g == 4 ? 0 : (i + kInLoops[g] + (g == 2)) % 40 + 1000 * i + i % 2 * 100000 * kInLoops[g];
            }));
}

TEST_P(Compute, SharedMemoryHoldsStructuresAndArraysOfArrays) {
  const Words results =
      run(64, 1,
          "struct S { uint a; uint3 b; uint c; }; groupshared S s[N + 2]; groupshared uint2 tile[8][8];"
          "struct Row { uint v[8]; }; groupshared Row rows[8];",
          "s[i + 1].a = i; s[i + 1].b = uint3(2, 3, 5) * i; s[i + 1].c = 7; tile[i / 8][i % 8] = uint2(i, 1);"
          "rows[i / 8].v[i % 8] = i; SYNC r = s[i + 1].b.z + s[64 - i].a + s[3].b.y * s[i % 4 + 1].c +"
          "1000 * dot(tile[i % 8][i / 8], uint2(1, 2)) + 100000 * rows[i % 8].v[i / 8];");
  EXPECT_EQ(results, tabulate(64, [](uint32_t i) {
              const uint32_t transposed = i % 8 * 8 + i / 8;
              return 5 * i + 63 - i + 42 + 1000 * (transposed + 2) + 100000 * transposed;
            }));
}

TEST_P(Compute, AtomicOperationsOnSharedMemoryCountEveryThread) {
  const Words results = run(50, 2, "groupshared uint total; groupshared uint2 bins[4]; groupshared int low;",
                            "if (i < 4) { bins[i] = 0; total = 0; low = 0; } SYNC InterlockedAdd(total, i);"
                            "InterlockedAdd(bins[i % 4].y, 1); InterlockedMin(low, -int(i)); SYNC r = total "
                            "+ 10000 * bins[i % 4].y + low;");
  EXPECT_EQ(results,
            tabulate(100, [](uint32_t t) { return 1225 + 10000 * (t % 50 % 4 < 2 ? 13U : 12U) - 49; }));
}

TEST_P(Compute, SharedVectorsMayLieAnywhereInAStructureOfAnySize) {
  for (const char* members :
       {"uint4 v; uint2 w;", "uint2 w; uint4 v;", "uint a; uint4 v; uint2 w; uint b;",
        "uint2 w; uint4 v; uint2 a;", "uint4 a; uint4 v; uint2 b; uint2 w;", "uint a; uint2 w; uint4 v;"}) {
    const Words results =
        run(32, 1, std::string("struct S {") + members + "}; groupshared S s[N];",
            "s[i].v = i + uint4(0, 1, 2, 3); s[i].w = i + uint2(4, 5); SYNC s[31 - i].v.y += 6; SYNC "
            "uint n = (i + 1) % N; r = dot(s[n].v - n, uint4(1, 10, 100, 1000)) + dot(s[n].w - n, "
            "uint2(10000, 100000));");
    EXPECT_EQ(results, Words(32, 543270)) << members;
  }
}

// The specification leaves the results undefined (§22.4.12), but not the rest of memory.
TEST_P(Compute, SharedMemoryOutOfRangeIsNotWrittenAndOnTheProcessorReadsZero) {
  const std::string sum =
      GetParam() == Adapter::Gpu ? "(i - 3 < 8 ? a[i - 3].y : 0)" : "a[i - 3].y + a[i * 77777 + 8].x";
  const Words results =
      run(32, 1, "groupshared uint2 a[8]; groupshared uint b[N];",
          "b[i] = 5; SYNC a[i - 3] = i; a[i * 100003 + 8] = 9; SYNC r = b[i] + " + sum + ";");
  EXPECT_EQ(results, tabulate(32, [](uint32_t i) { return 5 + (i >= 3 && i < 11 ? i : 0); }));
}

TEST_P(Compute, ABlurThroughSharedMemoryEqualsTheDirectSum) {
  constexpr UINT kWidth = 150, kHeight = 3;
  const auto texels =
      tabulate(kWidth * kHeight, [](uint32_t n) { return Float4{n % 17 * 1.0F, n * 1.0F, 1, -2}; });
  const ComPtr<ID3D11ShaderResourceView> input =
      makeView(makeTexture(kWidth, kHeight, DXGI_FORMAT_R32G32B32A32_FLOAT, texels).Get());
  context->CSSetShaderResources(0, 1, input.GetAddressOf());
  const Unordered output = makeImage(kWidth, kHeight, DXGI_FORMAT_R32G32B32A32_FLOAT);
  dispatch(
      "Texture2D t; RWTexture2D<float4> o; groupshared float4 s[68]; [numthreads(64, 1, 1)]"
      "void main(int3 l : SV_GroupThreadID, int3 p : SV_DispatchThreadID) { s[l.x] = t[p.xy - int2(2, 0)];"
      "if (l.x < 4) s[l.x + 64] = t[p.xy + int2(62, 0)]; GroupMemoryBarrierWithGroupSync(); float4 sum = 0;"
      "[loop] for (int k = 0; k < 5; ++k) sum += (k + 1) * s[l.x + k]; o[p.xy] = sum; }",
      {output}, {3, kHeight, 1});
  EXPECT_EQ(contents<Float4>(output), tabulate(kWidth * kHeight, [&](uint32_t n) {
              Float4 sum = {};
              for (uint32_t k = 0; k < 5; ++k) {
                for (size_t c = 0; c < 4 && n % kWidth + k - 2 < kWidth; ++c)
                  sum[c] += (k + 1) * texels[n + k - 2][c];
              }
              return sum;
            }));
}

/// A shader of random nested loops, branches and barriers, together with a simulation of it for one group.
class RandomShader {
 public:
  struct Group {
    uint32_t number;
    std::array<Words, 3> values;  ///< r, a and b of each thread.
  };
  enum class Flow : uint8_t { Next, Break, Continue };
  struct Statement {
    std::string text;
    std::function<Flow(Group&)> run;
  };

  explicit RandomShader(uint64_t seed) : random_(seed) {}

  Statement sequence(uint32_t depth, bool inLoop) {
    std::vector<Statement> parts(2 + random_.below(3));
    std::string text;
    for (Statement& part : parts) text += (part = statement(depth, inLoop)).text;
    return {text, [parts](Group& group) {
              for (const Statement& part : parts) {
                if (const Flow flow = part.run(group); flow != Flow::Next) return flow;
              }
              return Flow::Next;
            }};
  }

 private:
  Statement assignment() {
    const uint32_t to = random_.below(3), from = random_.below(3), k = 1 + random_.below(9),
                   kind = random_.below(4);
    const std::string x(1, "rab"[to]), y(1, "rab"[from]), n = to_string(k);
    const std::string texts[] = {x + " = " + x + " * 3 + " + y + " + " + n + ";", x + " = g + " + n + ";",
                                 "[branch] if (" + y + " % 3 == 0) " + x + " += i;",
                                 "s[i] = " + y + "; SYNC " + x + " += s[(i + " + n + ") % N]; SYNC "};
    return {texts[to == 0 && kind == 1 ? 3 : kind], [=](Group& group) {
              const Words source = group.values[from];
              for (uint32_t i = 0; i < source.size(); ++i) {
                uint32_t& value = group.values[to][i];
                const uint32_t results[] = {value * 3 + source[i] + k, group.number + k,
                                            value + (source[i] % 3 == 0 ? i : 0),
                                            value + source[(i + k) % source.size()]};
                value = results[to == 0 && kind == 1 ? 3 : kind];
              }
              return Flow::Next;
            }};
  }

  Statement statement(uint32_t depth, bool inLoop) {
    const uint32_t kind = random_.below(8), bit = 1U << random_.below(3);
    // The threads agree on an element of `copies`, but an adapter cannot easily tell.
    const std::string test = "[branch] if (" + std::string(kind % 2 == bit / 4 ? "g" : "copies[g % 2]") +
                             " & " + to_string(bit) + ")";
    if (kind == 0 && inLoop) {
      const Flow flow = random_.oneIn(2) ? Flow::Break : Flow::Continue;
      return {test + (flow == Flow::Break ? "break;" : "continue;"),
              [=](Group& group) { return (group.number & bit) != 0 ? flow : Flow::Next; }};
    }
    if (kind > 3 || depth == 0) return assignment();
    const Statement body = sequence(depth - 1, inLoop || kind < 3);
    if (kind == 3) {
      const Statement otherwise = sequence(0, inLoop);
      return {test + "{" + body.text + "} else {" + otherwise.text + "}",
              [=](Group& group) { return ((group.number & bit) != 0 ? body : otherwise).run(group); }};
    }
    const std::string k = "k" + to_string(++loops_);
    return {"[loop] for (uint " + k + " = 0; " + k + " < g % 3; ++" + k + ") {" + body.text + "}",
            [=](Group& group) {
              for (uint32_t n = 0; n < group.number % 3 && body.run(group) != Flow::Break;) ++n;
              return Flow::Next;
            }};
  }

  Random random_;
  uint32_t loops_ = 0;
};

TEST_P(Compute, RandomNestsOfBarriersAgreeWithASimulation) {
  constexpr uint32_t kGroups = 9;
  for (uint32_t seed = 1; seed <= 24; ++seed) {
    const uint32_t size = seed % 2 == 0 ? 32 : 21;
    const RandomShader::Statement shader = RandomShader(seed).sequence(2, false);
    Words expected;
    for (uint32_t g = 0; g < kGroups; ++g) {
      RandomShader::Group group = {
          g, {tabulate(size, [&](uint32_t i) { return g * size + i; }), Words(size, 1), Words(size, g)}};
      shader.run(group);
      for (uint32_t i = 0; i < size; ++i)
        expected.push_back(group.values[0][i] + 7 * group.values[1][i] + 31 * group.values[2][i]);
    }
    ASSERT_EQ(run(size, kGroups, "groupshared uint s[N];",
                  "uint a = 1, b = g, copies[2] = {0, 0}; copies[g % 2] = g;" + shader.text +
                      "r += 7 * a + 31 * b;"),
              expected)
        << shader.text;
  }
}

TEST_P(Compute, DoublesAreCorrectlyRoundedEvenWhenDenormal) {
  using Doubles = std::array<double, 8>;
  const std::vector<Doubles> inputs = {
      {1, 3}, {0.1, 1e15 + 0.25}, {5e9, -1e300}, {1e-310, 2}, {-7.9, 0x1p-1074}};
  const Unordered data = makeElements(inputs, sizeof(Doubles));
  dispatch(
      "struct S { double a, b, sum, product, quotient, fused, least, whole; }; RWStructuredBuffer<S> u;"
      "[numthreads(5, 1, 1)] void main(uint i : SV_GroupIndex) { S s = u[i]; s.sum = s.a + s.b;"
      "s.product = s.a * s.b; s.quotient = s.a / s.b; s.fused = fma(s.a, s.b, -s.product);"
      "s.least = s.a > 0 ? min(s.a, s.b) : abs(s.a); s.whole = int(s.a); u[i] = s; }",
      {data});
  std::vector<Doubles> results = contents<Doubles>(data);
  if (onLavapipe()) {
    results.resize(3);
    for (Doubles& each : results) each[5] = 0;
  }
  EXPECT_EQ(results, tabulate(results.size(), [&](uint32_t i) {
              const double a = inputs[i][0], b = inputs[i][1];
              return Doubles{a,
                             b,
                             a + b,
                             a * b,
                             a / b,
                             onLavapipe() ? 0 : std::fma(a, b, -(a * b)),
                             a > 0 ? std::min(a, b) : -a,
                             std::min<double>(std::trunc(a), INT32_MAX)};
            }));
  if (onLavapipe())
    GTEST_SKIP() << "Lavapipe lacks shaderDenormPreserveFloat64, and Vulkan lets it round an fma twice.";
}

}  // namespace
}  // namespace weft::test
