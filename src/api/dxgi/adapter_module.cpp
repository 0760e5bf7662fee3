// Finding adapter modules on disk.
#include "api/dxgi/adapter_module.h"

#include <dlfcn.h>

#include <atomic>
#include <charconv>
#include <climits>
#include <cstdlib>
#include <future>
#include <string>
#include <string_view>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "api/dxgi/presenter.h"
#include "base/environment.h"
#include "base/error.h"
#include "base/module.h"
#include "core/inspector.h"
#include "debug/names.h"
#include "debug/sources.h"

namespace weft::dxgi {
namespace {

/// Whether the processor and the system offer all of x86-64-v3.
bool hasAvx2Level() {
#if defined(__x86_64__)
  constexpr unsigned kFeatureLeaf = 1;
  constexpr unsigned kExtendedFeatureLeaf = 0x80000001;
  const auto has = [](unsigned leaf, unsigned wanted) {
    unsigned a = 0, b = 0, c = 0, d = 0;
    return __get_cpuid(leaf, &a, &b, &c, &d) && (c & wanted) == wanted;
  };
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
         __builtin_cpu_supports("bmi2") && has(kFeatureLeaf, bit_F16C | bit_MOVBE) &&
         has(kExtendedFeatureLeaf, bit_LZCNT);
#else
  return false;
#endif
}

/// What x86-64-v4 adds.
bool hasAvx512Level() {
#if defined(__x86_64__)
  return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
         __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
         __builtin_cpu_supports("avx512vl");
#else
  return false;
#endif
}

const char* moduleName(AdapterKind kind) {
  if (kind == AdapterKind::Reference) return "reference.so";
  const std::string_view level = environment("WEFT_CPU");
  if (!level.empty() && level != "baseline" && level != "avx2")
    failInvalid("WEFT_CPU is \"{}\"; set it to \"baseline\" or \"avx2\", or leave it unset.", level);
  if (level == "baseline" || !hasAvx2Level()) return "cpu.so";
  return level.empty() && hasAvx512Level() ? "cpu-avx512.so" : "cpu-avx2.so";
}

std::string findLibraryFolder() {
  Dl_info library{};
  if (!dladdr(reinterpret_cast<void*>(&findLibraryFolder), &library) || !library.dli_fname) return {};
  char resolved[PATH_MAX];
  const std::string path = realpath(library.dli_fname, resolved) ? resolved : library.dli_fname;
  return path.substr(0, path.rfind('/') + 1);
}

// Found at load time: the library's path may be relative to a folder that the program later leaves.
const std::string kLibraryFolder = findLibraryFolder();

template <typename Function>
Function loadFunction(const char* file, const char* symbol) {
  return reinterpret_cast<Function>(loadSymbol(kLibraryFolder + "weft/" + file, symbol, "The adapter"));
}

core::GpuModule& gpuModule() {
  static core::GpuModule* const module =
      loadFunction<core::GpuModuleFunction>("gpu.so", core::kGpuModuleSymbol)();
  return *module;
}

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

const core::GpuList& listGpus() {
  // Never destroyed, since a program may make a device while it exits.
  static const core::GpuList* const list = [] {
    try {
      return new core::GpuList(gpuModule().list());
    } catch (const Error& error) {
      if (error.code() == ErrorCode::OutOfMemory) throw;
      return new core::GpuList{.problem = error.what()};
    }
  }();
  return *list;
}

std::string nameOf(AdapterId adapter) {
  if (adapter.kind == AdapterKind::Gpu) return listGpus().gpus[adapter.gpu].name;
  return adapter.kind == AdapterKind::Cpu ? "Weft CPU adapter" : "Weft reference adapter";
}

uint64_t usedGpuMemory(uint32_t gpu) { return gpuModule().usedMemory(gpu); }

std::unique_ptr<core::Device> createCoreDevice(AdapterId id) {
  if (id.kind == AdapterKind::Gpu) return gpuModule().createDevice(id.gpu);
  std::unique_ptr<core::Device> adapter(
      loadFunction<core::CreateDeviceFunction>(moduleName(id.kind), core::kCreateDeviceSymbol)());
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
