// A hash table from five words to a value. Lowering asks it about every lane of every instruction, and with a
// node for each entry, as in std::unordered_map, that takes most of a long shader's time.
#pragma once

#include "hlsl/ir.h"

namespace weft::hlsl {

class ValueTable {
 public:
  using Key = std::array<uint32_t, 5>;

  /// kZero for a new key, and the caller must then store another value before the next call.
  ValueId& operator[](const Key& key) {
    if (2 * used_ >= entries_.size()) grow();
    Entry& entry = find(key);
    if (entry.value == kZero) ++used_;
    entry.key = key;
    return entry.value;
  }

 private:
  struct Entry {
    Key key;
    ValueId value = kZero;
  };

  Entry& find(const Key& key) {
    constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    uint64_t hash = 0;
    for (const uint32_t word : key) hash = (hash ^ hash >> 32 ^ word) * kGoldenRatio;
    for (size_t at = hash >> 32;; ++at) {
      Entry& entry = entries_[at & (entries_.size() - 1)];
      if (entry.value == kZero || entry.key == key) return entry;
      spend(4);
    }
  }

  void grow() {
    const size_t size = std::max<size_t>(16, 2 * entries_.size());
    spend(2 * size * sizeof(Entry));
    for (const Entry& entry : std::exchange(entries_, std::vector<Entry>(size))) {
      if (entry.value != kZero) find(entry.key) = entry;
    }
  }

  std::vector<Entry> entries_;
  size_t used_ = 0;
};

}  // namespace weft::hlsl
