// Finds, reads and replaces files through POSIX calls.
#include "base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cerrno>
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <cwctype>
#include <memory>
#include <system_error>

#include "base/descriptor.h"

namespace weft {
namespace {

constexpr uint32_t kContinuation = 0x80;
constexpr uint32_t kContinuationBits = 6;
constexpr uint32_t kContinuationMask = 0x3F;

bool exists(const std::string& path) { return ::access(path.c_str(), F_OK) == 0; }

/// Windows compares names in upper case. The host's locale is left alone, and plays no part.
std::u32string upperCase(std::string_view name) {
  static const locale_t kUnicode = [] {
    const locale_t locale = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return locale ? locale : ::newlocale(LC_CTYPE_MASK, "C", nullptr);
  }();
  std::u32string upper;
  for (size_t at = 0; at < name.size();) {
    const auto lead = static_cast<uint8_t>(name[at++]);
    const int length = std::countl_one(lead);
    uint32_t code = length > 1 ? lead & (0xFFU >> length) : lead;
    for (int i = 1; i < length && at < name.size(); ++i) {
      code = code << kContinuationBits | (static_cast<uint8_t>(name[at++]) & kContinuationMask);
    }
    upper += static_cast<char32_t>(::towupper_l(code, kUnicode));
  }
  return upper;
}

/// Of several matches the first in byte order wins, so that the folder's order plays no part.
std::string matchCase(const std::string& folder, const std::string& name) {
  if (name.empty() || exists(folder + name)) return name;
  const auto close = [](DIR* open) { ::closedir(open); };
  const std::unique_ptr<DIR, decltype(close)> list(::opendir(folder.empty() ? "." : folder.c_str()));
  if (!list) return name;
  const std::u32string wanted = upperCase(name);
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

}  // namespace

FileError::FileError(std::string_view verb, std::string_view path, int cause)
    : Error(cause == ENOENT || cause == ENOTDIR ? ErrorCode::NotFound : ErrorCode::InvalidArgument,
            fmt::format("Cannot {} '{}': {}.", verb, path, std::generic_category().message(cause))),
      cause_(cause) {}

void appendUtf8(std::string& text, uint32_t codePoint) {
  const uint32_t trailing = codePoint < 0x80 ? 0 : codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
  const uint32_t lead = trailing == 0 ? 0 : 0xFF80U >> trailing;
  text += static_cast<char>(lead | codePoint >> (kContinuationBits * trailing));
  for (uint32_t i = trailing; i-- > 0;) {
    text += static_cast<char>(kContinuation | (codePoint >> (kContinuationBits * i) & kContinuationMask));
  }
}

std::string narrowPath(const wchar_t* path) {
  constexpr uint32_t kHighSurrogate = 0xD800;
  constexpr uint32_t kLowSurrogate = 0xDC00;
  constexpr uint32_t kSurrogates = 0x400;
  constexpr uint32_t kFirstPaired = 0x10000;
  if (!path) failInvalid("The file name is null.");
  std::string narrow;
  for (; *path != 0; ++path) {
    auto code = std::bit_cast<uint32_t>(path[0]);
    const uint32_t low = std::bit_cast<uint32_t>(path[1]) - kLowSurrogate;
    if (code - kHighSurrogate < kSurrogates && low < kSurrogates) {
      code = kFirstPaired + (code - kHighSurrogate) * kSurrogates + low;
      ++path;
    }
    appendUtf8(narrow, code);
  }
  return narrow;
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
