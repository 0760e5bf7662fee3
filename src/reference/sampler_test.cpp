// Tests of sampling and loading, with values worked out from the specification.
#include "reference/sampler.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>
#include <numeric>
#include <random>

#include "pipeline/host_resource.h"

namespace weft::reference {
namespace {

using core::AddressMode;
using core::Filter;
using core::Format;
using core::ViewDimension;
using testing::ElementsAre;

constexpr core::SamplerDesc kPoint = {Filter::Point, Filter::Point, Filter::Point};
constexpr core::SamplerDesc kLinear = {};

/// An R32_FLOAT texture whose texels are a function of their address.
struct Texture {
  Texture(ViewDimension dimension, core::Extent extent, uint32_t mips, uint32_t slices,
          const std::function<float(const TexelAddress&)>& value)
      : resource(
            {dimension == ViewDimension::Texture3D ? core::Dimension::Texture3D : core::Dimension::Texture2D,
             Format::R32Float, extent.width, extent.height, extent.depth, slices, mips},
            {}),
        desc{.dimension = dimension, .format = Format::R32Float, .mipCount = mips, .sliceCount = slices} {
    for (uint32_t i = 0; i < mips * slices; ++i) {
      const core::Extent size = core::mipExtent(resource.desc(), i % mips);
      const core::Texels texels = resource.texels(i);
      for (uint32_t row = 0; row < size.height * size.depth; ++row) {
        for (uint32_t x = 0; x < size.width; ++x) {
          const float texel = value({i % mips, i / mips, {x, row % size.height, row / size.height}});
          std::memcpy(texels.data + row * texels.rowPitch + x * sizeof texel, &texel, sizeof texel);
        }
      }
    }
  }

  const core::ShaderView* view() { return &currentView.emplace(resource, desc); }
  float red(const core::SamplerDesc& sampler, const SampleRequest& request) {
    return asFloat(sample(view(), sampler, request)[0]);
  }

