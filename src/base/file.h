// Paths as Windows programs spell them, and reading and writing whole files. Paths are UTF-8.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace weft {

/// Its code is NotFound if the file or its folder is missing, OutOfMemory, or else InvalidArgument.
class FileError : public Error {
 public:
  FileError(std::string_view verb, std::string_view path, int cause);
  /// The value of errno.
  int cause() const { return cause_; }

 private:
  int cause_;
};

/// The same in every locale. UTF-16 surrogate pairs are joined. Throws Error if `path` is null.
std::string narrowPath(const wchar_t* path);

/// Turns backslashes into slashes.
std::string withSlashes(std::string path);

/// The path under which the file exists: as given, or else with slashes for backslashes and with each part
/// matched to a name that differs only in letter case. Parts that match nothing stay as they are.
std::string findFile(const std::string& path);

/// Reads the file that findFile() finds. Throws FileError.
std::vector<std::byte> readWholeFile(const std::string& path);

/// Whether writing a file of this size would end the process with a signal.
bool exceedsFileSizeLimit(uint64_t bytes);

/// The file that a write to `path` replaces or makes. The folder is found as by findFile(); the file's own
/// name is kept as spelled, and a link is followed.
std::string writeTarget(const std::string& path);

/// Writes a temporary file beside writeTarget() and renames it, so that a failure leaves what was there. A
/// device or pipe is written in place. Throws FileError.
void writeFileAtomically(const std::string& path, std::span<const std::byte> bytes, bool overwrite = true);

}  // namespace weft
