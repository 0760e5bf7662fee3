// An entry is a file named after its key. It holds a checksum of the key and the contents, and then the
// contents. It is written under another name and renamed, so readers see all of it or nothing; and it is not
// synchronised, as the checksum finds what a crash has torn.
#include "cpu/jit/disk_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <memory>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/file.h"

namespace weft::cpu::jit {
namespace {

constexpr size_t kNameLength = 2 * sizeof(Hash);

/// An entry's time of change stands for its last use. It is renewed this seldom, so that most reads write
/// nothing.
constexpr time_t kRenewalSeconds = 600;

/// Entries are run as code, so only the user may have written them.
bool isPrivate(const struct stat& status) {
  return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

Hash checksum(const Hash& key, std::span<const std::byte> contents) {
  return HashBuilder().add(key, hashBytes(contents)).finish();
}

uint64_t inBlocks(uint64_t bytes) {
  return std::max<uint64_t>((bytes + DiskCache::kBlockBytes - 1) / DiskCache::kBlockBytes, 1) *
         DiskCache::kBlockBytes;
}

/// Sets errno if it fails.
bool makeFolder(const std::string& path) {
  const auto make = [&] { return mkdir(path.c_str(), S_IRWXU) == 0 || errno == EEXIST; };
  if (make()) return true;
  const size_t slash = path.rfind('/');
  return errno == ENOENT && slash != 0 && slash != std::string::npos && makeFolder(path.substr(0, slash)) &&
         make();
}

/// Returns zero or the value of errno.
int writeEntry(const std::string& path, Hash sum, std::span<const std::byte> contents) {
  const size_t size = sizeof sum + contents.size();
  if (exceedsFileSizeLimit(size)) return EFBIG;

  std::string temporary = path + ".XXXXXX";
  const Descriptor file(mkostemp(temporary.data(), O_CLOEXEC));
  if (file.get() < 0) return errno;
  const iovec parts[] = {{&sum, sizeof sum}, {const_cast<std::byte*>(contents.data()), contents.size()}};
  errno = ENOSPC;  // What a short write means.
  if (writev(file.get(), parts, 2) == static_cast<ssize_t>(size) &&
      rename(temporary.c_str(), path.c_str()) == 0)
    return 0;
  const int cause = errno;
  unlink(temporary.c_str());
  return cause;
}

}  // namespace

std::string userCacheFolder() {
  if (const char* folder = secure_getenv("XDG_CACHE_HOME"); folder != nullptr && folder[0] == '/')
    return folder;
  // Under sudo, HOME may be that of another user, who could not use a folder made there.
  const char* home = secure_getenv("HOME");
  struct stat status{};
  if (home == nullptr || home[0] != '/' || stat(home, &status) != 0 || status.st_uid != geteuid()) return {};
  return std::string(home) + "/.cache";
}

DiskCache::DiskCache(std::string folder, uint64_t maxBytes)
    : folder_(std::move(folder)), shardBytes_(maxBytes / kShards), loads_(checkFolder()) {}

std::string DiskCache::shardOf(const Hash& key) const {
  return fmt::format("{}/{:x}", folder_, key.low % kShards);
}

std::string DiskCache::pathOf(const Hash& key) const {
  return fmt::format("{}/{:016x}{:016x}", shardOf(key), key.high, key.low);
}

bool DiskCache::checkFolder() {
  struct stat status{};
  if (stat(folder_.c_str(), &status) != 0 || isPrivate(status)) return true;
  stopStoring(
      fmt::format("{} is not used, because it belongs to another user or others may write to it.", folder_));
  return false;
}

void DiskCache::stopStoring(std::string_view message) {
  if (stores_.exchange(false)) report("cache", message);
}

std::optional<std::vector<std::byte>> DiskCache::load(const Hash& key) const {
  if (!loads_) return std::nullopt;
  // Opening a pipe must not wait for a writer.
  const Descriptor file(open(pathOf(key).c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  struct stat status{};
  if (file.get() < 0 || fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode) || !isPrivate(status))
    return std::nullopt;
  const auto size = static_cast<uint64_t>(status.st_size);
  if (size < sizeof(Hash) || size > shardBytes_) return std::nullopt;

  Hash sum;
  std::vector<std::byte> contents(size - sizeof sum);
  const iovec parts[] = {{&sum, sizeof sum}, {contents.data(), contents.size()}};
  if (readv(file.get(), parts, 2) != status.st_size || sum != checksum(key, contents)) return std::nullopt;
  if (status.st_mtime < std::time(nullptr) - kRenewalSeconds) futimens(file.get(), nullptr);
  return contents;
}

void DiskCache::store(const Hash& key, std::span<const std::byte> contents) {
  if (!stores_ || inBlocks(sizeof(Hash) + contents.size()) > shardBytes_) return;
  const std::string shard = shardOf(key);
  int cause = makeFolder(shard) ? 0 : errno;
  if (!checkFolder()) return;
  if (cause == 0) cause = writeEntry(pathOf(key), checksum(key, contents), contents);
  switch (cause) {
    case 0: return evict(shard);
    // Another process has removed the file, or the whole cache; or a folder has taken this entry's name.
    case ENOENT:
    case EISDIR: return;
    default:
      return stopStoring(
          fmt::format("Compiled code cannot be kept in {}: {}.", folder_, std::strerror(cause)));
  }
}

// The temporary files of processes that were killed count, and go, like entries. Other files are left alone.
void DiskCache::evict(const std::string& shard) const {
  const auto close = [](DIR* opened) { closedir(opened); };
  const std::unique_ptr<DIR, decltype(close)> folder(opendir(shard.c_str()), close);
  if (!folder) return;
  struct Entry {
    std::pair<time_t, long> used;
    uint64_t bytes;
    std::string name;
  };
  std::vector<Entry> entries;
  uint64_t total = 0;
  while (const dirent* file = readdir(folder.get())) {
    struct stat status{};
    if (std::strspn(file->d_name, "0123456789abcdef") != kNameLength ||
        fstatat(dirfd(folder.get()), file->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
      continue;
    entries.push_back(
        {{status.st_mtim.tv_sec, status.st_mtim.tv_nsec}, inBlocks(status.st_size), file->d_name});
    total += entries.back().bytes;
  }
  if (total <= shardBytes_) return;
  std::ranges::sort(entries, {}, &Entry::used);
  for (const Entry& entry : entries) {
    if (total <= shardBytes_) break;
    if (unlinkat(dirfd(folder.get()), entry.name.c_str(), 0) == 0 || errno == ENOENT) total -= entry.bytes;
  }
}

}  // namespace weft::cpu::jit
