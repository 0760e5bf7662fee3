// The validating half of every device. A draw may have to make an object, and guards no arithmetic itself.
#include "core/device.h"

#include "base/float_guard.h"
#include "core/draw_rules.h"

namespace weft::core {

std::shared_ptr<Resource> Device::createResource(const ResourceDesc& desc,
                                                 std::span<const ConstTexels> initialData) {
  const FloatGuard floats;
  validate(desc);
  validateInitialData(desc, initialData);
  return makeResource(desc, initialData);
}

std::shared_ptr<ShaderView> Device::createShaderView(Resource& resource, const ShaderViewDesc& desc) {
  const FloatGuard floats;
  validate(resource.desc(), desc);
  return makeShaderView(resource, desc);
}

std::shared_ptr<Sampler> Device::createSampler(const SamplerDesc& desc) {
  const FloatGuard floats;
  validate(desc);
  SamplerDesc normalized = desc;
  if (desc.reduction != Reduction::Comparison) normalized.comparison = Comparison::Never;
  return makeSampler(normalized);
}

std::shared_ptr<Shader> Device::createShader(shader::Stage stage, std::span<const std::byte> bytecode) {
  const FloatGuard floats;
  auto created = std::make_shared<Shader>(stage, bytecode);
  checkSupported(created->program());
  return created;
}

void Device::checkSupported(const shader::Program& program) { checkImplemented(program); }

std::shared_ptr<GraphicsPipeline> Device::createPipeline(GraphicsPipelineDesc desc) {
  const FloatGuard floats;
  validate(desc);
  normalize(desc);
  return makePipeline(std::move(desc));
}

std::shared_ptr<ComputePipeline> Device::createComputePipeline(ComputePipelineDesc desc) {
  const FloatGuard floats;
  validate(desc);
  return makeComputePipeline(std::move(desc));
}

std::unique_ptr<Queue> Device::createQueue(bool timesOut) {
  return std::make_unique<Queue>(makeExecutor(), timesOut ? timeout_ : Timeout{Timeout::kNever, true});
}

}  // namespace weft::core
