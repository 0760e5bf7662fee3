// Works out what routines read from a view or a sampler, and keeps the decoded copies of compressed
// resources.
#include "cpu/texture/descriptors.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>

#include "base/error.h"
#include "format/block_compression.h"
#include "pipeline/host_resource.h"
#include "pipeline/texture_shape.h"

namespace weft::cpu::texture {

using pipeline::HostResource;

/// A block-compressed resource, decoded. The resource owns it, so all its views share it.
class DecodedCopy {
 public:
  DecodedCopy(const HostResource& source, format::Format format)
      : source_(source), format_(format), copy_(describe(source.desc(), format), {}) {}

  static std::shared_ptr<DecodedCopy> of(HostResource& source, format::Format format) {
    // Views of one typeless resource may read its blocks as signed and as unsigned.
    using Copies = std::array<std::shared_ptr<DecodedCopy>, 2>;
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    if (source.attachment() == nullptr) source.attachment() = std::make_shared<Copies>();
    Copies& copies = *static_cast<Copies*>(source.attachment().get());
    const bool isSigned =
        format::info(format).type() == format::NumericType::Snorm || format == format::Format::BC6HSf16;
    std::shared_ptr<DecodedCopy>& copy = copies[isSigned];
    if (copy == nullptr) copy = std::make_shared<DecodedCopy>(source, format);
    return copy;
  }

  const HostResource& resource() const { return copy_; }

  /// Several queues may read the resource at once.
  void refresh() {
    const uint64_t version = source_.version();
    if (version_ == version) return;
    const std::lock_guard lock(decoding_);
    if (version_ == version) return;
    const core::ResourceDesc& desc = source_.desc();
    for (uint32_t subresource = 0; subresource < desc.subresourceCount(); ++subresource) {
      const core::Extent extent = core::mipExtent(desc, subresource % desc.mipLevels);
      const core::Texels from = source_.texels(subresource);
      const core::Texels to = copy_.texels(subresource);
      for (uint32_t z = 0; z < extent.depth; ++z) {
        format::decodeImage(format_, from.data + z * from.slicePitch, from.rowPitch, extent.width,
                            extent.height, to.data + z * to.slicePitch, to.rowPitch);
      }
    }
    version_ = version;
  }

 private:
  static constexpr uint64_t kNeverDecoded = UINT64_MAX;

  static core::ResourceDesc describe(core::ResourceDesc desc, format::Format format) {
    desc.format = format::decodedFormat(format);
    return desc;
  }

  const HostResource& source_;
  format::Format format_;
  HostResource copy_;
  std::mutex decoding_;
  std::atomic<uint64_t> version_ = kNeverDecoded;
};

namespace {

/// Past any level, and small enough for fixed point.
constexpr float kLodLimit = 64;

float lodInSteps(float lod) { return std::clamp(lod, -kLodLimit, kLodLimit) * kOne; }

void describeLevel(LevelTables& tables, uint32_t level, const core::Extent& extent,
                   const core::Texels& texels, const std::byte* first) {
  const std::array edges = {extent.width, extent.height, extent.depth};
  for (uint32_t axis = 0; axis < edges.size(); ++axis) {
    const uint32_t entry = axis * kMaxLevels + level;
    tables.span.at(entry) = static_cast<int32_t>(edges[axis]) * kOne;
    tables.scale.at(entry) = static_cast<float>(tables.span[entry]);
  }
  tables.rowPitch.at(level) = static_cast<uint32_t>(texels.rowPitch);
  tables.slicePitch.at(level) = static_cast<uint32_t>(texels.slicePitch);
  tables.offset.at(level) = static_cast<uint32_t>(texels.data - first);
}

}  // namespace

View::View(core::Resource& resource, const core::ShaderViewDesc& desc) : ShaderView(resource, desc) {
  data_.sampleCount = resource.desc().sampleCount;
  if (resource.desc().dimension != core::Dimension::Buffer) {
    describeTexture();
    return;
  }
  data_.texels = reinterpret_cast<const uint8_t*>(HostResource::from(resource).data()) + desc.byteOffset;
  data_.layerCount = desc.elementCount;
}

void View::describeTexture() {
  const core::ShaderViewDesc& view = desc();
  if (format::needsDecoding(view.format))
    decoded_ = DecodedCopy::of(HostResource::from(resource()), view.format);
  const HostResource& host = decoded_ != nullptr ? decoded_->resource() : HostResource::from(resource());
  if (const uint64_t bytes = uint64_t{host.arrayPitch()} * view.sliceCount; bytes > UINT32_MAX) {
    fail(ErrorCode::NotImplemented,
         "The view spans {} bytes once decoded, but Weft samples at most 4 GiB through one view; view fewer "
         "slices.",
         bytes);
  }

  const std::byte* first = host.texels(host.desc().subresource(view.firstMip, view.firstSlice)).data;
  for (uint32_t level = 0; level < view.mipCount; ++level) {
    const core::Extent extent = core::mipExtent(host.desc(), view.firstMip + level);
    const core::Texels texels = host.texels(host.desc().subresource(view.firstMip + level, view.firstSlice));
    describeLevel(data_.levels, level, extent, texels, first);
  }

  const auto edge = [&](uint32_t axis) { return data_.levels.scale[axis * kMaxLevels] / kOne; };
  const float width = edge(0), height = edge(1);
  data_.derivativeScale = {width, width, height, height};
  data_.size = {width, height, edge(2)};
  data_.texelSize = {1 / width, 1 / height};
  data_.texels = reinterpret_cast<const uint8_t*>(first);
  data_.arrayPitch = host.arrayPitch();
  data_.layerCount = view.sliceCount / (pipeline::shapeOf(view.dimension).cube ? core::kCubeFaces : 1);
  data_.levelCount = view.mipCount;
  data_.maxLod = static_cast<int32_t>(view.mipCount - 1) * kOne;
  const float minLod = lodInSteps(std::max(0.0F, view.minLod - static_cast<float>(view.firstMip)));
  data_.minLod =
      static_cast<int32_t>(minLod > static_cast<float>(data_.maxLod) ? std::ceil(minLod) : std::rint(minLod));
}

const ViewData& View::currentData() const {
  if (decoded_ != nullptr) decoded_->refresh();
  return data_;
}

Sampler::Sampler(const core::SamplerDesc& desc) : core::Sampler(desc) {
  const auto maxAnisotropy = static_cast<float>(std::max(desc.maxAnisotropy, 1U));
  data_ = {.lodBias = lodInSteps(desc.lodBias),
           .minLod = lodInSteps(desc.minLod),
           .maxLod = lodInSteps(std::max(desc.minLod, desc.maxLod)),
           .minorAxisFloor = 1 / (maxAnisotropy * maxAnisotropy),
           .maxAnisotropy = maxAnisotropy,
           .borderColor = desc.borderColor};
}

}  // namespace weft::cpu::texture
