// Choosing stand-ins, and moving texels between them and their originals.
#include "vulkan/stand_in.h"

#include <algorithm>

#include "base/error.h"
#include "core/limits.h"
#include "format/texel.h"
#include "vulkan/gpu.h"
#include "vulkan/layout.h"
#include "vulkan/transfer/transfer.h"
#include "vulkan/uploads.h"
#include "vulkan/view.h"

namespace weft::vulkan {
namespace {

using Swizzles = std::array<core::Swizzle, 4>;
constexpr Swizzles kNoSwizzle = core::ShaderViewDesc().swizzle;

bool isDepth(const Resource& resource) {
  return isImage(resource.desc()) && static_cast<const Image&>(resource).storage().isDepth();
}

/// A format that every GPU can load and store, and that holds any texel of this one exactly.
Format widened(Format format) {
  if (format::info(format).family == Format::R32Typeless) return format;
  const format::NumericType type = format::info(format).type();
  if (type == format::NumericType::Uint) return Format::R32G32B32A32Uint;
  return type == format::NumericType::Sint ? Format::R32G32B32A32Sint : Format::R32G32B32A32Float;
}

/// Whether an unordered access view needs an image of the widened() format.
bool writesWidened(const Image& image, Format view, bool read) {
  if ((image.usage() & VK_IMAGE_USAGE_STORAGE_BIT) == 0) return true;
  // What is stored in the channels that these lack shows only to a load, which has no swizzle to hide it.
  if (view == Format::A8Unorm || view == Format::B8G8R8X8Unorm) return read;
  return image.storage().substitute;
}

/// A buffer of the texels in another format, which lasts until the open submission has run.
Buffer& converted(Recorder& recorder, std::span<const std::byte> texels, Format from, Format to,
                  const Swizzles& swizzle) {
  const size_t fromBytes = format::info(from).blockBytes;
  const size_t toBytes = format::info(to).blockBytes;
  const size_t count = texels.size() / fromBytes;
  const auto buffer = std::make_shared<Buffer>(
      recorder.gpu(),
      core::ResourceDesc{.width = static_cast<uint32_t>(count * toBytes), .memory = core::Memory::Readback});
  recorder.keep(buffer);
  const uint32_t one = format::defaultTexel(from)[3];
  for (size_t i = 0; i < count; ++i) {
    const format::Texel texel = format::unpackTexel(from, &texels[i * fromBytes]);
    const std::array choices = {texel[0], texel[1], texel[2], texel[3], 0U, one};
    format::Texel chosen;
    for (size_t c = 0; c < chosen.size(); ++c) chosen[c] = choices[static_cast<size_t>(swizzle[c])];
    format::packTexel(to, chosen, buffer->data() + i * toBytes);
  }
  return *buffer;
}

core::CopyLocation packedIn(Buffer& buffer, Format format, const core::Extent& extent) {
  return {.resource = &buffer,
          .format = format,
          .extent = extent,
          .rowPitch = static_cast<uint32_t>(format::rowBytes(format, extent.width)),
          .slicePitch = static_cast<uint32_t>(format::imageBytes(format, extent.width, extent.height))};
}

void copyTexels(Transfers& transfers, const Seen& to, const Seen& from) {
  const core::ShaderViewDesc& view = from.view;
  const core::ResourceDesc& desc = from.resource.desc();
  const bool volume = desc.dimension == core::Dimension::Texture3D;
  for (uint32_t i = 0; i < view.mipCount * (volume ? 1 : view.sliceCount); ++i) {
    const uint32_t mip = view.firstMip + i % view.mipCount;
    const uint32_t subresource = desc.subresource(mip, volume ? 0 : view.firstSlice + i / view.mipCount);
    core::Box box = {.extent = core::mipExtent(desc, mip)};
    if (volume)
      box = {.z = view.firstSlice, .extent = {box.extent.width, box.extent.height, view.sliceCount}};
    core::CopyTexture copy = {.destination = {&to.resource, volume ? to.view.firstMip : subresource},
                              .z = volume ? to.view.firstSlice : 0,
                              .source = {&from.resource, subresource},
                              .sourceBox = box};
    if (to.view.format != view.format) {
      Recorder& recorder = transfers.recorder();
      const auto bytes = static_cast<uint32_t>(
          format::imageBytes(view.format, box.extent.width, box.extent.height, box.extent.depth));
      const auto staging = std::make_shared<Buffer>(
          recorder.gpu(), core::ResourceDesc{.width = bytes, .memory = core::Memory::Readback});
      recorder.keep(staging);
      transfers.run(core::CopyTexture{.destination = packedIn(*staging, view.format, box.extent),
                                      .source = copy.source,
                                      .sourceBox = box});
      const std::vector<std::byte> texels = transfers.read({staging.get(), 0, bytes});
      copy.source = packedIn(converted(recorder, texels, view.format, to.view.format, kNoSwizzle),
                             to.view.format, box.extent);
      copy.sourceBox.z = 0;
    }
    transfers.run(copy);
  }
}

}  // namespace

bool readsThroughStandIn(const Resource& resource, const core::ShaderViewDesc& view) {
  const format::FormatInfo& row = format::info(view.format);
  if (view.dimension == core::ViewDimension::TypedBuffer) {
    const VkFormatFeatureFlags2 features = resource.gpu().formats().features(exactFormat(view.format)).buffer;
    return view.swizzle != kNoSwizzle || row.family == Format::B8G8R8X8Typeless ||
           (features & VK_FORMAT_FEATURE_2_UNIFORM_TEXEL_BUFFER_BIT) == 0;
  }
  return isDepth(resource) && (row.family == Format::R32Typeless || row.family == Format::R16Typeless) &&
         !row.supports(format::Capability::Comparison);
}

bool comparesColors(const Gpu& gpu) {
  const FormatTable& formats = gpu.formats();
  return (formats.features(VK_FORMAT_R32_SFLOAT).image & formats.features(VK_FORMAT_R16_UNORM).image &
          VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT) != 0;
}

bool comparesThroughStandIn(const Image& image, Format view) {
  return !image.storage().isDepth() && format::info(view).supports(format::Capability::Comparison) &&
         image.desc().dimension != core::Dimension::Texture3D && !comparesColors(image.gpu());
}

bool writesThroughStandIn(const Image& image, const core::ShaderViewDesc& view, bool read) {
  const bool sliced = view.dimension == core::ViewDimension::Texture3D &&
                      view.sliceCount != core::mipExtent(image.desc(), view.firstMip).depth;
  // With VK_EXT_image_sliced_view_of_3d, NVIDIA's driver misplaces the slices of many shapes of volume.
  return sliced || writesWidened(image, view.format, read);
}

Seen standInFor(Resource& original, const core::ShaderViewDesc& view) {
  core::ResourceDesc desc = original.desc();
  core::ShaderViewDesc same = view;
  Resource::StandInKey key = {.format = view.format};
  desc.memory = core::Memory::Device;
  desc.usage = {.shaderResource = true, .unorderedAccess = desc.usage.unorderedAccess};
  const bool widens =
      !isImage(desc) || (!isDepth(original) && writesWidened(Image::from(original), view.format, true));
  if (widens) same.format = widened(view.format);
  if (desc.dimension == core::Dimension::Buffer) {
    key = {view.format, view.byteOffset, view.elementCount, 0, view.swizzle};
    if (uint64_t{view.elementCount} * format::info(same.format).blockBytes > core::kMaxResourceBytes)
      fail(ErrorCode::OutOfMemory, "The GPU cannot convert a view of {} elements.", view.elementCount);
    desc.width = view.elementCount * format::info(same.format).blockBytes;
    same.byteOffset = 0;
    same.swizzle = kNoSwizzle;
  } else if (isDepth(original) || widens) {
    desc.format = same.format;
  }
  if (desc.dimension == core::Dimension::Texture3D) {
    key = {view.format, view.firstSlice, view.sliceCount, view.firstMip};
    const core::Extent level = core::mipExtent(desc, view.firstMip);
    desc.width = level.width;
    desc.height = level.height;
    desc.depth = view.sliceCount;
    desc.mipLevels = 1;
    same.firstMip = same.firstSlice = 0;
  }
  if (isImage(desc) &&
      format::imageBytes(same.format, desc.width, desc.height, desc.depth) > core::kMaxResourceBytes)
    fail(ErrorCode::OutOfMemory, "The GPU cannot convert a texture of {}x{}x{} texels.", desc.width,
         desc.height, desc.depth);
  return {original.standIn(key, [&] { return original.gpu().uploads().create(desc, {}); }), same};
}

Seen depthStandInFor(Resource& original, const core::ShaderViewDesc& view) {
  core::ResourceDesc desc = original.desc();
  desc.format = format::info(view.format).family;
  desc.usage = {.shaderResource = true, .depthStencil = true};
  return {
      original.standIn({.format = desc.format}, [&] { return original.gpu().uploads().create(desc, {}); }),
      view};
}

BoundStandIns::BoundStandIns(const Gpu& gpu, const Layout& layout,
                             std::span<const core::DescriptorTable> tables) {
  const auto note = [&](const spirv::Slot& slot, const core::Descriptor& descriptor) {
    if (const core::UnorderedView* view = descriptor.unorderedView()) {
      if (slot.kind != spirv::SlotKind::StorageImage || !isImage(view->resource->desc())) return;
      Image& image = Image::from(*view->resource);
      if (writesThroughStandIn(image, view->desc, slot.read))
        uses_.push_back({image.shared_from_this(), view->desc, slot.written});
    } else if (const core::ShaderView* read = descriptor.shaderView()) {
      const ShaderView& own = ShaderView::from(*read);
      if (!own.hasStandIn(slot.compared)) return;
      if (auto original = own.retain())
        uses_.push_back({std::move(original), own.desc(), false, !own.hasStandIn(false)});
    }
  };
  for (const SetIndex set : {kViewSet, kArraySet}) {
    for (const Layout::Entry& entry : layout.entries(set)) {
      if (entry.slot.oneSample || (!entry.slot.compared && !gpu.hasStandIns())) continue;
      const core::DescriptorTable& table = tables[entry.location.table];
      // An array's last element is always null.
      const uint64_t end = uint64_t{entry.location.offset} + std::max(entry.slot.count - 1, 1U);
      for (uint32_t i = entry.location.offset; i < std::min<uint64_t>(end, table.count); ++i)
        note(entry.slot, table[i]);
    }
  }
}

void BoundStandIns::fill(Transfers& transfers) const {
  for (const auto& [original, view, written, asDepth] : uses_) {
    transfers.recorder().keep(original);
    const Seen copy = asDepth ? depthStandInFor(*original, view) : standInFor(*original, view);
    if (isImage(original->desc())) {
      copyTexels(transfers, copy, {*original, view});
      continue;
    }
    const std::vector<std::byte> texels =
        transfers.read({original.get(), view.byteOffset, view.elementCount * core::elementBytes(view)});
    Buffer& wide = converted(transfers.recorder(), texels, view.format, copy.view.format, view.swizzle);
    transfers.run(core::CopyBuffer{&copy.resource, 0, {&wide, 0, wide.desc().width}});
  }
}

void BoundStandIns::writeBack(Transfers& transfers) const {
  for (const auto& [original, view, written, asDepth] : uses_) {
    if (written) copyTexels(transfers, {*original, view}, standInFor(*original, view));
  }
}

}  // namespace weft::vulkan
