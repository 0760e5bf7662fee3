// Reading and writing little-endian data.
#include "shader/bytes.h"

#include <algorithm>
#include <cstring>

#include "base/bits.h"
#include "base/error.h"

namespace weft::shader {
namespace {

constexpr size_t kMaxStringLength = 4096;
constexpr uint8_t kPaddingByte = 0xAB;

}  // namespace

ByteReader ByteReader::at(size_t offset) const {
  ByteReader other(bytes_, what_);
  other.take(offset);
  return other;
}

ByteSpan ByteReader::take(size_t count) {
  if (count > remaining()) {
    failInvalid("The shader bytecode is damaged: {} has {} bytes, but needs {}.", what_, bytes_.size(),
                position_ + count);
  }
  position_ += count;
  return bytes_.subspan(position_ - count, count);
}

uint32_t ByteReader::word() {
  uint32_t value = 0;
  std::memcpy(&value, take(sizeof value).data(), sizeof value);
  return value;
}

uint16_t ByteReader::half() {
  uint16_t value = 0;
  std::memcpy(&value, take(sizeof value).data(), sizeof value);
  return value;
}

uint32_t ByteReader::count(size_t recordSize) {
  const uint32_t value = word();
  at(value * recordSize);
  return value;
}

std::string ByteReader::string() {
  ByteReader text = at(word());
  const ByteSpan rest = text.take(std::min(text.remaining(), kMaxStringLength + 1));
  const auto end = std::ranges::find(rest, 0);
  if (end == rest.end()) {
    failInvalid("The shader bytecode is damaged: a name in {} does not end within {} bytes.", what_,
                rest.size());
  }
  return {rest.begin(), end};
}

void Expansion::add(size_t bytes) {
  bytes_ += bytes;
  if (bytes_ > kMaxBytes)
    failInvalid("In the shader bytecode, {} expands past the limit of {} MiB.", what_, kMaxBytes >> 20);
}

std::string Expansion::string(ByteReader& in) {
  std::string text = in.string();
  add(text.size());
  return text;
}

void ByteWriter::append(ByteSpan bytes) { bytes_.insert(bytes_.end(), bytes.begin(), bytes.end()); }

void ByteWriter::words(std::span<const uint32_t> values) {
  append({reinterpret_cast<const uint8_t*>(values.data()), values.size_bytes()});
}

void ByteWriter::patch(size_t offset, uint32_t value) { std::memcpy(&bytes_[offset], &value, sizeof value); }

uint32_t ByteWriter::string(std::string_view text) {
  if (text.size() > kMaxStringLength) {
    failInvalid("The name \"{}...\" has {} characters, but the limit is {}.", text.substr(0, 32), text.size(),
                kMaxStringLength);
  }
  const uint32_t offset = size();
  bytes_.insert(bytes_.end(), text.begin(), text.end());
  bytes_.push_back(0);
  return offset;
}

uint32_t ByteWriter::align() {
  bytes_.resize(alignUp(bytes_.size(), sizeof(uint32_t)), kPaddingByte);
  return size();
}

Bytes ByteWriter::finish() {
  align();
  return std::move(bytes_);
}

}  // namespace weft::shader
