// Which renderer a process runs, and the environment that it gets.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace weft::bench {

enum class Side { Direct3D11, Direct3D12, Llvmpipe, CardOpenGl };

const char* nameOf(Side side);

struct Setup {
  Side side = Side::Direct3D11;
  uint32_t threads = 1;
  bool confined = false;    ///< Whether the whole process is kept to `threads` processors.
  std::string vendorFile;   ///< Tells EGL which Mesa to load. Empty for the system's.
  std::string cacheFolder;  ///< Where both sides keep compiled shaders. Empty for the user's own caches.
  bool gpu = false;         ///< Whether Weft draws on its GPU adapter.
  std::string card;         ///< Direct3D's name for the card, by which Side::CardOpenGl finds it.
  uint32_t timeout = 0;     ///< The seconds for which the process may stay silent. 0 for ever.
};

/// Changes the calling process, which must not have started either renderer.
void adopt(const Setup& setup);

/// A new empty folder, removed with its contents at the end.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// Writes an EGL vendor file for the Mesa installed under `prefix`, and returns its path. It names the
/// library in full, so that no search path changes. Throws std::runtime_error if there is no Mesa there.
std::string writeVendorFile(const std::filesystem::path& prefix, const TemporaryFolder& folder);

}  // namespace weft::bench
