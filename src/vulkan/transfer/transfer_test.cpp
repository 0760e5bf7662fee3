// The GPU's copies, clears, resolves and mips, held against the reference adapter's in every format.
#include "vulkan/transfer/transfer.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <random>

#include "core/command_list.h"
#include "format/texel.h"
#include "format/unordered.h"
#include "reference/device.h"
#include "vulkan/test_gpu.h"
#include "vulkan/transfer/blocks.h"
#include "vulkan/transfer/recoding.h"

namespace weft::vulkan {
namespace {

using core::Dimension;
using format::Capability;
using format::FormatInfo;
using format::NumericType;
using Bytes = std::vector<std::byte>;
using enum Format;

/// Records commands for one adapter. Two that are driven alike make the same random choices.
class Script {
 public:
  explicit Script(core::Device& device) : device_(device) {}

  uint32_t below(uint32_t limit) { return random_() % limit; }

  /// Any bits, but that floats lie between 0 and 1, as depth must, and that no bit is set beside stencil.
  Bytes noise(Format format, size_t size) {
    Bytes bytes(size);
    for (std::byte& byte : bytes) byte = static_cast<std::byte>(random_());
    const FormatInfo& row = format::info(format);
    const bool wideDepth = row.family == R32G8X24Typeless;
    const bool floats = row.type() == NumericType::Float && row.encoding == format::Encoding::Plain;
    if (!wideDepth && !floats && row.family != R32Typeless) return bytes;
    const Format typed = wideDepth ? D32FloatS8X24Uint : floats ? format : R32Float;
    const auto unit = [&] { return static_cast<float>(1 + below(1 << 20)) * 0x1p-20F; };
    for (size_t at = 0; at + row.blockBytes <= size; at += row.blockBytes) {
      format::Texel texel = format::toTexel({unit(), unit(), unit(), unit()});
      if (wideDepth) texel[1] = below(256);
      format::packTexel(typed, texel, &bytes[at]);
    }
    return bytes;
  }

  core::Resource& blank(const core::ResourceDesc& desc) {
    return *resources_.emplace_back(device_.createResource(desc));
  }

  core::Resource& noisy(const core::ResourceDesc& desc) { return noisy(desc, desc.format); }

  core::Resource& noisy(const core::ResourceDesc& desc, Format contents) {
    const size_t rowPitch =
        desc.dimension == Dimension::Buffer ? desc.width : format::rowBytes(desc.format, desc.width + 4);
    const size_t slicePitch = rowPitch * (desc.height + 1);
    const size_t size = slicePitch * desc.depth;
    const Bytes bytes = noise(contents, size * desc.subresourceCount());
    std::vector<core::ConstTexels> data;
    data.reserve(desc.subresourceCount());
    for (size_t i = 0; i < desc.subresourceCount(); ++i)
      data.push_back({&bytes[i * size], rowPitch, slicePitch});
    return *resources_.emplace_back(device_.createResource(desc, data));
  }

  void generateMips(core::Resource& texture, const core::ShaderViewDesc& view) {
    list.generateMips(*views_.emplace_back(device_.createShaderView(texture, view)));
  }

  /// Adds what the resource holds at this point to the outcome.
  void observe(core::Resource& resource) {
    core::ResourceDesc desc = resource.desc();
    desc.memory = core::Memory::Readback;
    desc.usage = {};
    observed_.push_back(&blank(desc));
    list.copyResource(*observed_.back(), resource);
  }

  Bytes outcome() {
    const auto queue = device_.createQueue();
    const auto fence = std::make_shared<core::Fence>();
    queue->submit(list);
    queue->signal(fence, 1);
    fence->wait(1);
    EXPECT_FALSE(queue->failure());
    Bytes bytes;
    for (core::Resource* resource : observed_) {
      const core::ResourceDesc& desc = resource->desc();
      for (uint32_t i = 0; i < desc.subresourceCount(); ++i) {
        const core::Extent extent = core::mipExtent(desc, i % desc.mipLevels);
        const std::byte* start = resource->map(i).data;
        const size_t size = desc.dimension == Dimension::Buffer
                                ? desc.width
                                : format::imageBytes(desc.format, extent.width, extent.height, extent.depth);
        bytes.insert(bytes.end(), start, start + size);
      }
    }
    return bytes;
  }