  pipeline::HostResource resource;
  core::ShaderViewDesc desc;
  std::optional<core::ShaderView> currentView;
};

/// Texel (x, y) holds x + 1000 y.
Texture numbered(uint32_t width, uint32_t height) {
  return {ViewDimension::Texture2D, {width, height, 1}, 1, 1, [](const TexelAddress& at) {
            return at.position[0] + 1000.0F * at.position[1];
          }};
}

/// 64 by 64, and each texel holds its level.
Texture levels() {
  return {ViewDimension::Texture2D, {64, 64, 1}, 7, 1, [](const TexelAddress& at) {
            return static_cast<float>(at.level);
          }};
}

SampleRequest reaching(float texelsInU, float texelsInV) {
  return {.coordinate = {0.5F, 0.5F}, .gradients = Gradients{{texelsInU / 64, 0}, {0, texelsInV / 64}}};
}

TEST(Sampler, PointFilterReadsTheTexelUnderTheCoordinate) {
  EXPECT_EQ(numbered(256, 256).red(kPoint, {{0.32F, 0.29F}}), 74081);
  EXPECT_EQ(numbered(8, 8).red(kPoint, {.coordinate = {0.5F, 0.5F}, .offset = {-2, 1}}), 5002);
}

TEST(Sampler, LinearWeightsRoundToEightBits) {
  Texture texture = numbered(2, 1);
  EXPECT_EQ(texture.red(kLinear, {{0.375F, 0.5F}}), 0.25F);
  EXPECT_EQ(texture.red(kLinear, {{0.25F + 0.3F / 2, 0.5F}}), 77.0F / 256);
}

TEST(Sampler, AddressModesFoldTheCoordinate) {
  Texture texture = numbered(7, 1);
  const auto read = [&](AddressMode mode) {
    core::SamplerDesc sampler = kPoint;
    sampler.address[0] = mode;
    sampler.borderColor = {-9};
    return std::array{texture.red(sampler, {{-0.2F}}), texture.red(sampler, {{1.2F}}),
                      texture.red(sampler, {{2.2F}})};
  };
  EXPECT_THAT(read(AddressMode::Wrap), ElementsAre(5, 1, 1));
  EXPECT_THAT(read(AddressMode::Mirror), ElementsAre(1, 5, 1));
  EXPECT_THAT(read(AddressMode::Clamp), ElementsAre(0, 6, 6));
  EXPECT_THAT(read(AddressMode::MirrorOnce), ElementsAre(1, 6, 6));
  EXPECT_THAT(read(AddressMode::Border), ElementsAre(-9, -9, -9));
}

TEST(Sampler, BorderIsClampedToTheFormatAndLacksItsMissingChannels) {
  pipeline::HostResource resource({core::Dimension::Texture2D, Format::R8G8Snorm}, {});
  const core::ShaderView view(resource, {.format = Format::R8G8Snorm});
  const core::SamplerDesc sampler = {
      .address = {AddressMode::Border, AddressMode::Border, AddressMode::Border},
      .borderColor = {-3, 0.5F, 7, 0}};
  EXPECT_THAT(format::toColor(sample(&view, sampler, {{0, 0.5F}})), ElementsAre(-0.5F, 0.25F, 0, 1));
}

TEST(Sampler, TheBorderOfAFullFloatMayBeInfinite) {
  pipeline::HostResource resource({core::Dimension::Texture2D, Format::R32Float}, {});
  const core::ShaderView view(resource, {.format = Format::R32Float});
  const core::SamplerDesc sampler = {.address = {AddressMode::Border, AddressMode::Border},
                                     .borderColor = {INFINITY}};
  EXPECT_EQ(format::toColor(sample(&view, sampler, {{-5, 0.5F}}))[0], INFINITY);
}

TEST(Sampler, AnyCoordinateOrGradientGivesAValueOfTheTexture) {
  const std::array wild = {NAN, INFINITY, -INFINITY, 3e38F, -3e38F, 0.0F, -1e-40F, 0.7F};
  std::mt19937 random(1);
  const auto pick = [&] { return wild[random() % wild.size()]; };
  for (const ViewDimension dimension : {ViewDimension::Texture2DArray, ViewDimension::TextureCubeArray}) {
    Texture texture(dimension, {5, 5, 1}, 3, 12, [](const TexelAddress&) { return 0.3F; });
    for (int i = 0; i < 2000; ++i) {
      core::SamplerDesc sampler = {.anisotropic = i % 2 == 0, .maxAnisotropy = 16, .borderColor = {0.3F}};
      sampler.address.fill(static_cast<AddressMode>(1 + i % 5));
      const Gradients gradients = {{pick(), pick(), pick()}, {pick(), pick(), pick()}};
      ASSERT_EQ(texture.red(sampler, {{pick(), pick(), pick(), pick()}, {}, gradients, pick()}), 0.3F) << i;
    }
  }
}

TEST(Sampler, LevelComesFromTheLongerGradientThenBiasThenClamps) {
  Texture texture = levels();
  EXPECT_EQ(texture.red(kLinear, reaching(2, 8)), 3);
  EXPECT_EQ(texture.red({.lodBias = 2}, reaching(8, 8)), 5);
  EXPECT_EQ(texture.red({.lodBias = 2, .maxLod = 4.25F}, reaching(8, 8)), 4.25F);
  EXPECT_EQ(texture.red({.minLod = 2, .maxLod = 1}, reaching(8, 8)), 2);
  EXPECT_EQ(texture.red({.minLod = 1, .maxLod = 4}, {.lod = NAN}), 4);
  EXPECT_EQ(texture.red(kPoint, {.lod = 1.5F}), 2);
  EXPECT_THAT(format::toColor(queryLod(texture.view(), kLinear, reaching(0.25F, 0))),
              ElementsAre(0, -2, 0, 0));
}

TEST(Sampler, MagnificationIsDecidedAfterClamping) {
  Texture texture = numbered(2, 1);
  core::SamplerDesc sampler = {.minFilter = Filter::Point};
  EXPECT_EQ(texture.red(sampler, {.coordinate = {0.375F}, .lod = 1}), 0);
  sampler.maxLod = 0;
  EXPECT_EQ(texture.red(sampler, {.coordinate = {0.375F}, .lod = 1}), 0.25F);
}

TEST(Sampler, ResourceClampCountsFromTheResourceAndSamplerClampFromTheView) {
  Texture texture = levels();
  texture.desc.firstMip = 2;
  texture.desc.mipCount = 3;
  EXPECT_EQ(texture.red({.minLod = 1}, {}), 3);
  EXPECT_EQ(texture.red(kLinear, {.lod = 9}), 4);
  texture.desc.minLod = 3.5F;
  EXPECT_EQ(texture.red(kLinear, {}), 3.5F);
  EXPECT_EQ(asFloat(load(texture.view(), {0, 0, 0, 0})[0]), 0);
  EXPECT_EQ(asFloat(load(texture.view(), {0, 0, 0, 1})[0]), 3);
  texture.desc.minLod = 4.1F;
  EXPECT_THAT(format::toColor(sample(texture.view(), kLinear, {})), ElementsAre(0, 0, 0, 1));
}

TEST(Sampler, AnisotropicFilterSpendsProbesToKeepTheMinorAxisSharp) {
  Texture texture = levels();
  const auto choose = [&](uint32_t limit, const SampleRequest& request) {
    const LevelOfDetail lod =
        chooseLevelOfDetail(*texture.view(), {.anisotropic = true, .maxAnisotropy = limit}, request);
    return std::pair(lod.clamped, lod.probes);
  };
  EXPECT_EQ(choose(16, reaching(2, 16)), std::pair(1.0F, 8U));
  EXPECT_EQ(choose(2, reaching(2, 16)), std::pair(3.0F, 2U));
  EXPECT_EQ(choose(16, reaching(0.25F, 2)), std::pair(0.0F, 2U));

  std::vector<uint32_t> rows;
  const core::SamplerDesc sampler = {.anisotropic = true, .maxAnisotropy = 16};
  SampleRequest request = reaching(1, 4);
  request.coordinate[0] = 0.5F / 64;
  const core::ShaderView& view = *texture.view();
  for (const Tap& tap : chooseTaps(view, sampler, request, chooseLevelOfDetail(view, sampler, request))) {
    rows.push_back(tap.address.position[1]);
  }
  EXPECT_THAT(rows, ElementsAre(30, 31, 32, 33));
}

TEST(Sampler, ComparesEachTapBeforeFiltering) {
  const core::SamplerDesc sampler = {.reduction = core::Reduction::Comparison,
                                     .comparison = core::Comparison::Less};
  EXPECT_EQ(numbered(2, 1).red(sampler, {.coordinate = {0.375F}, .reference = 0.9F}), 0.25F);
}

TEST(Sampler, ComparisonRoundsTheReferenceToTheFormat) {
  pipeline::HostResource resource({core::Dimension::Texture2D, Format::R16Unorm}, {});
  const core::ShaderView view(resource, {.format = Format::R16Unorm});
  EXPECT_EQ(asFloat(sample(&view, {.comparison = core::Comparison::Equal}, {.reference = 0.4F / 65535})[0]),
            1);
  EXPECT_EQ(asFloat(sample(&view, {.comparison = core::Comparison::Equal}, {.reference = 0.6F / 65535})[0]),
            0);
}

TEST(Sampler, ReductionsIgnoreTapsWithNoWeight) {
  Texture texture = numbered(2, 2);
  EXPECT_EQ(texture.red({.reduction = core::Reduction::Maximum}, {{0.3F, 0.25F}}), 1);
  EXPECT_EQ(texture.red({.reduction = core::Reduction::Minimum}, {{0.75F, 0.7F}}), 1);
}

TEST(Sampler, VolumesFilterInDepthAndArraysRoundToEven) {
  Texture volume(ViewDimension::Texture3D, {2, 2, 2}, 1, 1,
                 [](const TexelAddress& at) { return at.position[2] * 8.0F; });
  EXPECT_EQ(volume.red(kLinear, {{0.5F, 0.5F, 0.375F}}), 2);
  Texture array(ViewDimension::Texture2DArray, {1, 1, 1}, 1, 4,
                [](const TexelAddress& at) { return at.slice * 1.0F; });
  EXPECT_EQ(array.red(kLinear, {{0, 0, 2.5F}}), 2);
  EXPECT_EQ(array.red(kLinear, {{0, 0, 9}}), 3);
}

TEST(Cube, EdgesBlendTwoFacesAndCornersThree) {
  Texture cube(ViewDimension::TextureCube, {2, 2, 1}, 1, 6,
               [](const TexelAddress& at) { return at.slice * 3.0F; });
  EXPECT_EQ(cube.red(kPoint, {{0, -1, 0}}), 9);
  EXPECT_EQ(cube.red(kPoint, {{1, 1, -1}}), 15);
  EXPECT_EQ(cube.red(kLinear, {{1, 1, 0}}), 3);
  EXPECT_EQ(cube.red(kLinear, {{1, 1, 1}}), 6);
}

TEST(Cube, FilteringIsContinuousAcrossEveryEdge) {
  std::mt19937 random(2);
  Texture cube(ViewDimension::TextureCube, {4, 4, 1}, 1, 6,
               [&](const TexelAddress&) { return random() % 256 / 256.0F; });
  for (int i = 0; i < 500; ++i) {
    const uint32_t free = random() % 3;
    SampleRequest request;
    for (float& axis : request.coordinate) axis = random() % 2 == 0 ? 1 : -1;
    request.coordinate[free] = random() % 65 / 32.0F - 1;
    SampleRequest other = request;
    request.coordinate[(free + 1) % 3] *= 1.00001F;
    other.coordinate[(free + 2) % 3] *= 1.00001F;
    ASSERT_NEAR(cube.red(kLinear, request), cube.red(kLinear, other), 1e-6) << i;
  }
}

TEST(Cube, MovingAlongTheDirectionChangesNothing) {
  EXPECT_THAT(cubeDerivative({-2, 1, 0.5F}, {-4, 2, 1}), ElementsAre(0, 0, 0));
  EXPECT_THAT(cubeDerivative({0, 0, 2}, {1, 1, 0}), ElementsAre(0.25F, -0.25F, 0));
}

TEST(Gather, ReturnsFourTapsCounterClockwiseFromTheLowerLeft) {
  Texture texture = numbered(4, 4);
  EXPECT_THAT(format::toColor(gather(texture.view(), kPoint, {{0.375F, 0.375F}}, 0)),
              ElementsAre(2001, 2002, 1002, 1001));
  EXPECT_THAT(format::toColor(gather(texture.view(), kPoint, {}, 3)), testing::Each(1));
}

TEST(Load, OutOfBoundsKeepsTheDefaultsAndAnEmptySlotDoesNot) {
  Texture texture = numbered(4, 4);
  EXPECT_THAT(format::toColor(load(texture.view(), {3, 2, 9, 0})), ElementsAre(2003, 0, 0, 1));
  EXPECT_THAT(format::toColor(load(texture.view(), {0, 2, 0, 0}, {-1, 0, 0})), ElementsAre(0, 0, 0, 1));
  EXPECT_THAT(load(nullptr, {}), testing::Each(0));
  texture.desc.swizzle = {core::Swizzle::One, core::Swizzle::Zero, core::Swizzle::R, core::Swizzle::G};
  EXPECT_THAT(format::toColor(load(texture.view(), {3, 2, 0, 0})), ElementsAre(1, 0, 2003, 0));
}

TEST(Load, BuffersEndWithTheirView) {
  pipeline::HostResource buffer({.width = 64}, {});
  std::iota(reinterpret_cast<uint32_t*>(buffer.data()), reinterpret_cast<uint32_t*>(buffer.data() + 64), 100);
  const core::ShaderView raw(buffer,
                             {.dimension = ViewDimension::RawBuffer, .byteOffset = 16, .elementCount = 4});
  EXPECT_THAT(loadRaw(&raw, 8), ElementsAre(106, 107, 0, 0));
  EXPECT_EQ(bufferInfo(&raw), 16U);
  const core::ShaderView structured(
      buffer, {.dimension = ViewDimension::StructuredBuffer, .elementCount = 2, .structureStride = 20});
  EXPECT_THAT(loadStructured(&structured, 1, 4), ElementsAre(106, 107, 108, 109));
  EXPECT_THAT(loadStructured(&structured, 2, 0), testing::Each(0));
  const core::ShaderView typed(
      buffer, {.dimension = ViewDimension::TypedBuffer, .format = Format::R32G32Uint, .elementCount = 2});
  EXPECT_THAT(load(&typed, {1}), ElementsAre(102, 103, 0, 1));
  EXPECT_THAT(load(&typed, {2}), ElementsAre(0, 0, 0, 1));
}

TEST(ResourceInfo, InvertsOnlySizesAndAlwaysCountsLevels) {
  Texture texture(ViewDimension::Texture2DArray, {8, 4, 1}, 2, 3, [](const TexelAddress&) { return 0.0F; });
  const TextureShape shape = shapeOf(ViewDimension::Texture2DArray);
  EXPECT_THAT(format::toColor(resourceInfo(texture.view(), shape, 1, shader::InfoType::RcpFloat)),
              ElementsAre(0.25F, 0.5F, 3, 2));
  EXPECT_THAT(resourceInfo(texture.view(), shape, 2, shader::InfoType::Uint), ElementsAre(0, 0, 0, 2));
}

}  // namespace
}  // namespace weft::reference
