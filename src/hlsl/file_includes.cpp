// Finds and reads source files.
#include "hlsl/file_includes.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "hlsl/lexer.h"

namespace weft::hlsl {
namespace {

namespace fs = std::filesystem;

fs::path withSlashes(std::string path) {
  std::replace(path.begin(), path.end(), '\\', '/');
  return path;
}

fs::path matchCase(const fs::path& path) {
  std::error_code ignored;
  fs::path found;
  for (const fs::path& part : path) {
    fs::path name = part;
    if (!fs::exists(found / part, ignored)) {
      for (fs::directory_iterator each(found.empty() ? "." : found, ignored), end; each != end;
           each.increment(ignored)) {
        if (toLower(each->path().filename().string()) == toLower(part.string()))
          name = each->path().filename();
      }
    }
    found /= name;
  }
  return found;
}

}  // namespace

std::optional<SourceFile> readFile(const std::string& path) {
  const fs::path found = matchCase(withSlashes(path));
  std::error_code failure;
  const uintmax_t size = fs::file_size(found, failure);
  if (failure) return std::nullopt;
  SourceFile file{found.string(), std::string(size, '\0')};
  // Dropping "folder/.." gives `#pragma once` one name for the file, but is wrong after a link.
  if (fs::equivalent(found, found.lexically_normal(), failure)) file.name = found.lexically_normal().string();
  std::ifstream stream(found, std::ios::binary);
  if (!stream.read(file.bytes.data(), static_cast<std::streamsize>(size))) return std::nullopt;
  return file;
}

std::optional<SourceFile> FileIncludes::open(const std::string& name, bool /*system*/,
                                             const SourceFile& parent) {
  folders_.push_back(withSlashes(parent.name).parent_path().string());
  std::optional<SourceFile> file;
  for (auto folder = folders_.rbegin(); !file && folder != folders_.rend(); ++folder) {
    file = readFile((*folder / withSlashes(name)).string());
  }
  if (!file) file = readFile(name);
  if (!file) folders_.pop_back();
  return file;
}

void FileIncludes::close(const SourceFile& /*file*/) noexcept { folders_.pop_back(); }

}  // namespace weft::hlsl