  core::CommandList list;

 private:
  core::Device& device_;
  std::minstd_rand random_;
  std::vector<std::shared_ptr<core::Resource>> resources_;
  std::vector<std::shared_ptr<core::ShaderView>> views_;
  std::vector<core::Resource*> observed_;
};

core::ResourceDesc texture(Format format, core::Extent extent, core::ResourceUsage usage = {},
                           uint32_t mips = 1) {
  const bool volume = extent.depth > 1;
  return {.dimension = volume               ? Dimension::Texture3D
                       : extent.height == 1 ? Dimension::Texture1D
                                            : Dimension::Texture2D,
          .format = format,
          .width = extent.width,
          .height = extent.height,
          .depth = extent.depth,
          .arraySize = volume ? 1U : 2U,
          .mipLevels = mips,
          .usage = usage};
}

core::ShaderViewDesc viewOf(const core::ResourceDesc& desc, Format format) {
  using enum core::ViewDimension;
  return {.dimension = desc.dimension == Dimension::Texture3D   ? Texture3D
                       : desc.dimension == Dimension::Texture1D ? Texture1DArray
                                                                : Texture2DArray,
          .format = format,
          .mipCount = desc.mipLevels,
          .sliceCount = desc.arraySize};
}

/// Copies a random box of blocks between random subresources of two textures.
void copyAnyBox(Script& script, core::Resource& to, core::Resource& from) {
  core::CopyTexture copy = {.destination = {&to, script.below(to.desc().subresourceCount())},
                            .source = {&from, script.below(from.desc().subresourceCount())}};
  const auto blocksOf = [](const core::CopyLocation& end) {
    const core::ResourceDesc& desc = end.resource->desc();
    return inBlocks(desc.format, core::mipExtent(desc, end.subresource % desc.mipLevels));
  };
  const core::Extent toBlocks = blocksOf(copy.destination);
  const core::Extent fromBlocks = blocksOf(copy.source);
  const FormatInfo& toRow = format::info(to.desc().format);
  const FormatInfo& fromRow = format::info(from.desc().format);
  const auto axis = [&](uint32_t core::Extent::* size, uint32_t toBlock, uint32_t fromBlock,
                        uint32_t& toStart, uint32_t& fromStart) {
    const uint32_t count = 1 + script.below(std::min(toBlocks.*size, fromBlocks.*size));
    toStart = script.below(toBlocks.*size - count + 1) * toBlock;
    fromStart = script.below(fromBlocks.*size - count + 1) * fromBlock;
    copy.sourceBox.extent.*size = count * fromBlock;
  };
  axis(&core::Extent::width, toRow.blockWidth, fromRow.blockWidth, copy.x, copy.sourceBox.x);
  axis(&core::Extent::height, toRow.blockHeight, fromRow.blockHeight, copy.y, copy.sourceBox.y);
  axis(&core::Extent::depth, 1, 1, copy.z, copy.sourceBox.z);
  script.list.copyTexture(copy);
}

class GpuTransfers : public GpuTest {
 protected:
  template <typename Record>
  std::pair<Bytes, Bytes> outcomes(const Record& record) {
    Script actual(device());
    Script expected(*reference_);
    record(actual);
    record(expected);
    return {actual.outcome(), expected.outcome()};
  }

  template <typename Record>
  void expectSame(const Record& record) {
    const auto [actual, expected] = outcomes(record);
    ASSERT_FALSE(expected.empty());
    const auto [got, wanted] = std::ranges::mismatch(actual, expected);
    if (got == actual.end()) return;
    ADD_FAILURE() << "Byte " << got - actual.begin() << " of " << actual.size() << " is "
                  << static_cast<int>(*got) << ", not " << static_cast<int>(*wanted);
  }

