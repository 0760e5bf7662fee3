// Unfiltered reads of textures and buffers.
#include "reference/texture.h"

#include <cstring>

#include "format/block_compression.h"
#include "pipeline/host_resource.h"
#include "pipeline/samples.h"

namespace weft::reference {
namespace {

using core::ViewDimension;
using pipeline::HostResource;

constexpr uint32_t kWordBytes = sizeof(uint32_t);

const std::byte* bufferStart(const core::ShaderView& view) {
  return HostResource::from(view.resource()).data() + view.desc().byteOffset;
}

Register loadFromBuffer(const core::ShaderView& view, uint32_t element) {
  const core::ShaderViewDesc& desc = view.desc();
  if (element >= desc.elementCount) return outOfBoundsTexel(desc.format);
  return format::unpackTexel(desc.format,
                             bufferStart(view) + size_t{element} * format::info(desc.format).blockBytes);
}

Register loadFromTexture(const core::ShaderView& view, const Register& address, const TexelOffset& offset,
                         uint32_t sample) {
  const core::ShaderViewDesc& desc = view.desc();
  const TextureShape shape = shapeOf(desc.dimension);
  TexelAddress texel = {
      .level = address[3], .slice = shape.array ? address[shape.axes] : 0, .sample = sample};
  if (texel.level >= desc.mipCount || isClampedOff(view, texel.level) || texel.slice >= desc.sliceCount ||
      sample >= sampleCount(&view)) {
    return outOfBoundsTexel(desc.format);
  }
  for (uint32_t axis = 0; axis < shape.axes; ++axis) {
    texel.position[axis] = address[axis] + static_cast<uint32_t>(offset[axis]);
    if (texel.position[axis] >= levelSize(view, texel.level)[axis]) return outOfBoundsTexel(desc.format);
  }
  return fetchTexel(view, texel);
}

}  // namespace

std::array<uint32_t, 3> levelSize(const core::ShaderView& view, uint32_t level) {
  const core::Extent extent = core::mipExtent(view.resource().desc(), view.desc().firstMip + level);
  return {extent.width, extent.height, extent.depth};
}

Register fetchTexel(const core::ShaderView& view, const TexelAddress& address) {
  const HostResource& resource = HostResource::from(view.resource());
  const core::ShaderViewDesc& desc = view.desc();
  const core::Texels texels = resource.texels(
      resource.desc().subresource(desc.firstMip + address.level, desc.firstSlice + address.slice));
  const auto [x, y, z] = address.position;
  return format::readTexel(desc.format, texels.data + (z + address.sample) * texels.slicePitch,
                           texels.rowPitch, x, y);
}

Register applySwizzle(const core::ShaderView& view, const Register& texel) {
  const uint32_t one = format::defaultTexel(view.desc().format)[3];
  const std::array choices = {texel[0], texel[1], texel[2], texel[3], 0U, one};
  Register result;
  for (size_t c = 0; c < result.size(); ++c) result[c] = choices[static_cast<size_t>(view.desc().swizzle[c])];
  return result;
}

Register outOfBoundsTexel(core::Format format) {
  return format::info(format).channels[3].present() ? Register{} : format::defaultTexel(format);
}

float resourceClamp(const core::ShaderView& view) {
  return view.desc().minLod - static_cast<float>(view.desc().firstMip);
}

bool isClampedOff(const core::ShaderView& view, uint32_t level) {
  const float clamp = resourceClamp(view);
  return static_cast<float>(level) < std::floor(clamp) ||
         clamp > static_cast<float>(view.desc().mipCount - 1);
}

Register load(const core::ShaderView* view, const Register& address, const TexelOffset& offset,
              uint32_t sample) {
  if (view == nullptr) return {};
  const ViewDimension dimension = view->desc().dimension;
  if (dimension == ViewDimension::TypedBuffer) return applySwizzle(*view, loadFromBuffer(*view, address[0]));
  if (shapeOf(dimension).axes == 0) return {};
  return applySwizzle(*view, loadFromTexture(*view, address, offset, sample));
}

std::span<std::byte> bytesFrom(std::span<std::byte> memory, uint32_t stride, uint32_t element,
                               uint32_t byteOffset) {
  if (stride != 0) {
    if (element >= memory.size() / stride) return {};
    memory = memory.subspan(size_t{element} * stride, stride);
  }
  const size_t start = byteOffset / kWordBytes * kWordBytes;
  return start < memory.size() ? memory.subspan(start, (memory.size() - start) / kWordBytes * kWordBytes)
                               : std::span<std::byte>();
}

std::span<std::byte> bytesFrom(core::Resource& buffer, const core::ShaderViewDesc& view, ViewDimension kind,
                               uint32_t element, uint32_t byteOffset) {
  if (view.dimension != kind) return {};
  const std::span memory(HostResource::from(buffer).data() + view.byteOffset,
                         size_t{view.elementCount} * core::elementBytes(view));
  return bytesFrom(memory, kind == ViewDimension::StructuredBuffer ? view.structureStride : 0, element,
                   byteOffset);
}

Register readWords(std::span<const std::byte> bytes) {
  Register words{};
  if (!bytes.empty()) std::memcpy(words.data(), bytes.data(), std::min(bytes.size(), sizeof words));
  return words;
}

Register loadRaw(const core::ShaderView* view, uint32_t byteOffset) {
  if (view == nullptr) return {};
  return readWords(bytesFrom(view->resource(), view->desc(), ViewDimension::RawBuffer, 0, byteOffset));
}

Register loadStructured(const core::ShaderView* view, uint32_t element, uint32_t byteOffset) {
  if (view == nullptr) return {};
  return readWords(
      bytesFrom(view->resource(), view->desc(), ViewDimension::StructuredBuffer, element, byteOffset));
}

Register resourceInfo(const core::ShaderView* view, const TextureShape& shape, uint32_t level,
                      shader::InfoType type) {
  Register info{};
  if (view != nullptr && shapeOf(view->desc().dimension).axes != 0) {
    const core::ShaderViewDesc& desc = view->desc();
    info[3] = desc.mipCount;
    if (level < desc.mipCount) {
      for (uint32_t axis = 0; axis < shape.axes; ++axis) info[axis] = levelSize(*view, level)[axis];
      if (shape.array) info[shape.axes] = desc.sliceCount / (shape.cube ? core::kCubeFaces : 1);
    }
  }
  return asInfoType(info, shape, type);
}

Register asInfoType(Register sizes, const TextureShape& shape, shader::InfoType type) {
  if (type == shader::InfoType::Uint) return sizes;
  for (uint32_t c = 0; c < sizes.size(); ++c) {
    const auto value = static_cast<float>(sizes[c]);
    sizes[c] = asBits(type == shader::InfoType::RcpFloat && c < shape.axes ? 1 / value : value);
  }
  return sizes;
}

uint32_t sampleCount(const core::ShaderView* view) {
  return view != nullptr ? view->resource().desc().sampleCount : 0;
}

Register samplePosition(uint32_t count, uint32_t sample) {
  if (sample >= count) return {};
  const auto [x, y] = pipeline::sampleOffsets(count)[sample];
  return {asBits(static_cast<float>(x) / pipeline::kSubPixels),
          asBits(static_cast<float>(y) / pipeline::kSubPixels)};
}

uint32_t bufferInfo(const core::ShaderView* view) {
  if (view == nullptr || shapeOf(view->desc().dimension).axes != 0) return 0;
  return view->desc().elementCount * (view->desc().dimension == ViewDimension::RawBuffer ? kWordBytes : 1);
}

}  // namespace weft::reference
