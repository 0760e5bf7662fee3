// Compiled sampling against values worked out from the specification.
#include "cpu/texture/sampling.h"

#include <gmock/gmock.h>

#include <cmath>
#include <cstring>

#include "cpu/texture/test_rig.h"
#include "pipeline/host_resource.h"

namespace weft::cpu::texture {
namespace {

using core::AddressMode;
using core::ViewDimension;
using format::Format;
using format::Texel;
using shader::ResourceDimension;
using testing::Each;
using testing::ElementsAre;
using testing::FloatNear;

constexpr uint32_t kWidth = 8;
constexpr core::SamplerDesc kPoint = {
    .minFilter = core::Filter::Point, .magFilter = core::Filter::Point, .mipFilter = core::Filter::Point};
constexpr core::SamplerDesc kAnisotropic = {
    .anisotropic = true, .maxAnisotropy = 16, .address = {AddressMode::Wrap, AddressMode::Wrap}};

class Sampling : public testing::Test {
 protected:
  using Painter = std::function<format::Color(uint32_t x, uint32_t y, uint32_t mip)>;

  void makeTexture(Format format, uint32_t width, uint32_t height, uint32_t mips, const Painter& paint) {
    makeResource({.dimension = core::Dimension::Texture2D,
                  .format = format,
                  .width = width,
                  .height = height,
                  .mipLevels = mips},
                 {.format = format, .mipCount = mips});
    for (uint32_t mip = 0; paint && mip < mips; ++mip) {
      const core::Texels texels = resource_->texels(mip);
      for (uint32_t y = 0; y < format::mipExtent(height, mip); ++y) {
        for (uint32_t x = 0; x < format::mipExtent(width, mip); ++x) {
          format::packTexel(format, format::toTexel(paint(x, y, mip)),
                            texels.data + y * texels.rowPitch + format::rowBytes(format, x));
        }
      }
    }
  }

  /// A view into the words 100, 101 and so on.
  void makeBuffer(const core::ShaderViewDesc& view) {
    constexpr uint32_t kWords = 32;
    makeResource({.width = kWords * sizeof(uint32_t)}, view);
    for (uint32_t i = 0; i < kWords; ++i) reinterpret_cast<uint32_t*>(resource_->data())[i] = 100 + i;
  }

  Texel run(const SampleOp& op, const core::SamplerDesc& sampler, const Lane& lane) {
    static TestRig rig(kWidth);
    return rig.run(op, view_.get(), makeSampler(sampler).get(), std::vector(kWidth, lane)).back();
  }

  format::Color sample(const core::SamplerDesc& sampler, const Lane& lane,
                       SampleKind kind = SampleKind::SampleLevel) {
    return format::toColor(run({.kind = kind}, sampler, lane));
  }

  Texel load(ResourceDimension dimension, uint32_t element) {
    return run({.kind = SampleKind::Load, .dimension = dimension}, {},
               {.coordinates = format::toColor({element})});
  }

  std::unique_ptr<pipeline::HostResource> resource_;
  std::shared_ptr<core::ShaderView> view_;

