// Vectors for the hand-written kernels. Sources that include this are compiled once for each instruction set,
// so no header that other sources include may depend on it.
#pragma once

#include <immintrin.h>

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace weft::cpu::simd {

#if defined(__AVX512F__)
constexpr int32_t kLanes = 16;
#elif defined(__AVX2__)
constexpr int32_t kLanes = 8;
#else
constexpr int32_t kLanes = 4;
#endif

/// A comparison gives Ints that are all ones where it holds.
using Ints = int32_t __attribute__((vector_size(kLanes * 4)));
using UInts = uint32_t __attribute__((vector_size(kLanes * 4)));
using Floats = float __attribute__((vector_size(kLanes * 4)));

inline Ints splat(int32_t value) { return value - Ints{}; }
inline Floats splat(float value) { return value - Floats{}; }

template <typename Vector = Ints>
Vector load(const void* address) {
  Vector value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

template <typename Vector>
void store(void* address, Vector value) {
  std::memcpy(address, &value, sizeof value);
}

inline Floats toFloats(Ints value) { return __builtin_convertvector(value, Floats); }
inline Floats asFloats(Ints value) { return std::bit_cast<Floats>(value); }
inline Ints asInts(Floats value) { return std::bit_cast<Ints>(value); }

inline Ints min(Ints a, Ints b) { return a < b ? a : b; }
inline Ints max(Ints a, Ints b) { return a > b ? a : b; }
inline Floats abs(Floats value) { return asFloats(asInts(value) & INT32_MAX); }

/// a * b + c * d, modulo 2^32.
inline Ints wrappingDot(Ints a, Ints b, Ints c, Ints d) {
  return Ints(UInts(a) * UInts(b) + UInts(c) * UInts(d));
}

// min and max give `b` if either is NaN. select() and signBits() look only at sign bits. The shuffles work
// inside each group of four lanes.
#if defined(__AVX512F__)
constexpr Ints kLaneIndex = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
// The forms with a mask spare g++ 12 a false warning of an uninitialised value.
constexpr __mmask16 kAllLanes = 0xFFFF;
inline Floats min(Floats a, Floats b) { return _mm512_maskz_min_ps(kAllLanes, a, b); }
inline Floats max(Floats a, Floats b) { return _mm512_maskz_max_ps(kAllLanes, a, b); }
inline Ints roundToInts(Floats value) { return Ints(_mm512_maskz_cvtps_epi32(kAllLanes, value)); }
inline uint32_t signBits(Ints value) { return _mm512_movepi32_mask(__m512i(value)); }
inline Ints select(Ints sign, Ints a, Ints b) { return sign < 0 ? a : b; }
template <int kA, int kB, int kC, int kD>
Ints shuffleQuads(Ints first, Ints second) {
  constexpr auto kAt = [](int lane, int group) { return (lane & 3) + 4 * group + (lane >= 4 ? kLanes : 0); };
  return __builtin_shufflevector(first, second, kAt(kA, 0), kAt(kB, 0), kAt(kC, 0), kAt(kD, 0), kAt(kA, 1),
                                 kAt(kB, 1), kAt(kC, 1), kAt(kD, 1), kAt(kA, 2), kAt(kB, 2), kAt(kC, 2),
                                 kAt(kD, 2), kAt(kA, 3), kAt(kB, 3), kAt(kC, 3), kAt(kD, 3));
}
template <typename Address>
[[gnu::always_inline]] inline Ints loadQuads(Address address) {
  const auto quad = [&](int group) { return _mm_loadu_si128(static_cast<const __m128i_u*>(address(group))); };
  __m512i value = _mm512_maskz_broadcast_i32x4(kAllLanes, quad(0));
  value = _mm512_mask_broadcast_i32x4(value, 0x00F0, quad(1));
  value = _mm512_mask_broadcast_i32x4(value, 0x0F00, quad(2));
  return Ints(_mm512_mask_broadcast_i32x4(value, 0xF000, quad(3)));
}
template <typename Address>
[[gnu::always_inline]] inline void storeQuads(Address address, Ints value) {
  store(address(0), __builtin_shufflevector(value, value, 0, 1, 2, 3));
  store(address(1), _mm512_maskz_extracti32x4_epi32(0xFF, __m512i(value), 1));
  store(address(2), _mm512_maskz_extracti32x4_epi32(0xFF, __m512i(value), 2));
  store(address(3), _mm512_maskz_extracti32x4_epi32(0xFF, __m512i(value), 3));
}
#elif defined(__AVX2__)
constexpr Ints kLaneIndex = {0, 1, 2, 3, 4, 5, 6, 7};
inline Floats min(Floats a, Floats b) { return _mm256_min_ps(a, b); }
inline Floats max(Floats a, Floats b) { return _mm256_max_ps(a, b); }
inline Ints roundToInts(Floats value) { return Ints(_mm256_cvtps_epi32(value)); }
inline uint32_t signBits(Ints value) { return _mm256_movemask_ps(asFloats(value)); }
inline Ints select(Ints sign, Ints a, Ints b) {
  return asInts(_mm256_blendv_ps(asFloats(b), asFloats(a), asFloats(sign)));
}
template <int kA, int kB, int kC, int kD>
Ints shuffleQuads(Ints first, Ints second) {
  constexpr auto kAt = [](int lane, int group) { return (lane & 3) + 4 * group + (lane >= 4 ? kLanes : 0); };
  return __builtin_shufflevector(first, second, kAt(kA, 0), kAt(kB, 0), kAt(kC, 0), kAt(kD, 0), kAt(kA, 1),
                                 kAt(kB, 1), kAt(kC, 1), kAt(kD, 1));
}
/// Group g comes from, or goes to, `address(g)`.
template <typename Address>
Ints loadQuads(Address address) {
  return Ints(_mm256_loadu2_m128i(static_cast<const __m128i_u*>(address(1)),
                                  static_cast<const __m128i_u*>(address(0))));
}
template <typename Address>
void storeQuads(Address address, Ints value) {
  _mm256_storeu2_m128i(static_cast<__m128i_u*>(address(1)), static_cast<__m128i_u*>(address(0)),
                       __m256i(value));
}
#else
constexpr Ints kLaneIndex = {0, 1, 2, 3};
inline Floats min(Floats a, Floats b) { return _mm_min_ps(a, b); }
inline Floats max(Floats a, Floats b) { return _mm_max_ps(a, b); }
inline Ints roundToInts(Floats value) { return Ints(_mm_cvtps_epi32(value)); }
inline uint32_t signBits(Ints value) { return _mm_movemask_ps(asFloats(value)); }
inline Ints select(Ints sign, Ints a, Ints b) { return sign < 0 ? a : b; }
template <int kA, int kB, int kC, int kD>
Ints shuffleQuads(Ints first, Ints second) {
  return __builtin_shufflevector(first, second, kA, kB, kC, kD);
}
template <typename Address>
Ints loadQuads(Address address) {
  return load(address(0));
}
template <typename Address>
void storeQuads(Address address, Ints value) {
  store(address(0), value);
}
#endif

inline uint32_t clearSignBits(Ints value) { return signBits(value) ^ ((1U << kLanes) - 1); }

using Columns = std::array<Ints, 4>;

inline Columns transposeQuads(Ints a, Ints b, Ints c, Ints d) {
  const Ints low01 = shuffleQuads<0, 4, 1, 5>(a, b);
  const Ints low23 = shuffleQuads<0, 4, 1, 5>(c, d);
  const Ints high01 = shuffleQuads<2, 6, 3, 7>(a, b);
  const Ints high23 = shuffleQuads<2, 6, 3, 7>(c, d);
  return {shuffleQuads<0, 1, 4, 5>(low01, low23), shuffleQuads<2, 3, 6, 7>(low01, low23),
          shuffleQuads<0, 1, 4, 5>(high01, high23), shuffleQuads<2, 3, 6, 7>(high01, high23)};
}

/// Lane i of column k is word k of the four at `address(i)`.
template <typename Address>
[[gnu::always_inline]] inline Columns loadColumns(Address address) {
  const auto row = [&](int lane) {
    return loadQuads([&](int group) -> const void* { return address(4 * group + lane); });
  };
  return transposeQuads(row(0), row(1), row(2), row(3));
}

template <typename Address>
[[gnu::always_inline]] inline void storeColumns(Address address, const Columns& columns) {
  const Columns rows = transposeQuads(columns[0], columns[1], columns[2], columns[3]);
#pragma GCC unroll 4
  for (int lane = 0; lane < 4; ++lane) {
    storeQuads([&](int group) -> void* { return address(4 * group + lane); }, rows[lane]);
  }
}

/// Writes the lanes whose bit is set side by side, then anything up to a whole vector. Returns the end of the
/// former.
inline uint32_t* storeCompressed(uint32_t* out, Ints value, uint32_t bits) {
#if defined(__AVX512F__)
  // The form that zeroes waits for its destination register on AMD's processors.
  store(out, _mm512_mask_compress_epi32(__m512i(value), bits, __m512i(value)));
  return out + std::popcount(bits);
#elif defined(__AVX2__)
  static constexpr std::array<uint64_t, 256> kOrders = [] {
    std::array<uint64_t, 256> orders = {};
    for (uint32_t set = 0; set < orders.size(); ++set) {
      for (int lane = kLanes - 1; lane >= 0; --lane) {
        if ((set >> lane & 1) != 0) orders[set] = orders[set] << 8 | lane;
      }
    }
    return orders;
  }();
  const __m256i order = _mm256_cvtepu8_epi32(_mm_loadu_si64(&kOrders[bits]));
  store(out, _mm256_permutevar8x32_epi32(__m256i(value), order));
  return out + std::popcount(bits);
#else
  for (int lane = 0; lane < kLanes; ++lane) {
    *out = value[lane];
    out += bits >> lane & 1;
  }
  return out;
#endif
}

}  // namespace weft::cpu::simd
