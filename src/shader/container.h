// The outside of DXBC: a checksummed list of tagged chunks.
#pragma once

#include <array>

#include "shader/bytes.h"

namespace weft::shader {

constexpr uint32_t fourCc(std::string_view tag) {
  return static_cast<uint32_t>(tag[0] | tag[1] << 8 | tag[2] << 16 | tag[3] << 24);
}

struct Chunk {
  uint32_t tag = 0;
  Bytes data;
};

/// Checks the header, the checksum and each chunk's bounds.
std::vector<Chunk> readContainer(ByteSpan bytes);
Bytes writeContainer(const std::vector<Chunk>& chunks);
/// Makes the checksum match the contents, if there is a whole header to hold it.
void updateChecksum(std::span<uint8_t> container);

/// Null if there is no such chunk.
const Chunk* findChunk(const std::vector<Chunk>& chunks, std::string_view tag);

}  // namespace weft::shader
