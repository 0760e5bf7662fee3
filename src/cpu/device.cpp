// The CPU adapter's device, and the entry point of its module.
#include "core/device.h"

#include "cpu/executor.h"
#include "cpu/jit/cached.h"
#include "cpu/jit/target.h"
#include "pipeline/host_resource.h"

namespace weft::cpu {
namespace {

class Device final : public core::Device {
 public:
  Device() { jit::prepareToCompile(); }

 private:
  std::shared_ptr<core::Resource> makeResource(const core::ResourceDesc& desc,
                                               std::span<const core::ConstTexels> initialData) override {
    return std::make_shared<pipeline::HostResource>(desc, initialData);
  }
  std::shared_ptr<core::ShaderView> makeShaderView(core::Resource& resource,
                                                   const core::ShaderViewDesc& desc) override {
    return texture::makeShaderView(resource, desc);
  }
  std::shared_ptr<core::Sampler> makeSampler(const core::SamplerDesc& desc) override {
    return texture::makeSampler(desc);
  }
  void checkSupported(const shader::Program& program) override { cpu::checkSupported(program); }
  std::shared_ptr<core::GraphicsPipeline> makePipeline(core::GraphicsPipelineDesc desc) override {
    return std::make_shared<Pipeline>(std::move(desc), routines_, workers_.width);
  }
  std::shared_ptr<core::ComputePipeline> makeComputePipeline(core::ComputePipelineDesc desc) override {
    return std::make_shared<ComputePipeline>(std::move(desc), routines_, workers_.width);
  }
  std::unique_ptr<core::Executor> makeExecutor() override { return std::make_unique<Executor>(workers_); }

  Workers workers_{configuredThreadCount(), jit::target().width};
  RoutineCache routines_;
};

}  // namespace
}  // namespace weft::cpu

extern "C" [[gnu::visibility("default")]] weft::core::Device* weftCreateDevice() {
  return new weft::cpu::Device;
}
