// The loops of the Parallel Patterns Library, which samples use for their simulations.
#pragma once

#include <algorithm>
#include <future>
#include <stdexcept>
#include <thread>
#include <vector>

namespace concurrency {

/// Shares the indices among one thread for each processor, and throws what a call of `body` throws.
template <typename Index, typename Body>
void parallel_for(Index first, Index last, Index step, const Body& body) {
  if (step < 1) throw std::invalid_argument("parallel_for needs a step of at least 1.");
  if (last <= first) return;
  const size_t count = (static_cast<size_t>(last) - static_cast<size_t>(first) - 1) / step + 1;
  const size_t shares = std::clamp<size_t>(std::thread::hardware_concurrency(), 1, count);
  const auto run = [&](size_t share) {
    for (size_t i = share; i < count; i += shares) body(static_cast<Index>(first + i * step));
  };
  std::vector<std::future<void>> others;
  others.reserve(shares);
  for (size_t share = 1; share < shares; ++share)
    others.push_back(std::async(std::launch::async, run, share));
  run(0);
  for (std::future<void>& other : others) other.get();
}

template <typename Index, typename Body>
void parallel_for(Index first, Index last, const Body& body) {
  parallel_for(first, last, Index(1), body);
}

}  // namespace concurrency

namespace Concurrency = concurrency;
