// What queries count (§20.4).
#pragma once

#include <array>
#include <bit>

#include "core/limits.h"
#include "core/query.h"

namespace weft::pipeline {

struct Counters {
  uint64_t samplesPassed = 0;
  core::PipelineStatistics statistics;
  std::array<core::StreamStatistics, core::kMaxStreams> streams;
};

namespace detail {

template <typename Combine>
Counters combine(const Counters& a, const Counters& b, Combine with) {
  using Numbers = std::array<uint64_t, sizeof(Counters) / sizeof(uint64_t)>;
  auto result = std::bit_cast<Numbers>(a);
  const auto other = std::bit_cast<Numbers>(b);
  for (size_t i = 0; i < result.size(); ++i) result[i] = with(result[i], other[i]);
  return std::bit_cast<Counters>(result);
}

}  // namespace detail

inline Counters operator+(const Counters& a, const Counters& b) {
  return detail::combine(a, b, [](uint64_t x, uint64_t y) { return x + y; });
}

inline Counters operator-(const Counters& a, const Counters& b) {
  return detail::combine(a, b, [](uint64_t x, uint64_t y) { return x - y; });
}

}  // namespace weft::pipeline
