#include "setup.h"

#include <fmt/core.h>
#include <sched.h>

#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <system_error>

namespace weft::bench {
namespace {

void confineTo(uint32_t count) {
  cpu_set_t processors;
  if (sched_getaffinity(0, sizeof processors, &processors) == 0) {
    uint32_t seen = 0;
    for (int i = 0; i < CPU_SETSIZE; ++i) {
      if (CPU_ISSET(i, &processors) && ++seen > count) CPU_CLR(i, &processors);
    }
    if (sched_setaffinity(0, sizeof processors, &processors) == 0) return;
  }
  throw std::system_error(errno, std::generic_category(), "Cannot set the processor affinity");
}

}  // namespace

const char* nameOf(Side side) {
  if (side == Side::Llvmpipe) return "llvmpipe";
  if (side == Side::CardOpenGl) return "OpenGL";
  return side == Side::Direct3D11 ? "Direct3D 11" : "Direct3D 12";
}

void adopt(const Setup& setup) {
  for (const char* variable : {"WEFT_THREADS", "LP_NUM_THREADS"}) {
    setenv(variable, std::to_string(setup.threads).c_str(), 1);
  }
  // The default adapter would be a card where there is one. The reference adapter may stand in for the CPU's.
  const char* chosen = std::getenv("WEFT_ADAPTER");
  if (setup.gpu || !chosen || std::string_view(chosen) != "reference")
    setenv("WEFT_ADAPTER", setup.gpu ? "gpu" : "cpu", 1);
  if (setup.confined) confineTo(setup.threads);
  if (!setup.vendorFile.empty()) setenv("__EGL_VENDOR_LIBRARY_FILENAMES", setup.vendorFile.c_str(), 1);
  if (!setup.cacheFolder.empty()) {
    setenv("XDG_CACHE_HOME", setup.cacheFolder.c_str(), 1);
    unsetenv("MESA_SHADER_CACHE_DIR");
    unsetenv("MESA_SHADER_CACHE_DISABLE");
  }
}

TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::temp_directory_path() / "weft-bench-XXXXXX";
  if (!mkdtemp(name.data())) throw std::system_error(errno, std::generic_category(), "Cannot create " + name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string writeVendorFile(const std::filesystem::path& prefix, const TemporaryFolder& folder) {
  for (const char* libraries : {"lib", "lib64", "lib/x86_64-linux-gnu"}) {
    const std::filesystem::path library = std::filesystem::absolute(prefix / libraries / "libEGL_mesa.so.0");
    if (!std::filesystem::exists(library)) continue;
    std::string path = folder.path() / "mesa.json";
    std::ofstream file(path);
    file << R"({"file_format_version": "1.0.0", "ICD": {"library_path": )" << std::quoted(library.string())
         << "}}";
    if (!file.flush()) throw std::runtime_error(fmt::format("Cannot write {}.", path));
    return path;
  }
  throw std::runtime_error(
      fmt::format("There is no Mesa in {}: it lacks lib/libEGL_mesa.so.0.", prefix.string()));
}

}  // namespace weft::bench
