// Reading WEFT_INSPECT, and holding the program back while the inspector records its frame.
#include "api/dxgi/inspection.h"

#include <atomic>
#include <charconv>
#include <future>
#include <string>
#include <string_view>

#include "api/dxgi/adapter_module.h"
#include "api/dxgi/presenter.h"
#include "base/environment.h"
#include "base/error.h"
#include "core/inspector.h"
#include "debug/names.h"
#include "debug/sources.h"

namespace weft::dxgi {
namespace {

core::InspectorSettings parseInspectorSettings(std::string_view text) {
  std::string_view rest = text;
  const auto next = [&](uint64_t low, uint64_t high) {
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
    rest.remove_prefix(end - rest.data());
    if (error != std::errc() || value < low || value > high || rest.size() < 2 || rest[0] != ',')
      failInvalid("WEFT_INSPECT is \"{}\"; it must be X,Y,FRAME,FOLDER, with frames counted from 1.", text);
    rest.remove_prefix(1);
    return value;
  };
  constexpr uint64_t kMaxCoordinate = INT32_MAX - 2;
  return {.x = static_cast<int32_t>(next(0, kMaxCoordinate)),
          .y = static_cast<int32_t>(next(0, kMaxCoordinate)),
          .frame = next(1, UINT64_MAX),
          .folder = std::string(rest),
          .nameOf = debug::nameOf,
          .sourceOf = debug::sourceOf};
}

/// A queue that does nothing for this long is held by a fence, which the program may signal only later.
constexpr std::chrono::seconds kStall{1};
constexpr uint32_t kMaxStalls = 3;

struct Inspection {
  std::atomic<core::Inspector*> inspector = nullptr;
  std::atomic<int64_t> framesToWait = 0;  ///< Before the chosen one, as the program counts them.
  std::atomic<uint32_t> stalls = 0;
};
Inspection inspection;

core::Inspector& loadInspector(std::string_view text) {
  static core::Inspector* const inspector = [&] {
    const core::InspectorSettings settings = parseInspectorSettings(text);
    inspection.framesToWait = std::min<uint64_t>(settings.frame - 1, INT64_MAX);
    return inspection.inspector = loadFunction<core::CreateInspectorFunction>(
               "inspect.so", core::kCreateInspectorSymbol)(settings);
  }();
  return *inspector;
}

/// `queue` is a core::Queue or a Presenter.
template <typename Queue>
void drain(Queue& queue) {
  const auto drained = std::make_shared<std::promise<void>>();
  const std::future<void> future = drained->get_future();
  queue.call([drained] { drained->set_value(); });
  while (future.wait_for(kStall) == std::future_status::timeout) {
    if (inspection.inspector.load()->isBusy()) continue;
    ++inspection.stalls;
    return;
  }
}

}  // namespace

std::unique_ptr<core::Device> withInspector(std::unique_ptr<core::Device> adapter) {
  const std::string_view settings = environment("WEFT_INSPECT");
  return settings.empty() ? std::move(adapter) : loadInspector(settings).wrap(std::move(adapter));
}

bool isInspecting() {
  const core::Inspector* inspector = inspection.inspector;
  return inspector && inspection.framesToWait == 0 && !inspector->isFull();
}

void awaitInspector(core::Queue& queue) {
  if (isInspecting() && inspection.stalls < kMaxStalls) drain(queue);
}

void endInspectedFrame(Presenter& presenter, uint32_t buffer, core::Format format) {
  core::Inspector* inspector = inspection.inspector;
  if (!inspector || inspection.framesToWait < 0) return;
  presenter.flush();
  presenter.call(
      [inspector, storage = presenter.storage(buffer), format] { inspector->present(*storage, format); });
  // Earlier frames are waited for too, so that another queue's work for the next one comes after them.
  --inspection.framesToWait;
  if (inspection.stalls < kMaxStalls) drain(presenter);
}

}  // namespace weft::dxgi
