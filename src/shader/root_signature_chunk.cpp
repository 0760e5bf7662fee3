// The RTS0 chunk: a header, the parameters' headers, each one's contents, and the static samplers. Offsets
// count bytes from the start of the chunk's data.
#include <array>

#include "base/error.h"
#include "shader/container.h"
#include "shader/root_signature.h"

namespace weft::shader {
namespace {

constexpr std::string_view kTag = "RTS0";
constexpr uint32_t kWord = sizeof(uint32_t);
constexpr uint32_t kHeaderSize = 6 * kWord;
constexpr uint32_t kSamplersOffsetAt = 4 * kWord;
constexpr uint32_t kParameterSize = 3 * kWord;
constexpr uint32_t kSmallestRangeSize = 5 * kWord;

using SamplerWords = std::array<uint32_t, sizeof(StaticSampler) / kWord>;

template <typename Enum>
uint32_t number(Enum value) {
  return static_cast<uint32_t>(value);
}

void writeContents(ByteWriter& out, const RootParameter& parameter, bool hasFlags) {
  if (parameter.type != RootParameterType::Table) {
    out.words({parameter.reg, parameter.space});
    if (parameter.type == RootParameterType::Constants) {
      out.words({parameter.constantCount});
    } else if (hasFlags) {
      out.words({parameter.flags});
    }
    return;
  }
  out.words({number(parameter.ranges.size()), out.size() + 2 * kWord});
  for (const DescriptorRange& range : parameter.ranges) {
    out.words({number(range.type), range.count, range.reg, range.space});
    if (hasFlags) out.words({range.flags});
    out.words({range.offset});
  }
}

Chunk writeChunk(const RootSignature& signature) {
  validateRootSignature(signature);
  ByteWriter out;
  out.words({number(signature.version), number(signature.parameters.size()), kHeaderSize,
             number(signature.staticSamplers.size()), 0, signature.flags});
  for (const RootParameter& parameter : signature.parameters) {
    out.words({number(parameter.type), number(parameter.visibility), 0});
  }
  for (size_t i = 0; i < signature.parameters.size(); ++i) {
    out.patch(kHeaderSize + (i + 1) * kParameterSize - kWord, out.size());
    writeContents(out, signature.parameters[i], signature.version != RootSignatureVersion::V10);
  }
  out.patch(kSamplersOffsetAt, out.size());
  for (const StaticSampler& sampler : signature.staticSamplers)
    out.words(std::bit_cast<SamplerWords>(sampler));
  return {fourCc(kTag), out.finish()};
}

/// Reads a count and an offset, and gives a cursor at the records.
ByteReader openList(ByteReader& in, size_t recordSize, uint32_t& count) {
  count = in.count(recordSize);
  const uint32_t offset = in.word();
  return in.at(count == 0 ? 0 : offset);
}

/// Tables may share their ranges, so only the count of all so far bounds the memory.
RootParameter readParameter(ByteReader& header, bool hasFlags, size_t& rangeCount) {
  RootParameter parameter{RootParameterType{header.word()}, Visibility{header.word()}};
  ByteReader in = header.at(header.word());
  if (parameter.type != RootParameterType::Table) {
    parameter.reg = in.word();
    parameter.space = in.word();
    if (parameter.type == RootParameterType::Constants) {
      parameter.constantCount = in.word();
    } else {
      parameter.flags = hasFlags ? in.word() : kDataVolatile;
    }
    return parameter;
  }
  uint32_t count = 0;
  ByteReader ranges = openList(in, kSmallestRangeSize, count);
  rangeCount += count;
  checkRootCounts(0, rangeCount, 0);
  parameter.ranges.resize(count);
  for (DescriptorRange& range : parameter.ranges) {
    range = {RangeType{ranges.word()}, ranges.word(), ranges.word(), ranges.word(), kDescriptorsVolatile};
    if (range.type != RangeType::Sampler) range.flags |= kDataVolatile;
    if (hasFlags) range.flags = ranges.word();
    range.offset = ranges.word();
  }
  return parameter;
}

RootSignature readChunk(ByteSpan data) {
  ByteReader in(data, "the root signature");
  RootSignature signature{RootSignatureVersion{in.word()}};
  // The version decides the layout of the rest.
  validateRootSignature(signature);
  uint32_t count = 0;
  ByteReader parameters = openList(in, kParameterSize, count);
  checkRootCounts(count, 0, 0);
  size_t rangeCount = 0;
  for (uint32_t i = 0; i < count; ++i)
    signature.parameters.push_back(
        readParameter(parameters, signature.version != RootSignatureVersion::V10, rangeCount));
  ByteReader samplers = openList(in, sizeof(StaticSampler), count);
  checkRootCounts(0, 0, count);
  for (uint32_t i = 0; i < count; ++i) {
    SamplerWords words;
    for (uint32_t& word : words) word = samplers.word();
    signature.staticSamplers.push_back(std::bit_cast<StaticSampler>(words));
  }
  signature.flags = in.word();
  validateRootSignature(signature);
  return signature;
}

}  // namespace

std::vector<uint8_t> writeRootSignature(const RootSignature& signature) {
  return writeContainer({writeChunk(signature)});
}

std::vector<uint8_t> embedRootSignature(std::span<const uint8_t> bytecode, const RootSignature& signature) {
  std::vector<Chunk> chunks = readContainer(bytecode);
  std::erase_if(chunks, [](const Chunk& chunk) { return chunk.tag == fourCc(kTag); });
  chunks.push_back(writeChunk(signature));
  return writeContainer(chunks);
}

std::optional<RootSignature> findRootSignature(std::span<const uint8_t> container) {
  const std::vector<Chunk> chunks = readContainer(container);
  const Chunk* chunk = findChunk(chunks, kTag);
  return chunk ? std::optional(readChunk(chunk->data)) : std::nullopt;
}

RootSignature readRootSignature(std::span<const uint8_t> container) {
  std::optional<RootSignature> signature = findRootSignature(container);
  if (!signature) {
    failInvalid(
        "The {} bytes given hold no root signature; pass the output of D3D12SerializeRootSignature, or a "
        "shader with a [RootSignature] attribute.",
        container.size());
  }
  return std::move(*signature);
}

}  // namespace weft::shader
