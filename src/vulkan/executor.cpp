// Putting the units of work in order, and deciding when the GPU gets them.
#include "vulkan/executor.h"

#include <algorithm>
#include <mutex>
#include <set>
#include <string>

#include "base/prefetch.h"
#include "core/command_list.h"
#include "core/series_reader.h"
#include "vulkan/draws.h"
#include "vulkan/exit.h"
#include "vulkan/gpu.h"
#include "vulkan/indirect.h"
#include "vulkan/pass.h"
#include "vulkan/queries.h"
#include "vulkan/stand_in.h"
#include "vulkan/transfer/transfer.h"

namespace weft::vulkan {
namespace {

using namespace std::chrono_literals;

// A submission costs about as much as a hundred draws. An idle GPU gets a short one, and each after that is
// twice as long as the last.
constexpr uint32_t kFirstSubmissionCommands = 256;
constexpr uint32_t kMaxSubmissionCommands = 1024;
constexpr uint32_t kCallsPerList = 2048;
/// Beside a wait that is longer than this, waking a thread is quick.
constexpr std::chrono::microseconds kSpin = 4ms;

using Bindings = std::pair<const Layout*, std::span<const core::DescriptorTable>>;

template <typename AnyDraw>
  requires requires(AnyDraw draw) { draw.state; }
Bindings bindingsOf(const AnyDraw& draw) {
  return {&GraphicsPipeline::from(*draw.state->pipeline).vulkanLayout(), draw.state->tables};
}
Bindings bindingsOf(const core::Dispatch& dispatch) {
  return {&ComputePipeline::from(*dispatch.pipeline).vulkanLayout(), dispatch.tables};
}
Bindings bindingsOf(const core::DispatchIndirect& indirect) { return bindingsOf(indirect.dispatch); }

/// Every call from the queue passes through here. A queue that has failed signals at once, and the program
/// then frees what earlier submissions still use.
template <typename Work>
auto guarded(Recorder& recorder, const Work& work) {
  const DriverUse use;
  try {
    return work();
  } catch (...) {
    recorder.drain();
    throw;
  }
}

class Executor final : public core::Executor {
 public:
  Executor(Gpu& gpu, std::shared_mutex& descriptorsMutex)
      : recorder_(gpu), descriptorsMutex_(descriptorsMutex) {}

  void start(const Timeout& timeout) override { recorder_.setTimeout(timeout); }

  void execute(const core::CommandList& list) override {
    skipping_ = suspended_ = false;
    if (recorded_ == 0 && await(recorder_.serial() - 1, 0ns)) budget_ = kFirstSubmissionCommands;
    guarded(recorder_, [&] { runAll(list); });
  }

  uint64_t launch() override {
    recorded_ = 0;
    return guarded(recorder_, [&] {
      interrupt();
      return recorder_.submit();
    });
  }
  bool await(uint64_t ticket, std::chrono::nanoseconds timeout) override {
    return guarded(recorder_, [&] { return recorder_.wait(ticket, timeout); });
  }
  void finish() override { await(launch(), std::chrono::nanoseconds::max()); }

  core::Pacing pacing() const override {
    // A driver that runs on the processor needs the time that spinning would take.
    return {kCallsPerList, recorder_.gpu().abilities().software ? 0us : kSpin};
  }

 private:
  void runAll(const core::CommandList& list) {
    size_t left = list.length();
    for (const core::Command& command : list.commands()) {
      if (const auto* draw = std::get_if<core::Draw>(&command)) [[likely]] {
        // A state's tables and descriptors lie just before it, and were written on another processor.
        prefetchLaterRecord<Intent::Read>(draw->state);
        prefetchLaterRecord<Intent::Read>(draw->state->tables.data());
        runOne(*draw, left);
      } else {
        std::visit([&](const auto& each) { runOne(each, left); }, command);
      }
    }
    draws_.forgetLists();
    computeDescriptors_.forgetTables();
  }

  bool isSkipping() const { return skipping_ && !suspended_; }

  /// `left` counts down the list's length.
  template <typename Command>
  void runOne(const Command& command, size_t& left) {
    --left;
    if (!core::kIgnoresPredicate<Command> && isSkipping()) return;
    if constexpr (requires { bindingsOf(command); }) {
      if (recorder_.gpu().hasStandIns() || (!comparesColors_ && bindingsOf(command).first->compares()))
          [[unlikely]] {
        runWithStandIns(command);
      } else {
        run(command);
      }
    } else {
      run(command);
    }
    launchIfDue(1, left);
  }

  void launchIfDue(size_t newCommands, size_t left) {
    recorded_ += newCommands;
    // The end of the list is likely to be submitted anyway.
    if (recorded_ < budget_ || left < budget_ / 2) return;
    launch();
    budget_ = std::min(2 * budget_, kMaxSubmissionCommands);
  }

