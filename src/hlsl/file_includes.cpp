// Finds and reads source files.
#include "hlsl/file_includes.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "base/file.h"
#include "hlsl/budget.h"

namespace weft::hlsl {
namespace {

namespace fs = std::filesystem;

std::optional<SourceFile> readStart(const std::string& path, uintmax_t most) {
  const fs::path found = findFile(path);
  std::error_code failure;
  const uintmax_t size = fs::file_size(found, failure);  // Fails for all but a regular file.
  if (failure) return std::nullopt;
  SourceFile file{found.string(), std::string(std::min(size, most), '\0')};
  // Dropping "folder/.." gives `#pragma once` one name for the file, but is wrong after a link.
  if (fs::equivalent(found, found.lexically_normal(), failure)) file.name = found.lexically_normal().string();
  std::ifstream stream(found, std::ios::binary);
  stream.read(file.bytes.data(), std::ssize(file.bytes));
  if (!stream.is_open() || stream.bad()) return std::nullopt;
  file.bytes.resize(stream.gcount());
  return file;
}

/// findFile() may ask the system about the path up to each of its slashes.
std::optional<SourceFile> tryInclude(const std::string& path) {
  constexpr uint64_t kCallSteps = 5000;
  const uint64_t parts = std::ranges::count(withSlashes(path), '/') + 1;
  spend(parts * (kCallSteps + parts * kEntrySteps));
  return readSource(path);
}

}  // namespace

std::optional<SourceFile> readFile(const std::string& path) { return readStart(path, UINTMAX_MAX); }

std::optional<SourceFile> readSource(const std::string& path) { return readStart(path, kMaxSourceBytes + 1); }

std::optional<SourceFile> FileIncludes::open(const std::string& name, bool system, const SourceFile& parent) {
  folders_.push_back(fs::path(withSlashes(parent.name)).parent_path().string());
  std::vector<std::string> order(folders_.rbegin(), folders_.rend());
  order.insert(system ? order.begin() : order.end(), searchFolders_.begin(), searchFolders_.end());
  order.erase(std::unique(order.begin(), order.end()), order.end());
  std::optional<SourceFile> file;
  for (auto folder = order.begin(); !file && folder != order.end(); ++folder) {
    file = tryInclude((fs::path(withSlashes(*folder)) / withSlashes(name)).string());
  }
  if (!file) file = tryInclude(name);
  if (!file) folders_.pop_back();
  return file;
}

void FileIncludes::close(const SourceFile& /*file*/) noexcept { folders_.pop_back(); }

}  // namespace weft::hlsl
