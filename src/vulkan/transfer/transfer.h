// The commands that move or fill texels without drawing.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/commands.h"
#include "vulkan/recorder.h"

namespace weft::vulkan {

class Kernels;

/// Each call starts with its own barrier, so no rendering may be open and no query running. Each may change
/// the bound pipelines, descriptors, push constants and dynamic state. Only read() submits.
class Transfers {
 public:
  explicit Transfers(Recorder& recorder);

  /// Takes a new resource's image to the general layout, and fills it or its buffer with `data`, or with
  /// zeros if that is empty. The data is not needed afterwards. Not for mappable resources.
  void initialize(core::Resource& resource, std::span<const core::ConstTexels> data);

  void run(const core::CopyBuffer& copy);
  void run(const core::CopyTexture& copy);
  void run(const core::WriteBuffer& write);
  void run(const core::ClearRenderTarget& clear);
  void run(const core::ClearDepthStencil& clear);
  void run(const core::ClearUnorderedView& clear);
  void run(const core::GenerateMips& command);
  void run(const core::Resolve& resolve);

  /// What the range holds after all that has been recorded. Submits, and waits for the GPU.
  std::vector<std::byte> read(const core::BufferRange& range);

  Recorder& recorder() const { return recorder_; }
  Kernels& kernels() const { return *kernels_; }

 private:
  Recorder& recorder_;
  std::shared_ptr<Kernels> kernels_;
};

/// What clears an attachment that is viewed as `format`, in the channels that the GPU stores.
VkClearColorValue clearValue(const Gpu& gpu, core::Format format, const std::array<float, 4>& color);

}  // namespace weft::vulkan
