// Resolving: each texel is the mean of its samples, in linear light (§5.6.6).
#include <algorithm>
#include <bit>
#include <cstring>
#include <type_traits>

#include "base/bits.h"
#include "base/worker_pool.h"
#include "format/texel.h"
#include "pipeline/byte_unorm.h"
#include "pipeline/host_resource.h"
#include "pipeline/transfer.h"

namespace weft::pipeline {
namespace {

constexpr uint32_t kTexelsPerTask = 32768;
constexpr size_t kAlpha = 3;

/// The same bytes of every sample's image.
struct Samples {
  const std::byte* first;
  size_t pitch;
  uint32_t count;  ///< A power of two.

  const std::byte* operator[](uint32_t sample) const { return first + sample * pitch; }
  Samples from(size_t offset) const { return {first + offset, pitch, count}; }
};

std::byte meanByte(const Samples& samples) {
  uint32_t sum = samples.count / 2;
  for (uint32_t s = 0; s < samples.count; ++s) sum += static_cast<uint8_t>(*samples[s]);
  return static_cast<std::byte>(sum >> std::countr_zero(samples.count));
}

/// The rounded mean of each byte. Even and odd bytes are summed apart, in 16-bit fields. `kCount` is the
/// number of samples, or 0 for any.
template <uint32_t kCount>
void averageBytes(const Samples samples, std::byte* row, size_t size) {
  using Fields = uint16_t __attribute__((vector_size(16)));
  const uint32_t count = kCount != 0 ? kCount : samples.count;
  const int shift = std::countr_zero(count);
  const Fields half = Fields{} + static_cast<uint16_t>(count / 2);
  size_t at = 0;
  for (; at + sizeof(Fields) <= size; at += sizeof(Fields)) {
    Fields even = half;
    Fields odd = half;
#pragma GCC unroll 4
    for (uint32_t s = 0; s < count; ++s) {
      Fields pairs;
      std::memcpy(&pairs, samples[s] + at, sizeof pairs);
      even += pairs & UINT8_MAX;
      odd += pairs >> 8;
    }
    const Fields means = even >> shift | odd >> shift << 8;
    std::memcpy(row + at, &means, sizeof means);
  }
  for (; at < size; ++at) row[at] = meanByte(samples.from(at));
}

void averageSrgbTexel(const Samples& samples, std::byte* texel) {
  static const SrgbEncoder kEncode;
  const auto& decode = format::srgbDecodeTable();
  for (size_t c = 0; c < kAlpha; ++c) {
    double sum = 0;
    for (uint32_t s = 0; s < samples.count; ++s) sum += decode[static_cast<uint8_t>(samples[s][c])];
    texel[c] = std::byte{kEncode(sum / samples.count)};
  }
  texel[kAlpha] = meanByte(samples.from(kAlpha));
}

void averageTexel(core::Format format, const Samples& samples, std::byte* texel) {
  std::array<double, 4> sums{};
  for (uint32_t s = 0; s < samples.count; ++s) {
    const format::Color color = format::toColor(format::unpackTexel(format, samples[s]));
    for (size_t c = 0; c < sums.size(); ++c) sums[c] += color[c];
  }
  format::Color mean;
  for (size_t c = 0; c < sums.size(); ++c) mean[c] = static_cast<float>(sums[c] / samples.count);
  format::packTexel(format, format::toTexel(mean), texel);
}

/// Whether all samples have the same first `kBytes` bytes.
template <size_t kBytes>
bool agree(const Samples& samples) {
  using Words = uint64_t __attribute__((vector_size(16)));
  const auto load = [](const std::byte* address) {
    Words words;
    std::memcpy(&words, address, sizeof words);
    return words;
  };
  Words differences = {};
  for (uint32_t s = 1; s < samples.count; ++s) {
#pragma GCC unroll 4
    for (size_t at = 0; at < kBytes; at += sizeof(Words))
      differences |= load(samples[0] + at) ^ load(samples[s] + at);
  }
  return (differences[0] | differences[1]) == 0;
}

/// Away from edges a texel's samples are equal, and need no conversion. `texelBytes` may be a constant's
/// type.
template <typename Size>
void averageTexels(const format::FormatInfo& info, Size texelBytes, const Samples& samples, std::byte* row,
                   size_t size) {
  std::memcpy(row, samples[0], size);
  constexpr size_t kBlockBytes = 48;  // A whole number of texels of every format.
  for (size_t block = 0; block < size; block += kBlockBytes) {
    if (block + kBlockBytes <= size && agree<kBlockBytes>(samples.from(block))) continue;
    for (size_t at = block; at < std::min(block + kBlockBytes, size); at += texelBytes) {
      const Samples texel = samples.from(at);
      uint32_t equal = 1;
      while (equal < texel.count && std::memcmp(texel[0], texel[equal], texelBytes) == 0) ++equal;
      if (equal == texel.count) continue;
      if (info.srgb) {
        averageSrgbTexel(texel, row + at);
      } else {
        averageTexel(info.format, texel, row + at);
      }
    }
  }
}

void resolveRow(const format::FormatInfo& info, const Samples& samples, std::byte* row, size_t size) {
  constexpr std::integral_constant<size_t, sizeof(uint32_t)> kWord;
  constexpr std::integral_constant<size_t, sizeof(uint64_t)> kTwoWords;
  if (isByteUnorm(info) && !info.srgb) {
    (samples.count == 4 ? averageBytes<4> : averageBytes<0>)(samples, row, size);
  } else if (info.blockBytes == kWord) {
    averageTexels(info, kWord, samples, row, size);
  } else if (info.blockBytes == kTwoWords) {
    averageTexels(info, kTwoWords, samples, row, size);
  } else {
    averageTexels(info, size_t{info.blockBytes}, samples, row, size);
  }
}

}  // namespace

void run(const core::Resolve& resolve, WorkerPool& workers) {
  HostResource& destination = HostResource::from(*resolve.destination);
  const core::ResourceDesc& desc = resolve.source->desc();
  const core::Texels from = HostResource::from(*resolve.source).texels(resolve.sourceSubresource);
  const core::Texels to = destination.texels(resolve.destinationSubresource);
  const format::FormatInfo& info = format::info(resolve.format);
  const uint32_t rowsPerTask = divideRoundingUp(kTexelsPerTask, desc.width);
  workers.forEachInStretches(
      divideRoundingUp(desc.height, rowsPerTask), 0, [&](uint32_t task, uint32_t /*worker*/) {
        const uint32_t end = std::min((task + 1) * rowsPerTask, desc.height);
        for (uint32_t y = task * rowsPerTask; y < end; ++y) {
          resolveRow(info, {from.data + y * from.rowPitch, from.slicePitch, desc.sampleCount},
                     to.data + y * to.rowPitch, size_t{desc.width} * info.blockBytes);
        }
      });
  destination.markChanged();
}

}  // namespace weft::pipeline
