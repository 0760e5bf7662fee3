// Tests of instructions and flow control, on programs built by hand.
#include "reference/interpreter.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/error.h"
#include "reference/arithmetic.h"

namespace weft::reference {
namespace {

using shader::Instruction;
using shader::Operand;
using shader::RegisterType;
using testing::ElementsAre;
using enum shader::Opcode;

const Operand kInput = Operand::make(RegisterType::Input, {0}).selected(0);
const Operand kOutput = Operand::make(RegisterType::Output, {0}).masked(1);
const Operand kCounter = Operand::make(RegisterType::Temp, {0}).scalar();
const Operand kTest = Operand::make(RegisterType::Temp, {1}).scalar();
const Operand kSum = Operand::make(RegisterType::Temp, {2}).scalar();

Operand integer(uint32_t value) { return Operand::immediate(value); }
Operand real(float value) { return Operand::immediate(asBits(value)); }
Instruction when(shader::Opcode opcode, const Operand& test) {
  return {.opcode = opcode, .src = {test}, .testNonZero = true};
}
Instruction addToSum(uint32_t value) { return {IAdd, {kSum}, {kSum, integer(value)}}; }

shader::Program pixelShader(std::vector<Instruction> instructions) {
  shader::Program program;
  program.stage = shader::Stage::Pixel;
  program.tempCount = 3;
  program.indexableTemps = {{.reg = 5, .count = 2}};
  program.constantBuffers.resize(1);
  program.instructions = std::move(instructions);
  program.instructions.push_back({Ret});
  return program;
}

std::array<Invocation, kQuadLanes> runQuad(std::vector<Instruction> instructions, const Register& inputs,
                                           const ShaderBindings& bindings = {}) {
  std::array<Invocation, kQuadLanes> lanes;
  for (uint32_t lane = 0; lane < kQuadLanes; ++lane) lanes[lane].inputs[0][0] = inputs[lane];
  const shader::Program program = pixelShader(std::move(instructions));
  Interpreter(program).run(bindings, lanes);
  return lanes;
}

/// Each lane's kSum.
Register sums(std::vector<Instruction> instructions, const Register& inputs = {},
              const ShaderBindings& bindings = {}) {
  const auto lanes = runQuad(std::move(instructions), inputs, bindings);
  return {lanes[0].temps[2][0], lanes[1].temps[2][0], lanes[2].temps[2][0], lanes[3].temps[2][0]};
}

float floatResult(shader::Opcode opcode, std::vector<Operand> sources, bool saturate = false) {
  return asFloat(sums({{opcode, {kSum}, std::move(sources), saturate}})[0]);
}

std::pair<uint32_t, uint32_t> both(shader::Opcode opcode, const Register& sources) {
  const ComponentResult result = computeComponent(opcode, sources);
  return {result.first, result.second};
}

TEST(Arithmetic, FlushesDenormalsButMovesKeepThem) {
  EXPECT_EQ(floatResult(Mul, {real(1e-40F), real(1e30F)}), 0);
  EXPECT_EQ(asBits(floatResult(Mul, {real(-1e-20F), real(1e-20F)})), asBits(-0.0F));
  EXPECT_EQ(floatResult(Mov, {real(1e-40F)}), 1e-40F);
}

TEST(Arithmetic, MadAndDotProductsAreFused) {
  // (1 + e)(1 - e) - 1 is -e * e, which a rounded product loses.
  const float e = 0x1p-16F;
  EXPECT_EQ(floatResult(Mad, {real(1 + e), real(1 - e), real(-1)}), -e * e);
  EXPECT_EQ(floatResult(Dp2, {Operand::immediate(format::toTexel({1, 1 + e, 9, 9})),
                              Operand::immediate(format::toTexel({-1, 1 - e, 9, 9}))}),
            -e * e);
}

TEST(Arithmetic, NanLosesInMinMaxSaturationAndConversion) {
  EXPECT_EQ(floatResult(Min, {real(2), real(NAN)}), 2);
  EXPECT_EQ(floatResult(Max, {real(NAN), real(2)}), 2);
  EXPECT_EQ(floatResult(Mov, {real(NAN)}, true), 0);
  EXPECT_EQ(both(FtoI, {asBits(NAN)}).first, 0U);
  EXPECT_EQ(both(Ne, {asBits(NAN), asBits(NAN)}).first, ~0U);
}

TEST(Arithmetic, ResultsStayInTheirRanges) {
  EXPECT_LT(floatResult(Frc, {real(-1e-20F)}), 1);
  EXPECT_TRUE(std::isnan(floatResult(Frc, {real(INFINITY)})));
  EXPECT_EQ(floatResult(RoundNe, {real(2.5F)}), 2);
  EXPECT_EQ(both(FtoI, {asBits(3e9F)}).first, 0x7FFFFFFFU);
  EXPECT_EQ(both(FtoU, {asBits(-1.5F)}).first, 0U);
}

TEST(Arithmetic, NegationFollowsTheOperandsType) {
  Operand negated = integer(asBits(2));
  negated.negate = true;
  EXPECT_EQ(floatResult(Add, {negated, real(0)}), -2);
  EXPECT_EQ(sums({{IAdd, {kSum}, {negated, integer(asBits(2) + 1)}}})[0], 1U);
}

TEST(Arithmetic, WideResultsFillBothDestinations) {
  EXPECT_EQ(both(IMul, {~0U, 2}), std::pair(~0U, ~1U));
  EXPECT_EQ(both(UMul, {~0U, 2}), std::pair(1U, ~1U));
  EXPECT_EQ(both(UDiv, {7, 2}), std::pair(3U, 1U));
  EXPECT_EQ(both(UDiv, {7, 0}), std::pair(~0U, ~0U));
  EXPECT_EQ(both(UAddC, {~0U, 2}), std::pair(1U, 1U));
  EXPECT_EQ(both(USubB, {1, 2}), std::pair(~0U, 1U));
  EXPECT_EQ(both(SwapC, {1, 5, 6}), std::pair(6U, 5U));
}

TEST(Arithmetic, BitInstructionsCountAsTheSpecificationDoes) {
  EXPECT_EQ(both(FirstBitHi, {0x10000000}).first, 3U);
  EXPECT_EQ(both(FirstBitSHi, {0xEFFFFFFF}).first, 3U);
  EXPECT_EQ(both(FirstBitLo, {0}).first, ~0U);
  EXPECT_EQ(both(IShl, {1, 33}).first, 2U);
  EXPECT_EQ(both(IBfe, {4, 4, 0xE0}).first, ~1U);
  EXPECT_EQ(both(UBfe, {8, 28, 0xE0000000}).first, 0xEU);
  EXPECT_EQ(both(Bfi, {4, 8, 0xAB, 0x1234}).first, 0x1B34U);
  EXPECT_EQ(both(BfRev, {6}).first, 0x60000000U);
  EXPECT_EQ(both(Msad, {0x00050A00, 0x7707017F, 100}).first, 111U);
}

TEST(Interpreter, ComputesEveryPlainInstructionInTheTable) {
  constexpr uint16_t kOtherKinds = shader::kFlow | shader::kGeometryOnly | shader::kReadsResource |
                                   shader::kMultisample | shader::kUnordered | shader::kDouble;
  for (const shader::OpcodeInfo& info : shader::allOpcodes()) {
    if ((info.traits & kOtherKinds) != 0) continue;
    EXPECT_NO_THROW(sums({{info.opcode, std::vector(info.destinations.size(), kSum),
                           std::vector(info.sources.size(), kInput)}}))
        << info.name;
  }
}

TEST(Interpreter, FineDerivativesUseTheirOwnRowOrColumnAndMayOverwriteTheirSource) {
  const auto derive = [](shader::Opcode opcode) {
    return format::toColor(
        sums({{Mov, {kSum}, {kInput}}, {opcode, {kSum}, {kSum}}}, format::toTexel({1, 2, 10, 50})));
  };
  EXPECT_THAT(derive(DerivRtxFine), ElementsAre(1, 1, 40, 40));
  EXPECT_THAT(derive(DerivRtyFine), ElementsAre(9, 48, 9, 48));
  EXPECT_THAT(derive(DerivRtyCoarse), testing::Each(9));
}

TEST(Interpreter, LanesLeaveALoopAtTheirOwnTime) {
  // Adds the odd numbers up to the input, and then 100.
  const std::vector<Instruction> code = {{Loop},
                                         {UGe, {kTest}, {kCounter, kInput}},
                                         when(BreakC, kTest),
                                         {IAdd, {kCounter}, {kCounter, integer(1)}},
                                         {And, {kTest}, {kCounter, integer(1)}},
                                         {ContinueC, {}, {kTest}},
                                         {IAdd, {kSum}, {kSum, kCounter}},
                                         {EndLoop},
                                         addToSum(100)};
  EXPECT_THAT(sums(code, {0, 1, 4, 5}), ElementsAre(100, 101, 104, 109));
}

TEST(Interpreter, SwitchFindsItsDefaultAnywhereAndBreaksOnlyItself) {
  const std::vector<Instruction> code = {{Loop},
                                         {Switch, {}, {kInput}},
                                         {Case, {}, {integer(1)}},
                                         {Default},
                                         addToSum(1),
                                         {Break},
                                         {Case, {}, {integer(2)}},
                                         when(ContinueC, kSum),
                                         addToSum(2),
                                         {Break},
                                         {Case, {}, {integer(3)}},
                                         {Ret},
                                         {EndSwitch},
                                         addToSum(10),
                                         {Break},
                                         {EndLoop}};
  EXPECT_THAT(sums(code, {1, 2, 3, 9}), ElementsAre(11, 12, 0, 11));
}

TEST(Interpreter, ReturningEarlyResumesTheCaller) {
  const Operand label = Operand::make(RegisterType::Label, {7});
  const std::vector<Instruction> code = {{.opcode = CallC, .src = {kInput, label}, .testNonZero = true},
                                         addToSum(100),
                                         {Ret},
                                         {Label, {}, {label}},
                                         {And, {kTest}, {kInput, integer(1)}},
                                         when(If, kTest),
                                         addToSum(1),
                                         {Ret},
                                         {Else},
                                         addToSum(2),
                                         {EndIf},
                                         addToSum(10)};
  EXPECT_THAT(sums(code, {0, 1, 2, 3}), ElementsAre(100, 101, 112, 101));
}

TEST(Interpreter, DiscardedPixelsStillFeedDerivatives) {
  const auto lanes = runQuad({when(Discard, kInput), {Mov, {kSum}, {kInput}}, {DerivRtx, {kOutput}, {kSum}}},
                             format::toTexel({0, 3, 0, 0}));
  EXPECT_FALSE(lanes[0].discarded);
  EXPECT_TRUE(lanes[1].discarded);
  EXPECT_EQ(asFloat(lanes[0].outputs[0][0]), 3);
}

TEST(Interpreter, AnEndlessLoopEndsWithItsPixelsOrWithAnError) {
  EXPECT_TRUE(runQuad({{Loop}, {Discard, {}, {kInput}}, {EndLoop}}, {})[3].discarded);
  limitRuns({std::chrono::milliseconds(1)});
  EXPECT_THROW(sums({{Loop}, {EndLoop}}), Error);
  limitRuns({});
}

TEST(Interpreter, IndicesOutOfRangeReadZeroAndWriteNothing) {
  const Operand element = Operand::make(RegisterType::IndexableTemp, {5, {0, kInput}}).scalar();
  EXPECT_THAT(sums({{Mov, {element}, {integer(7)}}, {Mov, {kSum}, {element}}}, {0, 1, 2, ~0U}),
              ElementsAre(7, 7, 0, 0));

  const std::array<Register, 2> constants = {{{1, 2, 3, 4}, {5, 6, 7, 8}}};
  const Operand constant = Operand::make(RegisterType::ConstantBuffer, {0, {1, kInput}}).selected(2);
  EXPECT_THAT(
      sums({{Mov, {kSum}, {constant}}}, {~0U, 0, 1, 1U << 28}, {{std::as_bytes(std::span(constants))}}),
      ElementsAre(3, 7, 0, 0));
}

TEST(Interpreter, DoublesLieInPairsOfWordsAndNarrowResultsFillTheMaskInOrder) {
  const Operand doubles = Operand::make(RegisterType::Temp, {1});
  const Operand output = Operand::make(RegisterType::Output, {1});
  Operand negated = doubles.swizzled({2, 3, 0, 1});
  negated.negate = true;
  const auto lanes = runQuad({{ItoD, {doubles.masked(0xF)}, {Operand::immediate({16777217, 3, 0, 0})}},
                              {DMul, {doubles.masked(0xC)}, {doubles.swizzled(), negated}},
                              {DtoI, {output.masked(0b1010)}, {doubles.swizzled()}}},
                             {});
  EXPECT_THAT(lanes[0].outputs[1], ElementsAre(0, 16777217, 0, static_cast<uint32_t>(-3 * 16777217)));
}

TEST(Interpreter, NamesWhatItLacks) {
  shader::Program program = pixelShader({});
  program.outputs = {{.type = RegisterType::OutputStencilRef}};
  EXPECT_THAT([&] { Interpreter(program, program); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("SV_StencilRef")));
}

}  // namespace
}  // namespace weft::reference
