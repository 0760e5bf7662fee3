// Finding adapter modules on disk.
#include "api/dxgi/adapter_module.h"

#include <cpuid.h>
#include <dlfcn.h>

#include <climits>
#include <cstdlib>
#include <string>
#include <string_view>

#include "api/dxgi/inspection.h"
#include "base/environment.h"
#include "base/error.h"
#include "base/module.h"

namespace weft::dxgi {
namespace {

/// Whether the processor and the system offer all of x86-64-v3.
bool hasAvx2Level() {
  constexpr unsigned kFeatureLeaf = 1;
  constexpr unsigned kExtendedFeatureLeaf = 0x80000001;
  const auto has = [](unsigned leaf, unsigned wanted) {
    unsigned a = 0, b = 0, c = 0, d = 0;
    return __get_cpuid(leaf, &a, &b, &c, &d) && (c & wanted) == wanted;
  };
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
         __builtin_cpu_supports("bmi2") && has(kFeatureLeaf, bit_F16C | bit_MOVBE) &&
         has(kExtendedFeatureLeaf, bit_LZCNT);
}

/// What x86-64-v4 adds.
bool hasAvx512Level() {
  return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
         __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
         __builtin_cpu_supports("avx512vl");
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

core::GpuModule& gpuModule() {
  static core::GpuModule* const module =
      loadFunction<core::GpuModuleFunction>("gpu.so", core::kGpuModuleSymbol)();
  return *module;
}

}  // namespace

void* loadFromModule(const char* file, const char* symbol) {
  return loadSymbol(kLibraryFolder + "weft/" + file, symbol, "The adapter");
}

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
  return withInspector(std::unique_ptr<core::Device>(
      loadFunction<core::CreateDeviceFunction>(moduleName(id.kind), core::kCreateDeviceSymbol)()));
}

}  // namespace weft::dxgi
