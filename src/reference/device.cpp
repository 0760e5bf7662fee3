// A device whose objects are plain descriptions, and which runs each command to its end on one thread.
#include "reference/device.h"

#include "base/worker_pool.h"
#include "pipeline/host_executor.h"
#include "pipeline/host_resource.h"
#include "reference/dispatch.h"
#include "reference/draw.h"
#include "reference/interpreter.h"

namespace weft::reference {
namespace {

/// The interpreter is far slower than compiled code.
constexpr std::chrono::seconds kDefaultTimeout{60};

class Executor : public pipeline::HostExecutor {
 public:
  explicit Executor(WorkerPool& workers) : HostExecutor(workers) {}

 private:
  void start(const Timeout& timeout) override { limitRuns(timeout.withDefault(kDefaultTimeout)); }
  void run(const core::Draw& command) override { draw(command, counters_); }
  void run(const core::Dispatch& command) override { dispatch(command, counters_.statistics); }
  pipeline::Counters counters() override { return counters_; }

  pipeline::Counters counters_;
};

class Device : public core::Device {
  std::shared_ptr<core::Resource> makeResource(const core::ResourceDesc& desc,
                                               std::span<const core::ConstTexels> initialData) override {
    return std::make_shared<pipeline::HostResource>(desc, initialData);
  }
  std::shared_ptr<core::ShaderView> makeShaderView(core::Resource& resource,
                                                   const core::ShaderViewDesc& desc) override {
    return std::make_shared<core::ShaderView>(resource, desc);
  }
  std::shared_ptr<core::Sampler> makeSampler(const core::SamplerDesc& desc) override {
    return std::make_shared<core::Sampler>(desc);
  }
  std::shared_ptr<core::GraphicsPipeline> makePipeline(core::GraphicsPipelineDesc desc) override {
    return std::make_shared<core::GraphicsPipeline>(std::move(desc));
  }
  std::shared_ptr<core::ComputePipeline> makeComputePipeline(core::ComputePipelineDesc desc) override {
    return std::make_shared<core::ComputePipeline>(std::move(desc));
  }
  std::unique_ptr<core::Executor> makeExecutor() override { return std::make_unique<Executor>(thisThread_); }

  WorkerPool thisThread_{1};
};

}  // namespace

std::unique_ptr<core::Device> createDevice() { return std::make_unique<Device>(); }

}  // namespace weft::reference
