// Finds, reads and replaces files through POSIX calls.
#include "base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <cwctype>
#include <memory>
#include <system_error>

#include "base/descriptor.h"
#include "base/unicode.h"

namespace weft {
namespace {

bool exists(const std::string& path) { return ::access(path.c_str(), F_OK) == 0; }

/// Windows compares names in upper case. The host's locale is left alone, and plays no part.
std::wstring upperCase(std::string_view name) {
  static const locale_t kUnicode = [] {
    const locale_t locale = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return locale ? locale : ::newlocale(LC_CTYPE_MASK, "C", nullptr);
  }();
  bool malformed = false;
  std::wstring upper = widen(name, &malformed);
  // A name in another encoding matches only itself.
  if (malformed) return {name.begin(), name.end()};
  for (wchar_t& letter : upper) letter = static_cast<wchar_t>(::towupper_l(letter, kUnicode));
  return upper;
}

/// Of several matches the first in byte order wins, so that the folder's order plays no part.
std::string matchCase(const std::string& folder, const std::string& name) {
  if (name.empty() || exists(folder + name)) return name;
  const auto close = [](DIR* open) { ::closedir(open); };
  const std::unique_ptr<DIR, decltype(close)> list(::opendir(folder.empty() ? "." : folder.c_str()));
  if (!list) return name;
  const std::wstring wanted = upperCase(name);
  std::string best;
  while (const dirent* entry = ::readdir(list.get())) {
    if (upperCase(entry->d_name) == wanted && (best.empty() || entry->d_name < best)) best = entry->d_name;
  }
  return best.empty() ? name : best;
}

/// With its last slash; empty if the path has none.
std::string folderOf(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

bool writeAll(const Descriptor& file, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(file.get(), bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes = bytes.subspan(static_cast<size_t>(count));
  }
  return true;
}

int createTemporary(const std::string& folder, std::string& name) {
  constexpr mode_t kReadAndWrite = 0666;
  static std::atomic<uint32_t> serial;
  for (;;) {
    name = fmt::format("{}.weft-{}-{}.tmp", folder, ::getpid(), serial++);
    const int number = ::open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kReadAndWrite);
    if (number >= 0 || errno != EEXIST) return number;
  }
}

bool moveIntoPlace(const std::string& from, const std::string& to, bool overwrite) {
  if (!overwrite) {
    if (::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return true;
    // Some file systems lack the flag; there the caller's earlier look must do.
    if (errno != EINVAL) return false;
  }
  return std::rename(from.c_str(), to.c_str()) == 0;
}

ErrorCode codeOf(int cause) {
  if (cause == ENOENT || cause == ENOTDIR) return ErrorCode::NotFound;
  return cause == ENOMEM ? ErrorCode::OutOfMemory : ErrorCode::InvalidArgument;
}

}  // namespace

FileError::FileError(std::string_view verb, std::string_view path, int cause)
    : Error(codeOf(cause),
            fmt::format("Cannot {} '{}': {}.", verb, path, std::generic_category().message(cause))),
      cause_(cause) {}

std::string narrowPath(const wchar_t* path) {
  if (!path) failInvalid("The file name is null.");
  return narrow(path);
}

std::string withSlashes(std::string path) {
  std::replace(path.begin(), path.end(), '\\', '/');
  return path;
}

std::string findFile(const std::string& path) {
  if (exists(path)) return path;
  const std::string wanted = withSlashes(path);
  std::string found;
  for (size_t start = 0;;) {
    const size_t slash = wanted.find('/', start);
    found += matchCase(found, wanted.substr(start, slash - start));
    if (slash == std::string::npos) return found;
    found += '/';
    start = slash + 1;
  }
}

std::vector<std::byte> readWholeFile(const std::string& path) {
  const Descriptor file(::open(findFile(path).c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (file.get() < 0 || ::fstat(file.get(), &status) != 0) throw FileError("read", path, errno);
  if (S_ISDIR(status.st_mode)) throw FileError("read", path, EISDIR);
  // A device may never end.
  if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode)) throw FileError("read", path, ENOTSUP);

  // The spare byte shows the end of a plain file without growing the buffer; a pipe has no size.
  std::vector<std::byte> bytes(static_cast<size_t>(status.st_size) + 1);
  size_t size = 0;
  while (const ssize_t count = ::read(file.get(), &bytes[size], bytes.size() - size)) {
    if (count < 0 && errno != EINTR) throw FileError("read", path, errno);
    if (count > 0) size += static_cast<size_t>(count);
    if (size == bytes.size()) bytes.resize(2 * size);
  }
  bytes.resize(size);
  return bytes;
}

bool exceedsFileSizeLimit(uint64_t bytes) {
  rlimit limit{};
  return ::getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes > limit.rlim_cur;
}

std::string writeTarget(const std::string& path) {
  std::string target = path;
  if (!exists(target)) {
    target = withSlashes(path);
    const std::string folder = folderOf(target);
    target = findFile(folder) + target.substr(folder.size());
  }
  const std::unique_ptr<char, decltype(&std::free)> real(::realpath(target.c_str(), nullptr), &std::free);
  return real ? real.get() : target;
}

void writeFileAtomically(const std::string& path, std::span<const std::byte> bytes, bool overwrite) {
  if (path.empty()) throw FileError("write", path, ENOENT);
  const std::string target = writeTarget(path);
  struct stat old{};
  const bool replaces = ::stat(target.c_str(), &old) == 0;
  if (replaces && !overwrite) throw FileError("write", path, EEXIST);
  if (replaces && !S_ISREG(old.st_mode)) {
    const Descriptor device(::open(target.c_str(), O_WRONLY | O_CLOEXEC));
    if (device.get() < 0 || !writeAll(device, bytes)) throw FileError("write", path, errno);
    return;
  }
  // A rename would replace even a read-only file.
  if (replaces && ::access(target.c_str(), W_OK) != 0) throw FileError("write", path, errno);
  if (exceedsFileSizeLimit(bytes.size())) throw FileError("write", path, EFBIG);

  std::string temporary;
  const Descriptor file(createTemporary(folderOf(target), temporary));
  if (file.get() < 0) throw FileError("write", path, errno);
  if (replaces) ::fchmod(file.get(), old.st_mode & ACCESSPERMS);
  // Where an old file is at stake, the new one must reach the disk before its name does.
  if (writeAll(file, bytes) && (!replaces || ::fdatasync(file.get()) == 0) &&
      moveIntoPlace(temporary, target, overwrite)) {
    return;
  }
  const int cause = errno;
  ::unlink(temporary.c_str());
  throw FileError("write", path, cause);
}

}  // namespace weft