  /// Each channel may be `steps` codes from the reference's.
  template <typename Record>
  void expectNear(const FormatInfo& row, uint32_t steps, const Record& record) {
    const auto [actual, expected] = outcomes(record);
    ASSERT_FALSE(expected.empty());
    for (size_t at = 0; at < actual.size(); at += row.blockBytes) {
      for (const format::Channel& channel : row.channels) {
        if (!channel.present()) continue;
        const auto code = [&](const Bytes& bytes) {
          std::array<uint32_t, 4> words{};
          std::memcpy(words.data(), &bytes[at], row.blockBytes);
          const uint32_t unused = 32 - channel.bits;
          const uint32_t top = words[channel.offset / 32] >> channel.offset % 32 << unused;
          return channel.type == NumericType::Snorm ? int64_t{static_cast<int32_t>(top) >> unused}
                                                    : top >> unused;
        };
        ASSERT_LE(std::abs(code(actual) - code(expected)), steps) << "at texel " << at / row.blockBytes;
      }
    }
  }

 private:
  std::unique_ptr<core::Device> reference_ = reference::createDevice();
};

/// Calls `check` with each format that has the capability, and a row, an image and a volume if it allows
/// them.
template <typename Check>
void forEachShape(Capability capability, const Check& check) {
  constexpr std::pair<Capability, core::Extent> kShapes[] = {{Capability::Texture1D, {24, 1, 1}},
                                                             {Capability::Texture2D, {24, 12, 1}},
                                                             {Capability::Texture3D, {24, 12, 5}}};
  for (const FormatInfo& row : format::allFormats()) {
    for (const auto& [dimension, extent] : kShapes) {
      if (!row.supports(capability | dimension)) continue;
      SCOPED_TRACE(testing::Message() << row.name << ' ' << extent.height << 'x' << extent.depth);
      check(row, extent);
    }
  }
}

TEST_F(GpuTransfers, BoxesMoveBetweenNewFilledAndMappableTextures) {
  forEachShape(Capability::None, [&](const FormatInfo& row, const core::Extent& extent) {
    // An odd level of a 4:2:2 texture has a green that belongs to no texel.
    const core::ResourceDesc desc = texture(row.format, extent, {}, row.blockWidth == 2 ? 3 : 5);
    expectSame([&](Script& script) {
      core::ResourceDesc mappable = desc;
      mappable.memory = core::Memory::Upload;
      const std::array textures = {&script.noisy(desc), &script.blank(desc), &script.noisy(mappable)};
      for (uint32_t i = 0; i < 12; ++i) copyAnyBox(script, *textures[i % 3], *textures[(i + 1 + i / 6) % 3]);
      for (core::Resource* each : textures) script.observe(*each);
    });
  });
}

TEST_F(GpuTransfers, BuffersMayHaveAnyOffsetAndPitches) {
  forEachShape(Capability::None, [&](const FormatInfo& row, const core::Extent& extent) {
    expectSame([&](Script& script) {
      const core::ResourceDesc desc = texture(row.format, extent);
      core::Resource& from = script.noisy(desc);
      for (const uint32_t slack : {0U, 1U, 2U, uint32_t{row.blockBytes}}) {
        const auto rowPitch = static_cast<uint32_t>(format::rowBytes(row.format, extent.width) + slack);
        const uint32_t slicePitch = rowPitch * format::rowCount(row.format, extent.height) + slack;
        core::Resource& buffer = script.noisy({.width = slicePitch * extent.depth + slack});
        core::Resource& to = script.blank(desc);
        const core::CopyLocation between = {&buffer, 0, row.format, extent, slack, rowPitch, slicePitch};
        script.list.copyTexture({.destination = between, .source = {&from}, .sourceBox = {.extent = extent}});
        script.list.copyTexture({.destination = {&to}, .source = between, .sourceBox = {.extent = extent}});
        script.observe(buffer);
        script.observe(to);
      }
    });
  });
}

TEST_F(GpuTransfers, BitsMoveBetweenCompressedPlainAndDepthTextures) {
  constexpr std::pair<Format, Format> kPairs[] = {{BC1Unorm, R32G32Uint},       {BC4Snorm, R16G16B16A16Uint},
                                                  {BC7Unorm, R32G32B32A32Uint}, {R9G9B9E5Sharedexp, R32Uint},
                                                  {D32Float, R32Float},         {D16Unorm, R16Uint}};
  for (const auto& pair : kPairs) {
    const Format first = pair.first;
    const Format second = pair.second;
    SCOPED_TRACE(format::info(first).name);
    expectSame([&](Script& script) {
      const std::array textures = {&script.noisy(texture(first, {20, 12, 1}, {}, 5)),
                                   &script.noisy(texture(second, {5, 3, 1}, {}, 3))};
      for (uint32_t i = 0; i < 40; ++i) copyAnyBox(script, *textures[i % 2], *textures[1 - i % 2]);
      for (core::Resource* each : textures) script.observe(*each);
    });
  }
}

TEST_F(GpuTransfers, ATextureLargerThanOneConversionIsCopiedInParts) {
  expectSame([](Script& script) {
    core::ResourceDesc desc = texture(R32G32B32Uint, {2048, 700, 1});
    desc.arraySize = 1;
    script.observe(script.noisy(desc));
  });
}

TEST_F(GpuTransfers, RectanglesOfTargetsAreCleared) {
  forEachShape(Capability::RenderTarget, [&](const FormatInfo& row, const core::Extent& extent) {
    expectSame([&](Script& script) {
      core::Resource& target = script.noisy(texture(row.family, extent, {.renderTarget = true}, 2));
      const core::Rect rects[] = {{1, 0, 4, 3}, {7, 0, 99, 99}};
      script.list.clearRenderTarget({&target, row.format, 1, 1}, {0.3F, -0.7F, 7e4F, 0.6F}, rects);
      script.list.clearRenderTarget({&target, row.format, 0, 0}, {-3e9F, 5e9F, 1.9F, 0.4F});
      script.observe(target);
    });
  });
}

TEST_F(GpuTransfers, DepthAndStencilAreClearedApart) {
  forEachShape(Capability::DepthTarget, [&](const FormatInfo& row, const core::Extent& extent) {
    expectSame([&](Script& script) {
      core::Resource& target = script.noisy(texture(row.family, extent, {.depthStencil = true}));
      const core::TargetView view = {&target, row.format, 0, 0, 2};
      script.list.clearDepthStencil(view, 1.0F, std::nullopt, std::array{core::Rect{1, 0, 9, 3}});
      script.list.clearDepthStencil(view, std::nullopt, 0x5A, std::array{core::Rect{5, 0, 14, 7}});
      script.observe(target);
    });
  });
}

TEST_F(GpuTransfers, UnorderedViewsAreClearedToExactBits) {
  using Bits = std::array<uint32_t, 4>;
  constexpr Bits kPatterns[] = {
      {}, {0x3F803C40, 0x40003C21, 0x3F003C02, 0x3F803C01}, {0x7F81FD01, 1, 0x8080, ~0U}};
  forEachShape(Capability::RenderTarget, [&](const FormatInfo& row, const core::Extent& extent) {
    if (!format::allowsUnorderedAccess(row)) return;
    expectSame([&](Script& script) {
      for (const Bits& bits : kPatterns) {
        const core::ResourceDesc desc = texture(row.family, extent, {.unorderedAccess = true});
        core::UnorderedView view = {&script.noisy(desc), viewOf(desc, row.format)};
        view.desc.firstSlice = view.desc.sliceCount = 1;
        script.list.clearUnorderedView(view, bits, std::array{core::Rect{3, 0, 10, 5}});
        script.observe(*view.resource);
        view.desc.firstSlice = 0;
        view.desc.sliceCount = desc.depth * desc.arraySize;
        script.list.clearUnorderedView(view, bits);
        script.observe(*view.resource);

        if (!row.supports(Capability::BufferView)) continue;
        core::Resource& buffer = script.noisy({.width = 400, .usage = {.unorderedAccess = true}});
        const core::ShaderViewDesc elements = {.dimension = core::ViewDimension::TypedBuffer,
                                               .format = row.format,
                                               .byteOffset = row.blockBytes * script.below(5),
                                               .elementCount = 16 + script.below(2)};
        script.list.clearUnorderedView({&buffer, elements}, bits);
        script.observe(buffer);
      }
    });
  });
}

TEST_F(GpuTransfers, AMipIsTheMeanByArea) {
  forEachShape(Capability::MipGeneration, [&](const FormatInfo& row, const core::Extent& even) {
    // A sum of up to 27 floats, in any order, may be that many steps out. Narrower channels round once.
    const uint32_t steps = row.channels[0].bits == 32 ? 27 : 1;
    for (const core::Extent& extent : {even, core::Extent{7, even.height == 1 ? 1U : 5U, even.depth}}) {
      expectNear(row, steps, [&](Script& script) {
        const core::ResourceDesc desc =
            texture(row.family, extent, {.shaderResource = true, .renderTarget = true}, 2);
        core::Resource& levels = script.noisy(desc, row.format);
        script.generateMips(levels, viewOf(desc, row.format));
        script.observe(levels);
      });
    }
  });
}

TEST_F(GpuTransfers, EqualSamplesResolveToThemselvesInAnyFormatAndDestination) {
  forEachShape(Capability::Blendable, [&](const FormatInfo& row, const core::Extent& extent) {
    core::ResourceDesc desc = texture(row.family, extent, {.renderTarget = true});
    if (desc.dimension != Dimension::Texture2D) return;
    desc.sampleCount = 4;
    if (!device().hasSampleCount(row.format, desc.sampleCount)) return;
    expectNear(row, 0, [&](Script& script) {
      core::Resource& samples = script.blank(desc);
      script.list.clearRenderTarget({&samples, row.format, 0, 1}, {0.3F, -0.7F, 0.9F, 0.6F},
                                    std::array{core::Rect{1, 2, 9, 7}});
      for (const Format format : {row.format, row.family}) {
        for (const bool target : {false, true}) {
          core::Resource& means = script.noisy(texture(format, {48, 24, 1}, {.renderTarget = target}, 2));
          script.list.resolve({&means, 3, &samples, 1, row.format});
          script.observe(means);
        }
      }
    });
  });
}

TEST_F(GpuTransfers, SamplesMoveBetweenDepthAndColour) {
  for (const auto& formats : {std::pair(D32Float, R32Float), std::pair(D16Unorm, R16Unorm)}) {
    expectSame([&](Script& script) {
      const auto [depthFormat, colorFormat] = formats;
      const auto multisampled = [&](Format format, core::ResourceUsage usage) -> core::Resource& {
        core::ResourceDesc desc = texture(format, {8, 4, 1}, usage);
        desc.sampleCount = 4;
        return script.blank(desc);
      };
      core::Resource& color = multisampled(colorFormat, {.renderTarget = true});
      core::Resource& depth = multisampled(format::info(depthFormat).family, {.depthStencil = true});
      core::Resource& means = script.blank(texture(colorFormat, {8, 4, 1}));
      script.list.clearRenderTarget({&color, colorFormat, 0, 1}, {0.3F}, std::array{core::Rect{1, 1, 5, 3}});
      script.list.copyResource(depth, color);
      script.list.clearDepthStencil({&depth, depthFormat, 0, 1}, 1.0F, {},
                                    std::array{core::Rect{4, 0, 6, 2}});
      script.list.copyResource(color, depth);
      script.list.resolve({&means, 0, &color, 1, colorFormat});
      script.list.resolve({&means, 1, &depth, 1, colorFormat});
      script.observe(means);
    });
  }
}

TEST_F(GpuTransfers, AGpuThatLacksFormatsCopiesAndClearsTheirSubstitutes) {
  {
    const Intercept<vkGetPhysicalDeviceFormatProperties2> sparing(
        [](auto real, VkPhysicalDevice physical, VkFormat format, VkFormatProperties2* properties) {
          const bool lacks =
              format == VK_FORMAT_D24_UNORM_S8_UINT || format == VK_FORMAT_R5G6B5_UNORM_PACK16 ||
              format == VK_FORMAT_A1R5G5B5_UNORM_PACK16 || format == VK_FORMAT_A4R4G4B4_UNORM_PACK16;
          if (!lacks) real(physical, format, properties);
        });
    use(std::make_shared<Gpu>(gpu().physical()));
  }
  for (const Format format : {D24UnormS8Uint, B5G6R5Unorm, B5G5R5A1Unorm, B4G4R4A4Unorm}) {
    const FormatInfo& row = format::info(format);
    SCOPED_TRACE(row.name);
    const core::ResourceDesc desc =
        texture(row.family, {24, 12, 1}, {.renderTarget = !row.hasDepth, .depthStencil = row.hasDepth}, 3);
    ASSERT_TRUE(gpu().formats().storage(desc).substitute);
    expectSame([&](Script& script) {
      const std::array textures = {&script.noisy(desc), &script.blank(desc)};
      for (uint32_t i = 0; i < 8; ++i) copyAnyBox(script, *textures[1], *textures[0]);
      const std::array rects = {core::Rect{1, 0, 9, 3}};
      if (row.hasDepth) {
        script.list.clearDepthStencil({textures[0], format}, 1.0F, 0x5A, rects);
      } else {
        script.list.clearRenderTarget({textures[0], format}, {0.32F, 0.73F, 0.93F, 0.6F}, rects);
      }
      for (core::Resource* each : textures) script.observe(*each);
    });
  }
}

// Not every GPU needs these substitutes, so their conversions are run directly.
TEST_F(GpuTransfers, SubstitutesHoldTheNearestValueAndGiveBackEveryBit) {
  constexpr size_t kTexels = 4096;
  constexpr std::pair<Format, Format> kSubstitutes[] = {{D24UnormS8Uint, D32FloatS8X24Uint},
                                                        {B5G6R5Unorm, R16G16B16A16Unorm},
                                                        {B5G5R5A1Unorm, R16G16B16A16Unorm},
                                                        {B4G4R4A4Unorm, R8G8B8A8Unorm}};
  Recorder recorder(gpu());
  Transfers transfers(recorder);
  for (const auto& [format, layout] : kSubstitutes) {
    const FormatInfo& row = format::info(format);
    SCOPED_TRACE(row.name);
    const VkImageAspectFlags aspects =
        row.hasDepth ? VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    const Recoding recoding(format, {exactFormat(layout), aspects, layout, true}, kTexels);
    const DeviceBuffer own(gpu(), recoding.ownBytes(), Placement::Host);
    const DeviceBuffer stored(gpu(), recoding.storedBytes(), Placement::Host);
    const DeviceBuffer again(gpu(), recoding.ownBytes(), Placement::Host);
    const auto all = [](const DeviceBuffer& buffer) { return Scratch{buffer.handle(), 0, buffer.size()}; };
    std::ranges::copy(Script(device()).noise(format, own.size()), own.data());
    std::memset(own.data(), 0, row.blockBytes);
    std::memset(own.data() + row.blockBytes, 0xFF, row.blockBytes);
    recoding.toStored(transfers, all(own), all(stored));
    recoding.toOwn(transfers, all(stored), all(again));
    recorder.wait(recorder.submit());

    EXPECT_EQ(std::memcmp(own.data(), again.data(), own.size()), 0);
    const Format plane = row.hasDepth ? R32Float : layout;
    const size_t planeBytes = format::info(plane).blockBytes;
    for (size_t i = 0; i < kTexels; ++i) {
      const auto wanted = format::toColor(format::unpackTexel(format, own.data() + i * row.blockBytes));
      const auto got = format::toColor(format::unpackTexel(plane, stored.data() + i * planeBytes));
      for (size_t c = 0; c < (row.hasDepth ? 1 : got.size()); ++c)
        ASSERT_NEAR(got[c], wanted[c], row.hasDepth ? 0 : 0.51 / UINT16_MAX) << i;
    }
  }
}

}  // namespace
}  // namespace weft::vulkan
