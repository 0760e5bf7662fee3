// Bounds-checked reading, and writing, of the little-endian data inside DXBC.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft::shader {

static_assert(std::endian::native == std::endian::little);

using Bytes = std::vector<uint8_t>;
using ByteSpan = std::span<const uint8_t>;

/// A cursor that throws an Error, naming `what`, rather than leave its bytes.
class ByteReader {
 public:
  ByteReader(ByteSpan bytes, std::string_view what) : bytes_(bytes), what_(what) {}

  /// Another cursor, `offset` bytes from the start.
  ByteReader at(size_t offset) const;
  size_t remaining() const { return bytes_.size() - position_; }

  ByteSpan take(size_t count);
  uint32_t word();
  uint16_t half();
  /// A word that counts records of `recordSize` bytes, all of which must fit in the data.
  uint32_t count(size_t recordSize);
  /// A word that holds the offset of a zero-terminated string.
  std::string string();

 private:
  ByteSpan bytes_;
  std::string_view what_;
  size_t position_ = 0;
};

/// Counts the memory that a chunk's contents take. Records may share what they point at, so a small chunk can
/// describe an endless or enormous tree.
class Expansion {
 public:
  static constexpr size_t kMaxBytes = size_t{16} << 20;

  explicit Expansion(std::string_view what) : what_(what) {}

  /// Throws an Error, naming `what`, past the limit.
  void add(size_t bytes);
  std::string string(ByteReader& in);

  template <typename Item>
  void resize(std::vector<Item>& items, size_t count) {
    add(count * sizeof(Item));
    items.resize(count);
  }

 private:
  std::string_view what_;
  size_t bytes_ = 0;
};

class ByteWriter {
 public:
  uint32_t size() const { return static_cast<uint32_t>(bytes_.size()); }
  void append(ByteSpan bytes);
  void words(std::span<const uint32_t> values);
  void words(std::initializer_list<uint32_t> values) { words(std::span(values.begin(), values.size())); }
  void patch(size_t offset, uint32_t value);
  /// Appends zero-terminated text and returns its offset.
  uint32_t string(std::string_view text);
  /// Pads to a whole word and returns the new size.
  uint32_t align();
  Bytes finish();

 private:
  Bytes bytes_;
};

}  // namespace weft::shader
