// Sources that go past each limit, or stay just inside it, in a process with little memory and a small stack.
#include <pthread.h>
#include <sys/resource.h>

#include <filesystem>

#include "base/testing/sanitized.h"
#include "hlsl/file_includes.h"
#include "hlsl/preprocess_text.h"
#include "hlsl/test_support.h"

namespace weft::hlsl::test {
namespace {

using testing::HasSubstr;

/// Runs `work` in a child, on a stack of 1 MiB and within 2 GiB of address space, and matches what it
/// returns. A sanitizer needs far more of both.
void expectConfined(std::function<std::string()> work, const std::string& pattern) {
  const auto child = [&] {
#ifdef WEFT_SANITIZED
    constexpr size_t kStackBytes = 16 << 20;
#else
    constexpr size_t kStackBytes = 1 << 20;
    const rlimit space{rlim_t{2} << 30, rlim_t{2} << 30};
    setrlimit(RLIMIT_AS, &space);
#endif
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, kStackBytes);
    const auto run = [](void* function) -> void* {
      std::fputs((*static_cast<decltype(work)*>(function))().c_str(), stderr);
      _exit(0);
    };
    pthread_t thread;
    if (pthread_create(&thread, &attributes, run, &work) == 0) pthread_join(thread, nullptr);
  };
  EXPECT_EXIT(child(), testing::ExitedWithCode(0), pattern);
}

std::string repeated(std::string_view text, size_t count) {
  std::string all;
  for (size_t i = 0; i < count; ++i) all += text;
  return all;
}

/// `pattern` for each {0} from 1 to `count`; {1} is the number before.
std::string numbered(std::string_view pattern, int count) {
  std::string all;
  for (int i = 1; i <= count; ++i) all += fmt::format(fmt::runtime(pattern), i, i - 1);
  return all;
}

std::string nested(std::string_view open, std::string_view middle, std::string_view close, size_t depth) {
  return repeated(open, depth).append(middle) + repeated(close, depth);
}

std::string returning(const std::string& value) { return pixelShader("", "return " + value + ";"); }
std::string running(const std::string& statements) { return pixelShader("", statements + " return a;"); }

/// Runs `body`, which may change x and use `globals`, 2^`levels` times.
std::string doubling(const std::string& globals, const std::string& body, int levels) {
  return pixelShader(globals + "void f0(inout float4 x) {" + body + "}" +
                         numbered("void f{0}(inout float4 x) {{ f{1}(x); f{1}(x); }}", levels),
                     fmt::format("f{}(a); return a;", levels));
}

/// A file's name says what it holds: "3" includes "2", "3x" includes "2x" twice, and "big" is a long comment.
struct Includes : IncludeHandler {
  std::optional<SourceFile> open(const std::string& name, bool, const SourceFile&) override {
    ++openFiles;
    if (name == "big") return SourceFile{name, "//" + std::string(kMaxSourceBytes / 4, '-')};
    const int level = std::stoi(name);
    const bool twice = name.ends_with('x');
    const std::string line = fmt::format("#include \"{}{}\"\n", level - 1, twice ? "x" : "");
    return SourceFile{name, repeated(line, level == 1 ? 0 : twice ? 2 : 1)};
  }
  void close(const SourceFile&) noexcept override { --openFiles; }
  int openFiles = 0;
};

struct Excess {
  const char* name;
  std::string (*source)();
  const char* message = "compiling takes more than [0-9]+ steps";  ///< Null if it compiles.
  const char* target = "ps_5_0";
};

void PrintTo(const Excess& excess, std::ostream* out) { *out << excess.name; }

void expectOutcome(const Excess& excess, uint64_t steps) {
  expectConfined(
      [&] {
        Includes includes;
        const Result result = compile({"test.hlsl", excess.source()},
                                      {.target = excess.target, .includes = &includes, .steps = steps});
        if (includes.openFiles != 0) return std::string("A file is left open.");
        if (!result.succeeded()) return result.messages;
        shader::readLinkableDxbc(bytecodeOf(result));
        return std::string("compiled");
      },
      excess.message
          ? fmt::format(R"(^(test\.hlsl|big|[0-9]+x?)[(,0-9)]*: error X4505: .*{})", excess.message)
          : "^compiled$");
}

constexpr const char* kSyntaxTooDeep = "nest more than 512 deep";
constexpr const char* kCodeTooDeep = "nest more than 1200 deep";

const Excess kPastALimit[] = {
    {"SourceBytes", [] { return std::string(kMaxSourceBytes + 1, ' '); }, "more than 33554432 bytes"},
    {"IncludedBytes", [] { return repeated("#include \"big\"\n", 4); }, "more than 33554432 bytes"},
    {"IncludeDepth", [] { return std::string("#include \"65\""); }, "includes nest more than 64 deep"},
    {"IncludeName", [] { return "#include \"" + std::string(1025, 'n') + '"'; }, "more than 1024 characters"},
    {"LineName", [] { return "#line 1 \"" + std::string(1025, 'n') + '"'; }, "more than 1024 characters"},
    {"Name", [] { return "float " + std::string(1025, 'n') + ";"; }, "more than 1024 characters"},
    {"Namespaces", [] { return repeated("namespace names {", 200); }, "more than 1024 characters"},
    {"NestedStructNames", [] { return numbered("struct Named{0} {{", 200); }, "more than 1024 characters"},
    {"Tokens", [] { return std::string(kMaxTokens + 1, ';'); }, "more than 2097152 tokens"},
    {"MacroTokens",
     [] { return "#define M0 " + repeated("x ", 100) + numbered("\n#define M{0} M{1} M{1}", 40) + "\nM40"; },
     "more than 2097152 tokens"},
    {"MacroBytes",
     [] {
       return "#define M0 " + std::string(100000, 'x') + numbered("\n#define M{0} M{1} M{1}", 40) + "\nM40";
     },
     "macros expand to more than 33554432 bytes"},
    {"Pasting", [] { return "#define J(x) x##x\n#define D(x) J(x)\n" + nested("D(", "x", ")", 40); },
     "macros expand to more than 33554432 bytes"},
    {"Stringizing", [] { return "#define Q(x) #x\n#define S(x) Q(x)\n" + nested("S(", "x", ")", 40); },
     "macros expand to more than 33554432 bytes"},
    {"MacroArguments", [] { return "#define F(x) x\n" + nested("F(", "", ")", 201); },
     "nest more than 200 deep"},
    {"Condition", [] { return "#if " + repeated("1 || 1 && 1 | 1 ^ 1 & 1 == 1 < 1 << 1 + 1 * (", 101); },
     "nest more than 200 deep"},
    {"Brackets", [] { return returning(repeated("a || a && a | a ^ a & a == a < a << a + a * (", 300)); },
     kSyntaxTooDeep},
    {"Arguments", [] { return returning(repeated("abs(", 300)); }, kSyntaxTooDeep},
    {"Signs", [] { return returning(repeated("- ", 600)); }, kSyntaxTooDeep},
    {"Blocks", [] { return running(repeated("{", 300)); }, kSyntaxTooDeep},
    {"Loops", [] { return running(repeated("for (;;) ", 600)); }, kSyntaxTooDeep},
    {"Switches", [] { return running(repeated("switch (1) { case 1: ", 600)); }, kSyntaxTooDeep},
    {"Initialiser", [] { return running("float x = " + repeated("{", 600)); }, kSyntaxTooDeep},
    {"Templates", [] { return repeated("Buffer<", 600); }, kSyntaxTooDeep},
    {"LocalStructs", [] { return running(nested("struct S { void f() {", "", "} };", 200)); },
     kSyntaxTooDeep},
    {"Buffers", [] { return repeated("cbuffer B {", 600); }, kSyntaxTooDeep},
    {"OperatorChain", [] { return returning("a" + repeated(" + a", 1000)); }, "nest more than 1000 deep"},
    {"Dimensions", [] { return "float x" + repeated("[1]", 65) + ";"; }, "types nest more than 64 deep"},
    {"StructDepth", [] { return "struct S0 { float x; };" + numbered("struct S{0} {{ S{1} s; }};", 64); },
     "types nest more than 64 deep"},
    {"Ancestors", [] { return "struct S0 {};" + numbered("struct S{0} : S{1} {{}};", 65); },
     "more than 64 types"},
    {"Array", [] { return running("float v[65536][65536];"); }, "more than 131072"},
    {"Struct", [] { return "struct S0 { float x; };" + numbered("struct S{0} {{ S{1} s, t; }};", 18); },
     "more than 131072"},
    {"Variables", [] { return running("float u[70000], v[70000];"); }, "more than 131072"},
    {"Calls",
     [] {
       return pixelShader("void f0() {}" + numbered("void f{0}() {{ f{1}(); }}", 500), "f500(); return a;");
     },
     kCodeTooDeep},
    {"CallsInLoops",
     [] {
       return pixelShader(
           "void f0(float x) {}" +
               numbered("void f{0}(float x) {{ " + repeated("[loop] while (x) ", 100) + "f{1}(x); }}", 10),
           "f10(a.x); return a;");
     },
     kCodeTooDeep},
    {"CallsInBranches",
     [] {
       return pixelShader(
           "void f0(float x) {}" +
               numbered("void f{0}(float x) {{ " + repeated("if (x) ", 400) + "f{1}(x); }}", 3),
           "f3(a.x); return a;");
     },
     kCodeTooDeep},
    {"CallsInSamples",
     [] {
       return pixelShader(
           "Texture1D t; sampler s; float f0() { return 0; }" +
               numbered("float f{0}() {{ return " + nested("t.Sample(s, ", "f{1}()", ").x", 200) + "; }}", 3),
           "return f3();");
     },
     kCodeTooDeep},
    {"CallsInIntrinsics",
     [] {
       return pixelShader(
           "float f0() { return 0; }" +
               numbered("float f{0}() {{ return " + nested("abs(", "f{1}()", ")", 240) + "; }}", 6),
           "return f6();");
     },
     kCodeTooDeep},
    {"CallsThroughInterfaces",
     [] {
       return pixelShader("interface I0 { void f(); }; I0 i0; class C0 : I0 { void f() {} };" +
                              numbered("interface I{0} {{ void f(); }}; I{0} i{0}; class C{0} : I{0} {{ void "
                                       "f() {{ i{1}.f(); }} }};",
                                       250),
                          "i250.f(); return a;");
     },
     kCodeTooDeep},
    {"JumpsInBlocks",
     [] {
       return pixelShader(
           "void f0(float x) {}" +
               numbered(
                   "void f{0}(float x) {{" +
                       nested("if (x) return; if (x) return; if (x) return; if (x) return; if (x) return; {{",
                              "f{1}(x);", "}}", 110) +
                       "}}",
                   2),
           "f2(a.x); return a;");
     },
     "branches nest more than 1000 deep"},
    {"Instructions", [] { return doubling("", repeated("discard;", 64), 13); },
     "more than 262144 instructions"},
    {"FlowDepth", [] { return running(repeated("[branch] if (++a.x > 0) ", 65) + "a = b;"); },
     "nest more than 64 deep"},
    {"Temporaries",
     [] {
       return running("float4 v[4100];" + numbered("v[{1}] = a *= b;", 4100) +
                      numbered("a *= v[{1}];", 4100));
     },
     "more than 4096 temporary registers"},
    {"IndexedTemporaries", [] { return running("float v[4097]; v[a.x] = b.x; a = v[a.y];"); },
     "more than 4096 temporary registers"},
    {"IndexedConstants",
     [] { return pixelShader("static const int k[] = {" + numbered("{0},", 4097) + "};", "return k[a.x];"); },
     "more than 4096 registers"},
    {"Stride",
     [] { return pixelShader("struct S { float v[513]; }; StructuredBuffer<S> s;", "return s[0].v[0];"); },
     "more than 2048"},
    {"Ranges",
     [] {
       return pixelShader(numbered("Buffer r{0} : register(t{0});", 4097),
                          numbered("a += r{0}[0];", 4097) + "return a;");
     },
     "more than 4096 ranges", "ps_5_1"},
    {"QualifiedName",
     [] { return "namespace " + std::string(900, 'n') + "{ float " + std::string(900, 'm') + "; }"; },
     "more than 1024 characters"},
    {"Distances", [] { return std::string("void main(out float4 d[3] : SV_ClipDistance) {}"); },
     "more than 8 clip and cull distances", "vs_5_0"},
    {"ReflectedParents",
     [] {
       return pixelShader("struct S0 { float x; };" + numbered("struct S{0} : S{1} {{}};", 40) + "S40 s;",
                          "return s.x;");
     },
     "reflection needs more than [0-9]+ bytes"},
    {"ReflectedDepth",
     [] {
       return pixelShader("struct S0 { float x; };" +
                              numbered("struct P{0} {{ S{1} s; }}; struct S{0} : P{0} {{}};", 40) +
                              "S40 s; float y;",
                          "return y;");
     },
     "nest more than 64 deep"},
};

const Excess kInsideTheLimits[] = {
    {"IncludeDepth", [] { return "#include \"64\"\n" + running(""); }, nullptr},
    {"Name", [] { return running("float " + std::string(1024, 'n') + ";"); }, nullptr},
    {"MacroArguments", [] { return "#define F(x) x\n" + returning(nested("F(", "a", ")", 200)); }, nullptr},
    {"Condition", [] { return "#if " + nested("(", "1", ")", 99) + "\n" + running("") + "#endif"; }, nullptr},
    {"Brackets", [] { return returning(nested("abs(", "a", ")", 250)); }, nullptr},
    {"Blocks", [] { return running(nested("{", "", "}", 250)); }, nullptr},
    {"OperatorChain", [] { return returning("a" + repeated(" + a", 999)); }, nullptr},
    {"ConstantDeepInBlocks",
     [] {
       return running(repeated("switch (1) { case 1: ", 500) + "float v[1" + repeated(" + 0", 990) + "];" +
                      repeated("}", 500));
     },
     nullptr},
    {"Dimensions", [] { return running("float x" + repeated("[1]", 64) + ";"); }, nullptr},
    {"Array", [] { return pixelShader("static float v[131072];", "return v[131071];"); }, nullptr},
    {"Calls",
     [] {
       return pixelShader("void f0() {}" + numbered("void f{0}() {{ f{1}(); }}", 390), "f390(); return a;");
     },
     nullptr},
    {"FlattenedBranches",
     [] {
       return pixelShader(
           "void f0(inout float x) { ++x; }" +
               numbered("void f{0}(inout float x) {{ " + repeated("[flatten] if (x) ", 290) + "f{1}(x); }}",
                        2),
           "f2(a.x); return a;");
     },
     nullptr},
    {"FlowDepth", [] { return running(repeated("[branch] if (++a.x > 0) ", 64) + "a = b;"); }, nullptr},
    {"IndexedConstants",
     [] { return pixelShader("static const int k[] = {" + numbered("{0},", 4096) + "};", "return k[a.x];"); },
     nullptr},
    {"FoldedLoops",
     [] {
       return running("int n = 0;" + numbered("for (int i{0} = 0; i{0} < 60; ++i{0})", 6) + "++n; a = n;");
     },
     nullptr},
    // Each call has a loop that looks as if it might unroll.
    {"ManyLoops", [] { return doubling("", "for (int i = 0; i < x.w; ++i) x = sin(x) * x.yzwx + i;", 10); },
     nullptr},
    {"LongCode", [] { return doubling("", "if (x.x > x.y) x = sin(x) * x.yzwx + 1; x = normalize(x);", 11); },
     nullptr},
};

/// Each would take minutes or gigabytes, though it breaks no other limit.
const Excess kTooMuchWork[] = {
    {"IncludeTree", [] { return std::string("#include \"40x\""); }},
    {"OpenQuotes", [] { return repeated("\\\"", 500000); }},
    {"EmptyMacros",
     [] {
       return "#define E\n#define F(x) " + repeated("x ", 50000) + "\nF(" + repeated("E ", 50000) + ")";
     }},
    {"EmptyPastes", [] { return "#define P " + repeated("## ", 100000) + "\n" + repeated("P ", 100000); }},
    {"MacroParameters",
     [] {
       return "#define F(p" + numbered(",p{0}", 100000) + ") " + repeated("x ", 100000) + "\nF(" +
              repeated(",", 100000) + ")";
     }},
    {"Backtracking", [] { return returning(nested("(vector<int, ", "1", ">(1))", 40)); }},
    {"Nodes", [] { return running(repeated("a.x++;", 400000)); }},
    {"Fields", [] { return "struct S {" + numbered("float f{0};", 100000) + "};"; }},
    {"Heirs",
     [] {
       return "struct S {" + numbered("float f{0};", 100) + "};" + numbered("struct T{0} : S {{}};", 100000);
     }},
    {"Overloads", [] { return numbered("void f(float x[{0}]);", 100000); }},
    {"DefaultArguments",
     [] {
       return pixelShader("void f(int x = 0" + numbered(", int x{0} = 0", 50000) + ");",
                          repeated("f();", 50000));
     }},
    {"Lookups", [] { return numbered("namespace n{{", 250) + "void f() {" + repeated("f();", 200000); }},
    {"Conversions", [] { return running("float u[60000]; int v[60000];" + repeated("u = v;", 100000)); }},
    {"Constants",
     [] { return "typedef float T[131072];" + numbered("static const T k{0} = (T){0};", 10000); }},
    {"LoopEffects",
     [] {
       return numbered("static int s{0};", 10000) + "void f() {" + numbered("++s{0};", 10000) +
              "} void g() {" + repeated("for (;;) f();", 10000) + "}";
     }},
    {"EmptyMembers",
     [] {
       return running("struct E {}; struct S { float x; " + numbered("E e{0};", 2000) + "}; S s;" +
                      repeated("s = (S)1;", 100000));
     }},
    {"ObjectsInStructs",
     [] { return pixelShader("struct S { sampler s; };" + numbered("S s{0}[131072];", 1000), "return a;"); }},
    {"Ranges",
     [] {
       return pixelShader(
           "struct S { Buffer b; }; S s[4000];" + numbered("Buffer r{0} : register(t{0});", 100000),
           "[unroll] for (int i = 0; i < 1000; ++i) a += s[i].b[0]; return a;");
     },
     "compiling takes more than", "ps_5_1"},
    {"EmptyCalls", [] { return doubling("", "", 40); }},
    {"FoldedCalls", [] { return doubling("static float4 y = 1;", "y = atan2(y, y + 1);", 40); }},
    {"Arithmetic", [] { return doubling("", "x = atan2(x, x + 1);", 40); }, "more than"},
    {"Doubles", [] { return doubling("static double4 y = 1;", "y = y * 1.5 - y;", 40); }},
    {"Unrolling",
     [] { return running(numbered("[unroll] for (int i{0} = 0; i{0} < 1000; ++i{0})", 4) + ";"); }},
    {"ArrayCopies", [] { return doubling("static float u[60000], v[60000];", "u = v;", 40); }},
    {"BufferReads", [] { return doubling("float4 u[4096];", "x = u[0];", 40); }},
    {"BufferCopies", [] { return doubling("float4 u[4096]; static float4 v[4096];", "v = u;", 40); }},
    {"Tables", [] { return doubling("static int k[4000];", "x = k[x.x]; ++k[3999];", 40); }},
    {"WideBranches", [] { return doubling("static float u[131072];", "if (x.x) x = 0;", 40); }},
    {"WideExits",
     [] {
       return pixelShader("static float u[131072];",
                          "while (a.x) {" + repeated("if (a.y) break;", 20000) + "} return a;");
     }},
    {"WidePhis", [] { return doubling("static float u[60000];", "if (x.x) u = (float[60000])x.y;", 40); }},
    {"Restarts",
     [] { return doubling("Texture2D t[2];", "[loop] for (int i = 0; i < 2; ++i) x += t[i][x.xy];", 14); }},
    {"Flattening",
     [] {
       return pixelShader("void f(inout float4 x) {" + repeated("x = sin(x) * x;", 20000) + "}",
                          repeated("[flatten] if (b.x) ", 500) + "f(a); return a;");
     }},
    {"Hoisting",
     [] {
       return running(repeated("if (b.x) { while (b.y) --b.y;", 150) + repeated("a = ddx(a) * a;", 40000) +
                      repeated("}", 150));
     }},
    {"Allocation",
     [] {
       return running("float4 v[4000];" + numbered("v[{1}] = a *= b;", 4000) +
                      repeated("a = sin(a) * b;", 25000) + numbered("a *= v[{1}];", 4000));
     }},
    {"RootSignature",
     [] {
       return "#define main \"" +
              repeated("StaticSampler(s0, visibility = SHADER_VISIBILITY_MESH),", 200000) + '"';
     },
     "compiling takes more than", "rootsig_1_1"},
};

std::string nameOf(const testing::TestParamInfo<Excess>& each) { return each.param.name; }

struct Limit : testing::TestWithParam<Excess> {};
TEST_P(Limit, Holds) { expectOutcome(GetParam(), kMaxSteps); }
INSTANTIATE_TEST_SUITE_P(Past, Limit, testing::ValuesIn(kPastALimit), nameOf);
INSTANTIATE_TEST_SUITE_P(Inside, Limit, testing::ValuesIn(kInsideTheLimits), nameOf);

struct Work : testing::TestWithParam<Excess> {};
TEST_P(Work, ExhaustsASmallBudget) { expectOutcome(GetParam(), kMaxSteps / 20); }
// For whoever changes what something costs: each should take about a second at most.
TEST_P(Work, DISABLED_ExhaustsTheWholeBudget) { expectOutcome(GetParam(), kMaxSteps); }
INSTANTIATE_TEST_SUITE_P(Endless, Work, testing::ValuesIn(kTooMuchWork), nameOf);

TEST(Limits, TheWholeBudgetFitsInMemory) {
  expectOutcome(*std::ranges::find(kTooMuchWork, std::string_view("WideExits"), &Excess::name), kMaxSteps);
}

TEST(Limits, HoldForPreprocessedText) {
  const std::string source =
      "#line 1 \"" + std::string(1000, 'n') + "\"\n" + repeated("x\n\n\n\n\n\n\n\n\n", 20000);
  EXPECT_THAT(preprocessToText({"test.hlsl", source}, {.steps = kMaxSteps / 20}).messages,
              HasSubstr("more than 50000000 steps"));
}

TEST(Limits, AHugeFileIsNotReadWhole) {
  const std::string path = fmt::format("{}weft_huge_{}.hlsl", testing::TempDir(), getpid());
  std::ofstream(path) << "//";
  std::filesystem::resize_file(path, uintmax_t{3} << 30);
  expectConfined(
      [&] {
        FileIncludes includes;
        return compile({"test.hlsl", "#include \"" + path + '"'}, {.target = "ps_5_0", .includes = &includes})
            .messages;
      },
      "weft_huge_[0-9]+.hlsl: error X4505: .* more than 33554432 bytes");
  std::filesystem::remove(path);
}

TEST(Limits, CutMessagesShort) {
  const Result warned = compile({"test.hlsl", running(repeated("a.x = b;", 2000))}, {.target = "ps_5_0"});
  EXPECT_TRUE(warned.program);
  EXPECT_EQ(std::ranges::count(warned.messages, '\n'), 1001);
  EXPECT_THAT(warned.messages, testing::EndsWith("only the first 1000 warnings are shown\n"));
  EXPECT_EQ(messages("#error " + std::string(5000, 'x')),
            "test.hlsl(1,2): error X1503: #error " + std::string(4089, 'x') + "...\n");
}

}  // namespace
}  // namespace weft::hlsl::test
