// The bookkeeping of memory blocks, and the choice of memory types.
#include "vulkan/memory.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "vulkan/free_ranges.h"

namespace weft::vulkan {
namespace {

using testing::ElementsAre;

TEST(FreeRanges, ABlockIsFilledToItsLastByte) {
  FreeRanges ranges(256);
  for (uint64_t i = 0; i < 4; ++i) EXPECT_EQ(ranges.take(64, 64), 64 * i);
  EXPECT_EQ(ranges.take(1, 1), std::nullopt);
}

TEST(FreeRanges, TheGapThatAlignmentLeavesIsUsedLater) {
  FreeRanges ranges(1024);
  EXPECT_EQ(ranges.take(16, 16), 0U);
  EXPECT_EQ(ranges.take(768, 256), 256U);
  EXPECT_EQ(ranges.take(240, 32), std::nullopt);
  EXPECT_EQ(ranges.take(240, 16), 16U);
}

TEST(FreeRanges, TheSmallestRangeThatFitsIsTaken) {
  FreeRanges ranges(100);
  ranges.take(100, 1);
  ranges.giveBack(0, 50);
  ranges.giveBack(60, 20);
  ranges.giveBack(90, 10);
  EXPECT_EQ(ranges.take(15, 1), 60U);
}

TEST(FreeRanges, ManyMisalignedGapsDoNotHideTheRangeThatFits) {
  FreeRanges ranges(65536);
  ranges.take(32768, 1);
  for (uint64_t i = 0; i < 100; ++i) ranges.giveBack(256 * i + 1, 64);
  EXPECT_EQ(ranges.take(64, 256), 32768U);
}

TEST(FreeRanges, PiecesNeverOverlapAndJoinAgainInAnyOrder) {
  constexpr uint64_t kSize = 1 << 14;
  std::mt19937 random(1);
  FreeRanges ranges(kSize);
  std::vector<char> used(kSize);
  std::vector<std::pair<uint64_t, uint64_t>> pieces;
  const auto giveOneBack = [&] {
    std::swap(pieces[random() % pieces.size()], pieces.back());
    const auto [offset, size] = pieces.back();
    pieces.pop_back();
    std::fill_n(&used[offset], size, 0);
    ranges.giveBack(offset, size);
  };
  for (int step = 0; step < 3000; ++step) {
    const uint64_t size = 1 + random() % 300;
    const uint64_t alignment = uint64_t{1} << random() % 9;
    const std::optional<uint64_t> offset = ranges.take(size, alignment);
    if (!offset) {
      ASSERT_FALSE(pieces.empty());
      giveOneBack();
      continue;
    }
    ASSERT_EQ(*offset % alignment, 0U);
    ASSERT_LE(*offset + size, kSize);
    ASSERT_EQ(std::count(&used[*offset], &used[*offset] + size, 1), 0);
    std::fill_n(&used[*offset], size, 1);
    pieces.emplace_back(*offset, size);
  }
  EXPECT_FALSE(ranges.allFree());
  while (!pieces.empty()) giveOneBack();
  EXPECT_TRUE(ranges.allFree());
  EXPECT_EQ(ranges.take(kSize, 1), 0U);
}

/// A discrete card of 8 GiB, of which the host can reach `window` bytes.
VkPhysicalDeviceMemoryProperties card(VkDeviceSize window) {
  constexpr VkMemoryPropertyFlags kLocal = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  constexpr VkMemoryPropertyFlags kMapped =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  return {.memoryTypeCount = 6,
          .memoryTypes = {{0, 1},
                          {kLocal, 0},
                          {kMapped, 1},
                          {kMapped | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, 1},
                          {kLocal | kMapped, 2},
                          {kLocal | VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD, 0}},
          .memoryHeapCount = 3,
          .memoryHeaps = {{VkDeviceSize{8} << 30}, {VkDeviceSize{32} << 30}, {window}}};
}

TEST(MemoryTypes, DeviceMemorySpillsIntoTheHostsAndAvoidsSpecialTypes) {
  EXPECT_THAT(memoryTypesFor(card(256 << 20), Placement::Device), ElementsAre(1, 4, 0, 2, 3));
}

TEST(MemoryTypes, StreamsGoOnTheCardOnlyIfTheHostReachesPlentyOfIt) {
  EXPECT_THAT(memoryTypesFor(card(VkDeviceSize{8} << 30), Placement::Stream), ElementsAre(4, 3, 2));
  EXPECT_THAT(memoryTypesFor(card(256 << 20), Placement::Stream), ElementsAre(3, 2, 4));
}

TEST(MemoryTypes, WhatTheHostReadsIsCached) {
  EXPECT_THAT(memoryTypesFor(card(VkDeviceSize{8} << 30), Placement::Host), ElementsAre(3, 2, 4));
}

}  // namespace
}  // namespace weft::vulkan
