// The choice of Vulkan formats, on made-up GPUs.
#include "vulkan/formats.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "format/unordered.h"

namespace weft::vulkan {
namespace {

using enum Format;
using format::Capability;
using testing::ElementsAre;
using testing::UnorderedElementsAre;

constexpr VkFormatFeatureFlags2 kEverything = ~VkFormatFeatureFlags2{0};

FormatTable fullGpu() {
  return FormatTable([](VkFormat) { return FormatTable::Features{kEverything, kEverything}; });
}

/// It has no 24-bit depth, and only samples the packed 16-bit formats.
FormatTable sparingGpu() {
  return FormatTable([](VkFormat format) {
    if (format == VK_FORMAT_D24_UNORM_S8_UINT) return FormatTable::Features{};
    const bool packed = format == VK_FORMAT_R5G6B5_UNORM_PACK16 ||
                        format == VK_FORMAT_A1R5G5B5_UNORM_PACK16 ||
                        format == VK_FORMAT_A4R4G4B4_UNORM_PACK16;
    constexpr VkFormatFeatureFlags2 kWritten =
        VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT | VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT;
    return FormatTable::Features{packed ? ~kWritten : kEverything, kEverything};
  });
}

core::ResourceDesc texture(Format format, core::ResourceUsage usage = {}) {
  return {.dimension = core::Dimension::Texture2D, .format = format, .usage = usage};
}

std::vector<VkFormat> viewsOf(const FormatTable& table, const core::ResourceDesc& desc) {
  return viewFormats(desc, table.storage(desc));
}

TEST(VulkanFormats, PackedNamesRunFromTheHighBitsDown) {
  EXPECT_EQ(exactFormat(B5G6R5Unorm), VK_FORMAT_R5G6B5_UNORM_PACK16);
  EXPECT_EQ(exactFormat(B5G5R5A1Unorm), VK_FORMAT_A1R5G5B5_UNORM_PACK16);
  EXPECT_EQ(exactFormat(B4G4R4A4Unorm), VK_FORMAT_A4R4G4B4_UNORM_PACK16);
  EXPECT_EQ(exactFormat(R10G10B10A2Uint), VK_FORMAT_A2B10G10R10_UINT_PACK32);
  EXPECT_EQ(exactFormat(R11G11B10Float), VK_FORMAT_B10G11R11_UFLOAT_PACK32);
}

TEST(VulkanFormats, EveryFormatOfABufferIsExact) {
  for (const format::FormatInfo& row : format::allFormats()) {
    if (!row.supports(Capability::VertexBuffer)) continue;
    EXPECT_NE(exactFormat(row.format), VK_FORMAT_UNDEFINED) << row.name;
  }
}

TEST(VulkanFormats, EveryViewOfEveryTextureIsInItsList) {
  for (const FormatTable& table : {fullGpu(), sparingGpu()}) {
    for (const format::FormatInfo& row : format::allFormats()) {
      if (!row.isSupported()) continue;
      for (const Format own : {row.format, row.family}) {
        const core::ResourceDesc desc = texture(own, {.depthStencil = row.hasDepth});
        const VkFormat view = viewFormat(table.storage(desc), row.format);
        EXPECT_NE(view, VK_FORMAT_UNDEFINED) << row.name;
        EXPECT_THAT(viewsOf(table, desc), testing::Contains(view)) << row.name;
      }
    }
  }
}

TEST(VulkanFormats, APipelinesTargetFormatSuitsEveryTextureThatHasTheView) {
  for (const FormatTable& table : {fullGpu(), sparingGpu()}) {
    for (const format::FormatInfo& row : format::allFormats()) {
      if (!row.supports(Capability::RenderTarget) && !row.hasDepth) continue;
      for (const Format own : {row.format, row.family}) {
        for (const bool unordered : {false, format::allowsUnorderedAccess(row)}) {
          const Storage storage = table.storage(texture(
              own,
              {.renderTarget = !row.hasDepth, .depthStencil = row.hasDepth, .unorderedAccess = unordered}));
          EXPECT_EQ(viewFormat(storage, row.format), table.target(row.format).format) << row.name;
        }
      }
    }
  }
}

TEST(VulkanFormats, AListHoldsOnlyWhatViewsCanAskFor) {
  const FormatTable table = fullGpu();
  EXPECT_THAT(viewsOf(table, texture(R8G8B8A8Unorm, {.renderTarget = true})),
              ElementsAre(VK_FORMAT_R8G8B8A8_UNORM));
  EXPECT_THAT(viewsOf(table, texture(R16G16B16A16Float, {.unorderedAccess = true})),
              ElementsAre(VK_FORMAT_R16G16B16A16_SFLOAT));
  EXPECT_THAT(viewsOf(table, texture(B8G8R8A8Typeless, {.renderTarget = true})),
              ElementsAre(VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_B8G8R8A8_SRGB));
  EXPECT_THAT(viewsOf(table, texture(B8G8R8A8Typeless, {.unorderedAccess = true})),
              UnorderedElementsAre(VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_B8G8R8A8_SRGB, VK_FORMAT_R32_UINT,
                                   VK_FORMAT_R32_SINT, VK_FORMAT_R32_SFLOAT));
}

TEST(VulkanFormats, OnlySamplesThatCanBeCopiedToDepthAreSeenAsBits) {
  const auto viewsOfSamples = [](Format format) {
    core::ResourceDesc desc = texture(format, {.renderTarget = true});
    desc.sampleCount = 4;
    return viewsOf(fullGpu(), desc);
  };
  EXPECT_THAT(viewsOfSamples(R8G8B8A8Unorm), ElementsAre(VK_FORMAT_R8G8B8A8_UNORM));
  EXPECT_THAT(viewsOfSamples(R16Unorm), ElementsAre(VK_FORMAT_R16_UNORM, VK_FORMAT_R16_UINT));
}

TEST(VulkanFormats, ATypelessTextureHoldsDepthOnlyIfItIsADepthTarget) {
  const FormatTable table = fullGpu();
  EXPECT_EQ(table.storage(texture(R32Typeless)).format, VK_FORMAT_R32_SFLOAT);
  EXPECT_EQ(table.storage(texture(R32Typeless, {.depthStencil = true})).format, VK_FORMAT_D32_SFLOAT);
  EXPECT_EQ(table.storage(texture(R16Typeless, {.depthStencil = true})).format, VK_FORMAT_D16_UNORM);
}

TEST(VulkanFormats, ASubstituteServesOnlyWhereTheUseIsLacking) {
  const FormatTable table = sparingGpu();
  EXPECT_FALSE(table.storage(texture(B5G6R5Unorm)).substitute);
  EXPECT_EQ(table.storage(texture(B5G6R5Unorm, {.unorderedAccess = true})).layout, R16G16B16A16Unorm);
  EXPECT_EQ(table.storage(texture(B4G4R4A4Unorm, {.renderTarget = true})).layout, R8G8B8A8Unorm);
  const Storage depth = table.storage(texture(R24G8Typeless));
  EXPECT_TRUE(depth.substitute);
  EXPECT_EQ(depth.format, VK_FORMAT_D32_SFLOAT_S8_UINT);
  EXPECT_EQ(depth.aspects, VkImageAspectFlags{VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT});
}

TEST(VulkanFormats, ATargetNamesTheChannelsThatDirect3dHas) {
  const FormatTable table = fullGpu();
  EXPECT_EQ(table.target(A8Unorm).channels, 0b1000U);
  EXPECT_EQ(table.target(B8G8R8X8Unorm).channels, 0b0111U);
  EXPECT_EQ(table.target(R32G32B32Float).channels, 0b0111U);
  EXPECT_EQ(table.target(Unknown).format, VK_FORMAT_UNDEFINED);
}

}  // namespace
}  // namespace weft::vulkan
