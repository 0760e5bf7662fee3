// What happens when the driver has no more memory or samplers to give.
#include <gmock/gmock.h>

#include <cstring>

#include "core/command_list.h"
#include "vulkan/sampler.h"
#include "vulkan/test_gpu.h"

namespace weft::vulkan {
namespace {

using Exhaustion = GpuTest;

auto fails(ErrorCode code) { return testing::Throws<Error>(testing::Property(&Error::code, code)); }

TEST_F(Exhaustion, AResourceThatFindsNoMemoryCostsTheOthersNothing) {
  use(std::make_shared<Gpu>(gpu().physical()));
  const uint32_t word = 0x12345678;
  const core::ConstTexels data = {reinterpret_cast<const std::byte*>(&word)};
  const auto kept = device().createResource({.width = sizeof word}, {&data, 1});
  {
    const Intercept<vkAllocateMemory> full([](auto...) { return VK_ERROR_OUT_OF_DEVICE_MEMORY; });
    const core::ResourceDesc wanted[] = {{.width = 64 << 20},
                                         {.width = 64 << 20, .memory = core::Memory::Upload},
                                         {.dimension = core::Dimension::Texture2D,
                                          .format = core::Format::R8Unorm,
                                          .width = 64,
                                          .height = 64}};
    for (const core::ResourceDesc& desc : wanted)
      EXPECT_THAT([&] { device().createResource(desc); }, fails(ErrorCode::OutOfMemory));
  }
  const auto copy = device().createResource({.width = sizeof word, .memory = core::Memory::Readback});
  core::CommandList list;
  list.copyResource(*copy, *kept);
  device().createQueue()->submit(list);
  EXPECT_EQ(std::memcmp(copy->map(0).data, &word, sizeof word), 0);
}

TEST_F(Exhaustion, FirstContentsThatCannotBeSubmittedLoseTheDevice) {
  use(std::make_shared<Gpu>(gpu().physical()));
  const auto filled = device().createResource({.width = 4});
  {
    // Finding no memory, it submits the batch to free what that holds.
    const Intercept<vkAllocateMemory> full([](auto...) { return VK_ERROR_OUT_OF_DEVICE_MEMORY; });
    const Intercept<vkQueueSubmit2> failing([](auto...) { return VK_ERROR_OUT_OF_DEVICE_MEMORY; });
    EXPECT_THAT([&] { device().createResource({.width = 64 << 20}); }, fails(ErrorCode::DeviceLost));
  }
  EXPECT_TRUE(device().isLost());
  EXPECT_THAT([&] { device().createResource({.width = 4}); }, fails(ErrorCode::DeviceLost));

  const auto copy = device().createResource({.width = 4, .memory = core::Memory::Readback});
  core::CommandList list;
  list.copyResource(*copy, *filled);
  const auto queue = device().createQueue();
  const auto fence = std::make_shared<core::Fence>();
  queue->submit(list);
  queue->signal(fence, 1);
  fence->wait(1);
  EXPECT_THAT(queue->failure(), testing::Optional(testing::Property(&Error::code, ErrorCode::DeviceLost)));
}

TEST_F(Exhaustion, AQueueThatFailsSignalsOnlyWhenItsEarlierWorkHasRun) {
  const auto from = device().createResource({.width = 4, .memory = core::Memory::Upload});
  const auto to = device().createResource({.width = 4, .memory = core::Memory::Readback});
  // It is long enough to be submitted in parts, of which the second fails.
  core::CommandList list;
  for (int i = 0; i < 600; ++i) list.copyResource(*to, *from);
  int parts = 0;
  const Intercept<vkQueueSubmit2> failing([&](auto real, auto... arguments) {
    return ++parts == 1 ? real(arguments...) : VK_ERROR_OUT_OF_DEVICE_MEMORY;
  });
  // The first part counts as running until something has waited for it.
  uint64_t completed = 0;
  const Intercept<vkWaitSemaphores> waiting(
      [&](auto real, VkDevice device, const VkSemaphoreWaitInfo* info, uint64_t timeout) {
        const VkResult result = real(device, info, timeout);
        if (result == VK_SUCCESS) completed = info->pValues[0];
        return result;
      });

  const auto queue = device().createQueue();
  const auto fence = std::make_shared<core::Fence>();
  queue->submit(list);
  queue->signal(fence, 1);
  fence->wait(1);
  EXPECT_EQ(completed, 1U);
  EXPECT_THAT(queue->failure(), testing::Optional(testing::Property(&Error::code, ErrorCode::OutOfMemory)));
}

TEST_F(Exhaustion, SamplersThatHaveDiedMakeRoomForOthers) {
  constexpr uint32_t kLimit = 40;
  {
    const Intercept<vkGetPhysicalDeviceProperties2> few(
        [](auto real, VkPhysicalDevice physical, VkPhysicalDeviceProperties2* properties) {
          real(physical, properties);
          properties->properties.limits.maxSamplerAllocationCount = kLimit;
        });
    use(std::make_shared<Gpu>(gpu().physical()));
  }
  std::vector<std::shared_ptr<core::Sampler>> samplers;
  const auto add = [&](uint32_t number) {
    samplers.push_back(device().createSampler({.lodBias = static_cast<float>(number) / kLimit}));
    return Sampler::from(*samplers.back()).handle({});
  };
  const auto addTooMany = [&] {
    for (uint32_t i = 0; i <= kLimit; ++i) add(i);
  };
  // This is the error that costs a draw, and not the device.
  EXPECT_THAT(addTooMany, fails(ErrorCode::NotImplemented));
  samplers.resize(1);
  VkSampler first = Sampler::from(*samplers[0]).handle({});
  for (uint32_t i = 1; i < 3 * kLimit; ++i) {
    EXPECT_NE(add(i), first);
    samplers.pop_back();
  }
  EXPECT_EQ(add(0), first);
}

}  // namespace
}  // namespace weft::vulkan
