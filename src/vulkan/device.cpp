// The core's objects, made on a GPU.
#include "vulkan/device.h"

#include "base/error.h"
#include "vulkan/executor.h"
#include "vulkan/exit.h"
#include "vulkan/formats.h"
#include "vulkan/gpu.h"
#include "vulkan/pipeline.h"
#include "vulkan/queries.h"
#include "vulkan/resource.h"
#include "vulkan/sampler.h"
#include "vulkan/uploads.h"
#include "vulkan/view.h"
#include "vulkan/watchdog.h"

namespace weft::vulkan {
namespace {

class Device final : public core::Device {
 public:
  explicit Device(std::shared_ptr<Gpu> gpu) : gpu_(std::move(gpu)) {}

  // The GPU stays open, and must not go on holding resources that were never used.
  ~Device() override {
    try {
      if (!gpu_->isLost()) gpu_->uploads().finish();
    } catch (const std::exception& error) {
      report("Releasing a device", error.what());
    }
  }

  core::Capabilities capabilities() const override {
    const Abilities& has = gpu_->abilities();
    return {.doubles = has.doubles,
            .minMaxFiltering = has.minMaxFilters && gpu_->formats().canReduce(VK_FORMAT_R8G8B8A8_UNORM),
            .logicOps = has.logicOp,
            .unifiedMemory = has.unifiedMemory,
            .mapsAllMemory = false,
            .drawSeries = true};
  }

  bool hasSampleCount(Format format, uint32_t count) const override {
    return (sampleCountsOf(*gpu_, format) & count) != 0;
  }

  bool canBlend(Format format) const override { return gpu_->formats().canBlend(format); }

  uint64_t timestamp() const override {
    const DriverUse use;
    return readClock(*gpu_);
  }

  bool isLost() const override { return gpu_->isLost(); }
  bool isHung() const override { return gpu_->watchdog().hasGivenUp(); }

 private:
  std::shared_ptr<core::Resource> makeResource(const core::ResourceDesc& desc,
                                               std::span<const core::ConstTexels> initialData) override {
    gpu_->watchdog().check();
    try {
      return gpu_->uploads().create(desc, initialData);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::OutOfMemory) throw;
    }
    // Uploads hold staging memory, and resources that have since been released.
    gpu_->uploads().finish();
    return gpu_->uploads().create(desc, initialData);
  }

  std::shared_ptr<core::ShaderView> makeShaderView(core::Resource& resource,
                                                   const core::ShaderViewDesc& desc) override {
    return std::make_shared<ShaderView>(resource, desc);
  }

  std::shared_ptr<core::Sampler> makeSampler(const core::SamplerDesc& desc) override {
    return std::make_shared<Sampler>(gpu_->samplers(), desc);
  }

  std::shared_ptr<core::GraphicsPipeline> makePipeline(core::GraphicsPipelineDesc desc) override {
    return std::make_shared<GraphicsPipeline>(*gpu_, std::move(desc));
  }

  std::shared_ptr<core::ComputePipeline> makeComputePipeline(core::ComputePipelineDesc desc) override {
    return std::make_shared<ComputePipeline>(*gpu_, std::move(desc));
  }

  std::unique_ptr<core::Executor> makeExecutor() override {
    return vulkan::makeExecutor(*gpu_, descriptorsMutex());
  }

  std::shared_ptr<Gpu> gpu_;
};

}  // namespace

std::unique_ptr<core::Device> makeDevice(std::shared_ptr<Gpu> gpu) {
  return std::make_unique<Device>(std::move(gpu));
}

}  // namespace weft::vulkan
