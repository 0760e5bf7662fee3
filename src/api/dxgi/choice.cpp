// WEFT_ADAPTER, and the order of GPUs.
#include "api/dxgi/choice.h"

#include <glob.h>

#include <algorithm>
#include <mutex>

#include "base/environment.h"
#include "base/error.h"

namespace weft::dxgi {
namespace {

using core::GpuKind;

enum class Setting { Automatic, Cpu, Gpu, Reference };

Setting readSetting() {
  const std::string_view name = environment("WEFT_ADAPTER");
  if (name == "cpu") return Setting::Cpu;
  if (name == "reference") return Setting::Reference;
  if (!name.empty() && name != "gpu")
    failInvalid("WEFT_ADAPTER is \"{}\"; set it to \"cpu\", \"gpu\" or \"reference\", or leave it unset.",
                name);
  if (!isSet("WEFT_INSPECT")) return name.empty() ? Setting::Automatic : Setting::Gpu;
  if (!name.empty()) {
    static std::once_flag once;
    std::call_once(once, report, "WEFT_ADAPTER=gpu", "The inspector needs the CPU adapter, so that is used.");
  }
  return Setting::Cpu;
}

/// Asking Vulkan loads every installed driver, and a software one brings all of LLVM. No hardware driver
/// works without a device file, so a machine that has none is spared that, unless the user names drivers.
bool mayHaveGpu() {
  static const bool hasDeviceFile = [] {
    glob_t found{};
    const bool any =
        glob("/dev/{dri/renderD*,nvidiactl,dxg,kgsl-3d0,mali0}", GLOB_BRACE, nullptr, &found) == 0;
    globfree(&found);
    return any;
  }();
  return hasDeviceFile || isSet("VK_DRIVER_FILES") || isSet("VK_ADD_DRIVER_FILES") ||
         isSet("VK_ICD_FILENAMES");
}

/// A software driver is taken only on demand, and only for want of a real one.
std::vector<Listing> usableGpus(Setting setting, bool savePower) {
  if (setting != Setting::Gpu && (setting != Setting::Automatic || !mayHaveGpu())) return {};
  const std::vector<core::GpuInfo>& gpus = listGpus().gpus;
  std::vector<Listing> real, software;
  for (uint32_t i = 0; i < gpus.size(); ++i) {
    if (gpus[i].problem.empty())
      (gpus[i].kind == GpuKind::Software ? software : real).push_back({{AdapterKind::Gpu, i}});
  }
  std::ranges::stable_sort(real, {}, [&](const Listing& listing) {
    const GpuKind kind = gpus[listing.id.gpu].kind;
    return std::pair(savePower && kind != GpuKind::Integrated, kind);
  });
  return real.empty() && setting == Setting::Gpu ? software : real;
}

void reportNoGpu(const char* call) {
  const core::GpuList& list = listGpus();
  std::string text = "WEFT_ADAPTER is \"gpu\", but there is no usable Vulkan driver.";
  if (list.gpus.empty()) text += " " + list.problem;
  for (const core::GpuInfo& gpu : list.gpus) text += fmt::format(" {}: {}", gpu.name, gpu.problem);
  report(call, text + " Install a Vulkan 1.3 driver, or unset the variable to use the CPU.");
}

AdapterId hostAdapter(Setting setting) {
  return {setting == Setting::Reference ? AdapterKind::Reference : AdapterKind::Cpu};
}

}  // namespace

uint32_t Listing::number() const { return static_cast<uint32_t>(id.kind) + 1 + id.gpu; }

std::vector<Listing> listAdapters(const char* call, bool savePower) {
  const Setting setting = readSetting();
  std::vector<Listing> listed = usableGpus(setting, savePower);
  if (listed.empty() && setting == Setting::Gpu) {
    reportNoGpu(call);
    return {};
  }
  if (listed.empty()) listed.push_back({hostAdapter(setting), AdapterRole::Hardware});
  listed.push_back({hostAdapter(setting), AdapterRole::Software});
  return listed;
}

std::optional<Listing> defaultAdapter(const char* call, AdapterRole role) {
  const Setting setting = readSetting();
  if (role == AdapterRole::Software && setting != Setting::Gpu) return Listing{hostAdapter(setting), role};
  const std::vector<Listing> listed = listAdapters(call);
  if (listed.empty()) return std::nullopt;
  return Listing{listed.front().id, role};
}

std::optional<Listing> findAdapter(uint32_t number, int32_t roleNumber) {
  const auto role = static_cast<AdapterRole>(roleNumber);
  if (number == 0 || (role != AdapterRole::Hardware && role != AdapterRole::Software)) return std::nullopt;
  const uint32_t firstGpu = Listing{{AdapterKind::Gpu}}.number();
  if (number < firstGpu) return Listing{{static_cast<AdapterKind>(number - 1)}, role};
  const Setting setting = readSetting();
  if (setting != Setting::Automatic && setting != Setting::Gpu) return std::nullopt;
  const std::vector<core::GpuInfo>& gpus = listGpus().gpus;
  const uint32_t index = number - firstGpu;
  if (index >= gpus.size() || !gpus[index].problem.empty()) return std::nullopt;
  return Listing{{AdapterKind::Gpu, index}, role};
}

}  // namespace weft::dxgi
