// Control flow and indexing: chosen cases, and seeded random programs against the interpreter.
#include <gmock/gmock.h>

#include <random>

#include "cpu/shader/test_rig.h"

namespace weft::cpu::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// Writes integer programs that always end. Their values are small, so that both sides of each test are taken
/// and indices fall both in and out of range.
class ProgramWriter {
 public:
  explicit ProgramWriter(uint32_t seed) : random_(seed), varyingPercent_(10 + 30 * (seed % 3)) {}

  std::string write() {
    std::string text = sequence(2 + below(5), {});
    text +=
        "mov o4, r0; mov o5, r1; mov o6, r2; iadd r0, x0[0], x0[1]; imad r0, r0, l(7), x0[2]; xor o7.xyz, "
        "r0, "
        "x0[3]; ret;";
    // Loops take their counters from their depth, so subroutines start deeper than any call.
    for (uint32_t label = 0; label < kSubroutines; ++label) {
      text += fmt::format("label l{}; {} ret;", label,
                          sequence(3, {.depth = kMaxDepth - 1, .inSubroutine = true}));
    }
    return text;
  }

 private:
  static constexpr uint32_t kMaxDepth = 4;
  static constexpr uint32_t kSubroutines = 2;

  struct Place {
    uint32_t depth = 0;
    bool inSubroutine = false;
    bool canBreak = false;
    bool canContinue = false;
  };

  uint32_t below(uint32_t limit) { return random_() % limit; }
  const char* pick(std::initializer_list<const char*> options) {
    return options.begin()[below(options.size())];
  }
  char component() { return "xyzw"[below(4)]; }
  std::string temp() { return fmt::format("r{}", below(3)); }
  std::string index() {
    return fmt::format("[{}.{} + {}]", below(4) == 0 ? "v0" : temp(), component(), below(2));
  }

  std::string reg() {
    if (below(100) < varyingPercent_ && below(2) == 0) {
      return below(3) == 0   ? "x0" + (below(2) ? index() : "[1]")
             : below(6) == 0 ? "v" + index()
                             : fmt::format("v{}", below(4));
    }
    if (below(3) != 0) return below(5) == 0 ? fmt::format("r{}", 8 + below(kMaxDepth)) : temp();
    return below(3) == 0 ? pick({"cb0", "icb"}) + index() : fmt::format("cb0[{}]", below(4));
  }

  std::string source() {
    if (below(6) == 0) return fmt::format("l({})", below(5));
    return reg() + "." + std::string{component(), component(), component(), component()};
  }

  /// Temporaries soon all vary, so uniform branches need sources of their own.
  std::string selector() {
    switch (below(4)) {
      case 0: return fmt::format("cb0[{}].{}", below(4), component());
      case 1: return fmt::format("v{}.{}", below(4), component());
      case 2: return fmt::format("r{}.w", 8 + below(2));
      default: return reg() + "." + component();
    }
  }
  std::string condition() { return pick({"_z ", "_nz "}) + selector(); }

  std::string assignment() {
    std::string target = temp();
    if (below(4) == 0) target = fmt::format("o{}", below(4));
    if (below(8) == 0) target = "x0" + (below(2) ? index() : fmt::format("[{}]", below(4)));
    if (below(100) == 0) target = "o" + index();
    target += pick({"", ".x", ".y", ".zw", ".xz"});
    if (below(6) == 0) return fmt::format("movc {}, {}, {}, {};", target, source(), source(), source());
    return fmt::format("{} {}, {}, {};", pick({"iadd", "iadd", "xor", "and", "ult", "umin"}), target,
                       source(), source());
  }

