// The DXBC container and its checksum.
#include "shader/container.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/error.h"

namespace weft::shader {
namespace {

constexpr size_t kChecksumOffset = 4;
constexpr size_t kChecksummedFrom = 20;
constexpr size_t kSizeOffset = 24;
constexpr size_t kHeaderSize = 32;
constexpr uint32_t kContainerVersion = 1;
constexpr uint32_t kMaxChunks = 64;
constexpr size_t kBlockSize = 64;

using Digest = std::array<uint32_t, 4>;

/// MD5's compression function (RFC 1321, section 3.4).
void compress(Digest& state, const uint8_t* block) {
  static const auto kSines = [] {
    std::array<uint32_t, 64> table{};
    for (int i = 0; i < 64; ++i)
      table[i] = static_cast<uint32_t>(std::ldexp(std::abs(std::sin(i + 1.0)), 32));
    return table;
  }();
  constexpr int kRotations[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
  constexpr int kFirstWord[4] = {0, 1, 5, 0};
  constexpr int kWordStep[4] = {1, 5, 3, 7};

  uint32_t words[16];
  std::memcpy(words, block, sizeof words);
  auto [a, b, c, d] = state;
  for (int i = 0; i < 64; ++i) {
    const int round = i / 16;
    const uint32_t mixed[4] = {(b & c) | (~b & d), (b & d) | (c & ~d), b ^ c ^ d, c ^ (b | ~d)};
    const uint32_t sum =
        a + mixed[round] + kSines[i] + words[(kFirstWord[round] + kWordStep[round] * i) % 16];
    a = d;
    d = c;
    c = b;
    b += std::rotl(sum, kRotations[round][i % 4]);
  }
  state = {state[0] + a, state[1] + b, state[2] + c, state[3] + d};
}

/// MD5 with a padding of its own: the bit count opens the last block, and a variant of it closes it.
Digest checksum(ByteSpan container) {
  ByteSpan data = container.subspan(kChecksummedFrom);
  const auto bitCount = static_cast<uint32_t>(data.size() * 8);
  Digest state = {0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476};
  for (; data.size() >= kBlockSize; data = data.subspan(kBlockSize)) compress(state, data.data());

  std::array<uint8_t, kBlockSize> block{};
  const bool fitsBetweenCounts = data.size() < kBlockSize - 2 * sizeof bitCount;
  *std::ranges::copy(data, block.begin() + (fitsBetweenCounts ? sizeof bitCount : 0)).out = 0x80;
  if (!fitsBetweenCounts) {
    compress(state, block.data());
    block = {};
  }
  const uint32_t closing = bitCount >> 2 | 1;
  std::memcpy(block.data(), &bitCount, sizeof bitCount);
  std::memcpy(&block[kBlockSize - sizeof closing], &closing, sizeof closing);
  compress(state, block.data());
  return state;
}

}  // namespace

std::vector<Chunk> readContainer(ByteSpan bytes) {
  ByteReader header(bytes, "the container");
  if (bytes.size() < kHeaderSize || header.word() != fourCc("DXBC")) {
    failInvalid("The {} bytes given are not shader bytecode, which starts with a {}-byte \"DXBC\" header.",
                bytes.size(), kHeaderSize);
  }
  const Digest stored = {header.word(), header.word(), header.word(), header.word()};
  if (const uint32_t version = header.word(); version != kContainerVersion) {
    failInvalid("The shader container has version {}, but only version 1 exists.", version);
  }
  const uint32_t size = header.word();
  if (size > bytes.size() || size < kHeaderSize) {
    failInvalid("The shader bytecode says that it has {} bytes, but {} were given.", size, bytes.size());
  }
  const uint32_t chunkCount = header.word();
  if (chunkCount > kMaxChunks) {
    failInvalid("The shader bytecode is damaged: it claims {} chunks; the limit is {}.", chunkCount,
                kMaxChunks);
  }

  const ByteReader container(bytes.first(size), "the container");
  ByteReader offsets = container.at(kHeaderSize);
  std::vector<Chunk> chunks(chunkCount);
  size_t total = 0;
  for (Chunk& chunk : chunks) {
    ByteReader reader = container.at(offsets.word());
    chunk.tag = reader.word();
    const ByteSpan data = reader.take(reader.word());
    total += data.size();
    if (total > size) failInvalid("The shader bytecode is damaged: its chunks overlap.");
    chunk.data.assign(data.begin(), data.end());
  }
  // Before the checksum, which DXIL often leaves as zeros.
  if (findChunk(chunks, "DXIL")) {
    fail(ErrorCode::NotImplemented,
         "Weft does not implement DXIL (Shader Model 6). Compile the shader for Shader Model 5.1 instead.");
  }
  if (checksum(bytes.first(size)) != stored) {
    failInvalid("The shader bytecode is damaged: its checksum does not match its contents.");
  }
  return chunks;
}

Bytes writeContainer(const std::vector<Chunk>& chunks) {
  if (chunks.size() > kMaxChunks)
    failInvalid("The bytecode would have {} chunks, but the limit is {}.", chunks.size(), kMaxChunks);
  ByteWriter out;
  out.words({fourCc("DXBC"), 0, 0, 0, 0, kContainerVersion, 0, static_cast<uint32_t>(chunks.size())});
  out.words(std::vector<uint32_t>(chunks.size()));
  for (size_t i = 0; i < chunks.size(); ++i) {
    out.patch(kHeaderSize + i * sizeof(uint32_t), out.align());
    out.words({chunks[i].tag, static_cast<uint32_t>(chunks[i].data.size())});
    out.append(chunks[i].data);
  }
  const uint32_t size = out.size();
  out.patch(kSizeOffset, size);
  Bytes bytes = out.finish();
  bytes.resize(size);  // The last chunk is not padded.
  updateChecksum(bytes);
  return bytes;
}

void updateChecksum(std::span<uint8_t> container) {
  if (container.size() < kHeaderSize) return;
  const size_t size = ByteReader(container, "the container").at(kSizeOffset).word();
  const Digest digest = checksum(container.first(std::clamp(size, kHeaderSize, container.size())));
  std::memcpy(&container[kChecksumOffset], digest.data(), sizeof digest);
}

const Chunk* findChunk(const std::vector<Chunk>& chunks, std::string_view tag) {
  const auto found = std::ranges::find(chunks, fourCc(tag), &Chunk::tag);
  return found == chunks.end() ? nullptr : &*found;
}

}  // namespace weft::shader
