// The border colours that the driver is given. Lavapipe forgives wrong ones, so pictures cannot tell.
#include "vulkan/sampler.h"

#include <bit>
#include <cmath>

#include "vulkan/test_gpu.h"

namespace weft::vulkan {
namespace {

using format::Format;
using Color = std::array<float, 4>;

class Borders : public GpuTest {
 protected:
  /// Each must be new to the GPU, which keeps the samplers that it has made.
  void create(const Color& color, const SamplerUse& use) {
    custom = {};
    mapping = {};
    const Intercept<vkCreateSampler> spy([&](auto real, VkDevice device, const VkSamplerCreateInfo* info,
                                             auto... rest) {
      for (const auto* link = static_cast<const VkBaseInStructure*>(info->pNext); link; link = link->pNext) {
        if (link->sType == VK_STRUCTURE_TYPE_SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT)
          custom = *reinterpret_cast<const decltype(custom)*>(link);
        if (link->sType == VK_STRUCTURE_TYPE_SAMPLER_BORDER_COLOR_COMPONENT_MAPPING_CREATE_INFO_EXT)
          mapping = *reinterpret_cast<const decltype(mapping)*>(link);
      }
      return real(device, info, rest...);
    });
    if (!sampler_ || sampler_->desc().borderColor != color)
      sampler_ = device().createSampler(
          {.address = {core::AddressMode::Border, core::AddressMode::Clamp, core::AddressMode::Clamp},
           .borderColor = color});
    Sampler::from(*sampler_).handle(use);
  }

  Color given(const Color& color, Format format) {
    create(color, {.format = format});
    return std::bit_cast<Color>(custom.customBorderColor);
  }

  VkSamplerCustomBorderColorCreateInfoEXT custom{};
  VkSamplerBorderColorComponentMappingCreateInfoEXT mapping{};

 private:
  std::shared_ptr<core::Sampler> sampler_;
};

// §7.18.9.1.
TEST_F(Borders, AreClampedToTheRangeOfEachFormat) {
  const Color wide = {-3, 0.5F, 1e6F, 7};
  EXPECT_EQ(given(wide, Format::R8G8B8A8Unorm), (Color{0, 0.5F, 1, 1}));
  EXPECT_EQ(given(wide, Format::R8G8B8A8Snorm), (Color{-1, 0.5F, 1, 1}));
  EXPECT_EQ(given(wide, Format::R16G16B16A16Float), (Color{-3, 0.5F, 65504, 7}));
  EXPECT_EQ(given(wide, Format::BC6HUf16), (Color{0, 0.5F, 65504, 1}));
  EXPECT_EQ(given(wide, Format::Unknown), wide);
  EXPECT_EQ(given({NAN, 0.25F, 0, 0}, Format::R32G32Float), (Color{0, 0.25F, 0, 0}));
}

TEST_F(Borders, OfStencilAreTheGreenValueInEitherPlace) {
  create({3, 300, 0, 0}, {.integer = true, .format = Format::X24TypelessG8Uint});
  EXPECT_EQ(custom.customBorderColor.uint32[0], 255);
  EXPECT_EQ(custom.customBorderColor.uint32[1], 255);
}

TEST_F(Borders, OfASwizzledViewNameItsEncoding) {
  {
    const Intercept<vkGetPhysicalDeviceFeatures2> needy(
        [](auto real, VkPhysicalDevice physical, VkPhysicalDeviceFeatures2* features) {
          real(physical, features);
          for (auto* link = static_cast<VkBaseOutStructure*>(features->pNext); link; link = link->pNext) {
            if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BORDER_COLOR_SWIZZLE_FEATURES_EXT)
              reinterpret_cast<VkPhysicalDeviceBorderColorSwizzleFeaturesEXT*>(link)
                  ->borderColorSwizzleFromImage = VK_FALSE;
          }
        });
    use(std::make_shared<Gpu>(gpu().physical()));
  }
  if (!gpu().abilities().borderColorSwizzle) GTEST_SKIP() << "It needs VK_EXT_border_color_swizzle.";
  for (const bool srgb : {false, true}) {
    create({0.5F, 0, 0, 0}, {.components = {.a = VK_COMPONENT_SWIZZLE_ONE}, .srgb = srgb});
    EXPECT_EQ(mapping.components.a, VK_COMPONENT_SWIZZLE_ONE);
    EXPECT_EQ(mapping.srgb != VK_FALSE, srgb);
  }
}

}  // namespace
}  // namespace weft::vulkan
