// Filling new resources: mapped ones on the host, and the others in batches on the GPU.
#include "vulkan/uploads.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "vulkan/gpu.h"

namespace weft::vulkan {
namespace {

/// A batch is submitted when it holds this much, which bounds the staging memory.
constexpr uint64_t kBatchBytes = uint64_t{64} << 20;
/// What a resource counts for at least, for the sake of its commands.
constexpr uint64_t kLeastBytes = uint64_t{16} << 10;

class Raised {
 public:
  explicit Raised(bool& flag) : flag_(flag) { flag_ = true; }
  Raised(const Raised&) = delete;
  Raised& operator=(const Raised&) = delete;
  ~Raised() { flag_ = false; }

 private:
  bool& flag_;
};

void fillMapped(Buffer& buffer, std::span<const core::ConstTexels> data) {
  const core::ResourceDesc& desc = buffer.desc();
  if (desc.dimension == core::Dimension::Buffer && !data.empty()) {
    std::memcpy(buffer.data(), data[0].data, desc.width);
    std::memset(buffer.data() + desc.width, 0, buffer.size() - desc.width);
    return;
  }
  std::memset(buffer.data(), 0, buffer.size());
  for (uint32_t i = 0; i < data.size(); ++i) {
    const core::Texels to = buffer.map(i);
    const core::Extent extent = core::mipExtent(desc, i % desc.mipLevels);
    const uint32_t rows = format::rowCount(desc.format, extent.height);
    for (uint32_t z = 0; z < extent.depth; ++z) {
      for (uint32_t y = 0; y < rows; ++y) {
        std::memcpy(to.data + z * to.slicePitch + y * to.rowPitch,
                    data[i].data + z * data[i].slicePitch + y * data[i].rowPitch, to.rowPitch);
      }
    }
  }
}

uint64_t roughBytes(const core::ResourceDesc& desc) {
  if (desc.dimension == core::Dimension::Buffer) return desc.width;
  return format::imageBytes(desc.format, desc.width, desc.height, desc.depth) * desc.arraySize *
         desc.sampleCount;
}

}  // namespace

std::shared_ptr<Resource> Uploads::create(const core::ResourceDesc& desc,
                                          std::span<const core::ConstTexels> data) {
  std::shared_ptr<Resource> resource;
  if (isImage(desc)) {
    resource = std::make_shared<Image>(recorder_.gpu(), desc);
  } else {
    resource = std::make_shared<Buffer>(recorder_.gpu(), desc);
  }
  initialize(resource, data);
  return resource;
}

void Uploads::initialize(const std::shared_ptr<Resource>& resource, std::span<const core::ConstTexels> data) {
  if (resource->desc().memory != core::Memory::Device) return fillMapped(Buffer::from(*resource), data);
  const std::scoped_lock lock(mutex_);
  checkIntact();
  const Raised busy(busy_);
  recorder_.keep(resource);
  gathered_ = true;
  transfers_.initialize(*resource, data);
  gatheredBytes_ += std::max(roughBytes(resource->desc()), kLeastBytes);
  if (gatheredBytes_ < kBatchBytes) return;
  const uint64_t earlier = running_;
  submit();
  if (earlier != 0) recorder_.wait(earlier);
}

void Uploads::flush() {
  // Another thread's first resource of a batch cannot be in use yet, and so need not be waited for.
  std::unique_lock lock(mutex_, std::defer_lock);
  if (gathered_) {
    lock.lock();
  } else if (!lock.try_lock()) {
    return;
  }
  if (busy_) return;
  const Raised busy(busy_);
  if (running_ != 0 && recorder_.wait(running_, {})) running_ = 0;
  if (gathered_) submit();
}

void Uploads::finish() {
  const std::scoped_lock lock(mutex_);
  const Raised busy(busy_);
  if (gathered_) submit();
  if (running_ != 0) recorder_.wait(std::exchange(running_, 0));
}

void Uploads::checkIntact() const {
  if (loss_) throw Error(*loss_);
}

void Uploads::submit() {
  checkIntact();
  try {
    recorder_.commandsAfterBarrier();
    running_ = recorder_.submit();
  } catch (const std::exception& error) {
    // The batch's resources have been handed out, to any of the GPU's devices, and its data is gone.
    recorder_.gpu().abandon();
    loss_.emplace(ErrorCode::DeviceLost,
                  fmt::format("The first contents of new resources were lost, and the GPU with them. {}",
                              error.what()));
    checkIntact();
  }
  gatheredBytes_ = 0;
  gathered_ = false;
}

}  // namespace weft::vulkan
