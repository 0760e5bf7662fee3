// Source files on disk, named as Windows programs name them.
#pragma once

#include "hlsl/options.h"

namespace weft::hlsl {

/// Reads the regular file at `path`. Backslashes separate folders, and a name that does not exist as spelt
/// matches in any letter case. The result's name is the path that was found.
std::optional<SourceFile> readFile(const std::string& path);

/// The same, but stops one byte past kMaxSourceBytes, which is enough for the compiler to refuse the file.
std::optional<SourceFile> readSource(const std::string& path);

/// Looks beside the including file, then beside each file that led to it, then in the search
/// folders, then in the working directory. For a <name> the search folders come first.
class FileIncludes : public IncludeHandler {
 public:
  explicit FileIncludes(std::vector<std::string> searchFolders = {})
      : searchFolders_(std::move(searchFolders)) {}

  std::optional<SourceFile> open(const std::string& name, bool system, const SourceFile& parent) override;
  void close(const SourceFile& file) noexcept override;

 private:
  std::vector<std::string> searchFolders_;
  std::vector<std::string> folders_;
};

}  // namespace weft::hlsl
