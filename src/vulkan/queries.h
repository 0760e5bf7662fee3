// Direct3D's queries, which may nest, overlap and span submissions, as sums of short Vulkan ones.
#pragma once

#include <memory>

#include "core/commands.h"

namespace weft::vulkan {

class Gpu;
class Transfers;

/// What a timestamp query would give now.
uint64_t readClock(const Gpu& gpu);

/// Only what is recorded between resume() and pause() is counted.
class Queries {
 public:
  explicit Queries(Transfers& transfers);
  ~Queries();

  // Rendering may be open, and stay open.
  void run(const core::BeginQuery& query);
  void run(const core::EndQuery& query);

  /// Call before each of the program's draws, inside its rendering, and before each of its dispatches.
  void resume() {
    if (waiting_) startCounting();
  }
  /// Call before rendering ends, and after a dispatch.
  void pause() {
    if (counting_) stopCounting();
  }

  /// Writes the results of the queries that have ended, as one of Transfers' calls would. Call before any
  /// transfer, before reading a predicate, and before submitting. Costs nothing if there are none.
  void writeResults();

 private:
  struct State;

  void startCounting();
  void stopCounting();

  std::unique_ptr<State> state_;
  bool waiting_ = false;  ///< Queries are open, but nothing counts for them.
  bool counting_ = false;
};

}  // namespace weft::vulkan
