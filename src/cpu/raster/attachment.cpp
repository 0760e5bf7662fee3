#include "cpu/raster/attachment.h"

#include <algorithm>

#include "base/bits.h"
#include "cpu/simd.h"

namespace weft::cpu {
namespace {

using simd::Ints;
using simd::kLanes;

/// Where a pixel lies in a plane.
constexpr int32_t pixelOffset(int32_t x, int32_t y) {
  return quadOffset(x & ~1, y & ~1) + 2 * (y & 1) + (x & 1);
}

// Each moves a run of kStep texels of two rows, whose first quad is at `planes`.

template <size_t kBytes>
struct Mover {
  static constexpr int32_t kStep = 0;
};

/// A vector's quads, side by side on the screen.
Ints loadRow(const uint32_t* planes) {
  return simd::loadQuads([planes](int group) -> const void* { return planes + quadOffset(2 * group, 0); });
}

void storeRow(uint32_t* planes, Ints quads) {
  simd::storeQuads([planes](int group) -> void* { return planes + quadOffset(2 * group, 0); }, quads);
}

/// For texels of one word or less.
template <typename Texels>
struct NarrowMover {
  static constexpr int32_t kStep = kLanes;
  static void load(const std::byte* upper, const std::byte* lower, uint32_t* planes) {
    const Ints top = __builtin_convertvector(simd::load<Texels>(upper), Ints);
    const Ints bottom = __builtin_convertvector(simd::load<Texels>(lower), Ints);
    simd::storeQuads([planes](int group) -> void* { return planes + quadOffset(4 * group, 0); },
                     simd::shuffleQuads<0, 1, 4, 5>(top, bottom));
    simd::storeQuads([planes](int group) -> void* { return planes + quadOffset(4 * group + 2, 0); },
                     simd::shuffleQuads<2, 3, 6, 7>(top, bottom));
  }
  static void store(std::byte* upper, std::byte* lower, const uint32_t* planes) {
    const Ints even =
        simd::loadQuads([planes](int group) -> const void* { return planes + quadOffset(4 * group, 0); });
    const Ints odd =
        simd::loadQuads([planes](int group) -> const void* { return planes + quadOffset(4 * group + 2, 0); });
    simd::store(upper, __builtin_convertvector((simd::shuffleQuads<0, 1, 4, 5>(even, odd)), Texels));
    simd::store(lower, __builtin_convertvector((simd::shuffleQuads<2, 3, 6, 7>(even, odd)), Texels));
  }
};

using Bytes = uint8_t __attribute__((vector_size(kLanes)));
using Halves = uint16_t __attribute__((vector_size(kLanes * 2)));
template <>
struct Mover<1> : NarrowMover<Bytes> {};
template <>
struct Mover<2> : NarrowMover<Halves> {};
template <>
struct Mover<4> : NarrowMover<Ints> {};

template <>
struct Mover<8> {
  static constexpr int32_t kStep = kLanes / 2;
  static void load(const std::byte* upper, const std::byte* lower, uint32_t* planes) {
    const Ints top = simd::load(upper);
    const Ints bottom = simd::load(lower);
    storeRow(planes, simd::shuffleQuads<0, 2, 4, 6>(top, bottom));
    storeRow(planes + kTilePixels, simd::shuffleQuads<1, 3, 5, 7>(top, bottom));
  }
  static void store(std::byte* upper, std::byte* lower, const uint32_t* planes) {
    const Ints first = loadRow(planes);
    const Ints second = loadRow(planes + kTilePixels);
    simd::store(upper, simd::shuffleQuads<0, 4, 1, 5>(first, second));
    simd::store(lower, simd::shuffleQuads<2, 6, 3, 7>(first, second));
  }
};

template <>
struct Mover<16> {
  static constexpr int32_t kStep = kLanes / 2;
  template <typename Byte>
  static auto texelOfLane(Byte* upper, Byte* lower) {
    return [=](int lane) { return ((lane & 2) == 0 ? upper : lower) + 16 * (lane / 4 * 2 + lane % 2); };
  }
  static void load(const std::byte* upper, const std::byte* lower, uint32_t* planes) {
    const simd::Columns words = simd::loadColumns(texelOfLane(upper, lower));
    for (int word = 0; word < 4; ++word) storeRow(planes + word * kTilePixels, words[word]);
  }
  static void store(std::byte* upper, std::byte* lower, const uint32_t* planes) {
    const auto word = [planes](int index) { return loadRow(planes + index * kTilePixels); };
    simd::storeColumns(texelOfLane(upper, lower), {word(0), word(1), word(2), word(3)});
  }
};

/// Loads if `Word` is not const, and stores if it is. What vectors cannot move goes a texel at a time.
template <size_t kBytes, typename Word>
void move(const core::Texels& texels, const core::Rect& area, Word* planes) {
  constexpr bool kStores = std::is_const_v<Word>;
  constexpr int32_t kStep = Mover<kBytes>::kStep;
  const int32_t width = area.right - area.left;
  const int32_t height = area.bottom - area.top;
  const size_t pitch = texels.rowPitch;
  std::byte* const corner = texels.data + area.top * pitch + area.left * kBytes;

  int32_t vectorWidth = 0;
  if constexpr (kStep != 0) {
    vectorWidth = width / kStep * kStep;
    for (int32_t y = 0; y + 1 < height; y += 2) {
      for (int32_t x = 0; x < vectorWidth; x += kStep) {
        std::byte* upper = corner + y * pitch + x * kBytes;
        if constexpr (kStores) {
          Mover<kBytes>::store(upper, upper + pitch, planes + quadOffset(x, y));
        } else {
          Mover<kBytes>::load(upper, upper + pitch, planes + quadOffset(x, y));
        }
      }
    }
  }
  for (int32_t y = 0; y < height; ++y) {
    for (int32_t x = y < (height & ~1) ? vectorWidth : 0; x < width; ++x) {
      for (size_t offset = 0; offset < kBytes; offset += 4) {
        std::byte* texel = corner + y * pitch + x * kBytes + offset;
        Word* word = planes + offset / 4 * kTilePixels + pixelOffset(x, y);
        if constexpr (kStores) {
          std::memcpy(texel, word, std::min<size_t>(kBytes, 4));
        } else {
          *word = 0;
          std::memcpy(word, texel, std::min<size_t>(kBytes, 4));
        }
      }
    }
  }
}

template <typename Word>
void moveSample(const Attachment& attachment, uint32_t sample, const core::Rect& area, Word* planes) {
  core::Texels texels = attachment.texels;
  texels.data += sample * texels.slicePitch;
  switch (attachment.texelBytes) {
    case 1: return move<1>(texels, area, planes);
    case 2: return move<2>(texels, area, planes);
    case 4: return move<4>(texels, area, planes);
    case 8: return move<8>(texels, area, planes);
    case 12: return move<12>(texels, area, planes);
    default: return move<16>(texels, area, planes);
  }
}

void clearPlanes(const ClearWords& clear, uint32_t wordCount, uint32_t* planes) {
  for (uint32_t word = 0; word < wordCount; ++word) {
    const uint32_t value = clear.value[word];
    const uint32_t kept = clear.kept[word];
    uint32_t* plane = planes + word * kTilePixels;
    if (kept == 0) {
#pragma GCC unroll 4
      for (int32_t i = 0; i < kTilePixels; i += kLanes) simd::store(plane + i, value + simd::UInts{});
    } else {
      for (int32_t i = 0; i < kTilePixels; i += kLanes)
        simd::store(plane + i, (simd::load<simd::UInts>(plane + i) & kept) | value);
    }
  }
}

}  // namespace

void loadTile(const Attachment& attachment, const core::Rect& area, uint32_t* planes) {
  for (uint32_t sample = 0; sample < attachment.sampleCount; ++sample, planes += kSampleStride) {
    if (!attachment.clear || attachment.clear->keepsAny()) moveSample(attachment, sample, area, planes);
    if (attachment.clear) clearPlanes(*attachment.clear, divideRoundingUp(attachment.texelBytes, 4), planes);
  }
}

void storeTile(const Attachment& attachment, const core::Rect& area, const uint32_t* planes) {
  for (uint32_t sample = 0; sample < attachment.sampleCount; ++sample) {
    moveSample(attachment, sample, area, planes + sample * kSampleStride);
  }
}

}  // namespace weft::cpu
