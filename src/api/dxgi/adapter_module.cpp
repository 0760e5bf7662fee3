// Finding adapter modules on disk.
#include "api/dxgi/adapter_module.h"

#include <dlfcn.h>

#include <climits>
#include <cstdlib>
#include <string>
#include <string_view>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "base/error.h"

namespace weft::dxgi {
namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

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

}  // namespace

AdapterKind defaultAdapterKind() {
  const std::string_view name = environment("WEFT_ADAPTER");
  if (name.empty() || name == "cpu") return AdapterKind::Cpu;
  if (name == "reference") return AdapterKind::Reference;
  failInvalid("WEFT_ADAPTER is \"{}\"; set it to \"cpu\" or \"reference\", or leave it unset.", name);
}

std::unique_ptr<core::Device> createCoreDevice(AdapterKind kind) {
  const std::string path = kLibraryFolder + "weft/" + moduleName(kind);
  void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  void* create = module ? dlsym(module, core::kCreateDeviceSymbol) : nullptr;
  if (!create) fail(ErrorCode::NotFound, "The adapter could not be loaded: {}.", dlerror());
  return std::unique_ptr<core::Device>(reinterpret_cast<core::CreateDeviceFunction>(create)());
}

}  // namespace weft::dxgi
