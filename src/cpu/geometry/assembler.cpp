#include "cpu/geometry/assembler.h"

#include <algorithm>
#include <numeric>

#include "cpu/simd.h"

namespace weft::cpu {
namespace {

template <typename Index>
Index readIndex(const std::byte* data, size_t position) {
  Index index;
  std::memcpy(&index, data + position * sizeof index, sizeof index);
  return index;
}

template <typename Index>
void findValue(const std::byte* data, uint32_t begin, uint32_t end, Index value,
               std::vector<uint32_t>& found) {
  // Cuts are rare, so whole blocks are first searched without a branch.
  constexpr uint64_t kBlock = 512;
  for (uint64_t block = begin; block < end; block += kBlock) {
    const size_t blockEnd = std::min<uint64_t>(block + kBlock, end);
    Index matches = 0;
    for (size_t i = block; i < blockEnd; ++i) matches += readIndex<Index>(data, i) == value;
    if (matches == 0) continue;
    for (size_t i = block; i < blockEnd; ++i) {
      if (readIndex<Index>(data, i) == value) found.push_back(i);
    }
  }
}

template <typename Index>
void widen(const std::byte* data, size_t first, size_t count, uint32_t* __restrict out) {
  for (size_t i = 0; i < count; ++i) out[i] = readIndex<Index>(data, first + i);
}

template <uint32_t kCorners>
void packPrimitives(const uint32_t* places, uint32_t first, uint32_t count, Primitive* primitives) {
  for (size_t i = 0; i < count; ++i) {
    uint64_t fields = uint64_t{first + i} << 48;
#pragma GCC unroll 3
    for (uint32_t corner = 0; corner < kCorners; ++corner)
      fields |= uint64_t{places[i * kCorners + corner]} << 16 * corner;
    primitives[first + i] = std::bit_cast<Primitive>(fields);
  }
}

/// It may read one place past the last.
void packTriangles(const uint32_t* places, uint32_t first, uint32_t count, Primitive* primitives) {
#ifdef __AVX2__
  const auto load = [places](size_t triangle) {
    return _mm256_loadu2_m128i(reinterpret_cast<const __m128i_u*>(places + 3 * (triangle + 2)),
                               reinterpret_cast<const __m128i_u*>(places + 3 * triangle));
  };
  __m256i indices = _mm256_slli_epi64(_mm256_set1_epi64x(first) + _mm256_setr_epi64x(0, 1, 2, 3), 48);
  size_t done = 0;
  for (; done + 4 <= count; done += 4, indices += _mm256_set1_epi64x(int64_t{4} << 48)) {
    simd::store(primitives + first + done,
                _mm256_blend_epi16(_mm256_packus_epi32(load(done), load(done + 1)), indices, 0x88));
  }
#else
  const size_t done = 0;
#endif
  packPrimitives<3>(places + 3 * done, first + done, count - done, primitives);
}

/// The least and the greatest of some vertex IDs.
struct Range {
  uint32_t low;
  uint32_t high;
};

/// Of the IDs less `origin`, modulo 2^32.
Range rangeOf(const uint32_t* ids, size_t count, uint32_t origin) {
  Range range = {UINT32_MAX, 0};
  for (size_t i = 0; i < count; ++i) {
    range.low = std::min(range.low, ids[i] - origin);
    range.high = std::max(range.high, ids[i] - origin);
  }
  return range;
}

}  // namespace

void findCuts(const pipeline::IndexStream& indices, uint32_t begin, uint32_t end,
              std::vector<uint32_t>& cuts) {
  if (!indices.cut) return;
  end = std::min(end, indices.available);
  if (indices.wide) {
    findValue<uint32_t>(indices.data, begin, end, *indices.cut, cuts);
  } else if (*indices.cut <= UINT16_MAX) {
    findValue<uint16_t>(indices.data, begin, end, *indices.cut, cuts);
  }
}

void Assembler::assemble(const Chunk& chunk) {
  const GeometryDraw& draw = *chunk.draw;
  const uint32_t corners = draw.corners;
  vertexCount_ = primitiveCount_ = 0;
  uint32_t instance = chunk.pieces.front().instance;
  uint32_t firstOfInstance = 0;
  for (const Piece& piece : chunk.pieces) {
    const uint32_t firstVertex = vertexCount_;
    if (piece.instance != instance) firstOfInstance = firstVertex;
    instance = piece.instance;

    // A mesh has about half as many vertices as triangles. If the range of indices is no more than twice
    // that, shading all of it costs less than finding which are used.
    readCorners(draw, piece);
    const uint32_t cornerCount = piece.primitiveCount * corners;
    const uint32_t worthwhile =
        draw.indexed ? std::min(cornerCount, piece.primitiveCount + kMaxWidth) : cornerCount;
    if (draw.state->vertexShaderWrites || !takeRanges(cornerCount, worthwhile))
      takeDistinct(cornerCount, firstOfInstance);
    std::fill(&instanceIds_[firstVertex], &instanceIds_[vertexCount_], instance);

    constexpr std::array kPackers = {packPrimitives<1>, packPrimitives<2>, packTriangles};
    if (draw.listsCorners) {
      std::copy_n(corners_.begin(), cornerCount, &indices_[primitiveCount_ * corners]);
    } else {
      kPackers[corners - 1](corners_.data(), primitiveCount_, piece.primitiveCount, primitives_.data());
    }
    primitiveCount_ += piece.primitiveCount;
  }
  std::fill_n(&vertexIds_[vertexCount_], kMaxWidth, vertexIds_[vertexCount_ - 1]);
  std::fill_n(&instanceIds_[vertexCount_], kMaxWidth, instanceIds_[vertexCount_ - 1]);
}

void Assembler::readCorners(const GeometryDraw& draw, const Piece& piece) {
  const pipeline::TopologyShape& shape = *draw.shape;
  const uint32_t count = piece.primitiveCount * draw.corners;
  const uint32_t first = piece.runStart + piece.firstPrimitive * shape.step;
  const bool plainList = shape.step == draw.corners && shape.span == draw.corners;
  if (plainList && !draw.indexed) {
    std::iota(corners_.begin(), corners_.begin() + count, first);
  } else if (plainList && draw.indices.skipped == 0 && first + count <= draw.indices.available) {
    (draw.indices.wide ? widen<uint32_t> : widen<uint16_t>)(draw.indices.data, first, count, corners_.data());
  } else if (draw.corners != shape.corners) {
    uint32_t* out = corners_.data();
    for (uint32_t i = piece.firstPrimitive; i < piece.firstPrimitive + piece.primitiveCount; ++i) {
      for (uint32_t corner = 0; corner < draw.corners; ++corner) {
        const uint32_t position =
            piece.runStart + pipeline::inputVertex(draw.topology, i, corner, piece.runPrimitives);
        *out++ = draw.indexed ? draw.indices[position] : position;
      }
    }
  } else {
    uint32_t* out = corners_.data();
    for (uint32_t i = 0; i < piece.primitiveCount; ++i) {
      for (uint32_t corner = 0; corner < shape.corners; ++corner) {
        const uint32_t position = piece.runStart + shape.vertex(piece.firstPrimitive + i, corner);
        *out++ = draw.indexed ? draw.indices[position] : position;
      }
    }
  }
}

/// One range, or two with a gap round the middle, which is what a stretch of a wide grid uses.
bool Assembler::takeRanges(uint32_t cornerCount, uint32_t worthwhile) {
  uint32_t* corners = corners_.data();
  const auto [low, high] = rangeOf(corners, cornerCount, 0);
  uint32_t resume = low;
  uint32_t gap = 0;
  if (high - low >= worthwhile) {
    if (high - low > INT32_MAX) return false;
    // Seen from the middle, the IDs below it wrap round to the top.
    const uint32_t middle = high - (high - low) / 2;
    const Range around = rangeOf(corners, cornerCount, middle);
    resume = middle + around.low;
    gap = resume - (middle + around.high) - 1;
    if (high - low - gap >= worthwhile) return false;
  }

  const uint32_t first = vertexCount_;
  const uint32_t second = first + (resume - gap - low);
  vertexCount_ += high - low - gap + 1;
  std::iota(&vertexIds_[first], &vertexIds_[second], low);
  std::iota(&vertexIds_[second], &vertexIds_[vertexCount_], resume);
  for (size_t i = 0; i < cornerCount; ++i) corners[i] += first - low - (corners[i] >= resume ? gap : 0);
  return true;
}

void Assembler::takeDistinct(uint32_t cornerCount, uint32_t firstOfInstance) {
  uint32_t count = vertexCount_;
  for (uint32_t i = 0; i < cornerCount; ++i) {
    const uint32_t id = corners_[i];
    uint16_t& recent = recent_[id % recent_.size()];
    uint32_t place = recent;
    if (place - firstOfInstance >= count - firstOfInstance || vertexIds_[place] != id) {
      place = count++;
      vertexIds_[place] = id;
      recent = place;
    }
    corners_[i] = place;
  }
  vertexCount_ = count;
}

}  // namespace weft::cpu
