// Which clears and copies are recorded, and in what form.
#include <cmath>

#include "core/command_list.h"
#include "core/test_objects.h"

namespace weft::core {
namespace {

using enum Format;

class Transfer : public testing::Test {
 protected:
  template <typename T>
  const T& last() {
    return std::get<T>(list.commands().back());
  }

  CommandList list;
  FakeResource buffer{bufferDesc(256)};
  FakeResource color{textureDesc(R8G8B8A8Unorm, 16, 8, 2, {.shaderResource = true, .renderTarget = true})};
  FakeResource compressed{textureDesc(BC1Unorm, 8, 8, 4)};
  FakeResource blocks{textureDesc(R32G32Uint, 2, 2)};
};

TEST_F(Transfer, ClearRectanglesAreCutToTheLevel) {
  const Rect rects[] = {{8, 0, 20, 20}, {-5, 1, INT32_MAX, 100}};
  list.clearRenderTarget({&color, R8G8B8A8Unorm, 1}, {}, rects);
  ASSERT_EQ(list.commands().size(), 1U);
  EXPECT_EQ(last<ClearRenderTarget>().rect, (Rect{0, 1, 8, 4}));
}

TEST_F(Transfer, DepthClearsAreClampedAndSkipWhatTheViewLacks) {
  FakeResource depth(textureDesc(D32Float, 4, 4, 1, {.depthStencil = true}));
  list.clearDepthStencil({&depth, D32Float}, std::nullopt, 1);
  list.clearDepthStencil({.resource = &depth, .format = D32Float, .readOnlyDepth = true}, 0.5F, std::nullopt);
  EXPECT_TRUE(list.commands().empty());
  for (const auto& [given, cleared] : {std::pair{7.0F, 1.0F}, {-1.0F, 0.0F}, {NAN, 0.0F}}) {
    list.clearDepthStencil({&depth, D32Float}, given, 1);
    EXPECT_EQ(last<ClearDepthStencil>().depth, cleared);
    EXPECT_FALSE(last<ClearDepthStencil>().clearStencil);
  }
}

TEST_F(Transfer, BufferCopiesStayInsideAndApart) {
  EXPECT_REFUSED(list.copyBuffer({&buffer, 0, {&buffer, 250, 7}}), "source ends at byte 257");
  EXPECT_REFUSED(list.copyBuffer({&buffer, ~0U, {&buffer, 0, 2}}), "ends at byte 4294967297");
  EXPECT_REFUSED(list.copyBuffer({&buffer, 7, {&buffer, 0, 8}}), "overlap");
  EXPECT_REFUSED(list.copyBuffer({&color, 0, {&buffer, 0, 8}}), "must be a buffer");
  list.copyBuffer({&buffer, 0, {&buffer, 0, 0}});
  EXPECT_TRUE(list.commands().empty());
  list.copyBuffer({&buffer, 8, {&buffer, 0, 8}});
  EXPECT_EQ(last<CopyBuffer>().destinationOffset, 8U);
}

TEST_F(Transfer, TextureCopiesStayInsideAndApart) {
  const auto copy = [&](uint32_t subresource, uint32_t x, const Box& box) {
    list.copyTexture({{&color, subresource}, x, 0, 0, {&color, 0}, box});
  };
  EXPECT_REFUSED(copy(2, 0, {}), "subresource 2");
  EXPECT_REFUSED(copy(1, 1, {.extent = {8, 4}}), "does not fit in 8x4x1");
  EXPECT_REFUSED(copy(1, ~0U, {.extent = {2, 2}}), "destination");
  EXPECT_REFUSED(copy(1, 0, {2, 0, 0, {~0U, 1}}), "source");
  EXPECT_REFUSED(copy(1, 0, {0, 0, 1}), "source");
  EXPECT_REFUSED(copy(0, 7, {.extent = {8, 8}}), "overlap");
  EXPECT_TRUE(list.commands().empty());
  copy(0, 8, {.extent = {8, 8}});
  EXPECT_EQ(list.commands().size(), 1U);
}

TEST_F(Transfer, CompressedCopiesMoveWholeBlocks) {
  const auto copy = [&](uint32_t subresource, const Box& box) {
    list.copyTexture({{&blocks}, 0, 0, 0, {&compressed, subresource}, box});
  };
  EXPECT_REFUSED(copy(0, {2, 0, 0, {4, 4}}), "corner of a 4x4 block");
  EXPECT_REFUSED(copy(0, {.extent = {6, 4}}), "whole 4x4 blocks");
  EXPECT_REFUSED(list.copyTexture({{&color}, 0, 0, 0, {&compressed}, {.extent = {4, 4}}}), "conversion");
  EXPECT_REFUSED(list.copyTexture({{&compressed}, 4, 0, 0, {&blocks}, {.extent = {2, 1}}}), "does not fit");
  copy(0, {.extent = {8, 8}});
  copy(2, {.extent = {2, 2}});
  copy(2, {.extent = {4, 4}});
  EXPECT_EQ(list.commands().size(), 3U);
}

TEST_F(Transfer, OnlyFormatsOfWholeWordsHoldAnotherFormatsBits) {
  FakeResource shared(textureDesc(R9G9B9E5Sharedexp, 1, 1));
  FakeResource word(textureDesc(R32Float, 1, 1));
  FakeResource depthStencil(textureDesc(R32G8X24Typeless, 1, 1));
  EXPECT_REFUSED(list.copyTexture({{&color}, 0, 0, 0, {&shared}, {}}), "conversion");
  EXPECT_REFUSED(list.copyTexture({{&compressed}, 0, 0, 0, {&depthStencil}, {}}), "conversion");
  list.copyTexture({{&word}, 0, 0, 0, {&shared}, {}});
  list.copyTexture({{&shared}, 0, 0, 0, {&word}, {}});
  EXPECT_EQ(list.commands().size(), 2U);
}

TEST_F(Transfer, TexelsInABufferNeedNoPaddingAfterTheirLastRow) {
  const auto upload = [&](uint32_t offset, uint32_t rowPitch) {
    const CopyLocation source = {&buffer, 0, R8G8B8A8Unorm, {4, 4}, offset, rowPitch};
    list.copyTexture({{&color}, 0, 0, 0, source, {.extent = {4, 4}}});
  };
  EXPECT_NO_THROW(upload(48, 64));
  EXPECT_REFUSED(upload(52, 64), "ends at byte 260");
  EXPECT_REFUSED(upload(0, 12), "a row takes 16 bytes");
  EXPECT_REFUSED(upload(0, 0x80000000), "ends at byte 6442450960");
}

TEST_F(Transfer, AWholeResourceIsCopiedByItsSubresources) {
  FakeResource twin(textureDesc(R8G8B8A8Uint, 16, 8, 2));
  FakeResource wider(textureDesc(R8G8B8A8Unorm, 32, 8, 2));
  FakeResource larger(bufferDesc(512));
  EXPECT_REFUSED(list.copyResource(wider, color), "sizes must match");
  EXPECT_REFUSED(list.copyResource(larger, buffer), "sizes must match");
  EXPECT_REFUSED(list.copyResource(blocks, compressed), "4 mip levels");
  EXPECT_REFUSED(list.copyResource(color, color), "itself");
  list.copyResource(twin, color);
  ASSERT_EQ(list.commands().size(), 2U);
  EXPECT_EQ(last<CopyTexture>().sourceBox.extent, (Extent{8, 4, 1}));
}

TEST_F(Transfer, MipsAreGeneratedOnlyForViewsThatCanHaveThem) {
  const ShaderView blockView(compressed, {.format = BC1Unorm, .mipCount = 4});
  const ShaderView oneLevel(color, {.format = R8G8B8A8Unorm});
  const ShaderView chain(color, {.format = R8G8B8A8Unorm, .mipCount = 2});
  for (const ShaderView* view : {&blockView, &chain, &oneLevel}) list.generateMips(*view);
  ASSERT_EQ(list.commands().size(), 1U);
  EXPECT_EQ(last<GenerateMips>().view, &chain);
}

}  // namespace
}  // namespace weft::core
