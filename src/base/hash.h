// Content hashes, wide enough to stand for the content.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

namespace weft {

struct Hash {
  uint64_t low = 0;
  uint64_t high = 0;
  bool operator==(const Hash&) const = default;

  /// For unordered containers.
  struct Hasher {
    size_t operator()(const Hash& hash) const { return hash.low; }
  };
};

Hash hashBytes(std::span<const std::byte> bytes);

/// Hashes a sequence of values. It refuses types with padding, whose bytes would not name their value.
class HashBuilder {
 public:
  template <typename... T>
  HashBuilder& add(const T&... values) {
    static_assert((std::has_unique_object_representations_v<T> && ...));
    (append(std::as_bytes(std::span(&values, 1))), ...);
    return *this;
  }
  Hash finish() const { return hashBytes(bytes_); }

 private:
  void append(std::span<const std::byte> bytes);

  std::vector<std::byte> bytes_;
};

}  // namespace weft