  /// The counter is in x, and w holds its second bit.
  std::string loop(Place place) {
    const std::string counter = fmt::format("r{}", 7 + place.depth);
    place.canBreak = place.canContinue = true;
    const std::string limit = below(3) != 0 ? "l(3)" : selector();
    return fmt::format(
        "mov {0}, l(0); loop; iadd {0}.x, {0}.x, l(1); and {0}.w, {0}.x, l(2); and {0}.y, {1}, l(3);"
        "ult {0}.z, {0}.y, {0}.x; breakc_nz {0}.z; {2} endloop;",
        counter, limit, sequence(1 + below(5), place));
  }

  std::string choice(Place place) {
    place.canBreak = true;
    std::string text = "switch " + selector() + ";";
    const uint32_t defaultAt = below(5);
    for (uint32_t n = 0, count = below(5); n < count; ++n) {
      text += n == defaultAt ? "default;" : fmt::format("case l({});", n);
      if (below(4) != 0) text += sequence(below(3), place) + pick({"break;", "break;", ""});
    }
    return text + "endswitch;";
  }

  std::string exit(const Place& place) {
    const char* name = place.canContinue && below(3) == 0 ? "continue"
                       : place.canBreak && below(5) != 0  ? "break"
                                                          : "ret";
    if (name == std::string_view("ret") && !place.inSubroutine && below(3) != 0) return assignment();
    return place.depth > 0 && below(3) == 0 ? fmt::format("{};", name)
                                            : fmt::format("{}c{};", name, condition());
  }

  std::string statement(Place place) {
    const uint32_t kind = below(20);
    if (kind < 3 || (place.canBreak && below(4) == 0)) return exit(place);
    if (kind == 3 && below(5) == 0) return fmt::format("ieq r3.x, {}, l(3); discard_nz r3.x;", selector());
    if (kind == 4 && !place.inSubroutine && place.depth < kMaxDepth) {
      return fmt::format("{} l{};", below(2) ? "call" : "callc" + condition() + ",", below(kSubroutines));
    }
    if (kind < 11 || ++place.depth > kMaxDepth || ++constructs_ > 14) return assignment();
    if (kind < 14) return loop(place);
    if (kind < 15) return choice(place);
    const std::string otherwise = below(2) ? "else;" + sequence(below(3), place) : "";
    return fmt::format("if{}; {} {} endif;", condition(), sequence(below(8) == 0 ? 8 : below(4), place),
                       otherwise);
  }

  std::string sequence(uint32_t count, const Place& place) {
    std::string text;
    for (uint32_t n = 0; n < count; ++n) {
      text += statement(place);
      // o7.w is a hash of the path that the lane took.
      if (below(2) == 0)
        text += fmt::format("imad r4.x, r4.x, l(31), l({}); mov o7.w, r4.x;", 1 + below(1000));
    }
    return text;
  }

  std::mt19937 random_;
  uint32_t varyingPercent_;
  uint32_t constructs_ = 0;
};

Scene smallNumbers(std::mt19937& random) {
  const auto value = [&] { return random() % 3 == 0 ? 0 : static_cast<uint32_t>(random() % 5); };
  Scene scene;
  for (uint32_t n = 0; n < 4 * kInputs; ++n) {
    scene.constants[n / 4][n % 4] = value();
    // Lanes that all agree make the code skip the other side of a branch.
    const bool agreeing = random() % 3 == 0;
    for (Invocation& lane : scene.lanes) lane.inputs[n / 4][n % 4] = value();
    for (Invocation& lane : scene.lanes) {
      if (agreeing) lane.inputs[n / 4][n % 4] = scene.lanes[0].inputs[n / 4][n % 4];
    }
  }
  return scene;
}

TEST(ShaderFlow, RandomProgramsAgreeWithTheInterpreter) {
  constexpr uint32_t kPrograms = 150;
  const auto equal = [](uint32_t a, uint32_t e, uint32_t) { return a == e; };
  // --gtest_random_seed with --gtest_shuffle tries other programs.
  const uint32_t first =
      GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() * kPrograms : 0;
  for (uint32_t seed = first; seed < first + kPrograms; ++seed) {
    const shader::Program program = assemble(ProgramWriter(seed).write());
    CompiledShader compiled(program, kWidths[seed / 3 % 3]);
    std::mt19937 random(seed);
    for (int trial = 0; trial < 20; ++trial) {
      ASSERT_TRUE(agree(program, compiled, smallNumbers(random), equal)) << "seed " << seed;
    }
  }
}

