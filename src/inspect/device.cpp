// Passing commands on to the adapter's own queue: whole lists, or one at a time in the chosen frame.
#include "inspect/device.h"

#include <cstring>

#include "core/command_list.h"
#include "pipeline/host_executor.h"
#include "pipeline/host_resource.h"
#include "reference/interpreter.h"
#include "shader/dxbc.h"

namespace weft::inspect {
namespace {

template <typename... Types>
bool isOneOf(const core::Command& command) {
  return (std::holds_alternative<Types>(command) || ...);
}

bool ignoresPredicate(const core::Command& command) {
  return std::visit([]<typename Each>(const Each&) { return core::kIgnoresPredicate<Each>; }, command);
}

/// The adapter's queue, and the commands that wait to go to it.
class Relay {
 public:
  explicit Relay(core::Device& adapter) : adapter_(adapter) {}

  /// Comes before any other call.
  void start(bool timesOut) { queue_ = adapter_.createQueue(timesOut); }

  void add(const core::Command& command) { waiting_.append(command); }
  void add(const core::CommandList& list) {
    if (!waiting_.commands().empty()) complete();
    queue_->submit(list);
    started_ = true;
  }

  /// Throws what the adapter threw.
  void complete() {
    if (!waiting_.commands().empty()) {
      queue_->submit(waiting_);
    } else if (!started_) {
      return;
    }
    queue_->signal(fence_, ++serial_);
    fence_->wait(serial_);
    waiting_.reset();
    started_ = false;
    if (const std::optional<Error> failure = queue_->failure()) throw Error(*failure);
  }

 private:
  core::Device& adapter_;
  core::CommandList waiting_;
  bool started_ = false;
  std::shared_ptr<core::Fence> fence_ = std::make_shared<core::Fence>();
  uint64_t serial_ = 0;
  std::unique_ptr<core::Queue> queue_;
};

/// Turns indirect and generated draws into plain ones, and shows each to the session.
class DrawRunner final : public pipeline::HostExecutor {
 public:
  DrawRunner(Session& session, Relay& relay, WorkerPool& workers)
      : HostExecutor(workers), session_(session), relay_(relay) {}

 private:
  void run(const core::Draw& draw) override {
    if (!session_.isRecording()) return relay_.add(draw);
    relay_.complete();
    session_.draw(draw, [&] {
      relay_.add(draw);
      relay_.complete();
    });
  }
  void run(const core::Dispatch& dispatch) override { relay_.add(dispatch); }
  void prepareToRead(const core::Resource&) override { relay_.complete(); }
  void prepareToWrite(const core::Resource&) override { relay_.complete(); }
  void flush() override { relay_.complete(); }
  /// Queries go to the adapter, and never come here.
  pipeline::Counters counters() override { return {}; }

  Session& session_;
  Relay& relay_;
};

class Executor final : public core::Executor {
 public:
  Executor(Session& session, core::Device& adapter) : session_(session), relay_(adapter) {}

  void start(const Timeout& timeout) override {
    reference::limitRuns(timeout);
    relay_.start(timeout.limit != Timeout::kNever);
  }

  void execute(const core::CommandList& list) override {
    const Session::Work work(session_);
    if (!session_.isRecording()) return relay_.add(list);

    // The adapter forgets a predicate at the end of each list, so it is kept here.
    bool skipping = false;
    bool suspended = false;
    for (const core::Command& command : list.commands()) {
      if (const auto* predicate = std::get_if<core::SetPredicate>(&command)) {
        skipping = skips(*predicate);
      } else if (const auto* suspension = std::get_if<core::SuspendPredicate>(&command)) {
        suspended = suspension->suspended;
      } else if (!skipping || suspended || ignoresPredicate(command)) {
        run(command);
      }
    }
  }

  void finish() override {
    const Session::Work work(session_);
    draws_.finish();
    session_.finished();
  }

 private:
  bool skips(const core::SetPredicate& predicate) {
    if (predicate.value.buffer == nullptr) return false;
    relay_.complete();
    uint64_t value = 0;
    std::memcpy(&value, pipeline::hostAddress(predicate.value), sizeof value);
    return (value == 0) == predicate.skipIfZero;
  }

  void run(const core::Command& command) {
    if (isOneOf<core::Draw, core::DrawIndirect, core::DrawAuto, core::Generated>(command)) {
      single_.reset();
      single_.append(command);
      return draws_.execute(single_);
    }
    relay_.add(command);
    if (session_.isRecording() &&
        isOneOf<core::ClearRenderTarget, core::ClearDepthStencil, core::CopyTexture, core::Resolve>(
            command)) {
      relay_.complete();
      session_.transferred(command);
    }
  }

  Session& session_;
  Relay relay_;
  WorkerPool thisThread_{1};
  DrawRunner draws_{session_, relay_, thisThread_};
  core::CommandList single_;
};

class Device final : public core::Device {
 public:
  Device(Session& session, std::unique_ptr<core::Device> adapter)
      : session_(session), adapter_(std::move(adapter)) {}

 private:
  std::shared_ptr<core::Resource> makeResource(const core::ResourceDesc& desc,
                                               std::span<const core::ConstTexels> initialData) override {
    std::shared_ptr<core::Resource> resource = adapter_->createResource(desc, initialData);
    core::Resource* const address = resource.get();
    return {address, [&session = session_, kept = std::move(resource)](core::Resource*) mutable {
              session.forget(*kept);
              kept.reset();
            }};
  }
  std::shared_ptr<core::ShaderView> makeShaderView(core::Resource& resource,
                                                   const core::ShaderViewDesc& desc) override {
    return adapter_->createShaderView(resource, desc);
  }
  std::shared_ptr<core::Sampler> makeSampler(const core::SamplerDesc& desc) override {
    return adapter_->createSampler(desc);
  }
  /// An adapter answers this only for bytecode.
  void checkSupported(const shader::Program& program) override {
    const std::vector<uint8_t> bytecode = shader::writeDxbc(program);
    adapter_->createShader(program.stage, std::as_bytes(std::span(bytecode)));
  }
  std::shared_ptr<core::GraphicsPipeline> makePipeline(core::GraphicsPipelineDesc desc) override {
    return adapter_->createPipeline(std::move(desc));
  }
  std::shared_ptr<core::ComputePipeline> makeComputePipeline(core::ComputePipelineDesc desc) override {
    return adapter_->createComputePipeline(std::move(desc));
  }
  std::unique_ptr<core::Executor> makeExecutor() override {
    return std::make_unique<Executor>(session_, *adapter_);
  }

  Session& session_;
  std::unique_ptr<core::Device> adapter_;
};

}  // namespace

std::unique_ptr<core::Device> makeDevice(Session& session, std::unique_ptr<core::Device> adapter) {
  return std::make_unique<Device>(session, std::move(adapter));
}

}  // namespace weft::inspect
