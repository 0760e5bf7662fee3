// A device whose objects are plain descriptions, and which runs each command to its end on one thread.
#include "reference/device.h"

#include "base/worker_pool.h"
#include "core/command_list.h"
#include "pipeline/host_resource.h"
#include "pipeline/transfer.h"
#include "reference/draw.h"
#include "reference/interpreter.h"

namespace weft::reference {
namespace {

class Executor : public core::Executor {
 public:
  void execute(const core::CommandList& list) override {
    for (const core::Command& command : list.commands())
      std::visit([this](const auto& each) { run(each); }, command);
  }
  void finish() override {}

 private:
  void run(const core::Draw& command) { draw(command); }
  void run(const core::GenerateMips& command) { pipeline::run(command, thisThread_); }
  void run(const core::Resolve& command) { pipeline::run(command, thisThread_); }
  template <typename Transfer>
  void run(const Transfer& command) {
    pipeline::run(command);
  }

  WorkerPool thisThread_{1};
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
  void checkSupported(const shader::Program& program) override { reference::checkSupported(program); }
  std::shared_ptr<core::GraphicsPipeline> makePipeline(core::GraphicsPipelineDesc desc) override {
    return std::make_shared<core::GraphicsPipeline>(std::move(desc));
  }
  std::unique_ptr<core::Executor> makeExecutor() override { return std::make_unique<Executor>(); }
};

}  // namespace

std::unique_ptr<core::Device> createDevice() { return std::make_unique<Device>(); }

}  // namespace weft::reference
