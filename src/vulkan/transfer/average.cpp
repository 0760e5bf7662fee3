// Resolves and mip generation. Vulkan's own commands know only an image's own format; kernels do the rest.
#include "vulkan/gpu.h"
#include "vulkan/transfer/blocks.h"
#include "vulkan/transfer/kernels.h"
#include "vulkan/transfer/transfer.h"

namespace weft::vulkan {
namespace {

Canvas canvasOf(const core::TargetView& view) {
  Image& image = Image::from(*view.resource);
  const core::Extent extent = core::targetExtent(view);
  return {image.targetView(view),
          image.gpu().formats().target(view.format).format,
          {extent.width, extent.height}};
}

/// A linear filter is the mean by area only where it halves, and its weights are too coarse for 32 bits.
bool blitsExactly(const Image& image, Format format, const core::Extent& from) {
  constexpr VkFormatFeatureFlags2 kNeeded = VK_FORMAT_FEATURE_2_BLIT_SRC_BIT |
                                            VK_FORMAT_FEATURE_2_BLIT_DST_BIT |
                                            VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT;
  const auto halves = [](uint32_t size) { return size == 1 || size % 2 == 0; };
  const Storage& storage = image.storage();
  return halves(from.width) && halves(from.height) && from.depth == 1 &&
         format::info(format).channels[0].bits < 32 && viewFormat(storage, format) == storage.format &&
         (image.gpu().formats().features(storage.format).image & kNeeded) == kNeeded;
}

VkOffset3D cornerOf(const core::Extent& extent) {
  return {static_cast<int32_t>(extent.width), static_cast<int32_t>(extent.height), 1};
}

void drawLevel(Transfers& transfers, Image& image, const core::ShaderViewDesc& view, uint32_t mip) {
  const core::ResourceDesc& desc = image.desc();
  const core::Extent from = core::mipExtent(desc, mip - 1);
  const bool volume = desc.dimension == core::Dimension::Texture3D;
  const auto [kernel, type] = volume ? std::pair(Kernel::Reduce3D, VK_IMAGE_VIEW_TYPE_3D)
                              : desc.dimension == core::Dimension::Texture1D
                                  ? std::pair(Kernel::Reduce1D, VK_IMAGE_VIEW_TYPE_1D)
                                  : std::pair(Kernel::Reduce2D, VK_IMAGE_VIEW_TYPE_2D);
  const uint32_t count = volume ? core::mipExtent(desc, mip).depth : view.sliceCount;
  for (uint32_t i = 0; i < count; ++i) {
    const uint32_t slice = volume ? i : view.firstSlice + i;
    VkImageView source = image.view({.type = type,
                                     .format = viewFormat(image.storage(), view.format),
                                     .firstMip = mip - 1,
                                     .firstSlice = volume ? 0 : slice});
    transfers.kernels().draw(transfers.recorder(), kernel, source,
                             canvasOf({&image, view.format, mip, slice}),
                             {from.width, from.height, from.depth, volume ? slice : 0});
  }
}

}  // namespace

void Transfers::run(const core::GenerateMips& command) {
  const core::ShaderViewDesc& view = command.view->desc();
  Image& image = Image::from(command.view->resource());
  for (uint32_t mip = view.firstMip + 1; mip < view.firstMip + view.mipCount; ++mip) {
    VkCommandBuffer commands = recorder_.commandsAfterBarrier();
    const core::Extent from = core::mipExtent(image.desc(), mip - 1);
    if (!blitsExactly(image, view.format, from)) {
      drawLevel(*this, image, view, mip);
      continue;
    }
    const VkImageBlit blit = {
        .srcSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, mip - 1, view.firstSlice, view.sliceCount},
        .srcOffsets = {{}, cornerOf(from)},
        .dstSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, mip, view.firstSlice, view.sliceCount},
        .dstOffsets = {{}, cornerOf(core::mipExtent(image.desc(), mip))}};
    vkCmdBlitImage(commands, image.handle(), VK_IMAGE_LAYOUT_GENERAL, image.handle(), VK_IMAGE_LAYOUT_GENERAL,
                   1, &blit, VK_FILTER_LINEAR);
  }
}

void Transfers::run(const core::Resolve& resolve) {
  Image& source = Image::from(*resolve.source);
  const core::ResourceDesc& desc = source.desc();
  const VkFormat format = viewFormat(source.storage(), resolve.format);
  if (isImage(resolve.destination->desc())) {
    Image& destination = Image::from(*resolve.destination);
    const Region to = Region::whole(destination, resolve.destinationSubresource);
    if (source.storage().format == format && destination.storage().format == format &&
        !source.storage().isDepth()) {
      const VkImageResolve region = {
          .srcSubresource = Region::whole(source, resolve.sourceSubresource).layers(),
          .dstSubresource = to.layers(),
          .extent = to.extent()};
      return vkCmdResolveImage(recorder_.commandsAfterBarrier(), source.handle(), VK_IMAGE_LAYOUT_GENERAL,
                               destination.handle(), VK_IMAGE_LAYOUT_GENERAL, 1, &region);
    }
    if ((destination.usage() & VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT) != 0) {
      recorder_.commandsAfterBarrier();
      VkImageView samples = source.view(
          {.format = format, .aspects = source.storage().aspects, .firstSlice = resolve.sourceSubresource});
      const Canvas canvas =
          canvasOf({&destination, resolve.format, to.layers().mipLevel, to.layers().baseArrayLayer});
      return kernels_->draw(recorder_, Kernel::Resolve, samples, canvas, {desc.sampleCount});
    }
  }

  const auto between =
      std::make_shared<Image>(recorder_.gpu(), core::ResourceDesc{.dimension = desc.dimension,
                                                                  .format = resolve.format,
                                                                  .width = desc.width,
                                                                  .height = desc.height,
                                                                  .usage = {.renderTarget = true}});
  recorder_.keep(between);
  initialize(*between, {});
  run(core::Resolve{between.get(), 0, &source, resolve.sourceSubresource, resolve.format});
  run(core::CopyTexture{.destination = {resolve.destination, resolve.destinationSubresource},
                        .source = {between.get()},
                        .sourceBox = {.extent = {desc.width, desc.height}}});
}

}  // namespace weft::vulkan
