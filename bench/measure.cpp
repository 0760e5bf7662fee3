// The timing loop and its statistics.
#include "measure.h"

#include <algorithm>
#include <cmath>

namespace weft::bench {

double milliseconds(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return 1e3 * now.tv_sec + 1e-6 * now.tv_nsec;
}

FrameTime timeFrame(Renderer& renderer) {
  const double cpuStart = milliseconds(CLOCK_PROCESS_CPUTIME_ID);
  const double start = milliseconds(CLOCK_MONOTONIC);
  renderer.drawFrame();
  return {milliseconds(CLOCK_MONOTONIC) - start, milliseconds(CLOCK_PROCESS_CPUTIME_ID) - cpuStart};
}

std::vector<FrameTime> timeFrames(size_t sideCount, const std::function<FrameTime(size_t)>& drawFrame,
                                  const Schedule& schedule) {
  for (size_t side = 0; side < sideCount; ++side) {
    for (uint32_t frame = 0; frame < schedule.warmUpFrames; ++frame) drawFrame(side);
  }
  struct Samples {
    std::vector<double> elapsed;
    std::vector<double> cpu;
  };
  std::vector<Samples> samples(sideCount);
  for (uint32_t round = 0; round < schedule.rounds; ++round) {
    for (size_t turn = 0; turn < sideCount; ++turn) {
      const size_t side = round % 2 == 0 ? turn : sideCount - 1 - turn;
      const double deadline = milliseconds(CLOCK_MONOTONIC) + schedule.turnLimit;
      for (uint32_t frame = 0; frame < schedule.framesPerRound; ++frame) {
        const FrameTime time = drawFrame(side);
        samples[side].elapsed.push_back(time.elapsed);
        samples[side].cpu.push_back(time.cpu);
        if (milliseconds(CLOCK_MONOTONIC) >= deadline) break;
      }
    }
  }
  std::vector<FrameTime> times;
  times.reserve(samples.size());
  for (const Samples& frames : samples) times.push_back({median(frames.elapsed), median(frames.cpu)});
  return times;
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double geometricMean(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += std::log(value);
  return std::exp(sum / values.size());
}

}  // namespace weft::bench
