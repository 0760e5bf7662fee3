// How much the driver is asked to do for a list's descriptors.
#include <cstring>
#include <numeric>

#include "core/command_list.h"
#include "shader/dxbc.h"
#include "shader/test_assembler.h"
#include "vulkan/test_gpu.h"

namespace weft::vulkan {
namespace {

constexpr uint32_t kWords = 5000;
constexpr uint32_t kWordBytes = 4;

/// Dispatches that add a word of a buffer, whose word i holds i, to a sum.
class DescriptorWrites : public GpuTest {
 protected:
  void SetUp() override {
    GpuTest::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    std::vector<uint32_t> words(kWords);
    std::iota(words.begin(), words.end(), 0);
    const core::ConstTexels data = {reinterpret_cast<const std::byte*>(words.data())};
    source = device().createResource({.width = kWords * kWordBytes, .usage = {.shaderResource = true}},
                                     {&data, 1});
    sum = device().createResource(
        {.width = kWordBytes, .memory = core::Memory::Upload, .usage = {.unorderedAccess = true}});
    sumView = {sum.get(), wordAt(0)};
    list.allocateComputeTable(1, 1)[0] = core::Descriptor(&sumView);
    for (uint32_t i = 0; i < kWords; ++i) {
      views.push_back(device().createShaderView(*source, wordAt(i)));
      heap.emplace_back(views.back().get());
    }
  }

  static core::ShaderViewDesc wordAt(uint32_t index) {
    return {.dimension = core::ViewDimension::RawBuffer, .byteOffset = index * kWordBytes, .elementCount = 1};
  }

  /// It declares `count` views, and reads the one that is `chosen`.
  const core::ComputePipeline* adding(uint32_t chosen, uint32_t count) {
    shader::Program program;
    program.stage = shader::Stage::Compute;
    program.minorVersion = 1;
    program.threadGroupSize = {1, 1, 1};
    program.tempCount = 1;
    program.resources = {{{.count = count}, shader::ResourceDimension::RawBuffer}};
    program.unorderedViews = {{{}, shader::ResourceDimension::RawBuffer}};
    const std::string text =
        fmt::format("ld_raw r0.x, l(0), t0[{}].xxxx; atomic_iadd u0[0], l(0), r0.x; ret", chosen);
    program.instructions = shader::test::Assembler(text).instructions();
    const auto bindings = std::make_shared<core::BindingLayout>();
    bindings->tables = {{.ranges = {{.kind = core::DescriptorKind::ShaderView, .count = count}}},
                        {.ranges = {{.kind = core::DescriptorKind::UnorderedView, .count = 1}}}};
    const std::vector<uint8_t> bytes = shader::writeDxbc(program);
    return pipelines
        .emplace_back(device().createComputePipeline(
            {bindings, device().createShader(program.stage, std::as_bytes(std::span(bytes)))}))
        .get();
  }

  uint32_t run() {
    device().createQueue()->submit(list);
    uint32_t total = 0;
    std::memcpy(&total, sum->map(0).data, sizeof total);
    return total;
  }

  std::shared_ptr<core::Resource> source;
  std::shared_ptr<core::Resource> sum;
  core::UnorderedView sumView;
  std::vector<std::shared_ptr<core::ShaderView>> views;
  std::vector<core::Descriptor> heap;
  std::vector<std::shared_ptr<core::ComputePipeline>> pipelines;
  core::CommandList list;
};

TEST_F(DescriptorWrites, ThePipelinesOfAListShareOneCopyOfAHeap) {
  // They are enough for several submissions.
  constexpr uint32_t kRounds = 400;
  const std::array each = {adding(1, kWords), adding(20, kWords), adding(kWords - 1, kWords)};
  list.setComputeTable(0, {heap.data(), kWords});
  for (uint32_t i = 0; i < kRounds * each.size(); ++i) {
    list.setComputePipeline(each[i % each.size()]);
    list.dispatch({1, 1, 1});
  }
  int copies = 0;
  const Intercept<vkUpdateDescriptorSets> counting(
      [&](auto real, VkDevice device, uint32_t count, const VkWriteDescriptorSet* writes, auto... rest) {
        copies += writes[0].descriptorCount == kWords;
        real(device, count, writes, rest...);
      });
  EXPECT_EQ(run(), kRounds * (1 + 20 + kWords - 1));
  EXPECT_EQ(copies, 1);
}

TEST_F(DescriptorWrites, ViewsThatSlideThroughABufferDoNotPileUp) {
  list.setComputePipeline(adding(0, 1));
  for (const core::Descriptor& view : heap) {
    list.setComputeTable(0, {&view, 1});
    list.dispatch({1, 1, 1});
  }
  int alive = 0;
  const Intercept<vkCreateBufferView> creating([&](auto real, auto... arguments) {
    ++alive;
    return real(arguments...);
  });
  const Intercept<vkDestroyBufferView> destroying([&](auto real, auto... arguments) {
    --alive;
    real(arguments...);
  });
  // The second run finds the views that were kept, and must make the others again.
  for (uint32_t runs = 1; runs <= 2; ++runs) {
    EXPECT_EQ(run(), runs * kWords * (kWords - 1) / 2);
    EXPECT_EQ(alive, 4096 + 1) << "The one more is of the sum.";
  }
}

}  // namespace
}  // namespace weft::vulkan
