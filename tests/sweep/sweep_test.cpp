// That the sweep's bounds are what the specification's arithmetic gives, and that they catch wrong samplers.
#include <gmock/gmock.h>

#include <sstream>

#include "sweep/bounds.h"
#include "sweep/report.h"
#include "sweep/sampler_device.h"

namespace weft::test::sweep {
namespace {

using testing::HasSubstr;

/// Samples two floats, 0 and 1, side by side.
Range allowedAt(float u, D3D11_FILTER filter) {
  const Case test{.format = &texelFormat("R32_FLOAT"),
                  .shape = Shape::Line,
                  .sampler = sampling(filter),
                  .size = {2, 1, 1}};
  const Subresource image{.texels = {test.format->convert({0, 0, 0, 1}), test.format->convert({1, 0, 0, 1})}};
  return allowedResult(test, {{image}, {{.at = {u}}}}, 0)[0];
}

TEST(Bounds, AWeightIsWithinSixTenthsOfAFixedPointStep) {
  const Range range = allowedAt(0.4F, D3D11_FILTER_MIN_MAG_MIP_LINEAR);
  EXPECT_NEAR(range.low, 0.3 - 0.6 / 256, 1e-6);
  EXPECT_NEAR(range.high, 0.3 + 0.6 / 256, 1e-6);
}

TEST(Bounds, APointSampleHasAChoiceOnlyJustBesideAnEdge) {
  EXPECT_EQ(allowedAt(0.498F, D3D11_FILTER_MIN_MAG_MIP_POINT).high, 0);
  EXPECT_EQ(allowedAt(0.499F, D3D11_FILTER_MIN_MAG_MIP_POINT).width(), 1);
  EXPECT_EQ(allowedAt(0.5F, D3D11_FILTER_MIN_MAG_MIP_POINT).low, 1);
}

TEST(Bounds, AMaximumLeavesOutTapsWithoutWeight) {
  EXPECT_EQ(allowedAt(0.25F, D3D11_FILTER_MAXIMUM_MIN_MAG_MIP_LINEAR).high, 0);
  EXPECT_EQ(allowedAt(0.26F, D3D11_FILTER_MAXIMUM_MIN_MAG_MIP_LINEAR).low, 1);
}

TEST(Bounds, AnInterpolatedBc4TexelMayBeOffByThreeHundredthsOfTheEndpointsDistance) {
  const uint8_t block[8] = {255, 0, 2};
  const Range range = texelFormat("BC4_UNORM").decode(block, 0, 0)[0];
  EXPECT_DOUBLE_EQ(range.high, 6.0 / 7 + 0.03 + 1.0 / 65535);
  EXPECT_EQ(texelFormat("BC4_UNORM").decode(block, 1, 0)[0].low, 1);
}

struct Mistake {
  const char* group;
  void (*make)(Case&, Input&);
  int place = 0;  ///< Of the case in its group.
};

TEST(Bounds, SmallMistakesFallOutside) {
  const Mistake mistakes[] = {
      {"linear", [](Case& test, Input& input) { input.at[0] += 0.05F / test.size[0]; }},
      {"trilinear", [](Case&, Input& input) { input.scalar += 0.05F; }},
      {"lod-aligned", [](Case& test, Input&) { test.sampler.MipLODBias = 0.01F; }},
      {"lod-anisotropic", [](Case& test, Input&) { test.sampler.MaxAnisotropy = 2; }},
      {"border", [](Case& test, Input&) { test.sampler.BorderColor[0] += 0.01F; }},
      {"offsets", [](Case& test, Input&) { test.offset = Offset::None; }},
      {"comparison-ties",
       [](Case& test, Input&) { test.sampler.ComparisonFunc = D3D11_COMPARISON_LESS_EQUAL; }, 1},
      {"minimum", [](Case& test, Input&) { test.sampler.Filter = D3D11_FILTER_MIN_MAG_MIP_LINEAR; }},
  };
  SamplerDevice device(Adapter::Reference);
  const std::vector<Case> cases = planCases();
  for (const Mistake& mistake : mistakes) {
    const Case& test = std::ranges::find(cases, std::string_view(mistake.group), &Case::group)[mistake.place];
    const Operands operands = makeOperands(test, {});
    Case wrongTest = test;
    Operands wrongOperands = operands;
    for (Input& input : wrongOperands.inputs) mistake.make(wrongTest = test, input);
    const Results right = device.run(test, operands);
    const Verdict verdict = judgeResults(test, operands, device.run(wrongTest, wrongOperands), right, right);
    EXPECT_EQ(verdict.tally.judge.count, 0) << mistake.group;
    EXPECT_GT(verdict.tally.cpu.count, kSamples / 20) << mistake.group;
    EXPECT_THAT(verdict.worstSamples, HasSubstr("OUTSIDE"));
  }
}

TEST(Plan, HasEveryFormatThatTheCpuAdapterLoads) {
  const Renderer renderer(Adapter::Cpu);
  for (uint32_t number = 1; number <= DXGI_FORMAT_B4G4R4A4_UNORM; ++number) {
    UINT support = 0;
    renderer.device->CheckFormatSupport(static_cast<DXGI_FORMAT>(number), &support);
    const bool listed = std::ranges::any_of(
        texelFormats(), [&](const TexelFormat& each) { return each.view.format == number; });
    EXPECT_EQ(listed, (support & D3D11_FORMAT_SUPPORT_SHADER_LOAD) != 0) << number;
  }
}

TEST(Recording, ComesBackWholeOrNotAtAll) {
  Recording recording{"card", {std::nullopt, Answer()}};
  recording.answers[1]->results[3][2] = 7;
  std::stringstream stream;
  write(stream, recording);
  const std::string bytes = stream.str();
  const Recording back = readRecording(stream, 2);
  EXPECT_EQ(back.judge, "card");
  EXPECT_FALSE(back.answers[0]);
  EXPECT_EQ(back.answers[1]->results[3][2], 7);
  std::istringstream other(bytes);
  EXPECT_THROW(readRecording(other, 3), std::runtime_error);
  std::istringstream cut(bytes.substr(0, bytes.size() - 1));
  EXPECT_THROW(readRecording(cut, 2), std::runtime_error);
}

}  // namespace
}  // namespace weft::test::sweep
