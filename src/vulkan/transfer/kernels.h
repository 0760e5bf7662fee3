// The adapter's own shaders, which do what Vulkan's transfer commands cannot.
#pragma once

#include <initializer_list>
#include <map>
#include <memory>
#include <mutex>
#include <tuple>

#include "vulkan/recorder.h"
#include "vulkan/resource.h"

namespace weft::vulkan {

/// Each is the shader of that name in this folder.
enum class Kernel : uint8_t {
  AutoDraw,
  LimitDispatches,
  Recode,
  SumQueries,

  // Fragment shaders.
  BitsToDepth,
  DepthToBits,
  Reduce1D,
  Reduce2D,
  Reduce3D,
  Resolve,
};

/// One layer that a kernel replaces whole.
struct Canvas {
  VkImageView view = VK_NULL_HANDLE;
  VkFormat format = VK_FORMAT_UNDEFINED;
  VkExtent2D extent{};
  uint32_t sampleCount = 1;
};

inline Scratch bytesOf(const core::BufferRange& range) { return {bufferOf(range), range.offset, range.size}; }

/// Makes each pipeline when it is first used. Thread-safe.
class Kernels : public std::enable_shared_from_this<Kernels> {
 public:
  using Arguments = std::initializer_list<uint32_t>;

  /// The one that all users of the GPU share.
  static std::shared_ptr<Kernels> of(const Gpu& gpu);

  explicit Kernels(VkDevice device) : device_(device) {}
  Kernels(const Kernels&) = delete;
  Kernels& operator=(const Kernels&) = delete;
  ~Kernels();

  /// After a barrier, runs an invocation for each of `items`, which is not 0.
  void dispatch(Recorder& recorder, Kernel kernel, size_t items, const Scratch& source,
                const Scratch& destination, Arguments arguments);
  /// Has no barrier of its own.
  void draw(Recorder& recorder, Kernel kernel, VkImageView source, const Canvas& canvas, Arguments arguments);

 private:
  void bind(Recorder& recorder, Kernel kernel, const Canvas& canvas);
  void makeLayout();

  VkDevice device_;
  std::mutex mutex_;
  VkDescriptorSetLayout setLayout_ = VK_NULL_HANDLE;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
  std::map<std::tuple<Kernel, VkFormat, uint32_t>, VkPipeline> pipelines_;
};

}  // namespace weft::vulkan
