// Shader resource views and unordered access views as Vulkan's image and buffer views.
#include "vulkan/view.h"

#include <optional>

#include "base/error.h"
#include "core/view_shape.h"
#include "vulkan/gpu.h"
#include "vulkan/stand_in.h"

namespace weft::vulkan {
namespace {

using core::ViewDimension;
using format::NumericType;
using shader::ResourceDimension;
using shader::ReturnType;

constexpr uint32_t kWordBytes = 4;

bool isBuffer(const core::ShaderViewDesc& view) { return view.dimension <= ViewDimension::StructuredBuffer; }

VkImageViewType typeOf(ViewDimension dimension) {
  switch (dimension) {
    case ViewDimension::Texture1D: return VK_IMAGE_VIEW_TYPE_1D;
    case ViewDimension::Texture1DArray: return VK_IMAGE_VIEW_TYPE_1D_ARRAY;
    case ViewDimension::Texture2DArray:
    case ViewDimension::Texture2DMSArray: return VK_IMAGE_VIEW_TYPE_2D_ARRAY;
    case ViewDimension::Texture3D: return VK_IMAGE_VIEW_TYPE_3D;
    case ViewDimension::TextureCube: return VK_IMAGE_VIEW_TYPE_CUBE;
    case ViewDimension::TextureCubeArray: return VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
    default: return VK_IMAGE_VIEW_TYPE_2D;
  }
}

/// Programs often bind an array where one texture is declared, or the reverse, and GPUs let them.
std::optional<VkImageViewType> typeAsDeclared(VkImageViewType own, uint32_t samples,
                                              ResourceDimension declared) {
  const auto when = [](bool suits, VkImageViewType type) {
    return suits ? std::optional(type) : std::nullopt;
  };
  const bool line = own == VK_IMAGE_VIEW_TYPE_1D || own == VK_IMAGE_VIEW_TYPE_1D_ARRAY;
  const bool volume = own == VK_IMAGE_VIEW_TYPE_3D;
  const bool cube = own == VK_IMAGE_VIEW_TYPE_CUBE || own == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
  const bool flat = !line && !volume;
  switch (declared) {
    case ResourceDimension::Texture1D: return when(line, VK_IMAGE_VIEW_TYPE_1D);
    case ResourceDimension::Texture1DArray: return when(line, VK_IMAGE_VIEW_TYPE_1D_ARRAY);
    case ResourceDimension::Texture2D: return when(flat && samples == 1, VK_IMAGE_VIEW_TYPE_2D);
    case ResourceDimension::Texture2DArray: return when(flat && samples == 1, VK_IMAGE_VIEW_TYPE_2D_ARRAY);
    case ResourceDimension::Texture2DMs: return when(flat && samples > 1, VK_IMAGE_VIEW_TYPE_2D);
    case ResourceDimension::Texture2DMsArray: return when(flat && samples > 1, VK_IMAGE_VIEW_TYPE_2D_ARRAY);
    case ResourceDimension::Texture3D: return when(volume, VK_IMAGE_VIEW_TYPE_3D);
    case ResourceDimension::TextureCube: return when(cube, VK_IMAGE_VIEW_TYPE_CUBE);
    case ResourceDimension::TextureCubeArray: return when(cube, VK_IMAGE_VIEW_TYPE_CUBE_ARRAY);
    default: return std::nullopt;
  }
}

void retype(Image::ViewKey& key, VkImageViewType type) {
  key.type = type;
  if (type == VK_IMAGE_VIEW_TYPE_1D || type == VK_IMAGE_VIEW_TYPE_2D) key.sliceCount = 1;
  if (type == VK_IMAGE_VIEW_TYPE_CUBE) key.sliceCount = core::kCubeFaces;
}

/// What a shader can tell of a type: Uint, Sint or Float.
NumericType kindOf(NumericType type) {
  return type == NumericType::Uint || type == NumericType::Sint ? type : NumericType::Float;
}

NumericType declaredKind(const shader::ResourceDeclaration& declaration) {
  if (declaration.returnType[0] == ReturnType::Uint) return NumericType::Uint;
  return declaration.returnType[0] == ReturnType::Sint ? NumericType::Sint : NumericType::Float;
}

/// The format itself if it is of the declared kind, else one of its family that gives the same bits, else
/// Unknown.
Format formatAsDeclared(Format format, const shader::ResourceDeclaration& declaration) {
  const format::FormatInfo& own = format::info(format);
  const NumericType declared = declaredKind(declaration);
  if (kindOf(own.type()) == declared) return format;
  if (own.channels[0].bits != 32) return Format::Unknown;
  for (const format::FormatInfo& row : format::allFormats()) {
    if (row.family == own.family && row.type() == declared && !row.hasDepth) return row.format;
  }
  return Format::Unknown;
}

bool declaresBuffer(const core::ShaderViewDesc& view, ResourceDimension declared) {
  switch (view.dimension) {
    case ViewDimension::TypedBuffer: return declared == ResourceDimension::Buffer;
    case ViewDimension::RawBuffer: return declared == ResourceDimension::RawBuffer;
    case ViewDimension::StructuredBuffer: return declared == ResourceDimension::StructuredBuffer;
    default: return false;
  }
}

VkDeviceSize bytesOf(const core::ShaderViewDesc& view) {
  return VkDeviceSize{view.elementCount} * core::elementBytes(view);
}

void checkBufferView(const Gpu& gpu, const core::ShaderViewDesc& view, VkFormatFeatureFlags2 use) {
  const bool typed = core::isTyped(view);
  if (typed && (gpu.formats().features(exactFormat(view.format)).buffer & use) == 0) {
    fail(ErrorCode::NotImplemented, "This GPU has no such view of a buffer in the format {}.",
         format::info(view.format).name);
  }
  const VkDeviceSize texels = typed ? view.elementCount : bytesOf(view) / kWordBytes;
  if (texels > gpu.limits().maxTexelBufferElements) {
    fail(ErrorCode::NotImplemented, "The view has {} texels or words, but this GPU allows {}.", texels,
         gpu.limits().maxTexelBufferElements);
  }
}

bool isStencilView(Format format) {
  return format == Format::X24TypelessG8Uint || format == Format::X32TypelessG8X24Uint;
}

/// Where each of the DXGI format's channels is found. A channel that the image lacks too is left alone, so
/// that most views have no swizzle.
std::array<VkComponentSwizzle, 4> channelsOf(Format format, const Storage& storage) {
  std::array sources = {VK_COMPONENT_SWIZZLE_R, VK_COMPONENT_SWIZZLE_G, VK_COMPONENT_SWIZZLE_B,
                        VK_COMPONENT_SWIZZLE_A};
  if (isStencilView(format))
    return {VK_COMPONENT_SWIZZLE_ZERO, VK_COMPONENT_SWIZZLE_R, VK_COMPONENT_SWIZZLE_ZERO,
            VK_COMPONENT_SWIZZLE_A};
  const format::FormatInfo& row = format::info(format);
  if (storage.isDepth() || (!storage.substitute && row.family != Format::B8G8R8X8Typeless)) return sources;
  for (size_t c = 0; c < sources.size(); ++c) {
    if (!row.channels[c].present())
      sources[c] = c == 3 ? VK_COMPONENT_SWIZZLE_ONE : VK_COMPONENT_SWIZZLE_ZERO;
  }
  return sources;
}

}  // namespace

ShaderView::ShaderView(core::Resource& resource, const core::ShaderViewDesc& desc)
    : core::ShaderView(resource, desc), owner_(Resource::from(resource).weak_from_this()) {
  Resource& own = Resource::from(resource);
  if (readsThroughStandIn(own, desc)) {
    own.expectStandIns();
    const Seen copy = standInFor(own, desc);
    standIn_ = std::make_unique<ShaderView>(copy.resource, copy.view);
    components_ = standIn_->components_;
  } else if (isBuffer(desc)) {
    checkBufferView(own.gpu(), desc, VK_FORMAT_FEATURE_2_UNIFORM_TEXEL_BUFFER_BIT);
  } else {
    describeImage(Image::from(resource));
  }
}

void ShaderView::describeImage(const Image& image) {
  const core::ShaderViewDesc& view = desc();
  const Storage& storage = image.storage();
  const format::FormatInfo& row = format::info(view.format);
  key_ = {.type = typeOf(view.dimension),
          .format = viewFormat(storage, view.format),
          .firstMip = view.firstMip,
          .mipCount = view.mipCount,
          .firstSlice = view.firstSlice,
          .sliceCount = view.sliceCount};
  if (storage.isDepth())
    key_.aspects = isStencilView(view.format) ? VK_IMAGE_ASPECT_STENCIL_BIT : VK_IMAGE_ASPECT_DEPTH_BIT;

  std::array<VkComponentSwizzle, 4> channels = channelsOf(view.format, storage);
  if (view.minLod > static_cast<float>(view.firstMip + view.mipCount - 1)) {
    // §5.8.5: with every level hidden, each read is out of bounds. The sizes are still the view's.
    for (size_t c = 0; c < channels.size(); ++c) {
      if (row.channels[c].present()) channels[c] = VK_COMPONENT_SWIZZLE_ZERO;
    }
  } else if (view.minLod > static_cast<float>(view.firstMip)) {
    if (!image.gpu().abilities().imageViewMinLod)
      failNotImplemented("a resource's LOD clamp on a GPU without VK_EXT_image_view_min_lod");
    key_.minLod = view.minLod;
  }

  // Vulkan leaves ONE undefined for depth and stencil, whose alpha is one anyway.
  const std::array sources = {channels[0],
                              channels[1],
                              channels[2],
                              channels[3],
                              VK_COMPONENT_SWIZZLE_ZERO,
                              storage.isDepth() ? VK_COMPONENT_SWIZZLE_A : VK_COMPONENT_SWIZZLE_ONE};
  std::array<VkComponentSwizzle, 4> chosen{};
  for (size_t c = 0; c < chosen.size(); ++c) {
    const VkComponentSwizzle source = sources[static_cast<size_t>(view.swizzle[c])];
    chosen[c] = source == VK_COMPONENT_SWIZZLE_R + c ? VK_COMPONENT_SWIZZLE_IDENTITY : source;
    key_.components[c] = chosen[c];
  }
  components_ = {chosen[0], chosen[1], chosen[2], chosen[3]};
  comparedAsDepth_ = comparesThroughStandIn(image, view.format);
  samples_ = image.desc().sampleCount;
}

VkImageView ShaderView::imageView(const shader::ResourceDeclaration& declaration, bool compared) const {
  if (standIn_) return standIn_->imageView(declaration, compared);
  if (compared && comparedAsDepth_) {
    const std::shared_ptr<Resource> owner = retain();
    if (!owner) return VK_NULL_HANDLE;
    const Seen copy = depthStandInFor(*owner, desc());
    return ShaderView(copy.resource, copy.view).imageView(declaration, compared);
  }
  if (isBuffer(desc()) || owner_.expired()) return VK_NULL_HANDLE;
  const std::optional<VkImageViewType> type = typeAsDeclared(key_.type, samples_, declaration.dimension);
  const Format format = formatAsDeclared(desc().format, declaration);
  if (!type || format == Format::Unknown) return VK_NULL_HANDLE;
  const bool comparesColor = compared && key_.aspects == VK_IMAGE_ASPECT_COLOR_BIT;
  const bool own = type == key_.type && format == desc().format && !comparesColor;
  if (VkImageView known = image_.load(std::memory_order_acquire); own && known != VK_NULL_HANDLE)
    return known;

  const std::shared_ptr<Resource> owner = retain();
  if (!owner) return VK_NULL_HANDLE;
  Image& image = Image::from(*owner);
  Image::ViewKey key = key_;
  retype(key, *type);
  if (format != desc().format) {
    key.format = viewFormat(image.storage(), format);
    if (image.storage().isDepth() || !image.allows(key.format)) return VK_NULL_HANDLE;
  }
  // Direct3D does not let these formats be compared either.
  if (comparesColor && (image.gpu().formats().features(key.format).image &
                        VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT) == 0)
    return VK_NULL_HANDLE;
  VkImageView view = image.view(key);
  if (own) image_.store(view, std::memory_order_release);
  return view;
}

VkBufferView ShaderView::bufferView(const shader::ResourceDeclaration& declaration,
                                    BufferViews& views) const {
  if (standIn_) return standIn_->bufferView(declaration, views);
  const core::ShaderViewDesc& view = desc();
  if (!declaresBuffer(view, declaration.dimension) || owner_.expired()) return VK_NULL_HANDLE;
  const bool typed = core::isTyped(view);
  const Format format = typed ? formatAsDeclared(view.format, declaration) : Format::R32Uint;
  if (format == Format::Unknown) return VK_NULL_HANDLE;
  const bool own = !typed || format == view.format;
  if (VkBufferView known = buffer_.load(std::memory_order_acquire); own && known != VK_NULL_HANDLE)
    return known;

  const std::shared_ptr<Resource> owner = retain();
  if (!owner) return VK_NULL_HANDLE;
  const BufferViews::Found made =
      views.get(Buffer::from(*owner), {exactFormat(format), view.byteOffset, bytesOf(view)});
  if (own && made.keptByBuffer) buffer_.store(made.handle, std::memory_order_release);
  return made.handle;
}

namespace {

/// Unknown if the view cannot be what the shader declares.
Format unorderedFormat(Format view, const shader::ResourceDeclaration& declaration, bool atomic) {
  if (!atomic) return formatAsDeclared(view, declaration);
  if (format::info(view).family != Format::R32Typeless) return Format::Unknown;
  return declaredKind(declaration) == NumericType::Sint ? Format::R32Sint : Format::R32Uint;
}

}  // namespace

VkImageView storageImageView(const core::UnorderedView& view, const shader::ResourceDeclaration& declaration,
                             const spirv::Slot& slot) {
  const core::ShaderViewDesc& desc = view.desc;
  if (isBuffer(desc)) return VK_NULL_HANDLE;
  const std::optional<VkImageViewType> type =
      typeAsDeclared(typeOf(desc.dimension), 1, declaration.dimension);
  const Format format = unorderedFormat(desc.format, declaration, slot.atomic);
  if (!type || format == Format::Unknown) return VK_NULL_HANDLE;
  Image& image = Image::from(*view.resource);
  if (writesThroughStandIn(image, desc, slot.read)) {
    const Seen copy = standInFor(image, desc);
    return storageImageView({&copy.resource, copy.view}, declaration, slot);
  }
  Image::ViewKey key = {.format = viewFormat(image.storage(), format),
                        .usage = VK_IMAGE_USAGE_STORAGE_BIT,
                        .firstMip = desc.firstMip,
                        .firstSlice = desc.firstSlice,
                        .sliceCount = desc.sliceCount};
  retype(key, *type);
  return image.allows(key.format) ? image.view(key) : VK_NULL_HANDLE;
}

VkBufferView storageBufferView(const core::UnorderedView& view,
                               const shader::ResourceDeclaration& declaration, const spirv::Slot& slot,
                               BufferViews& views) {
  const core::ShaderViewDesc& desc = view.desc;
  if (!declaresBuffer(desc, declaration.dimension)) return VK_NULL_HANDLE;
  const Format format =
      core::isTyped(desc) ? unorderedFormat(desc.format, declaration, slot.atomic) : Format::R32Uint;
  if (format == Format::Unknown) return VK_NULL_HANDLE;
  if (format == Format::B8G8R8X8Unorm && slot.read)
    failNotImplemented("loads from an unordered access view of a B8G8R8X8_UNORM buffer on a GPU");
  Buffer& buffer = Buffer::from(*view.resource);
  checkBufferView(buffer.gpu(), desc, VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_BIT);
  return views.get(buffer, {exactFormat(format), desc.byteOffset, bytesOf(desc)}).handle;
}

VkBufferView counterView(const core::UnorderedView& view, BufferViews& views) {
  if (view.counter.buffer == nullptr) return VK_NULL_HANDLE;
  return views.get(Buffer::from(*view.counter.buffer), {VK_FORMAT_R32_UINT, view.counter.offset, kWordBytes})
      .handle;
}

}  // namespace weft::vulkan
