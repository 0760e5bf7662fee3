#include "base/module.h"

#include <dlfcn.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/memory.h"

namespace weft {
namespace {

/// For a module's data, the libraries that it needs, and its constructors, which have no way to fail.
constexpr size_t kBytesBesideFile = size_t{4} << 20;

}  // namespace

void* loadSymbol(const std::string& path, const char* symbol, std::string_view what) {
  constexpr int kFlags = RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE;
  void* module = dlopen(path.c_str(), kFlags | RTLD_NOLOAD);
  if (module == nullptr) {
    if (struct stat file{}; stat(path.c_str(), &file) == 0 && !hasRoomFor(file.st_size + kBytesBesideFile))
      fail(ErrorCode::OutOfMemory, "{} could not be loaded: there is not enough memory for {}.", what, path);
    module = dlopen(path.c_str(), kFlags);
  }
  void* address = module != nullptr ? dlsym(module, symbol) : nullptr;
  if (address != nullptr) return address;
  const char* cause = dlerror();
  fail(ErrorCode::NotFound, "{} could not be loaded: {}.", what, cause != nullptr ? cause : path);
}

}  // namespace weft
