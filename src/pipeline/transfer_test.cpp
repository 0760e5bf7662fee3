// Tests of host resources, copies, clears and mip generation.
#include "pipeline/transfer.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>
#include <numeric>

#include "base/error.h"
#include "base/worker_pool.h"
#include "pipeline/host_resource.h"

namespace weft::pipeline {
namespace {

using core::Format;
using testing::ElementsAre;

core::ResourceDesc texture(Format format, uint32_t width, uint32_t height, uint32_t mips = 1) {
  return {.dimension = core::Dimension::Texture2D,
          .format = format,
          .width = width,
          .height = height,
          .mipLevels = mips};
}

template <typename T>
void write(const HostResource& resource, uint32_t subresource, std::initializer_list<T> values) {
  std::memcpy(resource.texels(subresource).data, values.begin(), values.size() * sizeof(T));
}

template <typename T>
std::vector<T> read(const HostResource& resource, uint32_t subresource, size_t count) {
  std::vector<T> values(count);
  std::memcpy(values.data(), resource.texels(subresource).data, count * sizeof(T));
  return values;
}

void generateMips(HostResource& resource) {
  WorkerPool workers(2);
  const core::ShaderView view(resource,
                              {.format = resource.desc().format, .mipCount = resource.desc().mipLevels});
  run(core::GenerateMips{&view}, workers);
}

/// As generated code reads, unseen by the address sanitizer.
[[gnu::no_sanitize_address]] std::byte readUnchecked(const volatile std::byte* address) { return *address; }

TEST(HostResource, StartsAsAlignedZerosBetweenReadableGuards) {
  for (const uint32_t edge : {5U, 1024U}) {
    core::ResourceDesc desc = texture(Format::R8G8B8A8Unorm, edge, edge, 3);
    desc.arraySize = 2;
    const HostResource resource(desc, {});
    for (uint32_t i = 0; i < desc.subresourceCount(); ++i) {
      EXPECT_EQ(reinterpret_cast<uintptr_t>(resource.texels(i).data) % 64, 0U);
    }
    EXPECT_EQ(resource.texels(4).data - resource.texels(1).data,
              static_cast<ptrdiff_t>(resource.arrayPitch()));
    EXPECT_EQ(readUnchecked(resource.data() - kGuardBytes), std::byte{0});
    EXPECT_EQ(readUnchecked(resource.data() + 2 * resource.arrayPitch() + kGuardBytes - 1), std::byte{0});
  }
}

TEST(HostMemoryDeathTest, UnderTheAddressSanitizerAReadPastTheGuardsFaults) {
  if (!kFencesMemory) GTEST_SKIP() << "Only the address sanitizer's build has inaccessible pages.";
  const HostMemory one(kCacheLine), three(3 * kCacheLine);
  EXPECT_DEATH(readUnchecked(one.data() + kCacheLine + kGuardBytes), "SEGV");
  EXPECT_DEATH(readUnchecked(three.data() - kGuardBytes - 1), "SEGV");
}

TEST(HostResource, PadsOnlyDeviceRowsThatWouldShareCacheSets) {
  core::ResourceDesc desc = texture(Format::R8G8B8A8Unorm, 256, 4);
  EXPECT_EQ(HostResource(desc, {}).texels(0).rowPitch, 1024U + 64);
  desc.memory = core::Memory::Readback;
  EXPECT_EQ(HostResource(desc, {}).texels(0).rowPitch, 1024U);
}

TEST(HostResource, ReadsInitialDataAtItsOwnPitch) {
  const std::array<uint8_t, 5> bytes = {1, 2, 99, 3, 4};
  const core::ConstTexels initial = {reinterpret_cast<const std::byte*>(bytes.data()), 3};
  EXPECT_THAT(read<uint8_t>(HostResource(texture(Format::R8Unorm, 2, 2), {&initial, 1}), 0, 4),
              ElementsAre(1, 2, 3, 4));
}

TEST(HostResource, MoreThanTheAddressSpaceIsAnError) {
  core::ResourceDesc desc = texture(Format::R32G32B32A32Float, 16384, 16384);
  desc.arraySize = 1U << 28;
  EXPECT_THROW(HostResource(desc, {}), Error);
}

TEST(Copy, OverlappingRowsMoveAsIfReadFirst) {
  HostResource resource(texture(Format::R8Unorm, 2, 3), {});
  write<uint8_t>(resource, 0, {1, 2, 3, 4, 5, 6});
  run(core::CopyTexture{
      .destination = {&resource}, .y = 1, .source = {&resource}, .sourceBox = {.extent = {2, 2, 1}}});
  EXPECT_THAT(read<uint8_t>(resource, 0, 6), ElementsAre(1, 2, 1, 2, 3, 4));
  EXPECT_EQ(resource.version(), 1U);
}

TEST(Copy, ATexelBecomesABlock) {
  HostResource words(texture(Format::R32G32Uint, 2, 1), {});
  HostResource blocks(texture(Format::BC1Unorm, 8, 8), {});
  write<uint64_t>(words, 0, {7, 9});
  run(core::CopyTexture{.destination = {&blocks}, .x = 4, .y = 4, .source = {&words}, .sourceBox = {.x = 1}});
  EXPECT_THAT(read<uint64_t>(blocks, 0, 4), ElementsAre(0, 0, 0, 9));
}

TEST(Clear, ConvertsIntegersByValueInsideItsRectangle) {
  HostResource resource(texture(Format::R8G8Sint, 2, 2), {});
  run(core::ClearRenderTarget{{&resource, Format::R8G8Sint}, {-3, 1000}, {1, 0, 2, 1}});
  EXPECT_THAT(read<int8_t>(resource, 0, 8), ElementsAre(0, 0, -3, 127, 0, 0, 0, 0));
}

TEST(Clear, DepthAndStencilLeaveEachOtherAlone) {
  HostResource resource(texture(Format::D24UnormS8Uint, 1, 1), {});
  const core::TargetView view = {&resource, Format::D24UnormS8Uint};
  run(core::ClearDepthStencil{view, true, true, 1, 0x12, {0, 0, 1, 1}});
  run(core::ClearDepthStencil{view, false, true, 0, 0x34, {0, 0, 1, 1}});
  EXPECT_THAT(read<uint32_t>(resource, 0, 1), ElementsAre(0x34FFFFFF));
  run(core::ClearDepthStencil{view, true, false, 0.5F, 0, {0, 0, 1, 1}});
  EXPECT_THAT(read<uint32_t>(resource, 0, 1), ElementsAre(0x34800000));
}

TEST(GenerateMips, RoundsTheMeanOfFourBytes) {
  HostResource resource(texture(Format::R8G8B8A8Unorm, 2, 2, 2), {});
  write<uint8_t>(resource, 0, {255, 1, 1, 10, 255, 1, 0, 20, 255, 0, 0, 30, 255, 0, 0, 40});
  generateMips(resource);
  EXPECT_THAT(read<uint8_t>(resource, 1, 4), ElementsAre(255, 1, 0, 25));
}

TEST(GenerateMips, AveragesSrgbInLinearLight) {
  HostResource resource(texture(Format::R8G8B8A8UnormSrgb, 2, 1, 2), {});
  write<uint8_t>(resource, 0, {0, 0, 255, 0, 255, 0, 255, 255});
  generateMips(resource);
  EXPECT_THAT(read<uint8_t>(resource, 1, 4), ElementsAre(188, 0, 255, 128));
}

TEST(GenerateMips, KeepsEveryConstantSrgbCode) {
  HostResource resource(texture(Format::B8G8R8A8UnormSrgb, 3, 3, 2), {});
  for (int code = 0; code < 256; ++code) {
    std::memset(resource.data(), code, 36);
    generateMips(resource);
    EXPECT_THAT(read<uint8_t>(resource, 1, 4), testing::Each(code));
  }
}

TEST(GenerateMips, SharesTheMiddleTexelOfAnOddRow) {
  HostResource resource(texture(Format::R32Float, 5, 1, 3), {});
  write<float>(resource, 0, {5, 10, 20, 40, 80});
  generateMips(resource);
  EXPECT_THAT(read<float>(resource, 1, 2), ElementsAre(10, 52));
  EXPECT_THAT(read<float>(resource, 2, 1), ElementsAre(31));
}

TEST(GenerateMips, AveragesAVolumeInDepthToo) {
  core::ResourceDesc desc = texture(Format::R8Unorm, 2, 2, 2);
  desc.dimension = core::Dimension::Texture3D;
  desc.depth = 2;
  HostResource resource(desc, {});
  write<uint8_t>(resource, 0, {0, 0, 0, 0, 0, 0, 0, 80});
  generateMips(resource);
  EXPECT_THAT(read<uint8_t>(resource, 1, 1), ElementsAre(10));
}

TEST(Copy, WorkersShareTheRowsAndSlicesOfALargeVolume) {
  core::ResourceDesc desc = texture(Format::R32Uint, 301, 250);
  desc.dimension = core::Dimension::Texture3D;
  desc.depth = 3;
  std::vector<uint32_t> values(size_t{301} * 250 * 3);
  std::iota(values.begin(), values.end(), 1);
  const core::ConstTexels data = {reinterpret_cast<const std::byte*>(values.data()), 4 * 301, 4 * 301 * 250};
  HostResource source(desc, {&data, 1});
  HostResource destination(desc, {});
  WorkerPool workers(3);
  run(
      core::CopyTexture{
          .destination = {&destination}, .source = {&source}, .sourceBox = {.extent = {301, 250, 3}}},
      &workers);
  EXPECT_EQ(read<uint32_t>(destination, 0, values.size()), values);
}

TEST(Resolve, FindsTheOneTexelOfARowWhoseSamplesDiffer) {
  constexpr uint32_t kSize = 41;
  core::ResourceDesc desc = texture(Format::R32Float, kSize, kSize);
  HostResource destination(desc, {});
  desc.sampleCount = 4;
  HostResource source(desc, {});
  const core::Texels from = source.texels(0);
  std::vector<float> expected(size_t{kSize} * kSize);
  for (size_t i = 0; i < kSize; ++i) {
    const float value = 8;
    std::memcpy(from.data + i % 4 * from.slicePitch + i * from.rowPitch + i * sizeof value, &value,
                sizeof value);
    expected[i * kSize + i] = value / 4;
  }
  WorkerPool workers(1);
  run(core::Resolve{&destination, 0, &source, 0, desc.format}, workers);
  EXPECT_EQ(read<float>(destination, 0, expected.size()), expected);
}

TEST(Resolve, EveryByteOfALargeOddImageIsTheRoundedMeanOfItsSamples) {
  constexpr uint32_t kWidth = 301;
  constexpr uint32_t kHeight = 250;
  constexpr size_t kRowBytes = size_t{4} * kWidth;
  const auto code = [](size_t x, size_t y, size_t sample) {
    return static_cast<uint8_t>((x * 7 + y) * (sample * 2 + 1) + sample);
  };
  WorkerPool workers(2);
  for (const uint32_t count : {2U, 4U, 8U}) {
    core::ResourceDesc desc = texture(Format::R8G8B8A8Unorm, kWidth, kHeight);
    HostResource destination(desc, {});
    desc.sampleCount = count;
    HostResource source(desc, {});
    const core::Texels from = source.texels(0);
    const core::Texels to = destination.texels(0);
    std::vector<double> means(kRowBytes * kHeight);
    for (size_t i = 0; i < means.size(); ++i) {
      const size_t x = i % kRowBytes;
      const size_t y = i / kRowBytes;
      for (size_t sample = 0; sample < count; ++sample) {
        from.data[sample * from.slicePitch + y * from.rowPitch + x] = std::byte{code(x, y, sample)};
        means[i] += static_cast<double>(code(x, y, sample)) / count;
      }
    }
    run(core::Resolve{&destination, 0, &source, 0, desc.format}, workers);
    for (size_t i = 0; i < means.size(); ++i) {
      ASSERT_NEAR(std::to_integer<int>(to.data[i / kRowBytes * to.rowPitch + i % kRowBytes]), means[i], 0.5)
          << i;
    }
  }
}

}  // namespace
}  // namespace weft::pipeline
