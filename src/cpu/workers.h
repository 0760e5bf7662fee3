// A device's threads, and the memory that each works in.
#pragma once

#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "base/worker_pool.h"
#include "cpu/geometry/geometry_worker.h"
#include "cpu/raster/tile_renderer.h"

namespace weft::cpu {

/// A device's queues take turns with these: each holds `turn` while it draws.
struct Workers {
  struct alignas(64) Scratch {
    GeometryWorker geometry;
    std::vector<Segment> segments;  ///< Of the job in hand.
    size_t roundBytes = 0;          ///< What it has made since release().
    std::unique_ptr<TileRenderer> tiles;
    pipeline::Counters counters;
  };

  Workers(uint32_t threadCount, uint32_t simdWidth)
      : width(simdWidth), pool(threadCount), scratch_(threadCount) {}

  /// Made by the worker itself, the first time that it has something to do.
  Scratch& scratch(uint32_t worker) {
    if (!scratch_[worker]) {
      auto made = std::make_unique_for_overwrite<Scratch>();
      made->tiles = TileRenderer::create(width);
      scratch_[worker] = std::move(made);
    }
    return *scratch_[worker];
  }

  /// Frees what the geometry stages have made.
  void release() {
    for (const std::unique_ptr<Scratch>& each : scratch_) {
      if (!each) continue;
      each->geometry.release();
      each->roundBytes = 0;
    }
  }

  /// After a pass has failed: what it left half done must not reach another queue's.
  void discard() noexcept {
    for (std::unique_ptr<Scratch>& each : scratch_) each.reset();
  }

  /// What the workers have counted since the last call.
  pipeline::Counters takeCounters() {
    pipeline::Counters sum;
    for (const std::unique_ptr<Scratch>& each : scratch_) {
      if (each) sum = sum + std::exchange(each->counters, {});
    }
    return sum;
  }

  const uint32_t width;
  std::mutex turn;
  WorkerPool pool;

 private:
  std::vector<std::unique_ptr<Scratch>> scratch_;
};

}  // namespace weft::cpu