Scene numberedLanes() {
  Scene scene;
  for (uint32_t lane = 0; lane < kLanes; ++lane)
    scene.lanes[lane].inputs[0] = {lane, bitsOf(static_cast<float>(lane * lane))};
  scene.constants = {Words{5, 1}, {10}, {20}, {30}};
  return scene;
}

TEST(ShaderFlow, EachLaneLeavesALoopInItsOwnTime) {
  const auto program = assemble(
      "loop; uge r1.x, r0.x, v0.x; breakc_nz r1.x; iadd r0.x, r0.x, l(1); iadd r0.y, r0.y, r0.x; endloop; "
      "mov o0, r0; ret");
  for (const uint32_t width : kWidths) {
    const auto lanes = CompiledShader(program, width).run(numberedLanes());
    for (uint32_t n = 0; n < kLanes; ++n) EXPECT_EQ(lanes[n].outputs[0], (Words{n, n * (n + 1) / 2}));
  }
}

TEST(ShaderFlow, AUniformBreakDoesNotTakeLanesThatContinued) {
  const auto program = assemble(
      "loop; iadd r0.x, r0.x, l(1); ult r1.x, r0.x, v0.x; continuec_nz r1.x; break; endloop;"
      "mov o0, r0; ret");
  const auto lanes = CompiledShader(program, 8).run(numberedLanes());
  for (uint32_t n = 1; n < kLanes; ++n) EXPECT_EQ(lanes[n].outputs[0][0], n);
}

TEST(ShaderFlow, WhatDependsOnlyOnConstantsStaysScalar) {
  // r1.x first varies and is then reused, and lanes take different ways inside the loop.
  CompiledShader compiled(
      assemble("mov r1.x, v0.x; mov o1, r1; mov r1.x, l(1); loop; uge r1.y, r1.x, cb0[0].x;"
               "breakc_nz r1.y; iadd r0.x, r0.x, cb0[r1.x].x; iadd r1.x, r1.x, l(1);"
               "continuec_z v0.x; iadd r0.y, r0.y, l(1); endloop; mov o0, r0; ret"),
      8);
  const auto lanes = compiled.run(numberedLanes());
  EXPECT_EQ(lanes[0].outputs[0], (Words{60, 0}));
  EXPECT_EQ(lanes[1].outputs[0], (Words{60, 4}));
  EXPECT_TRUE(compiled.firstOutputIsScalar);
  EXPECT_FALSE(compiled.timedOut);
}

TEST(ShaderFlow, DiscardedPixelsStillFeedDerivatives) {
  const auto program =
      assemble("and r0.x, v0.x, l(1); discard_nz r0.x; add r0.y, v0.y, v0.y; deriv_rtx_fine o0.x, r0.y; ret");
  const auto lanes = CompiledShader(program, 8).run(numberedLanes());
  for (uint32_t n = 0; n < kLanes; n += 2) {
    EXPECT_FALSE(lanes[n].discarded);
    EXPECT_TRUE(lanes[n + 1].discarded);
    EXPECT_EQ(lanes[n].outputs[0][0], bitsOf(static_cast<float>(2 * (2 * n + 1))));
  }
}

TEST(ShaderFlow, IndicesOutOfRangeReadZeroAndWriteNothing) {
  const auto program = assemble(
      "iadd r0.x, v0.x, l(-2); mov x0[r0.x], l(9); mov o0.x, x0[r0.x].x; mov o0.y, cb0[r0.x].x;"
      "mov o0.z, icb[r0.x].x; mov o0.w, cb0[4000].x; ret");
  const auto lanes = CompiledShader(program, 16).run(numberedLanes());
  EXPECT_EQ(lanes[3].outputs[0], (Words{9, 10, 5, 0}));
  EXPECT_EQ(lanes[5].outputs[0], (Words{9, 30, 0, 0}));
  for (const uint32_t n : {0, 1, 6, 7, 15}) EXPECT_EQ(lanes[n].outputs[0], Words{});
}

