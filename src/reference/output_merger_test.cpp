// Tests of depth, stencil and blending on a target of one pixel.
#include "reference/output_merger.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>

#include "pipeline/host_resource.h"

namespace weft::reference {
namespace {

using core::BlendFactor;
using core::Comparison;
using core::Format;
using core::StencilOp;

struct Target {
  Target(Format format, uint32_t bits)
      : resource({core::Dimension::Texture2D, format}, {}), view{&resource, format} {
    std::memcpy(resource.data(), &bits, sizeof bits);
  }
  uint32_t bits() const { return *reinterpret_cast<const uint32_t*>(resource.data()); }

  pipeline::HostResource resource;
  core::TargetView view;
};

TEST(Depth, IsRoundedToTheFormatBeforeTheTest) {
  const Target target(Format::D16Unorm, 100);
  EXPECT_EQ(testDepthStencil(target.view, {}, {}, {99.6F / 65535}), DepthStencilResult::FailedDepth);
  EXPECT_EQ(testDepthStencil(target.view, {}, {}, {99.4F / 65535}), DepthStencilResult::Passed);
  EXPECT_EQ(target.bits(), 99U);
}

TEST(Depth, IsNotWrittenWithoutTheTestOrThroughAReadOnlyView) {
  Target target(Format::D16Unorm, 100);
  testDepthStencil(target.view, {}, {.depthTest = false}, {});
  target.view.readOnlyDepth = true;
  testDepthStencil(target.view, {}, {}, {});
  EXPECT_EQ(target.bits(), 100U);
}

TEST(Stencil, TakesTheOperationOfItsOutcomeAndFaceThroughTheMasks) {
  const core::DepthStencilState state = {
      .stencilTest = true,
      .stencilReadMask = 0x0F,
      .stencilWriteMask = 0x3F,
      .front = {StencilOp::Zero, StencilOp::Invert, StencilOp::Increment, Comparison::Less}};
  const auto after = [&](const DepthStencilInput& input) {
    const Target target(Format::D24UnormS8Uint, 0x85800000);
    testDepthStencil(target.view, {}, state, input);
    return target.bits();
  };
  EXPECT_EQ(after({0, 0x05}), 0x80800000U);
  EXPECT_EQ(after({1, 0xF4}), 0xBA800000U);
  EXPECT_EQ(after({0, 0xF4}), 0x86000000U);
  EXPECT_EQ(after({0, 0x05, false}), 0x85000000U);
}

TEST(Blend, ClampsItsInputsOnlyForNormalisedFormats) {
  const core::TargetBlend state = {
      true,
      {BlendFactor::Constant, BlendFactor::InvSrc1Color, core::BlendOp::Subtract},
      {BlendFactor::Zero, BlendFactor::Zero, core::BlendOp::Max}};
  const BlendInputs inputs = {{4, 0.5F, 0, 3}, {0, 0.5F, 2, 0}, {0.5F, 4, 0, 0}};
  const format::Color destination = {0.25F, 0.5F, 1, 0};
  EXPECT_THAT(blend(state, Format::R8G8B8A8Unorm, inputs, destination),
              testing::ElementsAre(0.25F, 0.25F, 0, 1));
  EXPECT_THAT(blend(state, Format::R32G32B32A32Float, inputs, destination),
              testing::ElementsAre(1.75F, 1.75F, 1, 3));
}

TEST(Blend, WorksInLinearLightOnSrgb) {
  const Target target(Format::R8G8B8A8UnormSrgb, 0x000000FF);
  writeColor(target.view, {}, {true, {BlendFactor::SrcAlpha, BlendFactor::InvSrcAlpha}}, {{0, 1, 0, 0.5F}});
  EXPECT_EQ(target.bits(), 0x8000BCBCU);
}

TEST(WriteMask, KeepsTheStoredBits) {
  const Target target(Format::R8G8B8A8Snorm, 0x80808080);
  writeColor(target.view, {}, {.writeMask = 0b0010}, {{1, 1, 1, 1}});
  EXPECT_EQ(target.bits(), 0x80807F80U);
}

}  // namespace
}  // namespace weft::reference