 private:
  void makeResource(const core::ResourceDesc& desc, const core::ShaderViewDesc& view) {
    resource_ = std::make_unique<pipeline::HostResource>(desc, std::span<const core::ConstTexels>());
    view_ = makeShaderView(*resource_, view);
  }
};

format::Color ownAddress(uint32_t x, uint32_t y, uint32_t mip) {
  return {static_cast<float>(x), static_cast<float>(y), static_cast<float>(mip), 1};
}

TEST_F(Sampling, AQuarterOfTheWayFromRedToBlueKeepsMoreThanEightBits) {
  makeTexture(Format::R8G8B8A8Unorm, 2, 2, 1, [](uint32_t x, uint32_t, uint32_t) {
    return x == 0 ? format::Color{1, 0, 0, 1} : format::Color{0, 0, 1, 1};
  });
  EXPECT_THAT(sample({}, {{0.375F, 0.5F}}), ElementsAre(0.75F, 0, 0.25F, 1));
}

TEST_F(Sampling, CoordinatesRoundToNearestAtEightFractionBits) {
  makeTexture(Format::R32G32B32A32Float, 256, 256, 1, ownAddress);
  EXPECT_THAT(sample(kPoint, {{0.32F, 0.29F}}), ElementsAre(81, 74, 0, 1));
  EXPECT_THAT(sample(kPoint, {{(10 - 0.4F / 256) / 256, (10 - 0.6F / 256) / 256}}), ElementsAre(10, 9, 0, 1));
  EXPECT_THAT(sample({}, {{(10.5F + 0.4F / 256) / 256, (10.5F + 0.6F / 256) / 256}}),
              ElementsAre(10, 10 + 1.0F / 256, 0, 1));
}

TEST_F(Sampling, AddressModesFoldCoordinatesBack) {
  makeTexture(Format::R32G32B32A32Float, 100, 1, 1, ownAddress);
  const auto texelsUnder = [&](AddressMode mode) {
    const core::SamplerDesc sampler = {.address = {mode, mode, mode}, .borderColor = {-7}};
    return std::array{sample(sampler, {{-0.2F, 0.5F}})[0], sample(sampler, {{1.2F, 0.5F}})[0],
                      sample(sampler, {{2.2F, 0.5F}})[0]};
  };
  EXPECT_THAT(texelsUnder(AddressMode::Wrap), ElementsAre(79.5F, 19.5F, 19.5F));
  EXPECT_THAT(texelsUnder(AddressMode::Mirror), ElementsAre(19.5F, 79.5F, 19.5F));
  EXPECT_THAT(texelsUnder(AddressMode::Clamp), ElementsAre(0, 99, 99));
  EXPECT_THAT(texelsUnder(AddressMode::MirrorOnce), ElementsAre(19.5F, 99, 99));
  EXPECT_THAT(texelsUnder(AddressMode::Border), Each(-7));
}

TEST_F(Sampling, BiasComesBeforeTheClampsAndMinLodWins) {
  makeTexture(Format::R32G32B32A32Float, 64, 64, 7, ownAddress);
  const Lane atLevelThree = {.ddx = {8.0F / 64}};
  EXPECT_EQ(sample({.lodBias = 2}, atLevelThree, SampleKind::SampleGrad)[2], 5);
  EXPECT_EQ(sample({.lodBias = 2, .maxLod = 3.25F}, atLevelThree, SampleKind::SampleGrad)[2], 3.25F);
  EXPECT_EQ(sample({.minLod = 4, .maxLod = 1}, atLevelThree, SampleKind::SampleGrad)[2], 4);
}

// §7.18.11
TEST_F(Sampling, ANanLevelOfDetailIsMaxLod) {
  makeTexture(Format::R32G32B32A32Float, 64, 64, 7, ownAddress);
  EXPECT_EQ(sample({.minLod = 1, .maxLod = 4}, {.lod = NAN})[2], 4);
  EXPECT_EQ(sample({}, {.ddx = {NAN}, .ddy = {-NAN}}, SampleKind::SampleGrad)[2], 6);
}

TEST_F(Sampling, AnAnisotropicFootprintThatOverflowsTakesTheLastLevel) {
  makeTexture(Format::R32G32B32A32Float, 64, 64, 7, ownAddress);
  for (const float size : {1e9F, 1e20F, 3e38F, INFINITY})
    EXPECT_EQ(sample(kAnisotropic, {.ddx = {size}, .ddy = {0, size}}, SampleKind::SampleGrad)[2], 6) << size;
}

TEST_F(Sampling, ConstantTexturesComeBackUnchanged) {
  for (const Format format : {Format::R8G8B8A8Unorm, Format::R16G16B16A16Unorm, Format::R32G32B32A32Float}) {
    for (uint32_t code = 0; code < 256; ++code) {
      const float value = static_cast<float>(code) / 255;
      makeTexture(format, 5, 3, 3,
                  [&](uint32_t, uint32_t, uint32_t) { return format::Color{value, value, value, value}; });
      const Lane lane = {
          .coordinates = {value * 1.7F, value * 0.9F}, .ddx = {0.3F}, .ddy = {0.1F, value * 5}};
      ASSERT_THAT(sample({}, lane, SampleKind::SampleGrad), Each(value));
      ASSERT_THAT(sample(kAnisotropic, lane, SampleKind::SampleGrad), Each(value));
    }
  }
}

TEST_F(Sampling, EverySrgbCodeHasTheSameBitsAtEveryWidth) {
  constexpr uint32_t kCodes = 256;
  makeTexture(Format::R8G8B8A8UnormSrgb, kCodes, 1, 1, nullptr);
  std::vector<Lane> lanes;
  for (uint32_t code = 0; code < kCodes; ++code) {
    reinterpret_cast<uint32_t*>(resource_->data())[code] = (code * 0x01010101) ^ 0x0F55FF00;
    lanes.push_back({{(static_cast<float>(code) + 0.5F) / kCodes}});
  }
  const auto atWidth = [&](uint32_t width) {
    return TestRig(width).run({.kind = SampleKind::SampleLevel}, view_.get(), makeSampler({}).get(), lanes);
  };
  const std::vector<Texel> wide = atWidth(16);
  EXPECT_EQ(wide, atWidth(8));
  for (uint32_t code = 0; code < kCodes; ++code)
    EXPECT_NEAR(format::toColor(wide[code])[0], format::srgbToLinear(static_cast<float>(code) / 255), 1e-5F);
}

TEST_F(Sampling, InfinitiesFilterToInfinityAndStayOutAtWeightZero) {
  makeTexture(Format::R16Float, 2, 1, 1,
              [](uint32_t x, uint32_t, uint32_t) { return format::Color{x == 0 ? 1 : INFINITY}; });
  EXPECT_EQ(sample({}, {{0.25F}})[0], 1);
  EXPECT_EQ(sample({}, {{0.5F}})[0], INFINITY);
  EXPECT_EQ(sample({}, {{0.75F}})[0], INFINITY);
}

TEST_F(Sampling, AnisotropyAveragesAlongTheFootprintAndStaysSharpAcrossIt) {
  makeTexture(Format::R8G8B8A8Unorm, 64, 64, 7, [](uint32_t x, uint32_t y, uint32_t mip) {
    return mip == 0 ? format::Color{static_cast<float>(x % 2), static_cast<float>(y % 2)}
                    : format::Color{0.5F, 0.5F, 1};
  });
  const Lane lane = {.coordinates = {21.5F / 64, 30.5F / 64}, .ddx = {1.0F / 64}, .ddy = {0, 16.0F / 64}};
  EXPECT_THAT(sample(kAnisotropic, lane, SampleKind::SampleGrad),
              ElementsAre(1, FloatNear(0.5F, 1e-3F), 0, 0));
  EXPECT_EQ(sample({}, lane, SampleKind::SampleGrad)[2], 1);
}

TEST_F(Sampling, TheDecodedCopyFollowsTheCompressedResource) {
  makeTexture(Format::BC1Unorm, 4, 4, 1, nullptr);
  EXPECT_THAT(sample({}, {}), ElementsAre(0, 0, 0, 1));
  const uint8_t red[8] = {0x00, 0xF8};
  std::memcpy(resource_->data(), red, sizeof red);
  resource_->markChanged();
  EXPECT_THAT(sample({}, {}), ElementsAre(1, 0, 0, 1));
}

TEST_F(Sampling, EmptySlotsAndViewsOfAnotherShapeReadZero) {
  EXPECT_THAT(sample({}, {}), Each(0));
  makeTexture(Format::R32Float, 1, 1, 1, ownAddress);
  EXPECT_THAT(run({.dimension = ResourceDimension::TextureCube}, {}, {}), Each(0));
}

TEST_F(Sampling, TypedBuffersEndAtTheirView) {
  makeBuffer({.dimension = ViewDimension::TypedBuffer,
              .format = Format::R32G32Uint,
              .byteOffset = 8,
              .elementCount = 2});
  EXPECT_THAT(load(ResourceDimension::Buffer, 1), ElementsAre(104, 105, 0, 1));
  EXPECT_THAT(load(ResourceDimension::Buffer, 2), ElementsAre(0, 0, 0, 1));
  EXPECT_THAT(load(ResourceDimension::Buffer, 1U << 29), ElementsAre(0, 0, 0, 1));
  EXPECT_EQ(run({.kind = SampleKind::Dimensions, .dimension = ResourceDimension::Buffer}, {}, {})[0], 2U);
}

}  // namespace
}  // namespace weft::cpu::texture
