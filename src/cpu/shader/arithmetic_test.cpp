// Every arithmetic instruction against the interpreter, and against values from the specification.
#include <cmath>
#include <random>

#include "cpu/jit/target.h"
#include "cpu/shader/test_rig.h"

namespace weft::cpu::test {
namespace {

using shader::Opcode;
using shader::OpcodeInfo;

uint32_t awkwardValue(std::mt19937& random) {
  constexpr float kFloats[] = {0,      1,       0.5F,     1.5F,    2.5F,    1e-40F,  0x1p-126F,
                               1e-10F, 0x1p31F, 0x1p32F,  0x1p23F, 65504.F, 65520.F, 0x1p-24F,
                               3e-5F,  3e38F,   INFINITY, NAN,     3e9F,    127.5F};
  switch (random() % 5) {
    case 0: return random();
    case 1: return random() % 70 - 35;
    case 2: return bitsOf(static_cast<float>(random() % 20000) / 1000 - 10);
    default: return bitsOf(kFloats[random() % std::size(kFloats)]) ^ (random() % 2) << 31;
  }
}

/// The instruction on vectors, on scalars, on a mixture with modifiers, and on immediates.
std::string exercise(const OpcodeInfo& row, std::mt19937& random) {
  std::string text;
  for (uint32_t form = 0; form < 4; ++form) {
    text +=
        fmt::format("{}{} o{}", row.name, form == 2 && row.destinations[0] == 'f' ? "_sat" : "", 2 * form);
    if (row.destinations.size() == 2) text += fmt::format(", o{}.xzw", 2 * form + 1);
    for (size_t n = 0; n < row.sources.size(); ++n) {
      const char kind = row.sources[n];
      if (form == 0) text += fmt::format(", v{}", n);
      if (form == 1) text += fmt::format(", cb0[{}]", n);
      if (form == 2 && n == 1) text += kind == 'u' ? ", cb0[0].wwyx" : ", -cb0[0].wwyx";
      if (form == 2 && n != 1)
        text += fmt::format(fmt::runtime(kind == 'f' || kind == 'x' ? ", -|v{}|" : ", v{}"), n);
      if (form == 3 && n == random() % 2) {
        text += fmt::format(", v{}", n);
      } else if (form == 3) {
        text += ", l(";
        for (const char* end : {",", ",", ",", ")"}) text += fmt::format("{}{}", awkwardValue(random), end);
      }
    }
    text += ";";
  }
  return text + "ret";
}

bool sameResult(const OpcodeInfo& row, uint32_t actual, uint32_t expected, uint32_t reg) {
  if (actual == expected) return true;
  if (row.opcode == Opcode::F32toF16) {
    const auto isNan = [](uint32_t half) { return half <= 0xFFFF && (half & 0x7FFF) > 0x7C00; };
    return isNan(actual) && isNan(expected);
  }
  if (row.destinations[0] != 'f') return false;
  const double a = std::bit_cast<float>(actual);
  const double e = std::bit_cast<float>(expected);
  if (std::isnan(a) || std::isnan(e)) return std::isnan(a) && std::isnan(e);
  // LLVM removes arithmetic with an identity, such as x * 1, and with it the flushing of a denormal x.
  constexpr uint32_t kWithImmediates = 6;
  if (reg == kWithImmediates && e == 0 && std::abs(a) < 0x1p-126) return true;
  switch (row.opcode) {
    // Either zero may win, and a denormal need not be flushed (§22.10.11).
    case Opcode::Min:
    case Opcode::Max: return std::abs(a) < 0x1p-126 && std::abs(e) < 0x1p-126;
    case Opcode::Exp: return std::abs(a - e) <= 0x1p-21 * e;
    case Opcode::Rsq: return std::abs(a - e) <= 0x1p-21 * std::abs(e);
    case Opcode::Log: return std::abs(a - e) <= 0x1p-21 * std::max(1.0, std::abs(e));
    default: return false;
  }
}

bool isArithmetic(const OpcodeInfo& row) {
  return !row.destinations.empty() && (row.traits & ~shader::kPixelOnly) == 0;
}

TEST(ShaderArithmetic, EveryInstructionAgreesWithTheInterpreter) {
  std::mt19937 random(1);
  for (const OpcodeInfo& row : shader::allOpcodes()) {
    // A sine is unspecified for most of these inputs, and the interpreter always fuses a multiply and an add.
    const bool fuses = row.opcode == Opcode::Mad || row.name.starts_with("dp");
    if (!isArithmetic(row) || row.opcode == Opcode::SinCos || (fuses && !jit::target().fma)) continue;
    for (const uint32_t width : kWidths) {
      const shader::Program program = assemble(exercise(row, random));
      CompiledShader compiled(program, width);
      testing::AssertionResult result = testing::AssertionSuccess();
      for (int trial = 0; trial < 40 && result; ++trial) {
        Scene scene;
        for (uint32_t n = 0; n < 4 * kInputs; ++n) {
          scene.constants[n / 4][n % 4] = awkwardValue(random);
          for (Invocation& lane : scene.lanes) lane.inputs[n / 4][n % 4] = awkwardValue(random);
        }
        result = agree(program, compiled, scene,
                       [&](uint32_t a, uint32_t e, uint32_t reg) { return sameResult(row, a, e, reg); });
      }
      EXPECT_TRUE(result) << "width " << width;
    }
  }
}

uint64_t awkwardDouble(std::mt19937& random) {
  constexpr double kDoubles[] = {0,      1,     0.5,    1.5,    1e-310, 0x1p-1074, 0x1p-1022,
                                 1e-160, 1e300, 0x1p31, 0x1p32, 3e9,    INFINITY,  NAN};
  const double value = random() % 3 == 0 ? static_cast<double>(random() % 20000) / 1000
                                         : kDoubles[random() % std::size(kDoubles)];
  return std::bit_cast<uint64_t>(random() % 2 == 0 ? value : -value);
}

/// On vectors, on scalars, and with modifiers and half a mask.
std::string exerciseDoubles(const OpcodeInfo& row) {
  const bool makesDoubles = row.destinations[0] == 'd';
  const bool saturates = makesDoubles && row.sources.back() == 'd';
  std::string text;
  for (uint32_t form = 0; form < 3; ++form) {
    const char* mask = makesDoubles ? (form == 2 ? "zw" : "xyzw") : (form == 2 ? "z" : "yw");
    text += fmt::format("{}{} o{}.{}", row.name, form == 2 && saturates ? "_sat" : "", form, mask);
    for (size_t n = 0; n < row.sources.size(); ++n) {
      const char* source = form == 1                            ? ", cb0[{}]"
                           : form == 2 && row.sources[n] == 'd' ? ", -|v{}.zwxy|"
                                                                : ", v{}";
      text += fmt::format(fmt::runtime(source), n);
    }
    text += ";";
  }
  return text + "ret";
}

TEST(ShaderArithmetic, EveryDoubleInstructionAgreesWithTheInterpreter) {
  std::mt19937 random(1);
  const auto fill = [&](Words& words) {
    words = std::bit_cast<Words>(std::array{awkwardDouble(random), awkwardDouble(random)});
  };
  uint32_t turn = 0;
  for (const OpcodeInfo& row : shader::allOpcodes()) {
    if (!row.has(shader::kDouble)) continue;
    // Any NaN will do, and either zero.
    const auto same = [&](uint32_t a, uint32_t e, uint32_t) {
      constexpr uint32_t kMagnitude = 0x7FFFFFFF, kQuietNan = 0x7FF80000;
      const bool isReal = row.destinations[0] == 'd' || row.destinations[0] == 'f';
      const bool picksAZero = row.opcode == Opcode::DMin || row.opcode == Opcode::DMax;
      return a == e || (isReal && (a & kMagnitude) >= kQuietNan && (e & kMagnitude) >= kQuietNan) ||
             (row.opcode == Opcode::DtoF && std::isnan(std::bit_cast<float>(a)) &&
              std::isnan(std::bit_cast<float>(e))) ||
             (picksAZero && ((a | e) & kMagnitude) == 0);
    };
    const shader::Program program = assemble(exerciseDoubles(row));
    CompiledShader compiled(program, kWidths[turn++ % std::size(kWidths)]);
    testing::AssertionResult result = testing::AssertionSuccess();
    for (int trial = 0; trial < 40 && result; ++trial) {
      Scene scene;
      for (uint32_t n = 0; n < kInputs; ++n) {
        fill(scene.constants[n]);
        for (Invocation& lane : scene.lanes) fill(lane.inputs[n]);
      }
      result = agree(program, compiled, scene, same);
    }
    EXPECT_TRUE(result);
  }
}

/// o0 after the text, with v0 and v1 as given.
Words evaluate(const std::string& text, Words v0, Words v1 = {}) {
  Scene scene;
  scene.lanes[0].inputs = {v0, v1};
  return CompiledShader(assemble(text + "; ret"), 8).run(scene)[0].outputs[0];
}

Words floats(float x, float y, float z, float w) { return {bitsOf(x), bitsOf(y), bitsOf(z), bitsOf(w)}; }

TEST(ShaderArithmetic, ConversionsClampAndTurnNanIntoZero) {
  EXPECT_EQ(evaluate("ftoi o0, v0", floats(NAN, 3e9F, -3e9F, -1.9F)),
            (Words{0, 0x7FFFFFFF, 0x80000000, ~0U}));
  EXPECT_EQ(evaluate("ftou o0, v0", floats(NAN, 3e9F, -1, 5e9F)), (Words{0, 3000000000, 0, ~0U}));
  EXPECT_EQ(evaluate("f32tof16 o0, v0", floats(1, 1e6F, -INFINITY, 0x1p-24F)),
            (Words{0x3C00, 0x7BFF, 0xFC00, 1}));
  EXPECT_EQ(evaluate("mov_sat o0, v0", floats(NAN, -1, 2, 0.25F)), floats(0, 0, 1, 0.25F));
}

// §3.1.3 and §3.1.4
TEST(ShaderArithmetic, DoublesKeepDenormalsWhileFloatsAroundThemDoNot) {
  EXPECT_EQ(
      evaluate("add r0.z, v1.x, v1.x; dadd r0.xy, v0, v0; add r0.w, v1.y, v1.y; mov o0, r0", {3, 0}, {5, 7}),
      (Words{6, 0, 0, 0}));
}

TEST(ShaderArithmetic, MinAndMaxIgnoreNan) {
  EXPECT_EQ(evaluate("min o0, v0, v1", floats(NAN, 2, 3, 4), floats(1, NAN, 5, -4)), floats(1, 2, 3, -4));
  EXPECT_EQ(evaluate("max o0, l(2.0), v0", floats(NAN, 1, 3, INFINITY)), floats(2, 2, 3, INFINITY));
}

TEST(ShaderArithmetic, DivisionByZeroGivesAllOnes) {
  EXPECT_EQ(evaluate("udiv o0.xy, o0.zw, v0, v1", {7, 7, 7, 7}, {0, 2, 0, 2}), (Words{~0U, 3, ~0U, 1}));
}

TEST(ShaderArithmetic, SinCosWritesTheSineFirst) {
  const Words result = evaluate("sincos o0.x, o0.y, v0", floats(1, 1, 0, 0));
  EXPECT_NEAR(std::bit_cast<float>(result[0]), std::sin(1.0), 1e-6);
  EXPECT_NEAR(std::bit_cast<float>(result[1]), std::cos(1.0), 1e-6);
}

TEST(ShaderArithmetic, SourcesAreReadBeforeDestinationsAreWritten) {
  EXPECT_EQ(evaluate("mov r0, v0; mov r0, r0.wzyx; mov o0, r0", {1, 2, 3, 4}), (Words{4, 3, 2, 1}));
  EXPECT_EQ(evaluate("mov r0, v0; swapc r0.x, x0[r0.x].x, l(1), r0.y, r0.z; mov o0, x0[1]", {1, 2, 3, 4}),
            (Words{2, 0, 0, 0}));
}

}  // namespace
}  // namespace weft::cpu::test