  void runOne(const core::DrawSeries& series, size_t& left) {
    // The reader keeps the state of the last draw that ran only if it reads none that do not.
    if (isSkipping()) {
      left -= series.items.size();
      return;
    }
    for (size_t next = 0; next < series.items.size();) {
      prefetchLaterRecord<Intent::Read>(&series.items[next]);
      runOne(series_.read(series, next), left);
      const size_t first = next + 1;
      next = draws_.continueSeries(series, first);
      left -= next - first;
      launchIfDue(next - first, left);
    }
  }

  /// Records all that has been put off, so that a transfer may follow.
  void interrupt() {
    pass_.flush();
    queries_.writeResults();
  }

  template <typename Command>
  void runWithStandIns(const Command& command) {
    const auto [layout, tables] = bindingsOf(command);
    std::unique_lock lock(descriptorsMutex_, std::defer_lock);
    if (!layout->entries(kArraySet).empty()) lock.lock();
    const BoundStandIns standIns(recorder_.gpu(), *layout, tables);
    lock = {};
    if (standIns.empty()) return run(command);
    interrupt();
    standIns.fill(transfers_);
    run(command);
    interrupt();
    standIns.writeBack(transfers_);
  }

  /// Some of what the GPU lacks shows only with a draw's own state. That costs the draw, and not the device.
  template <typename Draw>
    requires requires(Draws& draws, const Draw& draw) { draws.run(draw); }
  void run(const Draw& draw) {
    try {
      draws_.run(draw);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::NotImplemented) throw;
      draws_.forgetLists();
      reportOnce("Draw", error);
    }
  }

  void reportOnce(const char* call, const Error& error) {
    if (reported_.insert(error.what()).second) report(call, error.what());
  }

  void run(const core::ClearRenderTarget& clear) { pass_.clear(clear); }
  void run(const core::ClearDepthStencil& clear) { pass_.clear(clear); }

  template <typename Transfer>
  void run(const Transfer& transfer) {
    interrupt();
    transfers_.run(transfer);
  }

  /// False if the dispatch is dropped, as a draw would be.
  bool bind(const core::Dispatch& dispatch) {
    const ComputePipeline& pipeline = ComputePipeline::from(*dispatch.pipeline);
    vkCmdBindPipeline(recorder_.commandsAfterBarrier(), VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle());
    computeDescriptors_.forgetBindings();
    try {
      computeDescriptors_.bind(pipeline.vulkanLayout(), dispatch.tables);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::NotImplemented) throw;
      reportOnce("Dispatch", error);
      return false;
    }
    queries_.resume();
    return true;
  }

  void run(const core::Dispatch& dispatch) {
    pass_.flush();
    if (!bind(dispatch)) return;
    vkCmdDispatch(recorder_.commands(), dispatch.groups[0], dispatch.groups[1], dispatch.groups[2]);
    queries_.pause();
  }

  void run(const core::DispatchIndirect& dispatch) {
    interrupt();
    const PreparedRecords records = prepare(transfers_, dispatch);
    for (uint32_t i = 0; i < records.count; ++i) {
      if (!bind(dispatch.dispatch)) return;
      vkCmdDispatchIndirect(recorder_.commands(), records.buffer,
                            records.offset + i * sizeof(VkDispatchIndirectCommand));
      queries_.pause();
    }
  }

  void run(const core::Generated& command) {
    interrupt();
    core::CommandList list;
    generate(transfers_, command, list);
    runAll(list);
  }

  void run(const core::BeginQuery& query) { queries_.run(query); }

  void run(const core::EndQuery& query) {
    if (query.type == core::QueryType::Timestamp && !pass_.isOpen()) pass_.flush();
    queries_.run(query);
  }

  void run(const core::SetPredicate& predicate) {
    skipping_ = false;
    if (predicate.value.buffer == nullptr) return;
    interrupt();
    skipping_ = skips(transfers_, predicate);
  }

  void run(const core::SuspendPredicate& command) { suspended_ = command.suspended; }

  Recorder recorder_;
  std::shared_mutex& descriptorsMutex_;
  Transfers transfers_{recorder_};
  Queries queries_{transfers_};
  Pass pass_{transfers_, queries_};
  Draws draws_{transfers_, queries_, pass_, descriptorsMutex_};
  Descriptors computeDescriptors_{recorder_, VK_PIPELINE_BIND_POINT_COMPUTE, descriptorsMutex_};

  core::SeriesReader series_;
  std::set<std::string> reported_;
  bool comparesColors_ = comparesColors(recorder_.gpu());
  bool skipping_ = false;
  bool suspended_ = false;
  uint32_t recorded_ = 0;  ///< Commands since the last launch().
  uint32_t budget_ = kFirstSubmissionCommands;
};

}  // namespace

std::unique_ptr<core::Executor> makeExecutor(Gpu& gpu, std::shared_mutex& descriptorsMutex) {
  return std::make_unique<Executor>(gpu, descriptorsMutex);
}

}  // namespace weft::vulkan
