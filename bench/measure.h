// Times renderers against each other.
#pragma once

#include <cstdint>
#include <ctime>
#include <functional>
#include <vector>

#include "renderer.h"

namespace weft::bench {

struct Schedule {
  uint32_t warmUpFrames = 2;  ///< Untimed, at the start: they absorb compilation and first-touch page faults.
  uint32_t rounds = 5;
  uint32_t framesPerRound = 4;
  double turnLimit = 2000;  ///< In milliseconds. A turn that has lasted this long starts no more frames.
};

/// In milliseconds.
struct FrameTime {
  double elapsed = 0;
  double cpu = 0;  ///< Summed over the threads of the process.
};

double milliseconds(clockid_t clock);

FrameTime timeFrame(Renderer& renderer);

/// The medians of each side's frames. The sides take turns, in an order that reverses each round, so that a
/// change in the machine's load or clock speed falls on all of them alike.
std::vector<FrameTime> timeFrames(size_t sideCount, const std::function<FrameTime(size_t side)>& drawFrame,
                                  const Schedule& schedule);

/// Both need at least one value.
double median(std::vector<double> values);
double geometricMean(const std::vector<double>& values);

}  // namespace weft::bench
