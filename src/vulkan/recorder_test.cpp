// What a recorder uses again, and when.
#include "vulkan/recorder.h"

#include "vulkan/test_gpu.h"

namespace weft::vulkan {
namespace {

using Recording = GpuTest;

TEST_F(Recording, ThePoolOfALongArrayServesAgainOnceItsSubmissionHasRun) {
  const VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, 3000};
  const VkDescriptorSetLayoutBinding binding = {0, size.type, size.descriptorCount,
                                                VK_SHADER_STAGE_COMPUTE_BIT};
  const VkDescriptorSetLayoutCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1, .pBindings = &binding};
  VkDescriptorSetLayout layout = VK_NULL_HANDLE;
  ASSERT_EQ(vkCreateDescriptorSetLayout(gpu().handle(), &info, nullptr, &layout), VK_SUCCESS);
  int pools = 0;
  const Intercept<vkCreateDescriptorPool> counting([&](auto real, auto... arguments) {
    ++pools;
    return real(arguments...);
  });
  Recorder recorder(gpu());
  for (int submission = 0; submission < 3; ++submission) {
    EXPECT_NE(recorder.allocateSet(layout, {&size, 1}).set, recorder.allocateSet(layout, {&size, 1}).set);
    recorder.wait(recorder.submit());
  }
  EXPECT_EQ(pools, 2);
  vkDestroyDescriptorSetLayout(gpu().handle(), layout, nullptr);
}

}  // namespace
}  // namespace weft::vulkan
