// The interface between the APIs and an adapter.
#pragma once

#include <memory>
#include <shared_mutex>
#include <span>

#include "core/pipeline.h"
#include "core/query.h"
#include "core/queue.h"
#include "core/resource.h"
#include "core/sampler.h"
#include "core/view.h"

namespace weft::core {

/// What differs between adapters, for the APIs' capability queries. The defaults are the CPU's.
struct Capabilities {
  bool doubles = true;
  bool minMaxFiltering = true;
  bool logicOps = true;
  bool layerFromAnyStage = true;  ///< Viewport and layer indices from vertex and domain shaders.
  bool unifiedMemory = true;
  bool mapsAllMemory = true;  ///< Whether Resource::map also works for Memory::Device.
  bool drawSeries = false;    ///< Whether its queues run DrawSeries.
};

/// The public calls validate, once for every API and adapter, and throw Error; an adapter implements the
/// private ones. All are thread-safe. The device outlives what it makes.
class Device {
 public:
  virtual ~Device() = default;

  /// `initialData` is empty, which gives zeros, or has an entry for each subresource.
  std::shared_ptr<Resource> createResource(const ResourceDesc& desc,
                                           std::span<const ConstTexels> initialData = {});
  std::shared_ptr<ShaderView> createShaderView(Resource& resource, const ShaderViewDesc& desc);
  std::shared_ptr<Sampler> createSampler(const SamplerDesc& desc);
  /// Also throws if the shader uses what the adapter does not implement.
  std::shared_ptr<Shader> createShader(shader::Stage stage, std::span<const std::byte> bytecode);
  std::shared_ptr<GraphicsPipeline> createPipeline(GraphicsPipelineDesc desc);
  std::shared_ptr<ComputePipeline> createComputePipeline(ComputePipelineDesc desc);
  /// Its work has the time that WEFT_TIMEOUT gave when the device was made, or no limit.
  std::unique_ptr<Queue> createQueue(bool timesOut = true);

  /// An API holds this, at least shared, while it writes a table that a submitted list may name. An adapter
  /// holds it exclusively to read descriptors that no shader may choose, which programs are free to rewrite.
  std::shared_mutex& descriptorsMutex() { return descriptorsMutex_; }

  virtual Capabilities capabilities() const { return {}; }
  /// Whether a 2D texture can have this many samples. Asked only of what core/multisample.h allows.
  virtual bool hasSampleCount(Format /*format*/, uint32_t /*count*/) const { return true; }
  /// Asked only of formats that the format table calls blendable.
  virtual bool canBlend(Format /*format*/) const { return true; }
  /// What a timestamp query would give now.
  virtual uint64_t timestamp() const { return hostTimestamp(); }
  /// Whether the hardware has gone, which is for good. Calls that need it throw ErrorCode::DeviceLost.
  virtual bool isLost() const { return false; }
  /// Whether it is lost because it was given up, in the middle of work that cannot be stopped.
  virtual bool isHung() const { return false; }

 private:
  virtual std::shared_ptr<Resource> makeResource(const ResourceDesc& desc,
                                                 std::span<const ConstTexels> initialData) = 0;
  virtual std::shared_ptr<ShaderView> makeShaderView(Resource& resource, const ShaderViewDesc& desc) = 0;
  virtual std::shared_ptr<Sampler> makeSampler(const SamplerDesc& desc) = 0;
  virtual void checkSupported(const shader::Program& program);
  virtual std::shared_ptr<GraphicsPipeline> makePipeline(GraphicsPipelineDesc desc) = 0;
  virtual std::shared_ptr<ComputePipeline> makeComputePipeline(ComputePipelineDesc desc) = 0;
  virtual std::unique_ptr<Executor> makeExecutor() = 0;

  std::shared_mutex descriptorsMutex_;
  Timeout timeout_ = Timeout::configured();
};

/// The one symbol that an adapter's module exports. It returns a new device or throws Error.
using CreateDeviceFunction = Device* (*)();
constexpr const char* kCreateDeviceSymbol = "weftCreateDevice";

}  // namespace weft::core
