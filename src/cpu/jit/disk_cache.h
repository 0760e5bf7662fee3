// A bounded folder of checksummed entries, which any number of threads and processes share without locks.
#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "base/hash.h"

namespace weft::cpu::jit {

/// XDG_CACHE_HOME if that is an absolute path, or else .cache in HOME if that is the user's own. Empty if
/// neither is.
std::string userCacheFolder();

/// Trouble with the disk is never an error: it only makes entries absent, and is reported once at most.
class DiskCache {
 public:
  /// Entries are spread over this many folders, and each gets an equal share of the bytes. So a store looks
  /// at only a part of the cache to keep the bound.
  static constexpr uint32_t kShards = 16;
  /// An entry counts as a whole number of these.
  static constexpr uint64_t kBlockBytes = 4096;

  /// The folder and its parents are made when first needed. One that other users can write to is not used.
  DiskCache(std::string folder, uint64_t maxBytes);

  /// Exactly what was stored under the key, or nothing.
  std::optional<std::vector<std::byte>> load(const Hash& key) const;
  /// Evicts the entries that have gone unused for longest, as far as the bound asks.
  void store(const Hash& key, std::span<const std::byte> contents);

 private:
  std::string shardOf(const Hash& key) const;
  std::string pathOf(const Hash& key) const;
  bool checkFolder();
  void evict(const std::string& shard) const;
  void stopStoring(std::string_view message);

  std::string folder_;
  uint64_t shardBytes_;
  std::atomic<bool> stores_ = true;
  bool loads_;
};

}  // namespace weft::cpu::jit