TEST(ShaderFlow, DepthAndCoverageAreKeptByLanesThatReturnEarly) {
  auto program = assemble(
      "mov oDepth, l(0.5); mov oMask, vCoverage.x; retc_z v0.x; mov oDepth, v0.y; mov oMask, l(0); ret");
  program.inputs.push_back({shader::RegisterType::InputCoverageMask, 0, 1});
  program.outputs.push_back({shader::RegisterType::OutputDepth, 0, 1});
  program.outputs.push_back({shader::RegisterType::OutputCoverageMask, 0, 1});
  Scene scene = numberedLanes();
  for (Invocation& lane : scene.lanes) lane.inputCoverage = 1;
  const auto lanes = CompiledShader(program, 4).run(scene);
  EXPECT_EQ(std::pair(lanes[0].outputDepth, lanes[0].outputCoverage), std::pair(bitsOf(0.5F), 1U));
  EXPECT_EQ(std::pair(lanes[2].outputDepth, lanes[2].outputCoverage), std::pair(bitsOf(4), 0U));
}

TEST(ShaderFlow, AnEndlessLoopTimesOut) {
  for (const char* text :
       {"loop; endloop; ret", "loop; breakc_nz v0.x; endloop; ret", "if_z v0.x; loop; endloop; endif; ret"}) {
    CompiledShader compiled(assemble(text), 16);
    compiled.watchdog.timeout.limit = std::chrono::milliseconds(1);
    compiled.run(numberedLanes());
    EXPECT_TRUE(compiled.timedOut) << text;
  }
}

TEST(ShaderFlow, WhatIsNotImplementedIsNamed) {
  const auto refuses = [](const shader::Program& program, const char* feature) {
    EXPECT_THAT([&] { checkSupported(program); }, ThrowsMessage<Error>(HasSubstr(feature)));
  };
  shader::Program program = assemble("ret");
  program.unorderedViews.emplace_back().rasterizerOrdered = true;
  refuses(program, "rasterizer-ordered views");

  // 2^12 copies of four sines and cosines, from 60 instructions.
  std::string doubling;
  for (int label = 0; label < 12; ++label)
    doubling += fmt::format("call l{0}; call l{0}; ret; label l{0};", label);
  refuses(assemble(doubling + "sincos r0, r1, r0; ret"), "more than 1048576 operations");

  // Each exit carries every register that the loop writes.
  std::string exits = "loop;";
  for (int i = 0; i < 300; ++i) exits += fmt::format("mov r{}, v0; breakc_z v1.x;", i);
  program = assemble(exits + "endloop; ret");
  program.tempCount = 300;
  refuses(program, "more than 1048576 operations");

  // Each phase has a place of its own on the stack.
  program = {};
  program.hullPhases.assign(2, {{.indexableTemps = {{0, 4096}}}});
  refuses(program, "more than 5120 indexable temporaries");
}

TEST(ShaderFlow, LongCodeThatIsCutIntoBlocksKeepsItsValues) {
  std::string sums;
  for (int i = 0; i < 400; ++i) sums += "iadd r0, r0, v0;";
  const shader::Program program = assemble("if_nz v0.x;" + sums + "endif; mov o0, r0; ret");
  const Scene scene = numberedLanes();
  const std::vector<Invocation> lanes = CompiledShader(program, 8).run(scene);
  for (uint32_t lane = 0; lane < kLanes; ++lane)
    EXPECT_EQ(lanes[lane].outputs[0][0], 400 * scene.lanes[lane].inputs[0][0]);
}

}  // namespace
}  // namespace weft::cpu::test
