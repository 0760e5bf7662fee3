// Finds and reads source files.
#include "hlsl/file_includes.h"

#include <filesystem>

#include "base/file.h"

namespace weft::hlsl {

namespace fs = std::filesystem;

std::optional<SourceFile> readFile(const std::string& path) {
  const fs::path found = findFile(path);
  std::error_code failure;
  if (!fs::is_regular_file(found, failure)) return std::nullopt;
  SourceFile file{found.string()};
  // Dropping "folder/.." gives `#pragma once` one name for the file, but is wrong after a link.
  if (fs::equivalent(found, found.lexically_normal(), failure)) file.name = found.lexically_normal().string();
  try {
    const std::vector<std::byte> bytes = readWholeFile(found);
    file.bytes.assign(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  } catch (const FileError&) {
    return std::nullopt;
  }
  return file;
}

std::optional<SourceFile> FileIncludes::open(const std::string& name, bool system, const SourceFile& parent) {
  folders_.push_back(fs::path(withSlashes(parent.name)).parent_path().string());
  std::vector<std::string> order(folders_.rbegin(), folders_.rend());
  order.insert(system ? order.begin() : order.end(), searchFolders_.begin(), searchFolders_.end());
  std::optional<SourceFile> file;
  for (auto folder = order.begin(); !file && folder != order.end(); ++folder) {
    file = readFile((fs::path(withSlashes(*folder)) / withSlashes(name)).string());
  }
  if (!file) file = readFile(name);
  if (!file) folders_.pop_back();
  return file;
}

void FileIncludes::close(const SourceFile& /*file*/) noexcept { folders_.pop_back(); }

}  // namespace weft::hlsl
